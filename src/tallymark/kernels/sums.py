"""Sums of errors. Rows are dealt to many float64 accumulators, which vectorises the loop and limits rounding."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tallymark.kernels.compiling import Array, Out, helper, kernel

LANES = 128


def _summing(loss: Callable[[Any, Any, float], Any]) -> Callable[..., None]:
    helper(loss)

    @kernel
    def sum_losses(
        truth: Array,
        pred: Array | None,
        rest: Array | None,
        weight: Array | None,
        offset: Array | None,
        parameter: float,
        sums: Out,
    ) -> None:
        """Per output, Σ w·error and Σ w·loss, where error = pred - truth + rest + offset.

        Arrays are flat, with the outputs of a row side by side; `offset` has one value per output.
        """
        outputs = sums.shape[1]
        width = outputs * max(1, LANES // outputs)
        lanes = np.zeros((3, width))
        errors, losses, offsets = lanes[0], lanes[1], lanes[2]
        if offset is not None:
            for first in range(0, width, outputs):
                for output in range(outputs):
                    offsets[first + output] = offset[output]
        for start in range(0, len(truth), width):
            for lane in range(min(width, len(truth) - start)):
                at = np.uint64(start + lane)
                actual = np.float64(truth[at])
                error = -actual if pred is None else np.float64(pred[at]) - actual
                if rest is not None:
                    error += rest[at]
                if offset is not None:
                    error += offsets[lane]
                mass = 1.0 if weight is None else weight[at]
                errors[lane] += mass * error
                losses[lane] += mass * loss(error, actual, parameter)
        for output in range(outputs):
            error_sum = loss_sum = 0.0
            for lane in range(output, width, outputs):
                error_sum += errors[lane]
                loss_sum += losses[lane]
            sums[0, output], sums[1, output] = error_sum, loss_sum

    return sum_losses


@_summing
def squared(error: Any, actual: Any, unused: float) -> Any:
    return error * error


@_summing
def absolute(error: Any, actual: Any, unused: float) -> Any:
    return abs(error)


@_summing
def relative(error: Any, actual: Any, in_place_of_zero: float) -> Any:
    return abs(error) / (abs(actual) if actual != 0 else in_place_of_zero)


@_summing
def pinball(error: Any, actual: Any, alpha: float) -> Any:
    return error * (1.0 - alpha if error > 0 else -alpha)


@kernel
def sum_products(terms: Array, weight: Array | None, sums: Out, products: Out) -> None:
    """For terms in the rows of `terms`: Σ w·z, and Σ w²·z·z' for every pair."""
    count, rows = terms.shape
    width = min(rows, LANES)
    lanes = np.zeros((count, count + 1, width))
    weighted = np.empty((count, width))
    for start in range(0, rows, width):
        size = min(width, rows - start)
        for term in range(count):
            values, scaled, total = terms[term, start:], weighted[term], lanes[term, count]
            for lane in range(size):
                scaled[lane] = values[lane] if weight is None else values[lane] * weight[np.uint64(start + lane)]
                total[lane] += scaled[lane]
            for other in range(term + 1):
                partner, total = weighted[other], lanes[term, other]
                for lane in range(size):
                    total[lane] += scaled[lane] * partner[lane]
    for term in range(count):
        for other in range(count + 1):
            if other <= term or other == count:
                folded = 0.0
                for lane in range(width):
                    folded += lanes[term, other, lane]
                if other == count:
                    sums[term] = folded
                else:
                    products[term, other] = products[other, term] = folded


@kernel
def trapezoids(x: Array, y: Array) -> tuple[float, bool, bool]:
    """Twice the signed area under y, whether x ever rises, and whether it ever falls."""
    total, rises, falls = 0.0, False, False
    for at in range(len(x) - 1):
        width = np.float64(x[at + 1]) - np.float64(x[at])
        rises |= bool(width > 0)
        falls |= bool(width < 0)
        total += width * (np.float64(y[at + 1]) + np.float64(y[at]))
    return total, rises, falls


@kernel
def error_terms(
    truth: Array, pred: Array, rest: Array | None, error_origin: float, truth_origin: float, out: Out
) -> None:
    """Fill the rows of `out` with the per-row terms that `tallies.errors.Terms` names."""
    ones, shifted, shifted_square, level, level_square = out[0], out[1], out[2], out[3], out[4]
    absolute_error, squared_error, size, share = out[5], out[6], out[7], out[8]
    for row in range(len(truth)):
        error = np.float64(pred[row]) - np.float64(truth[row]) + (0.0 if rest is None else rest[row])
        absolute_error[row], squared_error[row], shifted[row] = abs(error), error * error, error - error_origin
    for row in range(len(truth)):
        size[row], level[row] = abs(np.float64(truth[row])), np.float64(truth[row]) - truth_origin
    for row in range(len(truth)):
        share[row] = absolute_error[row] / (size[row] if size[row] != 0 else np.inf)
    for row in range(len(truth)):
        ones[row], shifted_square[row], level_square[row] = 1.0, shifted[row] * shifted[row], level[row] * level[row]


@kernel
def add_to_bins(
    values: Array,
    rows: Array | None,
    weight: Array | None,
    squares: Array | None,
    offset: float,
    edges: Array,
    is_positive: bool,
    table: Out,
) -> None:
    """Add ascending probabilities (`values + offset`) to the sums that `formulas.probabilities.Bins` names."""
    at = 0
    for place in range(len(edges) + 1):
        edge = edges[place] if place < len(edges) else np.inf
        count = total = predicted = variance = 0.0
        while at < len(values) and np.float64(values[np.uint64(at)]) + offset <= edge:
            entry = np.uint64(at)
            probability, mass = np.float64(values[entry]) + offset, 1.0 if weight is None else weight[entry]
            count += 1.0 if rows is None else rows[entry]
            total += mass
            predicted += mass * probability
            variance += (1.0 if squares is None else squares[entry]) * probability * (1.0 - probability)
            at += 1
        table[0, place] += count
        table[1, place] += total
        table[2, place] += total if is_positive else 0.0
        table[3, place] += predicted
        table[4, place] += variance
