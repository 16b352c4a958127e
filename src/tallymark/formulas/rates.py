"""Label metrics over `Counts`.

Each is written once, with operators alone, so the same line serves a point value, every threshold, every slice and
the derivatives behind an interval. A formula gives (numerator, denominator); a zero denominator means undefined,
and the caller decides what stands in for that.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from tallymark.kernels.compiling import Array
from tallymark.tallies.counts import Counts, Quantity

Ratio = tuple[Quantity, Quantity]
Formula = Callable[[Counts], Ratio]


def divide(ratio: Ratio, undefined: float = math.nan) -> Quantity:
    numerator, denominator = ratio
    if not isinstance(denominator, np.ndarray):
        return numerator / denominator if denominator else undefined
    if np.count_nonzero(denominator) == denominator.size:
        return numerator / denominator
    return np.where(denominator == 0, undefined, or_zero(ratio))


def or_zero(ratio: Ratio) -> Quantity:
    """The quotient, or 0 where it is 0/0."""
    numerator, denominator = ratio
    return numerator / (denominator + (denominator == 0))


# One class against the rest.


def precision(c: Counts) -> Ratio:
    return c.tp, c.tp + c.fp


def recall(c: Counts) -> Ratio:
    return c.tp, c.tp + c.fn


def specificity(c: Counts) -> Ratio:
    return c.tn, c.tn + c.fp


def npv(c: Counts) -> Ratio:
    return c.tn, c.tn + c.fn


def fpr(c: Counts) -> Ratio:
    return c.fp, c.tn + c.fp


def fnr(c: Counts) -> Ratio:
    return c.fn, c.tp + c.fn


def jaccard(c: Counts) -> Ratio:
    return c.tp, c.tp + c.fp + c.fn


def flagged(c: Counts) -> Ratio:
    return c.tp + c.fp, c.tp + c.fp + c.fn + c.tn


def disagreement(c: Counts) -> Ratio:
    return c.fp + c.fn, c.tp + c.fp + c.fn + c.tn


def fbeta(c: Counts, beta: float = 1.0) -> Ratio:
    if beta == math.inf:
        return recall(c)
    hits = (1.0 + beta * beta) * c.tp
    return hits, hits + beta * beta * c.fn + c.fp


def informedness(c: Counts) -> Ratio:
    """TPR - FPR, where a rate without rows counts as 0."""
    return or_zero(recall(c)) - or_zero(fpr(c)), 1.0


def positive_likelihood_ratio(c: Counts) -> Ratio:
    return _among_positives(recall, c), or_zero(fpr(c))


def negative_likelihood_ratio(c: Counts) -> Ratio:
    return _among_positives(fnr, c), or_zero(specificity(c))


def at_prevalence(rate: Formula, prevalence: float, c: Counts) -> Ratio:
    """With the classes weighed so that the positive one has this share."""
    up, down = prevalence * (c.fp + c.tn), (1 - prevalence) * c.support
    return rate(Counts(c.tp * up, c.fp * down, c.fn * up, c.tn * down))


def _among_positives(rate: Formula, c: Counts) -> Quantity:
    return or_zero(rate(c)) + np.where(c.support == 0, math.nan, 0.0)


# All classes together, along the first axis.


def accuracy(c: Counts) -> Ratio:
    return c.tp.sum(0), c.support.sum(0)


def error_rate(c: Counts) -> Ratio:
    return c.fn.sum(0), c.support.sum(0)


def macro(formula: Formula, c: Counts) -> Ratio:
    """The mean over the true classes. A never-predicted class's precision counts as 0."""
    is_class = ~(c.support == 0)
    return (or_zero(formula(c)) * is_class).sum(0), is_class.sum(0)


def weighted(formula: Formula, c: Counts) -> Ratio:
    return (or_zero(formula(c)) * c.support).sum(0), c.support.sum(0)


def micro(formula: Formula, c: Counts) -> Ratio:
    return formula(c.pooled())


def balanced_accuracy(c: Counts) -> Ratio:
    return macro(recall, c)


def min_class_recall(c: Counts) -> Ratio:
    is_class = c.support > 0
    return (or_zero(recall(c)) + 2.0 * ~is_class).min(0), 1.0 * is_class.any(0)


def _covariance(c: Counts) -> Quantity:
    """Unlike n·correct - Σ true·predicted, this form does not cancel when one class dwarfs the others."""
    return (c.tp * c.tn - c.fp * c.fn).sum(0)


def mcc(c: Counts) -> Ratio:
    """Give float counts: the products overflow integers."""
    truth_variance = (c.support * (c.fp + c.tn)).sum(0)
    pred_variance = ((c.tp + c.fp) * (c.fn + c.tn)).sum(0)
    return _covariance(c), (truth_variance * pred_variance) ** 0.5


def kappa(c: Counts) -> Ratio:
    """Give float counts: the products overflow integers."""
    return _covariance(c), (c.support * (c.fn + c.tn)).sum(0)


def places_and_squares(truth: Array, pred: Array) -> Array:
    """The terms whose means give `quadratic_kappa`, from each class's place in their order."""
    return np.array([(truth - pred) ** 2, truth, pred, truth * truth + pred * pred])


def quadratic_kappa(observed: Quantity, truth: Quantity, pred: Quantity, squares: Quantity) -> Ratio:
    expected = squares - 2 * truth * pred
    return expected - observed, expected


def ordinal_kappa(c: Counts, truth: Array, pred: Array, weight: Array, power: int) -> Ratio:
    """Kappa where classes i and j disagree by |i - j| to the power 1 or 2. Linear in the occupied cells."""
    actual, predicted = c.support, c.tp + c.fp
    total = actual.sum()
    observed = (np.abs(truth - pred).astype(np.float64) ** power * weight).sum() * total
    if power == 1:  # Each boundary between neighbouring classes adds 1 for the pairs that it separates.
        below = [np.cumsum(margin)[:-1] for margin in (actual, predicted)]
        above = [np.cumsum(margin[::-1])[-2::-1] for margin in (actual, predicted)]
        expected = (below[0] * above[1] + below[1] * above[0]).sum()
    else:
        place = np.arange(len(actual)) - actual.argmax()
        means = [or_zero(((place * margin).sum(), total)) for margin in (actual, predicted)]
        spreads = ((place - means[0]) ** 2 * actual).sum() + ((place - means[1]) ** 2 * predicted).sum()
        expected = total * (spreads + total * (means[0] - means[1]) ** 2)
    return expected - observed, expected
