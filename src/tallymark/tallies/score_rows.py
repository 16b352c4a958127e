"""Read rows of truth and scores into a score tally, by the cheapest route that they allow."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from tallymark.inputs.encoding import number_by_appearance
from tallymark.inputs.numbers import require_finite
from tallymark.kernels.compiling import Array
from tallymark.kernels.counting import count_zero_one
from tallymark.kernels.sorting import split_by_class
from tallymark.kernels.threads import BLOCK, in_blocks, map_blocks, map_if_large
from tallymark.tallies.cells import count_grid
from tallymark.tallies.ordering import WORTH_PACKING, Packing, direction, reverse, sort_in_place
from tallymark.tallies.scores import ScoreTally
from tallymark.tallies.sorted_values import Sorted

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

WORTH_COUNTING = 1 << 16
TIE_SAMPLE = 2048
FEW_DISTINCT = 1 << 14
ALL = slice(0, None)


def tally_scores(truth: Array, scores: Array, weight: Array | None = None, amount: Array | None = None) -> ScoreTally:
    """`truth` is boolean; `scores` are floats. Rows of zero weight are left out."""
    tally = tally_if_zero_one(truth, scores, weight, amount)
    assert tally is not None
    return tally


def tally_if_zero_one(
    truth: Array, scores: Array, weight: Array | None = None, amount: Array | None = None
) -> ScoreTally | None:
    """The same for truth of any numeric dtype, or None if it is not all 0 and 1."""
    if weight is not None and np.count_nonzero(counted := weight != 0) < len(weight):
        if count_ones(truth) is None:
            return None
        require_finite(scores, "y_score")
        truth, scores, weight = truth[counted], scores[counted], weight[counted]
        amount = None if amount is None else amount[counted]
    if len(scores) >= WORTH_COUNTING and amount is None and (tally := _count_ties(truth, scores, weight)):
        return tally
    if weight is not None or amount is not None:
        return _tally_with_measures(truth, scores, weight, amount)
    if (classes := _split(truth, scores.__getitem__, scores.dtype)) is None:
        require_finite(scores, "y_score")
        return None
    sort_in_place(classes)
    return ScoreTally(Sorted(classes[0]), Sorted(classes[1]))


def _tally_with_measures(truth: Array, scores: Array, weight: Array | None, amount: Array | None) -> ScoreTally | None:
    if len(scores) < WORTH_PACKING and amount is None and weight is not None:
        order = scores.argsort(kind="stable")
        truth, scores, weight = truth.take(order), scores.take(order), weight.take(order)
        if (by_class := _split(truth, scores.__getitem__, scores.dtype)) is None:
            require_finite(scores[order.argsort()], "y_score")
            return None
        weights = _split(truth, weight.__getitem__, weight.dtype)
        assert weights is not None
        return ScoreTally(
            Sorted(by_class[0][::-1].copy(), None, weights[0][::-1].copy()), Sorted(by_class[1], None, weights[1])
        )
    packing = Packing(scores)
    if (classes := _split(truth, packing.keys, np.uint64)) is None:
        return None
    # Ask the scores, not the keys: cut-off bits can hide that a descending file is in order.
    if found := direction(packing.values):
        reverse(classes[0] if found > 0 else classes[1])  # The split writes the positives backwards.
    else:
        sort_in_place(classes)

    def carry(keys: Array) -> Sorted:
        ordered = packing.ordered(keys)
        weights, amounts = (None if values is None else packing.gather(keys, values) for values in (weight, amount))
        if weights is not None and amounts is not None:
            amounts *= weights
        return Sorted(ordered, weight=weights, amount=amounts)

    positives, negatives = map_if_large(carry, classes, len(scores))
    return ScoreTally(positives, negatives)


def rows_by_class(truth: Array, scores: Array) -> list[Array]:
    """The rows of the positives and of the negatives, each in order of score."""
    packing = Packing(scores)
    classes = _split(truth, packing.keys, np.uint64)
    assert classes is not None
    sort_in_place(classes)
    return map_if_large(packing.rows, classes, len(scores))


def count_ones(truth: Array) -> list[int] | None:
    """The ones in each block of rows, or None if truth is not all 0 and 1."""
    blocks = map_blocks(lambda block: count_zero_one(block, block), truth)
    return [block[1] for block in blocks] if all(block[0] for block in blocks) else None


def _split(truth: Array, values_of: Callable[[slice], Array], dtype: DTypeLike) -> tuple[Array, Array] | None:
    """The values of the positives and of the negatives, as two halves of one new array. None if either is unfit."""
    rows = len(truth)
    out = np.empty(rows, dtype)
    if rows <= BLOCK:
        negatives = split_by_class(np.ascontiguousarray(truth), np.ascontiguousarray(values_of(ALL)), out, 0, rows - 1)
        return None if negatives < 0 else (out[negatives:], out[:negatives])
    if (ones := count_ones(truth)) is None:
        return None
    ones_before = [0, *np.cumsum(ones).tolist()]

    def split_block(block: slice) -> int:
        before = ones_before[block.start // BLOCK]
        front, back = block.start - before, rows - 1 - before
        return split_by_class(
            np.ascontiguousarray(truth[block]), np.ascontiguousarray(values_of(block)), out, front, back
        )

    if min(in_blocks(split_block, rows)) < 0:
        return None
    return out[rows - ones_before[-1] :], out[: rows - ones_before[-1]]


def _count_ties(truth: Array, scores: Array, weight: Array | None) -> ScoreTally | None:
    """Count the rows of each distinct score, if a sample shows that there are few."""
    sample = np.sort(scores[:: len(scores) // TIE_SAMPLE | 1])
    is_new = np.concatenate([[True], sample[1:] != sample[:-1], [True]])
    distinct, once = np.count_nonzero(is_new) - 1, np.count_nonzero(is_new[1:] & is_new[:-1])
    estimate = distinct + once * once // (len(sample) - once + 1)  # Values seen once hint at those not seen.
    if estimate > min(FEW_DISTINCT, len(scores) // 32):
        return None

    def count_block(actual: Array, values: Array, weights: Array | None) -> ScoreTally | None:
        if (numbered := number_by_appearance(values, int(2 * estimate + 64))) is None:
            return None
        codes, seen = numbered
        if not np.isfinite(seen).all():
            require_finite(scores, "y_score")
        if (grid := count_grid(actual, (0, 1), codes, (0, len(seen) - 1), weights)) is None:
            return None
        order, sides = seen.argsort(), []
        for first_cell in (len(seen), 0):
            present = order[grid.count[first_cell + order] > 0]
            rows, total, squares = (measure[first_cell + present].astype(np.float64) for measure in grid)
            sides.append(
                Sorted(seen[present], rows) if weights is None else Sorted(seen[present], rows, total, squares)
            )
        return ScoreTally(sides[0], sides[1])

    blocks = map_blocks(count_block, truth, scores, weight)
    counted = [block for block in blocks if block is not None]
    return ScoreTally.merge(counted) if len(counted) == len(blocks) else None
