"""One training and its figures, which are kept in results/ as soon as they exist."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.common import WORK
from comity.files.atomic import whole_file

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

    def perform(self) -> None:
        folder = model_folder(self.name)
        folder.parent.mkdir(parents=True, exist_ok=True)
        record = {"protocol": self.protocol} | self.measure(folder)
        experiment = self.name.split("/")[0]
        records = sorted((stored(experiment) | {self.name: record}).items())
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in records)
        with whole_file(RESULTS / f"{experiment}.json") as draft:
            draft.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def model_folder(name: str) -> Path:
    return WORK / "papers" / name


def stored(experiment: str) -> dict[str, Figures]:
    path = RESULTS / f"{experiment}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}
