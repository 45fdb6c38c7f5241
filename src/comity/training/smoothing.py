"""Evens out the channels that go into each weight matrix, so that int8 loses less.

A few channels carry values far above the rest and would take up the whole int8 range. Scaling a
channel down and its weights up leaves the product unchanged (the idea of SmoothQuant).
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

Samples = Sequence[Mapping[str, np.ndarray]]

_STRENGTH = 0.65


def smooth(model: onnx.ModelProto, matrices: Collection[str], samples: Samples) -> None:
    """Rescale, in place, the products with the weights named in `matrices`."""
    graph = model.graph
    weights = {weight.name: weight for weight in graph.initializer}
    uses = [name for node in graph.node for name in node.input]
    products = defaultdict(list)
    for node in graph.node:
        if (
            node.op_type == "MatMul"
            and node.input[1] in matrices
            and uses.count(node.input[1]) == 1
        ):
            products[node.input[0]].append(node)

    for name, peaks in _channel_peaks(model, list(products), samples).items():
        scale = (peaks / np.median(peaks)).clip(1, None) ** _STRENGTH
        graph.initializer.append(numpy_helper.from_array(1 / scale, f"{name}_evener"))
        graph.node.insert(
            list(graph.node).index(products[name][0]),
            helper.make_node("Mul", [name, f"{name}_evener"], [f"{name}_even"], f"even_{name}"),
        )
        for node in products[name]:
            node.input[0] = f"{name}_even"
            weight = weights[node.input[1]]
            scaled = numpy_helper.to_array(weight) * scale[:, None]
            weight.CopyFrom(numpy_helper.from_array(scaled, weight.name))


def _channel_peaks(
    model: onnx.ModelProto, names: list[str], samples: Samples
) -> dict[str, np.ndarray]:
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(
        probe.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    peaks = dict.fromkeys(names, np.full(1, 1e-3, np.float32))
    for sample in samples:
        values = session.run(names, {name: value[None] for name, value in sample.items()})
        for name, value in zip(names, values, strict=False):
            peaks[name] = np.maximum(peaks[name], abs(value).reshape(-1, value.shape[-1]).max(0))
    return peaks
