"""The decision curve."""

from __future__ import annotations

import numpy as np

from tallymark.analyses.decision_curve import DecisionCurve
from tallymark.analyses.decision_curve.benefit import RISKS
from tallymark.display.chart import Chart, percent_ticks
from tallymark.display.palette import GREY
from tallymark.formulas.probabilities import net_benefit

_MOST_BANDS = 3  # more would hide each other
_NEGLIGIBLE = 0.02  # of the most that can be gained


def decision_curve(section: DecisionCurve, chart: Chart) -> None:
    """Up to a little beyond the last risk at which some model gains anything to speak of."""
    rate, curves = chart.report.positive_rate, [section.curves[model.name] for model in chart.models]
    is_useful = np.max([curve.value for curve in curves], axis=0) > _NEGLIGIBLE * rate
    last = min(1.25 * max(RISKS[is_useful].max(initial=0), 1.5 * rate, 10 * RISKS[0]), 1.0)
    shown = slice(RISKS.searchsorted(last) + 1)
    for model, curve in zip(chart.models, curves, strict=True):
        chart.trace(model, RISKS[shown], curve.value[shown], chart.name(model))
        if curve.low is not None and curve.high is not None and len(curves) <= _MOST_BANDS:
            band = RISKS[shown], curve.low[shown], curve.high[shown]
            chart.ax.fill_between(*band, color=chart.colour(model), alpha=0.18, linewidth=0)
    chart.guide(RISKS[shown], net_benefit(RISKS[shown], rate, 1 - rate), chart.words("plot.act_on_all"))
    chart.explain(chart.ax.axhline(0, color=GREY, linewidth=1, zorder=1.8), chart.words("plot.act_on_none"))
    height = rate or 0.01
    chart.ax.set(xlim=(0, last), ylim=(-0.2 * height, 1.15 * height))
    chart.ax.xaxis.set_major_formatter(percent_ticks())
    chart.finish(*map(chart.words, ("plot.decision_curve", "plot.risk", "net_benefit")))
