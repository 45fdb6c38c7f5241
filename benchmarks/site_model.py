"""`comity train` with default options: RP-Mod's decisions, and AustroTox's article titles."""

import json
import random
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import comity
from benchmarks.common import COMITY, WORK, arguments, print_table, run, seconds
from benchmarks.papers.forums import Split, rp_mod, titled_comments
from comity.evaluation.labels import arrays, judge
from comity.evaluation.metrics import auc, estimate
from comity.evaluation.workload import workload
from comity.files.labelled import LabelledComment
from comity.models.folder import ModelFolder
from comity.results import REJECT
from comity.training.site import held_out_parts, usable_comments
from comity.training.site_calibration import calibrate
from comity.training_options import SiteOptions

Measures = Iterator[tuple[str, object]]

_LIVE_SHARE = 0.08
# The defaults decide nothing in a balanced file, so two more cases put the promise to the test.
_PROMISES = {
    "the defaults": SiteOptions(),
    f"`--reject-share {_LIVE_SHARE}`": SiteOptions(reject_share=_LIVE_SHARE),
    "`--accept-error 0.25 --reject-error 0.15`": SiteOptions(accept_error=0.25, reject_error=0.15),
}


def parts(split: Split) -> list[list[LabelledComment]]:
    corpus, *rows = split
    return [[corpus.comments[row] for row in part] for part in rows]


def train(comments: list[LabelledComment], output: Path) -> str:
    if output.exists():
        return f"not timed: delete {output} to train again"
    output.parent.mkdir(parents=True, exist_ok=True)
    file = output.with_suffix(".jsonl")
    rows = ({"text": c.text, "title": c.title, "label": c.labels[REJECT]} for c in comments)
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    cost = run(COMITY, "train", file, "-o", output, show=True)
    return f"{cost.seconds / 60:.0f} min, {cost.megabytes / 1000:.1f} GB"


def decisions(data: Path) -> Measures:
    known, test = parts(rp_mod(data))
    model = WORK / "site/rp-mod"
    yield "RP-Mod: training on folds 0 to 7", train(known, model)
    (validation, proof, training), _ = held_out_parts(usable_comments(known)[0])
    for name, options in _PROMISES.items():
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(shutil.copytree(model, Path(folder, "model")))
            calibrate(
                copy, "rp", ModelFolder.open(copy).settings, training, validation, proof, options
            )
            judged = judge(comity.load(copy), test)
        truth, scores = arrays(judged, REJECT, REJECT)
        if options == SiteOptions():
            yield "RP-Mod: AUC on folds 8 and 9", estimate(auc, truth, scores)
        odds = _LIVE_SHARE / (1 - _LIVE_SHARE) if options.reject_share else 1.0  # the file's are 1
        rejected = np.array([comment.labels[REJECT] for comment in test])
        work = workload([result.verdict for _, result in judged], rejected, odds)
        yield f"There, with {name}", str(work).replace("\n", "; ")


def titles(data: Path) -> Measures:
    known, test = parts(titled_comments(data))
    model = WORK / "site/austrotox"
    yield "AustroTox: training on four fifths of the articles", train(known, model)

    def scored(moderator: comity.Moderator, comments: list[comity.Comment]) -> list[float]:
        return [result.scores.get("off_topic", 0) for result in moderator.score_many(comments)]

    rng, names = random.Random(0), sorted({comment.title for comment in test})
    own = [comity.Comment(comment.text, comment.title) for comment in test]
    swapped = [comity.Comment(c.text, rng.choice([n for n in names if n != c.title])) for c in own]
    scores = np.array(scored(comity.load(model), own + swapped))
    truth = np.repeat([False, True], len(own))
    yield "AustroTox: AUC of `off_topic` on the other articles", estimate(auc, truth, scores)

    grouped = [comity.Comment(c.text, names[n // 50]) for n, c in enumerate(own)]
    bare = [comity.Comment(comment.text) for comment in own]
    titled, untitled = (seconds(partial(scored, comity.load(model), c)) for c in (grouped, bare))
    yield "Scoring time, 50 comments an article, against no titles", f"{titled / untitled:.2f}"


if __name__ == "__main__":
    folder = arguments(__doc__).data
    print_table(["Measure", "Result"], [*decisions(folder), *titles(folder)])
