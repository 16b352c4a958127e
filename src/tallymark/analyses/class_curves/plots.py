"""A curve for each class, and their mean. Of many classes, only the weakest are named."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.collections import LineCollection

from tallymark.analyses.class_curves import ClassCurve, ClassCurves
from tallymark.display import formats
from tallymark.display.chart import DASHES, Chart, percent_ticks, visible_points
from tallymark.display.palette import INK, PALETTE
from tallymark.records import Array

Line = tuple[Array, Array]

_MOST_NAMED, _WEAKEST, _MOST_FAINT = 6, 3, 100
_GRID = np.linspace(0, 1, 201)


def roc(section: ClassCurves, chart: Chart) -> None:
    curves = section.by_model[chart.model.name]
    lines = [(own.fp / own.fp[-1], own.tp / own.tp[-1]) for own in curves]
    mean = np.mean([np.interp(_GRID, *line) for line in lines], axis=0)
    _draw(chart, curves, lines, (np.append(0, _GRID), np.append(0, mean)), lambda own: own.roc_auc, "AUC")
    chart.guide([0, 1], [0, 1], chart.words("plot.chance"))
    _finish(chart, "plot.roc", "plot.fpr", "plot.tpr")


def precision_recall(section: ClassCurves, chart: Chart) -> None:
    """In steps, whose area is the average precision."""
    curves = section.by_model[chart.model.name]
    points = [(own.tp[1:] / own.tp[-1], own.tp[1:] / (own.tp + own.fp)[1:]) for own in curves]
    lines = [(np.append(0, recall).repeat(2)[1:-1], precision.repeat(2)) for recall, precision in points]
    mean = np.mean([precision[recall.searchsorted(_GRID[1:] - 1e-12)] for recall, precision in points], axis=0)
    _draw(chart, curves, lines, (_GRID[1:], mean), lambda own: own.average_precision, "AP")
    _finish(chart, "plot.precision_recall", "recall", "precision")


def calibration(section: ClassCurves, chart: Chart) -> None:
    curves = section.by_model[chart.model.name]
    each = [own.calibration for own in curves if own.calibration]
    lines, grid = [(own.predicted, own.observed) for own in each], _GRID[::10]
    heights = np.array([np.interp(grid, *line, left=np.nan, right=np.nan) for line in lines])
    is_shown = np.count_nonzero(~np.isnan(heights), axis=0) >= len(lines) / 2  # where most classes have such scores
    errors = {
        id(own): np.average(np.abs(rates.observed - rates.predicted), weights=rates.rows)
        for own, rates in zip(curves, each, strict=True)
    }
    _draw(
        chart,
        curves,
        lines,
        (grid[is_shown], np.nanmean(heights[:, is_shown], axis=0)),
        lambda own: -errors[id(own)],
        "",
    )
    chart.guide([0, 1], [0, 1], chart.words("plot.perfect"))
    chart.ax.xaxis.set_major_formatter(percent_ticks())
    chart.ax.yaxis.set_major_formatter(percent_ticks())
    _finish(chart, "plot.calibration", "plot.mean_prediction", "plot.observed_rate")
    if (top := max(float(np.max(line)) for line in lines)) < 0.8:  # Among many classes, none is often likely.
        chart.ax.set(xlim=(0, 1.1 * top), ylim=(0, 1.1 * top))


def _draw(
    chart: Chart,
    curves: Sequence[ClassCurve],
    lines: Sequence[Line],
    mean: Line,
    merit: Callable[[ClassCurve], float],
    title: str,
) -> None:
    """With a `title`, the legend quotes each one's merit."""
    words, merits = chart.words, np.array([merit(own) for own in curves])

    def entry(name: str, value: float) -> str:
        return words("reason", subject=name, reason=f"{title} {formats.Scale(3)(value)}") if title else name

    order = merits.argsort(kind="stable")
    named, faint = (np.sort(order), order[:0]) if len(curves) <= _MOST_NAMED else (order[:_WEAKEST], order[_WEAKEST:])
    for place, (at, name) in enumerate(zip(named, words.names([curves[at].label for at in named], 20), strict=True)):
        (line,) = chart.ax.plot(
            *_thinned(lines[at], 200).T, color=PALETTE[place], linestyle=DASHES[place], linewidth=1.4
        )
        chart.explain(line, entry(name, merits[at]))
    if len(faint):
        shown = [_thinned(lines[at], 12) for at in faint[:: len(faint) // _MOST_FAINT + 1]]
        chart.ax.add_collection(LineCollection(shown, colors="#c3c9d2", linewidths=0.6, zorder=1.7))
        chart.explain_style(words("plot.other_classes", count=formats.count(len(faint))), linewidth=0.6)
    chart.explain(
        chart.ax.plot(*mean, color=INK, linewidth=2.4, zorder=1.9)[0], entry(words("plot.macro"), merits.mean())
    )


def _thinned(line: Line, cells: int) -> Array:
    return np.column_stack(line)[visible_points(*line, cells)]


def _finish(chart: Chart, title: str, x: str, y: str) -> None:
    chart.unit_square()
    chart.finish(chart.title_with_model(chart.words(title)), chart.words(x), chart.words(y))
