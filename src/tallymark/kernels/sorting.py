"""The loops around NumPy's sort: split by class before it, carry row numbers through it, fold ties after it."""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, Out, kernel

SHORT_RUN = 24


@kernel
def split_by_class(truth: Array, values: Array, out: Out, front: int, back: int) -> int:
    """Write the values of class 0 upwards from `front` and those of class 1 downwards from `back`.

    Returns where the front ends, or -1 if truth is not all 0 and 1.
    """
    valid = True
    for row in range(len(truth)):
        positive = truth[row] == 1
        valid &= positive | (truth[row] == 0)
        out[np.uint64(back if positive else front)] = values[row]
        back -= int(positive)
        front += 1 - int(positive)
    return front if valid else -1


@kernel
def pack_keys(bits: Array, lowest: int, shift: int, row_bits: int, first_row: int, keys: Out) -> None:
    """Put each row's number under the top bits of an integer that sorts as its float64 value does."""
    for row in range(len(bits)):
        rank = bits[row] if bits[row] >= 0 else -(bits[row] & 0x7FFFFFFFFFFFFFFF)
        prefix = (np.uint64(rank) - np.uint64(np.int64(lowest))) >> np.uint64(shift)
        keys[row] = (prefix << np.uint64(row_bits)) | np.uint64(first_row + row)


@kernel
def unpack_keys(keys: Array, row_bits: int, values: Array, rows: Out, ordered: Out) -> None:
    mask = (np.uint64(1) << np.uint64(row_bits)) - np.uint64(1)
    for at in range(len(keys)):
        row = keys[at] & mask
        rows[at] = row
        ordered[at] = values[row]


@kernel
def mend_runs(keys: Array, row_bits: int, rows: Out, ordered: Out, start: int) -> tuple[int, int]:
    """Order the runs of keys that share a prefix, from `start`. Returns the first that is too long to do here."""
    shift = np.uint64(row_bits)
    at = start + 1
    while at < len(keys):
        if ordered[at] >= ordered[at - 1]:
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
            value, row, place = ordered[unplaced], rows[unplaced], unplaced
            while place > first and ordered[place - 1] > value:
                ordered[place], rows[place] = ordered[place - 1], rows[place - 1]
                place -= 1
            ordered[place], rows[place] = value, row
        at = stop
    return 0, 0
