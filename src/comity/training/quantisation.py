"""Turns a graph's large weights into int8, with as little change to its outputs as we can."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

from comity.models.encoding import Floats

Samples = Sequence[Mapping[str, np.ndarray]]

_SMALLEST_QUANTISED_SIDE = 16
# Smaller tables, such as that of the positions, take little room and suffer most.
_SMALLEST_QUANTISED_TABLE = 1_000
_STRENGTH = 0.7
# The largest weight that onnxruntime writes with `reduce_range`.
_LEVELS = 64
_MOST_TOKENS = 5_000
_ROWS_AT_ONCE = 64
_LARGEST_HALF = float(np.finfo(np.float16).max)


def quantise(model: onnx.ModelProto, samples: Samples, path: Path) -> None:
    """Narrow heads stay as they are: they would lose precision and save nothing."""
    graph = model.graph
    large = {
        w.name for w in graph.initializer if min(w.dims, default=0) >= _SMALLEST_QUANTISED_SIDE
    }
    _prepare_matrices(model, large, samples)
    _quantise_embeddings(graph)
    quantize_dynamic(
        model,
        path,
        op_types_to_quantize=["MatMul"],
        # Named one by one, since the quantiser renames the heads before it would exclude them.
        nodes_to_quantize=[node.name for node in graph.node if large & set(node.input)],
        per_channel=True,
        reduce_range=True,  # 8-bit products overflow on x86 processors without VNNI
        weight_type=QuantType.QInt8,
    )


def _unshared_weights(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    """Those that one node alone reads, and that may therefore be changed for it."""
    uses = Counter(name for node in graph.node for name in node.input)
    return {weight.name: weight for weight in graph.initializer if uses[weight.name] == 1}


def _quantise_embeddings(graph: onnx.GraphProto) -> None:
    """Each row gets a scale of its own, where onnxruntime would give the table one."""
    tables = {
        name: weight
        for name, weight in _unshared_weights(graph).items()
        if len(weight.dims) == 2 and weight.dims[0] >= _SMALLEST_QUANTISED_TABLE
    }
    for node in [n for n in graph.node if n.op_type == "Gather" and n.input[0] in tables]:
        name, ids, output = node.input[0], node.input[1], node.output[0]
        table = numpy_helper.to_array(tables[name])
        scales = abs(table).max(1, keepdims=True).clip(1e-9) / 127
        tables[name].CopyFrom(numpy_helper.from_array((table / scales).round().astype("i1"), name))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}_scales"))
        node.output[0] = f"{output}_int8"
        after = list(graph.node).index(node) + 1
        steps = (
            helper.make_node("Cast", node.output, [f"{output}_float"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Gather", [f"{name}_scales", ids], [f"{output}_scales"]),
            helper.make_node("Mul", [f"{output}_float", f"{output}_scales"], [output]),
        )
        for place, step in enumerate(steps, after):
            graph.node.insert(place, step)


def _prepare_matrices(model: onnx.ModelProto, matrices: Collection[str], samples: Samples) -> None:
    """Even out the channels that go into the weights named in `matrices`, and round those.

    A few channels carry values far above the rest and would take up the whole int8 range. Scaling
    a channel down and its weights up leaves the product unchanged (the idea of SmoothQuant).
    """
    graph = model.graph
    weights = _unshared_weights(graph)
    products = defaultdict(list)
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in matrices and node.input[1] in weights:
            products[node.input[0]].append(node)

    for name, rows in _values(model, list(products), samples).items():
        inputs = np.concatenate(rows, dtype=np.float32)
        peaks = abs(inputs).max(0).clip(1e-3)
        scale = (peaks / np.median(peaks)).clip(1, None) ** _STRENGTH
        graph.initializer.append(numpy_helper.from_array(1 / scale, f"{name}_evener"))
        graph.node.insert(
            list(graph.node).index(products[name][0]),
            helper.make_node("Mul", [name, f"{name}_evener"], [f"{name}_even"], f"even_{name}"),
        )
        spread = _error_spread(inputs / scale)
        for node in products[name]:
            node.input[0] = f"{name}_even"
            weight = weights[node.input[1]]
            rounded = _rounded(numpy_helper.to_array(weight) * scale[:, None], spread)
            weight.CopyFrom(numpy_helper.from_array(rounded, weight.name))


def _error_spread(inputs: Floats) -> Floats:
    """How far each input channel can make up for rounding errors in the channels before it."""
    tokens, channels = inputs.shape
    moments = (inputs.T @ inputs).astype(float)
    damping = max(0.03, 0.1 * channels / tokens)  # few inputs prove little
    moments[np.diag_indices(channels)] += damping * moments.diagonal().mean() + 1e-9
    factor = np.linalg.cholesky(moments[::-1, ::-1])[::-1, ::-1]
    return np.ascontiguousarray((factor / factor.diagonal()).T, np.float32)


def _rounded(matrix: Floats, spread: Floats) -> Floats:
    """`matrix` on the quantiser's grid, each row making up for the rows before it (as in GPTQ)."""
    largest = abs(matrix).max(0)
    step = largest.clip(1e-12) / _LEVELS
    rounded, errors = matrix.copy(), np.zeros_like(matrix)
    for first in range(0, len(matrix), _ROWS_AT_ONCE):
        block = slice(first, first + _ROWS_AT_ONCE)
        targets = matrix[block] + spread[block, :first] @ errors[:first]
        for index, (row, target) in enumerate(zip(matrix[block], targets, strict=True), first):
            wanted = target + spread[index, first:index] @ errors[first:index]
            nearest = (wanted / step).round().clip(-_LEVELS, _LEVELS) * step
            rounded[index] = np.where(abs(row) == largest, row, nearest)  # these set the grid
            errors[index] = row - rounded[index]
    return rounded


def _values(model: onnx.ModelProto, names: list[str], samples: Samples) -> dict[str, list[Floats]]:
    """What flows through each of `names`: a row per token, for a bounded number of tokens."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(
        probe.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    values, tokens = defaultdict(list), 0
    for sample in random.Random(0).sample(samples, len(samples)):
        outputs = session.run(names, {name: value[None] for name, value in sample.items()})
        for name, output in zip(names, outputs, strict=False):
            halved = output.clip(-_LARGEST_HALF, _LARGEST_HALF).astype(np.float16)  # saves memory
            values[name].append(halved.reshape(-1, output.shape[-1]))
        if (tokens := tokens + len(sample["ids"])) > _MOST_TOKENS:
            break
    return values
