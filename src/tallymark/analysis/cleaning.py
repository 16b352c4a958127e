"""Missing values, and values that no evaluation can use."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.analysis.limits import WEIGHT_RANGE
from tallymark.inputs.column import Column
from tallymark.inputs.numbers import is_wide
from tallymark.inputs.rows import TRUTH, WEIGHT, Key, Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import BLOCK, map_blocks

Titles = dict[Key, str]  # how a message names each column
SUM_TOLERANCE = 0.011  # two probabilities, each rounded to two decimals


class Losses(NamedTuple):
    """The rows that were left out."""

    dropped: int = 0
    missing_in: tuple[tuple[str, int], ...] = ()
    weightless: int = 0

    @classmethod
    def merge(cls, parts: Sequence[Losses]) -> Losses:
        counts: Counter[str] = Counter()
        for part in parts:
            counts.update(dict(part.missing_in))
        return cls(
            sum(part.dropped for part in parts), tuple(sorted(counts.items())), sum(part.weightless for part in parts)
        )


NO_LOSSES = Losses()


class Cleaned(NamedTuple):
    kept: Rows
    dropped: Rows | None = None  # the truth and weight of the dropped rows, where those are known
    losses: Losses = NO_LOSSES


def by_position(row: int) -> str:
    return f"position {row}"


def clean(rows: Rows, titles: Titles, missing: str, locate: Callable[[int], str] = by_position) -> Cleaned:
    """Every model keeps the same rows. A missing slice value is no loss: such rows are a slice of their own."""
    gaps = {}
    for key, column in rows.columns.items():
        if key[0] != "by" and (gap := _gaps(key, column, titles[key], locate)) is not None:
            gaps[key] = gap
        if key[0] == "class_scores" and column.values.shape[1:] == (2,) and rows.truth.values.ndim == 1:
            _require_complements(column.values, gaps.get(key), titles[key], locate)
    weight = rows.weight
    if not gaps and (weight is None or np.count_nonzero(weight) == len(weight)):
        return Cleaned(rows)
    if gaps and missing == "error":
        key, gap = min(gaps.items(), key=lambda item: item[1].argmax())
        raise ValueError(
            f"{titles[key]} has missing values, first at {locate(int(gap.argmax()))}. "
            "Fill them in, or pass missing='drop' to leave those rows out for every model."
        )
    nowhere = np.zeros(len(rows), bool)
    incomplete = np.logical_or.reduce([nowhere, *gaps.values()])
    weightless = nowhere if weight is None else weight == 0
    known = incomplete & ~(weightless | gaps.get(TRUTH, nowhere) | gaps.get(WEIGHT, nowhere))
    dropped = Rows({key: column for key, column in rows.columns.items() if key in (TRUTH, WEIGHT)}).take(known)
    missing_in = tuple((titles[key], int(gap.sum())) for key, gap in gaps.items())
    losses = Losses(int(incomplete.sum()), missing_in, int((weightless & ~incomplete).sum()))
    return Cleaned(rows.take(np.flatnonzero(~(incomplete | weightless))), dropped if len(dropped) else None, losses)


def _gaps(key: Key, column: Column, title: str, locate: Callable[[int], str]) -> Array | None:
    """The rows where a column is missing, if any. Refuses what is there but unusable."""
    values, gaps = column.values, column.missing

    def refuse(where: Array, problem: str) -> None:
        if where.any():
            row = np.argwhere(where)[0]
            raise ValueError(f"{title} is {values[tuple(row)]} at {locate(int(row[0]))}. {problem}")

    if values.dtype.kind == "f" and not _all_finite(values):
        refuse(np.isinf(values), "Replace it with a finite number, or leave it empty.")
        gaps = np.isnan(values) if gaps is None else gaps | np.isnan(values)
    if key[0] in ("weight", "amount"):
        refuse(values < 0, f"The {key[0]} of a row cannot be negative.")
        refuse(values > WEIGHT_RANGE[1], f"The limit is {WEIGHT_RANGE[1]:g}, so divide the column by a constant.")
    if key[0] in ("score", "class_scores") and is_wide(values):
        raise ValueError(f"{title} has integers beyond 2**53, which floats would merge. Subtract a constant from it.")
    return gaps if gaps is None or gaps.ndim == 1 else np.asarray(gaps.any(axis=1))


def _require_complements(table: Array, gaps: Array | None, title: str, locate: Callable[[int], str]) -> None:
    """Two classes are ranked by the positive one's column, which alone says nothing if the columns are logits."""
    off = np.abs(np.add(table[:, 0], table[:, 1], dtype=np.float64) - 1) > SUM_TOLERANCE
    if (off := off if gaps is None else off & ~gaps).any():
        raise ValueError(
            f"The two columns of {title} do not add up to 1 at {locate(int(off.argmax()))}. "
            "Apply a softmax, or pass their difference as score=."
        )


def _all_finite(values: Array) -> bool:
    if values.size <= BLOCK:
        return np.count_nonzero(np.isfinite(values)) == values.size
    return all(map_blocks(lambda block: math.isfinite(block.min()) and math.isfinite(block.max()), values))
