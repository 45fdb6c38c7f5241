"""`comity evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import comity
from comity.cli.options import AsJson, File, Labels, Model, ReviewAbove, Topic, reads_files

if TYPE_CHECKING:
    from comity.evaluation.labels import Evaluation, LabelFigures
    from comity.evaluation.spans import SpanFigures
    from comity.files.readers.source import ReadOptions


@reads_files("text", "title", "label", "spans", "url", "topic")
def evaluate(
    reading: ReadOptions,
    file: File,
    model: Model = None,
    labels: Labels = None,
    topic: Topic = None,
    as_json: AsJson = False,
    report: Annotated[
        Path | None,
        Option(metavar="OUT.html", help="Write a page with plots and the worst mistakes."),
    ] = None,
    review_above: ReviewAbove = None,
) -> None:
    """Measure a model against a file's labels or spans."""
    from comity.evaluation.run import evaluate_table
    from comity.files.atomic import refuse_input
    from comity.files.table import open_table
    from comity.terminal import printable

    if report:
        refuse_input(report, [file])
    moderator = comity.load(model, review_above=review_above)
    with open_table(file, reading) as table:
        by_label, spans = evaluate_table(moderator, table, labels or (), topic, report)
    if as_json:
        figures: dict[str, Any] = {
            "model": moderator.name,
            **(asdict(by_label) if by_label else {}),
        }
        print(json.dumps(figures | ({"spans": asdict(spans)} if spans else {})))
    else:
        lines = [
            *(_label_lines(by_label) if by_label else ()),
            *(_span_lines(spans) if spans else ()),
        ]
        print(printable("\n".join([*lines, "Brackets hold 95% intervals."])))


def _span_lines(spans: SpanFigures) -> list[str]:
    return [
        f"Span F1 over characters, {spans.comments:,} comments: {spans.f1 or '-'}",
        f"  on those with toxic words: {spans.f1_where_toxic or '-'}",
        f"  share of the others left unmarked: {spans.unmarked_where_civil or '-'}",
    ]


def _label_lines(evaluation: Evaluation) -> list[str]:
    def line(figures: LabelFigures) -> str:
        named = {
            "AUC": figures.auc,
            "precision": figures.precision,
            "recall": figures.recall,
            "F1": figures.f1,
        }
        return ", ".join(f"{name} {value or '-'}" for name, value in named.items())

    lines = []
    for label, figures in evaluation.labels.items():
        lines += [
            f"{label}: {figures.positives:,} of {figures.comments:,} comments, by the score "
            f"{figures.score} at {figures.cutoff:.2f}; the rarer class is {figures.minority}",
            f"  {line(figures)}",
            *(
                f"  {topic}: {line(by_label[label])}"
                for topic, by_label in evaluation.topics.items()
            ),
        ]
    if evaluation.workload:
        lines.append(str(evaluation.workload))
    if evaluation.unscored:
        lines.append(f"{evaluation.unscored:,} empty or overlong comments have no score.")
    if evaluation.seen_in_training:
        lines.append(
            f"The model was trained on {evaluation.seen_in_training:,} of these comments, so the "
            "figures flatter it."
        )
    return lines
