"""Finishes an exported site model on held-out comments: blend, cutoffs and thresholds."""

import math
import random
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from comity.evaluation.labels import Judged, arrays, judge
from comity.evaluation.metrics import Estimate, auc, estimate
from comity.evaluation.workload import Workload, workload
from comity.files.labelled import LabelledComment
from comity.models.folder import write_config
from comity.models.site import SiteModel, clean_title
from comity.parallel import allowed_cores, ordered_map
from comity.results import OFF_TOPIC, REJECT
from comity.scoring.moderator import Moderator
from comity.scoring.policy import SiteThresholds
from comity.text.cleaning import clean
from comity.training.calibration import CONFIDENCE, fit_blend, safe_threshold, smoothed_cutoff
from comity.training_options import SiteOptions

_USUAL_REJECT_SHARES = (0.005, 0.35)
_MOST_SWAPS = 400


@dataclass(frozen=True)
class SiteTraining:
    """Figures on comments that neither trained nor calibrated the model."""

    auc: dict[str, Estimate | None]
    thresholds: SiteThresholds
    workload: Workload | None
    notes: list[str]

    def __str__(self) -> str:
        lines = [
            f"AUC of {name} on held-out comments: {value or 'too few to tell'}"
            for name, value in self.auc.items()
        ]
        return "\n".join([*lines, *([str(self.workload)] if self.workload else []), *self.notes])


def calibrate(
    folder: Path,
    name: str,
    settings: dict[str, Any],
    training: list[LabelledComment],
    validation: list[LabelledComment],
    proof: list[LabelledComment],
    options: SiteOptions,
) -> SiteTraining:
    """Write the folder's config. `validation` sets the scores' scale and `proof` the thresholds."""
    labels = settings["labels"]
    scores = labels + [OFF_TOPIC] * settings["off_topic"]
    settings = settings | {"blend": {score: [1, 1, 0] for score in scores}, "cutoffs": {}}
    # Thresholds that accept all that they may show which comments the policy holds regardless.
    write_config(folder, name, "site", settings | {"thresholds": {"accept_below": 2}})
    moderator = Moderator(folder)
    model = moderator.site
    assert model
    # The steps below change only what is made of the evidence, so each comment is read once.
    model.evidence = cache(model.evidence)  # type: ignore[method-assign]
    settings["blend"] = _blends(model, validation, training)

    decisions = [c.labels[REJECT] for c in training + validation + proof if REJECT in c.labels]
    file_share = float(np.mean(decisions)) if decisions else 0.5
    odds_factor = _odds(options.reject_share or file_share) / _odds(file_share)
    if decisions:
        settings["blend"][REJECT][2] += math.log(odds_factor)
    model.set_blend(settings["blend"])

    guide, proven = judge(moderator, validation), judge(moderator, proof)
    for label in labels:
        truth, values = arrays(guide + proven, label, label)
        settings["cutoffs"][label] = smoothed_cutoff(truth, values) if len(set(truth)) == 2 else 0.5
    thresholds = _thresholds(guide, proven, options, odds_factor) if decisions else SiteThresholds()
    write_config(folder, name, "site", settings | {"thresholds": asdict(thresholds)})

    aucs = {label: estimate(auc, *arrays(proven, label, label)) for label in labels}
    if not decisions:
        note = (
            "No column holds decisions, so verdicts follow toxicity: name one with --label-column."
        )
        return SiteTraining(aucs, thresholds, None, [note])
    moderator.policy = replace(moderator.policy, site=thresholds)
    final = judge(moderator, [comment for comment in proof if REJECT in comment.labels])
    work = workload(
        [result.verdict for _, result in final], arrays(final, REJECT, REJECT)[0], odds_factor
    )
    return SiteTraining(aucs, thresholds, work, _notes(thresholds, options, file_share, len(final)))


def _odds(share: float) -> float:
    return share / (1 - share)


def _blends(
    model: SiteModel, validation: list[LabelledComment], training: list[LabelledComment]
) -> dict[str, list[float]]:
    def evidence(comments: list[LabelledComment]) -> list[np.ndarray]:
        return list(
            ordered_map(
                lambda c: model.evidence(clean(c.text).text, c.title, 1), comments, allowed_cores()
            )
        )

    own = list(zip(validation, evidence(validation), strict=True))
    blends = {}
    for index, label in enumerate(model.labels):
        rated = [(rows[index], c.labels[label]) for c, rows in own if label in c.labels]
        blends[label] = fit_blend(
            np.array([e for e, _ in rated]), np.array([t for _, t in rated], bool)
        )
    if OFF_TOPIC in model.score_names:
        titled = [(comment, rows[-1]) for comment, rows in own if clean_title(comment.title)]
        titled = titled[:: math.ceil(len(titled) / _MOST_SWAPS) or 1]
        titles = {comment.title for comment, _ in titled}
        if len(titles) < 2:
            titles |= {comment.title for comment in training if clean_title(comment.title)}
        rng, choices = random.Random(0), sorted(titles, key=str)
        swapped = [
            replace(c, title=next(t for t in rng.sample(choices, 2) if t != c.title))
            for c, _ in titled
        ]
        both = [row for _, row in titled] + [rows[-1] for rows in evidence(swapped)]
        blends[OFF_TOPIC] = fit_blend(np.array(both), np.repeat([False, True], len(titled)))
    return blends


def _thresholds(
    guide: Judged, proof: Judged, options: SiteOptions, odds_factor: float
) -> SiteThresholds:
    def accepting(judged: Judged) -> tuple[Any, Any]:
        rejected, scores = arrays([p for p in judged if p[1].verdict == "accept"], REJECT, REJECT)
        return scores, rejected

    def rejecting(judged: Judged) -> tuple[Any, Any]:
        rejected, scores = arrays(judged, REJECT, REJECT)
        return (1 - scores).round(4), ~rejected

    low = safe_threshold(accepting(guide), accepting(proof), options.accept_error, odds_factor)
    high = safe_threshold(rejecting(guide), rejecting(proof), options.reject_error, 1 / odds_factor)
    return SiteThresholds(low, None if high is None else round(1 - high, 4))


def _notes(
    thresholds: SiteThresholds, options: SiteOptions, file_share: float, comments: int
) -> list[str]:
    notes = []
    for side, threshold, error in (
        ("accept", thresholds.accept_below, options.accept_error),
        ("reject", thresholds.reject_above, options.reject_error),
    ):
        if threshold is None:
            notes.append(
                f"The {comments:,} held-out comments prove no threshold to {side} with at most "
                f"{error:.1%} "
                f"errors, so that stays with the moderators. More rows or a higher --{side}-error "
                "would help."
            )
        else:
            notes.append(
                f"The threshold to {side}, {threshold}, keeps errors under {error:.1%} with "
                f"{CONFIDENCE:.0%} confidence."
            )
    if options.reject_share:
        notes.append(
            f"Scores and shares assume that {options.reject_share:.1%} of live comments are "
            "rejected."
        )
    elif not _USUAL_REJECT_SHARES[0] <= file_share <= _USUAL_REJECT_SHARES[1]:
        notes.append(
            f"{file_share:.1%} of this file's comments are rejected, which is unlike a live forum. "
            "These "
            "error rates hold only at that share: give the real one with --reject-share."
        )
    return notes
