"""Metrics that judge the scores within each row: top-k, hinge, label ranking and discounted gain."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tallymark.formulas import row_ranking as formulas
from tallymark.inputs.labels import as_indicators, is_label
from tallymark.inputs.numbers import (
    as_numbers,
    as_sortable,
    as_weights,
    extent,
    is_wide,
    same_length,
    warn_if_misaligned,
)
from tallymark.inputs.targets import exact_offsets
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import listed, warn_undefined
from tallymark.metrics import _options as options
from tallymark.metrics._scored import read_scored
from tallymark.tallies.losses import NUMPY_BLOCK, sum_rows, total_weight

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike


def _mean(
    per_row: Callable[..., Array], truth: Array, scores: Array, weight: Array | None, normalize: bool = True
) -> float:
    def finite_block(block: Array, actual: Array) -> Array:
        if not (np.isfinite(block.min()) and np.isfinite(block.max())):
            extent(scores, "The score array")
        return per_row(actual, block)

    total = sum_rows(finite_block, weight, scores, truth, block=4 * NUMPY_BLOCK)
    return float(total / total_weight(weight, len(scores)) if normalize else total)


def top_k_accuracy_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """The share (or count) of rows whose true class is among the `k` highest scores. The later column wins a tie.

    For two classes `y_score` is the greater label's score, cut at 0.5 if it lies within [0, 1] and else at 0.

    >>> top_k_accuracy_score([0, 1, 2], [[5, 3, 2], [5, 3, 2], [2, 3, 5]], k=1, normalize=False)
    2.0
    """
    options.whole("k", k, 1)
    options.flag("normalize", normalize)
    scored = read_scored(y_true, y_score, sample_weight, keep_scale=True)
    classes = scored.column_classes(labels)
    if k >= len(classes):
        warn_undefined(f"k={k} takes in all {len(classes)} classes, so every row counts as right. Pass a smaller k.")
    if len(classes) > 2:
        return _mean(partial(formulas.in_top, k), scored.codes(classes), scored.scores, scored.weight, normalize)
    scored.one_score_per_row()
    low, high = extent(scored.given, "y_score")
    cut = 0.5 if low >= 0 and high <= 1 else 0

    def is_right(codes: Array, scores: Array) -> Array:
        return (scores > cut) == codes if k == 1 else np.ones(len(codes), bool)

    return _mean(is_right, scored.codes(classes), scored.given, scored.weight, normalize)


def hinge_loss(
    y_true: ArrayLike,
    pred_decision: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of max(0, 1 - margin), where the margin is how far the decision favours the true class.

    For two classes a positive decision means the greater label; for more, there is a column per sorted class.

    >>> hinge_loss([-1, 1], [-2.0, 0.5])
    0.25
    """
    scored = read_scored(y_true, pred_decision, sample_weight, "pred_decision")
    if labels is None and scored.given.ndim == 1 and len(present := scored.classes()) == 1:
        if present[0] not in (-1, 0, 1):
            raise ValueError(f"y_true holds only {listed(present)}, which could be either class. Pass both in labels=.")
        return _mean(formulas.hinge, is_label(scored.truth, 1), scored.given, scored.weight)
    classes = scored.column_classes(labels, must_be_sorted=scored.given.ndim > 1)
    if len(classes) == 2:
        scored.one_score_per_row()
    decisions = scored.given
    if decisions.ndim == 2 and is_wide(decisions):  # Only differences within a row matter.
        decisions = np.ascontiguousarray(exact_offsets(decisions.T).T)
    return _mean(formulas.hinge, scored.codes(classes), decisions, scored.weight)


def _over_labels(
    per_row: Callable[..., Array], y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike | None
) -> float:
    scored = read_scored(y_true, y_score, sample_weight)
    return _mean(per_row, scored.indicators(), scored.scores, scored.weight)


def coverage_error(y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """How many of a row's top labels it takes to include all its true ones, on average. Tied labels all count.

    >>> coverage_error([[1, 0, 1]], [[0.9, 0.5, 0.1]])
    3.0
    """
    return _over_labels(formulas.coverage, y_true, y_score, sample_weight)


def label_ranking_loss(y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The share of a row's (true, false) label pairs that are not in the right order, on average.

    >>> label_ranking_loss([[1, 0, 1]], [[0.9, 0.5, 0.1]])
    0.5
    """
    return _over_labels(formulas.ranking_loss, y_true, y_score, sample_weight)


def label_ranking_average_precision_score(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The average precision of each row's labels, on average. A row without true labels scores 1.

    >>> label_ranking_average_precision_score([[0, 1, 0]], [[0.9, 0.5, 0.1]])
    0.5
    """
    scored = read_scored(y_true, y_score, sample_weight)
    per_row = partial(formulas.average_precision, undefined=1.0)
    if scored.scores.ndim == 1 and np.shape(y_true)[1:] == np.shape(y_score)[1:] == (1,):
        return _mean(
            per_row, as_indicators(scored.truth.values[:, None], "y_true"), scored.scores[:, None], scored.weight
        )
    return _mean(per_row, scored.indicators(), scored.scores, scored.weight)


def _discounted(
    gain: Callable[..., Array],
    y_true: ArrayLike,
    y_score: ArrayLike,
    k: int | None,
    log_base: float,
    sample_weight: ArrayLike | None,
    ignore_ties: bool,
) -> float:
    if k is not None:
        options.whole("k", k, 1)
    options.flag("ignore_ties", ignore_ties)
    gains, scores = as_numbers(y_true, "y_true"), as_numbers(y_score, "y_score")
    same_length(gains, "y_true", scores, "y_score")
    warn_if_misaligned(y_true, y_score, "y_score", sample_weight)
    if gains.ndim != 2 or gains.shape != scores.shape:
        raise ValueError(
            f"y_true has shape {gains.shape} and y_score has {scores.shape}. "
            "Pass tables with a row per query and the same columns, one per document and at least two."
        )
    if extent(gains, "y_true")[0] < 0 and gain is formulas.ndcg:
        raise ValueError("y_true has negative relevance, for which NDCG leaves its range. Shift it to start at 0.")
    per_row = partial(gain, formulas.discounts_for(gains.shape[1], k, log_base), not ignore_ties)
    return _mean(per_row, gains, as_sortable(scores)[0], as_weights(sample_weight, gains))


def dcg_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int | None = None,
    log_base: float = 2,
    sample_weight: ArrayLike | None = None,
    ignore_ties: bool = False,
) -> float:
    """Each row's relevance summed in order of score down to rank `k`, divided by log(rank + 1), on average.

    Tied scores share their ranks, unless `ignore_ties` lets the sort order them.

    >>> dcg_score([[3, 0, 2]], [[0.9, 0.5, 0.1]])
    4.0
    """
    options.number("log_base", log_base, 0, above=True)
    return _discounted(formulas.dcg, y_true, y_score, k, log_base, sample_weight, ignore_ties)


def ndcg_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int | None = None,
    sample_weight: ArrayLike | None = None,
    ignore_ties: bool = False,
) -> float:
    """`dcg_score` as a share of the best that each row allows. A row with nothing relevant scores 0.

    >>> ndcg_score([[3, 2, 0]], [[0.9, 0.5, 0.1]], k=1)
    1.0
    """
    return _discounted(formulas.ndcg, y_true, y_score, k, 2, sample_weight, ignore_ties)
