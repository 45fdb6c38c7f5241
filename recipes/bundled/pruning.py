"""Narrows a trained BERT: drops the neurons and attention heads that the rest can stand in for."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn


def prune(encoder: Any, neurons: int, heads: int, run: Callable[[], object]) -> None:
    """Keep so many of each in every layer. `run` sends typical texts through `encoder`."""
    layers = encoder.encoder.layer
    outputs = [dense for x in layers for dense in (x.attention.output.dense, x.output.dense)]
    moments = _input_moments(encoder, outputs, run)
    for layer in layers:
        attention, dense = layer.attention.self, layer.attention.output.dense
        kept = _drop_inputs(dense, moments[dense], heads, attention.attention_head_size)
        for projection in (attention.query, attention.key, attention.value):
            _keep_outputs(projection, kept)
        dense = layer.output.dense
        _keep_outputs(layer.intermediate.dense, _drop_inputs(dense, moments[dense], neurons, 1))


def _input_moments(
    encoder: Any, linears: list[nn.Linear], run: Callable[[], object]
) -> dict[nn.Module, torch.Tensor]:
    """Each layer's inputs, with a constant 1 for its bias, multiplied with themselves."""
    moments = {linear: torch.zeros(()) for linear in linears}
    masks = []

    def add(linear: nn.Module, arguments: tuple[torch.Tensor]) -> None:
        inputs = nn.functional.pad(arguments[0][masks[-1]].float(), (0, 1), value=1.0)
        with torch.autocast(inputs.device.type, enabled=False):
            moments[linear] = moments[linear] + inputs.T @ inputs

    hooks = [linear.register_forward_pre_hook(add) for linear in linears]
    hooks.append(
        encoder.register_forward_pre_hook(
            lambda _, __, named: masks.append(named["attention_mask"]), with_kwargs=True
        )
    )
    run()
    for hook in hooks:
        hook.remove()
    return moments


def _drop_inputs(linear: nn.Linear, moments: torch.Tensor, groups: int, size: int) -> torch.Tensor:
    """Drop the cheapest group of `size` inputs and refit the others, until `groups` are left.

    The refit is least squares (Optimal Brain Surgeon). Returns the indices of the kept inputs.
    """
    damping = 1e-3 * moments.diagonal().median() * torch.eye(len(moments))
    inverse = torch.linalg.inv((moments + damping).double())
    weight = torch.cat([linear.weight.data, linear.bias.data[:, None]], 1).double()
    left = torch.arange(linear.in_features).reshape(-1, size)
    while len(left) > groups:
        blocks = torch.linalg.inv(inverse[left[:, :, None], left[:, None, :]])
        columns = weight.T[left]
        cheapest = int((blocks @ columns * columns).sum((1, 2)).argmin())
        dropped = left[cheapest]
        update = blocks[cheapest] @ inverse[dropped]
        weight.addmm_(weight[:, dropped], update, alpha=-1)
        inverse.addmm_(inverse[:, dropped], update, alpha=-1)
        left = left[torch.arange(len(left)) != cheapest]
    kept = left.flatten()
    linear.weight = nn.Parameter(weight[:, kept].float())
    linear.bias = nn.Parameter(weight[:, -1].float())
    linear.in_features = len(kept)
    return kept


def _keep_outputs(linear: nn.Linear, kept: torch.Tensor) -> None:
    linear.weight = nn.Parameter(linear.weight.data[kept])
    linear.bias = nn.Parameter(linear.bias.data[kept])
    linear.out_features = len(kept)
