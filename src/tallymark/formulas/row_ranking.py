"""Metrics that rank the labels within each row. Each gives one value per row of a block."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tallymark.formulas.labels import divide
from tallymark.kernels import rows
from tallymark.kernels.compiling import Array


class Ranked(NamedTuple):
    """See `kernels.rows.rank_within_rows`."""

    gain: Array
    discounted_gain: Array
    precisions: Array
    ordered_pairs: Array
    tied_pairs: Array


def _ranked(gains: Array, scores: Array, discounts: Array | None = None, share_ties: bool = True) -> Ranked:
    out = np.empty((len(Ranked._fields), len(scores)))
    discounts = np.zeros(scores.shape[1]) if discounts is None else discounts
    rows.rank_within_rows(gains, scores, scores.argsort(axis=1), discounts, share_ties, out)
    return Ranked(*out)


def average_precision(relevant: Array, scores: Array, undefined: float) -> Array:
    ranked = _ranked(relevant, scores)
    return divide((ranked.precisions, ranked.gain), undefined)


def roc_auc(relevant: Array, scores: Array) -> Array:
    ranked = _ranked(relevant, scores)
    return divide((ranked.ordered_pairs + ranked.tied_pairs / 2, ranked.gain * (scores.shape[1] - ranked.gain)))


def ranking_loss(relevant: Array, scores: Array) -> Array:
    """Ties count as wrongly ordered."""
    ranked = _ranked(relevant, scores)
    pairs = ranked.gain * (scores.shape[1] - ranked.gain)
    return divide((pairs - ranked.ordered_pairs, pairs), 0.0)


def coverage(relevant: Array, scores: Array) -> Array:
    depths = np.empty(len(scores))
    rows.depth_of_last_relevant(relevant, scores, depths)
    return depths


def discounts_for(labels: int, k: int | None, log_base: float) -> Array:
    ranks = np.arange(1, labels + 1)
    return np.where(ranks <= (k or labels), np.log(log_base) / np.log(ranks + 1), 0.0)


def dcg(discounts: Array, share_ties: bool, gains: Array, scores: Array) -> Array:
    return _ranked(gains, scores, discounts, share_ties).discounted_gain


def ndcg(discounts: Array, share_ties: bool, gains: Array, scores: Array) -> Array:
    best_first = np.sort(gains, axis=1)
    ideal = np.einsum("ij,j->i", best_first, discounts[::-1].copy())
    return divide((dcg(discounts, share_ties, gains, scores), ideal), 0.0)


def in_top(k: int, classes: Array, scores: Array) -> Array:
    ahead = np.empty(len(scores), np.int64)
    rows.rank_true_class(classes, scores, ahead)
    return ahead < k


def hinge(classes: Array, scores: Array) -> Array:
    """`scores` is a table, or for two classes a vector that is positive for class 1."""
    if scores.ndim == 1:
        margins = np.multiply(classes, 2.0, dtype=np.float64)
        margins -= 1
        margins *= scores
    else:
        margins = np.empty(len(scores))
        rows.class_margins(classes, scores, margins)
    return np.maximum(np.subtract(1, margins, out=margins), 0, out=margins)
