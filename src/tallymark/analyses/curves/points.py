"""A binary model's curve, deciles and histogram, from a few thousand exact points picked during the walk."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from tallymark.analyses.curves.bands import banded, between_edges
from tallymark.analyses.curves.records import Curve, Deciles, Histogram
from tallymark.engine.groups import EVERYTHING
from tallymark.engine.tallies import present
from tallymark.formulas import rates
from tallymark.formulas.ranking import Scan, counts_at_steps, widest_gap
from tallymark.inference.distributions import critical_value
from tallymark.inference.intervals import wilson
from tallymark.records import Array
from tallymark.tallies.scores import Scannable, Span
from tallymark.tasks.cutoff_choice import cost_of
from tallymark.tasks.estimators import fold_groups
from tallymark.tasks.scales import TENTHS
from tallymark.tasks.scoring_model import ScoringModel

_TAIL = np.geomspace(1e-6, 0.02, 60)  # PR, DET and lift curves magnify the ends.
SHARES = np.unique(np.concatenate([np.linspace(0, 1, 401), _TAIL, 1 - _TAIL]))
HISTOGRAM_BINS = 40


class Points(NamedTuple):
    """Falling thresholds, from flagging none to all, with what lies at or above each."""

    threshold: Array
    tp: Array
    fp: Array
    caught: Array  # amounts of the positives
    wasted: Array  # amounts of the negatives


def _edges(model: ScoringModel) -> Array:
    low, high = model.ends
    return np.linspace(low, high, HISTOGRAM_BINS + 1) if low < high else np.array([low - 0.5, high + 0.5])


def points_scan(model: ScoringModel, scores: Scannable | None = None) -> Scan[Points]:
    rule = model.rule
    marks = np.append(_edges(model), [] if model.threshold is None else [model.threshold])
    positives, negatives = (scores or model.scores).totals()["weight"]
    return Scan(partial(_pick, positives, negatives, marks, bool(rule and rule.has_costs)), _join)


def _pick(positives: float, negatives: float, marks: Array, with_amounts: bool, span: Span) -> Array:
    """Both sides of each crossing of a grid line, a decile or a mark, and the span's ends and widest gap."""
    thresholds, tp, fp = span.steps()
    last = len(tp) - 1

    def crossings(running: Array, levels: Array) -> Array:
        return running.searchsorted(
            levels[levels.searchsorted(running[0], "right") : levels.searchsorted(running[-1], "right")]
        )

    found = [crossings(tp, SHARES * positives), crossings(fp, SHARES * negatives)]
    tenths = TENTHS * (positives + negatives)
    if ((tenths > tp[0] + fp[0]) & (tenths <= tp[-1] + fp[-1])).any():
        found.append(crossings(tp + fp, tenths))
        found.append(found[-1] + 1)
    if len(marks := marks[(marks >= thresholds[last]) & (marks <= thresholds[1])]):
        found.append(last + 1 - thresholds[::-1].searchsorted(marks))
    at = np.concatenate([*found, [1, last + 1, widest_gap(positives, negatives, span).step]])
    at = np.unique(np.clip(np.concatenate([at, at - 1]), 1, last))
    amounts = span.steps("amount")[1:] if with_amounts else (tp, fp)
    return np.array([values[at] for values in (thresholds, tp, fp, *amounts)])


def _join(parts: list[Array]) -> Points:
    return Points(*np.hstack([np.array([[np.inf], [0], [0], [0], [0]]), *parts]))


def over_folds(model: ScoringModel) -> Points:
    """Every fold flags the same share of its own rows, so that no score is ranked against another fold's."""
    shares, each = np.union1d(SHARES, TENTHS + 1e-12).clip(0, 1), []
    for own in model.in_groups(fold_groups(model.data, [EVERYTHING])[0]):
        points = points_scan(model, own.scores).over(present(own.scores))
        points.threshold[0], flagged = points.threshold[1], points.tp + points.fp
        each.append([np.interp(shares * flagged[-1], flagged, values) for values in points])
    thresholds, *sums = np.sum(each, axis=0)
    return Points(np.append(np.inf, thresholds[1:] / len(each)), *sums)


def curve(model: ScoringModel, points: Points, inflation: float) -> Curve | None:
    """`inflation` is what clusters multiply a variance by."""
    positives, negatives = points.tp[-1], points.fp[-1]
    if not (positives and negatives):
        return None
    counts, options = counts_at_steps(points.tp, points.fp, positives, negatives), model.data.options
    flagged, tpr, fpr, precision, f1 = (
        rates.divide(rate(counts)) for rate in (rates.flagged, rates.recall, rates.fpr, rates.precision, rates.fbeta)
    )
    low = high = cost = None
    if options.confidence is not None and np.isfinite(inflation):
        squares = model.scores.totals()["squares"]
        sizes = [
            total * (total / square) / inflation for total, square in zip((positives, negatives), squares, strict=True)
        ]
        low, high = _band(np.clip(tpr, 0, 1), np.clip(fpr, 0, 1), sizes, critical_value(options.confidence))
    if options.rule and options.rule.has_costs:
        cost = cost_of(options.rule, points.caught[-1] - points.caught, points.wasted)
    lift = precision / (positives / (positives + negatives))
    widest = int(np.abs(points.tp * negatives - points.fp * positives).argmax())
    return Curve(model.in_own_units(points.threshold), flagged, tpr, fpr, precision, f1, lift, low, high, cost, widest)


def _band(tpr: Array, fpr: Array, sizes: list[float], critical: float) -> tuple[Array, Array]:
    """The uncertainty of TPR, joined with what the uncertainty of FPR does to it along the curve."""
    vertical, sideways = wilson(tpr, sizes[0], critical), wilson(fpr, sizes[1], critical)
    down, up = (
        np.hypot(limit - tpr, np.interp(moved, fpr, tpr) - tpr) for limit, moved in zip(vertical, sideways, strict=True)
    )
    return np.maximum.accumulate(np.maximum(tpr - down, 0)), np.minimum.accumulate(np.minimum(tpr + up, 1)[::-1])[::-1]


def deciles(model: ScoringModel, points: Points) -> Deciles:
    if model.edges is not None:
        return between_edges(model, model.scores, model.edges)
    flagged = points.tp + points.fp
    ends = np.unique(np.concatenate([[0], flagged.searchsorted(TENTHS[:-1] * flagged[-1]), [len(flagged) - 1]]))
    firsts, lasts = ends[:-1] + 1, ends[1:]
    return banded(model, (points.threshold[firsts], points.threshold[lasts]), points.tp[lasts], points.fp[lasts])


def histogram(model: ScoringModel, points: Points) -> Histogram:
    edges = _edges(model)
    at = len(points.threshold) - 1 - points.threshold[::-1].searchsorted(edges)
    at[-1] = 0  # The last bin includes its upper edge.
    positives, negatives = (rates.or_zero((-np.diff(side[at]), side[-1])) for side in (points.tp, points.fp))
    order = slice(None, None, -1 if model.is_lower else 1)
    return Histogram(model.in_own_units(edges)[order], positives[order], negatives[order])
