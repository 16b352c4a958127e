"""The label tally: how many rows have each (truth, prediction) pair."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from tallymark.inputs.column import EXACT_IN_FLOAT, Column
from tallymark.inputs.labels import require_whole, share_vocabulary, unite, whole_extent
from tallymark.kernels.compiling import Array
from tallymark.kernels.counting import count_margins, count_zero_one
from tallymark.kernels.threads import BLOCK, map_blocks
from tallymark.tallies.cells import CellSums, count_cells, count_grid, fill_table, fits_dense, occupied, sum_by
from tallymark.tallies.counts import Counts

Result = TypeVar("Result")
NAMES = ["y_true", "y_pred"]
FEW_CLASSES = 32  # Up to here one increment per row in a square table beats two in the margins.
RANGE_SAMPLE = 2048
ZERO_AND_ONE = np.arange(2)


class LabelTally(NamedTuple):
    """The occupied cells of a confusion matrix. `truth` and `pred` index the sorted `labels`, which all occur."""

    labels: Array
    truth: Array
    pred: Array
    sums: CellSums

    @classmethod
    def of_cells(cls, labels: Array, truth: Array, pred: Array, sums: CellSums) -> LabelTally:
        """Leave out the labels that no cell uses."""
        used = np.zeros(len(labels), bool)
        used[truth] = used[pred] = True
        if used.all():
            return cls(labels, truth, pred, sums)
        places = np.cumsum(used) - 1
        return cls(labels[used], places[truth], places[pred], sums)

    @classmethod
    def merge(cls, tallies: Sequence[LabelTally]) -> LabelTally:
        labels, places = unite([tally.labels for tally in tallies])
        size = len(labels)
        keys = np.concatenate([at[t.truth] * size + at[t.pred] for t, at in zip(tallies, places, strict=True)])
        sums = CellSums(*map(np.concatenate, zip(*(tally.sums for tally in tallies), strict=True)))
        if fits_dense(size * size, len(keys)):
            cells, sums = occupied(sums.map(lambda values: sum_by(keys, values, size * size)))
        else:
            cells, codes = np.unique(keys, return_inverse=True)
            sums = sums.map(lambda values: sum_by(codes, values, len(cells)))
        return cls(labels, *np.divmod(cells, size), sums)

    @property
    def size(self) -> int:
        return len(self.truth)

    def counts(self) -> Counts:
        return counts_of_cells(self.truth, self.pred, self.sums.weight, len(self.labels))


def counts_of_cells(truth: Array, pred: Array, weight: Array, shape: int | tuple[int, int]) -> Counts:
    """`truth` and `pred` are flat indexes into `shape`: the classes, or the classes by groups."""
    tp = np.zeros(shape, weight.dtype)
    hit = (truth == pred).nonzero()[0]
    tp.ravel()[truth[hit]] = weight[hit]
    wrong = weight.astype(np.float64)
    wrong[hit] = 0
    fp, fn = (np.bincount(side, wrong, tp.size).astype(tp.dtype).reshape(shape) for side in (pred, truth))
    return Counts.of_classes(tp, fp, fn)


def tally_labels(truth: Column, pred: Column, weight: Array | None) -> LabelTally:
    if weight is None and (found := _zero_one(truth, pred)):
        labels, (tp, fp, fn, tn) = found
        count = np.array([tn, fp, fn, tp])
        cells, sums = occupied(CellSums(count, count, count))
        return LabelTally.of_cells(labels, cells >> 1, cells & 1, sums)
    return _count(_cells, truth, pred, weight) or _tally_scattered(truth.values, pred.values, weight)


def count_classes(truth: Column, pred: Column, weight: Array | None) -> tuple[Array, Counts]:
    """The sorted labels that occur and their counts, without a table of classes squared."""
    if weight is None and (found := _zero_one(truth, pred)):
        labels, (tp, fp, fn, tn) = found
        if tp + fp + fn and tn + fp + fn:
            table = np.array((tn, tp, fn, fp, fp, fn, tp, tn))
            return labels, Counts(table[:2], table[2:4], table[4:6], table[6:])
    if counted := _count(_margins, truth, pred, weight):
        return counted
    tally = _tally_scattered(truth.values, pred.values, weight)
    return tally.labels, tally.counts()


def classes_of(truth: Column) -> Array:
    """The sorted labels that occur."""
    return count_classes(truth, truth, None)[0]


def _zero_one(truth: Column, pred: Column) -> tuple[Array, tuple[int, int, int, int]] | None:
    """The commonest case needs only three vectorised sums. Gives the two labels, and tp, fp, fn, tn."""
    first, second = truth.values, pred.values
    if truth.names is not None or pred.names is not None:
        return None
    if len(first) > BLOCK and not map_blocks(count_zero_one, first[:RANGE_SAMPLE], second[:RANGE_SAMPLE])[0][0]:
        return None
    blocks = map_blocks(count_zero_one, first, second, block=2 * BLOCK)
    valid, actual, predicted, tp = blocks[0] if len(blocks) == 1 else map(sum, zip(*blocks, strict=True))
    if valid != len(blocks):
        return None
    labels = ZERO_AND_ONE.astype(np.promote_types(first.dtype, second.dtype))
    return labels, (tp, predicted - tp, actual - tp, len(first) - actual - predicted + tp)


def _count(count: Callable[..., Result | None], truth: Column, pred: Column, weight: Array | None) -> Result | None:
    """Call `count` with the labels' range. None if they are numbers too far apart to index a table."""
    if truth.names is not None or pred.names is not None:
        codes, labels = share_vocabulary([truth, pred], NAMES)
        return count(labels, 0, *codes, weight)
    first, second = truth.values, pred.values
    # A range guessed from a sample saves reading the rows twice; the count gives up if the guess is wrong.
    for step in (len(first) // RANGE_SAMPLE | 1, 1) if len(first) > BLOCK else (1,):
        sampled = step > 1
        try:
            ends = whole_extent(first[::step], NAMES[0]) + whole_extent(second[::step], NAMES[1])
        except ValueError:
            if sampled:
                continue  # The message should count rows of the input, not of the sample.
            raise
        low, high = min(ends), max(ends)
        if not fits_dense(high - low + 1, len(first)) or max(-low, high) > EXACT_IN_FLOAT:
            return None
        labels = np.arange(low, high + 1).astype(np.promote_types(first.dtype, second.dtype), copy=False)
        if result := count(labels, low, first, second, weight):
            return result
    require_whole(first, NAMES[0])
    require_whole(second, NAMES[1])
    raise AssertionError("Whole numbers within their own range were refused.")


def _cells(labels: Array, low: int, truth: Array, pred: Array, weight: Array | None) -> LabelTally | None:
    size, span = len(labels), (low, low + len(labels) - 1)
    if fits_dense(size * size, len(truth)):
        if (grid := count_grid(truth, span, pred, span, weight)) is None:
            return None
        cells, sums = occupied(grid)
        return LabelTally.of_cells(labels, *np.divmod(cells, size), sums)
    if _margins(labels, low, truth, pred, None) is None:
        return None
    codes = [values.astype(np.int64) - low for values in (truth, pred)]
    (down, across), sums = count_cells(codes, [size, size], weight)
    return LabelTally.of_cells(labels, down, across, sums)


def _margins(labels: Array, low: int, truth: Array, pred: Array, weight: Array | None) -> tuple[Array, Counts] | None:
    size = len(labels)
    if size <= FEW_CLASSES and len(truth) > BLOCK:
        tally = _cells(labels, low, truth, pred, weight)
        return None if tally is None else (tally.labels, tally.counts())

    def count(actual: Array, predicted: Array, weights: Array | None, table: Array) -> bool:
        return count_margins(actual, predicted, low, low + size - 1, weights, table)

    if (sums := fill_table(count, 4 * size, truth, pred, weight)) is None:
        return None
    table = sums.weight.reshape(size, 4)
    used = sums.count[0::4] + sums.count[1::4] + sums.count[2::4] > 0
    if np.count_nonzero(used) < size:
        labels, table = labels[used], table[used]
    return labels, Counts.of_classes(table[:, 1], table[:, 2], table[:, 0])


def _tally_scattered(truth: Array, pred: Array, weight: Array | None) -> LabelTally:
    """Ids that are far apart are hashed a block at a time, so that no code is kept per row."""
    require_whole(truth, NAMES[0])
    require_whole(pred, NAMES[1])

    def tally_block(actual: Array, predicted: Array, weights: Array | None) -> LabelTally:
        codes, labels = share_vocabulary([Column(actual), Column(predicted)], NAMES)
        tally = _cells(labels, 0, codes[0], codes[1], weights)
        assert tally is not None  # Codes are always within their vocabulary.
        return tally

    return LabelTally.merge(map_blocks(tally_block, truth, pred, weight))
