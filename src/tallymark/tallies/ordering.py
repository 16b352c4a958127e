"""Sort values, never indices: NumPy's sort is vectorised and several times faster than its argsort."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tallymark.inputs.numbers import extent
from tallymark.kernels.compiling import Array
from tallymark.kernels.grouping import scatter_by_code
from tallymark.kernels.sorting import pack_keys, rank_of
from tallymark.kernels.threads import BLOCK, chunks, in_blocks, map_threads, thread_count

WORTH_THREADS = 1 << 16
WORTH_PACKING = 1 << 9
WORTH_CHECKING = 1 << 12
LONG_RUN = 1 << 12
GATHERED = 1 << 17  # rows that a thread fetches at once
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
    start = values[:16].tolist()
    if sorted(start) == start and not np.count_nonzero(values[1:] < values[:-1]):
        return 1
    return -1 if sorted(start, reverse=True) == start and not np.count_nonzero(values[1:] > values[:-1]) else 0


def reverse(values: Array) -> None:
    """In place, without a copy of the whole."""
    front, back = values[: len(values) // 2], values[::-1][: len(values) // 2]
    for chunk in chunks(len(front)):
        front[chunk], back[chunk] = back[chunk].copy(), front[chunk].copy()


def _put_in_order_cheaply(values: Array) -> bool:
    """Files are often saved in order of score, and NumPy's sort gains nothing from that."""
    if (found := direction(values)) < 0:
        reverse(values)
    return found != 0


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
        return gather(values, keys.view(np.int64), (1 << self.row_bits) - 1)

    def ordered(self, keys: Array) -> Array:
        """The values of sorted keys. Where cut-off bits left them out of order, this also mends `keys`."""
        ordered = self.gather(keys, self.values)
        if self.shift and len(falls := (ordered[1:] < ordered[:-1]).nonzero()[0]):
            for places in self._runs_around(keys, falls):
                run = ordered[places]
                # A long run is packed again, since its narrower range leaves more bits.
                within = sort_with_rows(run)[1] if isinstance(places, slice) else run.argsort(kind="stable")
                ordered[places], keys[places] = run[within], keys[places][within]
        return ordered

    def _runs_around(self, keys: Array, places: Array) -> list[Array | slice]:
        """The runs of keys that share a prefix with those at `places`: the short ones together, then each long one."""
        row_mask = np.uint64((1 << self.row_bits) - 1)
        tops = keys.take(places) | row_mask
        tops = tops[np.append(True, tops[1:] != tops[:-1])]
        starts, stops = keys.searchsorted(tops ^ row_mask), keys.searchsorted(tops, "right")
        is_long = stops - starts > LONG_RUN
        sizes = np.where(is_long, 0, stops - starts)
        short = (stops - sizes.cumsum()).repeat(sizes) + np.arange(sizes.sum())
        return [short, *map(slice, starts[is_long].tolist(), stops[is_long].tolist())]

    def _mend(self, keys: Array) -> None:
        """As `ordered` does. Only neighbours with one prefix can be out of order, so few values need fetching."""
        alike = [
            block.start + ((keys[1:][block] ^ keys[:-1][block]) < 1 << self.row_bits).nonzero()[0]
            for block in chunks(len(keys) - 1)
        ]
        if sum(map(len, alike)) > len(keys) // 8:
            self.ordered(keys)
        elif alike:
            firsts = np.concatenate(alike)
            places = np.union1d(firsts, firsts + 1)
            suspects = keys[places]
            self.ordered(suspects)
            keys[places] = suspects

    def rows(self, keys: Array, mended: bool = False) -> Array:
        """Turn sorted keys into their rows, in place."""
        if self.shift and not mended:
            self._mend(keys)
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


def gather(values: Array, rows: Array, mask: int | None = None) -> Array:
    """`values[rows]`, or `values[rows & mask]`, on several threads."""
    values = np.ascontiguousarray(values)
    if len(rows) <= GATHERED:
        return values.take(rows if mask is None else rows & mask)
    out = np.empty(len(rows), values.dtype)

    def gather_block(block: slice) -> None:
        values.take(rows[block] if mask is None else rows[block] & mask, out=out[block], mode="clip")

    in_blocks(gather_block, len(rows), GATHERED)
    return out


class Grouping:
    """Reorders columns so that each group's rows are together and keep their order."""

    def __init__(self, codes: Array, groups: int) -> None:
        self.codes = np.ascontiguousarray(codes)
        self.blocks = chunks(len(codes), max(BLOCK, 256 * groups))
        counts = np.array(
            map_threads(
                lambda block: np.bincount(self.codes[block].astype(np.intp, copy=False), None, groups), self.blocks
            )
        )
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
