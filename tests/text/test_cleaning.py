import pytest
from hypothesis import given
from hypothesis import strategies as st

from comity.text.cleaning import clean
from comity.text.language import detect_languages

TRICKY = [
    "idiot",
    "a",
    " ",
    ".",
    "\u200b",
    "\u0301",
    "&amp;",
    "&#105;",
    "😀",
    "ｉ",
    "о",
    "ﬁ",
    "1",
    "\n",
    "\ud83d",
]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("id\u200biot", "idiot"),
        ("ｉｄｉｏｔ", "idiot"),
        ("idiоt", "idiot"),
        ("i d i o t", "idiot"),
        ("1d10t", "idiot"),
        ("idioooot", "idiot"),
        ("&#105;diot &amp; co", "idiot & co"),
        ("blo\u0308d", "blöd"),
    ],
)
def test_disguises_are_undone(typed, read):
    assert clean(typed).text == read


@pytest.mark.parametrize(
    "text", ["Take the A55 at 10.", "Größe, Übel", "Спасибо за статью", "R&D at AT&T"]
)
def test_plain_text_stays(text):
    assert clean(text).text == text


@given(st.one_of(st.text(), st.lists(st.sampled_from(TRICKY)).map("".join)))
def test_every_cleaned_character_maps_back_in_order(text):
    cleaned = clean(text)
    starts, ends = list(cleaned.starts), list(cleaned.ends)
    assert len(starts) == len(ends) == len(cleaned.text)
    assert all(0 <= start < end <= len(text) for start, end in zip(starts, ends, strict=True))
    assert starts == sorted(starts) and ends == sorted(ends)
    cleaned.text.encode()


@pytest.mark.parametrize(
    ("text", "main", "foreign"),
    [
        ("?!", None, None),
        ("ok pal", "en", None),
        ("Das sehe ich ganz anders.", "de", None),
        ("Ты полный идиот.", "ru", "ru"),
        ("Je ne comprends pas pourquoi les trains sont en retard.", "fr", "fr"),
        ("I read all of this article twice and liked it a lot. Ты полный идиот.", "en", "ru"),
    ],
)
def test_languages(text, main, foreign):
    found = detect_languages(text)
    assert (found.main, found.foreign) == (main, foreign)
