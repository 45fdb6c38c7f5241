"""Large teachers label a part of the data, and the encoder learns it at its full width."""

import json
import random
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from comity.files.atomic import whole_folder
from comity.models.folder import ModelFolder
from comity.training.checkpoints import load_state, save_state
from comity.training.encoders import load_pretrained
from comity.training.loop import Schedule
from recipes.bundled.export import write_model
from recipes.bundled.sources import Limits, Row, read_sources
from recipes.bundled.student import (
    TRAINING_WINDOW,
    Student,
    StudentTask,
    examples,
    is_validation,
    train_student,
    training_rows,
)
from recipes.bundled.teaching import teach
from recipes.bundled.vocabulary import ENCODER, cut, small_encoder, write_common_words

# Two cores cannot teach more, and tweets should not dominate.
_LIMITS: Limits = {
    "news": (None, 700),
    "sentences": (7_000, 150),
    "perspective": (None, 500),
    "jigsaw": (None, 300),
    "talk_pages": (5_000, 300),
    "surge": (None, 300),
    "convabuse": (None, 300),
    "davidson": (1_000, 150),
    "hatexplain": (1_500, 150),
    "dynahate": (10_000, 200),
    "mhs": (4_000, 200),
    "edos": (2_000, 150),
    "germeval": (None, 500),
    "gmhp7k": (None, 300),
    "gahd": (8_000, 200),
}
# German and marked words are scarce.
_REPEATS = {"news": 1.4, "germeval": 3, "gmhp7k": 1.5}
_SCHEDULE = Schedule(epochs=1, batch_size=32, learning_rate=1.5e-4, checks_per_epoch=6, patience=6)
_FLOAT_WEIGHTS = "float.pt"
_TAUGHT_ROWS = "rows.json"


@dataclass(frozen=True)
class FirstRound:
    task: StudentTask
    export: ModelFolder
    rows: list[Row]


def first_round(data: Path, excluded: list[str], work: Path) -> FirstRound:
    """Trains, unless `work` holds the result."""
    folder = work / "first"
    if not folder.exists():
        _train(data, excluded, work, folder)
    weights = load_state(folder / _FLOAT_WEIGHTS)
    embeddings = weights["encoder.embeddings.word_embeddings.weight"]
    task = StudentTask(cut(load_pretrained(ENCODER).model, embeddings))
    task.load_state_dict(weights)
    rows = [Row(**row) for row in json.loads((folder / _TAUGHT_ROWS).read_bytes())]
    return FirstRound(task, ModelFolder.open(folder), rows)


def _train(data: Path, excluded: list[str], work: Path, folder: Path) -> None:
    rows = teach(read_sources(data, excluded, _LIMITS), work)
    write_common_words(rows)
    training = training_rows(rows, _REPEATS, random.Random(0))

    torch.manual_seed(0)
    pretrained = small_encoder([row.text for row in training])
    encoder = pretrained.text_encoder(TRAINING_WINDOW)
    task = StudentTask(pretrained.model)
    validation = examples(list(filter(is_validation, rows)), encoder)
    train_student(task, examples(training, encoder), validation, _SCHEDULE, work / "first.pt")
    with whole_folder(folder) as draft:
        write_model(draft, Student(task, encoder, validation), data)
        save_state(draft / _FLOAT_WEIGHTS, task.state_dict())
        (draft / _TAUGHT_ROWS).write_text(json.dumps(list(map(asdict, rows))))
