"""Work along the rows of a narrow table. NumPy is quick along a long axis, and slow along a short one."""

from __future__ import annotations

import numpy as np

from tallymark.kernels.compiling import Array, Out, loop_of, primitive

NARROW = 48  # columns


def long_way(table: Array) -> Array:
    """The same table, with each column contiguous if there are few. Work along rows then takes all rows at once."""
    return np.asfortranarray(table) if table.shape[1] <= NARROW else table


def count_along(flags: Array, axis: int) -> Array:
    """`flags.sum(axis)`, several times faster for adding in the narrowest type that has room."""
    return flags.view(np.uint8).sum(axis, dtype=np.min_scalar_type(flags.shape[axis])).astype(np.int64)


def cells_at(columns: Array, width: int) -> Array:
    """The place in a flattened table of one column per row, or of a table of columns."""
    starts = np.arange(0, len(columns) * width, width)
    return np.add(columns, starts if columns.ndim == 1 else starts[:, None], dtype=np.intp, casting="unsafe")


@primitive
def count_ahead(table: Array, columns: Array, ahead: Out) -> None:
    """How many cells of each row are above that in the row's own column, or level with it and after it."""
    width = table.shape[1]
    own, cells = table.take(cells_at(columns, width))[:, None], long_way(table)
    ahead[:], is_level = count_along(cells > own, 1), cells == own
    if np.count_nonzero(is_level) > len(table):
        ahead += count_along(is_level & long_way(np.arange(width) > columns[:, None]), 1)


@loop_of(count_ahead)
def _count_ahead(table: Array, columns: Array, ahead: Out) -> None:
    for row in range(len(table)):
        own_column = np.int64(columns[row])
        own, count = table[row, own_column], 0
        for column in range(table.shape[1]):
            count += (table[row, column] > own) | ((table[row, column] == own) & (column > own_column))
        ahead[row] = count
