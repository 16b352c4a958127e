"""Number distinct values, and bring the rows of a group together."""

from __future__ import annotations

from typing import Any

import numpy as np

from tallymark.kernels.compiling import Array, Out, helper, kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@helper
def mix(word: Any) -> Any:
    """Spread every bit of a 64-bit word over all the others (the finaliser of SplitMix64). Takes arrays too."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@helper
def _hash(values: Array, row: int) -> Any:
    if values.ndim == 1:
        return mix(np.uint64(values[row]))
    word = np.uint64(0)
    for column in range(values.shape[1]):
        word = (word + np.uint64(values[row, column])) * GOLDEN
    return mix(word)


@helper
def _differ(values: Array, row: int, seen: Array, code: int) -> Any:
    if values.ndim == 1:
        return values[row] != seen[code]
    different = False
    for column in range(values.shape[1]):
        different |= values[row, column] != seen[code, column]
    return different


@kernel
def number_values(values: Array, table: Out, seen: Out, codes: Out) -> int:
    """Code unsigned values (or rows of them) by first appearance. Returns how many, or -1 if `seen` is too short.

    `table` is a hash table of codes: all -1, a power of two long, and longer than `seen`.
    """
    mask = np.uint64(len(table) - 1)
    found = 0
    for row in range(len(values)):
        slot = _hash(values, row) & mask
        code = table[slot]
        while code >= 0 and _differ(values, row, seen, code):
            slot = (slot + np.uint64(1)) & mask
            code = table[slot]
        if code < 0:
            if found == len(seen):
                return -1
            table[slot] = found
            code = table[slot]
            seen[found] = values[row]
            found += 1
        codes[row] = code
    return found


@kernel
def count_codes(codes: Array, counts: Out) -> None:
    for row in range(len(codes)):
        counts[codes[row]] += 1


@kernel
def scatter_by_code(codes: Array, values: Array, cursors: Out, out: Out) -> None:
    """Copy each value to its group's cursor, which then moves on."""
    for row in range(len(codes)):
        code = codes[row]
        out[cursors[code]] = values[row]
        cursors[code] += 1
