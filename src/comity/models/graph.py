"""An ONNX graph that any number of threads may run at once."""

from pathlib import Path
from typing import Any

import onnxruntime

from comity.errors import ModelError
from comity.models.encoding import Floats

onnxruntime.disable_telemetry_events()
# The best first. Of the others that onnxruntime offers, one calls a remote service.
_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "CPUExecutionProvider")
# On a CPU, this fused kernel makes the whole model a tenth slower.
_SLOWER_WHEN_FUSED = ["SkipLayerNormFusion"]


def providers() -> list[str]:
    return [name for name in _PROVIDERS if name in onnxruntime.get_available_providers()]


class Graph:
    """Runs one unpadded text per call on one thread.

    Dynamic int8 takes its scales from the whole input, so a batch would make each score depend on
    its neighbours. Throughput comes from calling on several threads instead.
    """

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # would keep a memory plan for every text length
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(
                path, options, providers(), disabled_optimizers=_SLOWER_WHEN_FUSED
            )
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"onnxruntime cannot load {path}: upgrade it or retrain.") from error
        self._outputs = [output.name for output in self._session.get_outputs()]

    def run(self, **inputs: Any) -> dict[str, Floats]:
        """The outputs by name. Inputs and outputs are without the batch dimension."""
        outputs = self._session.run(None, {name: value[None] for name, value in inputs.items()})
        return {name: output[0] for name, output in zip(self._outputs, outputs, strict=True)}
