"""The base install, in a clean environment outside the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from support import ROOT
from support.samples import RUDE
from support.server import Server


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def size(files):
    return sum(file.stat().st_size for file in files if file.is_file() and not file.is_symlink())


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `bin` folder of an environment that has the built wheel."""
    folder = tmp_path_factory.mktemp("install")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    run(sys.executable, "-m", "venv", folder / "env")
    run(folder / "env/bin/pip", "install", *folder.glob("*.whl"))
    return folder / "env/bin"


def check(installed: Path):
    return json.loads(run(installed / "comity", "check", "--json", RUDE, cwd=installed))


def test_it_is_small_and_has_no_torch(installed, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path)
    size_before = size(tmp_path.rglob("*"))
    assert size(installed.parent.rglob("*")) - size_before < 400e6
    assert size(installed.parent.glob("lib/*/site-packages/comity/models/bundled/*")) < 60e6
    assert "torch" not in run(installed / "pip", "list")


def test_check_and_score(installed, moderator, tmp_path):
    assert check(installed) == moderator.score(RUDE).to_dict()
    source = ROOT / "examples/comments.csv"
    for ending in ("parquet", "xlsx", "html"):
        run(installed / "comity", "score", source, "-o", f"out.{ending}", cwd=tmp_path)
    assert "<mark" in (tmp_path / "out.html").read_text()


def test_serve(installed, sqlite_url):
    with Server(sqlite_url, command=(installed / "comity", "serve")) as server:
        assert server.submit(RUDE)["status"] == "pending"
        for path in ("/login", "/static/review.css", "/docs"):
            assert httpx.get(server.url + path).status_code == 200


def test_training_names_the_missing_extra(installed, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\nfine,0\nnot fine,1\n")
    command = [installed / "comity", "train", "in.csv", "-o", "model"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "[train]" in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize("source", [".", "git+file://{}"])
def test_it_installs_from_a_repository(installed, source, moderator, tmp_path):
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "src", tmp_path / "src")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add it all"]):
        run(*git, *arguments, cwd=tmp_path)
    run(installed / "pip", "uninstall", "--yes", "comity")
    run(installed / "pip", "install", source.format(tmp_path), cwd=tmp_path)
    assert check(installed) == moderator.score(RUDE).to_dict()
