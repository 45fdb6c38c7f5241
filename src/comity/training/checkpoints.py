"""A run's state on disk, so that the same command continues after a kill."""

import hashlib
from pathlib import Path
from typing import Any

import torch

from comity.files.atomic import whole_file


def job_name(*parts: object) -> str:
    """Tells runs apart by their data and options, so that none resumes another's state."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:16]


def checkpoint_folder(output: Path) -> Path:
    output = output.resolve()
    return output.with_name(f"{output.name}.checkpoints")


def save_state(path: Path, state: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as draft:
        torch.save(state, draft)


def load_state(path: Path) -> dict[str, Any]:
    state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    return state
