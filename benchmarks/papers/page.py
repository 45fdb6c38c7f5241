"""Fills the marked places of docs/papers.md with tables and plots of the stored results."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.papers import plots, tables

PAGE = Path(__file__).parents[2] / "docs/papers.md"


def _plot(draw: Callable[[Axes], None], description: str) -> str:
    figure = Figure((7, 3.2), layout="constrained")
    draw(axes := figure.add_subplot())
    handles, labels = axes.get_legend_handles_labels()
    if not handles:
        return f"{description}: no result yet."
    distinct = dict(zip(labels, handles, strict=True))
    figure.legend(distinct.values(), distinct, loc="outside right upper", fontsize=8, frameon=False)
    path = f"plots/{draw.__name__.replace('_', '-')}.svg"
    (PAGE.parent / path).parent.mkdir(exist_ok=True)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "comity"}):
        figure.savefig(PAGE.parent / path, metadata={"Date": None})
    return f"![{description}]({path})"


_PARTS = {
    "protocols": tables.protocols,
    "span scores": tables.span_scores,
    "span plot": partial(_plot, plots.span_scores, "Span F1 with 95% intervals"),
    "span errors": tables.span_errors,
    "rp-mod": partial(tables.whole_set, "rp-mod"),
    "sizes": tables.by_size,
    "sizes plot": partial(_plot, plots.training_sizes, "AUC against training rows"),
    "austrotox": partial(tables.whole_set, "austrotox"),
    "million posts": tables.million_posts,
    "figure 4": partial(_plot, plots.adaptation_amount, "Gain against amount of adaptation"),
    "figure 5": partial(_plot, plots.adaptation_labels, "Gain against number of labels"),
}


def write_page() -> None:
    filled = re.sub(
        r"<!-- generated: (.*?) -->.*?<!-- end -->",
        lambda place: f"<!-- generated: {place[1]} -->\n{_PARTS[place[1]]()}\n<!-- end -->",
        PAGE.read_text(encoding="utf-8"),
        flags=re.S,
    )
    PAGE.write_text(filled, encoding="utf-8")
