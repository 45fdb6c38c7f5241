"""Training, on torch. Needs the `train` extra; nothing that scores imports this package."""

from importlib.util import find_spec

from comity.errors import ComityError

for _module in ("torch", "transformers", "accelerate", "onnx", "onnxscript", "sklearn"):
    if find_spec(_module) is None:
        raise ComityError(
            f"Training needs the 'train' extra ({_module} is not installed): "
            "run pip install '.[train]' in Comity's folder."
        )
