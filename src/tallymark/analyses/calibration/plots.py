"""Observed rates against predicted probabilities."""

from __future__ import annotations

import numpy as np

from tallymark.analyses.calibration import Calibration
from tallymark.catalogue.of_ranks import ECE
from tallymark.display.chart import Chart


def calibration(section: Calibration, chart: Chart) -> None:
    for model in chart.models:
        bins = section.by_model[model.name]
        chart.line(model, bins.predicted, bins.observed, chart.name_with(model, ECE.name, "ECE"))
        # Larger dots hold more rows, so that a nearly empty bin does not draw the eye.
        areas = 10 + 70 * np.sqrt(bins.rows / bins.rows.max())
        chart.ax.scatter(bins.predicted, bins.observed, areas, chart.colour(model), edgecolors="white", zorder=3)
    chart.guide([0, 1], [0, 1], chart.words("plot.perfect"))
    chart.ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    if section.is_of_confidence:
        chart.finish(*map(chart.words, ("plot.calibration", "plot.confidence", "plot.share_right")))
    else:
        chart.finish(*map(chart.words, ("plot.calibration", "plot.mean_prediction", "plot.observed_rate")))
