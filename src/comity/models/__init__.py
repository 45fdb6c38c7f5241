"""Model folders and how they run, on onnxruntime and without torch."""
