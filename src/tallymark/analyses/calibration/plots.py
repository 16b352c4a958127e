"""Observed rates against predicted probabilities, on axes that fit them."""

from __future__ import annotations

import numpy as np
from matplotlib.ticker import LogLocator, NullLocator

from tallymark.analyses.calibration import Calibration
from tallymark.catalogue.of_ranks import ECE
from tallymark.catalogue.of_validation import CALIBRATION_SLOPE
from tallymark.display.chart import Chart, percent_ticks

_MOST_BANDS = 3  # more would hide each other
_WIDE_RATIO, _RARE = 15, 0.05  # Small probabilities that span so much are legible only on a log scale.


def calibration(section: Calibration, chart: Chart) -> None:
    each, ax = [section.by_model[model.name] for model in chart.models], chart.ax
    predicted = np.concatenate([own.predicted for own in each])
    top = float(np.nanmax([predicted.max(), *(np.fmax(own.observed, own.high).max() for own in each)]))
    is_log = 0 < _WIDE_RATIO * predicted.min() < predicted.max() and np.median(predicted) < _RARE
    bottom = max(predicted.min() / 3, 1e-5) if is_log else 0.0
    for model, own in zip(chart.models, each, strict=True):
        has_slope = CALIBRATION_SLOPE.name in model.metrics
        quoted = (CALIBRATION_SLOPE.name, chart.words.of(CALIBRATION_SLOPE.caption)) if has_slope else (ECE.name, "ECE")
        x, y = own.predicted.clip(bottom), own.observed.clip(bottom)
        chart.line(
            model, x, y, chart.name_with(model, *quoted), marker=chart.marker(model), markersize=4.5, clip_on=False
        )
        if len(each) <= _MOST_BANDS and len(x) > 1:
            ax.fill_between(x, own.low.clip(bottom), own.high, color=chart.colour(model), alpha=0.18, linewidth=0)
        elif len(x) == 1:
            chart.line(model, x.repeat(2), np.append(own.low, own.high), linestyle="-")
    limits = (bottom, min(1.5 * top, 1.0)) if is_log else (-0.02 * top, 1.05 * top or 1.0)
    chart.guide([bottom, limits[1]], [bottom, limits[1]], chart.words("plot.perfect"))
    ax.set(xscale="log" if is_log else "linear", yscale="log" if is_log else "linear", xlim=limits, ylim=limits)
    for axis in (ax.xaxis, ax.yaxis):
        if is_log:
            axis.set_major_locator(LogLocator(subs=(1, 3) if top / bottom < 1000 else (1,)))
            axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(percent_ticks())
    if section.is_of_confidence:
        chart.finish(*map(chart.words, ("plot.calibration", "plot.confidence", "plot.share_right")))
    else:
        chart.finish(*map(chart.words, ("plot.calibration", "plot.mean_prediction", "plot.observed_rate")))
