"""From a value and its variance to limits that stay within the metric's range."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tallymark.inference.distributions import beta_quantile
from tallymark.kernels.compiling import Array


def wilson(share: Any, size: Any, critical: Any) -> tuple[Any, Any]:
    pull = critical * critical / size
    centre, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull * pull / 4)
    return np.clip((centre - reach) / (1 + pull), 0, share), np.clip((centre + reach) / (1 + pull), share, 1)


def clopper_pearson(share: Array, size: Array, low_tail: Any, high_tail: Any) -> tuple[Array, Array]:
    hits, misses = share * size, (1 - share) * size
    low = np.where(hits > 0, beta_quantile(hits, misses + 1, low_tail), 0.0)
    return low, np.where(misses > 0, beta_quantile(hits + 1, misses, 1 - high_tail), 1.0)


def limits(
    value: Array, variance: Array, span: tuple[float, float], tested: Array, critical: Array, logit: bool
) -> tuple[Array, Array]:
    """NaN where there is no spread to go on.

    A bounded metric is treated as a share of as many rows as would give its variance, which for a real share is
    Wilson's interval. With no variance, as for a perfect score, that number is the rows `tested`.
    """
    lowest, highest = span
    with np.errstate(all="ignore"):
        reach = np.where(variance > 0, critical * np.sqrt(variance), np.nan)
        if math.isinf(lowest) and math.isinf(highest):
            return value - reach, value + reach
        if math.isinf(highest):
            return value * np.exp(-reach / value), value * np.exp(reach / value)
        if math.isinf(lowest):
            return 1 - (1 - value) * np.exp(reach / (1 - value)), 1 - (1 - value) * np.exp(-reach / (1 - value))
        width = highest - lowest
        share = np.clip((value - lowest) / width, 0, 1)
        binomial = share * (1 - share)
        has_spread = (binomial > 0) & (variance * tested > 1e-14)
        low, high = wilson(share, np.where(has_spread, binomial * width * width / variance, tested), critical)
        if logit:
            odds = np.log(share / (1 - share)) + np.multiply.outer([-1, 1], reach / width / binomial)
            low, high = np.where(has_spread, 1 / (1 + np.exp(-odds)), [low, high])
        return np.minimum(lowest + width * low, value), np.maximum(lowest + width * high, value)
