"""Throughput against Detoxify's model in PyTorch, and the time to a first answer."""

import statistics
import subprocess
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from profanity_check import predict_prob

import comity
from benchmarks import toxic_bert
from benchmarks.common import COMITY, arguments, news_comments, print_table, seconds
from comity.parallel import allowed_cores
from recipes.bundled.sources import table

_BATCH_SIZES = (4, 8, 16, 32)


def detoxify_seconds(texts: list[str]) -> tuple[float, int]:
    """The time in length-sorted batches of the size that did best on a sample."""
    torch.set_num_threads(allowed_cores())
    tokenizer, score = toxic_bert.tokenizer(), toxic_bert.logits
    # Neighbours in length, which are padded as little as the whole set will be.
    sample = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))[len(texts) // 2 :][:64]
    score(sample[:16], 8)
    best = min(_BATCH_SIZES, key=lambda size: seconds(partial(score, sample, size)))
    return seconds(partial(score, texts, best)), best


def start_times() -> Iterator[tuple[str, str]]:
    for command in (["--help"], ["check", "Now shut up, you moron."]):
        start = partial(subprocess.run, [COMITY, *command], capture_output=True, check=True)
        median = statistics.median(seconds(start) for _ in range(7))
        yield f"`comity {command[0]}`", f"{median:.2f} s"


def rates(sets: dict[str, list[str]]) -> Iterator[tuple[str, ...]]:
    def row(name: str, count: int, times: np.ndarray, note: str = "") -> tuple[str, ...]:
        ours, theirs, lexical = count / times
        return (
            name,
            f"{ours:.0f}",
            f"{theirs:.1f}{note}",
            f"{ours / theirs:.1f}×",
            f"{lexical:,.0f}",
        )

    moderator, total = comity.load(), np.zeros(3)
    moderator.score("Warm.")
    for name, texts in sets.items():
        ours = seconds(partial(list, moderator.score_many(texts)))
        theirs, size = detoxify_seconds(texts)
        times = np.array([ours, theirs, seconds(partial(predict_prob, texts))])
        total += times
        yield row(name, len(texts), times, f" (batches of {size})")
    yield row("Both", sum(map(len, sets.values())), total)


if __name__ == "__main__":
    options = arguments(__doc__, comments=800)
    print_table(["Command", "Start to answer"], start_times())
    english = news_comments(options.data)[: options.comments]
    decisions = table(options.data / "research/rp-mod/RP-Mod-folds.csv")
    german = [row["text"] for row in decisions[: options.comments]]
    print_table(
        ["Comments a second", "Comity", "toxic-bert", "Ratio", "alt-profanity-check"],
        rates({"English": english, "German": german}),
    )
