"""Deviances of the Tweedie family, for one output."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tallymark.formulas.regression import CLOSED_FORMS, half_tweedie_deviance, is_in_domain, outside_domain
from tallymark.inputs.numbers import lowest
from tallymark.inputs.targets import Targets, as_targets
from tallymark.kernels import sums
from tallymark.kernels.compiling import Array
from tallymark.kernels.logarithm import SMALLEST
from tallymark.messages.errors import ArgumentError
from tallymark.metrics._explained import explained_share, r2_score
from tallymark.metrics._options import is_number
from tallymark.metrics._outputs import mean_loss, one_output
from tallymark.tallies.losses import spread, sum_losses, sum_rows, total_weight

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike

LIFT = 2.0**56  # takes every positive number beyond SMALLEST


def _read(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None, power: float) -> Targets:
    if not (is_number(power) and math.isfinite(power) and not 0 < power < 1):
        raise ArgumentError(f"power={power!r} is not a Tweedie power. Pass a number up to 0, or from 1 on.")
    return one_output(as_targets(y_true, y_pred, sample_weight))


def _check_domain(targets: Targets, power: float) -> float:
    """Returns the lowest value that a logarithm is taken of."""
    of_truth, of_pred = lowest(targets.truth), lowest(targets.pred)
    if not is_in_domain(power, of_truth, of_pred):
        targets.require_finite()
        raise outside_domain(power, "y_true", "y_pred")
    return min(of_truth, of_pred) if power >= 2 else of_pred


def _deviance_sum(targets: Targets, power: float, lowest_value: float, constant: float | None = None) -> float:
    """The deviance of the predictions, or of always predicting `constant`. For a power other than 0."""
    if lowest_value >= SMALLEST or power not in CLOSED_FORMS:
        return _sum_within_range(targets, power, constant)
    truth, weight = targets.truth, targets.weight
    pred = targets.pred if constant is None else np.full(len(truth), constant)

    def scaled_sum(rows: Array, factor: float) -> float:
        with np.errstate(over="ignore"):
            scaled = (np.multiply(values[rows], factor, dtype=np.float64) for values in (truth, pred))
            part = Targets(next(scaled), next(scaled), None, None if weight is None else weight[rows])
        return _sum_within_range(part, power, None) / factor ** (2 - power)

    is_tiny = (pred < SMALLEST) | ((truth < SMALLEST) & (power >= 2))
    return scaled_sum(is_tiny, LIFT) + scaled_sum(~is_tiny, 1.0)


def _sum_within_range(targets: Targets, power: float, constant: float | None) -> float:
    truth, pred, _, weight = targets
    if power not in CLOSED_FORMS:
        with np.errstate(all="ignore"):
            if constant is None:
                return 2 * float(sum_rows(partial(half_tweedie_deviance, power), weight, truth, pred))
            return 2 * float(sum_rows(partial(half_tweedie_deviance, power, pred=constant), weight, truth))
    given, offset = (pred, None) if constant is None else (None, np.array([constant]))
    return sum_losses(CLOSED_FORMS[power], truth, given, None, weight, offset).item(1)


def mean_tweedie_deviance(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, power: float = 0
) -> float:
    """The mean deviance when variance grows as the mean to `power`: 0 is squared error, 1 Poisson and 2 gamma.

    >>> mean_tweedie_deviance([0, 1], [1, 1], power=1.5)
    2.0
    """
    targets = _read(y_true, y_pred, sample_weight, power)
    if power == 0:
        return mean_loss(sums.squared, targets).item()
    if not math.isfinite(deviance := _deviance_sum(targets, float(power), _check_domain(targets, power))):
        targets.require_finite()
    return deviance / total_weight(targets.weight, len(targets.truth))


def mean_poisson_deviance(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean of 2 (y ln(y / p) - y + p), for counts.

    >>> mean_poisson_deviance([0, 1], [1, 1])
    1.0
    """
    return mean_tweedie_deviance(y_true, y_pred, sample_weight=sample_weight, power=1)


def mean_gamma_deviance(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean of 2 (ln(p / y) + y / p - 1), for positive amounts whose errors grow with their size.

    >>> round(mean_gamma_deviance([2], [1]), 4)
    0.6137
    """
    return mean_tweedie_deviance(y_true, y_pred, sample_weight=sample_weight, power=2)


def d2_tweedie_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, power: float = 0
) -> float:
    """The share of Tweedie deviance removed, against always predicting the mean. Power 0 gives R².

    >>> d2_tweedie_score([1, 2, 3], [1, 2, 4])
    0.5
    """
    targets = _read(y_true, y_pred, sample_weight, power)
    lowest_value = _check_domain(targets, power) if power else 0.0
    truth, weight = targets.truth, targets.weight
    if power == 0 or len(truth) < 2:
        return r2_score(truth, targets.pred, sample_weight=weight)
    if not math.isfinite(loss := _deviance_sum(targets, float(power), lowest_value)):
        targets.require_finite()
    total = total_weight(weight, len(truth))
    if not spread(truth, None, None, weight, total).any():
        return float(not mean_loss(sums.absolute, targets).any())
    mean = -sum_losses(sums.absolute, truth, None, None, weight).item(0) / total
    return float(explained_share(loss, _deviance_sum(targets, float(power), min(lowest_value, mean), mean)))
