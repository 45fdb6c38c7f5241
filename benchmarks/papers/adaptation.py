"""forumBERT's Figures 4 and 5: what topic adaptation gains, on Reddit's news forums."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.papers.runs import Figures, Run, described, model_folder
from benchmarks.papers.systems import network_figures
from comity.files.labelled import LabelledComment
from comity.results import REJECT
from comity.training.adapt import adapt_encoder
from comity.training_options import SiteOptions, TrainingOptions
from recipes.bundled.sources import is_held_out, table

_TOPIC = ("news", "politics", "worldnews")
_SMALL, _LARGE = "sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-uncased"
_FULL = SiteOptions(ngrams=False)
_REDUCED = replace(_FULL, frozen_layers=4, epochs=3, learning_rate=2e-4)


def adaptation_runs(data: Path, full: bool) -> Iterator[Run]:
    """Named by the epochs of adaptation, the number of labels and the seed."""
    comments = [
        LabelledComment(row["body"], {REJECT: row["moderated"] == "1"})
        for row in table(data / "research/reddit-removals/comments.csv")
        if row["subreddit"] in _TOPIC
    ]
    training, test = (
        [c for c in comments if is_held_out(c.text, 25) == side] for side in (False, True)
    )
    base, classifier = (_LARGE, _FULL) if full else (_SMALL, _REDUCED)

    def measure(epochs: int, labels: int, seed: int, folder: Path) -> Figures:
        encoder_seed = seed if full else 0
        adapted = model_folder(f"encoders/{Path(base).name}-{epochs}-{encoder_seed}")
        if epochs and not adapted.exists():
            adapted.parent.mkdir(parents=True, exist_ok=True)
            options = TrainingOptions(encoder=base, epochs=epochs, seed=encoder_seed)
            adapt_encoder([comment.text for comment in training], adapted, options)
        options = replace(classifier, encoder=str(adapted) if epochs else base, seed=seed)
        return network_figures(random.Random(seed).sample(training, labels), test, options, folder)

    amounts = (0, 1, 3, 7, 13) if full else (0, 1, 3)
    cases = [(epochs, 1024) for epochs in amounts]
    cases += [(epochs, labels) for labels in (128, 384) for epochs in (0, amounts[-1])]
    protocol = described(replace(classifier, encoder=base))
    for seed in range(3):
        for epochs, labels in cases:
            name = f"adaptation/{epochs}/{labels}/{seed}"
            yield Run(name, protocol, partial(measure, epochs, labels, seed))
