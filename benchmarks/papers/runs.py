"""One training and its figures, which are kept in results/ as soon as they exist."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.common import WORK
from comity.files.atomic import whole_file
from comity.training_options import ModelOptions

RESULTS = Path(__file__).with_name("results")

Figures = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """`name` is the experiment, the system and the case, between slashes."""

    name: str
    protocol: str
    # Takes a folder for the model and its checkpoints.
    measure: Callable[[Path], Figures]

    @property
    def is_done(self) -> bool:
        return stored(self.name.split("/")[0]).get(self.name, {}).get("protocol") == self.protocol

    @property
    def folder(self) -> Path:
        """Another protocol gets another folder, so that it never finds this one's model."""
        return model_folder(f"{self.name}-{zlib.crc32(self.protocol.encode()):08x}")

    def perform(self) -> None:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        record = {"protocol": self.protocol} | self.measure(self.folder)
        experiment = self.name.split("/")[0]
        records = sorted((stored(experiment) | {self.name: record}).items())
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in records)
        with whole_file(RESULTS / f"{experiment}.json") as draft:
            draft.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def described(options: ModelOptions) -> str:
    """The choices that set a run's cost, as its protocol."""
    names = ("encoder", "epochs", "frozen_layers", "learning_rate")
    parts = [f"{n.replace('_', ' ')} {value}" for n in names if (value := getattr(options, n))]
    parts += ["the paper's schedule"] * getattr(options, "paper_schedule", False)
    return ", ".join(parts + ["no int8"] * (not options.int8)) or "defaults"


def model_folder(name: str) -> Path:
    return WORK / "papers" / name


def stored(experiment: str) -> dict[str, Figures]:
    path = RESULTS / f"{experiment}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}
