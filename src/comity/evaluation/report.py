"""An evaluation as one HTML page that needs no other file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from comity.evaluation.labels import Evaluation, Judged, arrays, rated
from comity.evaluation.metrics import Scores, Truth, precision_recall_curve
from comity.evaluation.spans import SpanFigures, character_f1
from comity.files.atomic import whole_file
from comity.files.marked import MarkedText
from comity.results import REJECT, Result
from comity.templates import environment

_MISTAKES = 10
_POINTS = 200


@dataclass(frozen=True)
class Plot:
    """Lines within the unit square."""

    title: str
    x_label: str
    y_label: str
    lines: dict[str, list[tuple[float, float]]]
    has_diagonal: bool = False


def write_report(
    path: Path,
    model: str,
    evaluation: Evaluation | None,
    judged: Judged,
    spans: SpanFigures | None,
    marked: Sequence[tuple[MarkedText, Result]],
) -> None:
    sections = {}
    for label, figures in evaluation.labels.items() if evaluation else ():
        truth, scores = arrays(judged, label, figures.score)
        ranked = sorted(
            rated(judged, label, figures.score), key=lambda p: p[1].scores[figures.score]
        )
        wrong = [
            p for p in ranked if p[0].labels[label] != (p[1].scores[figures.score] > figures.cutoff)
        ]
        sections[label] = {
            "plots": _plots(truth, scores, label == REJECT) if 0 < truth.sum() < len(truth) else [],
            "missed": [(c, r.to_dict()) for c, r in wrong if c.labels[label]][:_MISTAKES],
            "false_alarms": [(c, r.to_dict()) for c, r in wrong[::-1] if not c.labels[label]][
                :_MISTAKES
            ],
        }
    worst = sorted(
        (p for p in marked if character_f1(p[1].spans, p[0].offsets) < 1),
        key=lambda p: character_f1(p[1].spans, p[0].offsets),
    )
    span_mistakes = [
        (text.text, _as_spans(text.offsets), result.to_dict()) for text, result in worst[:_MISTAKES]
    ]
    page = environment.get_template("report.html").render(
        model=model,
        evaluation=evaluation,
        sections=sections,
        spans=spans,
        span_mistakes=span_mistakes,
    )
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _plots(truth: Truth, scores: Scores, is_decision: bool) -> list[Plot]:
    _, precisions, recalls = precision_recall_curve(truth, scores)
    order = np.argsort(scores, kind="stable")
    tenths = np.array_split(order, min(10, len(order)))
    calibration = [(float(scores[rows].mean()), float(truth[rows].mean())) for rows in tenths]
    plots = [
        Plot("Precision against recall", "recall", "precision", {"": _line(recalls, precisions)}),
        Plot("Calibration", "score", "observed share", {"": calibration}, has_diagonal=True),
    ]
    if is_decision:
        count = np.arange(1, len(order) + 1)
        lines = {
            "accepting the lowest": _line(count / len(order), np.cumsum(truth[order]) / count),
            "rejecting the highest": _line(
                count / len(order), np.cumsum(~truth[order[::-1]]) / count
            ),
        }
        plots.append(
            Plot("Work saved against errors", "share of the queue decided", "share wrong", lines)
        )
    return plots


def _line(x: Scores, y: Scores) -> list[tuple[float, float]]:
    kept = np.unique(np.linspace(0, len(x) - 1, _POINTS).astype(int))
    return list(zip(x[kept].tolist(), y[kept].tolist(), strict=True))


def _as_spans(offsets: frozenset[int]) -> list[dict[str, int]]:
    starts = sorted(offset for offset in offsets if offset - 1 not in offsets)
    ends = sorted(offset + 1 for offset in offsets if offset + 1 not in offsets)
    return [
        {"start": start, "end": end, "score": 1} for start, end in zip(starts, ends, strict=True)
    ]
