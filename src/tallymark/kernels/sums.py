"""Sum a loss over the rows. A loss is written once, with operators alone, for NumPy and for the loop."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

import numpy as np

from tallymark.kernels.compiling import Array, Floats, NumberOrArray, Out, bits_of, helper, loop_of, primitive
from tallymark.kernels.lanes import LANES, add_in_turn, add_to_lanes
from tallymark.kernels.logarithm import log_ratio_beyond, relative_gap
from tallymark.kernels.threads import CHUNK, chunks


class Loss(Protocol):
    def __call__(self, error: Floats, actual: Floats, predicted: Floats, parameter: float, /) -> Floats: ...


def _summed_over_rows(loss: Loss) -> Callable[..., None]:
    helper(loss)

    @primitive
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

        Arrays are flat, with the outputs of a row side by side. `offset` has one value per output, and stands for
        the prediction if there is none.
        """
        outputs = sums.shape[1]
        width = outputs * max(1, LANES // outputs)
        lanes, step = np.zeros((2, width)), width * max(1, CHUNK // width)
        offsets: NumberOrArray = 0.0
        if offset is not None:
            offsets = offset[0] if outputs == 1 else np.tile(offset, step // outputs)
        for cells in chunks(len(truth), step):
            actual = np.asarray(truth[cells], np.float64)
            shift = offsets[: len(actual)] if np.ndim(offsets) else offsets
            predicted = shift if pred is None else np.asarray(pred[cells], np.float64)
            error = predicted - actual
            if rest is not None:
                error += rest[cells]
            if offset is not None and pred is not None:
                error += shift
            for terms, own_lanes in zip((error, loss(error, actual, predicted, parameter)), lanes, strict=True):
                add_to_lanes(terms if weight is None else terms * weight[cells], own_lanes)
        sums[:] = add_in_turn(lanes.reshape(2, -1, outputs), axis=1)

    @loop_of(sum_losses)
    def _sum_losses(
        truth: Array,
        pred: Array | None,
        rest: Array | None,
        weight: Array | None,
        offset: Array | None,
        parameter: float,
        sums: Out,
    ) -> None:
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
                actual, predicted = np.float64(truth[at]), offsets[lane] if pred is None else np.float64(pred[at])
                error = predicted - actual
                if rest is not None:
                    error += rest[at]
                if offset is not None and pred is not None:
                    error += offsets[lane]
                row_weight = 1.0 if weight is None else weight[at]
                errors[lane] += row_weight * error
                losses[lane] += row_weight * loss(error, actual, predicted, parameter)
        for output in range(outputs):
            error_sum = loss_sum = 0.0
            for lane in range(output, width, outputs):
                error_sum += errors[lane]
                loss_sum += losses[lane]
            sums[0, output], sums[1, output] = error_sum, loss_sum

    sum_losses.of_rows = loss  # type: ignore[attr-defined]
    return sum_losses


@_summed_over_rows
def squared(error: Floats, actual: Floats, predicted: Floats, unused: float) -> Floats:
    return error * error


@_summed_over_rows
def absolute(error: Floats, actual: Floats, predicted: Floats, unused: float) -> Floats:
    return abs(error)


@_summed_over_rows
def relative(error: Floats, actual: Floats, predicted: Floats, in_place_of_zero: float) -> Floats:
    return abs(error) / (abs(actual) + in_place_of_zero * (actual == 0))


@_summed_over_rows
def pinball(error: Floats, actual: Floats, predicted: Floats, alpha: float) -> Floats:
    return error * ((error > 0) - alpha)


@_summed_over_rows
def squared_log(error: Floats, actual: Floats, predicted: Floats, unused: float) -> Floats:
    """The first-order part comes from the error itself, whose digits adding 1 would lose."""
    start = actual + 1.0
    end = predicted + 1.0
    logarithm = log_ratio_beyond(relative_gap(end - start, start), end, start)
    logarithm += relative_gap(error, start)
    return logarithm * logarithm


@_summed_over_rows
def poisson_deviance(error: Floats, actual: Floats, predicted: Floats, unused: float) -> Floats:
    gap = relative_gap(error, actual)
    rest = log_ratio_beyond(gap, predicted, actual)
    rest *= actual
    gap *= error
    gap -= rest
    gap -= rest
    return gap


@_summed_over_rows
def gamma_deviance(error: Floats, actual: Floats, predicted: Floats, unused: float) -> Floats:
    gap = relative_gap(error, actual)
    rest = log_ratio_beyond(gap, predicted, actual)
    gap *= error / predicted
    gap += rest
    gap += rest
    return gap


@_summed_over_rows
def midway_deviance(error: Floats, actual: Floats, predicted: Floats, unused: float) -> Floats:
    """Tweedie's of power 1.5, which needs only square roots: 4 (√prediction - √truth)² / √prediction."""
    root = np.sqrt(predicted)
    gap_of_roots = error / (root + np.sqrt(actual))
    return 4.0 * gap_of_roots * (gap_of_roots / root)


@primitive
def largest_distance(first: Array, second: Array) -> float:
    """The largest |first - second|, which is not finite if any is not."""
    largest = 0.0
    for rows in chunks(len(first)):
        distances = np.abs(np.subtract(first[rows], second[rows], dtype=np.float64))
        largest = np.maximum(largest, distances[distances.argmax()])
    return float(largest)


@loop_of(largest_distance)
def _largest_distance(first: Array, second: Array) -> float:
    highest = np.int64(0)  # As integers they sort alike, with NaN on top, and their maximum is vectorised.
    for row in range(len(first)):
        highest = max(highest, bits_of(abs(np.float64(first[row]) - np.float64(second[row]))))
    return float(np.int64(highest).view(np.float64))
