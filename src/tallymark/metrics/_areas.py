"""One-number summaries of a ranking: ROC AUC, average precision, Gini and KS."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Unpack, overload

import numpy as np

from tallymark.formulas import ranking, row_ranking
from tallymark.inputs.numbers import extent
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_blocks, map_if_large
from tallymark.messages.errors import listed, warn, warn_undefined
from tallymark.metrics import _options as options
from tallymark.metrics._scored import Scored, plain_tally, read_scored
from tallymark.tallies.ordering import Grouping
from tallymark.tallies.score_rows import tally_scores
from tallymark.tallies.scores import ScoreTally
from tallymark.tallies.sorted_values import Sorted

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._keywords import AveragePrecisionKeywords, RocAucKeywords
    from tallymark.metrics._options import AreaAverage, ClassLabel, MultiClass

SUM_TOLERANCE = 1.001e-5
Area = Callable[[ScoreTally], float]


@overload
def roc_auc_score(
    y_true: ArrayLike, y_score: ArrayLike, *, average: AreaAverage = ..., **rest: Unpack[RocAucKeywords]
) -> float: ...
@overload
def roc_auc_score(
    y_true: ArrayLike, y_score: ArrayLike, *, average: None, **rest: Unpack[RocAucKeywords]
) -> float | Array: ...
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage | None = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: MultiClass = "raise",
    labels: ArrayLike | None = None,
) -> float | Array:
    """The chance that a positive outscores a negative, with ties counting half.

    Parameters
    ----------
    y_true, y_score
        Two classes and the greater label's score; several classes and a probability for each; or a 0/1 table and a
        score for each label.
    average
        Over classes or labels: "macro", "weighted" (by support), "micro" (all pooled), "samples" (within each row),
        or None for each one.
    max_fpr
        Gives the area up to this false positive rate, rescaled so that chance is still 0.5.
    multi_class
        With several classes, "ovr" scores each against the rest and "ovo" each pair.
    labels
        The sorted classes of the columns, if y_true lacks some.

    Examples
    --------
    >>> roc_auc_score([0, 1, 0, 1], [0.1, 0.3, 0.5, 0.9])
    0.75
    """
    if average != "macro" or multi_class != "raise":
        options.choice("average", average, options.AREA_AVERAGES)
        options.choice("multi_class", multi_class, options.MULTI_CLASS)
    area: Area = ranking.ROC_AUC.over
    is_partial = False
    if max_fpr is not None and max_fpr != 1:
        options.number("max_fpr", max_fpr, 0, 1, above=True)
        area, is_partial = partial(_partial_area, float(max_fpr)), True
    if tally := plain_tally(y_true, y_score, sample_weight):
        return defined(area(tally), "ROC AUC")
    scored = read_scored(y_true, y_score, sample_weight)
    if tally := scored.zero_one_tally():
        return defined(area(tally), "ROC AUC")
    if scored.truth.values.ndim == 2:
        by_row = partial(_each_row, area) if is_partial else row_ranking.roc_auc
        return _averaged(area, by_row, scored.indicators(), scored, average, _warn_one_class)
    if len(scored.classes()) <= 2 and scored.scores.shape[1:] in ((), (2,)):
        return defined(area(scored.tally_of_greater_label()), "ROC AUC")
    if is_partial:
        raise ValueError("max_fpr is for two classes or multilabel tables. Leave it out with several classes.")
    return _multiclass_auc(scored, labels, multi_class, average)


def defined(value: float, metric: str) -> float:
    if value != value:
        warn_undefined(f"{metric} is undefined because y_true has only one class, so NaN stands in.")
    return value


def _multiclass_auc(
    scored: Scored, labels: ArrayLike | None, multi_class: MultiClass, average: AreaAverage | None
) -> float | Array:
    if multi_class == "raise":
        raise ValueError("With several classes, pass multi_class='ovr' (each against the rest) or 'ovo' (each pair).")
    options.choice("average", average, ("macro", "weighted", None, "micro")[: 4 if multi_class == "ovr" else 3])
    classes = scored.column_classes(labels)
    extent(scored.scores, "y_score")
    ends = extent(np.einsum("ij->i", scored.scores, dtype=np.float64), "y_score")
    if max(abs(end - 1) for end in ends) > max(SUM_TOLERANCE, scored.precision):
        raise ValueError(
            "With several classes, each row of y_score must sum to 1. Pass probabilities, as from a softmax."
        )
    codes = scored.codes(classes)
    if multi_class == "ovr":
        return _averaged(ranking.ROC_AUC.over, row_ranking.roc_auc, codes, scored, average, _warn_one_class)
    if average is None:
        raise NotImplementedError("multi_class='ovo' has no value per class. Pass average='macro' or 'weighted'.")
    if scored.weight is not None:
        raise ValueError("multi_class='ovo' takes no sample_weight. Use multi_class='ovr'.")
    return _one_versus_one(codes.astype(np.int32), scored.scores, average)


def _one_versus_one(codes: Array, scores: Array, average: AreaAverage) -> float:
    groups = Grouping(codes, scores.shape[1])
    sizes = np.diff(groups.bounds)
    present = np.flatnonzero(sizes)
    if len(present) < 2:
        return defined(math.nan, "ROC AUC")

    def against_each(own: int) -> list[float]:
        grouped = groups.apply(scores[:, own])
        by_class = [Sorted.of(grouped[low:high]) for low, high in itertools.pairwise(groups.bounds)]
        return [ranking.ROC_AUC.over(ScoreTally(by_class[own], by_class[other])) for other in present if other != own]

    areas = map_if_large(against_each, present.tolist(), scores.size)
    pair_sizes = [[sizes[own] + sizes[other] for other in present if other != own] for own in present]
    return float(np.average(areas, weights=pair_sizes if average == "weighted" else None))


def _each_row(area: Area, relevant: Array, scores: Array) -> Array:
    return np.array([area(tally_scores(*row)) for row in zip(relevant, scores, strict=True)])


def _averaged(
    area: Area,
    by_row: Callable[[Array, Array], Array],
    truth: Array,
    scored: Scored,
    average: AreaAverage | None,
    mend: Callable[[Array, str], None],
) -> float | Array:
    """`truth` is a table of booleans or a vector of class codes. `mend` warns of NaN values and may replace them."""
    scores, weight = scored.scores, scored.weight
    columns = scores.shape[1]
    if average in ("micro", "samples") and truth.ndim == 1:
        truth = truth[:, None] == np.arange(columns)
    if average == "micro":
        pooled_weight = None if weight is None else weight.repeat(columns)
        values, shares = np.array([area(tally_scores(truth.ravel(), scores.ravel(), pooled_weight))]), None
    elif average == "samples":
        extent(scores, "y_score")
        values, shares = np.concatenate(map_blocks(by_row, truth, scores)), weight
    else:

        def score_column(at: int) -> tuple[float, float]:
            tally = tally_scores(truth == at if truth.ndim == 1 else truth[:, at], scores[:, at], weight)
            return area(tally), tally.positives.total()

        values, support = np.array(map_if_large(score_column, range(columns), scores.size)).T
        shares = support if average == "weighted" else None
    if (undefined := np.isnan(values)).any():
        kind = "rows" if average == "samples" else "columns"
        mend(values, f"{undefined.sum():,} of {len(values):,} {kind} ({listed(np.flatnonzero(undefined))})")
    if average is None:
        return values
    if shares is None:
        return float(values.mean())
    return float(np.average(np.where(shares == 0, 0, values), weights=shares)) if shares.any() else 0.0


def _warn_one_class(values: Array, where: str) -> None:
    warn_undefined(f"ROC AUC is undefined for {where}, where y_true has only one class, so NaN stands in.")


def _zero_without_positives(values: Array, where: str) -> None:
    warn(f"Average precision is undefined for {where}, which has no positives, so 0.0 stands in.")
    values[np.isnan(values)] = 0.0


def _or_zero(value: float) -> float:
    if value == value:
        return value
    _zero_without_positives(np.empty(0), "y_true")
    return 0.0


@overload
def average_precision_score(
    y_true: ArrayLike, y_score: ArrayLike, *, average: AreaAverage = ..., **rest: Unpack[AveragePrecisionKeywords]
) -> float: ...
@overload
def average_precision_score(
    y_true: ArrayLike, y_score: ArrayLike, *, average: None, **rest: Unpack[AveragePrecisionKeywords]
) -> float | Array: ...
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage | None = "macro",
    pos_label: ClassLabel | None = 1,
    sample_weight: ArrayLike | None = None,
) -> float | Array:
    """The mean precision at the rank of each positive: the step area under the precision-recall curve.

    With several classes or labels `y_score` has a column for each, and `average` works as in `roc_auc_score`.

    >>> average_precision_score([0, 1, 0, 1], [0.2, 0.1, 0.3, 0.9])
    0.75
    """
    if average != "macro":
        options.choice("average", average, options.AREA_AVERAGES)
    area = ranking.AVERAGE_PRECISION.over
    if pos_label == 1 and (tally := plain_tally(y_true, y_score, sample_weight)):
        return _or_zero(area(tally))
    scored = read_scored(y_true, y_score, sample_weight)
    multilabel = scored.truth.values.ndim == 2
    if (pos_label == 1 and scored.zero_one_tally()) or not (multilabel or len(scored.classes()) > 2):
        return _or_zero(area(scored.tally(pos_label)))
    if pos_label != 1:
        raise ValueError(f"pos_label={pos_label!r} is for two classes. Leave it out with several classes or labels.")
    truth = scored.indicators() if multilabel else scored.codes(scored.column_classes(None))
    by_row = partial(row_ranking.average_precision, undefined=math.nan)
    return _averaged(area, by_row, truth, scored, average, _zero_without_positives)


def gini_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """2 AUC - 1: 0 for chance and 1 for a perfect ranking. By default the greater label is positive.

    >>> gini_score([0, 1, 0, 1], [0.1, 0.3, 0.5, 0.9])
    0.5
    """
    return defined(
        ranking.gini(ranking.ROC_AUC.over(_two_class_tally(y_true, y_score, pos_label, sample_weight))), "Gini"
    )


def ks_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: ClassLabel | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The Kolmogorov-Smirnov statistic: the largest |TPR - FPR| over distinct scores.

    >>> ks_score(["good", "bad", "good", "bad"], [0.1, 0.3, 0.5, 0.9])
    0.5
    """
    tally = _two_class_tally(y_true, y_score, pos_label, sample_weight)
    return defined(ranking.ks(tally.positives.total(), tally.negatives.total()).over(tally).value, "KS")


def _two_class_tally(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: ClassLabel | None, sample_weight: ArrayLike | None
) -> ScoreTally:
    scored = read_scored(y_true, y_score, sample_weight)
    return scored.tally_of_greater_label() if pos_label is None else scored.tally(pos_label)


def _partial_area(max_fpr: float, tally: ScoreTally) -> float:
    return ranking.partial_auc(max_fpr, tally).over(tally)
