"""What several test modules share."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def missing(part):
    """A part that is not installed fails the tests in CI, and skips them elsewhere."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{part} is not installed")
