import openai
import pytest
from support.samples import CIVIL, RUDE


def moderate(server, given, key=None):
    client = openai.OpenAI(
        base_url=f"{server.url}/v1", api_key=key or server.key, _strict_response_validation=True
    )
    return client.moderations.create(input=given).results


def test_whatever_would_be_held_is_flagged(server):
    rude, civil, foreign, empty = moderate(server, [RUDE, CIVIL, "Спасибо за статью.", ""])
    assert [result.flagged for result in (rude, civil, foreign, empty)] == [True, False, True, True]
    assert rude.categories.harassment and not civil.categories.harassment
    assessed = rude.category_applied_input_types
    assert (assessed.hate, assessed.sexual) == (["text"], [])


def test_parts_are_one_input(server):
    (result,) = moderate(server, [{"type": "text", "text": CIVIL}, {"type": "text", "text": RUDE}])
    assert result.flagged


def test_errors(server):
    with pytest.raises(openai.AuthenticationError):
        moderate(server, CIVIL, key="wrong")
    with pytest.raises(openai.BadRequestError, match="text only"):
        moderate(server, [{"type": "image_url", "image_url": {"url": "data:,"}}])
