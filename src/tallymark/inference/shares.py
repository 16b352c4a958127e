"""Whether two samples have the same shares of classes."""

from __future__ import annotations

import numpy as np

from tallymark.inference.distributions import chi_squared_above
from tallymark.kernels.compiling import Array

LEAST_EXPECTED = 5  # rows in a cell, for a chi-squared test to hold


def shares_differ(first: Array, first_size: float, second: Array, second_size: float) -> float:
    """The p-value that two sets of class shares come from one population. Rare classes are pooled."""
    observed = np.array([first * first_size, second * second_size])
    rare = observed.sum(0) * min(first_size, second_size) / (first_size + second_size) < LEAST_EXPECTED
    if len(first) > 2:
        observed = np.column_stack([observed[:, ~rare], observed[:, rare].sum(1)])
    observed = observed[:, observed.sum(0) > 0]
    expected = np.outer(observed.sum(1), observed.sum(0)) / observed.sum()
    # The likelihood ratio, half a row nearer to expectation, is safe far into the tail where Pearson's is not.
    nearer = observed + np.clip(expected - observed, -0.5, 0.5)
    statistic = 2 * (nearer * np.log(nearer / expected) - nearer + expected).sum()
    return float(chi_squared_above(statistic, observed.shape[1] - 1)) if observed.shape[1] > 1 else 1.0
