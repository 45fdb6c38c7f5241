import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from support.samples import CIVIL, marked, write_csv

import comity
from comity.models.crf import marginals, viterbi
from comity.models.encoding import Tokens
from comity.models.spans import SpanRule
from comity.models.word_features import WordFeatures
from comity.text.cleaning import clean
from comity.text.words import word_bounds
from comity.training import export
from comity.training.crf import CRF
from comity.training.span_rules import Prediction, mean_f1, with_best_decoding, with_best_threshold

NUMBER = st.floats(-4, 4, width=32)


@given(st.lists(NUMBER, min_size=1, max_size=5), st.lists(NUMBER, min_size=4, max_size=4))
def test_the_crf_agrees_with_trying_every_path(values, flat):
    logits, transitions = np.array(values, np.float32), [flat[:2], flat[2:]]
    paths = list(itertools.product([0, 1], repeat=len(values)))
    scores = np.array(
        [
            logits @ path + sum(transitions[a][b] for a, b in itertools.pairwise([0, *path, 0]))
            for path in paths
        ]
    )
    odds = np.exp(scores) / np.exp(scores).sum()
    best = paths.index(tuple(viterbi(logits, transitions)))
    assert scores[best] == pytest.approx(scores.max(), abs=1e-4)
    assert marginals(logits, transitions) == pytest.approx(odds @ np.array(paths), abs=1e-4)

    crf = CRF()
    crf.transitions.data = torch.tensor(transitions)
    loss = crf(
        torch.tensor([values]), torch.tensor([paths[best]]), torch.ones(1, len(values), dtype=bool)
    )
    assert loss.item() == pytest.approx(-np.log(odds[best]), abs=1e-3)


def test_a_word_list_matches_whole_words_and_phrases():
    features = WordFeatures.fit([], False, ["Ass", "shut up"])
    assert features.listed(["class", "ass", "shut", "up", "shut"]).tolist() == [0, 1, 1, 1, 0]


@pytest.mark.parametrize(
    "variant", [[], ["--tfidf", "--word-list", "words.txt", "--crf", "--seeds", 2]]
)
def test_a_variant_learns_exports_and_scores_without_torch(
    cli, moderator, tmp_path, monkeypatch, tiny_encoder, variant
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("idiot\n")
    file = write_csv(tmp_path / "train.csv", marked(150))
    trained = cli(
        "train-spans",
        file,
        "-o",
        "spans",
        "--encoder",
        tiny_encoder,
        "--learning-rate",
        0.01,
        "--epochs",
        12,
        *variant,
    )
    assert trained.out.count("(seed") == (2 if variant else 1), trained.err

    without_torch = "import sys; sys.modules['torch'] = None; from comity.cli import main; main()"
    test = write_csv(tmp_path / "test.csv", marked(20, seed=1))
    figures = subprocess.check_output(
        [sys.executable, "-c", without_torch, "evaluate", test, "--model", "spans", "--json"]
    )
    assert json.loads(figures)["spans"]["f1"]["value"] > 0.95

    own, text = comity.load("spans"), "the soup was very old you idiot"
    assert own.score(text).spans[0].text == "soup"
    assert own.score(text).scores == moderator.score(text).scores
    assert own.score(f"{CIVIL} Good soup.").spans == []


def test_rows_with_one_text_are_its_raters(tmp_path, tiny_encoder):
    comments = list(marked(150))
    rows = [row | {"spans": spans} for row in comments for spans in (row["spans"],) * 2 + ("[]",)]
    file = write_csv(tmp_path / "raters.csv", rows)
    comity.train_spans(file, tmp_path / "out", encoder=tiny_encoder, learning_rate=0.01, epochs=12)
    span = comity.load(tmp_path / "out").score(comments[0]["text"]).spans[0]
    assert span.text == "soup" and span.score < 0.8


def test_decoding_follows_the_strongest_word_where_no_threshold_fits():
    def prediction(scores, gold):
        text = clean("aa bb cc")
        words = word_bounds(text.text)
        tokens = Tokens(text.text, [0] * 3, words, np.arange(3), np.array(words))
        return Prediction(text, tokens, logit(np.array(scores)), frozenset(gold))

    predictions = [
        prediction([0.9, 0.01, 0.45], [0, 1]),
        prediction([0.1, 0.01, 0.42], [6, 7]),
        prediction([0.2, 0.1, 0.1], []),
    ]
    assert mean_f1(with_best_threshold(SpanRule(), predictions), predictions) < 1
    assert mean_f1(with_best_decoding(SpanRule(), predictions), predictions) == 1


def test_a_weak_word_is_marked_only_to_explain_a_toxic_comment():
    text = clean("aa bb")
    words = word_bounds(text.text)
    tokens = Tokens(text.text, [0, 0], words, np.arange(2), np.array(words))
    rule = SpanRule(civil_below=0.3, always_explain=True, unmarked_below=0.2, explained_from=0.5)

    def marks(score, toxicity):
        return [s.text for s in rule.spans(text, tokens, logit(np.array([0.01, score])), toxicity)]

    assert marks(0.1, toxicity=0.5) == marks(0.3, toxicity=0.4) == ["bb"]
    assert marks(0.1, toxicity=0.4) == marks(0.9, toxicity=0.2) == []


def test_an_export_that_drifts_is_refused(tmp_path):
    # One huge input sets the int8 scale, which rounds the small ones that decide to zero.
    model = torch.nn.Linear(32, 32, bias=False)
    model.weight.data = torch.eye(32)

    def outputs(ids):
        return {"logits": model(ids)}

    samples = [{"ids": np.array([[1e5] * 32] + [[3] * 32] * 3, np.float32)}]
    assert export.export_graph(model, outputs, samples, tmp_path / "a.onnx", int8=False).mean < 1e-5
    with pytest.raises(comity.ComityError, match="drift too far"):
        export.export_graph(model, outputs, samples, tmp_path / "b.onnx")


@pytest.mark.parametrize(
    ("spans", "cause"),
    [("[99]", "does not fit"), ("oops", "cannot read"), ("[0]", "training needs 20")],
)
def test_bad_span_data_is_refused(cli, tmp_path, spans, cause):
    file = write_csv(tmp_path / "in.csv", [{"spans": spans, "text": "short"}])
    assert cause in cli("train-spans", file, "-o", tmp_path / "out").error
    assert not (tmp_path / "out").exists()
