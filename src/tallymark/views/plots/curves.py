"""Curves of a binary score on which several models share the axes."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan
from statistics import NormalDist
from typing import Any

import numpy as np

from tallymark.records import Array, Curve, ModelResult
from tallymark.views import formats
from tallymark.views.plots.chart import Chart, percent_ticks, visible_points

_MOST_BANDS = 3  # more would hide each other
_DOT: dict[str, Any] = {"marker": "o", "markersize": 7, "markeredgecolor": "white", "linestyle": "none", "zorder": 4}
_DET_TICKS = np.array([0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95])
_LEAST_FLAGGED = 0.01  # below this share, lift is noise that would set the scale


def roc(chart: Chart) -> None:
    for model, curve in _curves(chart):
        _trace(chart, model, curve.fpr, curve.tpr, _with_metric(chart, model, "roc_auc"))
        if curve.tpr_low is not None and curve.tpr_high is not None and len(chart.models) <= _MOST_BANDS:
            kept = visible_points(curve.fpr, curve.tpr, cells=100)
            band = curve.fpr[kept], curve.tpr_low[kept], curve.tpr_high[kept]
            chart.ax.fill_between(*band, color=chart.colour(model), alpha=0.18, linewidth=0)
    _mark_cutoffs(chart, "fpr", "tpr")
    chart.guide([0, 1], [0, 1], chart.words("plot.chance"))
    chart.unit_square()
    chart.finish(*map(chart.words, ("plot.roc", "plot.fpr", "plot.tpr")))


def precision_recall(chart: Chart) -> None:
    for model, curve in _curves(chart):
        # Steps, whose area is the average precision; straight lines between points would overstate it.
        precision = np.r_[curve.precision[1:2], curve.precision[1:]]
        label = _with_metric(chart, model, "average_precision", "AP")
        _trace(chart, model, curve.tpr, precision, label, drawstyle="steps-pre")
    _mark_cutoffs(chart, "tpr", "precision")
    rate = chart.report.positive_rate
    chart.guide([0, 1], [rate, rate], chart.words("plot.prevalence", rate=formats.percent(rate)))
    chart.unit_square()
    chart.finish(*map(chart.words, ("plot.precision_recall", "recall", "precision")))


def ks(chart: Chart) -> None:
    """Against the share flagged, which unlike the score is one scale for all models."""
    for model, curve in _curves(chart):
        at = curve.ks_index
        gap = np.array([curve.fpr[at], curve.tpr[at]])
        value, score = formats.Scale(3)(np.ptp(gap)), formats.score(curve.threshold[at])
        label = chart.words("plot.ks_at", model=chart.name(model), value=value, score=score)
        _trace(chart, model, curve.flagged, curve.tpr, label)
        _trace(chart, model, curve.flagged, curve.fpr, linestyle="--", linewidth=1.2)
        chart.line(model, curve.flagged[[at, at]], gap, linewidth=1.2, marker="o", markersize=4)
    chart.explain_style(chart.words("plot.positives"))
    chart.explain_style(chart.words("plot.negatives"), linestyle="--", linewidth=1.2)
    _shares_on_both_axes(chart)
    chart.finish(*map(chart.words, ("plot.ks", "plot.flagged", "plot.class_flagged")))


def det(chart: Chart) -> None:
    for model, curve in _curves(chart):
        _trace(chart, model, _deviate(curve.fpr), _deviate(1 - curve.tpr), chart.name(model))
    chart.guide([-4, 4], [4, -4], chart.words("plot.chance"))
    limits = _deviate(np.array([0.0005, 0.98]))
    for axis in (chart.ax.xaxis, chart.ax.yaxis):
        axis.set_ticks(_deviate(_DET_TICKS), [f"{100 * share:g}%" for share in _DET_TICKS])
    chart.ax.set(xlim=limits, ylim=limits)
    chart.finish(*map(chart.words, ("plot.det", "plot.fpr", "plot.fnr")))


def gain(chart: Chart) -> None:
    for model, curve in _curves(chart):
        _trace(chart, model, curve.flagged, curve.tpr, chart.name(model))
    _mark_cutoffs(chart, "flagged", "tpr")
    chart.guide([0, 1], [0, 1], chart.words("plot.chance"))
    _shares_on_both_axes(chart)
    chart.finish(*map(chart.words, ("plot.gain", "plot.flagged", "plot.captured")))


def lift(chart: Chart) -> None:
    highest = 1.0
    for model, curve in _curves(chart):
        _trace(chart, model, curve.flagged, curve.lift, chart.name(model))
        highest = np.nanmax(curve.lift[curve.flagged >= _LEAST_FLAGGED], initial=highest)
    _mark_cutoffs(chart, "flagged", "lift")
    chart.guide([0, 1], [1, 1], chart.words("plot.chance"))
    chart.ax.set(xlim=(-0.01, 1.01), ylim=(0, 1.15 * highest))
    chart.ax.xaxis.set_major_formatter(percent_ticks())
    chart.finish(*map(chart.words, ("plot.lift", "plot.flagged", "lift")))


def calibration(chart: Chart) -> None:
    for model in chart.models:
        assert model.calibration is not None
        bins = model.calibration
        chart.line(model, bins.predicted, bins.observed, _with_metric(chart, model, "ece", "ECE"))
        # Larger dots hold more rows, so that a nearly empty bin does not draw the eye.
        areas = 10 + 70 * np.sqrt(bins.rows / bins.rows.max())
        chart.ax.scatter(bins.predicted, bins.observed, areas, chart.colour(model), edgecolors="white", zorder=3)
    chart.guide([0, 1], [0, 1], chart.words("plot.perfect"))
    chart.ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    if chart.report.task == "multiclass":
        chart.finish(*map(chart.words, ("plot.calibration", "plot.confidence", "plot.share_right")))
    else:
        chart.finish(*map(chart.words, ("plot.calibration", "plot.mean_prediction", "plot.observed_rate")))


def _curves(chart: Chart) -> Iterator[tuple[ModelResult, Curve]]:
    return ((model, model.curve) for model in chart.models if model.curve)


def _trace(chart: Chart, model: ModelResult, x: Array, y: Array, label: str = "", **style: Any) -> None:
    kept = visible_points(x, y)
    chart.line(model, x[kept], y[kept], label, **style)


def _with_metric(chart: Chart, model: ModelResult, metric: str, title: str = "AUC") -> str:
    estimate, scale = model.metrics.get(metric), formats.Scale(3)
    if estimate is None or isnan(estimate.value):
        return chart.name(model)
    interval = "" if isnan(estimate.low) else f" [{scale(estimate.low)}, {scale(estimate.high)}]"
    return chart.words("reason", subject=chart.name(model), reason=f"{title} {scale(estimate.value)}{interval}")


def _mark_cutoffs(chart: Chart, x: str, y: str) -> None:
    marked = False
    for model, curve in _curves(chart):
        if model.cutoff and model.cutoff.flagged > 0:
            at = [np.abs(curve.flagged - model.cutoff.flagged).argmin()]
            chart.line(model, getattr(curve, x)[at], getattr(curve, y)[at], **_DOT)
            marked = True
    if marked:
        chart.explain_style(chart.words("cutoff"), **_DOT)


def _shares_on_both_axes(chart: Chart) -> None:
    chart.unit_square()
    chart.ax.xaxis.set_major_formatter(percent_ticks())
    chart.ax.yaxis.set_major_formatter(percent_ticks())


def _deviate(shares: Array) -> Array:
    """The normal quantiles of a DET plot's axes. 0 and 1 go just outside the frame instead of to infinity."""
    return np.array([NormalDist().inv_cdf(share) for share in np.clip(shares, 1e-4, 1 - 1e-4)])
