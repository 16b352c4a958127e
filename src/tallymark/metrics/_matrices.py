"""Confusion matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tallymark.formulas.rates import divide
from tallymark.inputs.column import EXACT_IN_FLOAT
from tallymark.inputs.labels import INT64_MAX, distinct_labels, positions
from tallymark.inputs.numbers import as_vector
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import listed, warn
from tallymark.metrics import _options as options
from tallymark.metrics._pairs import Pair, read_pair, read_single_label

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._options import Normalize

TOTALS = {"true": (1,), "pred": (0,), "all": (0, 1)}
MOST_MATRIX_CLASSES = 50_000  # 20 GB as a dense matrix


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    normalize: Normalize | None = None,
) -> Array:
    """Counts with the true class in rows and the predicted class in columns.

    `labels` picks the classes and their order; rows with any other label are left out. `normalize` divides by the
    totals of rows ("true"), of columns ("pred") or of everything ("all").

    >>> confusion_matrix(["a", "a", "b"], ["a", "b", "b"]).tolist()
    [[1, 1], [0, 1]]
    """
    options.choice("normalize", normalize, options.NORMALIZE)
    pair = read_single_label(y_true, y_pred, sample_weight)
    size, truth, pred, weight = cells_among(pair, labels)
    if size > MOST_MATRIX_CLASSES:
        raise ValueError(
            f"A confusion matrix of {size:,} classes is over the limit of {MOST_MATRIX_CLASSES:,}. "
            "Choose some with labels=, or use multilabel_confusion_matrix for each class's counts."
        )
    if pair.whole_weights and pair.weight is not None and np.abs(weight).max(initial=0) >= EXACT_IN_FLOAT:
        weight = _exact_sums(pair, as_vector(sample_weight, "sample_weight"), labels)
    matrix = np.zeros((size, size, *weight.shape[1:]), np.int64 if pair.whole_weights else np.float64)
    matrix[truth, pred] = weight
    if size == 1:
        warn("There is only one label, so the matrix is 1 by 1. Pass every class in labels= to get the full shape.")
    if normalize is None:
        return matrix
    return divide((matrix, matrix.sum(TOTALS[normalize], np.float64, keepdims=True)), 0.0)


def _exact_sums(pair: Pair, weight: Array, labels: ArrayLike | None) -> Array:
    """Integer weights too large for float64 are summed 16 bits at a time."""
    sums = 0
    for shift in (48, 32, 16, 0):
        limb = weight.astype(np.promote_types(weight.dtype, np.uint32)) >> shift
        pair.weight = (limb if shift == 48 else limb & 0xFFFF).astype(np.float64)
        sums = sums * 0x10000 + cells_among(pair, labels)[3].astype(np.int64).astype(object)
    if np.abs(sums).max() > INT64_MAX:
        raise ValueError("A cell's integer weights add up to more than int64 holds. Pass sample_weight as floats.")
    return np.asarray(sums, np.int64)


def cells_among(pair: Pair, labels: ArrayLike | None) -> tuple[int, Array, Array, Array]:
    """The number of labels, and the row, column and weight of each occupied cell among them."""
    tally = pair.cells()
    if labels is None:
        return len(tally.labels), tally.truth, tally.pred, tally.sums.weight
    wanted = distinct_labels(labels)
    places = positions(wanted, tally.labels)
    lookup = np.full(len(tally.labels), -1)
    lookup[places[places >= 0]] = np.flatnonzero(places >= 0)
    truth, pred = lookup[tally.truth], lookup[tally.pred]
    if not (truth >= 0).any():
        raise ValueError(f"None of labels ([{listed(wanted)}]) occurs in the truth. Pass at least one that does.")
    kept = (truth >= 0) & (pred >= 0)
    return len(wanted), truth[kept], pred[kept], tally.sums.weight[kept]


def multilabel_confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    samplewise: bool = False,
) -> Array:
    """[[tn, fp], [fn, tp]] for each class against the rest, or with `samplewise` for each row of a multilabel table.

    >>> multilabel_confusion_matrix([0, 1, 2], [0, 2, 2], labels=[2]).tolist()
    [[[1, 1], [0, 1]]]
    """
    options.flag("samplewise", samplewise)
    pair = read_pair(y_true, y_pred, sample_weight)
    counts = pair.rows(labels) if samplewise else pair.chosen(labels)[1]
    table = np.stack([counts.tn, counts.fp, counts.fn, counts.tp], axis=1)
    if samplewise and pair.weight is not None:
        table = (table * pair.weight[:, None]).astype(np.int64 if pair.whole_weights else np.float64, copy=False)
    return table.reshape(len(table), 2, 2, *table.shape[2:])
