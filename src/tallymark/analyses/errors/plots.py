"""Plots of a regression's points. Many points become a density."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba
from matplotlib.ticker import LogLocator, NullLocator

from tallymark.analyses.errors import Errors
from tallymark.display import formats
from tallymark.display.chart import GUIDE, Chart, amount_ticks
from tallymark.display.palette import INK
from tallymark.records import Array

_MOST_DOTS = 2000
_CELLS = 60
_OVER_THE_POINTS: dict[str, Any] = {**GUIDE, "color": INK, "zorder": 3}

Span = tuple[float, float]


def residuals(section: Errors, chart: Chart) -> None:
    truth, pred = _points(section, chart)
    errors = truth - pred
    _scatter(chart, pred, errors, _span(pred), _span(np.r_[errors, 0]))
    chart.explain(chart.ax.axhline(0, **_OVER_THE_POINTS), chart.words("plot.perfect"))
    _finish(chart, "plot.residuals", "plot.predicted", "plot.residual")


def predicted_vs_actual(section: Errors, chart: Chart) -> None:
    truth, pred = _points(section, chart)
    span = _span(np.r_[truth, pred])
    _scatter(chart, truth, pred, span, span)
    chart.explain(chart.ax.plot(span, span, **_OVER_THE_POINTS)[0], chart.words("plot.perfect"))
    _finish(chart, "plot.predicted_vs_actual", "plot.actual", "plot.predicted")


def _points(section: Errors, chart: Chart) -> tuple[Array, Array]:
    sample = section.points[chart.model.name]
    if sample.size < sample.total:
        note = chart.words("plot.sample", shown=formats.count(sample.size), total=formats.count(sample.total))
        chart.explain_style(note, linestyle="none")
    if outputs := section.outputs.get(chart.model.name):
        chart.explain_style(chart.words("plot.outputs", count=len(outputs)), linestyle="none")
    return sample.points[0], sample.points[1]


def _span(values: Array) -> Span:
    low, high = float(values.min()), float(values.max())
    margin = max(0.04 * (high - low), 1e-9 * abs(high)) if high > low else max(0.04 * abs(high), 0.5)
    return low - margin, high + margin


def _scatter(chart: Chart, x: Array, y: Array, x_span: Span, y_span: Span) -> None:
    ax, colour = chart.ax, chart.colour(chart.model)
    if len(x) <= _MOST_DOTS:
        many = len(x) > 200
        ax.scatter(x, y, 10 if many else 22, colour, alpha=0.45 if many else 0.75, linewidths=0, rasterized=many)
    else:
        counts = np.histogram2d(y, x, _CELLS, (y_span, x_span))[0]
        # The scale starts well above white, so that a lone outlier still shows.
        shades = LinearSegmentedColormap.from_list("density", [to_rgba(colour, 0.3), to_rgba(colour), to_rgba(INK)])
        image = ax.imshow(
            np.ma.masked_equal(counts, 0),
            shades,
            LogNorm(1, max(counts.max(), 10)),
            aspect="auto",
            interpolation="none",
            origin="lower",
            extent=(*x_span, *y_span),
            zorder=2,
        )
        bar = ax.figure.colorbar(image, ax=ax, ticks=LogLocator(), format=amount_ticks(), aspect=30, pad=0.03)
        bar.ax.yaxis.set_minor_locator(NullLocator())
        bar.set_label(chart.words("plot.points"), color=INK)
        chart.side_axes.append(bar.ax)
    ax.set(xlim=x_span, ylim=y_span)


def _finish(chart: Chart, title_key: str, x_key: str, y_key: str) -> None:
    chart.ax.locator_params(nbins=5)
    chart.finish(chart.title_with_model(chart.words(title_key)), chart.words(x_key), chart.words(y_key))
