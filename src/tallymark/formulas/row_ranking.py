"""Metrics that rank the labels within each row. Each gives one value per row of a block."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tallymark.formulas.rates import divide
from tallymark.kernels.compiling import Array
from tallymark.kernels.tables import cells_at, count_ahead, count_along, long_way


class Ranked(NamedTuple):
    """Each row's gains from its highest score down, and the ranks, from 0, at which each one's tie starts and stops."""

    gains: Array
    starts: Array
    stops: Array

    def found(self) -> Array:
        """The gain down to the end of each one's tie."""
        running = self.gains.cumsum(axis=1, dtype=np.int64)
        return running if self.stops.ndim == 1 else running.take(cells_at(self.stops - 1, running.shape[1]))

    def total(self, factors: Array) -> Array:
        """Each row's gains times a factor for each rank or each cell, summed."""
        return np.einsum("ij,ij->i" if factors.ndim == 2 else "ij,j->i", self.gains, factors, dtype=np.float64)


def _ranked(gains: Array, scores: Array, share_ties: bool = True) -> Ranked:
    width = scores.shape[1]
    cells, ranks = cells_at(scores.argsort(axis=1)[:, ::-1], width), np.arange(width)
    if share_ties:
        ordered = scores.take(cells).ravel()
        starts_tie = np.append(True, ordered[1:] != ordered[:-1])
        starts_tie[::width] = True
        if not starts_tie.all():
            bounds = np.append(starts_tie, True).nonzero()[0]
            sizes = np.diff(bounds)
            starts = bounds[:-1] % width
            return Ranked(
                gains.take(cells), *(end.repeat(sizes).reshape(-1, width) for end in (starts, starts + sizes))
            )
    return Ranked(gains.take(cells), ranks, ranks + 1)


def _sizes(relevant: Array) -> tuple[Array, Array]:
    """Each row's relevant labels, and its pairs of a relevant and an irrelevant one."""
    count = count_along(long_way(relevant), 1)
    return count, count * (relevant.shape[1] - count)


def average_precision(relevant: Array, scores: Array, undefined: float) -> Array:
    ranked = _ranked(relevant, scores)
    return divide((ranked.total(ranked.found() / ranked.stops), _sizes(relevant)[0]), undefined)


def roc_auc(relevant: Array, scores: Array) -> Array:
    """From the sum of the relevant labels' mid-ranks."""
    ranked, (count, pairs) = _ranked(relevant, scores), _sizes(relevant)
    return divide((pairs - (ranked.total(ranked.starts + ranked.stops) - count * count) / 2, pairs))


def ranking_loss(relevant: Array, scores: Array) -> Array:
    """Ties count as wrongly ordered."""
    ranked = _ranked(relevant, scores)
    return divide((ranked.total(ranked.stops - ranked.found()), _sizes(relevant)[1]), 0.0)


def coverage(relevant: Array, scores: Array) -> Array:
    """How many labels score at least as high as the lowest relevant one."""
    scores = long_way(scores)
    with np.errstate(invalid="ignore"):  # 0 / 0 hides the irrelevant labels, several times faster than np.where.
        lowest = np.fmin.reduce(scores + np.divide(0, long_way(relevant), dtype=scores.dtype), axis=1)
    return count_along(scores >= lowest[:, None], 1)


def discounts_for(labels: int, k: int | None, log_base: float) -> Array:
    ranks = np.arange(1, labels + 1)
    return np.where(ranks <= (k or labels), np.log(log_base) / np.log(ranks + 1), 0.0)


def dcg(discounts: Array, share_ties: bool, gains: Array, scores: Array) -> Array:
    ranked = _ranked(gains, scores, share_ties)
    if ranked.starts.ndim == 1:
        return ranked.total(discounts)
    from_here = np.append(discounts[::-1].cumsum()[::-1], 0.0)
    shared = (from_here.take(ranked.starts) - from_here.take(ranked.stops)) / (ranked.stops - ranked.starts)
    return ranked.total(shared)


def ndcg(discounts: Array, share_ties: bool, gains: Array, scores: Array) -> Array:
    best_first = np.sort(gains, axis=1)
    ideal = np.einsum("ij,j->i", best_first, discounts[::-1].copy())
    return divide((dcg(discounts, share_ties, gains, scores), ideal), 0.0)


def down_to(gain: Callable[..., Array], k: int, gains: Array, scores: Array) -> Array:
    """`dcg` or `ndcg` with their usual options. A `k` of 0 takes every rank."""
    return gain(discounts_for(gains.shape[1], k, 2), True, gains, scores)


def commonest_share(k: int, shares: Array, has_positive: bool) -> float:
    return min(float(np.sort(shares)[-k:].sum()), 1.0)


def in_top(k: int, classes: Array, scores: Array) -> Array:
    """Among equal scores the later column leads."""
    ahead = np.empty(len(classes), np.int64)
    count_ahead(scores, classes, ahead)
    return ahead < k


def hinge(classes: Array, scores: Array) -> Array:
    """`scores` is a table, or for two classes a vector that is positive for class 1."""
    if scores.ndim == 1:
        margins = np.multiply(classes, 2.0, dtype=np.float64)
        margins -= 1
        margins *= scores
    else:
        cells, rivals = cells_at(classes, scores.shape[1]), scores.astype(np.float64)
        margins = rivals.take(cells)
        rivals.put(cells, -np.inf)
        margins -= long_way(rivals).max(axis=1)
    return np.maximum(np.subtract(1, margins, out=margins), 0, out=margins)
