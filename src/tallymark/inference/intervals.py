"""From a value and its variance to limits that stay within the metric's range. Every function takes arrays."""

from __future__ import annotations

import numpy as np

from tallymark.inference.distributions import beta_quantile, critical_value
from tallymark.kernels.compiling import Array
from tallymark.records import LEAST_EVIDENCE
from tallymark.tallies.counts import Quantity

Limits = tuple[Quantity, Quantity]
FEW_EVENTS = 3.5


def unbiasing(size: Quantity) -> Quantity:
    """n / (n - 1), and 1 where there is a single row."""
    return np.where(size > 1, size / np.maximum(size - 1, 1e-9), 1.0)


def hull(first: Limits, second: Limits) -> Limits:
    """The limits that hold both. NaN gives way to the other."""
    return np.fmin(first[0], second[0]), np.fmax(first[1], second[1])


def wilson(share: Quantity, size: Quantity, critical: Quantity) -> Limits:
    pull = critical * critical / size
    centre, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull * pull / 4)
    return np.clip((centre - reach) / (1 + pull), 0, share), np.clip((centre + reach) / (1 + pull), share, 1)


def modified_wilson(share: Array, size: Array, critical: Quantity, confidence: float) -> Limits:
    """With one to three hits or misses Wilson's limit stops short of the edge, so Poisson's takes its place."""
    low, high = wilson(share, size, critical)
    if np.count_nonzero(np.minimum(share, 1 - share) * size < FEW_EVENTS):
        low = np.fmin(low, _poisson_limit(share * size, confidence) / size)
        high = np.fmax(high, 1 - _poisson_limit((1 - share) * size, confidence) / size)
    return low, high


def _poisson_limit(events: Array, confidence: float) -> Array:
    """The one-sided lower limit of a mean count, by Wilson and Hilferty's cube root. NaN for more than a few."""
    few = np.where((events > 0) & (events < FEW_EVENTS), events, np.nan)
    root = 1 - 1 / (9 * few) - critical_value(max(2 * confidence - 1, 0.0)) / (3 * np.sqrt(few))
    return few * np.maximum(root, 0) ** 3


def clopper_pearson(share: Array, size: Array, low_tail: Quantity, high_tail: Quantity) -> Limits:
    hits, misses = share * size, (1 - share) * size
    low = np.where(hits > 0, beta_quantile(hits, misses + 1, low_tail), 0.0)
    return low, np.where(misses > 0, beta_quantile(hits + 1, misses, 1 - high_tail), 1.0)


def limits_of_count(share: Array, size: Array, confidence: float) -> Limits:
    with np.errstate(all="ignore"):
        limits = modified_wilson(share, size, critical_value(confidence), confidence)
    if not np.count_nonzero(is_tiny := size < LEAST_EVIDENCE - 0.5):
        return limits
    tail = (1 - confidence) / 2
    low, high = np.where(is_tiny, clopper_pearson(share, size, tail, tail), limits)
    return low, high


def on_logit_scale(share: Array, reach: Array) -> Limits:
    """NaN at either end of the range."""
    stretch, odds = np.exp(reach / (share * (1 - share))), (1 - share) / share
    return 1 / (1 + odds * stretch), 1 / (1 + odds / stretch)


def halls_reach(critical: Quantity, skew: Quantity) -> Quantity:
    """How many standard errors the true mean may lie above that of a right-skewed sample, by Hall's transform.

    `skew` is that of the mean: the rows' own, over the root of their number.
    """
    skew = np.maximum(skew, 1e-6)
    return 3 / skew * (1 - np.cbrt(1 - skew * (critical + skew / 6)))
