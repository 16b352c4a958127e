"""Each group that was found, against the rows outside it."""

from __future__ import annotations

from math import nan

import numpy as np

from tallymark.analyses.search import FoundSlices, named
from tallymark.display.chart import Chart
from tallymark.display.palette import GREY
from tallymark.display.text import shorten


def found_slices(section: FoundSlices, chart: Chart) -> None:
    """Of the kind that comes first."""
    groups, ax, words = section.by_kind()[0], chart.ax, chart.words
    model, y = chart.report.model(groups[0].model), np.arange(len(groups))
    value, low, high, rest = np.array(
        [(each.estimate.value, each.estimate.low, each.estimate.high, each.rest) for each in groups]
    ).T
    ax.plot(np.column_stack([low, high, low * nan]).ravel(), y.repeat(3), color=chart.colour(model), linewidth=1.6)
    chart.explain(ax.plot(value, y, "o", color=chart.colour(model))[0], words("found.inside"))
    chart.explain(ax.plot(rest, y, "D", color=GREY, markerfacecolor="white", markersize=5)[0], words("found.rest"))
    names = [
        "\n".join(shorten(words.of(named(group._replace(conditions=(each,)))), 24) for each in group.conditions)
        for group in groups
    ]
    ax.set_yticks(y, names)
    ax.set_ylim(len(groups) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=4)
    title = words.of(groups[0].metric.caption)
    x_label = title if groups[0].kind == "weak" else words("reason", subject=words("difference"), reason=title)
    chart.finish(words("found_slices"), x_label, "", height=max(1.9, 1.2 + 0.5 * len(groups)))
    ax.grid(False, axis="y")
