"""Regression metrics: from the means of an errors tally, and the per-row deviances."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tallymark.formulas.labels import Ratio
from tallymark.kernels.compiling import Array
from tallymark.tallies.errors import Terms


class Errors(NamedTuple):
    """What the formulas below read. As with label formulas, a zero denominator means undefined."""

    mean: Terms
    error_origin: Any
    zero_truths: Any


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


def truth_variance(e: Errors) -> Any:
    return e.mean.level_square - e.mean.level * e.mean.level


def r2(e: Errors) -> Ratio:
    return explained(e.mean.squared_error, truth_variance(e))


def explained_variance(e: Errors) -> Ratio:
    return explained(e.mean.shifted_square - e.mean.shifted * e.mean.shifted, truth_variance(e))


def explained(loss: Any, trivial_loss: Any) -> Ratio:
    """The share of the trivial predictor's loss that the model removes."""
    return trivial_loss - loss, trivial_loss


def squared_log_error(truth: Array, pred: Array) -> Array:
    """One logarithm of the ratio: half the work of two, and it keeps the digits of a small error."""
    ratio = np.subtract(pred, truth, dtype=np.float64)
    np.abs(ratio, out=ratio)
    smaller = np.minimum(truth, pred, dtype=np.float64)
    smaller += 1
    ratio /= smaller
    np.log1p(ratio, out=ratio)
    return np.multiply(ratio, ratio, out=ratio)


def half_tweedie_deviance(power: float, truth: Array, pred: Any) -> Array:
    """For a power other than 0. `pred` may be one number."""
    truth, pred = truth.astype(np.float64, copy=False), np.asarray(pred, np.float64)
    if power in (1, 2):
        ratio = truth / pred
        logarithm = np.maximum(ratio, np.finfo(np.float64).tiny)  # Where truth is 0, so is truth · log(ratio).
        np.log(logarithm, out=logarithm)
        if power == 2:
            ratio -= 1
            return np.subtract(ratio, logarithm, out=ratio)
        logarithm *= truth
        logarithm -= np.subtract(truth, pred, out=ratio)
        return logarithm
    deviance = np.divide(truth, pred)
    deviance *= -1 / (1 - power)
    deviance += 1 / (2 - power)
    deviance *= pred ** (2 - power)
    of_truth = (np.maximum(truth, 0.0) if power < 0 else truth) ** (2 - power)
    of_truth *= 1 / ((1 - power) * (2 - power))
    return np.add(deviance, of_truth, out=deviance)
