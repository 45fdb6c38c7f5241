"""Field types that the three APIs share."""

from typing import Annotated, Any

import regex
from pydantic import BeforeValidator

MAX_BATCH = 1_000

_SURROGATE = regex.compile(r"\p{Cs}")


def _whole_characters(value: Any) -> Any:
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value


# JavaScript clients that shorten a text can cut an emoji in half. Offsets stay as they were.
Text = Annotated[str, BeforeValidator(_whole_characters)]
