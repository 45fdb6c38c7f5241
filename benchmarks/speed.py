"""Throughput against Detoxify's model in PyTorch, and the time to a first answer."""

import statistics
import subprocess
from collections.abc import Iterator
from functools import partial

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import comity
from benchmarks.common import COMITY, arguments, news_comments, print_table, seconds
from comity.parallel import allowed_cores, batched

_BATCH_SIZES = (4, 8, 16, 32)


def detoxify_rate(texts: list[str]) -> tuple[float, int]:
    """Comments per second in length-sorted batches of the size that did best on a sample."""
    torch.set_num_threads(allowed_cores())
    tokenizer = AutoTokenizer.from_pretrained("unitary/toxic-bert")
    model = AutoModelForSequenceClassification.from_pretrained("unitary/toxic-bert")

    @torch.inference_mode()
    def score(texts: list[str], size: int) -> None:
        ids = sorted(tokenizer(texts, truncation=True)["input_ids"], key=len)
        for batch in batched(ids, size):
            model(**tokenizer.pad({"input_ids": batch}, return_tensors="pt"))

    # Neighbours in length, which are padded as little as the whole set will be.
    sample = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))[len(texts) // 2 :][:128]
    score(sample[:16], 8)
    best = min(_BATCH_SIZES, key=lambda size: seconds(partial(score, sample, size)))
    return len(texts) / seconds(partial(score, texts, best)), best


def measures(texts: list[str]) -> Iterator[tuple[str, str]]:
    for command in (["--help"], ["check", "Now shut up, you moron."]):
        start = partial(subprocess.run, [COMITY, *command], capture_output=True, check=True)
        median = statistics.median(seconds(start) for _ in range(7))
        yield f"`comity {command[0]}`, start to answer", f"{median:.2f} s"
    moderator = comity.load()
    ours = len(texts) / seconds(lambda: list(moderator.score_many(texts)))
    yield "Comity, scores and spans", f"{ours:.0f} comments/s"
    theirs, size = detoxify_rate(texts)
    yield f"toxic-bert in PyTorch, length-sorted batches of {size}", f"{theirs:.1f} comments/s"
    yield "Ratio", f"{ours / theirs:.1f}×"


if __name__ == "__main__":
    print_table(["Measure", "Result"], measures(news_comments(arguments(__doc__).data)))
