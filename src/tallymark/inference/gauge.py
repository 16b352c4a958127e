"""What every family of metrics gives to intervals and tests."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tallymark.formulas.catalogue import Metric
from tallymark.formulas.labels import divide
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array

Influence = Callable[[Rows], Array]


class Strata(NamedTuple):
    """DeLong's variance treats the two classes as separate samples."""

    is_positive: Callable[[Rows], Array]
    positives: float
    negatives: float


class Gauge:
    """One model's metrics of one family, for several groups of rows at once: every array has a value per group."""

    def values(self, metric: Metric) -> Array:
        raise NotImplementedError

    def variance(self, metric: Metric) -> Array | None:
        """Σ w²ψ², or None if only the rows can give it."""
        return None

    def influence(self, metric: Metric, group: int, rows: Rows | None) -> Influence | None:
        """ψ for any block of a group's rows. None if that takes all its `rows` at hand, and they are not."""
        raise NotImplementedError

    def share_tested(self, metric: Metric) -> Any:
        """The share of the rows that a perfect score would rest on."""
        return 1.0

    def bounds(self, metric: Metric, confidence: float, inflation: Array) -> tuple[Array, Array] | None:
        """Limits that do not come from the variance. `inflation` is what clusters multiply a variance by."""
        return None

    def strata(self, metric: Metric, group: int) -> Strata | None:
        return None

    def resampled(self, metric: Metric, group: int, resamples: int, seed: int) -> Array | None:
        """Bootstrap values, if this family has them."""
        return None


class Mean(Gauge):
    """The plain mean over outputs, or over the classes for which a metric is defined."""

    def __init__(self, gauges: Sequence[Gauge], skips_undefined: bool) -> None:
        self.gauges, self.skips_undefined = gauges, skips_undefined

    def values(self, metric: Metric) -> Array:
        each = np.array([gauge.values(metric) for gauge in self.gauges])
        if not self.skips_undefined:
            return each.mean(0)
        return divide((np.nansum(each, 0), np.count_nonzero(~np.isnan(each), axis=0)))

    def influence(self, metric: Metric, group: int, rows: Rows | None) -> Influence | None:
        counted = [
            gauge for gauge in self.gauges if not (self.skips_undefined and np.isnan(gauge.values(metric)[group]))
        ]
        parts: list[Any] = [gauge.influence(metric, group, None) for gauge in counted]
        if None not in parts:
            return partial(_mean_of, parts)
        if rows is None:
            return None

        def of_all_rows() -> Array:
            total = np.zeros(len(rows))
            for gauge in counted:  # One class at a time, so that memory does not grow with the classes.
                alone = Rows(rows.columns)
                total += gauge.influence(metric, group, alone)(alone)  # type: ignore[misc]
            return total / len(counted)

        return partial(stored, rows.derived((self, metric.name), of_all_rows))

    def share_tested(self, metric: Metric) -> Any:
        return np.mean([gauge.share_tested(metric) for gauge in self.gauges], axis=0)


def stored(values: Array, block: Rows) -> Array:
    """An influence that was worked out for all rows beforehand."""
    return values[block.start : block.start + len(block)]


def _mean_of(parts: list[Influence], block: Rows) -> Array:
    return np.mean([part(block) for part in parts], axis=0)
