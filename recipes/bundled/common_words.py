"""Lists the words that the training rows share."""

import re
from collections import Counter

from comity.text.words import COMMON_WORDS_FILE, common_words
from recipes.bundled.contrasts import Phrases
from recipes.bundled.sources import Row


def write_common_words(rows: list[Row]) -> None:
    """Words that several rows use, for language detection and for seeing through disguises."""
    words = set()
    for language, least in (("en", 5), ("de", 3)):
        counts = Counter(
            word
            for row in rows
            if row.language == language and row.source != "dynahate"  # misspells on purpose
            for word in set(re.findall(r"\w+", re.sub(r"[@#]\w+|http\S+", "", row.text.lower())))
        )
        words |= {word for word, count in counts.items() if count >= least}
        words |= Phrases.of(language).abusive_words().keys()
    for row in rows:
        if row.source in ("written", "lookalikes"):
            words |= {w for s, e, _ in row.spans or [] for w in row.text[s:e].lower().split()}
    plain = (w for w in words if re.fullmatch(r"[a-zäöüß]+", w) and not re.search(r"(.)\1\1", w))
    COMMON_WORDS_FILE.write_text("\n".join(sorted(plain)) + "\n", encoding="utf-8")
    common_words.cache_clear()
