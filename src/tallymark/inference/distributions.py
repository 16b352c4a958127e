"""Tail areas and quantiles. SciPy loads on first use, as that takes a quarter of a short run of the command."""

from __future__ import annotations

import functools
import math
from importlib import import_module
from statistics import NormalDist
from types import ModuleType

import numpy as np

from tallymark.tallies.counts import Quantity

NEARLY_NORMAL = 100  # degrees of freedom


@functools.cache
def _special() -> ModuleType:
    return import_module("scipy.special")


def critical_value(confidence: float, freedom: Quantity = math.inf) -> Quantity:
    """Student's t, which with infinite freedom is the normal. Near that, Fisher's expansion is good to 1e-10."""
    if not np.all(freedom >= NEARLY_NORMAL):
        return _special().stdtrit(freedom, (1 + confidence) / 2)
    z = -NormalDist().inv_cdf((1 - confidence) / 2)
    first = (z**3 + z) / 4
    second = (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    fourth = (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160
    fifth = (27 * z**11 + 339 * z**9 + 930 * z**7 - 1782 * z**5 - 765 * z**3 + 17955 * z) / 368640
    return z + (first + (second + (third + (fourth + fifth / freedom) / freedom) / freedom) / freedom) / freedom


def two_sided_p(statistic: Quantity, freedom: Quantity = math.inf) -> Quantity:
    return 2 * _special().stdtr(freedom, -np.abs(statistic))


def beta_quantile(hits: Quantity, misses: Quantity, share: Quantity) -> Quantity:
    return _special().betaincinv(hits, misses, share)


def beta_below(hits: Quantity, misses: Quantity, value: Quantity) -> Quantity:
    return _special().betainc(hits, misses, value)


def chi_squared_above(statistic: Quantity, freedom: Quantity) -> Quantity:
    return _special().chdtrc(freedom, statistic)
