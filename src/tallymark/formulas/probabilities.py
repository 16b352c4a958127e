"""Losses and calibration of predicted probabilities."""

from __future__ import annotations

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from tallymark.formulas.ranking import Scan
from tallymark.kernels.compiling import Array
from tallymark.kernels.tables import cells_at
from tallymark.tallies.counts import Quantity
from tallymark.tallies.scores import Span
from tallymark.tallies.sorted_values import Sorted

EPSILON = float(np.finfo(np.float64).eps)


def log_loss(of_truth: Array, clip: float = EPSILON) -> Array:
    """Each row's loss, from the probability that it gave its true class. Overwrites its argument."""
    np.minimum(np.maximum(of_truth, clip, out=of_truth), 1 - clip, out=of_truth)
    return np.negative(np.log(of_truth, out=of_truth), out=of_truth)


def binary_of_truth(is_positive: bool | Array, probability: Array) -> Array:
    """p for positives and 1 - p for negatives."""
    if isinstance(is_positive, bool):
        return probability.astype(np.float64) if is_positive else np.subtract(1.0, probability, dtype=np.float64)
    of_truth = np.subtract(np.logical_not(is_positive), probability, dtype=np.float64)
    return np.abs(of_truth, out=of_truth)


def binary_brier(is_positive: bool | Array, probability: Array) -> Array:
    miss = np.subtract(is_positive, probability, dtype=np.float64)
    return np.multiply(miss, miss, out=miss)


def from_scores(scores: Array, offset: float) -> Array:
    """`offset` is 1 where a low score meant positive: the score is then held as -s, and the probability is 1 - s."""
    return np.add(scores, offset, dtype=scores.dtype) if offset else scores


def net_benefit(threshold: Quantity, tp: Quantity, fp: Quantity) -> Quantity:
    """Whoever acts from this probability on rates a false alarm at its odds (Vickers and Elkin 2006)."""
    return tp - fp * (threshold / (1 - threshold))


def net_benefits(threshold: float, is_positive: Array, given: Array) -> Array:
    """Of each row. A probability that was written as the threshold counts, however it has been rounded since."""
    is_flagged = given >= np.float64(least_flagged(threshold, given.dtype))
    return net_benefit(threshold, is_flagged & is_positive, is_flagged & ~is_positive)


def least_flagged(threshold: Quantity, dtype: np.dtype) -> Quantity:
    return threshold - float(np.finfo(dtype).eps) / 2


def net_benefit_of_shares(threshold: float, shares: Array, has_positive: bool) -> float:
    """The better of acting on everyone and on no one."""
    return max(float(net_benefit(threshold, shares[1], shares[0])), 0.0)


def log_losses(truth: Array, given: Array, clip: float | None = None) -> Array:
    """`truth` says which rows are positive, or for a table has each row's column. The dtype sets the clip."""
    of_truth = binary_of_truth(truth, given) if given.ndim == 1 else table_of_truth(truth, given)
    return log_loss(of_truth, clip or (float(np.finfo(given.dtype).eps) if given.dtype.kind == "f" else EPSILON))


def brier_losses(truth: Array, given: Array) -> Array:
    return binary_brier(truth, given) if given.ndim == 1 else table_brier(truth, given)


def worst_brier(lowest: Array) -> Array:
    return 2 * (1 - lowest) ** 2


def class_shares(truth: Array, given: Array, weight: Array | None) -> float | Array:
    """The best constant probabilities, in the form of those given."""
    totals = np.bincount(truth, weight, 2 if given.ndim == 1 else given.shape[1])
    return totals[1] / totals.sum() if given.ndim == 1 else totals / totals.sum()


def log_loss_of_shares(shares: Array, has_positive: bool) -> float:
    return trivial_log_loss(shares)


def brier_of_shares(shares: Array, has_positive: bool) -> float:
    return trivial_brier(shares) / (2 if has_positive else 1)


def table_of_truth(classes: Array, table: Array) -> Array:
    """The probability that each row gives its true class."""
    return table.take(cells_at(classes, table.shape[1])).astype(np.float64, copy=False)


def table_brier(classes: Array, table: Array) -> Array:
    misses = table.astype(np.float64, order="C")
    np.subtract.at(misses.ravel(), cells_at(classes, table.shape[1]), 1.0)
    return np.einsum("ij,ij->i", misses, misses)


def sum_gap(table: Array) -> float:
    """How far a row's sum gets from 1."""
    sums = np.einsum("ij->i", table, dtype=np.float64)
    return float(max(sums.max() - 1, 1 - sums.min()))


def trivial_log_loss(shares: Array, clip: float = EPSILON) -> float:
    """The loss of always predicting the class shares."""
    return float((shares * log_loss(shares.copy(), clip)).sum())


def trivial_brier(shares: Array) -> float:
    """Summed over the classes, so twice the binary convention."""
    return float((shares * (1 - shares)).sum())


class Bins(NamedTuple):
    """Per bin of probability: rows, Σw, Σw of the positives, Σw·p, Σw²·p(1 - p), and Σw²."""

    rows: Array
    weight: Array
    observed: Array
    predicted: Array
    variance: Array
    squares: Array

    def calibration_error(self) -> float:
        return float(np.abs(self.observed - self.predicted).sum() / self.weight.sum())


def equal_width_edges(count: int) -> Array:
    """The inner edges."""
    return np.linspace(0.0, 1.0, count + 1)[1:-1]


def bins(inner_edges: Array, offset: float = 0.0) -> Scan[Bins]:
    """A probability on an edge belongs to the bin below. See `from_scores` for `offset`."""
    return Scan(partial(_bin_span, inner_edges, offset), lambda parts: Bins(*reduce(np.add, parts)))


def _bin_span(inner_edges: Array, offset: float, span: Span) -> Array:
    positives, negatives = (_bin_side(inner_edges, offset, side) for side in (span.positives, span.negatives))
    rows, weight, predicted, variance, squares = positives + negatives
    return np.array(Bins(rows, weight, positives[1], predicted, variance, squares))


def _bin_side(inner_edges: Array, offset: float, side: Sorted) -> Array:
    """The sums of `Bins` for one class, without `observed`."""
    probability = np.add(side.values, offset, dtype=np.float64)
    bounds = np.concatenate(([0], probability.searchsorted(inner_edges, "right"), [side.size]))
    sizes = bounds[1:] - bounds[:-1]
    filled, sums = sizes.nonzero()[0], np.zeros((5, len(sizes)))
    spread = probability * (1.0 - probability)
    for row, (name, values) in enumerate(
        (("rows", None), ("weight", None), ("weight", probability), ("squares", spread), ("squares", None))
    ):
        terms = side.times(name, values)
        sums[row, filled] = sizes[filled] if terms is None else np.add.reduceat(terms, bounds[filled])
    return sums
