"""Settings, which are `COMITY_*` environment variables. An empty one counts as unset."""

import os
from collections.abc import Callable
from pathlib import Path

from comity.errors import InputError


def text_setting(name: str) -> str | None:
    return os.environ.get(f"COMITY_{name}") or None


def number_setting[Number: (int, float)](
    name: str, kind: Callable[[str], Number], low: float, high: float
) -> Number | None:
    value = text_setting(name)
    if value is None:
        return None
    try:
        if low <= (number := kind(value)) <= high:
            return number
    except ValueError:
        pass
    wanted = "whole number" if kind is int else "number"
    raise InputError(f"COMITY_{name} is {value!r}: set it to a {wanted} from {low} to {high}.")


def data_folder() -> Path:
    """Where the default database and the models for the review page live."""
    from platformdirs import user_data_path

    chosen = text_setting("DATA_DIR")
    return Path(chosen).expanduser() if chosen else user_data_path("comity", appauthor=False)
