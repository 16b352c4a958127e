"""Curves of a binary score, on which several models share the axes, and its distribution."""

from __future__ import annotations

from statistics import NormalDist
from typing import Any

import numpy as np

from tallymark.analyses.curves import Curves
from tallymark.analyses.curves.records import Curve, Histogram
from tallymark.analyses.cutoffs import Cutoffs
from tallymark.analyses.cutoffs.plots import finish_along_scores
from tallymark.analyses.cutoffs.records import Cutoff
from tallymark.catalogue.of_ranks import AVERAGE_PRECISION, ROC_AUC
from tallymark.display import formats
from tallymark.display.chart import Chart, percent_ticks, visible_points
from tallymark.display.palette import GREY
from tallymark.records import Array, ModelResult

_MOST_BANDS = 3  # more would hide each other
_DOT: dict[str, Any] = {"marker": "o", "markersize": 7, "markeredgecolor": "white", "linestyle": "none", "zorder": 4}
_DET_TICKS = np.array([0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95])
_MOST_STEPS = 150
_LEAST_FLAGGED = 0.01  # below this share, lift is noise that would set the scale


def roc(section: Curves, chart: Chart) -> None:
    for model, curve in _curves(section, chart):
        chart.trace(model, curve.fpr, curve.tpr, chart.name_with(model, ROC_AUC.name, "AUC"))
        if curve.tpr_low is not None and curve.tpr_high is not None and len(chart.models) <= _MOST_BANDS:
            kept = visible_points(curve.fpr, curve.tpr, cells=100)
            band = curve.fpr[kept], curve.tpr_low[kept], curve.tpr_high[kept]
            chart.ax.fill_between(*band, color=chart.colour(model), alpha=0.18, linewidth=0)
    _mark_cutoffs(section, chart, "fpr", "tpr")
    chart.guide([0, 1], [0, 1], chart.words("plot.chance"))
    chart.unit_square()
    chart.finish(*map(chart.words, ("plot.roc", "plot.fpr", "plot.tpr")))


def precision_recall(section: Curves, chart: Chart) -> None:
    for model, curve in _curves(section, chart):
        # Steps, whose area is the average precision; straight lines between points would overstate it.
        precision = np.r_[curve.precision[1:2], curve.precision[1:]]
        label = chart.name_with(model, AVERAGE_PRECISION.name, "AP")
        chart.trace(model, curve.tpr, precision, label, drawstyle="steps-pre")
    _mark_cutoffs(section, chart, "tpr", "precision")
    rate = chart.report.positive_rate
    chart.guide([0, 1], [rate, rate], chart.words("plot.prevalence", rate=formats.percent(rate)))
    chart.unit_square()
    chart.finish(*map(chart.words, ("plot.precision_recall", "recall", "precision")))


def ks(section: Curves, chart: Chart) -> None:
    """Against the share flagged, which unlike the score is one scale for all models."""
    for model, curve in _curves(section, chart):
        at = curve.ks_index
        gap = np.array([curve.fpr[at], curve.tpr[at]])
        value, score = formats.Scale(3)(np.ptp(gap)), formats.score(curve.threshold[at])
        label = chart.words("plot.ks_at", model=chart.name(model), value=value, score=score)
        chart.trace(model, curve.flagged, curve.tpr, label)
        chart.trace(model, curve.flagged, curve.fpr, linewidth=0.8)
        chart.line(model, curve.flagged[[at, at]], gap, linewidth=1.2, marker="o", markersize=4)
    chart.explain_style(chart.words("plot.positives"), linewidth=1.7)
    chart.explain_style(chart.words("plot.negatives"), linewidth=0.8)
    _shares_on_both_axes(chart)
    chart.finish(*map(chart.words, ("plot.ks", "plot.flagged", "plot.class_flagged")))


def det(section: Curves, chart: Chart) -> None:
    for model, curve in _curves(section, chart):
        chart.trace(model, _deviate(curve.fpr), _deviate(1 - curve.tpr), chart.name(model))
    chart.guide([-4, 4], [4, -4], chart.words("plot.chance"))
    limits = _deviate(np.array([0.0005, 0.98]))
    for axis in (chart.ax.xaxis, chart.ax.yaxis):
        axis.set_ticks(_deviate(_DET_TICKS), [f"{100 * share:g}%" for share in _DET_TICKS])
    chart.ax.set(xlim=limits, ylim=limits)
    chart.finish(*map(chart.words, ("plot.det", "plot.fpr", "plot.fnr")))


def gain(section: Curves, chart: Chart) -> None:
    for model, curve in _curves(section, chart):
        chart.trace(model, curve.flagged, curve.tpr, chart.name(model))
    _mark_cutoffs(section, chart, "flagged", "tpr")
    chart.guide([0, 1], [0, 1], chart.words("plot.chance"))
    _shares_on_both_axes(chart)
    chart.finish(*map(chart.words, ("plot.gain", "plot.flagged", "plot.captured")))


def lift(section: Curves, chart: Chart) -> None:
    highest = 1.0
    for model, curve in _curves(section, chart):
        chart.trace(model, curve.flagged, curve.lift, chart.name(model))
        highest = np.nanmax(curve.lift[curve.flagged >= _LEAST_FLAGGED], initial=highest)
    _mark_cutoffs(section, chart, "flagged", "lift")
    chart.guide([0, 1], [1, 1], chart.words("plot.chance"))
    chart.ax.set(xlim=(-0.01, 1.01), ylim=(0, 1.15 * highest))
    chart.ax.xaxis.set_major_formatter(percent_ticks())
    chart.finish(*map(chart.words, ("plot.lift", "plot.flagged", "lift")))


def tradeoff(section: Curves, chart: Chart) -> None:
    """Rows that are not flagged are accepted."""
    rate, cutoffs, marked = chart.report.positive_rate, chart.report.section(Cutoffs).by_model, False
    for model, curve in _curves(section, chart):
        shown = curve.flagged <= 1 - _LEAST_FLAGGED
        accepted = 1 - curve.flagged[shown]
        risk = rate * (1 - curve.tpr[shown]) / accepted
        chart.trace(model, accepted, risk, chart.name(model))
        if (cutoff := cutoffs.get(model.name)) and cutoff.flagged > 0:
            at = [_place_of(cutoff, curve.threshold[shown])]
            chart.line(model, accepted[at], risk[at], **_DOT)
            marked = True
    if marked:
        chart.explain_style(chart.words("cutoff"), **_DOT)
    chart.guide([0, 1], [rate, rate], chart.words("plot.chance"))
    chart.ax.set(xlim=(-0.01, 1.01), ylim=(0, None))
    chart.ax.xaxis.set_major_formatter(percent_ticks())
    chart.ax.yaxis.set_major_formatter(percent_ticks())
    chart.finish(*map(chart.words, ("plot.tradeoff", "plot.accepted", "plot.rate_accepted")))


def scores(section: Curves, chart: Chart) -> None:
    histogram = _bin_per_step(section.curves.get(chart.model.name)) or section.histograms[chart.model.name]
    classes = (
        ("plot.positives", histogram.positives, chart.colour(chart.model)),
        ("plot.negatives", histogram.negatives, GREY),
    )
    for key, shares, colour in classes:
        steps = chart.ax.stairs(shares, histogram.edges, fill=True, facecolor=(colour, 0.35))
        steps.set(edgecolor=colour, linewidth=1.2, linestyle="--" if colour == GREY else "-")
        chart.explain(steps, chart.words(key))
    chart.ax.yaxis.set_major_formatter(percent_ticks())
    finish_along_scores(chart, "plot.scores", "score", chart.words("plot.class_share"))


def _bin_per_step(curve: Curve | None) -> Histogram | None:
    """For scores in a few even steps, such as points. Bins that hold now one step and now two show false peaks."""
    if curve is None or len(values := curve.threshold[1:]) < 2 or not np.isfinite(values).all():
        return None
    step = np.abs(np.diff(values)).min()
    if not 0 < np.ptp(values) <= _MOST_STEPS * step:
        return None
    places = (values - values.min()) / step
    if not np.allclose(places, places.round()):
        return None
    positives, negatives = (np.bincount(places.round().astype(int), np.diff(rate)) for rate in (curve.tpr, curve.fpr))
    return Histogram(values.min() + step * (np.arange(len(positives) + 1) - 0.5), positives, negatives)


def _curves(section: Curves, chart: Chart) -> list[tuple[ModelResult, Curve]]:
    return [(model, section.curves[model.name]) for model in chart.models]


def _mark_cutoffs(section: Curves, chart: Chart, x: str, y: str) -> None:
    cutoffs, marked = chart.report.section(Cutoffs).by_model, False
    for model, curve in _curves(section, chart):
        if (cutoff := cutoffs.get(model.name)) and cutoff.flagged > 0:
            at = [_place_of(cutoff, curve.threshold)]
            chart.line(model, getattr(curve, x)[at], getattr(curve, y)[at], **_DOT)
            marked = True
    if marked:
        chart.explain_style(chart.words("cutoff"), **_DOT)


def _place_of(cutoff: Cutoff, thresholds: Array) -> int:
    """The last point that it flags."""
    is_flagged = thresholds <= cutoff.threshold if cutoff.lower_is_positive else thresholds >= cutoff.threshold
    return max(int(np.count_nonzero(is_flagged)) - 1, 0)


def _shares_on_both_axes(chart: Chart) -> None:
    chart.unit_square()
    chart.ax.xaxis.set_major_formatter(percent_ticks())
    chart.ax.yaxis.set_major_formatter(percent_ticks())


def _deviate(shares: Array) -> Array:
    """The normal quantiles of a DET plot's axes. 0 and 1 go just outside the frame instead of to infinity."""
    return np.array([NormalDist().inv_cdf(share) for share in np.clip(shares, 1e-4, 1 - 1e-4)])
