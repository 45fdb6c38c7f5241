"""Measures quality and speed. Run each module with `python -m benchmarks.NAME --data DIR`."""
