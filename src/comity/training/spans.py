"""`comity train-spans`: the toxic-span paper's system and its variants."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch

from comity.errors import InputError
from comity.files.atomic import whole_folder
from comity.files.marked import MarkedText
from comity.models.encoding import TextEncoder
from comity.models.folder import (
    BUNDLED,
    CARD,
    TOKENIZER,
    ModelFolder,
    check_replaceable,
    write_config,
)
from comity.models.spans import SpanRule
from comity.models.tagger import Tagger
from comity.models.word_features import WordFeatures
from comity.parallel import allowed_cores, ordered_map
from comity.text.cleaning import clean
from comity.text.identity import text_key
from comity.training.checkpoints import checkpoint_folder, job_name
from comity.training.encoders import default_encoder, load_pretrained
from comity.training.frozen import StateMemory, freeze, remembering, shortcut
from comity.training.loop import Schedule, announce, fit, is_main_process
from comity.training.span_rules import (
    Prediction,
    mean_f1,
    with_best_decoding,
    with_best_threshold,
    with_civil_limit,
)
from comity.training.splits import grouped, hold_out
from comity.training.tagger import TaggerTask, token_targets, window_examples
from comity.training_options import SpanOptions

MIN_COMMENTS = 20
_WINDOW = 192


@dataclass(frozen=True)
class SpanTraining:
    """Validation F1 of each seed's trained model, and of the best one as exported."""

    f1_by_seed: dict[int, float]
    f1: float

    def __str__(self) -> str:
        seeds = ", ".join(f"{f1:.4f} (seed {seed})" for seed, f1 in self.f1_by_seed.items())
        return f"Validation F1: {seeds}\nThe best, as exported: {self.f1:.4f}"


class _Data:
    """Rows with the same text are several raters: a word's target is the share that marked it."""

    def __init__(
        self, texts: Sequence[MarkedText], encoder: TextEncoder, features: WordFeatures
    ) -> None:
        self.encoder = encoder
        self.comments = []
        self.examples = []
        for rows in grouped([marked.text for marked in texts]):
            raters = [texts[row].offsets for row in rows]
            text = clean(texts[rows[0]].text)
            tokens = encoder.tokens(text.text)
            shares = np.zeros(len(text.original), np.float32)
            for offsets in raters:
                shares[list(offsets)] += 1 / len(raters)
            self.comments.append((text, tokens, raters))
            self.examples += window_examples(
                encoder, tokens, features, token_targets(text, tokens, shares)
            )

    def predictions(self, task: TaggerTask) -> list[Prediction]:
        rows = iter(
            task.predict(self.examples, lambda batch: task.batch_logits(batch)["token_logits"])
        )
        predictions = []
        for text, tokens, raters in self.comments:
            windows = [next(rows).numpy() for _ in self.encoder.windows(len(tokens.ids))]
            logits = self.encoder.stitched(len(tokens.ids), windows)
            predictions += [Prediction(text, tokens, logits, gold) for gold in raters]
        return predictions


def train_span_model(
    texts: Sequence[MarkedText],
    output: str | os.PathLike[str],
    options: SpanOptions,
    validation: Sequence[MarkedText] | None = None,
) -> SpanTraining | None:
    """Train a model that marks words. Without `validation`, a tenth of `texts` serves as such."""
    output = Path(output)
    check_replaceable(output)
    texts, validation = _split(texts, validation)
    comments = list(dict.fromkeys(marked.text for marked in texts))
    name = options.encoder or default_encoder(comments, len(comments) * options.seeds)
    features = WordFeatures.fit(comments, options.tfidf, options.word_list)
    pretrained = load_pretrained(name)
    encoder = pretrained.text_encoder(_WINDOW)
    training, held_out = _Data(texts, encoder, features), _Data(validation, encoder, features)
    job = job_name(texts, validation, replace(options, seeds=1, seed=0, int8=True), name)
    sizes = f"{len(comments):,} for training, {len(held_out.comments):,} for validation"
    announce(f"Training {name}. Comments: {sizes}.")

    epochs = 2 if len(comments) >= 4_000 else 5

    def run(seed: int) -> tuple[float, TaggerTask]:
        torch.manual_seed(seed)
        task = TaggerTask(load_pretrained(name).model, features.size, crf=options.crf)
        frozen = freeze(task.encoder, options.frozen_layers)

        def validate() -> float:
            predictions = held_out.predictions(task)
            return mean_f1(with_best_threshold(_rule(task), predictions), predictions)

        schedule = Schedule(epochs, learning_rate=pretrained.learning_rate)
        schedule = schedule.overridden_by(replace(options, seed=seed))
        checkpoint = checkpoint_folder(output) / f"{job}-{seed}.pt"
        with shortcut(task.encoder, frozen):
            f1_by_seed[seed] = fit(task, training.examples, validate, schedule, checkpoint)
        announce(f"Seed {seed}: validation F1 {f1_by_seed[seed]:.4f}")
        return f1_by_seed[seed], task

    f1_by_seed: dict[int, float] = {}
    with remembering(StateMemory()):
        seeds = range(options.seed, options.seed + options.seeds)
        f1, task = max(map(run, seeds), key=lambda pair: pair[0])
    if not is_main_process():
        return None

    with whole_folder(output) as draft:
        features.save(draft)
        encoder.tokenizer.save(str(draft / TOKENIZER), pretty=False)
        drift = task.export(draft, held_out.examples, options.int8)
        settings = {"window": encoder.window, "attributes": [], "spans": asdict(_rule(task))}
        predictions = exported_predictions(
            Tagger(ModelFolder(draft, "", "tagger", settings)), validation
        )
        rule = with_civil_limit(with_best_decoding(_rule(task), predictions), predictions)
        f1 = mean_f1(rule, predictions)
        (draft / CARD).write_text(
            f"# {output.resolve().name}\n\nA Comity span model, trained with `comity train-spans`. "
            "It "
            f"replaces the bundled model's spans.\n\n- Encoder: {Path(name).name}\n"
            f"- TF-IDF: {options.tfidf}; word list: {options.word_list is not None}; CRF: "
            f"{options.crf}\n"
            f"- Comments: {sizes}\n"
            f"- Character F1 on validation: {f1:.4f}\n- Drift at export: {drift}\n",
            encoding="utf-8",
        )
        write_config(draft, output.resolve().name, "tagger", settings | {"spans": asdict(rule)})
    shutil.rmtree(checkpoint_folder(output))
    return SpanTraining(f1_by_seed, f1)


def exported_predictions(tagger: Tagger, texts: Sequence[MarkedText]) -> list[Prediction]:
    scorer = tagger if tagger.attributes else Tagger(ModelFolder.open(BUNDLED))

    def predict(marked: MarkedText) -> Prediction:
        text = clean(marked.text)
        tagging = tagger.tag(text.text)
        scores = tagging.scores or scorer.tag(text.text).scores
        return Prediction(text, tagging.tokens, tagging.logits, marked.offsets, scores["toxicity"])

    return list(ordered_map(predict, texts, allowed_cores()))


def _rule(task: TaggerTask) -> SpanRule:
    return SpanRule(transitions=task.crf.transitions.tolist() if task.crf else None)


def _split(
    texts: Sequence[MarkedText], validation: Sequence[MarkedText] | None
) -> tuple[list[MarkedText], list[MarkedText]]:
    texts = [text for text in texts if clean(text.text).text.strip()]
    if len(texts) < MIN_COMMENTS:
        raise InputError(
            f"There are {len(texts)} comments with spans given: training needs {MIN_COMMENTS}."
        )
    if validation is None:
        kept, held_out = hold_out([text.text for text in texts], min(len(texts) / 10, 1000))
        training, validation = [texts[i] for i in kept], [texts[i] for i in held_out]
    else:
        validation = [text for text in validation if clean(text.text).text.strip()]
        held_keys = {text_key(text.text) for text in validation}
        training = [text for text in texts if text_key(text.text) not in held_keys]
    if not training or not validation:
        raise InputError("The comments are too alike to validate on: add different ones.")
    if not any(text.offsets for text in training):
        raise InputError("No training comment has a marked word: add some that do.")
    return training, list(validation)
