"""Metrics that rank the labels within each row. Each gives one value per row of a block."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tallymark.formulas.rates import divide, or_zero
from tallymark.kernels.compiling import Array
from tallymark.kernels.tables import cells_at, count_ahead, count_along, long_way


@dataclass(frozen=True)
class Ranked:
    """Each row's gains from its highest score down, and the ranks, from 0, at which each one's tie starts and stops.

    Without ties, the ranks are one row that serves all.
    """

    gains: Array
    starts: Array
    stops: Array

    @property
    def width(self) -> int:
        return self.gains.shape[1]

    @cached_property
    def relevant(self) -> Ranked:
        """With every gain above 0 as 1."""
        return Ranked(self.gains > 0, self.starts, self.stops)

    @cached_property
    def count(self) -> Array:
        """Of each row's gains, if they are all 0 or 1."""
        return np.count_nonzero(self.gains, axis=1)

    def shared(self, factors: Array) -> Array:
        """For each cell, the mean of a factor by rank over the ranks of its tie."""
        if self.starts.ndim == 1:
            return factors
        from_here = np.append(factors[::-1].cumsum()[::-1], 0.0)
        return (from_here.take(self.starts) - from_here.take(self.stops)) / (self.stops - self.starts)

    def above(self) -> Array:
        """The gain before the start of each one's tie."""
        before = self.gains.cumsum(axis=1, dtype=np.int64) - self.gains
        return before if self.starts.ndim == 1 else before.take(cells_at(self.starts, self.width))

    def top(self, k: int) -> Ranked:
        """Without ties, the ranks from k on have no bearing on what is measured above it. A k of 0 keeps all."""
        is_cut = self.starts.ndim == 1 and 0 < k < self.width
        return Ranked(self.gains[:, :k], self.starts[:k], self.stops[:k]) if is_cut else self

    def found(self) -> Array:
        """The gain down to the end of each one's tie."""
        running = self.gains.cumsum(axis=1, dtype=np.int64)
        return running if self.stops.ndim == 1 else running.take(cells_at(self.stops - 1, running.shape[1]))

    def total(self, factors: Array) -> Array:
        """Each row's gains times a factor for each rank or each cell, summed."""
        return np.einsum("ij,ij->i" if factors.ndim == 2 else "ij,j->i", self.gains, factors, dtype=np.float64)


def ranked(gains: Array, scores: Array, share_ties: bool = True) -> Ranked:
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
    """A tie counts as one threshold, as scikit-learn has it."""
    in_order = ranked(relevant, scores)
    return divide((in_order.total(in_order.found() / in_order.stops), _sizes(relevant)[0]), undefined)


def roc_auc(relevant: Array, scores: Array) -> Array:
    return auc_of(ranked(relevant, scores))


def auc_of(in_order: Ranked) -> Array:
    """From the sum of the relevant labels' mid-ranks."""
    relevant = in_order.relevant
    count, ranks = relevant.count, relevant.total(relevant.starts + relevant.stops)
    pairs = count * (relevant.width - count)
    return divide((pairs - (ranks - count * count) / 2, pairs))


def ranking_loss(relevant: Array, scores: Array) -> Array:
    """Ties count as wrongly ordered."""
    in_order = ranked(relevant, scores)
    return divide((in_order.total(in_order.stops - in_order.found()), _sizes(relevant)[1]), 0.0)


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
    return _discounted(discounts, ranked(gains, scores, share_ties))


def ndcg(discounts: Array, share_ties: bool, gains: Array, scores: Array) -> Array:
    return _normalised(discounts, ranked(gains, scores, share_ties))


def _discounted(discounts: Array, in_order: Ranked) -> Array:
    top = in_order.top(int(np.count_nonzero(discounts)))
    return top.total(top.shared(discounts[: top.width]))


def _normalised(discounts: Array, in_order: Ranked) -> Array:
    counted = np.count_nonzero(discounts)
    best_last = np.sort(in_order.gains, axis=1)[:, -counted:]
    ideal = np.einsum("ij,j->i", best_last, discounts[:counted][::-1].copy(), dtype=np.float64)
    return divide((_discounted(discounts, in_order), ideal), 0.0)


# Down to rank k, or with a k of 0 to the end. Tied scores give the expected value over their orders.


def dcg_at(k: int, in_order: Ranked) -> Array:
    return _discounted(discounts_for(in_order.width, k, 2), in_order)


def ndcg_at(k: int, in_order: Ranked) -> Array:
    return _normalised(discounts_for(in_order.width, k, 2), in_order)


def _within(k: int, width: int) -> Array:
    return (np.arange(width) < (k or width)) * 1.0


def precision_at(k: int, in_order: Ranked) -> Array:
    return _discounted(_within(k, in_order.width), in_order.relevant) / k


def recall_at(k: int, in_order: Ranked) -> Array:
    return divide((_discounted(_within(k, in_order.width), in_order.relevant), in_order.relevant.count), 0.0)


def average_precision_at(k: int, in_order: Ranked) -> Array:
    """A relevant item at some place in its tie expects a share of the tie's other relevant items before it."""
    top = in_order.relevant.top(k)
    within = _within(k, top.width)
    reciprocal, above = top.shared(within / np.arange(1, top.width + 1)), top.above()
    precisions = (above + 1) * reciprocal
    if top.starts.ndim > 1:
        others = or_zero((top.found() - above - 1, top.stops - top.starts - 1))
        precisions += others * (top.shared(within) - (top.starts + 1) * reciprocal)
    return divide((top.total(precisions), in_order.relevant.count), 0.0)


def _of_first_relevant(factors: Array, relevant: Ranked) -> Array:
    """The expected factor at the rank of the first relevant item."""
    if relevant.starts.ndim == 1:
        return factors.take(relevant.gains.argmax(axis=1)) * (relevant.count > 0)
    hazards = np.minimum((relevant.found() - relevant.above()) / (relevant.stops - np.arange(relevant.width)), 1)
    hazards[:, 1:] *= np.cumprod(1 - hazards[:, :-1], axis=1)
    return np.einsum("ij,j->i", hazards, factors)


def reciprocal_rank_at(k: int, in_order: Ranked) -> Array:
    return _of_first_relevant(_within(k, in_order.width) / np.arange(1, in_order.width + 1), in_order.relevant)


def hit_at(k: int, in_order: Ranked) -> Array:
    return np.minimum(_of_first_relevant(_within(k, in_order.width), in_order.relevant), 1)


def of_table(of_ranking: Callable[[Ranked], Array], gains: Array, scores: Array) -> Array:
    return of_ranking(ranked(gains, scores))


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
