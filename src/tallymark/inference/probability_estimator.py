"""Metrics of one probability per row."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from tallymark.formulas import probabilities
from tallymark.formulas.ranking import Scan
from tallymark.inference.estimator import Influence
from tallymark.inference.unseen_losses import WorstLoss
from tallymark.inference.walk import Reader, ScanEstimator, read_once
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.tallies.scores import Span

if TYPE_CHECKING:
    from tallymark.catalogue.record import CalibrationMetric, ProbabilityLoss


@cache
def calibration_bins(offset: float) -> Scan:
    """The same scan each time, so that a walk makes these bins once for all who want them."""
    return probabilities.bins(probabilities.equal_width_edges(10), offset)


class CalibrationEstimator(ScanEstimator["CalibrationMetric"]):
    def scans(self, metric: CalibrationMetric, group: int, with_variance: bool) -> dict[Hashable, Scan]:
        return {metric.name: calibration_bins(self.walk.offset)}

    def values(self, metric: CalibrationMetric) -> Array:
        return np.array([bins.calibration_error() for bins in self.found(metric.name)])


class BinaryLossEstimator(WorstLoss, ScanEstimator["ProbabilityLoss"]):
    def scans(self, metric: ProbabilityLoss, group: int, with_variance: bool) -> dict[Hashable, Scan]:
        return {metric.name: Scan(partial(_loss_sums, metric.per_row, self.walk.offset, with_variance), sum)}

    def values(self, metric: ProbabilityLoss) -> Array:
        return np.array(self.found(metric.name))[:, 0] / self.walk.weight.sum(0)

    def variance(self, metric: ProbabilityLoss) -> Array:
        (_, first, second), mean = np.array(self.found(metric.name)).T, self.values(metric)
        variance = second - 2 * mean * first + mean * mean * self.walk.squares.sum(0)
        return np.where(variance > 1e-13 * second, variance, 0.0) / self.walk.weight.sum(0) ** 2

    def worst_row(self, metric: ProbabilityLoss) -> tuple[Array, Array]:
        walk, loss = self.walk, metric.per_row
        ends = np.array([tally.ends() for tally in walk.tallies], walk.tallies[0].dtype)
        low, high = probabilities.from_scores(ends, walk.offset).T
        weight = walk.weight.sum(0)
        return np.maximum(loss(True, low), loss(False, high)), walk.squares.sum(0) / weight / weight

    def influence(self, metric: ProbabilityLoss, group: int, rows: Rows | None) -> Influence:
        total = sum(self.walk.totals[group]["weight"])
        mean = self.walk.results[group][metric.name][0] / total
        return partial(_influence_of_loss, metric.per_row, self.walk.offset, mean, total, self.walk.read)


def _loss_sums(loss: Callable[..., Array], offset: float, with_variance: bool, span: Span) -> Array:
    total = first = second = 0.0
    for is_positive, side in ((True, span.positives), (False, span.negatives)):
        losses = loss(is_positive, probabilities.from_scores(side.values, offset))
        total += side.total("weight", losses)
        if with_variance:
            first += side.total("squares", losses)
            second += side.total("squares", losses * losses)
    return np.array([total, first, second])


def _influence_of_loss(
    loss: Callable[..., Array], offset: float, mean: float, total: float, read: Reader, block: Rows
) -> Array:
    is_positive, scores = read_once(read, block)
    return (loss(is_positive, probabilities.from_scores(scores, offset)) - mean) / total
