"""Output that appears whole or not at all."""

import glob
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from comity.errors import InputError


def refuse_input(output: Path, inputs: Iterable[Path]) -> None:
    if output.is_file() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is the input file: write to another name.")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a draft path that replaces `path` if the block ends without an error."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist: create it or write elsewhere.")
    if path.exists() and not path.is_file():  # a pipe or device cannot be replaced
        yield path
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
        draft.replace(path)
        for abandoned in path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.part"):
            abandoned.unlink(missing_ok=True)  # left by a killed run
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder that replaces `path` if the block ends without an error."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.part")
    previous = path.with_name(f"{path.name}.previous-{os.getpid()}")
    shutil.rmtree(draft, ignore_errors=True)  # left by a killed run
    draft.mkdir(parents=True)
    try:
        yield draft
        if path.exists():
            path.rename(previous)
        draft.rename(path)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        if previous.exists() and not path.exists():
            previous.rename(path)
        shutil.rmtree(draft, ignore_errors=True)
