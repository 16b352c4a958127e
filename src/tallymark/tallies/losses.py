"""Single sums over regression errors, for a metric that needs no more than that."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from tallymark.inputs.targets import Targets
from tallymark.kernels import sums
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import BLOCK, map_blocks, map_if_large, map_threads

NUMPY_BLOCK = 1 << 15  # NumPy makes a temporary per step, and these should stay in cache.
LOGARITHMIC = (sums.squared_log, sums.poisson_deviance, sums.gamma_deviance)  # slow enough for threads to pay early
LONG_COLUMN = 2048
OFF_CENTRE = 15 / 16  # Beyond this share of a sum of squares, the mean costs the variance more than four bits.
MOST_RECENTRINGS = 4
NO_TOTAL = "sample_weight sums to zero, so there is no average. Pass weights with a positive sum."


def total_weight(weight: Array | None, rows: int) -> float:
    total = rows if weight is None else float(weight.sum())
    if total == 0:
        raise ValueError(NO_TOTAL)
    return total


def sum_losses(
    loss: Callable[..., None],
    truth: Array,
    pred: Array | None,
    rest: Array | None,
    weight: Array | None,
    offset: Array | None = None,
    parameter: float = 0.0,
) -> Array:
    """Σ w·error in row 0 and Σ w·loss in row 1, with a column per output. See `kernels.sums` for the losses."""
    outputs = 1 if truth.ndim == 1 else truth.shape[1]
    block = BLOCK // 2 if loss in LOGARITHMIC else 2 * BLOCK
    if outputs == 1 and len(truth) <= block and rest is None and weight is None:  # Spares small calls the machinery.
        totals = np.empty((2, 1))
        predicted = pred if pred is None else np.ascontiguousarray(pred)
        loss(np.ascontiguousarray(truth), predicted, None, None, offset, parameter, totals)
        return totals
    if outputs > 1 and truth.flags.f_contiguous and len(truth) > LONG_COLUMN:  # As a frame's columns lie.

        def sum_column(at: int) -> Array:
            predicted, lost = (None if table is None else table[:, at] for table in (pred, rest))
            shift = None if offset is None else offset[at : at + 1]
            return sum_losses(loss, truth[:, at], predicted, lost, weight, shift, parameter)

        return np.hstack(map_if_large(sum_column, range(outputs), truth.size))

    def sum_block(actual: Array, predicted: Array | None, lost: Array | None, weights: Array | None) -> Array:
        if outputs > 1:
            actual = actual.ravel()
            predicted, lost = (None if table is None else table.ravel() for table in (predicted, lost))
            weights = None if weights is None else weights.repeat(outputs)
        totals = np.empty((2, outputs))
        loss(actual, predicted, lost, weights, offset, parameter, totals)
        return totals

    blocks = map_blocks(sum_block, truth, pred, rest, weight, block=max(block, 64 * outputs))
    return blocks[0] if len(blocks) == 1 else np.sum(blocks, axis=0)


def checked(totals: Array, targets: Targets) -> Array:
    """NaN or infinity in any row reaches the sums, so the rows need a second look only then."""
    if not math.isfinite(totals.item(0) if targets.truth.ndim == 1 else totals[0].sum()):
        targets.require_finite()
    return totals


def spread(truth: Array, pred: Array | None, rest: Array | None, weight: Array | None, total: float) -> Array:
    """Σ w·(x - mean)² per output, where x is the error, or the truth if there is no `pred`.

    Sums are taken about the first row's value, so a constant gives exactly 0 and a large offset costs nothing.
    """
    offset = truth[:1].astype(np.float64).ravel()
    if pred is not None:
        offset -= pred[0] if rest is None else pred[0] + rest[0]
    for _ in range(MOST_RECENTRINGS):
        first, second = sum_losses(sums.squared, truth, pred, rest, weight, offset)
        mean = first / total
        explained = mean * first
        if not np.count_nonzero(explained > OFF_CENTRE * second):
            break
        offset -= mean
    return second - explained


def sum_rows(
    term: Callable[..., Array], weight: Array | None, *arrays: Array, block: int = NUMPY_BLOCK
) -> float | Array:
    """Σ w·term(rows) down the first axis, a block at a time."""

    def sum_block(*parts: Array) -> float | Array:
        values, weights = term(*parts[:-1]), parts[-1]
        if weights is not None:
            values = values * (weights if values.ndim == 1 else weights[:, None])
        elif values.dtype.kind == "b":
            return np.count_nonzero(values)
        return values.sum() if values.ndim == 1 else np.einsum("ij->j", values)

    blocks = map_blocks(sum_block, *arrays, weight, block=block)
    return blocks[0] if len(blocks) == 1 else np.array(blocks).sum(axis=0)


def absolute_errors(truth: Array, pred: Array, rest: Array | None, out: Array | None = None) -> Array:
    with np.errstate(invalid="ignore"):
        errors = np.subtract(pred, truth, out=out, dtype=np.float64)
    if rest is not None:
        errors += rest
    return np.abs(errors, out=errors)


def all_absolute_errors(truth: Array, pred: Array, rest: Array | None) -> tuple[Array, float]:
    """The absolute errors as a new array with each output's together, and the largest, which is NaN if any is."""
    out = np.empty(truth.shape, order="F")

    def fill(block: slice) -> float:
        errors = absolute_errors(
            truth[block], pred[block], None if rest is None else rest[block], out[block] if out.ndim == 1 else None
        )
        if out.ndim > 1:
            out[block] = errors
        return errors.max()

    step = max(4 * NUMPY_BLOCK * len(truth) // truth.size, 1)
    largest = map_threads(fill, [slice(start, start + step) for start in range(0, len(truth), step)])
    return out, largest[0] if len(largest) == 1 else np.max(largest)
