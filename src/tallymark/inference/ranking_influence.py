"""The influence of a row on AUC and average precision, which depends on its class and on its place in the ranking."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tallymark.formulas.ranking import Scan
from tallymark.kernels.compiling import Array
from tallymark.tallies.ordering import gather, sort_with_rows
from tallymark.tallies.scores import Scannable, Span


class Local(NamedTuple):
    """ψ of one class at each step of a span, up to a constant, and what the span adds to ψ in the spans above it."""

    steps: Array
    carry: float


Rule = Callable[[float, float, Span], tuple[Local, Local]]  # given the class totals: positives, then negatives


def of_auc(positives: float, negatives: float, span: Span) -> tuple[Local, Local]:
    """DeLong's placements, as shortfalls from 1 so that an AUC near 1 keeps its digits."""
    _, tp, fp = span.steps()
    scale = -0.5 / positives / negatives
    return Local((fp[1:] + fp[:-1]) * scale, 0.0), Local((2 * positives - tp[1:] - tp[:-1]) * scale, 0.0)


def of_average_precision(positives: float, negatives: float, span: Span) -> tuple[Local, Local]:
    """A row brings its own precision if positive, and moves the precision of every positive at or below it."""
    _, tp, fp = span.steps()
    per_flagged = 1 / (tp[1:] + fp[1:])
    precision = tp[1:] * per_flagged / positives
    gained = (tp[1:] - tp[:-1]) * per_flagged
    lowered, diluted = (np.cumsum(terms[::-1])[::-1] for terms in (gained * precision, gained))
    raised = diluted / positives - lowered
    return Local(precision + raised, raised.item(0)), Local(-lowered, -lowered.item(0))


def constants(rule: Rule, value: float, positives: float, negatives: float) -> Array:
    """What centres each class's ψ."""
    if rule is of_auc:
        return (1 - value) / np.array([positives, negatives])
    return np.array([-value / positives, 0.0])


def moments(rule: Rule, positives: float, negatives: float) -> Scan:
    """For each span and class: Σw², Σw²x and Σw²x² of the local ψ, and what the spans below add to it."""
    return Scan(partial(_span_moments, rule, positives, negatives), _with_carries)


def _span_moments(rule: Rule, positives: float, negatives: float, span: Span) -> list[Any]:
    rows = []
    for local, running in zip(rule(positives, negatives, span), span.steps("squares")[1:], strict=True):
        weighted = (running[1:] - running[:-1]) * local.steps
        rows.append((running[-1] - running[0], weighted.sum(), np.einsum("i,i->", weighted, local.steps), local.carry))
    return rows


def _with_carries(parts: list[Any]) -> Array:
    table = np.array(parts)
    table[..., 3] = _from_below(table[..., 3])
    return table


def _from_below(carries: Array) -> Array:
    return np.cumsum(carries[::-1], axis=0)[::-1] - carries


def class_variances(table: Array, centre: Array) -> Array:
    """Σw²ψ² of the positives and of the negatives, from `moments`."""
    shift = table[..., 3] + centre
    return np.maximum((table[..., 2] + 2 * shift * table[..., 1] + shift * shift * table[..., 0]).sum(0), 0.0)


def places_of_rows(is_positive: Array, scores: Array) -> Array:
    """For each row, twice its step from the top, plus 1 for a negative."""
    ordered, rows = sort_with_rows(scores)
    steps = np.zeros(len(scores), np.int64)
    np.cumsum((ordered[1:] != ordered[:-1])[::-1], out=steps[1:])
    places = np.empty_like(steps)
    places[rows[::-1]] = steps
    places *= 2
    return np.add(places, ~is_positive, out=places)


def of_rows(tally: Scannable, rule: Rule, value: float, places: Array) -> Array:
    totals = tally.totals()["weight"]
    spans = tally.scan(partial(rule, *totals))
    shifts = _from_below(np.array([[local.carry for local in span] for span in spans])) + constants(
        rule, value, *totals
    )
    table, start = np.empty((sum(len(span[0].steps) for span in spans), 2)), 0
    for span, shift in zip(spans, shifts, strict=True):
        stop = start + len(span[0].steps)
        for side in (0, 1):
            np.add(span[side].steps, shift[side], out=table[start:stop, side])
        start = stop
    return gather(table.ravel(), places)
