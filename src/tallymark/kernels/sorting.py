"""Before NumPy's sort: split by class, and carry row numbers through it."""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, NumberOrArray, Out, bits_of, helper, loop_of, primitive
from tallymark.kernels.threads import chunks

MAGNITUDE = 2**63 - 1


@helper
def rank_of(value: float | Array) -> NumberOrArray:
    """An int64 that sorts as the float does. Adding 0.0 gives -0.0 the rank of 0.0."""
    bits = bits_of(value + 0.0)
    return bits ^ ((bits >> 63) & MAGNITUDE)


@helper
def value_of(rank: np.int64) -> np.float64:
    return np.int64(rank ^ ((rank >> 63) & MAGNITUDE)).view(np.float64)


@primitive
def split_by_class(truth: Array, values: Array, out: Out, front: int, back: int) -> int:
    """Write the values of class 0 upwards from `front` and those of class 1 downwards from `back`.

    Returns where the front ends, or -1 if truth is not all 0 and 1 or a value is not finite.
    """
    for rows in chunks(len(truth)):
        part = values[rows]
        zeros, ones = np.equal(truth[rows], False).nonzero()[0], np.equal(truth[rows], True).nonzero()[0]
        if len(zeros) + len(ones) + np.count_nonzero(np.isfinite(part)) < 2 * len(part):
            return -1
        out[front : front + len(zeros)] = part.take(zeros)
        out[back + 1 - len(ones) : back + 1] = part.take(ones)[::-1]
        front, back = front + len(zeros), back - len(ones)
    return front


@loop_of(split_by_class)
def _split_by_class(truth: Array, values: Array, out: Out, front: int, back: int) -> int:
    valid = True
    for row in range(len(truth)):
        positive = truth[row] == 1
        valid &= (positive | (truth[row] == 0)) & (values[row] - values[row] == 0)
        out[np.uint64(back if positive else front)] = values[row]
        back -= int(positive)
        front += 1 - int(positive)
    return front if valid else -1


@helper
def _prefix(value: float | Array, lowest: int, shift: int, row_bits: int) -> NumberOrArray:
    return np.int64(rank_of(value) - lowest).view(np.uint64) >> np.uint64(shift) << np.uint64(row_bits)


@primitive
def pack_keys(values: Array, lowest: int, shift: int, row_bits: int, first_row: int, keys: Out) -> None:
    """Put each row's number under the top bits of its value's rank."""
    keys[:] = np.arange(first_row, first_row + len(values), dtype=np.uint64)
    for rows in chunks(len(values)):
        keys[rows] |= _prefix(values[rows], lowest, shift, row_bits)


@loop_of(pack_keys)
def _pack_keys(values: Array, lowest: int, shift: int, row_bits: int, first_row: int, keys: Out) -> None:
    for row in range(len(values)):
        keys[row] = _prefix(values[row], lowest, shift, row_bits) | np.uint64(first_row + row)
