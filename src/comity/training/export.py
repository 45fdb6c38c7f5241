"""Writes a trained model as an int8 ONNX graph, after checking it against the original."""

import logging
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import ArrayLike
from torch import nn

from comity.errors import ModelError
from comity.models.graph import Graph
from comity.models.spans import sigmoid
from comity.training.quantisation import Samples, quantise

Outputs = dict[str, torch.Tensor]

MOST_MEAN_DRIFT = 0.03
MOST_P99_DRIFT = 0.15
_DRIFT_SAMPLES = 300


@dataclass(frozen=True)
class Drift:
    """How far the exported probabilities lie from the trained model's, by each text's worst."""

    mean: float
    p99: float

    @classmethod
    def of(cls, distances: ArrayLike) -> Drift:
        values = np.asarray(distances, float)
        return cls(float(values.mean()), float(np.quantile(values, 0.99)))

    def __str__(self) -> str:
        return f"mean {self.mean:.4f}, 99th percentile {self.p99:.4f}"


class _Exported(nn.Module):
    def __init__(
        self, model: nn.Module, function: Callable[..., Outputs], names: list[str]
    ) -> None:
        super().__init__()
        self.model, self.function, self.names = model, function, names

    def forward(self, inputs: list[torch.Tensor]) -> tuple[torch.Tensor, ...]:
        return tuple(self.function(**dict(zip(self.names, inputs, strict=True))).values())


def export_graph(
    model: nn.Module,
    function: Callable[..., Outputs],
    samples: Samples,
    path: Path,
    int8: bool = True,
) -> Drift:
    """Export `function`, a method of `model`, and refuse the graph if it drifts too far.

    Inputs are one text each. Those as long as `ids` may have any length; outputs whose name ends
    in `logits` are the ones compared.
    """
    samples = samples[:: math.ceil(len(samples) / _DRIFT_SAMPLES)]
    tensors = [{name: torch.as_tensor(value)[None] for name, value in s.items()} for s in samples]
    with torch.no_grad():
        expected = [function(**inputs) for inputs in tensors]
    longest = max(tensors, key=lambda inputs: inputs["ids"].shape[1])
    length = longest["ids"].shape[1]
    shapes = [
        {1: torch.export.Dim.DYNAMIC} if t.shape[1] == length else {} for t in longest.values()
    ]
    with _quiet():
        program = torch.onnx.export(
            _Exported(model, function, list(longest)).eval(),
            (list(longest.values()),),
            input_names=list(longest),
            output_names=list(expected[0]),
            dynamic_shapes=(shapes,),
            opset_version=20,
            verbose=False,
        )
        assert program is not None
        graph = _without_traces(program.model_proto)
        if int8:
            quantise(graph, samples[::2], path)
        else:
            onnx.save(graph, path)

    exported = Graph(path)
    worst = []
    for sample, outputs in zip(samples, expected, strict=True):
        actual = exported.run(**sample)
        names = [name for name in outputs if name.endswith("logits")]
        worst.append(
            max(abs(sigmoid(actual[n]) - sigmoid(outputs[n][0].numpy())).max() for n in names)
        )
    drift = Drift.of(worst)
    if not (drift.mean <= MOST_MEAN_DRIFT and drift.p99 <= MOST_P99_DRIFT):
        raise ModelError(
            f"The exported scores drift too far from the trained ones ({drift}): "
            "run the command again with --no-int8, which keeps the training done so far."
        )
    return drift


def _without_traces(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Drop the exporter's notes, which hold file paths of the machine that trained."""
    body = graph.graph
    parts: list[Any] = [graph, body, *body.node, *body.input, *body.output, *body.initializer]
    for part in parts:
        part.ClearField("metadata_props")
    body.ClearField("value_info")
    return graph


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter and the quantiser give advice that is not for our users."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
