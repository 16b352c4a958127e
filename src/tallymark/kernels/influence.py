"""Sum the squares of what tables give each row. `inference.label_estimator` has the reasoning behind the tables."""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, NumberOrArray, Out, helper, loop_of, primitive
from tallymark.kernels.lanes import add_to_lanes
from tallymark.kernels.threads import CHUNK, chunks

ROW_LANES = 16


@helper
def outcome_rows(actual: NumberOrArray, predicted: NumberOrArray) -> tuple[NumberOrArray, NumberOrArray]:
    """Two rows of a table of (hit, nothing, missed, alarm) per class that add up to a row's value."""
    wrong = 2 * np.int64(actual != predicted)
    return 4 * np.int64(actual) + wrong, 4 * np.int64(predicted) + 1 + wrong


@primitive
def sum_squared_differences(
    truth: Array,
    pred: Array,
    table: Array,
    base_truth: Array,
    base: Array,
    base_table: Array,
    weight: Array | None,
    lanes: Out,
) -> None:
    """Add w²(a row's value - its value for the baseline)² to `ROW_LANES` lanes, for each column of the tables."""
    for rows in chunks(len(truth), ROW_LANES * (CHUNK // lanes.size + 1)):
        first, second = (table.take(at, axis=0) for at in outcome_rows(truth[rows], pred[rows]))
        third, fourth = (base_table.take(at, axis=0) for at in outcome_rows(base_truth[rows], base[rows]))
        differences = (first + second) - (third + fourth)
        if weight is not None:
            differences *= weight[rows, None]
        add_to_lanes((differences * differences).ravel(), lanes.ravel())


@loop_of(sum_squared_differences)
def _sum_squared_differences(
    truth: Array,
    pred: Array,
    table: Array,
    base_truth: Array,
    base: Array,
    base_table: Array,
    weight: Array | None,
    lanes: Out,
) -> None:
    for row in range(len(truth)):
        first, second = outcome_rows(truth[row], pred[row])
        third, fourth = outcome_rows(base_truth[row], base[row])
        own, other, base_own, base_other = table[first], table[second], base_table[third], base_table[fourth]
        row_weight, sums = 1.0 if weight is None else weight[row], lanes[row % ROW_LANES]
        for column in range(len(sums)):
            difference = row_weight * ((own[column] + other[column]) - (base_own[column] + base_other[column]))
            sums[column] += difference * difference
