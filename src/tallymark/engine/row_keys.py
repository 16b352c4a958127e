"""Number rows by what some columns hold, and name a row by the same."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tallymark.inputs.column import Column
from tallymark.inputs.encoding import factorize
from tallymark.inputs.rows import Key, Rows
from tallymark.inputs.words import spelled
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message


def dense(values: Array) -> tuple[Array, int]:
    """Codes from 0 that keep the values' order, and how many there are."""
    if values.dtype.kind in "iu" and (low := int(values.min())) + 4 * len(values) > int(values.max()) and low >= 0:
        offsets = values.astype(np.intp, copy=False) - low
        ranks = np.zeros(int(offsets.max()) + 1, np.intp)
        ranks[offsets] = 1
        return (np.cumsum(ranks, out=ranks) - 1).take(offsets), int(ranks[-1])
    codes, names = factorize(values)
    return codes.astype(np.intp), len(names)


def numbered(rows: Rows, keys: Sequence[Key]) -> tuple[Array, int]:
    """Rows that agree in all these columns share a number."""
    codes, count = dense(rows[keys[0]])
    for key in keys[1:]:
        further, size = dense(rows[key])
        codes, count = dense(codes * size + further)
    return codes, count


def cell(column: Column, row: int) -> str:
    return str(spelled(column.values[row] if column.names is None else column.names[column.values[row]]))


def described(rows: Rows, keys: Sequence[Key], row: int) -> str:
    """As conditions, such as "seed=1, fold=2"."""
    return ", ".join(f"{name or role}={cell(rows.columns[role, name], row)}" for role, name in keys)


def differing(column: Column, first: Array, second: Array) -> Array:
    """Where two sets of rows hold other values. Floats may have been rounded on their way to a file."""
    one, other = column.take(first), column.take(second)
    is_float = one.values.dtype.kind == "f"
    differs = ~np.isclose(one.values, other.values, 1e-6, 0, equal_nan=True) if is_float else one.values != other.values
    if column.missing is not None:
        gaps, other_gaps = column.missing[first], column.missing[second]
        differs = (differs & ~gaps) | (gaps != other_gaps)
    return differs if differs.ndim == 1 else differs.any(axis=1)


def not_searched(column: str) -> Message:
    return Message(
        "The search skips {column}, which varies within what is compared.",
        "搜索时略过了 {column}：它在同一个比较单元内取值不同。",
        column=column,
    )
