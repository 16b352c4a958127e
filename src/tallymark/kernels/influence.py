"""How rows move an estimate: along a ranking, and by tables of classes. `inference` has the reasoning."""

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


@helper
def _precision_terms(
    tp: NumberOrArray, gained: NumberOrArray, fp: NumberOrArray, scale: float
) -> tuple[NumberOrArray, ...]:
    """A step's precision, and what one more positive or negative at or above it does to that of its positives."""
    per_flagged = 1 / (tp + fp)
    precision = tp * per_flagged
    moved = gained * per_flagged * scale
    return precision * scale, moved * per_flagged * fp, -(moved * precision)


@primitive
def move_precisions(tp: Array, fp: Array, scale: float, out: Out) -> tuple[float, float]:
    """For one more positive, and one more negative, at each step: `scale` times the change in the sum of precisions.

    Returns what those above all steps do to it.
    """
    own, by_positive, by_negative = _precision_terms(tp[1:], tp[1:] - tp[:-1], fp[1:], scale)
    # As the two parts of complex numbers, both running sums take the time of one.
    sums = np.empty(len(own), complex)
    sums.real, sums.imag = by_positive, by_negative
    sums[-1] += 0  # As a sum that starts from zero, it has no negative zero.
    sums[::-1].cumsum(out=sums[::-1])
    np.add(own, sums.real, out=out[0])
    out[1] = sums.imag
    return float(sums[0].real), float(sums[0].imag)


@loop_of(move_precisions)
def _move_precisions(tp: Array, fp: Array, scale: float, out: Out) -> tuple[float, float]:
    of_positive = of_negative = 0.0
    for step in range(len(tp) - 1, 0, -1):
        own, by_positive, by_negative = _precision_terms(tp[step], tp[step] - tp[step - 1], fp[step], scale)
        of_positive += by_positive
        of_negative += by_negative
        out[0, step - 1], out[1, step - 1] = own + of_positive, of_negative
    return of_positive, of_negative
