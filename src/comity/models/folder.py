"""A model on disk: `config.json`, the files that it lists, and a card."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from comity.errors import InputError, ModelError
from comity.models.encoding import TextEncoder

# Format 3 changed only taggers. Other folders keep format 2, which more releases can open.
FORMAT_VERSION = 3
BUNDLED = Path(__file__).with_name("bundled")
CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
GRAPH = "model.onnx"
CARD = "README.md"

_VERSION_KEY = "comity_format"
_REMEDY = "copy the folder again or retrain the model"


@dataclass(frozen=True)
class ModelFolder:
    """A folder whose files match their checksums. `name` changes whenever its results can."""

    path: Path
    name: str
    kind: str
    settings: dict[str, Any]

    @classmethod
    def open(cls, path: Path) -> ModelFolder:
        if not (path / CONFIG).is_file():
            problem = f"has no {CONFIG}" if path.is_dir() else "is not a folder"
            raise ModelError(
                f"The model {path} {problem}: give a folder made by comity train or train-spans."
            )
        try:
            config = json.loads((path / CONFIG).read_bytes())
            if _VERSION_KEY not in config:
                raise ModelError(
                    f"{path} is not a Comity model: if it is an encoder, train with it as "
                    "--encoder."
                )
            if config[_VERSION_KEY] > FORMAT_VERSION:
                raise ModelError(
                    f"The model {path} has format {config[_VERSION_KEY]}, and this Comity reads "
                    f"up to {FORMAT_VERSION}: upgrade Comity."
                )
            for name, checksum in config["files"].items():
                if not (path / name).is_file():
                    raise ModelError(f"The model {path} lacks {name}: {_REMEDY}.")
                if _checksum(path / name) != checksum:
                    raise ModelError(f"The model {path} has a damaged {name}: {_REMEDY}.")
            digest = hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()
            return cls(path, f"{config['name']}@{digest[:8]}", config["kind"], config["settings"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise damaged_config(path) from error

    def text_encoder(self) -> TextEncoder:
        return TextEncoder(Tokenizer.from_file(str(self.path / TOKENIZER)), self.settings["window"])


def damaged_config(path: Path) -> ModelError:
    return ModelError(f"The model {path} has a damaged {CONFIG}: {_REMEDY}.")


def write_config(path: Path, name: str, kind: str, settings: dict[str, Any]) -> None:
    """Seal the files in `path` as a model. The card stays free to edit."""
    files = {
        file.name: _checksum(file)
        for file in sorted(path.iterdir())
        if file.name not in (CONFIG, CARD)
    }
    # An adapted encoder's config is shared with transformers, which wrote it first.
    config = json.loads((path / CONFIG).read_bytes()) if (path / CONFIG).exists() else {}
    version = FORMAT_VERSION if kind == "tagger" else 2
    config |= {_VERSION_KEY: version, "name": name, "kind": kind}
    config |= {"settings": settings, "files": files}
    (path / CONFIG).write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")


def check_replaceable(path: Path) -> None:
    """Refuse an output path whose replacement would destroy anything but a model of ours."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    try:
        own = {CONFIG, CARD, *json.loads((path / CONFIG).read_bytes())["files"]}
    except OSError, ValueError, KeyError, TypeError:
        raise InputError(f"{path} exists and is not a Comity model: choose another -o.") from None
    for file in path.iterdir():
        if file.name not in own:
            raise InputError(
                f"Replacing {path} would delete {file.name}: move it or choose another -o."
            )


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
