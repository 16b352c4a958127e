"""Rates and cost against the threshold, in the user's own units."""

from __future__ import annotations

from math import isfinite

from tallymark.analyses.curves import Curves
from tallymark.analyses.cutoffs import Cutoffs
from tallymark.analyses.cutoffs.layout import flag_condition
from tallymark.display.chart import GUIDE, Chart, amount_ticks, visible_points
from tallymark.display.palette import INK


def cutoff(section: Cutoffs, chart: Chart) -> None:
    curve, words = chart.report.section(Curves).curves[chart.model.name], chart.words
    for key, values, dashes in (
        ("precision", curve.precision, "-"),
        ("recall", curve.tpr, "--"),
        ("f1", curve.f1, ":"),
    ):
        chart.trace(chart.model, curve.threshold, values, words(key), linestyle=dashes)
    chart.ax.set_ylim(-0.01, 1.02)
    if curve.cost is not None:
        costs = chart.ax.twinx()
        kept = visible_points(curve.threshold, curve.cost)
        chart.explain(costs.plot(curve.threshold[kept], curve.cost[kept], color=INK, linewidth=1.7)[0], words("cost"))
        costs.set_ylabel(words("cost"), color=INK)
        costs.set_ylim(bottom=0)
        costs.yaxis.set_major_formatter(amount_ticks())
        chart.side_axes.append(costs)
        # The legend belongs to the first axes, and the cost must not be drawn across it.
        costs.set_zorder(chart.ax.get_zorder() - 1)
        chart.ax.patch.set_visible(False)
    finish_along_scores(
        chart, "plot.cutoff", "threshold", words.listing([words("precision"), words("recall"), words("f1")])
    )


def finish_along_scores(chart: Chart, title_key: str, x_key: str, y_label: str) -> None:
    chosen, words = chart.report.section(Cutoffs).by_model.get(chart.model.name), chart.words
    if chosen and isfinite(chosen.threshold):
        label = words("plot.cutoff_at", condition=flag_condition(chosen, words))
        chart.explain(chart.ax.axvline(chosen.threshold, **GUIDE), label)
    chart.ax.locator_params(axis="x", nbins=6)
    chart.finish(chart.title_with_model(words(title_key)), words(x_key), y_label)
