"""Holds rows out of training, with copies of a text, or an article's comments, on one side."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from comity.files.labelled import LabelledComment
from comity.text.identity import text_key

_LEAST_ARTICLES = 30


def grouped(keys: Sequence[Hashable]) -> list[list[int]]:
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    return list(groups.values())


def deal(groups: list[list[int]], sizes: Sequence[float]) -> list[list[int]]:
    """Fill parts of about `sizes` with whole groups in order; a last part takes the rest."""
    parts: list[list[int]] = [[] for _ in range(len(sizes) + 1)]
    for group in groups:
        fitting = (
            part
            for part, size in zip(parts, sizes, strict=False)
            if len(part) < size and len(part) + len(group) <= 1.5 * size + 1
        )
        next(fitting, parts[-1]).extend(group)
    return parts


def hold_out(texts: Sequence[str], size: float) -> tuple[list[int], list[int]]:
    """The indices to train on and about `size` others. The split is the same for every seed."""
    groups = grouped([text_key(text) for text in texts])
    random.Random(0).shuffle(groups)
    held_out, training = deal(groups, [size])
    return training, held_out


def split_comments(
    comments: Sequence[LabelledComment], sizes: Sequence[float]
) -> tuple[list[list[LabelledComment]], str]:
    """Held-out parts of about `sizes`, then the training part, and how they were split.

    The way nearest to real use wins, unless it leaves a part too small or short of a class.
    """
    keys = [text_key(comment.text) for comment in comments]
    by_text = grouped(keys)
    by_article = grouped([c.article or (key,) for c, key in zip(comments, keys, strict=True)])
    for groups in (by_text, by_article):
        random.Random(0).shuffle(groups)

    def newest_first(groups: list[list[int]]) -> list[list[int]]:
        return sorted(groups, key=lambda group: min(times[index] for index in group), reverse=True)

    times = [comment.date.timestamp() if comment.date else 0.0 for comment in comments]
    has_times = len(set(times)) >= _LEAST_ARTICLES
    ways = {}
    if len({comment.article for comment in comments}) >= _LEAST_ARTICLES:
        if has_times:
            ways["by article, newest held out"] = newest_first(by_article)
        ways["by article"] = by_article
    if has_times:
        ways["by time"] = newest_first(by_text)

    for way, groups in ways.items():
        parts = _without_repeats(deal(groups, sizes), keys)
        if all(
            _is_fair_sample(part, size, comments) for part, size in zip(parts, sizes, strict=False)
        ):
            return [[comments[index] for index in part] for part in parts], way
    parts = [[] for _ in range(len(sizes) + 1)]
    for stratum in _strata(by_text, comments):
        share = sum(map(len, stratum)) / len(comments)
        for part, dealt in zip(parts, deal(stratum, [size * share for size in sizes]), strict=True):
            part += dealt
    return [
        [comments[index] for index in part] for part in _without_repeats(parts, keys)
    ], "at random"


def _without_repeats(parts: list[list[int]], keys: list[str]) -> list[list[int]]:
    """Keep each held-out text once, and only if training does not have it."""
    seen = {keys[index] for index in parts[-1]}
    kept = []
    for part in parts[:-1]:
        fresh = {keys[index]: index for index in part if keys[index] not in seen}
        seen |= fresh.keys()
        kept.append(list(fresh.values()))
    return [*kept, parts[-1]]


def _class_counts(comments: Iterable[LabelledComment]) -> Counter[tuple[str, bool]]:
    return Counter(item for comment in comments for item in comment.labels.items())


def _is_fair_sample(part: list[int], size: float, comments: Sequence[LabelledComment]) -> bool:
    """Whether every class has from a third to three times its due number of rows in `part`."""
    found = _class_counts(comments[index] for index in part)
    return all(
        1 / 3 <= found[label] / (count * size / len(comments)) <= 3
        for label, count in _class_counts(comments).items()
    )


def _strata(groups: list[list[int]], comments: Sequence[LabelledComment]) -> list[list[list[int]]]:
    """The groups sorted by the rarest class that they have."""
    counts = _class_counts(comments)
    rarest = [min(comments[group[0]].labels.items(), key=counts.__getitem__) for group in groups]
    return [[groups[index] for index in stratum] for stratum in grouped(rarest)]
