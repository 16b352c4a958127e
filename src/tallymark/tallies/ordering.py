"""Sort values, never indices: NumPy's sort is vectorised and several times faster than its argsort."""

from __future__ import annotations

import numpy as np

from tallymark.inputs.numbers import extent
from tallymark.kernels.compiling import Array
from tallymark.kernels.grouping import count_codes, scatter_by_code
from tallymark.kernels.sorting import mend_runs, pack_keys, unpack_keys
from tallymark.kernels.threads import BLOCK, map_threads, thread_count

WORTH_THREADS = 1 << 16
WORTH_PACKING = 1 << 13
IMBALANCE = 1.35  # Partitioning costs a quarter of a sort, so milder imbalance is left alone.


def sort_in_place(*arrays: Array) -> None:
    """Sort each array. Those that would keep one thread busy alone are partitioned first."""
    total = sum(map(len, arrays))
    if total < WORTH_THREADS:
        for array in arrays:
            array.sort()
        return
    threads = thread_count()
    share = max(total // threads, WORTH_THREADS // 2)

    def halve(piece: Array) -> list[Array]:
        if len(piece) <= IMBALANCE * share:
            return [piece]
        cut = share * max(1, round(len(piece) / share / 2))
        piece.partition(cut)
        return [piece[:cut], piece[cut:]]

    pieces = list(arrays)
    while max(map(len, pieces)) > IMBALANCE * share:
        pieces = [half for halves in map_threads(halve, pieces) for half in halves]
    map_threads(np.ndarray.sort, sorted(pieces, key=len, reverse=True))


def sort_with_rows(values: Array, name: str = "y_score") -> tuple[Array, Array]:
    """The sorted values and the row that each came from. Equal values keep their order."""
    size = len(values)
    if size == 0:
        return values, np.empty(0, np.int64)
    low, high = (_rank(end) for end in extent(values, name))
    if size < WORTH_PACKING:
        rows = values.argsort(kind="stable")
        return values[rows], rows
    values = np.ascontiguousarray(values)
    row_bits = (size - 1).bit_length()
    shift = max(0, (high - low).bit_length() + row_bits - 64)
    keys, rows, ordered = np.empty(size, np.uint64), np.empty(size, np.int64), np.empty_like(values)
    blocks = [slice(start, start + BLOCK) for start in range(0, size, BLOCK)]

    def pack(block: slice) -> None:
        bits = values[block].astype(np.float64, copy=False).view(np.int64)
        pack_keys(bits, low, shift, row_bits, block.start, keys[block])

    map_threads(pack, blocks)
    sort_in_place(keys)
    map_threads(lambda block: unpack_keys(keys[block], row_bits, values, rows[block], ordered[block]), blocks)
    stop = 0
    while shift and (run := mend_runs(keys, row_bits, rows, ordered, stop))[1]:
        first, stop = run
        ordered[first:stop], within = sort_with_rows(ordered[first:stop])  # A narrower range leaves more key bits.
        rows[first:stop] = rows[first:stop][within]
    return ordered, rows


def _rank(value: float) -> int:
    """An integer that sorts as the float does."""
    magnitude = int(np.float64(abs(value)).view(np.int64))
    return magnitude if value >= 0 else -magnitude


def gather(values: Array, rows: Array) -> Array:
    """`values[rows]`, on several threads."""
    values, out = np.ascontiguousarray(values), np.empty(len(rows), values.dtype)
    blocks = [slice(start, start + BLOCK) for start in range(0, len(rows), BLOCK)]
    map_threads(lambda block: values.take(rows[block], out=out[block], mode="clip"), blocks)
    return out


class Grouping:
    """Reorders columns so that each group's rows are together and keep their order."""

    def __init__(self, codes: Array, groups: int) -> None:
        self.codes = np.ascontiguousarray(codes)
        step = max(4 * BLOCK, 256 * groups)
        self.blocks = [slice(start, start + step) for start in range(0, len(codes), step)]
        counts = np.zeros((len(self.blocks), groups), np.int64)
        map_threads(lambda at: count_codes(self.codes[self.blocks[at]], counts[at]), range(len(self.blocks)))
        self.bounds = np.concatenate([[0], counts.sum(0).cumsum()])
        self.cursors = self.bounds[:-1] + counts.cumsum(0) - counts

    def apply(self, values: Array) -> Array:
        if values.ndim > 1:
            return values.take(self.apply(np.arange(len(values))), axis=0)
        out = np.empty(len(values), values.dtype)

        def scatter(at: int) -> None:
            block = self.blocks[at]
            scatter_by_code(self.codes[block], np.ascontiguousarray(values[block]), self.cursors[at].copy(), out)

        map_threads(scatter, range(len(self.blocks)))
        return out
