"""What is kept of a binary score for tables and plots."""

from __future__ import annotations

from typing import NamedTuple

from tallymark.records import Array


class Curve(NamedTuple):
    """A binary score at up to a few thousand thresholds, from flagging none (an infinite threshold) to all."""

    threshold: Array
    flagged: Array
    tpr: Array
    fpr: Array
    precision: Array
    f1: Array
    lift: Array
    tpr_low: Array | None  # pointwise band around the ROC curve
    tpr_high: Array | None
    cost: Array | None
    ks_index: int  # the point where |tpr - fpr| is largest


class Deciles(NamedTuple):
    """Up to ten bands of score as columns, most positive first. Ties stay together, so bands can be uneven."""

    score_from: Array
    score_to: Array
    rows: Array
    positives: Array
    rate: Array
    lift: Array
    capture: Array  # cumulative share of the positives
    ks: Array
    negatives: Array
    cumulative_rate: Array  # of this band and those before it
    share: Array  # of the rows


class Histogram(NamedTuple):
    """Each class's share per bin of score, in the user's own units."""

    edges: Array
    positives: Array
    negatives: Array
