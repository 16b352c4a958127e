"""Parameters that are fitted to probabilities, with the sandwich variance."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from tallymark.formulas.calibration_fit import Fit
from tallymark.formulas.ranking import Scan
from tallymark.inference.distributions import critical_value
from tallymark.inference.estimator import Bounds, Caution, Influence, Spread
from tallymark.inference.intervals import modified_wilson
from tallymark.inference.walk import Reader, ScanEstimator, Walk, read_once
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array

if TYPE_CHECKING:
    from tallymark.catalogue.record import FitMetric


class FitEstimator(ScanEstimator["FitMetric"]):
    def __init__(self, walk: Walk) -> None:
        super().__init__(walk)
        self._fits: dict[str, list[Fit]] = {}

    def scans(self, metric: FitMetric, group: int, with_variance: bool) -> dict[Hashable, Scan]:
        return {}  # A fit takes several walks of its own.

    def fits(self, metric: FitMetric) -> list[Fit]:
        if metric.name not in self._fits:
            self._fits[metric.name] = [metric.fit(tally, self.walk.offset) for tally in self.walk.tallies]
        return self._fits[metric.name]

    def values(self, metric: FitMetric) -> Array:
        return np.array([fit.value for fit in self.fits(metric)])

    def variance(self, metric: FitMetric) -> Array:
        return np.array([fit.variance for fit in self.fits(metric)])

    def influence(self, metric: FitMetric, group: int, rows: Rows | None) -> Influence | None:
        of_rows = self.fits(metric)[group].influence
        return of_rows and partial(_of_block, of_rows, self.walk.read)

    @np.errstate(all="ignore")
    def bounds(self, metric: FitMetric, spread: Spread) -> Bounds:
        value, expected = self.values(metric), np.array([fit.expected_variance for fit in self.fits(metric)])
        variance = np.maximum(spread.variance, expected * spread.inflation)
        critical = critical_value(spread.confidence, spread.freedom)
        if metric.range[0] != 0:
            return Bounds(value - critical * np.sqrt(variance), value + critical * np.sqrt(variance))
        rate = self.walk.weight[0] / self.walk.weight.sum(0)  # A ratio has the limits of the observed rate.
        low, high = modified_wilson(rate, (1 - rate) / rate * value**2 / variance, critical, spread.confidence)
        return Bounds(low * value / rate, high * value / rate)

    def paired_caution(self, metric: FitMetric, baseline: Self, group: int) -> Caution:
        """The variance of a difference rests on the rarer class."""
        return Caution(freedom=max(float(self.walk.class_sizes[:, group].min()) - 1, 1.0))


def _of_block(of_rows: Callable[[Array, Array], Array], read: Reader, block: Rows) -> Array:
    return of_rows(*read_once(read, block))
