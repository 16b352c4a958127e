"""Each group's estimate of a metric, with its interval or the reason that it has none."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from tallymark.formulas.catalogue import Metric
from tallymark.inference.distributions import critical_value
from tallymark.inference.gauge import Gauge
from tallymark.inference.intervals import limits
from tallymark.inference.score_gauge import unbiasing
from tallymark.kernels.compiling import Array
from tallymark.messages import say
from tallymark.records import Estimate


class Design(NamedTuple):
    """How each group's rows were sampled, and what is asked of the intervals."""

    rows: Array
    effective: Array  # Kish's size
    clusters: Array | None
    confidence: float | None
    resamples: int | None  # None for analytic intervals
    seed: int

    @property
    def units(self) -> Array:
        """The number of independent observations."""
        return self.effective if self.clusters is None else np.minimum(self.clusters, self.effective)

    @property
    def is_simple(self) -> Array:
        """Where the rows are independent and weigh the same."""
        return (self.clusters is None) & (self.effective >= self.rows * (1 - 1e-9))

    @property
    def freedom(self) -> Array:
        return np.maximum(self.units - 1, 1)

    def tested(self, gauge: Gauge, metric: Metric) -> Array:
        """The independent observations that a perfect score would rest on."""
        return np.minimum(self.effective * gauge.share_tested(metric), self.units)


def point_estimates(metric: Metric, values: Array, reason: str | None = None) -> list[Estimate]:
    undefined = Estimate(math.nan, reason=say(f"undefined.{metric.undefined}")) if np.isnan(values).any() else None
    nan = math.nan
    return [Estimate(value, nan, nan, nan, None, reason) if value == value else undefined for value in values.tolist()]  # type: ignore[misc]


def needs_rows(gauge: Gauge, metric: Metric, design: Design) -> bool:
    return metric.interval != "none" and (design.clusters is not None or type(gauge).variance is Gauge.variance)


def estimates(gauge: Gauge, metric: Metric, design: Design, from_rows: Array | None) -> list[Estimate]:
    """`from_rows` is the variance that the rows gave, where `needs_rows`: NaN if they were not at hand."""
    values, confidence = gauge.values(metric), design.confidence
    if confidence is None:
        return point_estimates(metric, values)
    if metric.interval == "none":
        return point_estimates(metric, values, say(f"no_interval.{metric.name}"))
    own = gauge.variance(metric)
    variance: Any = own if from_rows is None else from_rows
    is_auc = gauge.strata(metric, 0) is not None
    exact = is_auc | (design.is_simple & (metric.interval == "proportion"))  # These need no small-sample correction.
    if metric.interval != "quantile":
        variance = variance * np.where(exact, 1, unbiasing(design.units))
    inflation = np.ones(len(values))
    if from_rows is not None and own is not None:
        inflation = np.fmax(np.divide(variance, own, out=inflation, where=own > 0), 1)
    if bounds := gauge.bounds(metric, confidence, inflation):
        (low, high), method = bounds, "woodruff" if metric.interval == "quantile" else "conservative"
    else:
        critical = critical_value(confidence, np.where(exact & design.is_simple, math.inf, design.freedom))
        low, high = limits(
            values, variance, metric.range, design.tested(gauge, metric), critical, logit=metric.tally == "scores"
        )
        method = _method(metric, is_auc, design)
    found = point_estimates(metric, values)
    rows = zip(found, np.sqrt(variance).tolist(), low.tolist(), high.tolist(), strict=True)
    for group, (estimate, se, lower, upper) in enumerate(rows):
        if estimate.reason is not None:
            continue
        if reason := why_no_spread(design, group, se) or (None if lower < upper else say("no_interval.no_spread")):
            found[group] = Estimate(estimate.value, reason=reason)
        else:
            found[group] = _bootstrapped(gauge, metric, design, group, estimate.value) or Estimate(
                estimate.value, se, lower, upper, method
            )
    return found


def why_no_spread(design: Design, group: int, se: float) -> str | None:
    if se != se:
        return say("no_interval.needs_rows")
    if design.clusters is not None and design.clusters[group] < 2:
        return say("no_interval.one_cluster")
    return None


def _method(metric: Metric, is_auc: bool, design: Design) -> str:
    if design.clusters is not None:
        return "obuchowski" if is_auc else "clustered"
    return "delong" if is_auc else "wilson" if metric.interval == "proportion" else "delta"


def _bootstrapped(gauge: Gauge, metric: Metric, design: Design, group: int, value: float) -> Estimate | None:
    """The percentile interval, if asked for. Where that would have no width, the analytic one stands."""
    if design.resamples is None or design.confidence is None or metric.interval == "bounds":
        return None
    draws = gauge.resampled(metric, group, design.resamples, design.seed)
    if draws is None or len(draws := draws[~np.isnan(draws)]) < 2:
        return None
    low, high = np.quantile(draws, [(1 - design.confidence) / 2, (1 + design.confidence) / 2]).tolist()
    return Estimate(value, float(draws.std(ddof=1)), low, high, "bootstrap") if high - low > 1e-12 else None
