"""How far probabilities are off as a whole: observed over expected, and Cox's (1958) logistic recalibration."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tallymark.formulas.probabilities import from_scores
from tallymark.kernels.compiling import Array
from tallymark.tallies.scores import Scannable, Span
from tallymark.tallies.sorted_values import Sorted

OUTLINE_POINTS = 512  # of each class in a span. A fit to these starts the fit to all rows a step or two from its end.
SETTLED, MOST_STEPS, LARGEST = 1e-5, 60, 1e3  # A step of this size leaves an error of about its square.


class Fit(NamedTuple):
    value: float = math.nan
    variance: float = math.nan  # Σw²ψ²
    expected_variance: float = math.nan  # what the fit itself expects of that, which is steadier with few positives
    influence: Callable[[Array, Array], Array] | None = None  # of which rows are positive, and their scores


def observed_over_expected(tally: Scannable, offset: float) -> Fit:
    (observed, _), (squares, _) = (tally.totals()[name] for name in ("weight", "squares"))
    expected, first, second = np.sum(tally.scan(partial(_sums_of_probabilities, offset)), axis=0).T
    if not (total := float(expected.sum())):
        return Fit()
    ratio = observed / total
    variance = squares - 2 * ratio * first[0] + ratio * ratio * second.sum()
    steady = ratio * first.sum() - ratio * ratio * second.sum()
    influence = partial(_influence_on_ratio, offset, ratio, total)
    return Fit(ratio, max(variance, 0.0) / total / total, max(steady, 0.0) / total / total, influence)


def _sums_of_probabilities(offset: float, span: Span) -> list[list[float]]:
    sides = [(side, from_scores(side.values, offset).astype(np.float64)) for side in (span.positives, span.negatives)]
    return [
        [side.total("weight", own), side.total("squares", own), side.total("squares", own * own)] for side, own in sides
    ]


def _influence_on_ratio(offset: float, ratio: float, total: float, is_positive: Array, scores: Array) -> Array:
    return (is_positive - ratio * from_scores(scores, offset).astype(np.float64)) / total


def slope(tally: Scannable, offset: float) -> Fit:
    return _recalibrated(tally, offset, 2)


def intercept(tally: Scannable, offset: float) -> Fit:
    """With the slope held at 1."""
    return _recalibrated(tally, offset, 1)


def _uncertain(side: Sorted, offset: float) -> Sorted:
    """Probabilities of 0 and 1 have no log-odds, so their rows are left out."""
    values = from_scores(side.values, offset)
    return side.part(slice(int(values.searchsorted(0, "right")), int(values.searchsorted(1))))


def _logits(scores: Array, offset: float) -> Array:
    odds = from_scores(scores, offset).astype(np.float64)
    return np.log(np.divide(odds, 1 - odds, out=odds), out=odds)


@np.errstate(over="ignore")
def _residuals(line: Array, sign: float | Array, logits: Array) -> Array:
    """The outcome minus its fitted probability. `sign` is 1 for a positive, and -1 for a negative."""
    return sign / (1 + np.exp(sign * (line[0] + line[1] * logits)))


def _sums(line: Array, sign: float, logits: Array, side: Sorted, in_full: bool) -> Array:
    """With each of 1, x and x²: the gradient and the information, and in full the two kinds of squares."""
    residuals = _residuals(line, sign, logits)
    squares = residuals * residuals
    spread, sums = sign * residuals - squares, np.zeros((4, 3))
    terms = [("weight", residuals), ("weight", spread), ("squares", squares), ("squares", spread)]
    for row, (measure, values) in enumerate(terms[: 4 if in_full else 2]):
        weighted = side.times(measure, values)
        assert weighted is not None
        sums[row] = weighted.sum(), (moment := weighted * logits).sum(), np.einsum("i,i->", moment, logits)
    return sums


def _sums_of_span(line: Array, offset: float, span: Span) -> Array:
    sides = ((1.0, _uncertain(span.positives, offset)), (-1.0, _uncertain(span.negatives, offset)))
    return np.add(*(_sums(line, sign, _logits(side.values, offset), side, True) for sign, side in sides))


def _outline(offset: float, span: Span) -> list[Array]:
    """Each class's runs of neighbouring scores, as the middle one and their weight."""
    sides = []
    for side in (_uncertain(span.positives, offset), _uncertain(span.negatives, offset)):
        bounds = np.unique(np.linspace(0, side.size, OUTLINE_POINTS + 1).astype(np.intp))
        measure, middles = side.measure("weight"), side.values[(bounds[1:] + bounds[:-1]) // 2]
        weights = np.diff(bounds) if measure is None or not side.size else np.add.reduceat(measure, bounds[:-1])
        sides.append(np.array([_logits(middles, offset), weights]))
    return sides


def _matrix(sums: Array, free: int) -> Array:
    return np.array([sums[:2], sums[1:]])[:free, :free]


def _solved(sums_at: Callable[[Array], Array], line: Array, free: int) -> tuple[Array, Array] | None:
    """Newton's method, and the sums at its last step. None if a score parts the classes, or never varies."""
    last = np.zeros(free)
    for _ in range(MOST_STEPS):
        sums = sums_at(line)
        information = _matrix(sums[1], free)
        if not np.linalg.det(information) > 1e-12 * np.prod(information.diagonal()) or np.abs(line).max() > LARGEST:
            return None
        step = np.linalg.solve(information, sums[0, :free])
        if (size := np.abs(step).max()) > 1:  # Far from the end, a whole step can overshoot.
            step *= (
                max(min(2 * np.abs(last).max(), size) if step @ last > 0 else np.abs(last).max() / 2 or 1, 1e-3) / size
            )
        line, last = line + np.append(step, [0] * (2 - free)), step
        if size < SETTLED:
            return line, sums
    return None


def _recalibrated(tally: Scannable, offset: float, free: int) -> Fit:
    outlines = [np.hstack(parts) for parts in zip(*tally.scan(partial(_outline, offset)), strict=True)]
    positives, negatives = (weights.sum() for _, weights in outlines)
    if not (positives and negatives):
        return Fit()
    sides = [
        (sign, logits, Sorted(logits, weight=weight))
        for sign, (logits, weight) in zip((1.0, -1.0), outlines, strict=True)
    ]
    start = np.array([math.log(positives / negatives), 0.0] if free == 2 else [0.0, 1.0])
    rough = _solved(lambda line: np.add(*(_sums(line, *side, False) for side in sides)), start, free)
    found = rough and _solved(
        lambda line: np.sum(tally.scan(partial(_sums_of_span, line, offset)), axis=0), rough[0], free
    )
    if not found:
        return Fit()
    line, sums = found
    lever = np.linalg.inv(_matrix(sums[1], free))[-1]
    variance, steady = (float(lever @ _matrix(each, free) @ lever) for each in sums[2:])
    return Fit(float(line[free - 1]), variance, steady, partial(_influence_on_line, offset, line, np.append(lever, 0)))


@np.errstate(all="ignore")
def _influence_on_line(offset: float, line: Array, lever: Array, is_positive: Array, scores: Array) -> Array:
    logits = _logits(scores, offset)
    values = _residuals(line, 2.0 * is_positive - 1, logits) * (lever[0] + lever[1] * logits)
    return np.where(np.isfinite(logits), values, 0.0)
