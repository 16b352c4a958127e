"""Sort values, never indices: NumPy's sort is vectorised and several times faster than its argsort."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tallymark.inputs.numbers import extent
from tallymark.kernels.compiling import Array
from tallymark.kernels.grouping import count_codes, scatter_by_code
from tallymark.kernels.sorting import direction_of, gather_by_key, mend_runs, pack_keys, rank_of, reverse
from tallymark.kernels.threads import BLOCK, map_threads, thread_count

WORTH_THREADS = 1 << 16
WORTH_PACKING = 1 << 9
WORTH_CHECKING = 1 << 12
IMBALANCE = 1.35  # Partitioning costs a quarter of a sort, so milder imbalance is left alone.


def sort_in_place(arrays: Sequence[Array]) -> None:
    """Sort one array or two. One that would keep a thread busy alone is partitioned first."""
    total = len(arrays[0]) + len(arrays[-1])
    if total >= WORTH_CHECKING:
        arrays = [array for array in arrays if not _put_in_order_cheaply(array)]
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


def direction(values: Array) -> int:
    """1 if ascending, -1 if descending, else 0, which the first few values usually show."""
    return direction_of(values[:32]) and direction_of(values)


def _put_in_order_cheaply(values: Array) -> bool:
    """Files are often saved in order of score, and NumPy's sort gains nothing from that."""
    if (found := direction(values)) < 0:
        reverse(values)
    return found != 0


def in_blocks(work: Callable[[slice], Any], size: int) -> list[Any]:
    return map_threads(work, [slice(start, start + BLOCK) for start in range(0, size, BLOCK)])


class Packing:
    """Carries row numbers through a sort of values: each key is the top bits of a value's rank, then its row."""

    def __init__(self, values: Array, name: str = "y_score") -> None:
        self.values = np.ascontiguousarray(values)
        self.lowest, highest = (int(rank_of(end)) for end in extent(self.values, name))
        self.row_bits = (len(values) - 1).bit_length()
        self.shift = max(0, (highest - self.lowest).bit_length() + self.row_bits - 64)

    def keys(self, block: slice, out: Array | None = None) -> Array:
        values = self.values[block]
        out = np.empty(len(values), np.uint64) if out is None else out[block]
        pack_keys(values, self.lowest, self.shift, self.row_bits, block.start, out)
        return out

    def gather(self, keys: Array, values: Array) -> Array:
        """The values of the keys' rows."""
        values, out = np.ascontiguousarray(values), np.empty(len(keys), values.dtype)
        if len(keys) <= BLOCK:
            gather_by_key(keys, self.row_bits, values, out)
        else:
            in_blocks(lambda block: gather_by_key(keys[block], self.row_bits, values, out[block]), len(keys))
        return out

    def ordered(self, keys: Array) -> Array:
        """The values of sorted keys. Where cut-off bits left them out of order, this also mends `keys`."""
        ordered, stop = self.gather(keys, self.values), 0
        while self.shift and (run := mend_runs(keys, self.row_bits, ordered, stop))[1]:
            first, stop = run
            ordered[first:stop], within = sort_with_rows(ordered[first:stop])  # A narrower range leaves more bits.
            keys[first:stop] = keys[first:stop][within]
        return ordered

    def rows(self, keys: Array, mended: bool = False) -> Array:
        """Turn sorted keys into their rows, in place."""
        if not mended:
            self.ordered(keys)
        keys &= (1 << self.row_bits) - 1
        return keys.view(np.int64)


def sort_with_rows(values: Array) -> tuple[Array, Array]:
    """The sorted values and the row that each came from. Equal values keep their order."""
    if len(values) < WORTH_PACKING:
        rows = values.argsort(kind="stable")
        return values[rows], rows
    packing, keys = Packing(values), np.empty(len(values), np.uint64)
    in_blocks(lambda block: packing.keys(block, keys), len(keys))
    sort_in_place([keys])
    return packing.ordered(keys), packing.rows(keys, mended=True)


def gather(values: Array, rows: Array) -> Array:
    """`values[rows]`, on several threads."""
    values, out = np.ascontiguousarray(values), np.empty(len(rows), values.dtype)
    in_blocks(lambda block: values.take(rows[block], out=out[block], mode="clip"), len(rows))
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
