"""The headline metric and its interval in each slice."""

from __future__ import annotations

from math import isfinite, nan

import numpy as np

from tallymark.analyses.slices import Slices
from tallymark.analyses.slices.layout import MOST_SLICES, slice_names, slices_caption, weakest_slices
from tallymark.display.chart import GUIDE, Chart
from tallymark.display.palette import GREY
from tallymark.records import Estimate

_UNDEFINED = Estimate(nan)


def slices(section: Slices, chart: Chart) -> None:
    report, ax, words = chart.report, chart.ax, chart.words
    headline = report.of_slices
    shown = weakest_slices(report, section.slices, MOST_SLICES)
    undefined = np.ones(len(shown), bool)
    for place, model in enumerate(chart.models):
        estimates = [part.models.get(model.name, {}).get(headline.name, _UNDEFINED) for part in shown]
        value, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
        y = np.arange(len(shown)) + 0.7 * ((place + 0.5) / len(chart.models) - 0.5)
        # One broken line, since a legend looking for an empty corner avoids lines but not `hlines`.
        ends = np.column_stack([low, high, np.full_like(low, nan)]).ravel()
        chart.line(model, ends, y.repeat(3), linewidth=1.4, linestyle="-", solid_capstyle="butt")
        chart.line(model, value, y, chart.name(model), marker=chart.marker(model), markersize=4.5, linestyle="none")
        if isfinite(overall := model.metrics.get(headline.name, _UNDEFINED).value):
            ax.axvline(overall, **GUIDE).set_color(chart.colour(model))
        undefined &= np.isnan(value)
    for row in np.flatnonzero(undefined).tolist():
        ax.text(0.02, row, words("undefined"), transform=ax.get_yaxis_transform(), va="center", color=GREY, size=9)
    chart.explain_style(words("plot.all_rows"), linestyle=GUIDE["linestyle"], linewidth=1)

    heading, names = slice_names(shown, words, 22)
    ax.set_yticks(range(len(shown)), names)
    ax.set_ylim(len(shown) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=4)
    title = slices_caption(report, shown, len(section.slices), words)
    row_height = 0.16 + 0.08 * len(chart.models)
    chart.finish(title, words.of(headline.title), heading, height=max(2.2, 1.1 + row_height * len(shown)))
    ax.grid(False, axis="y")
    # Long names push the axes to the right, where a centred title would run off the figure.
    ax.title.set(x=1, horizontalalignment="right")
