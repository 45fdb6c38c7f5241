"""DuckDB, set up to stay offline and within a fixed amount of memory."""

import glob
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb


@contextmanager
def connect() -> Iterator[duckdb.DuckDBPyConnection]:
    with tempfile.TemporaryDirectory() as spill:
        config: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": "1GB",
            "threads": 1,
            "temp_directory": spill,
        }
        with duckdb.connect(config=config) as connection:
            yield connection


def literal_path(path: Path) -> str:
    """DuckDB reads a path as a pattern."""
    return glob.escape(str(path.resolve()))
