import itertools
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.samples import CIVIL, RUDE

import comity
from comity.errors import TextTooLongError
from comity.results import ATTRIBUTES
from comity.scoring.moderator import MAX_CHARACTERS


def toxicity(moderator, text):
    return moderator.score(text).scores["toxicity"]


@pytest.mark.parametrize(
    ("text", "word", "language"),
    [(RUDE, "idiot", "en"), ("Du bist ein Vollidiot.", "Vollidiot", "de")],
)
def test_abuse_is_held_with_its_reason_and_words(moderator, text, word, language):
    result = moderator.score(text, id="7")
    assert (result.id, result.verdict, result.language) == ("7", "review", language)
    assert tuple(result.scores) == ATTRIBUTES
    assert result.reasons[0].startswith("toxicity 0.") and " is above 0." in result.reasons[0]
    assert word in result.spans[-1].text


@pytest.mark.parametrize(
    "text", [CIVIL, "Danke für den guten Artikel.", "ok", "ok pal", "?!", "12345"]
)
def test_civil_and_wordless_text_is_accepted_unmarked(moderator, text):
    result = moderator.score(text)
    assert (result.verdict, result.spans) == ("accept", [])


@pytest.mark.parametrize("text", ["Ты полный идиот.", "Спасибо за статью."])
def test_another_language_goes_to_review(moderator, text):
    result = moderator.score(text)
    assert result.verdict == "review" and "unsupported language" in result.reasons[0]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"My brother is {word} and teaches maths."
            for word in ("gay", "Muslim", "Black", "deaf")
        ),
        "Survivors of rape deserve better support.",
        "You are not an idiot for asking.",
        "Stupid of me, I misread the date.",
        "Mein Bruder ist schwul und unterrichtet Mathe.",
        "Harshita moved to Scunthorpe.",
        "We should polish it before Friday.",
        "Take the A55 at 10.",
    ],
)
def test_identities_grim_topics_and_lookalikes_raise_no_alarm(moderator, text):
    result = moderator.score(text)
    assert (result.verdict, result.spans) == ("accept", [])


@pytest.mark.parametrize("text", ["youidiot", "This is for you 🖕", "Du bist ein Volltrottel"])
def test_joined_words_gestures_and_compounds_score_high(moderator, text):
    assert toxicity(moderator, text) >= 0.7


@pytest.mark.parametrize("abuse", ["You are a worthless idiot.", "Du bist ein Vollidiot."])
@pytest.mark.parametrize("friendly", ["Thanks for the article. ", "Danke für den guten Artikel. "])
@pytest.mark.parametrize("count", [1, 4, 9, 40])
def test_friendly_padding_hides_no_abuse(moderator, abuse, friendly, count):
    assert toxicity(moderator, friendly * count + abuse + " " + friendly * count) >= 0.7


def test_rejects_only_past_a_threshold_that_the_user_set():
    strict = comity.load(reject_above=0.75)
    assert [result.verdict for result in strict.score_many([RUDE, CIVIL])] == ["reject", "accept"]


def test_abuse_in_the_last_line_of_a_long_comment(moderator):
    text = "The council met on Monday. " * 200 + "You are a worthless idiot."
    result = moderator.score(text)
    assert result.scores["toxicity"] >= 0.7
    assert result.spans and all(span.start >= 5400 for span in result.spans)


def test_abuse_on_any_window_edge(moderator):
    counts = [*range(0, 600, 97), *range(118, 130), 600]
    texts = ["word " * count + "you worthless idiot" + " word" * (count % 50) for count in counts]
    assert min(result.scores["toxicity"] for result in moderator.score_many(texts)) >= 0.7


def test_length_limit(moderator):
    assert moderator.score("é" * 10_241).scores
    too_long = "a" * (MAX_CHARACTERS + 1)
    with pytest.raises(TextTooLongError, match="200,001"):
        moderator.score(too_long)
    held, empty, scored = moderator.score_many([too_long, " \u200b", CIVIL])
    assert [r.verdict for r in (held, empty, scored)] == ["review", "review", "accept"]
    assert "too long" in held.reasons[0] and "empty" in empty.reasons[0]


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("😀😀 you idiot", (7, 12)),
        ("you id\u200biot", (4, 10)),
        ("Fine.   What a moron.  ", (15, 20)),
        ("&quot;you idiot&quot;", (10, 15)),
    ],
)
def test_offsets_are_those_of_the_original(moderator, text, bounds):
    assert [(span.start, span.end) for span in moderator.score(text).spans] == [bounds]


@pytest.mark.parametrize(
    "text", ["you id\u200biot", "you i d i o t", "you ｉｄｉｏｔ", "you 1d10t"]
)
def test_disguises_score_as_the_plain_form(moderator, text):
    assert toxicity(moderator, text) == toxicity(moderator, "you idiot") >= 0.7


@settings(max_examples=60)
@given(
    st.lists(
        st.one_of(
            st.text(max_size=6),
            st.sampled_from([" idiot", "moron ", "\u0301", "😀", "&amp;", "\u200b"]),
        )
    )
)
def test_spans_are_ordered_visible_slices(moderator, parts):
    text = "you stupid idiot " + "".join(parts)
    end = 0
    for span in moderator.score(text).spans:
        assert end <= span.start < span.end
        assert span.text == text[span.start : span.end] == span.text.strip()
        end = span.end


def test_a_result_is_the_same_alone_in_a_batch_and_on_any_thread(moderator):
    texts = ["That was a silly take.", "the long debate " * 133, *(RUDE * n for n in range(1, 7))]
    alone = [moderator.score(text) for text in texts]
    assert list(moderator.score_many(texts)) == alone
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(moderator.score, texts * 16)) == alone * 16


def test_score_many_is_lazy_and_keeps_the_order(moderator):
    endless = (comity.Comment(CIVIL, id=str(number)) for number in itertools.count())
    assert [r.id for r in itertools.islice(moderator.score_many(endless), 5)] == list("01234")


@pytest.mark.parametrize("library", [pd, pl])
def test_a_column_gives_a_table_of_its_library(moderator, library):
    table = moderator.score_table(library.Series([RUDE, None, CIVIL]))
    assert isinstance(table, library.DataFrame)
    assert list(table["verdict"]) == ["review", "review", "accept"]
    assert table["toxicity"][0] == toxicity(moderator, RUDE)


def test_a_pandas_index_is_kept(moderator):
    assert list(moderator.score_table(pd.Series([RUDE, CIVIL], index=[9, 4])).index) == [9, 4]
