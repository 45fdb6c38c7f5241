"""Says why a comment was held in the moderator's language. Results keep their English reasons."""

import re

from comity.scoring.policy import unsupported_language
from comity.translations import Translator

_COMPARISON = re.compile(r"(\w+) ([\d.]+) is (above|not below) ([\d.]+)")
_BY_BEGINNING = {
    "empty text": "reason_empty",
    "too long": "reason_long",
    "edited after": "reason_edited",
    "the site model has no": "reason_no_threshold",
}


def translated_reason(reason: str, say: Translator) -> str:
    if match := _COMPARISON.fullmatch(reason):
        score, limit = (say.number(float(n), f".{len(n) - 2}f") for n in match.group(2, 4))
        key = f"reason_{match[3].replace(' ', '_')}"
        return say(key, label=say.label(match[1]), score=score, limit=limit)
    if code := unsupported_language([reason]):
        return say("reason_language", code=code)
    keys = (key for beginning, key in _BY_BEGINNING.items() if reason.startswith(beginning))
    return next(map(say, keys), reason)
