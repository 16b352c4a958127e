"""The tally of multilabel indicators."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

import numpy as np

from tallymark.inputs.containers import is_sparse
from tallymark.inputs.labels import as_indicators
from tallymark.kernels.compiling import Array
from tallymark.kernels.tables import count_along, long_way
from tallymark.kernels.threads import BLOCK, in_blocks, map_blocks
from tallymark.tallies.counts import Counts, remainder

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Table: TypeAlias = Array | csr_array

Summary = TypeVar("Summary")


class IndicatorTally(NamedTuple):
    """Per label, the weight of each outcome; and the weight of rows that are wholly right or not."""

    by_label: Array
    right: float
    wrong: float

    @classmethod
    def merge(cls, tallies: Sequence[IndicatorTally]) -> IndicatorTally:
        by_label, right, wrong = zip(*tallies, strict=True)
        return cls(sum(by_label[1:], start=by_label[0]), sum(right), sum(wrong))

    def counts(self) -> Counts:
        return Counts(*self.by_label)


def tally_indicators(truth: Table, pred: Table, weight: Array | None) -> IndicatorTally:
    def summarise(by_label: Array, by_row: Array, weights: Array | None) -> IndicatorTally:
        wrong = by_row[1] + by_row[2] > 0
        if weights is None:
            mistaken = int(np.count_nonzero(wrong))
            return IndicatorTally(by_label, len(wrong) - mistaken, mistaken)
        return IndicatorTally(by_label, (weights * ~wrong).sum(), (weights * wrong).sum())

    return IndicatorTally.merge(_count(summarise, truth, pred, weight))


def count_by_row(truth: Table, pred: Table) -> Counts:
    """Each row's outcomes over its labels, with rows in the place of classes."""
    tp, fp, fn = np.concatenate(_count(lambda by_label, by_row, weights: by_row, truth, pred, None), axis=1)
    return Counts(tp, fp, fn, truth.shape[1] - tp - fp - fn)


def _count(
    summarise: Callable[[Array, Array, Array | None], Summary], truth: Table, pred: Table, weight: Array | None
) -> list[Summary]:
    """Summarise each block's outcomes: tp, fp, fn and tn weighted per label, and the first three counted per row."""
    rows, labels = truth.shape

    def count_dense(actual: Array, predicted: Array, weights: Array | None) -> Summary:
        actual, predicted = (long_way(as_indicators(*given)) for given in ((actual, "y_true"), (predicted, "y_pred")))
        outcomes = [actual & predicted, predicted > actual, actual > predicted, ~(actual | predicted)]
        by_label = [
            count_along(flags, 0) if weights is None else np.einsum("ij,i->j", flags, weights) for flags in outcomes
        ]
        return summarise(
            np.array(by_label, np.float64), np.array([count_along(flags, 1) for flags in outcomes[:3]]), weights
        )

    if not (is_sparse(truth) or is_sparse(pred)):
        try:
            return map_blocks(count_dense, truth, pred, weight, block=max(BLOCK, 64 * labels))
        except ValueError:  # The message should count rows of the input, not of a block.
            as_indicators(truth, "y_true")
            as_indicators(pred, "y_pred")
            raise
    truth, pred = _sparse(truth, "y_true"), _sparse(pred, "y_pred")

    def count_sparse(block: slice) -> Summary:
        both = _marked(truth, block, 2) + _marked(pred, block, 1)  # A hit is 3, a false alarm 1 and a miss 2.
        size = both.shape[0]
        outcomes, row_of = (both.data % 3).astype(np.intp), np.arange(size).repeat(np.diff(both.indptr))
        weights = None if weight is None else weight[block]
        stored = np.bincount(
            outcomes * labels + both.indices, weights if weights is None else weights[row_of], 3 * labels
        )
        stored = stored.reshape(3, labels).astype(np.float64)
        by_label = np.vstack([stored, remainder(size if weights is None else weights.sum(), stored.sum(0))])
        return summarise(by_label, np.bincount(outcomes * size + row_of, None, 3 * size).reshape(3, size), weights)

    return in_blocks(count_sparse, rows, max(BLOCK // 4, labels))


def _sparse(table: Table, name: str) -> csr_array:
    from scipy.sparse import csr_array

    return table if is_sparse(table) else csr_array(as_indicators(table, name))


def _marked(table: csr_array, rows: slice, mark: int) -> csr_array:
    """Some rows of a sparse table, with `mark` for each label."""
    from scipy.sparse import csr_array

    starts = table.indptr[rows.start : rows.stop + 1]
    labels = table.indices[starts[0] : starts[-1]]
    return csr_array(
        (np.full(len(labels), mark, np.int8), labels, starts - starts[0]), (len(starts) - 1, table.shape[1])
    )
