"""`comity train`: from moderators' decisions to a calibrated site model with safe thresholds."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from comity.errors import InputError
from comity.evaluation.metrics import auc
from comity.files.atomic import whole_folder
from comity.files.labelled import LabelledComment
from comity.models.encoding import TextEncoder
from comity.models.folder import CARD, TOKENIZER, check_replaceable
from comity.models.site import TRAINED_ON_FILE, clean_title, joint_prefix, title_ids
from comity.results import REJECT
from comity.scoring.moderator import MAX_CHARACTERS
from comity.text.cleaning import clean
from comity.text.identity import text_hash
from comity.training.checkpoints import checkpoint_folder, job_name
from comity.training.encoders import Pretrained, default_encoder, load_pretrained, main_languages
from comity.training.forumbert import ForumExample, ForumTask
from comity.training.frozen import StateMemory, freeze, remembering, shortcut
from comity.training.loop import Schedule, announce, fit, has_fast_bfloat16, is_main_process
from comity.training.ngrams import write_ngram_model
from comity.training.site_calibration import SiteTraining, calibrate
from comity.training.splits import split_comments
from comity.training_options import Architecture, SiteOptions

MIN_COMMENTS = 50
MIN_PER_CLASS = 5

_WINDOW = 256
_LEAST_TITLES = 3
# Further epochs must fit into this many tokens, which two cores read in a quarter of an hour.
_TOKENS_ON_CPU = 600_000
# Held out to stop training and calibrate, and to prove the thresholds: a share, and at most.
_HELD_OUT = ((0.07, 5_000), (0.10, 20_000))
_PAPER_SCHEDULE = Schedule(
    epochs=7,
    batch_size=8,
    learning_rate=2e-6,
    head_learning_rate=2e-6,
    epoch_factors=(1, 1, *[6.31e-7 / 2e-6] * 5),
    weight_decay=0.0,
    checks_per_epoch=1,
    patience=7,
)


def train_site(
    comments: Sequence[LabelledComment], output: str | os.PathLike[str], options: SiteOptions
) -> SiteTraining | None:
    """Train and write a site model. Under `accelerate launch`, the other processes get None."""
    output = Path(output)
    check_replaceable(output)
    comments, labels = usable_comments(comments)
    (validation, proof, training), way = held_out_parts(comments)
    _check_parts(labels, training, min(len(validation), len(proof)))

    texts = [clean(comment.text).text for comment in training]
    targets = _targets(training, labels)
    titles = {clean_title(comment.title) for comment in training} - {""}
    architecture = Architecture(options.architecture)  # a program may give its name
    if architecture == Architecture.default and not titles:
        architecture = Architecture.comment
    off_topic = architecture == Architecture.default and len(titles) >= _LEAST_TITLES

    torch.manual_seed(options.seed)
    name = options.encoder or default_encoder(texts, len(texts))
    pretrained = load_pretrained(name)
    encoder = pretrained.text_encoder(_WINDOW)
    if architecture == Architecture.joint:  # leaves room for the title
        encoder = pretrained.text_encoder(encoder.window * 3 // 5)
    # Rare classes weigh more, though not so much that their few rows are learnt by heart.
    weights = np.sqrt(1 / np.nanmean(targets, axis=0) - 1).clip(0.2, 5) ** (
        not options.paper_schedule
    )
    task = ForumTask(pretrained.model, architecture, weights, off_topic)
    trains_all = options.paper_schedule and not options.frozen_layers
    frozen = [] if trains_all else freeze(task.encoder, options.frozen_layers)
    examples = _examples(training, labels, encoder, architecture)
    held_out = _examples(validation, labels, encoder, architecture)

    announce(
        f"Training {name} on {len(training):,} comments; {len(validation) + len(proof):,} are held "
        f"out ({way})."
    )
    schedule = _schedule(options, pretrained, examples)
    job = job_name(training, validation, name, architecture, schedule, options.frozen_layers)
    checkpoint = checkpoint_folder(output) / f"{job}.pt"
    with (
        remembering(StateMemory() if schedule.epochs > 1 else None),
        shortcut(task.encoder, frozen),
    ):
        fit(task, examples, lambda: _validation_figure(task, held_out), schedule, checkpoint)
    if not is_main_process():
        return None

    announce("Exporting and calibrating.")
    if off_topic:
        task.remember_titles(examples)
    with whole_folder(output) as draft:
        use_ngrams = (
            architecture != Architecture.paper if options.ngrams is None else options.ngrams
        )
        read = [clean_title(c.title) if architecture.reads_title_apart else "" for c in training]
        write_ngram_model(draft, texts, read, targets, use_ngrams)
        np.save(
            draft / TRAINED_ON_FILE, np.unique([text_hash(comment.text) for comment in comments])
        )
        encoder.tokenizer.save(str(draft / TOKENIZER), pretty=False)
        drift = task.export(draft, held_out, options.int8)
        settings: dict[str, Any] = {
            "window": encoder.window,
            "width": task.width,
            "architecture": str(architecture),
            "labels": labels,
            "off_topic": off_topic,
            "languages": main_languages(texts),
        }
        summary = calibrate(
            draft, output.resolve().name, settings, training, validation, proof, options
        )
        (draft / CARD).write_text(
            f"# {output.resolve().name}\n\nA Comity site model, trained with `comity train`.\n\n"
            f"- Encoder: {Path(name).name}; architecture: {architecture}; n-grams: {use_ngrams}\n"
            f"- Trained on {len(training):,} comments; others held out {way}\n"
            f"- Drift at export: {drift}\n\n```\n{summary}\n```\n",
            encoding="utf-8",
        )
    shutil.rmtree(checkpoint_folder(output))
    return summary


def held_out_parts(comments: Sequence[LabelledComment]) -> tuple[list[list[LabelledComment]], str]:
    """The validation, proof and training parts, and how they were split."""
    return split_comments(comments, [min(share * len(comments), most) for share, most in _HELD_OUT])


def usable_comments(comments: Sequence[LabelledComment]) -> tuple[list[LabelledComment], list[str]]:
    """Those that can be learnt from, and their labels' names."""
    usable = [
        c
        for c in comments
        if c.labels and len(c.text) <= MAX_CHARACTERS and clean(c.text).text.strip()
    ]
    if len(usable) < MIN_COMMENTS:
        raise InputError(
            f"Too few rows: {len(usable)} have a text and a label, and training needs "
            f"{MIN_COMMENTS}. "
            "A few thousand give a useful model."
        )
    counts = Counter(item for comment in usable for item in comment.labels.items())
    labels = sorted({name for name, _ in counts}, key=lambda name: (name != REJECT, name))
    for name in labels:
        yes, no = counts[name, True], counts[name, False]
        if min(yes, no) < MIN_PER_CLASS:
            problem = "too few of one class" if yes and no else "only one class"
            raise InputError(
                f"The label {name!r} has {problem} ({yes} yes, {no} no): training needs at least "
                f"{MIN_PER_CLASS} of each."
            )
    if len(usable) < len(comments):
        announce(
            f"Left out {len(comments) - len(usable):,} rows with no label, or an empty or overlong "
            "text."
        )
    return usable, labels


def _check_parts(labels: list[str], training: list[LabelledComment], smallest: int) -> None:
    for name in labels:
        if not smallest or len({c.labels[name] for c in training if name in c.labels}) < 2:
            raise InputError(
                f"Too few different texts to both learn and check {name!r}: most rows are copies "
                "of each other."
            )


def _targets(comments: Sequence[LabelledComment], labels: list[str]) -> np.ndarray:
    return np.array([[c.labels.get(name, np.nan) for name in labels] for c in comments], np.float32)


def _examples(
    comments: Sequence[LabelledComment],
    labels: list[str],
    encoder: TextEncoder,
    architecture: Architecture,
) -> list[ForumExample]:
    examples = []
    for comment, targets in zip(comments, _targets(comments, labels), strict=True):
        ids, title = encoder.ids(clean(comment.text).text), clean_title(comment.title)
        if len(ids) > encoder.window:  # the label is the whole comment's, so keep its start and end
            ids = ids[: encoder.window // 2] + ids[-(encoder.window // 2) :]
        if architecture == Architecture.joint:
            ids = joint_prefix(encoder, title) + ids
        is_apart = title and architecture.reads_title_apart
        own_title = encoder.framed(title_ids(encoder, title)) if is_apart else []
        examples.append(ForumExample(encoder.framed(ids), tuple(own_title), targets))
    return examples


def _schedule(
    options: SiteOptions, pretrained: Pretrained, examples: list[ForumExample]
) -> Schedule:
    rows = len(examples)
    epochs = 6 if rows < 1_000 else 3 if rows < 6_000 else 2 if rows < 40_000 else 1
    if not torch.cuda.is_available():
        tokens = sum(len(example.ids) + len(example.title_ids) for example in examples)
        affordable = _TOKENS_ON_CPU * (3 if has_fast_bfloat16("cpu") else 1) // tokens
        epochs = max(1, min(epochs, affordable))
    schedule = Schedule(
        epochs, learning_rate=pretrained.learning_rate, checks_per_epoch=max(1, 4 // epochs)
    )
    if options.paper_schedule:
        schedule = _PAPER_SCHEDULE
    return schedule.overridden_by(options)


def _validation_figure(task: ForumTask, examples: list[ForumExample]) -> float:
    """Mean AUC over the labels, with the loss to break ties."""
    logits = torch.stack(task.predict(examples, task.batch_logits)).numpy()
    figures = []
    for scores, targets in zip(logits.T, np.array([e.targets for e in examples]).T, strict=True):
        rated = ~np.isnan(targets)
        if rated.any():
            loss = (np.logaddexp(0, scores[rated]) - targets[rated] * scores[rated]).mean()
            figures.append(
                np.nan_to_num(auc(targets[rated] == 1, scores[rated]), nan=0.5) - loss / 1000
            )
    return float(np.mean(figures))
