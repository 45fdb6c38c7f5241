from hypothesis import given
from hypothesis import strategies as st

from comity.models.encoding import TextEncoder
from comity.models.folder import BUNDLED, ModelFolder

ENCODER = TextEncoder(ModelFolder.open(BUNDLED).text_encoder().tokenizer, window=8)
PARTS = ["Bürgermeister", " ", "\n", "idiot", "!!", "😀", "漢字", "İ", "x" * 40]


@given(st.lists(st.sampled_from(PARTS)))
def test_the_windows_texts_cover_the_comment_and_grow_no_faster(parts):
    text = "".join(parts)
    tokens = ENCODER.tokens(text)
    pieces = [tokens.text_of(window) for window in ENCODER.windows(len(tokens.ids))]
    assert all(piece in text for piece in pieces)
    assert set("".join(pieces)) >= set(text) - {" ", "\n"}
    assert len("".join(text.split())) <= sum(map(len, pieces)) <= 3 * len(text)
