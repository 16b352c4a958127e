"""Copy a small batch into a buffer, checking it on the way."""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, Out, loop_of, primitive


@primitive
def append_within(values: Array, low: float, high: float, buffer: Out, start: int) -> bool:
    """Whether every value lies within [low, high]. NaN does not."""
    buffer[start : start + len(values)] = values
    return not len(values) or (low <= values.item(values.argmin()) and values.item(values.argmax()) <= high)


@loop_of(append_within)
def _append_within(values: Array, low: float, high: float, buffer: Out, start: int) -> bool:
    within = True
    for row in range(len(values)):
        buffer[np.uint64(start + row)] = values[row]
        within &= bool((np.float64(values[row]) >= low) & (np.float64(values[row]) <= high))
    return within
