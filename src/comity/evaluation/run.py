"""Evaluates whatever a file has: labels, spans or both."""

from collections.abc import Sequence
from pathlib import Path

from comity.errors import InputError
from comity.evaluation.labels import Evaluation, evaluate_labels, judge
from comity.evaluation.report import write_report
from comity.evaluation.spans import SpanFigures, span_figures
from comity.files.columns import plain_name
from comity.files.labelled import LabelledComment, label_columns, read_labelled
from comity.files.marked import read_marked
from comity.files.table import Table
from comity.scoring.moderator import Moderator


def evaluate_table(
    moderator: Moderator,
    table: Table,
    labels: Sequence[str] = (),
    topic: str | None = None,
    report: Path | None = None,
) -> tuple[Evaluation | None, SpanFigures | None]:
    marked = read_marked(table) if "spans" in table.roles else []
    columns = _columns(moderator, table, labels, required=not marked)
    judged = (
        judge(moderator, [c for c in read_labelled(table, columns, topic) if c.labels])
        if columns
        else []
    )
    if not judged and not marked:
        raise InputError(f"{table.name} has no labelled rows: fill in its label or spans column.")
    results = [
        result for _, result in judge(moderator, [LabelledComment(text.text) for text in marked])
    ]
    by_label = evaluate_labels(moderator, judged) if judged else None
    spans = span_figures(marked, results) if marked else None
    if report:
        write_report(
            report, moderator.name, by_label, judged, spans, list(zip(marked, results, strict=True))
        )
    return by_label, spans


def _columns(
    moderator: Moderator, table: Table, labels: Sequence[str], required: bool
) -> dict[str, str]:
    """The columns asked for, or else the decision and those that the site model was trained on."""
    if labels:
        return label_columns(table, labels)
    learnt = (
        {plain_name(name.removeprefix("site_")) for name in moderator.site.labels}
        if moderator.site
        else set()
    )
    further = [column for column in table.sheet.columns if plain_name(column) in learnt]
    decision = (
        [table.roles["label"]]
        if "label" in table.roles and ("reject" in learnt or not further)
        else []
    )
    return label_columns(table, decision + further) if required or decision or further else {}
