"""Turn values into small codes by hashing, in time linear in the rows."""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array
from tallymark.kernels.grouping import number_values

SLOTS_PER_VALUE = 8  # A sparse table makes collisions, and so mispredicted branches, rare.
SPARSE_UP_TO = 1 << 16


def number_by_appearance(values: Array, most: int) -> tuple[Array, Array] | None:
    """Codes and the distinct values that they index, or None if there are more than `most`. Compares bits."""
    values = np.ascontiguousarray(values)
    words = (
        values.view(np.uint32).reshape(len(values), -1)
        if values.dtype.kind == "U"
        else values.view(f"u{values.itemsize}")
    )
    slots = most * (SLOTS_PER_VALUE if most <= SPARSE_UP_TO else 2)
    seen = np.empty((most, *words.shape[1:]), words.dtype)
    codes = np.empty(len(values), np.int32)
    found = number_values(words, slots.bit_length(), seen, codes)
    return None if found < 0 else (codes, seen[:found].view(values.dtype).ravel())


def factorize(values: Array) -> tuple[Array, Array]:
    """Codes, and the sorted distinct values that they index. Takes numbers and fixed-width text."""
    if values.dtype.kind == "f":
        values = values + 0.0  # -0.0 and 0.0 are one value with two bit patterns.
    most = 2047
    while (numbered := number_by_appearance(values, min(most, len(values)))) is None:
        most *= 32
    codes, seen = numbered
    names, ranks = np.unique(seen, return_inverse=True)
    return ranks.astype(np.int32).take(codes), names
