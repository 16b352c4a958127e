"""One number per row of a table of scores, with a column for each class or label."""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, Out, kernel


@kernel
def read_probabilities(classes: Array, table: Array, of_truth: Out, squared_error: Out) -> float:
    """Each row's probability of its true class, and its Brier loss. Returns how far a row's sum is from 1."""
    worst = 0.0
    for row in range(table.shape[0]):
        actual, total, squares = np.int64(classes[row]), 0.0, 0.0
        for column in range(table.shape[1]):
            probability = np.float64(table[row, column])
            miss = probability - np.float64(column == actual)
            total += probability
            squares += miss * miss
        of_truth[row], squared_error[row] = table[row, actual], squares
        worst = max(worst, abs(total - 1.0))
    return worst


@kernel
def rank_true_class(classes: Array, table: Array, ahead: Out) -> None:
    """How many classes rank ahead of the true one. Among equal scores the later column leads."""
    for row in range(table.shape[0]):
        actual = np.int64(classes[row])
        own, count = table[row, actual], np.int64(0)
        for column in range(table.shape[1]):
            count += np.int64((table[row, column] > own) | ((table[row, column] == own) & (column > actual)))
        ahead[row] = count


@kernel
def class_margins(classes: Array, table: Array, margins: Out) -> None:
    """The true class's score minus the best of the others."""
    for row in range(table.shape[0]):
        actual, rival = np.int64(classes[row]), -np.inf
        for column in range(table.shape[1]):
            rival = max(rival, -np.inf if column == actual else np.float64(table[row, column]))
        margins[row] = np.float64(table[row, actual]) - rival


@kernel
def depth_of_last_relevant(relevant: Array, table: Array, depths: Out) -> None:
    """How many labels score at least as high as the lowest relevant one."""
    for row in range(table.shape[0]):
        lowest, depth = np.inf, np.int64(0)
        for column in range(table.shape[1]):
            lowest = min(lowest, np.float64(table[row, column]) + (0.0 if relevant[row, column] else np.inf))
        for column in range(table.shape[1]):
            depth += np.int64(np.float64(table[row, column]) >= lowest)
        depths[row] = depth


@kernel
def rank_within_rows(gains: Array, table: Array, order: Array, discounts: Array, share_ties: bool, out: Out) -> None:
    """Walk each row's labels from its highest score, tied labels together. `order` sorts each row upwards.

    The rows of `out` are: total gain; discounted gain; and, for gains of 0 and 1, the summed precision at the
    relevant labels, the (relevant, irrelevant) pairs in the right order, and the tied pairs.
    """
    width = table.shape[1]
    for row in range(table.shape[0]):
        total = discounted = precisions = ordered = tied = gain = discount = size = 0.0
        for rank in range(width):
            column = order[row, width - 1 - rank]
            gain += np.float64(gains[row, column])
            discount += discounts[rank]
            size += 1.0
            if share_ties and rank + 1 < width and table[row, order[row, width - 2 - rank]] == table[row, column]:
                continue
            ordered += total * (size - gain)
            tied += gain * (size - gain)
            total += gain
            precisions += gain * total / (rank + 1)
            discounted += gain * discount / size
            gain = discount = size = 0.0
        out[0, row], out[1, row], out[2, row], out[3, row], out[4, row] = total, discounted, precisions, ordered, tied
