"""The best of one rate where another meets a limit. The threshold that gives it is itself uncertain."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from tallymark.formulas.best_threshold import best_rate, best_threshold, best_under, counts_at, rate_at_steps
from tallymark.formulas.ranking import counts_at_steps
from tallymark.formulas.rates import Formula, divide
from tallymark.inference.derivative import gradient
from tallymark.inference.intervals import wilson
from tallymark.inference.ranking_influence import Local, Placement
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Counts, Quantity
from tallymark.tallies.scores import Scannable, Span, Totals

TRADE_WINDOW = 1.96  # standard errors, each way


def influence(goal: Formula, limited: Formula, least: float, tally: Scannable) -> Placement:
    """A row moves `goal` at the best threshold, and also moves that threshold by what it does to `limited`.

    How much of the one is traded for the other is read off the curve, over the range that `limited` is uncertain in.
    """
    totals = tally.totals()
    threshold = best_under(goal, limited, least, totals).over(tally).threshold
    if not math.isfinite(threshold):
        return Placement(partial(_by_outcome, math.inf, np.zeros(4)), _centred_already)
    counts, squares = (counts_at(threshold, tally, measure) for measure in ("weight", "squares"))
    of_goal, of_limited = (
        gradient(partial(_of_cells, rate), list(np.array(counts)[:, None]))[:, 0] for rate in (goal, limited)
    )
    size = limited(counts)[1] * (limited(counts)[1] / limited(squares)[1])
    ends = wilson(least, size, TRADE_WINDOW)
    most, fewest = (best_rate(goal, limited, end, tally).over(tally) for end in ends)
    slopes = of_goal + (most - fewest) / (ends[1] - ends[0]) * of_limited
    return Placement(partial(_by_outcome, threshold, slopes), _centred_already)


def _of_cells(rate: Formula, *cells: Quantity) -> Quantity:
    return rate(Counts(*cells))


def _by_outcome(threshold: float, slopes: Array, positives: float, negatives: float, span: Span) -> tuple[Local, Local]:
    is_flagged = span.steps()[0][1:] >= threshold
    tp, fp, fn, tn = slopes.tolist()
    return Local(np.where(is_flagged, tp, fn), 0.0), Local(np.where(is_flagged, fp, tn), 0.0)


def _centred_already(value: float, positives: float, negatives: float) -> Array:
    return np.zeros(2)


def limits(goal: Formula, limited: Formula, least: float, tally: Scannable, critical: float) -> tuple[float, float]:
    """From the best threshold that surely meets the limit to the best one that may meet it."""
    totals = tally.totals()
    objective = partial(rate_at_steps, goal, totals, 0.0)
    low, high = (
        best_threshold(objective, partial(limit_at_steps, limited, totals, critical, end), least).over(tally).value
        for end in (0, 1)
    )
    return max(low, 0.0), max(high, 0.0)


def limit_at_steps(rate: Formula, totals: Totals, critical: float, end: int, span: Span) -> Array:
    """The lower (0) or upper (1) end of Wilson's interval of a rate, at each threshold."""
    weight, squares = (
        rate(counts_at_steps(*span.steps(measure)[1:], *totals[measure])) for measure in ("weight", "squares")
    )
    size = divide((weight[1], squares[1])) * weight[1]
    return wilson(np.clip(divide(weight), 0, 1), size, critical)[end]
