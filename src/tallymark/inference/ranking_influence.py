"""The influence of a row on a ranking metric, which depends on its class and on its place in the ranking."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tallymark.formulas import ranking
from tallymark.formulas.ranking import Scan
from tallymark.formulas.rates import or_zero
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.influence import move_precisions
from tallymark.tallies.ordering import sort_with_rows
from tallymark.tallies.score_rows import rows_by_class
from tallymark.tallies.scores import Scannable, Span


class Local(NamedTuple):
    """ψ of one class at each step of a span, up to a constant, and what the span adds to ψ in the spans above it."""

    steps: Array
    carry: float


Rule = Callable[[float, float, Span], tuple[Local, Local]]  # given the class totals: positives, then negatives


class Placement(NamedTuple):
    rule: Rule
    centre: Callable[[float, float, float], Array]  # given the value and the class totals: what centres each class's ψ


def of_auc(positives: float, negatives: float, span: Span) -> tuple[Local, Local]:
    """DeLong's placements, as shortfalls from 1 so that an AUC near 1 keeps its digits."""
    _, tp, fp = span.steps()
    scale = -0.5 / positives / negatives
    outranking, outranked = fp[1:] + fp[:-1], tp[1:] + tp[:-1]
    np.subtract(2 * positives, outranked, out=outranked)
    outranking *= scale
    outranked *= scale
    return Local(outranking, 0.0), Local(outranked, 0.0)


def of_average_precision(positives: float, negatives: float, span: Span) -> tuple[Local, Local]:
    """A row brings its own precision if positive, and moves the precision of every positive at or below it."""
    _, tp, fp = span.steps()
    local = np.empty((2, len(tp) - 1))
    carries = move_precisions(tp, fp, 1 / positives, local)
    return Local(local[0], carries[0]), Local(local[1], carries[1])


def _centre_of_area(best: float, value: float, positives: float, negatives: float) -> Array:
    return (best - value) / np.array([positives, negatives])


def _centre_of_precision(value: float, positives: float, negatives: float) -> Array:
    return np.array([-value / positives, 0.0])


OF_AUC = Placement(of_auc, partial(_centre_of_area, 1.0))
OF_AVERAGE_PRECISION = Placement(of_average_precision, _centre_of_precision)


def of_partial_auc(max_fpr: float, tally: Scannable) -> Placement:
    """A positive adds the false positive rate left above it, and a negative moves the curve by what it has passed."""
    positives, negatives = tally.totals()["weight"]
    height, scale = ranking.tp_at(max_fpr * negatives).over(tally) / positives, ranking.mcclish_scale(max_fpr)

    def centre(value: float, positives: float, negatives: float) -> Array:
        area = (value - 0.5) / scale + max_fpr * max_fpr / 2
        return scale * np.array([-area / positives, (max_fpr * height - area) / negatives])

    return Placement(partial(_up_to, max_fpr, height, scale), centre)


def _up_to(
    limit: float, height: float, scale: float, positives: float, negatives: float, span: Span
) -> tuple[Local, Local]:
    _, tp, fp = span.steps()
    tpr, fpr = tp / positives, fp / negatives
    reached = np.minimum(fpr, limit)
    # A tie that straddles the limit counts for the share of it that lies within.
    within = np.where(fpr[1:] <= limit, 1.0, or_zero((reached[1:] - reached[:-1], fpr[1:] - fpr[:-1])))
    of_positives = within * (limit - (reached[1:] + reached[:-1]) / 2)
    of_negatives = within * (tpr[:-1] + within * (tpr[1:] - tpr[:-1]) / 2 - height)
    return Local(of_positives * (scale / positives), 0.0), Local(of_negatives * (scale / negatives), 0.0)


def moments(rule: Rule, positives: float, negatives: float) -> Scan:
    """For each span and class: Σw², Σw²x and Σw²x² of the local ψ, and what the spans below add to it."""
    return Scan(partial(_span_moments, rule, positives, negatives), _with_carries)


def _span_moments(rule: Rule, positives: float, negatives: float, span: Span) -> list[tuple[float, ...]]:
    sides = zip(rule(positives, negatives, span), span.steps("squares")[1:], strict=True)
    return [(*_step_moments(local.steps, running), local.carry) for local, running in sides]


def _step_moments(values: Array, running: Array) -> tuple[float, float, float]:
    """Σ m, Σ m·x and Σ m·x², where m is what each step adds to `running`."""
    terms = (running[1:] - running[:-1]) * values
    return running[-1] - running[0], terms.sum(), np.einsum("i,i->", terms, values)


def _with_carries(parts: list[list[tuple[float, ...]]]) -> Array:
    table = np.array(parts)
    table[..., 3] = _from_below(table[..., 3])
    return table


def _from_below(carries: Array) -> Array:
    return np.cumsum(carries[::-1], axis=0)[::-1] - carries


def class_variances(table: Array, shift: Array) -> Array:
    """Σw²ψ² of the positives and of the negatives, from `moments`."""
    return np.maximum((table[..., 2] + 2 * shift * table[..., 1] + shift * shift * table[..., 0]).sum(0), 0.0)


def of_rows(tally: Scannable, shifts: dict[Rule, Array], is_positive: Array, scores: Array) -> Array:
    """Every row's ψ, with a column for each rule. `shifts` has what completes the local ψ of each span and class."""
    totals, out = tally.totals()["weight"], np.empty((len(scores), len(shifts)))
    rows = rows_by_class(is_positive, scores)
    whole_row = np.dtype((np.void, out[0].nbytes))  # One write per row, so one cache miss for all rules.

    def spread(span: Span) -> None:
        by_rule = [(rule(*totals, span), shift[span.number]) for rule, shift in shifts.items()]
        for side, running in enumerate(span.steps("rows")[1:]):
            sizes = running[1:] - running[:-1]
            steps = (sizes != 0).nonzero()[0]
            if len(steps) < running[-1] - running[0]:
                steps = steps.repeat(sizes.take(steps).astype(np.intp))
            steps = steps[::-1].copy()  # NumPy indexes much faster with an array that runs forwards.
            values = np.empty((len(steps), len(shifts)))
            for column, (local, shift) in enumerate(by_rule):
                np.add(local[side].steps.take(steps), shift[side], out=values[:, column])
            own = rows[side][len(rows[side]) - round(running[-1]) : len(rows[side]) - round(running[0])]
            out.view(whole_row).ravel()[own] = values.view(whole_row).ravel()

    tally.scan(spread)
    return out


class Ranking(NamedTuple):
    """What it takes to place rows that are not all at hand."""

    tally: Scannable
    shifts: dict[Rule, Array]
    read: Callable[[Rows], tuple[Array, Array]]


def of_some_rows(
    tally: Scannable, shifts: dict[Rule, Array], totals: tuple[float, float], is_positive: Array, scores: Array
) -> Array:
    """`of_rows` for a part of the rows, which find their steps by their scores. `tally` may be one range of scores."""
    out, sides = np.zeros((len(scores), len(shifts))), []
    for members in (is_positive.nonzero()[0], (~is_positive).nonzero()[0]):
        ordered, order = sort_with_rows(scores.take(members))
        sides.append((ordered.astype(np.float64, copy=False), members.take(order)))

    def look_up(span: Span) -> None:
        thresholds = span.steps()[0][:0:-1].copy()
        by_rule = [(rule(*totals, span), shift[span.number]) for rule, shift in shifts.items()]
        for side, (ordered, rows) in enumerate(sides):
            own = slice(ordered.searchsorted(thresholds[0]), ordered.searchsorted(thresholds[-1], "right"))
            steps = len(thresholds) - 1 - thresholds.searchsorted(ordered[own])
            out[rows[own]] = np.column_stack([local[side].steps.take(steps) + shift[side] for local, shift in by_rule])

    tally.scan(look_up)
    return out
