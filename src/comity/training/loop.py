"""The one training loop. A task supplies the model, its loss and a validation figure."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, PartialState
from accelerate.utils import send_to_device
from torch import nn

from comity.errors import ModelError
from comity.terminal import progress_bar, say
from comity.training.batches import length_batches
from comity.training.checkpoints import load_state, save_state
from comity.training_options import TrainingOptions

Batch = dict[str, torch.Tensor]

_STEPS_BEFORE_ESTIMATE = 12


class Task[Example: Sized](nn.Module, ABC):
    """A model with its loss. Parameters under `encoder` count as pretrained."""

    encoder: Any

    @abstractmethod
    def collate(self, examples: Sequence[Example]) -> Batch:
        """The examples as tensors."""

    @abstractmethod
    def forward(self, batch: Batch) -> torch.Tensor:
        """The batch's loss."""

    def predict(
        self, examples: Sequence[Example], function: Callable[[Batch], torch.Tensor]
    ) -> list[torch.Tensor]:
        """`function`'s row for each example, in order, without dropout or gradients."""
        self.eval()
        device = next(self.parameters()).device
        rows: dict[int, torch.Tensor] = {}
        halved = has_fast_bfloat16(device.type)
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, halved):
            for indices in length_batches([len(example) for example in examples], 32):
                batch = send_to_device(self.collate([examples[i] for i in indices]), device)
                rows.update(zip(indices, function(batch).float().cpu(), strict=True))
        return [rows[index] for index in range(len(examples))]


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to learn. The rate warms up, then falls to zero."""

    epochs: int = 3
    batch_size: int = 16
    learning_rate: float = 5e-5
    head_learning_rate: float = 1e-3
    # Fixed factors on the learning rates, one per epoch, in place of warm-up and decay.
    epoch_factors: tuple[float, ...] = ()
    weight_decay: float = 0.01
    checks_per_epoch: int = 2
    # Stop after this many checks without a better validation figure.
    patience: int = 3
    seed: int = 0
    checkpoint_seconds: float = 60.0

    def overridden_by(self, options: TrainingOptions) -> Schedule:
        chosen = {
            name: getattr(options, name) for name in ("epochs", "batch_size", "learning_rate")
        }
        return replace(self, seed=options.seed, **{k: v for k, v in chosen.items() if v})

    def factor(self, step: int, steps: int) -> float:
        if self.epoch_factors:
            return self.epoch_factors[step * len(self.epoch_factors) // steps]
        return min((step + 1) / (0.06 * steps), (steps - step) / (0.94 * steps), 1.0)


def has_fast_bfloat16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def is_main_process() -> bool:
    """Under `accelerate launch`, only this process writes the model."""
    return bool(PartialState(cpu=not torch.cuda.is_available()).is_main_process)


def announce(message: str) -> None:
    """Say it once, however many processes train."""
    if is_main_process():
        say(message)


def fit[Example: Sized](
    task: Task[Example],
    examples: Sequence[Example],
    validate: Callable[[], float],
    schedule: Schedule,
    checkpoint: Path,
) -> float:
    """Train, leave `task` on the CPU with the best validated weights, and return that figure.

    A run that finds `checkpoint` goes on from it and ends as an unbroken run would.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    accelerator = Accelerator(
        mixed_precision="bf16" if has_fast_bfloat16(device) else "no",
        cpu=device == "cpu",  # or launched CPU processes would each train alone
        # An encoder's pooler, say, or a title head in a batch without titles.
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
    if accelerator.num_processes > 1:  # their steps are not those of a single process
        checkpoint = checkpoint.with_stem(f"{checkpoint.stem}-by-{accelerator.num_processes}")
    model, optimizer = accelerator.prepare(task, _optimizer(task, schedule))
    rates = [group["lr"] for group in optimizer.param_groups]
    batches = list(_own_batches(examples, schedule, accelerator))
    check_every = math.ceil(len(batches) / (schedule.epochs * schedule.checks_per_epoch))

    state: dict[str, Any] = {"step": 0, "best": -math.inf, "best_weights": {}, "stale": 0}
    if checkpoint.exists():
        state = load_state(checkpoint)
        task.load_state_dict(state.pop("weights"), strict=False)
        optimizer.load_state_dict(state.pop("optimizer"))
        announce(f"Resuming at step {state['step']} of {len(batches)}.")

    first_step, started = state["step"], time.monotonic()
    saved = started
    with progress_bar() as bar:
        progress = bar.add_task("Training", total=len(batches), completed=first_step)
        while (step := state["step"]) < len(batches) and state["stale"] < schedule.patience:
            torch.manual_seed(schedule.seed * 1_000_003 + step)  # no random state to checkpoint
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * schedule.factor(step, len(batches))
            model.train()
            loss = model(send_to_device(task.collate(batches[step]), accelerator.device))
            if not loss.isfinite():
                raise ModelError("Training diverged: try a lower --learning-rate.")
            accelerator.backward(loss)
            accelerator.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            state["step"] = done = step + 1
            bar.advance(progress)

            if done - first_step == _STEPS_BEFORE_ESTIMATE:
                _announce_duration(time.monotonic() - started, batches[first_step:])
            is_check = done % check_every == 0 or done == len(batches)
            if is_check:
                figure = validate()
                announce(f"Step {done} of {len(batches)}: validation {figure:.4f}")
                state["stale"] += done > len(batches) / 3  # a slow start is no reason to stop
                if figure > state["best"]:
                    state.update(best=figure, best_weights=_learnt_weights(task), stale=0)
            is_due = time.monotonic() - saved >= schedule.checkpoint_seconds
            if (is_check or is_due) and accelerator.is_main_process:
                current = {"weights": _learnt_weights(task), "optimizer": optimizer.state_dict()}
                save_state(checkpoint, state | current)
                saved = time.monotonic()

    accelerator.unwrap_model(model, keep_fp32_wrapper=False)
    accelerator.free_memory()
    task.load_state_dict(state["best_weights"], strict=False)
    task.cpu().eval()
    return float(state["best"])


def _optimizer(task: Task[Any], schedule: Schedule) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in task.named_parameters():
        if parameter.requires_grad:
            pretrained = name.startswith("encoder.")
            rate = schedule.learning_rate if pretrained else schedule.head_learning_rate
            decay = schedule.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
    return torch.optim.AdamW(
        [
            {"params": group, "lr": rate, "weight_decay": decay}
            for (rate, decay), group in groups.items()
        ],
        fused=True,
    )


def _own_batches[Example: Sized](
    examples: Sequence[Example], schedule: Schedule, accelerator: Accelerator
) -> Iterator[list[Example]]:
    """This process's batches over all epochs; every process gets equally many."""
    lengths = [len(example) for example in examples]
    processes = accelerator.num_processes
    for epoch in range(schedule.epochs):
        batches = length_batches(lengths, schedule.batch_size, schedule.seed * 1000 + epoch)
        for first in range(0, len(batches), processes):
            own = batches[(first + accelerator.process_index) % len(batches)]
            yield [examples[index] for index in own]


def _learnt_weights(task: Task[Any]) -> dict[str, torch.Tensor]:
    return {
        name: parameter.detach().to("cpu", copy=True)
        for name, parameter in task.named_parameters()
        if parameter.requires_grad
    }


def _announce_duration(seconds: float, batches: Sequence[Sequence[Sized]]) -> None:
    sizes = [len(batch) * max(map(len, batch)) for batch in batches]
    minutes = seconds * sum(sizes) / sum(sizes[:_STEPS_BEFORE_ESTIMATE]) / 60
    announce(f"Expected duration: about {math.ceil(minutes)} min, or less if it stops early.")
