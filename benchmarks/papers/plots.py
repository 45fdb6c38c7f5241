"""The stored results as plots."""

from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes

from benchmarks.papers import published
from benchmarks.papers.forums import SIZES
from benchmarks.papers.runs import stored
from benchmarks.papers.tables import FORUM_NAMES, SPAN_NAMES, cases
from comity.results import REJECT


def span_scores(axes: Axes) -> None:
    for system, name in SPAN_NAMES.items():
        if system == "list-alone":  # far under the others
            continue
        for run in cases("spans", system).values():
            value, low, high = run["test"]
            axes.errorbar(name, value, [[value - low], [high - value]], fmt="oC0", label="Here")
            if "test at 0.5" in run:
                axes.plot(name, run["test at 0.5"], "_C2", label="Here, at 0.5", markersize=12)
        if system in published.SPANS:
            axes.plot(name, published.SPANS[system][1], "xC1", label="Paper", zorder=3)
    axes.set(ylabel="Character F1 on test")
    axes.tick_params("x", labelrotation=20, labelsize=8)


def training_sizes(axes: Axes) -> None:
    for system, name in FORUM_NAMES.items():
        runs = cases("rp-mod", system)
        if runs:
            areas = [runs[size][REJECT]["auc"][0] if size in runs else np.nan for size in SIZES]
            axes.plot(SIZES, areas, "o-", label=name)
    axes.set(xlabel="Training rows", ylabel="AUC on RP-Mod")


def adaptation_amount(axes: Axes) -> None:
    areas = _adaptation_areas()
    most_labels = max((labels for _, labels in areas), default=0)
    _with_spread(axes, {e: a for (e, labels), a in areas.items() if labels == most_labels}, "AUC")
    axes.set(xlabel="Epochs of adaptation", ylabel=f"AUC with {most_labels:,} labels")


def adaptation_labels(axes: Axes) -> None:
    areas = _adaptation_areas()
    longest = max((epochs for epochs, _ in areas), default=0)
    for amount, name in ((0, "Not adapted"), (longest, f"Adapted for {longest} epochs")):
        _with_spread(axes, {n: a for (epochs, n), a in areas.items() if epochs == amount}, name)
    axes.set(xlabel="Labels", ylabel="AUC")


def _adaptation_areas() -> dict[tuple[int, int], list[float]]:
    """The seeds' AUCs, by epochs of adaptation and number of labels."""
    areas = defaultdict(list)
    for name, run in stored("adaptation").items():
        _, epochs, labels, _ = name.split("/")
        areas[int(epochs), int(labels)].append(run[REJECT]["auc"][0])
    return dict(sorted(areas.items()))


def _with_spread(axes: Axes, points: dict[int, list[float]], name: str) -> None:
    if points:
        means, spreads = ([f(seeds) for seeds in points.values()] for f in (np.mean, np.std))
        axes.errorbar(list(points), means, spreads, fmt="o-", capsize=3, label=name)
