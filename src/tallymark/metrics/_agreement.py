"""Label metrics that take all classes together."""

from __future__ import annotations

import math
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from tallymark.formulas import rates as formulas
from tallymark.messages.errors import ArgumentError, listed, warn, warn_undefined
from tallymark.metrics import _options as options
from tallymark.metrics._matrices import cells_among
from tallymark.metrics._pairs import Pair, read_pair, read_single_label
from tallymark.tallies.confusion import counts_of_cells
from tallymark.tallies.counts import Counts
from tallymark.tallies.losses import NO_TOTAL

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._options import KappaWeights
    from tallymark.tallies.counts import Quantity


def accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike | None = None
) -> float:
    """The share of rows predicted right, or with `normalize=False` their count. A multilabel row must match whole.

    >>> accuracy_score(["a", "b", "b", "c"], ["a", "b", "c", "c"])
    0.75
    """
    right, wrong = _right_and_wrong(read_pair(y_true, y_pred, sample_weight))
    return _share(right, right + wrong, normalize)


def zero_one_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike | None = None
) -> float:
    """The share of rows predicted wrong, or with `normalize=False` their count.

    >>> zero_one_loss([0, 1, 1, 2], [0, 1, 2, 2])
    0.25
    """
    right, wrong = _right_and_wrong(read_pair(y_true, y_pred, sample_weight))
    return _share(wrong, right + wrong, normalize)


def hamming_loss(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The share of single labels predicted wrong, so a multilabel row can be partly right.

    >>> hamming_loss([[1, 0], [1, 1]], [[1, 0], [0, 1]])
    0.25
    """
    pair = read_pair(y_true, y_pred, sample_weight)
    counts = pair.classes()[1]
    return _share(*(formulas.disagreement(counts.pooled()) if pair.multilabel else formulas.error_rate(counts)), True)


def _right_and_wrong(pair: Pair) -> tuple[Quantity, Quantity]:
    if pair.multilabel:
        return pair.indicators().right, pair.indicators().wrong
    counts = pair.classes()[1]
    return counts.tp.sum(0), counts.fn.sum(0)


def _share(part: Quantity, whole: Quantity, normalize: bool) -> float:
    options.flag("normalize", normalize)
    if normalize and not isinstance(whole, np.ndarray) and not whole:
        raise ValueError(NO_TOTAL)
    return options.plain(formulas.divide((part, whole)) if normalize else 1.0 * part)


def balanced_accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, adjusted: bool = False
) -> float:
    """The mean recall of the true classes. `adjusted` rescales it so that guessing scores 0.

    >>> balanced_accuracy_score([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    options.flag("adjusted", adjusted)
    labels, counts = read_single_label(y_true, y_pred, sample_weight).classes()
    recalls, classes = formulas.balanced_accuracy(counts)
    if classes.min() < len(labels):
        warn(f"y_pred has labels that y_true lacks ({listed(labels[counts.support == 0])}); the mean leaves them out.")
    if len(labels) == 1:
        warn(f"The only label is {listed(labels)}, so balanced accuracy says nothing about any other class.")
    return options.plain(formulas.divide((recalls - 1, classes - 1) if adjusted else (recalls, classes)))


def matthews_corrcoef(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The correlation of truth and prediction, from -1 to 1. It is 0 where either is constant.

    >>> matthews_corrcoef([0, 0, 1, 1], [1, 1, 0, 0])
    -1.0
    """
    labels, counts = read_single_label(y_true, y_pred, sample_weight).classes()
    if len(labels) == 1:
        warn(f"The only label is {listed(labels)}, so there is no correlation to measure and 0.0 stands in.")
    return options.plain(formulas.divide(formulas.mcc(_scaled(counts)), 0.0))


def _scaled(counts: Counts) -> Counts:
    """As floats with a total near 2**200, where products of four have the most room. That changes no digit."""
    table = np.array(counts, np.float64)
    if counts.tp.dtype.kind == "f":
        table = np.ldexp(table, 200 - math.frexp(sum(values.item(0) for values in counts))[1])
    return Counts(table[0], table[1], table[2], table[3])


def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    weights: KappaWeights | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float = np.nan,
) -> float:
    """Agreement beyond chance between two sets of labels, from -1 to 1.

    `weights` ("linear" or "quadratic") makes a disagreement cost more the further apart the classes are in `labels`.
    Rows with a label outside `labels` are left out.

    >>> cohen_kappa_score([0, 0, 1, 1], [0, 1, 1, 1])
    0.5
    """
    options.choice("weights", weights, options.KAPPA_WEIGHTS)
    if replace_undefined_by == replace_undefined_by:
        options.number("replace_undefined_by", replace_undefined_by, -1, 1)
    pair = read_single_label(y1, y2, sample_weight)
    if labels is None and (weights is None or len(pair.classes()[0]) <= 2):  # Two classes have one distance.
        ratio = formulas.kappa(_scaled(pair.classes()[1]))
    else:
        size, first, second, weight = cells_among(pair, labels)
        weight = np.ldexp(weight, -math.frexp(weight.sum())[1])
        counts = counts_of_cells(first, second, weight, size)
        power = 1 if weights == "linear" else 2
        ratio = formulas.ordinal_kappa(counts, first, second, weight, power) if weights else formulas.kappa(counts)
    if not np.all(ratio[1]):
        warn_undefined(
            f"Kappa is undefined, since the rows that count leave no room to disagree, so {replace_undefined_by} "
            "stands in. Set replace_undefined_by to choose the value."
        )
    return options.plain(formulas.divide(ratio, replace_undefined_by))


def class_likelihood_ratios(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float | dict[str, float] = np.nan,
) -> tuple[float, float]:
    """LR+ (TPR / FPR) and LR- (FNR / TNR): how a positive and a negative result multiply the odds.

    `labels` is [negative, positive]. `replace_undefined_by` is NaN, 1.0, or a dict with the keys "LR+" and "LR-".

    >>> class_likelihood_ratios([0, 0, 1, 1], [0, 1, 1, 1])
    (2.0, 0.0)
    """
    stand_ins = _ratio_stand_ins(replace_undefined_by)
    pair = read_single_label(y_true, y_pred, sample_weight)
    present = pair.classes()[0]
    chosen, counts = pair.chosen(labels)
    if len(chosen) != 2 or not set(present.tolist()) <= set(chosen.tolist()):
        raise ValueError(
            f"Likelihood ratios need exactly two classes, but the data has {listed(present)}. "
            "Pass two-class data, with labels=[negative, positive] if one class is absent."
        )
    counts = counts.of_class(1)
    if not np.all(counts.support):
        warn_undefined("y_true has no positives, so the likelihood ratios are undefined.")
    ratios = formulas.positive_likelihood_ratio(counts), formulas.negative_likelihood_ratio(counts)
    for name, lacking, ratio in zip(stand_ins, ("false positives", "true negatives"), ratios, strict=True):
        if not np.all(ratio[1]):
            warn_undefined(
                f"{name} is undefined without {lacking}, so {stand_ins[name]} stands in. "
                "Set replace_undefined_by to choose the value."
            )
    positive, negative = map(formulas.divide, ratios, stand_ins.values())
    return options.plain(positive), options.plain(negative)


def _ratio_stand_ins(given: object) -> dict[str, float]:
    if isinstance(given, Real) and (given == 1 or math.isnan(given)):
        return {"LR+": float(given), "LR-": float(given)}
    if not (isinstance(given, dict) and {"LR+", "LR-"} <= given.keys()):
        raise ArgumentError(
            f"replace_undefined_by={given!r} is not an option. Pass np.nan, 1.0 or {{'LR+': ..., 'LR-': ...}}."
        )
    for name, (low, high) in {"LR+": (1, math.inf), "LR-": (0, 1)}.items():
        if given[name] == given[name]:
            options.number(f"replace_undefined_by[{name!r}]", given[name], low, high)
    return {"LR+": given["LR+"], "LR-": given["LR-"]}
