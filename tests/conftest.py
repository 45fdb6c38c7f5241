import json
import os
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings
from support import samples
from support.postgres import Postgres
from support.server import Server

import comity
from comity.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def clean_settings(tmp_path_factory):
    """Keeps the tests away from the developer's own store and settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("COMITY_")]:
            patch.delenv(name)
        patch.setenv("COMITY_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def moderator():
    return comity.load()


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.split("\n")[:-1]]

    @property
    def error(self):
        """The one line that a failed command prints."""
        assert self.code == 1 and not self.out and self.err.count("\n") == 1, self
        return self.err


@pytest.fixture
def cli(capfd, monkeypatch):
    def run(*arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["comity", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request, tmp_path_factory):
    """Makes the URL of an empty database, of each kind in turn."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database
    return lambda: f"sqlite:///{tmp_path_factory.mktemp('store')}/comity.db"


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/comity.db"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(f"sqlite:///{tmp_path_factory.mktemp('store')}/comity.db") as running:
        yield running


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """An untrained BERT that knows the sample comments' words."""
    import torch
    from transformers import BertConfig, BertForPreTraining, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny-encoder")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "?", *samples.WORDS]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    model = BertForPreTraining(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **shape))
    # Training leaves the word vectors as they are, so they must stand out from the start.
    torch.nn.init.normal_(model.get_input_embeddings().weight, std=0.5)
    model.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def site_training(tmp_path_factory, tiny_encoder):
    """The folder of a site model that rejects adverts, and what training said of it."""
    folder = tmp_path_factory.mktemp("site")
    file = samples.write_csv(folder / "decisions.csv", samples.decisions(900))
    summary = comity.train(
        file,
        folder / "models/adverts",
        labels=["question"],
        encoder=tiny_encoder,
        learning_rate=3e-3,
        accept_error=0.1,
        reject_error=0.25,
    )
    return folder / "models/adverts", summary


@pytest.fixture(scope="session")
def site_model(site_training):
    return site_training[0]
