"""Observed against expected positives, in bins of probability and in slices, at any rate."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from tallymark.formulas.probabilities import Bins
from tallymark.formulas.rates import divide
from tallymark.inference.distributions import beta_below, chi_squared_above, critical_value
from tallymark.inference.intervals import modified_wilson
from tallymark.inference.shares import LEAST_EXPECTED
from tallymark.records import Array

FINE_BINS, FARTHEST_LOGIT = 200, 14
MOST_GRADES, MOST_POINTS, LEAST_POINTS, EVENTS_A_POINT = 20, 10, 3, 8
NOTABLE_ERROR, NOTABLE_RATIO = 0.01, 1.5
NEVER_CLEAR = 2  # standard errors


class Rates(NamedTuple):
    """For each bin or slice. The limits are those of the observed rate."""

    rows: Array
    predicted: Array
    observed: Array
    low: Array
    high: Array


def fine_edges(low: float, high: float) -> Array:
    """Even in the log-odds, so that they part small probabilities as well as middling ones."""
    with np.errstate(divide="ignore"):
        ends = np.clip(np.log([low, high]) - np.log1p([-low, -high]), -FARTHEST_LOGIT, FARTHEST_LOGIT)
    return 1 / (1 + np.exp(-np.linspace(ends[0], ends[1], FINE_BINS + 1)[1:-1]))


def joined(bins: Bins, starts: Array) -> Bins:
    return Bins(*(np.add.reduceat(values, starts) for values in bins))


def occupied(bins: Bins) -> Bins:
    return Bins(*(values[bins.rows > 0] for values in bins))


def _starts_of_equal_shares(bins: Bins, count: int) -> Array:
    middles = (bins.weight.cumsum() - bins.weight / 2) / bins.weight.sum()
    return np.flatnonzero(np.diff(np.floor(middles * count), prepend=-1))


def of_equal_count(bins: Bins) -> Bins:
    """A few grades stay as they are. Few positives allow few bins."""
    rate = bins.observed.sum() / bins.weight.sum()
    count = int(np.clip(min(rate, 1 - rate) * bins.rows.sum() / EVENTS_A_POINT, LEAST_POINTS, MOST_POINTS))
    are_grades = len(bins.rows) <= min(MOST_GRADES, bins.rows.sum() / MOST_GRADES)
    return bins if are_grades else joined(bins, _starts_of_equal_shares(bins, count))


def of_like_probability(bins: Bins) -> Bins:
    """For one class of many, whose rows mostly lie near 0: bins with equal shares of what is uncertain."""
    count = int(
        np.clip(bins.observed.sum() / bins.weight.sum() * bins.rows.sum() / EVENTS_A_POINT, LEAST_POINTS, MOST_POINTS)
    )
    stakes = np.sqrt(bins.predicted * (bins.weight - bins.predicted).clip(0)) + 1e-12 * bins.weight
    return joined(bins, _starts_of_equal_shares(bins._replace(weight=stakes), count))


def _sizes(bins: Bins, inflation: float) -> Array:
    """As many equal and independent rows."""
    return bins.weight * bins.weight / bins.squares / inflation


def rates(bins: Bins, inflation: float, confidence: float | None) -> Rates:
    observed = (bins.observed / bins.weight).clip(0, 1)
    low = high = np.full(len(observed), math.nan)
    if confidence is not None and math.isfinite(inflation):
        with np.errstate(all="ignore"):
            low, high = modified_wilson(observed, _sizes(bins, inflation), critical_value(confidence), confidence)
    return Rates(bins.rows.astype(np.int64), bins.predicted / bins.weight, observed, low, high)


def binomial_p_values(bins: Bins, inflation: float) -> Array:
    """Twice the smaller tail of the observed count, if every row had the mean predicted probability."""
    sizes = _sizes(bins, inflation)
    chance = (bins.predicted / bins.weight).clip(0, 1)
    hits = (bins.observed / bins.weight).clip(0, 1) * sizes
    at_least = np.where(hits > 0, beta_below(hits, sizes - hits + 1, chance), 1.0)
    at_most = np.where(hits < sizes, beta_below(sizes - hits, hits + 1, 1 - chance), 1.0)
    return np.minimum(2 * np.minimum(at_least, at_most), 1.0)


def odds_ratios(bins: Bins) -> Array:
    """The larger odds over the smaller."""
    odds = bins.observed * (bins.weight - bins.predicted), bins.predicted * (bins.weight - bins.observed)
    return divide((np.maximum(*odds), np.minimum(*odds)), math.inf)


def is_off_throughout(bins: Bins, inflation: float, alpha: float) -> bool:
    """By a chi-squared test over the deciles. Thin ones join their neighbours until the test holds."""
    bins = joined(bins, _starts_of_equal_shares(bins, MOST_POINTS))
    observed = bins.observed.sum() / bins.weight.sum()
    if not bins.calibration_error() > min(NOTABLE_ERROR, 0.2 * min(observed, 1 - observed)):
        return False
    scale = bins.weight.sum() / bins.rows.sum()
    gaps, variances = _pooled((bins.observed - bins.predicted) / scale, bins.variance / scale / scale * inflation)
    statistic = (gaps * gaps / np.maximum(variances, LEAST_EXPECTED / 2)).sum()
    return (
        statistic > len(gaps) + NEVER_CLEAR * math.sqrt(2 * len(gaps))
        and chi_squared_above(statistic, len(gaps)) < alpha
    )


def _pooled(gaps: Array, variances: Array) -> tuple[Array, Array]:
    starts, held = [0], 0.0
    for at, variance in enumerate(variances[:-1].tolist()):
        held += variance
        if held >= LEAST_EXPECTED and variances[at + 1 :].sum() >= LEAST_EXPECTED:
            starts.append(at + 1)
            held = 0.0
    return np.add.reduceat(gaps, starts), np.add.reduceat(variances, starts)


def worst_range(bins: Bins, inflation: float, alpha: float) -> Bins | None:
    """The range of probabilities that is most clearly off, if any is. Ranges are deciles, doublings and halves."""
    predicted = (bins.predicted / bins.weight).clip(1e-12, 1 - 1e-12)
    doublings = np.flatnonzero(np.diff(np.floor(np.log2(predicted / (1 - predicted))), prepend=-np.inf))
    partitions = (doublings, *(_starts_of_equal_shares(bins, count) for count in (MOST_POINTS, 2)))
    ranges = Bins(*np.hstack([joined(bins, starts) for starts in partitions]))
    is_far = (ranges.observed - ranges.predicted) ** 2 > NEVER_CLEAR**2 * ranges.variance * inflation
    # A probability that was rounded to 0 or 1 is not refuted by one row.
    is_far &= np.abs(ranges.observed - ranges.predicted) > 1.5 * ranges.squares / ranges.weight
    if not (is_notable := is_far & (odds_ratios(ranges) >= NOTABLE_RATIO)).any():
        return None
    p_values = np.where(is_notable, binomial_p_values(ranges, inflation), 1.0)
    return Bins(*(each[p_values.argmin()] for each in ranges)) if p_values.min() < alpha / len(p_values) else None
