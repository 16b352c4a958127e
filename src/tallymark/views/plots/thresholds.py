"""Plots along one model's score, in the user's own units."""

from __future__ import annotations

from math import isfinite

import numpy as np

from tallymark.records import Curve, Histogram
from tallymark.views import formats
from tallymark.views.plots.chart import GREY, GUIDE, INK, Chart, amount_ticks, percent_ticks, visible_points

_MOST_STEPS = 150


def scores(chart: Chart) -> None:
    histogram = _bin_per_step(chart.model.curve) or chart.model.histogram
    assert histogram is not None
    classes = (
        ("plot.positives", histogram.positives, chart.colour(chart.model)),
        ("plot.negatives", histogram.negatives, GREY),
    )
    for key, shares, colour in classes:
        steps = chart.ax.stairs(shares, histogram.edges, fill=True, facecolor=(colour, 0.35))
        steps.set(edgecolor=colour, linewidth=1.2)
        chart.explain(steps, chart.words(key))
    chart.ax.yaxis.set_major_formatter(percent_ticks())
    _finish(chart, "plot.scores", "score", chart.words("plot.class_share"))


def _bin_per_step(curve: Curve | None) -> Histogram | None:
    """For scores in a few even steps, such as points. Bins that hold now one step and now two show false peaks."""
    if curve is None or len(values := curve.threshold[1:]) < 2 or not np.isfinite(values).all():
        return None
    step = np.abs(np.diff(values)).min()
    if not np.ptp(values) <= _MOST_STEPS * step:
        return None
    places = (values - values.min()) / step
    if not np.allclose(places, places.round()):
        return None
    positives, negatives = (np.bincount(places.round().astype(int), np.diff(rate)) for rate in (curve.tpr, curve.fpr))
    return Histogram(values.min() + step * (np.arange(len(positives) + 1) - 0.5), positives, negatives)


def cutoff(chart: Chart) -> None:
    curve, words = chart.model.curve, chart.words
    assert curve is not None
    for key, values, dashes in (
        ("precision", curve.precision, "-"),
        ("recall", curve.tpr, "--"),
        ("f1", curve.f1, ":"),
    ):
        kept = visible_points(curve.threshold, values)
        chart.line(chart.model, curve.threshold[kept], values[kept], words(key), linestyle=dashes)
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
    _finish(chart, "plot.cutoff", "plot.threshold", words.listing([words("precision"), words("recall"), words("f1")]))


def _finish(chart: Chart, title_key: str, x_key: str, y_label: str) -> None:
    chosen, words = chart.model.cutoff, chart.words
    if chosen and isfinite(chosen.threshold):
        label = words("plot.cutoff_at", condition=formats.flag_condition(chosen, words))
        chart.explain(chart.ax.axvline(chosen.threshold, **GUIDE), label)
    chart.ax.locator_params(axis="x", nbins=6)
    chart.finish(chart.title_with_model(words(title_key)), words(x_key), y_label)
