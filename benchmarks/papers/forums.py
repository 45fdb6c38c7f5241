"""forumBERT's Tables 4 to 6, on the public data that stands in for the paper's."""

import random
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.labelled_sets import austrotox
from benchmarks.papers.runs import Figures, Run
from benchmarks.papers.systems import CLASSIFIERS, NETWORKS, Corpus, compete, protocol, systems
from comity.files.labelled import LabelledComment
from comity.results import REJECT
from recipes.bundled.sources import table

SIZES = ("1024", "8192", "all")
POST_LABELS = (
    "SentimentNegative",
    "OffTopic",
    "Inappropriate",
    "Discriminating",
    "PossiblyFeedback",
    "PersonalStories",
    "ArgumentsUsed",
)
FOLDS = 10
FOLDS_OF_SLOW_SYSTEMS = 2

Split = tuple[Corpus, list[int], list[int]]


def rp_mod(data: Path) -> Split:
    """Folds 0 to 7, and the published test folds."""
    rows = table(data / "research/rp-mod/RP-Mod-folds.csv")
    comments = [LabelledComment(row["text"], {REJECT: float(row["label"]) > 0}) for row in rows]
    return _split(comments, [float(row["ten_folds"]) >= 8 for row in rows])


def titled_comments(data: Path) -> Split:
    """AustroTox, with a fifth of its articles as the test."""
    comments = [
        LabelledComment(r["Comment"], {REJECT: bool(r["Label"])}, *[r["Article_title"]] * 2)
        for r in austrotox(data)
    ]
    return _split(comments, [zlib.crc32(c.title.encode()) % 5 == 0 for c in comments])


def _split(comments: list[LabelledComment], is_test: list[bool]) -> Split:
    training, test = ([n for n, x in enumerate(is_test) if x == side] for side in (False, True))
    return Corpus(comments), training, test


def decision_runs(data: Path, full: bool) -> Iterator[Run]:
    def run(name: str, system: str, split: Split, full: bool = full) -> Run:
        measure = partial(compete, system, *split, [REJECT], full)
        return Run(name, protocol(system, len(split[1]), full), measure)

    with_default = dict.fromkeys([*systems(full), "default"])
    corpus, training, test = rp_mod(data)
    shuffled = random.Random(0).sample(training, len(training))
    for size in SIZES:
        rows = training if size == "all" else shuffled[: int(size)]
        for system in with_default if size == "all" else systems(full):
            if system != "joint":  # without titles, it is the same as "comment"
                yield run(f"rp-mod/{system}/{size}", system, (corpus, rows, test))
    few = corpus, shuffled[:1024], test
    yield run("rp-mod/paper-configuration/1024", "forumbert", few, full=True)
    split = titled_comments(data)
    for system in with_default:
        yield run(f"austrotox/{system}/all", system, split)


def million_posts_runs(data: Path, full: bool) -> Iterator[Run]:
    folder = data / "research/one-million-posts"
    posts = [p for p in table(folder / "posts.csv") if any(p[name] for name in POST_LABELS)]
    corpus = Corpus(
        [
            LabelledComment(
                f"{post['Headline']}\n{post['Body']}".strip(),
                {name: float(post[name]) > 0 for name in POST_LABELS if post[name]},
                title=post["ID_Article"],
            )
            for post in posts
        ]
    )
    # Dealing out rows that are sorted by their labels stratifies all labels at once.
    order = random.Random(0).sample(range(len(posts)), len(posts))
    order.sort(key=lambda row: [posts[row][name] for name in POST_LABELS])
    for fold in range(FOLDS):
        test = order[fold::FOLDS]
        training = sorted(set(order) - set(test))
        fewer = [row for row in training if row % 8 == 0 or all(map(posts[row].get, POST_LABELS))]
        for system in systems(full, reduced_default="default-frozen"):
            is_slow = system not in (*CLASSIFIERS, "default-frozen") and not full
            if not is_slow or fold < FOLDS_OF_SLOW_SYSTEMS:
                rows = fewer if is_slow and system in NETWORKS else training
                measure = partial(compete, system, corpus, rows, test, list(POST_LABELS), full)
                yield Run(
                    f"million-posts/{system}/{fold}", protocol(system, len(rows), full), measure
                )

    row_of = {post["ID_Post"]: row for row, post in enumerate(posts)}
    official = table(folder / "official_folds.csv")

    def on_official_fold(system: str, fold: int, work: Path) -> Figures:
        figures = {}
        for name in POST_LABELS:  # each has folds of its own
            rated = [entry for entry in official if entry["Category"] == name]
            training, test = (
                [row_of[e["ID_Post"]] for e in rated if (int(e["Fold"]) == fold + 1) == side]
                for side in (False, True)
            )
            figures |= compete(system, corpus, training, test, [name], full, work)
        return figures

    for system in CLASSIFIERS:
        for fold in range(FOLDS):
            measure = partial(on_official_fold, system, fold)
            yield Run(f"official-folds/{system}/{fold}", "baseline", measure)
