"""Regression truth and predictions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import Column
from tallymark.inputs.containers import read_column
from tallymark.inputs.numbers import (
    as_numbers,
    as_weights,
    is_wide,
    require_finite,
    rounding_rest,
    same_length,
    warn_if_misaligned,
)
from tallymark.kernels.compiling import Array


class Targets(NamedTuple):
    """Vectors, or tables with a column per output, in their own dtypes.

    `rest` is the part of each error that float64 loses on integers beyond 2**53, such as nanosecond timestamps.
    """

    truth: Array
    pred: Array
    rest: Array | None
    weight: Array | None

    @property
    def outputs(self) -> int:
        return 1 if self.truth.ndim == 1 else self.truth.shape[1]

    def require_finite(self) -> None:
        require_finite(self.truth, "y_true")
        require_finite(self.pred, "y_pred")

    def truth_alone(self) -> Array:
        """Truth up to a constant per output, exact even where `rest` is needed."""
        return self.truth if self.rest is None else exact_offsets(self.truth)


def exact_offsets(values: Array) -> Array:
    """Each row minus the first, rounded to float64 only after the subtraction."""
    rounded, lost = values.astype(np.float64), rounding_rest(values)
    return (rounded - rounded[0]) + (lost - lost[0])


def targets_of(truth: Array, pred: Array, weight: Array | None) -> Targets:
    if truth.dtype.kind == pred.dtype.kind == "f" or not (is_wide(truth) or is_wide(pred)):
        return Targets(truth, pred, None, weight)
    return Targets(truth, pred, rounding_rest(pred) - rounding_rest(truth), weight)


def _in_one_unit(*columns: Column) -> tuple[Column, ...]:
    """Times are read as counts of their unit."""
    times = [each.names for each in columns if each.names is not None and len(each.names)]
    units = [np.array(list(names)).dtype for names in times if isinstance(names[0], np.timedelta64 | np.datetime64)]
    if len(set(units)) > 1:
        raise ValueError(f"y_true is {units[0]} but y_pred is {units[1]}. Convert both to one unit.")
    return columns


def as_targets(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike = None) -> Targets:
    is_plain = type(y_true) is np.ndarray and y_true.dtype.kind not in "mMO"
    given = (y_true, y_pred) if is_plain else _in_one_unit(read_column(y_true, "y_true"), read_column(y_pred, "y_pred"))
    truth, pred = as_numbers(given[0], "y_true"), as_numbers(given[1], "y_pred")
    if truth.shape != pred.shape or not truth.size:
        same_length(truth, "y_true", pred, "y_pred")
        raise ValueError(f"y_true has shape {truth.shape} but y_pred has {pred.shape}. Pass the same outputs in both.")
    warn_if_misaligned(y_true, y_pred, "y_pred", sample_weight)
    return targets_of(truth, pred, as_weights(sample_weight, truth))
