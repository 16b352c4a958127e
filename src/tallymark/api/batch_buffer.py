"""The accumulator's quick way in, for a training loop that sends the same plain vectors again and again."""

from __future__ import annotations

import math
import sys

import numpy as np
from numpy.typing import DTypeLike

from tallymark.engine.limits import WEIGHT_RANGE
from tallymark.engine.selection import Arguments
from tallymark.engine.values import ValueSummary
from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import EXACT_IN_FLOAT, Column
from tallymark.inputs.containers import library_of, tensor_values
from tallymark.inputs.rows import Key, Rows
from tallymark.kernels.copying import append_within

ROWS = 1 << 16
FINITE = (-sys.float_info.max, sys.float_info.max)


class BatchBuffer:
    """Takes a batch only if it is shaped like an accepted one and every value lies in a range that needs no thought.

    Anything else goes the ordinary way, which accepts it or says why not.
    """

    def __init__(
        self, places: list[int], keys: list[Key], ranges: list[tuple[float, float]], dtypes: list[DTypeLike]
    ) -> None:
        self.keys, self.filled = keys, 0
        self.unused = len(Arguments._fields) - len(places)
        self.columns = [
            (place, float(low), float(high), np.empty(ROWS, dtype))
            for place, (low, high), dtype in zip(places, ranges, dtypes, strict=True)
        ]

    @classmethod
    def like(cls, given: Arguments, rows: Rows, summary: ValueSummary) -> BatchBuffer | None:
        """A buffer for batches like one that was accepted, if they are simple enough."""
        places = [Arguments._fields.index(role) for role, _ in rows.columns]
        if len(rows) > ROWS // 8 or any(library_of(given[place]) not in ("numpy", "torch") for place in places):
            return None
        ranges = [safe for key, column in rows.columns.items() if (safe := _safe_range(key, column, summary))]
        if len(ranges) < len(rows.columns):
            return None
        dtypes: list[DTypeLike] = [
            np.float64 if key[0] == "weight" else column.values.dtype for key, column in rows.columns.items()
        ]
        return cls(places, list(rows.columns), ranges, dtypes)

    def take(self, given: tuple[ArrayLike, ...]) -> bool:
        start, size = self.filled, -1
        for place, low, high, buffer in self.columns:
            values = given[place]
            if type(values) is not np.ndarray:
                if library_of(values) != "torch":
                    return False
                values = tensor_values(values)
            if size < 0:
                size = values.size
            fits = values.shape == (size,) and start + size <= ROWS and (values.dtype == buffer.dtype)
            if not (fits and append_within(np.ascontiguousarray(values), low, high, buffer, start)):
                return False
        if [source is None for source in given].count(True) != self.unused:
            return False
        self.filled += size
        return True

    def drain(self) -> Rows:
        filled, self.filled = self.filled, 0
        return Rows(
            {key: Column(column[3][:filled].copy()) for key, column in zip(self.keys, self.columns, strict=True)}
        )


def _safe_range(key: Key, column: Column, summary: ValueSummary) -> tuple[float, float] | None:
    if column.names is not None or column.values.ndim > 1 or key[0] not in ("truth", "pred", "score", "weight"):
        return None
    is_float = column.values.dtype.kind == "f"
    if key[0] == "weight":
        return math.ulp(0.0), WEIGHT_RANGE[1]
    seen = summary.columns.get(key)
    if seen is None or (seen.many and (seen.fractions or not is_float)):
        return FINITE if is_float else (-EXACT_IN_FLOAT + 1, EXACT_IN_FLOAT - 1)
    return None if is_float or seen.span[0] > seen.span[1] or max(map(abs, seen.span)) >= EXACT_IN_FLOAT else seen.span
