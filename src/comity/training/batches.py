"""Batches of similar length, so that little time goes into padding."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

_BATCHES_SORTED_TOGETHER = 50


def length_batches(lengths: Sequence[int], size: int, seed: int | None = None) -> list[list[int]]:
    """Indices in batches of `size`: shuffled by `seed`, or shortest first without one."""
    order = list(range(len(lengths)))
    shuffle = random.Random(seed).shuffle
    if seed is not None:
        shuffle(order)
    pool = size * _BATCHES_SORTED_TOGETHER if seed is not None else max(len(order), 1)
    batches: list[list[int]] = []
    for start in range(0, len(order), pool):
        similar = sorted(order[start : start + pool], key=lengths.__getitem__)
        batches += [similar[first : first + size] for first in range(0, len(similar), size)]
    if seed is not None:
        shuffle(batches)
    return batches


def pad(rows: Sequence[Any], value: float = 0) -> torch.Tensor:
    return pad_sequence(
        [torch.as_tensor(row) for row in rows], batch_first=True, padding_value=value
    )


def pad_ids(rows: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids as one tensor, and the mask that is true where they are real."""
    ids = pad(rows)
    return ids, torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
