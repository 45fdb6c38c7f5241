"""Rebuilds the model that ships inside the wheel: `python -m recipes.bundled --help`."""
