import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.samples import RUDE

import comity
from comity.models import graph
from comity.models.folder import BUNDLED


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


def test_folders_of_format_1_give_the_results_of_the_release_that_wrote_them():
    stored = Path(__file__).with_name("format-1")
    site, spans = comity.load(stored / "site"), comity.load(stored / "spans")
    scores = site.score("the keeper was good. very nice bonus today.", title="goal match").scores
    assert (scores["reject"], scores["off_topic"]) == pytest.approx((0.7875, 0.6413), abs=0.01)
    marked = spans.score("this old soup was very old today you idiot").spans
    assert [span.text for span in marked] == ["soup", "idiot"]


def test_the_bundled_model_is_small_and_holds_no_pickle():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 60e6
    assert {file.suffix for file in BUNDLED.iterdir()} == {".json", ".onnx", ".npz", ".md"}
    with np.load(BUNDLED / "ngrams.npz", allow_pickle=False) as arrays:
        assert {array.dtype.kind for array in arrays.values()} == {"f"}


@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json", "ngrams.npz", "config.json"])
def test_a_damaged_or_missing_file_is_named(cli, folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    assert f"damaged {name}" in cli("check", RUDE, "--model", folder).error
    (folder / name).unlink()
    assert name in cli("check", RUDE, "--model", folder).error


def test_a_later_format_asks_for_an_upgrade(cli, folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"comity_format": 99}))
    assert "upgrade Comity" in cli("check", RUDE, "--model", folder).error


def test_a_gpu_is_preferred_and_a_remote_provider_never_used(monkeypatch):
    offered = ["AzureExecutionProvider", "CPUExecutionProvider", "CUDAExecutionProvider"]
    monkeypatch.setattr(graph.onnxruntime, "get_available_providers", lambda: offered)
    assert graph.providers() == ["CUDAExecutionProvider", "CPUExecutionProvider"]
