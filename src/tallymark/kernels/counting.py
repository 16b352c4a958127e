"""Count labels. Each primitive checks the values as it counts them, and gives up on one that does not fit."""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, Out, helper, loop_of, primitive
from tallymark.kernels.threads import chunks

BETWEEN_CHECKS = 4096  # rows, so that the loop over them has no exit and is vectorised


def _slots(values: Array, low: int, high: int) -> Array | None:
    """The places of whole numbers within [low, high], or None."""
    slots = values.astype(np.int64)
    if values.dtype.kind == "f" and np.count_nonzero(slots != values):
        return None
    if low:
        slots -= low
    unsigned = slots.view(np.uint64)
    return slots if unsigned.item(unsigned.argmax()) <= high - low else None


@helper
def _slot(value: float, low: int, high: int) -> np.int64:
    """The place of a whole number within [low, high], or -1."""
    if not (value >= low and value <= high):
        return np.int64(-1)
    whole = np.int64(value)
    return whole - low if whole == value else np.int64(-1)


def _add_rows(table: Out, cells: Array, weight: Array | None, rows: slice) -> None:
    """A cell holds its rows, and with weights also their sum and their sum of squares."""
    if weight is None:
        np.add.at(table, cells, 1)
    else:
        np.add.at(table[0::3], cells, 1.0)
        np.add.at(table[1::3], cells, weight[rows])
        np.add.at(table[2::3], cells, weight[rows] * weight[rows])


@helper
def _add_row(table: Out, cell: int | np.int64, weight: Array | None, row: int) -> None:
    if weight is None:
        table[cell] += 1
    else:
        table[3 * cell] += 1.0
        table[3 * cell + 1] += weight[row]
        table[3 * cell + 2] += weight[row] * weight[row]


@primitive
def count_zero_one(truth: Array, pred: Array) -> tuple[bool, int, int, int]:
    """Whether all values are 0 or 1, then the ones in truth, in the predictions and in both."""
    actual, predicted = np.equal(truth, True), np.equal(pred, True)  # Unlike 1, True makes no dtype convert.
    in_truth, in_pred = np.count_nonzero(actual), np.count_nonzero(predicted)
    zeros = np.count_nonzero(np.equal(truth, False)) + np.count_nonzero(np.equal(pred, False))
    if in_truth + in_pred + zeros != 2 * len(truth):
        return False, 0, 0, 0
    return True, int(in_truth), int(in_pred), int(np.count_nonzero(actual & predicted))


@loop_of(count_zero_one)
def _count_zero_one(truth: Array, pred: Array) -> tuple[bool, int, int, int]:
    in_truth = in_pred = in_both = 0
    for start in range(0, len(truth), BETWEEN_CHECKS):
        truths, preds = truth[start : start + BETWEEN_CHECKS], pred[start : start + BETWEEN_CHECKS]
        actual = predicted = both = zeros = np.int32(0)
        for row in range(len(truths)):
            is_actual, is_predicted = np.int32(truths[row] == 1), np.int32(preds[row] == 1)
            actual = np.int32(actual + is_actual)
            predicted = np.int32(predicted + is_predicted)
            both = np.int32(both + (is_actual & is_predicted))
            zeros = np.int32(zeros + np.int32(truths[row] == 0) + np.int32(preds[row] == 0))
        if actual + predicted + zeros != 2 * len(truths):
            return False, 0, 0, 0
        in_truth += int(actual)
        in_pred += int(predicted)
        in_both += int(both)
    return True, in_truth, in_pred, in_both


@primitive
def count_pairs(
    down: Array, low: int, high: int, across: Array, left: int, right: int, weight: Array | None, table: Out
) -> bool:
    """Add each row to the cell of its pair of values, which lie within [low, high] and [left, right]."""
    for rows in chunks(len(down)):
        cells, columns = _slots(down[rows], low, high), _slots(across[rows], left, right)
        if cells is None or columns is None:
            return False
        cells *= right - left + 1
        cells += columns
        _add_rows(table, cells, weight, rows)
    return True


@loop_of(count_pairs)
def _count_pairs(
    down: Array, low: int, high: int, across: Array, left: int, right: int, weight: Array | None, table: Out
) -> bool:
    width = right - left + 1
    for row in range(len(down)):
        column, line = _slot(across[row], left, right), _slot(down[row], low, high)
        if column < 0 or line < 0:
            return False
        _add_row(table, line * width + column, weight, row)
    return True


@primitive
def count_margins(truth: Array, pred: Array, low: int, high: int, weight: Array | None, table: Out) -> bool:
    """Four cells per class: missed and hit as the truth, then missed and hit as the prediction."""
    for rows in chunks(len(truth)):
        actual, predicted = _slots(truth[rows], low, high), _slots(pred[rows], low, high)
        if actual is None or predicted is None:
            return False
        hit = actual == predicted
        _add_rows(table, 4 * actual + hit, weight, rows)
        _add_rows(table, 4 * predicted + 2 + hit, weight, rows)
    return True


@loop_of(count_margins)
def _count_margins(truth: Array, pred: Array, low: int, high: int, weight: Array | None, table: Out) -> bool:
    for row in range(len(truth)):
        actual, predicted = _slot(truth[row], low, high), _slot(pred[row], low, high)
        if actual < 0 or predicted < 0:
            return False
        hit = np.int64(actual == predicted)
        _add_row(table, 4 * actual + hit, weight, row)
        _add_row(table, 4 * predicted + 2 + hit, weight, row)
    return True
