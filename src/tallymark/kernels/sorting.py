"""The loops around NumPy's sort: split by class before it, carry row numbers through it, fold ties after it."""

from __future__ import annotations

from typing import Any

import numpy as np

from tallymark.kernels.compiling import Array, Out, helper, kernel

SHORT_RUN = 24
MAGNITUDE = 2**63 - 1


@helper
def rank_of(value: Any) -> Any:
    """An int64 that sorts as the float does. Adding 0.0 gives -0.0 the rank of 0.0."""
    bits = np.float64(np.float64(value) + 0.0).view(np.int64)
    return bits ^ ((bits >> 63) & MAGNITUDE)


@helper
def value_of(rank: Any) -> Any:
    return np.int64(rank ^ ((rank >> 63) & MAGNITUDE)).view(np.float64)


@kernel
def split_by_class(truth: Array, values: Array, out: Out, front: int, back: int) -> int:
    """Write the values of class 0 upwards from `front` and those of class 1 downwards from `back`.

    Returns where the front ends, or -1 if truth is not all 0 and 1 or a value is not finite.
    """
    valid = True
    for row in range(len(truth)):
        positive = truth[row] == 1
        valid &= (positive | (truth[row] == 0)) & (values[row] - values[row] == 0)
        out[np.uint64(back if positive else front)] = values[row]
        back -= int(positive)
        front += 1 - int(positive)
    return front if valid else -1


@kernel
def pack_keys(values: Array, lowest: int, shift: int, row_bits: int, first_row: int, keys: Out) -> None:
    """Put each row's number under the top bits of its value's rank."""
    for row in range(len(values)):
        prefix = (np.uint64(rank_of(values[row])) - np.uint64(np.int64(lowest))) >> np.uint64(shift)
        keys[row] = (prefix << np.uint64(row_bits)) | np.uint64(first_row + row)


@kernel
def gather_by_key(keys: Array, row_bits: int, values: Array, out: Out) -> None:
    mask = (np.uint64(1) << np.uint64(row_bits)) - np.uint64(1)
    for at in range(len(keys)):
        out[at] = values[keys[at] & mask]


@kernel
def mend_runs(keys: Out, row_bits: int, ordered: Out, start: int) -> tuple[int, int]:
    """Order the runs of keys that share a prefix, from `start`. Returns the first that is too long to do here."""
    shift = np.uint64(row_bits)
    at = start + 1
    while at < len(keys):
        if ordered[np.uint64(at)] >= ordered[np.uint64(at - 1)]:
            at += 1
            continue
        first, stop, prefix = at - 1, at + 1, keys[at] >> shift
        while first > 0 and keys[first - 1] >> shift == prefix:
            first -= 1
        while stop < len(keys) and keys[stop] >> shift == prefix:
            stop += 1
        if stop - first > SHORT_RUN:
            return first, stop
        for unplaced in range(at, stop):
            value, key, place = ordered[unplaced], keys[unplaced], unplaced
            while place > first and ordered[place - 1] > value:
                ordered[place], keys[place] = ordered[place - 1], keys[place - 1]
                place -= 1
            ordered[place], keys[place] = value, key
        at = stop
    return 0, 0


@kernel
def direction_of(values: Array) -> int:
    """1 if they never fall, else -1 if they never rise, else 0."""
    rises = falls = 0
    for at in range(len(values) - 1):
        rises += int(values[at + 1] > values[at])
        falls += int(values[at + 1] < values[at])
    return 1 if not falls else -1 if not rises else 0


@kernel
def reverse(values: Out) -> None:
    for at in range(len(values) // 2):
        other = np.uint64(len(values) - 1 - at)
        values[at], values[other] = values[other], values[at]


@kernel
def ends_of(values: Array) -> tuple[float, float]:
    """The lowest and highest of a few floats; NaN if one is not finite."""
    low, high, finite = np.inf, -np.inf, True
    for value in values:
        low, high = min(low, np.float64(value)), max(high, np.float64(value))
        finite &= value - value == 0
    return (low, high) if finite else (np.nan, np.nan)
