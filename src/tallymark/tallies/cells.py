"""Count rows by combination of codes: in a dense table when that is small, by sorting otherwise."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tallymark.inputs.encoding import factorize
from tallymark.kernels.compiling import Array
from tallymark.kernels.counting import count_pairs
from tallymark.kernels.threads import BLOCK, map_threads

ALWAYS_DENSE = 4096
NEVER_DENSE = 1 << 21
MOST_STRIPES = 64
CELLS_IN_ALL_STRIPES = 1 << 19


class CellSums(NamedTuple):
    """What each cell holds: rows, Σw and Σw². Without weights all three are the count."""

    count: Array  # type: ignore[assignment]  # It hides tuple.count.
    weight: Array
    squares: Array

    @classmethod
    def of_table(cls, table: Array) -> CellSums:
        """Read a table that a counting primitive filled."""
        if table.dtype.kind == "i":
            return cls(table, table, table)
        return cls(table[0::3].astype(np.int64), table[1::3], table[2::3])

    @property
    def weighted(self) -> bool:
        return self.weight.dtype.kind == "f"

    def map(self, change: Callable[[Array], Array]) -> CellSums:
        count = change(self.count)
        return (
            CellSums(count, change(self.weight), change(self.squares))
            if self.weighted
            else CellSums(count, count, count)
        )


def sum_by(codes: Array, values: Array, size: int) -> Array:
    """Totals per code, in the dtype of the values."""
    return np.bincount(codes, values, size).astype(values.dtype, copy=False)


def fits_dense(cells: int, rows: int) -> bool:
    return cells <= max(ALWAYS_DENSE, min(2 * rows, NEVER_DENSE))


def fill_table(
    count: Callable[..., bool], cells: int, first: Array, second: Array, weight: Array | None
) -> CellSums | None:
    """Run `count(first, second, weight, table)` over the rows. None if it gave up.

    Threads take stripes of rows with a table each, and the number of stripes is bounded so that memory follows
    the cells and not the rows.
    """
    rows = len(first)
    affordable = min(MOST_STRIPES, max(2, CELLS_IN_ALL_STRIPES // cells))
    stripes = max(1, min(-(-rows // max(BLOCK, 2 * cells)), affordable))

    def count_stripe(stripe: int) -> Array | None:
        table = np.zeros(cells, np.int64) if weight is None else np.zeros(3 * cells)
        stop = rows * (stripe + 1) // stripes
        for start in range(rows * stripe // stripes, stop, BLOCK):
            block = slice(start, min(start + BLOCK, stop))
            weights = None if weight is None else np.ascontiguousarray(weight[block])
            if not count(np.ascontiguousarray(first[block]), np.ascontiguousarray(second[block]), weights, table):
                return None
        return table

    tables = [table for table in map_threads(count_stripe, range(stripes)) if table is not None]
    if len(tables) < stripes:
        return None
    for table in tables[1:]:
        tables[0] += table
    return CellSums.of_table(tables[0])


def count_grid(
    first: Array, first_range: tuple[int, int], second: Array, second_range: tuple[int, int], weight: Array | None
) -> CellSums | None:
    """Every cell of the grid, row by row. None if a value is not a whole number in its inclusive range."""
    cells = (first_range[1] - first_range[0] + 1) * (second_range[1] - second_range[0] + 1)

    def count(down: Array, across: Array, weights: Array | None, table: Array) -> bool:
        return count_pairs(down, *first_range, across, *second_range, weights, table)

    return fill_table(count, cells, first, second, weight)


def occupied(grid: CellSums) -> tuple[Array, CellSums]:
    cells = np.flatnonzero(grid.count != 0)
    return cells, grid.map(lambda values: values.take(cells))


def count_cells(columns: list[Array], sizes: list[int], weight: Array | None) -> tuple[list[Array], CellSums]:
    """The occupied combinations of two or more columns of codes, as one array per column, and their sums."""
    dense = fits_dense(math.prod(sizes), len(columns[0]))
    key, key_size = columns[0], sizes[0]
    if len(columns) > 2 or not dense:
        key = key.astype(np.int32 if dense else np.int64)
    for column, size in zip(columns[1:-1], sizes[1:-1], strict=True):
        key *= size
        key += column
        key_size *= size
    if dense:
        grid = count_grid(key, (0, key_size - 1), columns[-1], (0, sizes[-1] - 1), weight)
        assert grid is not None
        cells, sums = occupied(grid)
    else:
        cells, sums = _count_keys(key * sizes[-1] + columns[-1], weight)
    return [np.ascontiguousarray(codes) for codes in np.unravel_index(cells, sizes)], sums


def _count_keys(keys: Array, weight: Array | None) -> tuple[Array, CellSums]:
    if weight is None:
        cells, count = np.unique(keys, return_counts=True)
        return cells, CellSums(count, count, count)
    codes, cells = factorize(keys)
    return cells, CellSums(np.bincount(codes), np.bincount(codes, weight), np.bincount(codes, weight * weight))
