"""Count labels. Each loop checks the values as it counts them, and gives up on one that does not fit."""

from __future__ import annotations

from typing import Any

import numpy as np

from tallymark.kernels.compiling import Array, Out, helper, kernel

CHUNK = 4096  # rows between checks, so that the loop inside has no exit and is vectorised


@helper
def _slot(value: Any, low: int, high: int) -> Any:
    """The place of a whole number within [low, high], or -1."""
    if not (value >= low and value <= high):
        return np.int64(-1)
    whole = np.int64(value)
    return whole - low if whole == value else np.int64(-1)


@helper
def _add(table: Out, cell: int, weight: Array | None, row: int) -> None:
    """A cell holds its rows, and with weights also their sum and their sum of squares."""
    if weight is None:
        table[cell] += 1
    else:
        table[3 * cell] += 1.0
        table[3 * cell + 1] += weight[row]
        table[3 * cell + 2] += weight[row] * weight[row]


@kernel
def count_zero_one(truth: Array, pred: Array) -> tuple[bool, int, int, int]:
    """Whether all values are 0 or 1, then the ones in truth, in the predictions and in both."""
    in_truth = in_pred = in_both = 0
    for start in range(0, len(truth), CHUNK):
        truths, preds = truth[start : start + CHUNK], pred[start : start + CHUNK]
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


@kernel
def count_pairs(
    first: Array,
    low: int,
    high: int,
    second: Array,
    second_low: int,
    second_high: int,
    weight: Array | None,
    table: Out,
) -> bool:
    """Add each row to the cell of its pair of values."""
    width = second_high - second_low + 1
    for row in range(len(first)):
        across, down = _slot(second[row], second_low, second_high), _slot(first[row], low, high)
        if across < 0 or down < 0:
            return False
        _add(table, down * width + across, weight, row)
    return True


@kernel
def count_margins(truth: Array, pred: Array, low: int, high: int, weight: Array | None, table: Out) -> bool:
    """Four cells per class: missed and hit as the truth, then missed and hit as the prediction."""
    for row in range(len(truth)):
        actual, predicted = _slot(truth[row], low, high), _slot(pred[row], low, high)
        if actual < 0 or predicted < 0:
            return False
        hit = np.int64(actual == predicted)
        _add(table, 4 * actual + hit, weight, row)
        _add(table, 4 * predicted + 2 + hit, weight, row)
    return True


@kernel
def count_indicators(truth: Array, pred: Array, weight: Array | None, by_label: Out, by_row: Out) -> bool:
    """The outcomes of dense indicators: tp, fp, fn and tn weighted per label, and the first three counted per row."""
    valid = True
    for row in range(truth.shape[0]):
        mass = 1.0 if weight is None else weight[row]
        hits = alarms = misses = np.int64(0)
        for label in range(truth.shape[1]):
            actual, predicted = truth[row, label], pred[row, label]
            valid &= (actual == 1) | (actual == 0) | (actual == -1)
            valid &= (predicted == 1) | (predicted == 0) | (predicted == -1)
            hit = np.int64((actual == 1) & (predicted == 1))
            alarm, miss = np.int64(predicted == 1) - hit, np.int64(actual == 1) - hit
            by_label[0, label] += mass * hit
            by_label[1, label] += mass * alarm
            by_label[2, label] += mass * miss
            by_label[3, label] += mass * (1 - hit - alarm - miss)
            hits, alarms, misses = hits + hit, alarms + alarm, misses + miss
        by_row[0, row], by_row[1, row], by_row[2, row] = hits, alarms, misses
    return valid


@kernel
def count_sparse_indicators(
    truth_starts: Array, truth: Array, pred_starts: Array, pred: Array, weight: Array | None, by_label: Out, by_row: Out
) -> None:
    """The same counts, but for tn, from each row's list of labels."""
    true_in_row = np.full(by_label.shape[1], -1)
    predicted_in_row = np.full(by_label.shape[1], -1)
    for row in range(len(truth_starts) - 1):
        mass = 1.0 if weight is None else weight[row]
        for at in range(truth_starts[row], truth_starts[row + 1]):
            true_in_row[truth[at]] = row
        for at in range(pred_starts[row], pred_starts[row + 1]):
            predicted_in_row[pred[at]] = row
            outcome = np.int64(true_in_row[pred[at]] != row)
            by_label[outcome, pred[at]] += mass
            by_row[outcome, row] += 1
        for at in range(truth_starts[row], truth_starts[row + 1]):
            miss = np.int64(predicted_in_row[truth[at]] != row)
            by_label[2, truth[at]] += mass * miss
            by_row[2, row] += miss
