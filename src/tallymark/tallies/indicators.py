"""The tally of multilabel indicators."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tallymark.inputs.containers import is_sparse
from tallymark.inputs.labels import as_indicators
from tallymark.kernels.compiling import Array
from tallymark.kernels.counting import count_indicators, count_sparse_indicators
from tallymark.kernels.threads import BLOCK, map_blocks, map_threads
from tallymark.tallies.counts import Counts, remainder


class IndicatorTally(NamedTuple):
    """Per label, the weight of each outcome; and the weight of rows that are wholly right or not."""

    by_label: Array
    right: float
    wrong: float

    @classmethod
    def merge(cls, tallies: Sequence[IndicatorTally]) -> IndicatorTally:
        return cls(*map(sum, zip(*tallies, strict=True)))  # type: ignore[arg-type]

    def counts(self) -> Counts:
        return Counts(*self.by_label)


def tally_indicators(truth: Any, pred: Any, weight: Array | None) -> IndicatorTally:
    def summarise(by_label: Array, by_row: Array, masses: Array | None) -> IndicatorTally:
        wrong = by_row[1] + by_row[2] > 0
        if masses is None:
            mistaken = int(np.count_nonzero(wrong))
            return IndicatorTally(by_label, len(wrong) - mistaken, mistaken)
        return IndicatorTally(by_label, (masses * ~wrong).sum(), (masses * wrong).sum())

    return IndicatorTally.merge(_count(summarise, truth, pred, weight))


def count_by_row(truth: Any, pred: Any) -> Counts:
    """Each row's outcomes over its labels, with rows in the place of classes."""
    tp, fp, fn = np.concatenate(_count(lambda by_label, by_row, masses: by_row, truth, pred, None), axis=1)
    return Counts(tp, fp, fn, truth.shape[1] - tp - fp - fn)


def _count(summarise: Callable[..., Any], truth: Any, pred: Any, weight: Array | None) -> list[Any]:
    rows, labels = truth.shape

    def count_dense(actual: Array, predicted: Array, masses: Array | None) -> Any:
        by_label, by_row = np.zeros((4, labels)), np.empty((3, len(actual)), np.int64)
        if not count_indicators(actual, predicted, masses, by_label, by_row):
            as_indicators(truth, "y_true")
            as_indicators(pred, "y_pred")
        return summarise(by_label, by_row, masses)

    if not (is_sparse(truth) or is_sparse(pred)):
        return map_blocks(count_dense, truth, pred, weight, block=max(BLOCK, 64 * labels))
    (truth_starts, truth_labels), (pred_starts, pred_labels) = _row_lists(truth, "y_true"), _row_lists(pred, "y_pred")
    step = max(BLOCK // 4, labels)

    def count_sparse(start: int) -> Any:
        bounds = slice(start, start + step + 1)
        by_label, by_row = np.zeros((4, labels)), np.zeros((3, min(step, rows - start)), np.int64)
        masses = None if weight is None else np.ascontiguousarray(weight[start : start + step])
        count_sparse_indicators(
            truth_starts[bounds], truth_labels, pred_starts[bounds], pred_labels, masses, by_label, by_row
        )
        by_label[3] = remainder(by_row.shape[1] if masses is None else masses.sum(), by_label.sum(0))
        return summarise(by_label, by_row, masses)

    return map_threads(count_sparse, range(0, rows, step))


def _row_lists(table: Any, name: str) -> tuple[Array, Array]:
    """Where each row's labels start, and the labels."""
    if is_sparse(table):
        return np.ascontiguousarray(table.indptr), np.ascontiguousarray(table.indices)
    rows, labels = np.nonzero(as_indicators(table, name))
    return np.searchsorted(rows, np.arange(len(table) + 1)), np.ascontiguousarray(labels)
