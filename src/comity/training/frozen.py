"""An encoder's lower layers, which training leaves as they are and need only read a text once."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from comity.errors import InputError
from comity.training.batches import pad


def freeze(model: Any, layers: int | None) -> list[nn.Module]:
    """Keep the word embeddings and the lowest `layers` as they are; by default a third on a CPU.

    Updating the embeddings slows every step, and a frozen layer takes a third of the time.
    Returns the frozen layers.
    """
    depth = model.config.num_hidden_layers
    if layers is None:
        layers = 0 if torch.cuda.is_available() else depth // 3
    if not 0 <= layers <= depth:
        raise InputError(f"--frozen-layers is {layers}: give 0 to {depth} for this encoder.")
    model.get_input_embeddings().requires_grad_(False)
    stacks = (m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == depth)
    if not layers or not (stack := next(stacks, None)):  # ALBERT has none: its layers are all one
        return []
    model.requires_grad_(False)
    stack[layers:].requires_grad_(True)
    for module in (*stack[:layers].modules(), *getattr(model, "embeddings", stack[0]).modules()):
        if isinstance(module, nn.Dropout):
            module.p = 0.0
    return list(stack[:layers])


@dataclass
class StateMemory:
    """What frozen layers made of texts, by encoder, depth and token ids, as far as it has room."""

    free_bytes: int = 1_500_000_000
    states: dict[tuple[str, int, bytes], torch.Tensor] = field(default_factory=dict)

    def keep(self, key: tuple[str, int, bytes], states: torch.Tensor) -> None:
        if states.nbytes <= self.free_bytes and key not in self.states:
            self.states[key] = states.to("cpu", copy=True)
            self.free_bytes -= states.nbytes


_memory: ContextVar[StateMemory | None] = ContextVar("memory", default=None)


@contextmanager
def remembering(memory: StateMemory | None) -> Iterator[None]:
    """The trainings inside share `memory`, or the one that is already in use."""
    token = _memory.set(_memory.get() or memory)
    try:
        yield
    finally:
        _memory.reset(token)


@contextmanager
def shortcut(model: Any, frozen: Sequence[nn.Module]) -> Iterator[None]:
    """While `remembering`, let `model` skip its `frozen` layers for the texts that it has read."""
    with ExitStack() as hooks:
        if frozen and (memory := _memory.get()):
            skip = _Shortcut(frozen, memory)
            hooks.enter_context(model.register_forward_pre_hook(skip.prepare, with_kwargs=True))
            hooks.callback(skip.restore_layers)
        yield


class _Reached(Exception):
    """Ends a forward pass after the last frozen layer."""


class _Shortcut:
    def __init__(self, layers: Sequence[nn.Module], memory: StateMemory) -> None:
        self.layers, self.memory = layers, memory
        self.output: Any = None  # a tensor or a tuple, as the architecture's layers give it

    def prepare(self, model: Any, _: Any, inputs: dict[str, torch.Tensor]) -> None:
        """Make the frozen layers answer this batch with its finished states."""
        ids, mask = inputs["input_ids"], inputs["attention_mask"]
        lengths = mask.sum(1).tolist()
        keys = [
            (model.name_or_path, len(self.layers), row[:length].tobytes())
            for row, length in zip(ids.cpu().numpy(), lengths, strict=True)
        ]
        rows: list[Any] = [self.memory.states.get(key) for key in keys]
        unread = [n for n, row in enumerate(rows) if row is None or self.output is None]
        if unread:
            for n, states in zip(unread, self._read(model, ids[unread], mask[unread]), strict=True):
                rows[n] = states[: lengths[n]]
                self.memory.keep(keys[n], rows[n])
        states = pad([row.to(ids.device) for row in rows])
        output = (states, *self.output[1:]) if isinstance(self.output, tuple) else states
        for layer in self.layers:
            vars(layer)["forward"] = lambda *_, **__: output

    def restore_layers(self) -> None:
        for layer in self.layers:
            vars(layer).pop("forward", None)

    def _read(self, model: Any, ids: torch.Tensor, mask: torch.Tensor) -> Any:
        def stop(_: nn.Module, __: Any, output: Any) -> None:
            self.output = output
            raise _Reached

        self.restore_layers()
        with self.layers[-1].register_forward_hook(stop), suppress(_Reached):
            model.forward(input_ids=ids, attention_mask=mask)
        return self.output[0] if isinstance(self.output, tuple) else self.output
