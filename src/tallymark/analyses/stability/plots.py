"""A metric along ordered slices, over the development rows' level and the shift of the scores."""

from __future__ import annotations

from math import ceil, isfinite, nan

import numpy as np

from tallymark.analyses.slices.records import Slice
from tallymark.analyses.stability import Stability
from tallymark.catalogue.of_validation import PSI
from tallymark.display.chart import Chart
from tallymark.display.palette import GREY, INK
from tallymark.display.text import cell_len
from tallymark.records import Estimate

_UNDEFINED = Estimate(nan)
_CHARACTERS, _MOST_MARKED = 42, 40  # along the axis, and periods


def trend(section: Stability, chart: Chart) -> None:
    ax, words, metric, periods = chart.ax, chart.words, chart.report.of_slices, section.periods(chart.report)
    places = np.arange(len(periods))
    for at, model in enumerate(chart.models):
        estimates = [part.models[model.name].get(metric.name, _UNDEFINED) for part in periods]
        value, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
        x = places + 0.3 * ((at + 0.5) / len(chart.models) - 0.5)
        if len(periods) <= _MOST_MARKED:
            chart.line(
                model, x.repeat(3), np.column_stack([low, high, low * nan]).ravel(), linewidth=0.9, linestyle="-"
            )
        chart.line(
            model,
            x,
            value,
            chart.name(model),
            marker=chart.marker(model),
            markersize=4.5 if len(x) <= _MOST_MARKED else 0,
        )
        if section.samples and isfinite(
            level := section.samples[0].models[model.name].get(metric.name, _UNDEFINED).value
        ):
            chart.line(model, np.array([-0.5, len(x) - 0.5]), np.array([level, level]), linewidth=0.8)
    if section.samples and metric.name != PSI.name:
        chart.explain_style(words("development"), linewidth=0.8)
        _shifts(periods, chart)
    for place in (
        place for place, part in enumerate(periods) if part.pending and not part.rows and len(periods) <= _MOST_MARKED
    ):
        ax.text(
            place,
            0.6,
            words("pending"),
            transform=ax.get_xaxis_transform(),
            rotation=90,
            ha="center",
            va="center",
            color=GREY,
            size=9,
        )
    names = words.names([part.value for part in periods], 12)
    shown = slice(None, None, ceil(len(periods) * (max(map(cell_len, names)) + 2) / _CHARACTERS))
    ax.set_xticks(places[shown], names[shown])
    ax.set_xlim(-0.5, len(periods) - 0.5)
    column = words.name(periods[0].column, 24)
    chart.finish(words("plot.trend", metric=metric.title, column=column), column, words.of(metric.title))


def _shifts(periods: list[Slice], chart: Chart) -> None:
    """As bars along the foot, of the model in focus."""
    indexes = [part.models[chart.model.name].get(PSI.name, _UNDEFINED).value for part in periods]
    if np.isnan(indexes).all():
        return
    side = chart.ax.twinx()
    bars = side.bar(range(len(periods)), indexes, 0.6, color="#c9ced6")
    top = max(np.nanmax(indexes), 0.1)
    side.set_ylim(0, 3 * top)
    side.set_yticks([0, float(f"{top:.1g}")])
    side.set_ylabel(PSI.title[0], color=INK, loc="bottom")
    side.set_zorder(chart.ax.get_zorder() - 1)
    chart.ax.patch.set_visible(False)
    low, high = chart.ax.get_ylim()
    chart.ax.set_ylim(low - (high - low) / 2, high)
    chart.side_axes.append(side)
    chart.explain(bars[0], chart.words("plot.psi_of", model=chart.name(chart.model)))
