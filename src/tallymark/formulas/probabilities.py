"""Losses and calibration of predicted probabilities."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from tallymark.formulas.ranking import Scan
from tallymark.kernels.compiling import Array
from tallymark.kernels.rows import read_probabilities
from tallymark.kernels.sums import add_to_bins
from tallymark.tallies.scores import Span

EPSILON = float(np.finfo(np.float64).eps)


def log_loss(of_truth: Array, clip: float = EPSILON) -> Array:
    """Each row's loss, from the probability that it gave its true class. Overwrites its argument."""
    np.minimum(np.maximum(of_truth, clip, out=of_truth), 1 - clip, out=of_truth)
    return np.negative(np.log(of_truth, out=of_truth), out=of_truth)


def binary_of_truth(is_positive: Any, probability: Array) -> Array:
    """p for positives and 1 - p for negatives."""
    if isinstance(is_positive, bool):
        return probability.astype(np.float64) if is_positive else np.subtract(1.0, probability, dtype=np.float64)
    of_truth = np.subtract(np.logical_not(is_positive), probability, dtype=np.float64)
    return np.abs(of_truth, out=of_truth)


def binary_brier(is_positive: Any, probability: Array) -> Array:
    miss = np.subtract(is_positive, probability, dtype=np.float64)
    return np.multiply(miss, miss, out=miss)


def binary_log_loss(is_positive: Any, probability: Array) -> Array:
    return log_loss(binary_of_truth(is_positive, probability))


def read_table(classes: Array, table: Array) -> tuple[Array, Array, float]:
    """Each row's probability of its true class and its Brier loss, and how far a row's sum gets from 1."""
    of_truth, brier = np.empty((2, len(table)))
    return of_truth, brier, read_probabilities(classes, table, of_truth, brier)


def trivial_log_loss(shares: Array, clip: float = EPSILON) -> float:
    """The loss of always predicting the class shares."""
    return float((shares * log_loss(shares.copy(), clip)).sum())


def trivial_brier(shares: Array) -> float:
    """Summed over the classes, so twice the binary convention."""
    return float((shares * (1 - shares)).sum())


class Bins(NamedTuple):
    """Per bin of probability: rows, Σw, Σw of the positives, Σw·p, and Σw²·p(1 - p)."""

    rows: Array
    weight: Array
    observed: Array
    predicted: Array
    variance: Array

    def calibration_error(self) -> float:
        return float(np.abs(self.observed - self.predicted).sum() / self.weight.sum())


def equal_width_edges(count: int) -> Array:
    """The inner edges."""
    return np.linspace(0.0, 1.0, count + 1)[1:-1]


def bins(inner_edges: Array, offset: float = 0.0) -> Scan:
    """A probability on an edge belongs to the bin below.

    `offset` is 1 where a low score meant positive: the tally then holds -s, and the probability is 1 - s.
    """
    return Scan(partial(_bin_span, inner_edges, offset), lambda parts: Bins(*reduce(np.add, parts)))


def _bin_span(inner_edges: Array, offset: float, span: Span) -> Array:
    table = np.zeros((len(Bins._fields), len(inner_edges) + 1))
    for is_positive, side in ((True, span.positives), (False, span.negatives)):
        measures = side.measure("rows"), side.measure("weight"), side.measure("squares")
        add_to_bins(side.values, *measures, offset, inner_edges, is_positive, table)
    return table
