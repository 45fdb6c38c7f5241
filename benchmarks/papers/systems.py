"""forumBERT, its variants and its baselines, each trained on some rows and judged on others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from benchmarks.papers.lstm import lstm_scores
from benchmarks.papers.runs import Figures, described
from comity.evaluation.labels import arrays, judge
from comity.evaluation.metrics import Scores, Truth, auc, best_f1_cutoff, estimate
from comity.files.labelled import LabelledComment
from comity.scoring.moderator import Moderator
from comity.training.site import train_site
from comity.training.splits import hold_out
from comity.training_options import Architecture, SiteOptions

PAPER_ENCODER = "google-bert/bert-base-german-cased"
CLASSIFIERS = {
    "counts": LogisticRegression(C=0.3, solver="liblinear", random_state=0),
    "doc2vec": LogisticRegression(max_iter=500),
    "doc2vec-network": MLPClassifier((128, 64), early_stopping=True, random_state=0),
    "doc2vec-svm": SVC(class_weight="balanced"),
}
NETWORKS = {
    "comment": SiteOptions(architecture=Architecture.comment, ngrams=False),
    "joint": SiteOptions(architecture=Architecture.joint, ngrams=False),
    "forumbert": SiteOptions(architecture=Architecture.paper),
    "default-top": SiteOptions(),
    # A head on untrained layers is too sensitive for int8, and export would refuse it.
    "default-frozen": SiteOptions(epochs=4, frozen_layers=6, int8=False),
    "default": SiteOptions(),
}

_CUTOFF_SHARE = 0.15


@dataclass(frozen=True)
class Corpus:
    """Comments and what the baselines make of them without their labels."""

    comments: list[LabelledComment]

    @cached_property
    def words(self) -> list[list[str]]:
        texts = (f"TITLE {c.title} COMMENT {c.text}" if c.title else c.text for c in self.comments)
        return [re.findall(r"\w+", text.lower()) for text in texts]

    @cached_property
    def counts(self) -> Any:
        return CountVectorizer(analyzer=list).fit_transform(self.words)

    @cached_property
    def doc2vec(self) -> np.ndarray:
        """As in the paper, the vectors are learnt on all comments before any classifier."""
        documents = [TaggedDocument(words, [row]) for row, words in enumerate(self.words)]
        model = Doc2Vec(documents, dm=0, vector_size=100, min_count=2, epochs=20, workers=1)
        return scale(model.dv.vectors.astype(float))


def systems(full: bool, reduced_default: str = "default-top") -> list[str]:
    """The reduced protocol trains fewer layers, also of the default model."""
    ours = "default" if full else reduced_default
    return [*CLASSIFIERS, "lstm", "comment", "joint", "forumbert", ours]


def network_options(system: str, rows: int, full: bool) -> SiteOptions:
    options = NETWORKS[system]
    if system in ("default", "default-frozen"):
        return options
    if full:
        return replace(options, encoder=PAPER_ENCODER, paper_schedule=True)
    epochs = 3 if rows < 2_000 else 2 if rows < 4_000 else 1
    return replace(options, epochs=epochs, frozen_layers=5, learning_rate=2e-4)


def protocol(system: str, rows: int, full: bool) -> str:
    return described(network_options(system, rows, full)) if system in NETWORKS else "baseline"


def compete(
    system: str,
    corpus: Corpus,
    training: Sequence[int],
    test: Sequence[int],
    labels: list[str],
    full: bool,
    folder: Path,
) -> Figures:
    """Per label, the figures on the `test` rows at a cutoff from the `training` rows."""
    if system in NETWORKS:
        options = network_options(system, len(training), full)
        parts = ([corpus.comments[row] for row in rows] for rows in (training, test))
        return network_figures(*parts, options, folder)

    rows = np.array(training)
    texts = [corpus.comments[row].text for row in rows]
    learnt, held_out = (rows[part] for part in hold_out(texts, _CUTOFF_SHARE * len(rows)))
    targets = np.array(
        [[c.labels.get(name, np.nan) for name in labels] for c in corpus.comments], np.float32
    )
    if system == "lstm":
        logits = lstm_scores(corpus.words, targets, learnt, held_out, folder)
    figures = {}
    for index, name in enumerate(labels):
        truth, rated = targets[:, index] == 1, ~np.isnan(targets[:, index])
        known, guide, judged = (part[rated[part]] for part in (learnt, held_out, np.array(test)))
        if system == "lstm":
            guide_scores, scores = logits[guide, index], logits[judged, index]
        else:
            features = corpus.counts if system == "counts" else corpus.doc2vec
            model = clone(CLASSIFIERS[system]).fit(features[known], truth[known])
            guide_scores, scores = (_scores(model, features[part]) for part in (guide, judged))
        figures[name] = _figures(truth[judged], scores, best_f1_cutoff(truth[guide], guide_scores))
    return figures


def network_figures(
    training: list[LabelledComment], test: list[LabelledComment], options: SiteOptions, folder: Path
) -> Figures:
    if not folder.exists():
        train_site(training, folder, options)
    moderator = Moderator(folder)
    judged = judge(moderator, test)
    return {
        label: _figures(*arrays(judged, label, label), cutoff)
        for label, cutoff in moderator.site.cutoffs.items()
    }


def _scores(model: Any, features: Any) -> Scores:
    if isinstance(model, MLPClassifier):
        return model.predict_proba(features)[:, 1]
    return model.decision_function(features)


def _figures(truth: Truth, scores: Scores, cutoff: float) -> Figures:
    """`counts` are the true negatives, false positives, false negatives and true positives."""
    area = estimate(auc, truth, scores)
    return {
        "counts": np.bincount(2 * truth + (scores > cutoff), minlength=4).tolist(),
        "auc": area and [area.value, area.low, area.high],
    }
