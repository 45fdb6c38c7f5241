from datetime import UTC, datetime, timedelta

import numpy as np
from support.samples import decisions

from comity.evaluation.metrics import best_f1_cutoff
from comity.files.labelled import LabelledComment
from comity.text.identity import text_key
from comity.training.calibration import safe_threshold, smoothed_cutoff
from comity.training.splits import split_comments


def sample(rng, size):
    """Scores that are true probabilities, so the error under a threshold t is t / 2."""
    scores = rng.random(size)
    return scores, rng.random(size) < scores


def test_a_smoothed_cutoff_lies_nearer_the_best_than_that_of_few_labels():
    rng = np.random.default_rng(0)
    best = best_f1_cutoff(*sample(rng, 200_000)[::-1])
    samples = [sample(rng, 100)[::-1] for _ in range(40)]
    smoothed, plain = (
        np.mean([abs(find(*s) - best) for s in samples])
        for find in (smoothed_cutoff, best_f1_cutoff)
    )
    assert smoothed < 0.6 * plain


def test_the_promised_error_holds_as_often_as_stated():
    rng = np.random.default_rng(0)
    found = [safe_threshold(sample(rng, 2000), sample(rng, 3000), 0.1, 1.0) for _ in range(200)]
    thresholds = np.array([threshold or 0 for threshold in found])
    assert np.mean(thresholds / 2 > 0.1) <= 0.05
    assert np.median(thresholds) > 0.12


def test_few_rows_prove_nothing():
    rng = np.random.default_rng(0)
    assert safe_threshold(sample(rng, 60), sample(rng, 60), 0.02, 1.0) is None


def test_rarer_rejections_allow_accepting_more():
    rng = np.random.default_rng(0)
    guide, proof = sample(rng, 2000), sample(rng, 3000)
    assert safe_threshold(guide, proof, 0.1, 0.4) > safe_threshold(guide, proof, 0.1, 1.0)


def test_held_out_rows_are_the_newest_articles_and_share_no_text():
    rows, start = list(decisions(600)), datetime(2026, 1, 1, tzinfo=UTC)
    comments = [
        LabelledComment(
            rows[n if n % 7 else 0]["text"].upper() if n % 2 else rows[n if n % 7 else 0]["text"],
            {"reject": n % 3 == 0},
            article=str(n // 10),
            date=start + timedelta(hours=n),
        )
        for n in range(600)
    ]
    (first, second, training), way = split_comments(comments, [50, 50])
    assert way == "by article, newest held out"
    assert min(c.date for c in first + second) > max(c.date for c in training)
    assert not {text_key(c.text) for c in first + second} & {text_key(c.text) for c in training}
