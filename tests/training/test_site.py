import pytest
from support.samples import RUDE, decisions, write_csv

import comity
from comity.models.graph import Graph

ADVERT, PLAIN = (
    "the casino goal was good. very nice match today.",
    "the keeper was good. very nice match today.",
)


@pytest.fixture(scope="module")
def site(site_model):
    return comity.load(site_model)


def test_it_takes_over_the_clear_cases(site, site_training):
    assert [site.score(text, title="goal match").verdict for text in (ADVERT, PLAIN)] == [
        "reject",
        "accept",
    ]
    assert "Accepted automatically" in str(site_training[1])


def test_toxicity_and_spans_stay_the_bundled_models(site, moderator):
    own, bundled = site.score(RUDE), moderator.score(RUDE)
    assert own.scores.items() > bundled.scores.items() and own.spans == bundled.spans
    assert own.verdict != "accept"


def test_a_partly_rated_column_is_learnt(site):
    asked, said = (site.score(PLAIN[:-1] + mark).scores["question"] for mark in "?.")
    assert asked > 0.5 > said


def test_the_ngrams_learn_which_articles_draw_rejections(tmp_path, tiny_encoder):
    # The encoder knows neither title, so it cannot tell them apart.
    rows = [
        row | {"title": ("Kuchen", "Wahlkampf")[n % 2], "label": n % 2}
        for n, row in enumerate(decisions(300))
    ]
    file = write_csv(tmp_path / "in.csv", rows)
    comity.train(file, tmp_path / "out", encoder=tiny_encoder, epochs=1)
    site = comity.load(tmp_path / "out")
    calm, none, heated = (
        site.score(PLAIN, title=title).scores["reject"] for title in ("Kuchen", None, "Wahlkampf")
    )
    assert calm < 0.2 < none < 0.8 < heated


def test_off_topic_needs_a_title_and_tells_articles_apart(site):
    assert "off_topic" not in site.score(PLAIN).scores
    fitting, other = (
        site.score(PLAIN, title=title).scores["off_topic"]
        for title in ("stadium coach", "soup dinner")
    )
    assert fitting < 0.5 < other


def test_an_article_is_encoded_once(site, monkeypatch):
    calls, run = [], Graph.run
    monkeypatch.setattr(
        Graph,
        "run",
        lambda graph, **inputs: calls.append("title" in inputs) or run(graph, **inputs),
    )
    for number in range(5):
        site.score(f"{PLAIN} {number}", title="a title not seen before")
    assert sum(calls) == 5 + 1


@pytest.mark.parametrize("architecture", ["paper", "comment", "joint"])
def test_the_papers_variants(tmp_path, tiny_encoder, architecture):
    rows = [row | {"title": row["title"] * (n % 5 > 0)} for n, row in enumerate(decisions(400))]
    summary = comity.train(
        write_csv(tmp_path / "in.csv", rows),
        tmp_path / "out",
        encoder=tiny_encoder,
        architecture=architecture,
        learning_rate=5e-3,
        epochs=10,
        ngrams=False,
    )
    assert summary.auc["reject"].value > 0.9
    # Forty held-out comments cannot prove the default error rates.
    result = comity.load(tmp_path / "out").score(PLAIN, title="goal match")
    assert result.verdict == "review" and "off_topic" not in result.scores


def test_adaptation_lowers_the_loss_and_serves_as_an_encoder(tmp_path, tiny_encoder):
    file = write_csv(tmp_path / "in.csv", decisions(600))
    result = comity.adapt(
        file, tmp_path / "sport", topic="sport", encoder=tiny_encoder, learning_rate=3e-3, epochs=5
    )
    assert result.after.masked_words < result.before.masked_words - 0.3
    summary = comity.train(
        file, tmp_path / "out", topic="sport", encoder=str(tmp_path / "sport"), epochs=1
    )
    assert summary.auc["reject"].value > 0.9


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (list(decisions(10)), [], "Too few rows"),
        ([row | {"label": 0} for row in decisions(99)], [], "only one class"),
        (list(decisions(99)), ["--label", "absent"], "no column 'absent'"),
        (list(decisions(99)), ["--topic", "cars"], "'sport'"),
        (list(decisions(99)), ["--accept-error", "2"], "under 0.5"),
    ],
)
def test_bad_input_is_refused_before_training(cli, tmp_path, rows, options, cause):
    file = write_csv(tmp_path / "in.csv", rows)
    assert (
        cause
        in cli(
            "train", file, "-o", tmp_path / "out", "--encoder", tmp_path / "none", *options
        ).error
    )


def test_an_unknown_architecture_is_refused(tmp_path):
    file = write_csv(tmp_path / "in.csv", decisions(99))
    with pytest.raises(comity.ComityError, match="give one of default, paper"):
        comity.train(file, tmp_path / "out", architecture="late")


def test_a_folder_of_other_files_is_not_replaced(cli, tmp_path):
    file = write_csv(tmp_path / "in.csv", decisions(99))
    assert "not a Comity model" in cli("train", file, "-o", tmp_path).error
