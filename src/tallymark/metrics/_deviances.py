"""Deviances of the Tweedie family, for one output."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tallymark.formulas.regression import half_tweedie_deviance
from tallymark.inputs.complaints import OptionError
from tallymark.inputs.targets import Targets, as_targets
from tallymark.kernels import sums
from tallymark.kernels.compiling import Array
from tallymark.metrics._explained import explained_share, r2_score
from tallymark.metrics._options import is_number
from tallymark.metrics._outputs import mean_loss, one_output
from tallymark.tallies.losses import spread, sum_losses, sum_rows, total_weight


def _read(y_true: Any, y_pred: Any, sample_weight: Any, power: Any) -> Targets:
    if not (is_number(power) and math.isfinite(power) and not 0 < power < 1):
        raise OptionError(f"power={power!r} is not a Tweedie power. Pass a number up to 0, or from 1 on.")
    return one_output(as_targets(y_true, y_pred, sample_weight))


def _half_deviance_sum(targets: Targets, power: float) -> float:
    def term(truth: Array, pred: Array) -> Array:
        if not (pred.min() > 0 and (power < 0 or (truth.min() > 0 if power >= 2 else truth.min() >= 0))):
            targets.require_finite()
            of_truth = "" if power < 0 else f" and y_true {'above' if power >= 2 else 'at least'} 0"
            raise ValueError(
                f"A deviance of power {power:g} needs y_pred above 0{of_truth}. Clip them, or change power."
            )
        return half_tweedie_deviance(power, truth, pred)

    with np.errstate(all="ignore"):
        total = float(sum_rows(term, targets.weight, targets.truth, targets.pred))
    if not math.isfinite(total):
        targets.require_finite()
    return total


def mean_tweedie_deviance(y_true: Any, y_pred: Any, *, sample_weight: Any = None, power: float = 0) -> float:
    """The mean deviance when variance grows as the mean to `power`: 0 is squared error, 1 Poisson and 2 gamma.

    >>> mean_tweedie_deviance([0, 1], [1, 1], power=1.5)
    2.0
    """
    targets = _read(y_true, y_pred, sample_weight, power)
    if power == 0:
        return mean_loss(sums.squared, targets).item()
    return 2 * _half_deviance_sum(targets, float(power)) / total_weight(targets.weight, len(targets.truth))


def mean_poisson_deviance(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The mean of 2 (y ln(y / p) - y + p), for counts.

    >>> mean_poisson_deviance([0, 1], [1, 1])
    1.0
    """
    return mean_tweedie_deviance(y_true, y_pred, sample_weight=sample_weight, power=1)


def mean_gamma_deviance(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The mean of 2 (ln(p / y) + y / p - 1), for positive amounts whose errors grow with their size.

    >>> round(mean_gamma_deviance([2], [1]), 4)
    0.6137
    """
    return mean_tweedie_deviance(y_true, y_pred, sample_weight=sample_weight, power=2)


def d2_tweedie_score(y_true: Any, y_pred: Any, *, sample_weight: Any = None, power: float = 0) -> float:
    """The share of Tweedie deviance removed, against always predicting the mean. Power 0 gives R².

    >>> d2_tweedie_score([1, 2, 3], [1, 2, 4])
    0.5
    """
    targets = _read(y_true, y_pred, sample_weight, power)
    truth, weight = targets.truth, targets.weight
    loss, total = _half_deviance_sum(targets, float(power)) if power else 0.0, total_weight(weight, len(truth))
    if power == 0 or len(truth) < 2:
        return r2_score(truth, targets.pred, sample_weight=weight)
    if not spread(truth, None, None, weight, total).any():
        return float(not mean_loss(sums.absolute, targets).any())
    mean = -sum_losses(sums.absolute, truth, None, None, weight).item(0) / total
    trivial_loss = sum_rows(lambda rows: half_tweedie_deviance(float(power), rows, mean), weight, truth)
    return float(explained_share(loss, trivial_loss))
