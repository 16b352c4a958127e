"""The threshold at which something is highest, among those that meet a constraint."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tallymark.formulas.ranking import Scan, counts_at_steps, outcomes_at
from tallymark.formulas.rates import Formula, divide, specificity
from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Counts
from tallymark.tallies.scores import Scannable, Span, Totals

# Optima this close are equal, and the one that flags fewer rows wins. Otherwise the rounding of weighted sums,
# which depends on the order of the rows, would choose.
TIE = 1e-12

AtSteps = Callable[[Span], Array]


class Optimum(NamedTuple):
    value: float  # -inf if the constraint cannot be met
    threshold: float  # and then NaN
    closest: float  # the highest that the constrained quantity gets


def best_threshold(objective: AtSteps, constrained: AtSteps | None = None, least: float = -math.inf) -> Scan[Optimum]:
    """Flagging no row is among the choices, as an infinite threshold."""
    return Scan(partial(_best_in_span, objective, constrained, least), _first_best)


def _best_in_span(objective: AtSteps, constrained: AtSteps | None, least: float, span: Span) -> Optimum:
    values, closest = objective(span), -math.inf
    if constrained is not None:
        reached = constrained(span)
        values[~(reached >= least - TIE)] = -np.inf
        closest = np.fmax.reduce(reached, initial=-np.inf)
    if any(span.above["rows"]):
        values[0] = -np.inf  # Entry 0 is "flag none" only in the first span; later it repeats the span above.
    best = values.max()
    return Optimum(float(best), float(span.steps()[0][(values >= _tied_with(best)).argmax()]), float(closest))


def _tied_with(best: float) -> float:
    return best - TIE * max(abs(best), 1.0)


def _first_best(parts: list[Optimum]) -> Optimum:
    best = max(part.value for part in parts)
    threshold = next(part.threshold for part in parts if part.value >= _tied_with(best))
    return Optimum(best, threshold if best > -math.inf else math.nan, max(part.closest for part in parts))


def rate_at_steps(formula: Formula, totals: Totals, undefined: float, span: Span) -> Array:
    _, tp, fp = span.steps()
    return divide(formula(counts_at_steps(tp, fp, *totals["weight"])), undefined)


def best_under(goal: Formula, limited: Formula, least: float, totals: Totals) -> Scan[Optimum]:
    return best_threshold(
        partial(rate_at_steps, goal, totals, 0.0), partial(rate_at_steps, limited, totals, math.nan), least
    )


def best_rate(goal: Formula, limited: Formula, least: float, tally: Scannable) -> Scan[float]:
    """The highest `goal` where `limited` is at least `least`: 0 if it never is, and NaN for lack of a class."""
    totals = tally.totals()
    is_defined = totals["weight"][0] and (totals["weight"][1] or specificity not in (goal, limited))
    scan = best_under(goal, limited, least, totals)
    return Scan(scan.part, lambda parts: max(scan.finish(parts).value, 0.0) if is_defined else math.nan)


def counts_at(threshold: float, tally: Scannable, measure: str = "weight") -> Counts:
    tn, fp, fn, tp = outcomes_at(threshold).over(tally)[measure]
    return Counts(tp, fp, fn, tn)
