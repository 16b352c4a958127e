"""Each group's estimate of a metric, with its interval or the reason that it has none."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tallymark.inference import reasons
from tallymark.inference.design import Design
from tallymark.inference.distributions import critical_value
from tallymark.inference.estimator import Bounds, Caution, Estimator, Spread
from tallymark.inference.intervals import Limits, halls_reach, hull, modified_wilson, on_logit_scale, unbiasing
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message
from tallymark.records import Estimate
from tallymark.tallies.counts import Quantity

if TYPE_CHECKING:
    from tallymark.catalogue.record import Metric

CLUSTER_SKEW = 0.8  # of the mean losses of clusters, which are too few to show their own
TUNING_SHOWN = 0.5  # The cut-offs of the folds stray from the reported one, but less than another sample's would.


class RowVariances(NamedTuple):
    """What the rows gave: NaN if they were not at hand. `left_out` is for clusters, and otherwise 0."""

    plain: Quantity
    left_out: Quantity


def point_estimates(metric: Metric, values: Array, reason: Message | None = None) -> list[Estimate]:
    nan = math.nan
    undefined = Estimate(nan, reason=metric.undefined)
    return [
        undefined if math.isnan(value) else Estimate(value, nan, nan, nan, None, reason) for value in values.tolist()
    ]


def needs_rows(estimator: Estimator, metric: Metric, design: Design) -> bool:
    return not metric.no_interval and (design.clusters is not None or type(estimator).variance is Estimator.variance)


def estimates(
    estimator: Estimator, metric: Metric, design: Design, from_rows: RowVariances | None, tuning: float | None = None
) -> list[Estimate]:
    """`from_rows` is due where `needs_rows`. `tuning` is the variance from having chosen a cut-off on these rows."""
    values = estimator.values(metric)
    if design.confidence is None:
        return point_estimates(metric, values)
    if metric.no_interval:
        return point_estimates(metric, values, metric.no_interval)
    is_simple = design.is_simple & (tuning is None)
    is_auc, is_exact = estimator.strata(metric, 0) is not None, is_simple & estimator.is_proportion(metric)
    own = estimator.variance(metric)
    variance: Quantity = own if from_rows is None else from_rows.plain
    if not (estimator.is_unbiased or is_auc):
        variance = variance * np.where(is_exact, 1, unbiasing(design.units))
    careful, inflation = variance, np.ones(len(values))
    if from_rows is not None and design.clusters is not None:
        careful = np.maximum(variance, from_rows.left_out)
        if own is not None:
            inflation = np.fmax(np.divide(careful, own, out=inflation, where=own > 0), 1)
    careful = careful + TUNING_SHOWN * (tuning or 0.0)
    freedom = np.where(is_simple & is_auc, math.inf, design.freedom)
    tested = np.minimum(design.effective * estimator.share_tested(metric), design.units)
    spread = Spread(design.confidence, careful, inflation, freedom, tested, is_simple, design.clusters is not None)
    low, high, method = estimator.bounds(metric, spread) or Bounds(
        *_limits(values, metric, spread, estimator.caution(metric))
    )
    if reach := estimator.reach(metric, spread):
        low, high = hull((low, high), reach)
    method = method or _method(estimator.is_proportion(metric), is_auc, design)
    found = point_estimates(metric, values)
    rows = zip(found, np.sqrt(variance).tolist(), low.tolist(), high.tolist(), is_exact.tolist(), strict=True)
    for group, (estimate, se, lower, upper, exact) in enumerate(rows):
        if estimate.reason is not None:
            continue
        if reason := design.too_little(group, exact):
            keeps_se = is_auc and design.has_variance(group)
            found[group] = Estimate(
                estimate.value, se if keeps_se else math.nan, method=method if keeps_se else None, reason=reason
            )
        elif se != se or not upper - lower > 1e-12 * abs(estimate.value):
            found[group] = Estimate(estimate.value, reason=reasons.NO_SPREAD if se == se else reasons.NEEDS_ROWS)
        else:
            found[group] = _bootstrapped(estimator, metric, design, group, estimate.value) or Estimate(
                estimate.value, se, lower, upper, method
            )
    return found


@np.errstate(all="ignore")
def _limits(value: Array, metric: Metric, spread: Spread, caution: Caution) -> Limits:
    """On a scale that suits the metric's range. NaN where there is no spread to go on."""
    lowest, highest = metric.range
    critical = critical_value(spread.confidence, np.minimum(spread.freedom, caution.freedom))
    if metric.is_like_a_share:
        width = highest - lowest
        share = np.clip((value - lowest) / width, 0, 1)
        limits = _limits_of_share(share, spread._replace(variance=spread.variance / width / width), caution, critical)
        return hull((lowest + width * limits[0], lowest + width * limits[1]), (value, value))
    se = np.sqrt(np.where(spread.variance > 0, spread.variance, np.nan))
    is_left_skewed = np.less(caution.skew, 0)
    of_left_tail = np.maximum(value - halls_reach(critical, -caution.skew) * se, lowest)
    if lowest != 0 and math.isinf(highest):
        low = np.where(is_left_skewed, of_left_tail, np.maximum(value - critical * se, lowest))
        return low, value + se * np.where(np.greater(caution.skew, 0), halls_reach(critical, caution.skew), critical)
    if math.isinf(lowest):
        factor = np.exp(critical * se / (highest - value))
        return highest - (highest - value) * factor, highest - (highest - value) / factor
    plain = critical_value(spread.confidence, spread.freedom)
    padded, padded_se = value + caution.above, np.sqrt(spread.variance + caution.variance)
    skew = caution.skew
    if spread.is_clustered and np.any(skew):
        skew = np.maximum(skew, CLUSTER_SKEW / np.sqrt(np.maximum(spread.freedom, 16)))
    skewed = value * (1 + halls_reach(critical, skew) * se / value / caution.power) ** caution.power
    upper = np.fmax(padded * np.exp(plain * padded_se / padded), skewed)
    lower = np.where(spread.variance > 0, value * np.exp(-plain * se / value), np.where(upper > value, value, np.nan))
    return np.where(is_left_skewed, np.fmin(lower, of_left_tail), lower), np.minimum(upper, highest)


def _limits_of_share(share: Array, spread: Spread, caution: Caution, critical: Array) -> Limits:
    """Wilson's limits for as many rows as would give the variance, joined with those on the logit scale.

    With no variance, as for a perfect score, that number is at most the rows tested.
    """
    has_spread = (share > 0) & (share < 1) & (spread.variance * spread.tested > 1e-14)
    dispersion = np.where(has_spread, spread.variance / (share * (1 - share)), 0.0)
    dispersion = np.maximum(dispersion, caution.dispersion)
    size = 1 / np.where(has_spread, dispersion, np.maximum(dispersion, 1 / spread.tested))
    low, high = modified_wilson(share, size, critical, spread.confidence)
    on_logit = on_logit_scale(share, np.where(has_spread, critical * np.sqrt(spread.variance), np.nan))
    low, high = hull((low, high), on_logit)
    return low * (1 - np.nan_to_num(caution.below / share)), high + (1 - high) * np.nan_to_num(
        caution.above / (1 - share)
    )


def _method(is_proportion: bool, is_auc: bool, design: Design) -> str:
    if design.clusters is not None:
        return "obuchowski" if is_auc else "clustered"
    return "delong" if is_auc else "wilson" if is_proportion else "delta"


def _bootstrapped(estimator: Estimator, metric: Metric, design: Design, group: int, value: float) -> Estimate | None:
    """The percentile interval, if asked for. Where that would have no width, the analytic one stands."""
    if design.resamples is None or design.confidence is None or metric.is_extreme:
        return None
    draws = estimator.resampled(metric, group, design.resamples, design.seed)
    if draws is None or len(draws := draws[~np.isnan(draws)]) < 2:
        return None
    low, high = np.quantile(draws, [(1 - design.confidence) / 2, (1 + design.confidence) / 2]).tolist()
    return Estimate(value, float(draws.std(ddof=1)), low, high, "bootstrap") if high - low > 1e-12 else None
