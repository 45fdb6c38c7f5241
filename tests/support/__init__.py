"""What several test modules share."""

import os
import socket
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def missing(part):
    """A part that is not installed fails the tests in CI, and skips them elsewhere."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{part} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
