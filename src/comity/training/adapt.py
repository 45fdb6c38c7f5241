"""`comity adapt`: goes on pretraining an encoder on one topic's comments, as forumBERT does."""

import os
import random
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoModelForPreTraining

from comity.errors import InputError, ModelError
from comity.files.atomic import whole_folder
from comity.models.folder import CARD, check_replaceable, write_config
from comity.text.cleaning import clean
from comity.training.batches import pad, pad_ids
from comity.training.checkpoints import checkpoint_folder, job_name
from comity.training.encoders import Pretrained, default_encoder, load_pretrained
from comity.training.loop import Batch, Schedule, Task, announce, fit, is_main_process
from comity.training.pooling import rated_loss
from comity.training.splits import hold_out
from comity.training_options import TrainingOptions

MIN_COMMENTS = 20
_WINDOW = 256
_MASKED_SHARE = 0.15
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=\S)")


@dataclass(frozen=True)
class Losses:
    masked_words: float
    next_sentence: float

    def __str__(self) -> str:
        return f"masked words {self.masked_words:.3f}, next sentence {self.next_sentence:.3f}"


@dataclass(frozen=True)
class Adaptation:
    before: Losses
    after: Losses

    def __str__(self) -> str:
        return f"Held-out loss before: {self.before}\nHeld-out loss after:  {self.after}"


@dataclass(frozen=True, slots=True)
class _Pair:
    """`is_random` is NaN for a comment of one sentence, which has no next one."""

    ids: list[int]
    segments: list[int]
    is_word: list[bool]
    is_random: float

    def __len__(self) -> int:
        return len(self.ids)


class _PretrainingTask(Task[_Pair]):
    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__()
        self.encoder, self.mask_id = pretrained.model, pretrained.tokenizer.mask_token_id
        config = self.encoder.config
        if self.mask_id is None or self.encoder.get_output_embeddings() is None:
            raise ModelError("This encoder cannot predict masked words: choose another --encoder.")
        self.has_segments = getattr(config, "type_vocab_size", 1) > 1
        # Only BERT itself comes with a next-sentence head.
        self.next_sentence = (
            None if config.model_type == "bert" else nn.Linear(config.hidden_size, 1)
        )

    def collate(self, examples: Sequence[_Pair]) -> Batch:
        ids, mask = pad_ids([pair.ids for pair in examples])
        return {
            "ids": ids,
            "mask": mask,
            "segments": pad([pair.segments for pair in examples]),
            "is_word": pad([pair.is_word for pair in examples]),
            "is_random": torch.tensor([pair.is_random for pair in examples]),
        }

    def losses(self, batch: Batch) -> torch.Tensor:
        """The batch's mean loss on masked words and on next sentences."""
        ids, is_word = batch["ids"], batch["is_word"]
        draw = torch.rand(ids.shape, device=ids.device).masked_fill(~is_word, 2)
        chosen = (draw < _MASKED_SHARE) | (draw == draw.min())
        fate = torch.rand_like(draw)
        shown = torch.where(chosen & (fate < 0.8), self.mask_id, ids)
        shown = torch.where(
            chosen & (fate > 0.9), torch.randint_like(ids, self.encoder.config.vocab_size), shown
        )

        # Scoring the vocabulary at the masked places alone saves a third of the time.
        vocabulary = self.encoder.get_output_embeddings()
        with vocabulary.register_forward_pre_hook(lambda _, inputs: inputs[0][chosen]):
            segments = {"token_type_ids": batch["segments"]} if self.has_segments else {}
            output = self.encoder(
                shown, attention_mask=batch["mask"], output_hidden_states=True, **segments
            )
        if self.next_sentence:
            is_random = self.next_sentence(output.hidden_states[-1][:, 0])[:, 0]
        else:
            is_random = output.seq_relationship_logits.diff()[:, 0]
        pairs = (~batch["is_random"].isnan()).sum().clamp(min=1)
        words = nn.functional.cross_entropy(output[0].float(), ids[chosen])
        return torch.stack([words, rated_loss(is_random, batch["is_random"]).sum() / pairs])

    def forward(self, batch: Batch) -> torch.Tensor:
        return self.losses(batch).sum()

    def held_out_losses(self, pairs: Sequence[_Pair]) -> Losses:
        torch.manual_seed(0)  # the same words are masked at every check
        rows = self.predict(pairs, lambda batch: self.losses(batch).expand(len(batch["ids"]), 2))
        return Losses(*torch.stack(rows).mean(0).tolist())


def adapt_encoder(
    texts: Sequence[str], output: str | os.PathLike[str], options: TrainingOptions
) -> Adaptation | None:
    """Write an encoder folder that `train` and `train-spans` take as their encoder."""
    output = Path(output)
    check_replaceable(output)
    texts = [cleaned for text in texts if (cleaned := clean(text[:10_000]).text.strip())]
    kept, held_out = hold_out(texts, min(len(texts) / 10, 1000))
    if len(texts) < MIN_COMMENTS or not kept or not held_out:
        raise InputError(
            f"Too few comments: adaptation needs {MIN_COMMENTS} different ones, and gains from "
            "thousands."
        )

    torch.manual_seed(options.seed)
    name = options.encoder or default_encoder(texts, len(texts))
    pretrained = load_pretrained(name, AutoModelForPreTraining)
    task = _PretrainingTask(pretrained)
    training, validation = (
        _pairs([texts[i] for i in part], pretrained, options.seed) for part in (kept, held_out)
    )
    before = task.held_out_losses(validation)

    def validate() -> float:
        losses = task.held_out_losses(validation)
        return -(losses.masked_words + losses.next_sentence)

    announce(f"Adapting {name} on {len(training):,} comments; {len(validation):,} are held out.")
    schedule = Schedule(epochs=2, learning_rate=3e-5).overridden_by(options)
    fit(
        task,
        training,
        validate,
        schedule,
        checkpoint_folder(output) / f"{job_name(texts, name, schedule)}.pt",
    )
    if not is_main_process():
        return None

    result = Adaptation(before, task.held_out_losses(validation))
    with whole_folder(output) as draft:
        pretrained.model.save_pretrained(draft)
        pretrained.tokenizer.save_pretrained(draft)
        card = (
            f"# {output.resolve().name}\n\n{Path(name).name}, adapted with `comity adapt`."
            f"\n\n```\n{result}\n```\n"
        )
        (draft / CARD).write_text(card, encoding="utf-8")
        write_config(draft, output.resolve().name, "encoder", {})
    shutil.rmtree(checkpoint_folder(output))
    return result


def _pairs(texts: list[str], pretrained: Pretrained, seed: int) -> list[_Pair]:
    """Each comment cut at a sentence's end, with half of the second parts taken from another."""
    rng = random.Random(seed)
    halves = []
    for text in texts:
        ends = list(_SENTENCE_END.finditer(text))
        cut = rng.choice(ends) if ends else None
        halves.append((text[: cut.start()], text[cut.end() :]) if cut else (text, None))
    seconds = [second for _, second in halves if second]
    longest = pretrained.text_encoder(_WINDOW).window
    pairs = []
    for first, second in halves:
        shown = rng.choice(seconds) if second and rng.random() < 0.5 else second
        encoded: Any = pretrained.tokenizer(
            first,
            shown,
            truncation=True,
            max_length=longest,
            return_special_tokens_mask=True,
            return_token_type_ids=True,
        )
        is_word = [not special for special in encoded["special_tokens_mask"]]
        is_random = float(shown != second) if second else float("nan")
        pairs.append(_Pair(encoded["input_ids"], encoded["token_type_ids"], is_word, is_random))
    return pairs
