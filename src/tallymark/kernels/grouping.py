"""Number distinct values, and bring the rows of a group together."""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, Out, Words, helper, loop_of, primitive
from tallymark.kernels.threads import CHUNK, chunks

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@helper
def mix(word: Words) -> Words:
    """Spread every bit of a 64-bit word over all the others (the finaliser of SplitMix64). Takes arrays too."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@primitive
def number_values(values: Array, slot_bits: int, seen: Out, codes: Out) -> int:
    """Code unsigned values (or rows of them) by first appearance. Returns how many, or -1 if `seen` is too short.

    The hash table has 2**slot_bits slots, which must be more than `seen` has places.
    """
    table, first_rows, found = np.full(1 << slot_bits, -1, np.int32), np.empty(len(seen), np.int64), 0
    items, known = _as_items(values), _as_items(seen)
    for chunk in chunks(len(values)):
        waiting, slots = items[chunk], _slots_of(values[chunk], slot_bits)
        rows = np.arange(chunk.start, chunk.start + len(slots))
        while len(rows):  # Each row claims its slot if that is free, and moves to the next if another value has it.
            if len(free := np.flatnonzero((held := table.take(slots)) < 0)):
                claimed, firsts = np.unique(slots[free], return_index=True)
                if (found := found + len(claimed)) > len(seen):
                    return -1
                table[claimed] = new = np.arange(found - len(claimed), found)
                known[new], first_rows[new], held = waiting[free[firsts]], rows[free[firsts]], table.take(slots)
            codes[rows] = held
            moving = np.flatnonzero(known.take(held) != waiting)
            rows, waiting, slots = rows[moving], waiting[moving], (slots[moving] + 1) % len(table)
    order = first_rows[:found].argsort()
    seen[:found], codes[:] = seen[order], order.argsort().astype(codes.dtype).take(codes)
    return found


def _as_items(values: Array) -> Array:
    """One comparable item per row."""
    return values if values.ndim == 1 else values.view(f"S{values.itemsize * values.shape[1]}")[:, 0]


def _slots_of(values: Array, slot_bits: int) -> Array:
    words = values if values.ndim == 1 else values @ mix(np.arange(1, values.shape[1] + 1, dtype=np.uint64))
    return (mix(words.astype(np.uint64, copy=False)) >> np.uint64(64 - slot_bits)).view(np.int64)


@helper
def _hash(values: Array, row: int) -> np.uint64:
    if values.ndim == 1:
        return mix(np.uint64(values[row]))
    word = np.uint64(0)
    for column in range(values.shape[1]):
        word = (word + np.uint64(values[row, column])) * GOLDEN
    return mix(word)


@helper
def _differ(values: Array, row: int, seen: Array, code: int) -> bool:
    if values.ndim == 1:
        return values[row] != seen[code]
    different = False
    for column in range(values.shape[1]):
        different |= values[row, column] != seen[code, column]
    return different


@loop_of(number_values)
def _number_values(values: Array, slot_bits: int, seen: Out, codes: Out) -> int:
    table = np.full(1 << slot_bits, -1, np.int32)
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


@primitive
def scatter_by_code(codes: Array, values: Array, cursors: Out, out: Out) -> None:
    """Copy each value to its group's cursor, which then moves on."""
    for rows in chunks(len(codes), max(CHUNK, 4 * len(cursors))):
        narrow = codes[rows].astype(np.min_scalar_type(len(cursors)))  # NumPy sorts up to 16 bits in linear time.
        counts = np.bincount(narrow, minlength=len(cursors))
        cursors += counts
        places = (cursors - counts.cumsum()).repeat(counts) + np.arange(len(narrow))
        out[places] = values[rows].take(narrow.argsort(kind="stable"))


@loop_of(scatter_by_code)
def _scatter_by_code(codes: Array, values: Array, cursors: Out, out: Out) -> None:
    for row in range(len(codes)):
        code = codes[row]
        out[cursors[code]] = values[row]
        cursors[code] += 1
