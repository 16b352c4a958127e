"""One function for each per-class rate. They differ only in their formula."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack, overload

from tallymark.formulas import rates as formulas
from tallymark.messages.errors import ArgumentError
from tallymark.metrics._averages import fbeta_formula, units_of
from tallymark.metrics._pairs import read_pair

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.kernels.compiling import Array
    from tallymark.metrics._keywords import FscoreSupportKeywords, RateKeywords
    from tallymark.metrics._options import Average, ClassLabel, WarnFor, ZeroDivision


@overload
def precision_recall_fscore_support(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: None = ..., **rest: Unpack[FscoreSupportKeywords]
) -> tuple[Array, Array, Array, Array]: ...
@overload
def precision_recall_fscore_support(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: Average, **rest: Unpack[FscoreSupportKeywords]
) -> tuple[float, float, float, None]: ...
def precision_recall_fscore_support(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float = 1.0,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = None,
    warn_for: WarnFor = ("precision", "recall", "f-score"),
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> tuple[float | Array, float | Array, float | Array, Array | None]:
    """Precision, recall, F-score and support from one pass over the rows.

    Parameters
    ----------
    y_true, y_pred
        One label per row, or 0/1 tables (dense or sparse) with a column per label.
    beta
        How many times as important recall is as precision in the F-score.
    labels
        The classes to score and their order; by default all that occur, sorted. Column numbers for tables.
    pos_label
        The class that `average="binary"` scores.
    average
        None gives a value per class. "binary" gives the positive class, "macro" the plain mean over classes,
        "weighted" the mean by support, "micro" the score of the pooled counts, and "samples" the mean over the
        rows of a multilabel table.
    warn_for
        Which of the three warn when undefined.
    sample_weight
        A weight per row.
    zero_division
        What stands in for 0/0: 0, 1, NaN (left out of averages), or "warn" for 0 with a warning.

    Returns
    -------
    Four arrays, or with an average three floats and None.

    Examples
    --------
    >>> precision_recall_fscore_support([0, 1, 1, 1], [0, 1, 0, 0], beta=0, average="binary")
    (1.0, 0.3333333333333333, 1.0, None)
    """
    if not isinstance(warn_for, list | tuple | set):
        raise ArgumentError(f"warn_for={warn_for!r} is not a collection. Pass a tuple such as ('precision',).")
    scores = {"precision": formulas.precision, "recall": formulas.recall, "f-score": fbeta_formula(beta)}
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    precision, recall, fscore = (
        units.score(name, formula, zero_division, warns=name in warn_for) for name, formula in scores.items()
    )
    return precision, recall, fscore, units.counts.support if average is None else None


@overload
def precision_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: Average = ..., **rest: Unpack[RateKeywords]
) -> float: ...
@overload
def precision_score(y_true: ArrayLike, y_pred: ArrayLike, *, average: None, **rest: Unpack[RateKeywords]) -> Array: ...
def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | Array:
    """The share of positive predictions that are right: tp / (tp + fp).

    Takes the arguments of `precision_recall_fscore_support`. Returns a float, or with `average=None` an array.

    >>> precision_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])
    0.5
    """
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    return units.score("precision", formulas.precision, zero_division)


@overload
def recall_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: Average = ..., **rest: Unpack[RateKeywords]
) -> float: ...
@overload
def recall_score(y_true: ArrayLike, y_pred: ArrayLike, *, average: None, **rest: Unpack[RateKeywords]) -> Array: ...
def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | Array:
    """The share of actual positives that are found: tp / (tp + fn).

    Takes the arguments of `precision_recall_fscore_support`. Returns a float, or with `average=None` an array.

    >>> recall_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])
    0.3333333333333333
    """
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    return units.score("recall", formulas.recall, zero_division)


@overload
def f1_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: Average = ..., **rest: Unpack[RateKeywords]
) -> float: ...
@overload
def f1_score(y_true: ArrayLike, y_pred: ArrayLike, *, average: None, **rest: Unpack[RateKeywords]) -> Array: ...
def f1_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | Array:
    """The harmonic mean of precision and recall: 2 tp / (2 tp + fp + fn).

    Takes the arguments of `precision_recall_fscore_support`. Returns a float, or with `average=None` an array.

    >>> f1_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])
    0.4
    """
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    return units.score("f-score", formulas.fbeta, zero_division)


@overload
def fbeta_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, beta: float, average: Average = ..., **rest: Unpack[RateKeywords]
) -> float: ...
@overload
def fbeta_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, beta: float, average: None, **rest: Unpack[RateKeywords]
) -> Array: ...
def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | Array:
    """The harmonic mean of precision and recall, with recall `beta` times as important.

    Takes the arguments of `precision_recall_fscore_support`. Returns a float, or with `average=None` an array.

    >>> fbeta_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0], beta=2)
    0.35714285714285715
    """
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    return units.score("f-score", fbeta_formula(beta), zero_division)


@overload
def jaccard_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: Average = ..., **rest: Unpack[RateKeywords]
) -> float: ...
@overload
def jaccard_score(y_true: ArrayLike, y_pred: ArrayLike, *, average: None, **rest: Unpack[RateKeywords]) -> Array: ...
def jaccard_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | Array:
    """The overlap of actual and predicted positives over their union: tp / (tp + fp + fn).

    Takes the arguments of `precision_recall_fscore_support`. Returns a float, or with `average=None` an array.

    >>> jaccard_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])
    0.25
    """
    if zero_division != zero_division:
        raise ArgumentError("jaccard_score does not take zero_division=nan. Choose from 'warn', 0, 1.")
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    return units.score("jaccard", formulas.jaccard, zero_division)


@overload
def specificity_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: Average = ..., **rest: Unpack[RateKeywords]
) -> float: ...
@overload
def specificity_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: None, **rest: Unpack[RateKeywords]
) -> Array: ...
def specificity_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | Array:
    """The share of actual negatives that are left alone: tn / (tn + fp).

    Takes the arguments of `precision_recall_fscore_support`. Returns a float, or with `average=None` an array.

    >>> specificity_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])
    0.5
    """
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    return units.score("specificity", formulas.specificity, zero_division)


@overload
def npv_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: Average = ..., **rest: Unpack[RateKeywords]
) -> float: ...
@overload
def npv_score(y_true: ArrayLike, y_pred: ArrayLike, *, average: None, **rest: Unpack[RateKeywords]) -> Array: ...
def npv_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | Array:
    """The share of negative predictions that are right: tn / (tn + fn).

    Takes the arguments of `precision_recall_fscore_support`. Returns a float, or with `average=None` an array.

    >>> npv_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])
    0.3333333333333333
    """
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    return units.score("npv", formulas.npv, zero_division)


@overload
def fpr_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: Average = ..., **rest: Unpack[RateKeywords]
) -> float: ...
@overload
def fpr_score(y_true: ArrayLike, y_pred: ArrayLike, *, average: None, **rest: Unpack[RateKeywords]) -> Array: ...
def fpr_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | Array:
    """The share of actual negatives that are flagged: fp / (tn + fp). Lower is better.

    Takes the arguments of `precision_recall_fscore_support`. Returns a float, or with `average=None` an array.

    >>> fpr_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])
    0.5
    """
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    return units.score("fpr", formulas.fpr, zero_division)


@overload
def fnr_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, average: Average = ..., **rest: Unpack[RateKeywords]
) -> float: ...
@overload
def fnr_score(y_true: ArrayLike, y_pred: ArrayLike, *, average: None, **rest: Unpack[RateKeywords]) -> Array: ...
def fnr_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: ClassLabel | None = 1,
    average: Average | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | Array:
    """The share of actual positives that are missed: fn / (tp + fn). Lower is better.

    Takes the arguments of `precision_recall_fscore_support`. Returns a float, or with `average=None` an array.

    >>> fnr_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])
    0.6666666666666666
    """
    units = units_of(read_pair(y_true, y_pred, sample_weight), labels, pos_label, average)
    return units.score("fnr", formulas.fnr, zero_division)
