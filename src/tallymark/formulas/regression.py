"""Regression metrics: from the means of an errors tally, and the per-row deviances."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tallymark.formulas.rates import Ratio
from tallymark.kernels import sums
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Text
from tallymark.tallies.counts import Quantity
from tallymark.tallies.errors import Terms

CLOSED_FORMS = {1: sums.poisson_deviance, 1.5: sums.midway_deviance, 2: sums.gamma_deviance}
CANCELLED, NEAR, SERIES_TERMS = 1e-5, 0.02, 9


class Errors(NamedTuple):
    """What the formulas below read. As with label formulas, a zero denominator means undefined."""

    mean: Terms
    error_origin: float | Array
    zero_truths: int | Array
    largest: float | Array


def mae(e: Errors) -> Ratio:
    return e.mean.absolute_error, 1.0


def mse(e: Errors) -> Ratio:
    return e.mean.squared_error, 1.0


def rmse(e: Errors) -> Ratio:
    return e.mean.squared_error**0.5, 1.0


def bias(e: Errors) -> Ratio:
    return e.mean.shifted + e.error_origin, 1.0


def wape(e: Errors) -> Ratio:
    return e.mean.absolute_error, e.mean.size


def mape(e: Errors) -> Ratio:
    return e.mean.share, 1.0 * (e.zero_truths == 0)


def largest_error(e: Errors) -> Ratio:
    return e.largest, 1.0


def root(mean: Quantity) -> Quantity:
    return mean**0.5


def truth_variance(e: Errors) -> Quantity:
    return e.mean.level_square - e.mean.level * e.mean.level


def r2(e: Errors) -> Ratio:
    return explained(e.mean.squared_error, truth_variance(e))


def explained_variance(e: Errors) -> Ratio:
    return explained(e.mean.shifted_square - e.mean.shifted * e.mean.shifted, truth_variance(e))


def explained(loss: Quantity, trivial_loss: Quantity) -> Ratio:
    """The share of the trivial predictor's loss that the model removes."""
    return trivial_loss - loss, trivial_loss


def _each_loss(summed: Any, truth: Array, pred: Array, parameter: float = 0.0) -> Array:
    """The loss that one of `kernels.sums` adds up."""
    with np.errstate(all="ignore"):
        return summed.of_rows(pred - truth, truth, pred, parameter)


def pinball_losses(alpha: float, truth: Array, pred: Array) -> Array:
    return _each_loss(sums.pinball, truth, pred, alpha)


def require_above_minus_one(lowest: float) -> None:
    if not lowest > -1:
        raise InputError(
            "Logarithmic errors need values above -1, but there is {lowest:g}. Clip or remove such rows.",
            "对数误差要求所有值都大于 -1，但数据中有 {lowest:g}。请截断这些值，或删除所在的行。",
            lowest=lowest,
        )


def squared_log_errors(truth: Array, pred: Array) -> Array:
    require_above_minus_one(min(truth.min(), pred.min()))
    return _each_loss(sums.squared_log, truth, pred)


def is_in_domain(power: float, lowest_truth: float, lowest_pred: float) -> bool:
    return lowest_pred > 0 and (power < 0 or (lowest_truth > 0 if power >= 2 else lowest_truth >= 0))


def outside_domain(power: float, truth_name: Text, pred_name: Text) -> InputError:
    if power < 0:
        needed = Message("{pred} above 0", "{pred} 大于 0", pred=pred_name)
    elif power < 2:
        needed = Message(
            "{pred} above 0 and {truth} at least 0",
            "{pred} 大于 0，且 {truth} 不小于 0",
            pred=pred_name,
            truth=truth_name,
        )
    else:
        needed = Message(
            "{pred} above 0 and {truth} above 0", "{pred} 和 {truth} 都大于 0", pred=pred_name, truth=truth_name
        )
    return InputError(
        "A deviance of power {power:g} needs {needed}. Clip them, or change power.",
        "幂为 {power:g} 的 Tweedie 偏差要求 {needed}。请截断超出范围的值，或改用其他的幂。",
        power=power,
        needed=needed,
    )


def deviances(power: float, truth: Array, pred: Array) -> Array:
    """Tweedie's, of each row."""
    if power == 0:
        return _each_loss(sums.squared, truth, pred)
    if not (is_in_domain(power, truth.min(), pred.min()) or np.array_equal(truth, pred)):
        raise outside_domain(power, Message("the truth", "真实值"), Message("predictions", "预测值"))
    if power in CLOSED_FORMS:
        return np.where(truth == pred, 0.0, _each_loss(CLOSED_FORMS[power], truth, pred))
    with np.errstate(all="ignore"):
        return np.where(truth == pred, 0.0, 2 * half_tweedie_deviance(power, truth, pred))


def half_tweedie_deviance(power: float, truth: Array, pred: float | Array) -> Array:
    """For a power that `kernels.sums` has no closed form of. `pred` may be one number."""
    truth, pred = truth.astype(np.float64, copy=False), np.asarray(pred, np.float64)
    deviance, size = _by_definition(power, truth, pred)
    if deviance.sum() < CANCELLED * size:
        # Near truth = pred the definition's terms cancel, and its series in the relative error keeps the digits.
        error = (truth - pred) / pred
        series = np.zeros(len(error))
        for order in range(SERIES_TERMS, -1, -1):
            series = 1 - series * error * (power + order) / (order + 3)
        near = np.abs(error) * max(1, abs(power) / 4) < NEAR
        return np.where(near, series * error * error / 2 * pred ** (2 - power), deviance)
    return deviance


def _by_definition(power: float, truth: Array, pred: Array) -> tuple[Array, float]:
    """The half deviances, and the total size of the terms that they are differences of."""
    ratio = truth / pred
    ratio *= -1 / (1 - power)
    ratio += 1 / (2 - power)
    ratio *= pred ** (2 - power)
    of_truth = (np.maximum(truth, 0.0) if power < 0 else truth) ** (2 - power)
    of_truth *= 1 / ((1 - power) * (2 - power))
    return np.add(ratio, of_truth, out=ratio), abs(of_truth.sum())
