"""Each model's headline and its interval, best first."""

from __future__ import annotations

from math import nan

import numpy as np

from tallymark.analyses.leaderboard import Leaderboard
from tallymark.display.chart import GUIDE, Chart
from tallymark.display.palette import GREY, PALETTE

MOST_MODELS = 50


def leaderboard(section: Leaderboard, chart: Chart) -> None:
    report, ax, words = chart.report, chart.ax, chart.words
    names = {model.name for model in chart.models}
    shown = [each for each in report.leaderboard if each.model in names and each.rank is not None][:MOST_MODELS]
    for is_behind, key, colour, face in (
        (False, "plot.tied", PALETTE[0], PALETTE[0]),
        (True, "plot.behind", GREY, "white"),
    ):
        rows = [(at, each.estimate) for at, each in enumerate(shown) if (each.tied_with_best is False) == is_behind]
        if not rows:
            continue
        y, value, low, high = np.array([(at, each.value, each.low, each.high) for at, each in rows]).T
        ax.plot(np.column_stack([low, high, np.full_like(low, nan)]).ravel(), y.repeat(3), color=colour, linewidth=1.6)
        (dots,) = ax.plot(value, y, "o", color=colour, markerfacecolor=face, markersize=5.5)
        if shown[0].tied_with_best:
            chart.explain(dots, words(key))
    ax.axvline(shown[0].estimate.value, **GUIDE)
    ax.set_yticks(range(len(shown)), words.names([each.model for each in shown], 24))
    ax.set_ylim(len(shown) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=5)
    chart.finish(words("leaderboard"), words.of(report.metrics[0].title), "", height=max(2.2, 1.1 + 0.24 * len(shown)))
    ax.grid(False, axis="y")
