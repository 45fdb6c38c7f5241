"""Turns an earlier bundled model's int8 graph back into weights that can learn on."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import nn
from transformers import BertConfig, BertModel

from recipes.bundled.task import ToxicityTask

_HEAD_SIZE = 32
_MATRICES_IN_A_LAYER = 6
_EMBEDDINGS = "encoder.embeddings.word_embeddings.weight"


def restored(path: Path) -> ToxicityTask:
    graph = onnx.load(path).graph
    stored = {w.name.removeprefix("model."): numpy_helper.to_array(w) for w in graph.initializer}
    matrices = _matrices(graph, stored)
    stored[_EMBEDDINGS] = stored[_EMBEDDINGS] * stored[f"{_EMBEDDINGS}_scales"]
    pieces, width = stored[_EMBEDDINGS].shape
    config = BertConfig(
        vocab_size=pieces,
        hidden_size=width,
        num_hidden_layers=len(matrices) // _MATRICES_IN_A_LAYER,
        num_attention_heads=width // _HEAD_SIZE,
        # Soft targets regularise enough, and dropout costs a fifth of the time.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        attn_implementation="eager",
    )
    task = ToxicityTask(BertModel(config, add_pooling_layer=False))
    linears = [name for name, module in task.named_modules() if isinstance(module, nn.Linear)]
    stored |= {f"{name}.weight": matrix for name, matrix in zip(linears, matrices, strict=True)}
    for name, parameter in task.named_parameters():  # pruning left many of them narrower
        parameter.data = torch.tensor(np.ascontiguousarray(stored[name], np.float32))
    task.encoder.get_input_embeddings().requires_grad_(False)
    return task.eval()


def _matrices(graph: onnx.GraphProto, stored: dict[str, np.ndarray]) -> list[np.ndarray]:
    """The linear layers' weights in the order of their use, since the export drops their names."""
    found = []
    for node in graph.node:
        if node.op_type not in ("MatMul", "MatMulInteger"):
            continue
        source, name = node.input[0], node.input[1].removeprefix("model.")
        if name in stored:
            scale = stored.get(f"{name.removesuffix('_quantized')}_scale", 1)
            evener = stored.get(f"{source.removesuffix('_even_quantized')}_evener", 1)
            found.append((stored[name] * scale).T * evener)
    return found
