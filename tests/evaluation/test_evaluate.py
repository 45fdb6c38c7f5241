import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from sklearn.metrics import f1_score, roc_auc_score
from support.samples import CIVIL, RUDE, decisions, write_csv

from comity import Span
from comity.evaluation import metrics
from comity.evaluation.spans import character_f1


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30))
def test_figures_agree_with_scikit_learn(pairs):
    truth, scores = map(np.array, zip((True, 3), (False, 3), *pairs, strict=True))
    assert metrics.auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))
    assert metrics.macro_f1(truth, scores > 2) == pytest.approx(
        f1_score(truth, scores > 2, average="macro")
    )


def test_one_row_does_not_flip_the_reported_class_of_a_balanced_file():
    classes = [metrics.rarer_class(np.arange(100) < positives) for positives in (5, 49, 51, 80)]
    assert classes == [True, True, True, False]


def test_semevals_character_f1():
    spans = [Span(0, 4, "abcd", 1.0)]
    assert character_f1(spans, frozenset({2, 3})) == pytest.approx(2 / 3)
    assert (character_f1([], frozenset()), character_f1(spans, frozenset())) == (1, 0)


def test_figures_per_label_and_topic(cli, tmp_path, site_model):
    file = write_csv(tmp_path / "test.csv", decisions(150, seed=1))
    (figures,) = cli("evaluate", file, "--model", site_model, "--json").rows
    assert set(figures["labels"]) == {"reject", "question"}
    assert set(figures["topics"]) == {"sport", "food", "travel"}
    area = figures["labels"]["reject"]["auc"]
    assert 0.95 < area["low"] <= area["value"] <= area["high"]
    assert figures["workload"]["accepted"]["error"] <= 0.1 and figures["seen_in_training"] == 0


def test_evaluating_on_training_data_is_pointed_out(cli, tmp_path, site_model):
    file = write_csv(tmp_path / "test.csv", decisions(20))
    assert "trained on 20 of these" in cli("evaluate", file, "--model", site_model).out


def test_the_report_is_one_page_with_plots_and_mistakes(cli, tmp_path):
    rows = [(RUDE, 1), (CIVIL, 0), ("<img src=x> you idiot", 0)]
    file = write_csv(
        tmp_path / "test.csv", [{"text": text, "label": label} for text, label in rows]
    )
    assert cli("evaluate", file, "--report", tmp_path / "report.html").code == 0
    page = LexborHTMLParser((tmp_path / "report.html").read_text())
    assert len(page.css("svg")) == 3 and "idiot" in page.css_first("mark").text()
    assert not page.css("[src], [href]")
