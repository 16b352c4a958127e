"""Missing values, and values that no evaluation can use."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.engine.limits import WEIGHT_RANGE
from tallymark.engine.schema import Schema
from tallymark.inputs.column import Column
from tallymark.inputs.numbers import is_wide
from tallymark.inputs.rows import TRUTH, WEIGHT, Key, Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import BLOCK, map_blocks
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Text, joined

Locate = Callable[[int], Text]  # says where a row is
SUM_TOLERANCE = 0.011  # two probabilities, each rounded to two decimals


class LeftOut(NamedTuple):
    """The rows that were left out."""

    dropped: int = 0
    missing_in: tuple[tuple[Text, int], ...] = ()  # by column
    weightless: int = 0

    @classmethod
    def merge(cls, parts: Sequence[LeftOut]) -> LeftOut:
        counts: Counter[Text] = Counter()
        for part in parts:
            counts.update(dict(part.missing_in))
        missing_in = tuple(sorted(counts.items(), key=lambda item: str(item[0])))
        return cls(sum(part.dropped for part in parts), missing_in, sum(part.weightless for part in parts))

    def nothing_left(self) -> InputError:
        if self.dropped:
            each = [
                Message("{of} ({count:,})", "{of}（{count:,}）", of=of, count=count) for of, count in self.missing_in
            ]
            return InputError(
                "No row is left once those with missing values are dropped: {columns}. Check those columns.",
                "剔除含缺失值的行后已无数据：{columns}。请检查这些列。",
                columns=joined(each),
            )
        if self.weightless:
            return InputError("Every row has a weight of zero.", "所有行的权重都为零。")
        return InputError("There are no rows. Pass at least one.", "没有数据。请至少提供一行。")


NONE_LEFT_OUT = LeftOut()


class Batch(NamedTuple):
    """Some rows, cleaned."""

    schema: Schema
    kept: Rows
    dropped: Rows | None = None  # the truth and weight of the dropped rows, where those are known
    left_out: LeftOut = NONE_LEFT_OUT


def join_batches(batches: list[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    kept = [batch.kept for batch in batches if len(batch.kept)] or [batches[0].kept]
    dropped = [batch.dropped for batch in batches if batch.dropped is not None]
    left_out = LeftOut.merge([batch.left_out for batch in batches if batch.left_out is not NONE_LEFT_OUT])
    return Batch(batches[0].schema, Rows.concatenate(kept), Rows.concatenate(dropped) if dropped else None, left_out)


def by_position(row: int) -> Message:
    return Message("position {row}", "位置 {row}", row=row)


def clean(rows: Rows, schema: Schema, missing: str, locate: Locate = by_position) -> Batch:
    """Every model keeps the same rows. A missing slice value is no loss: such rows are a slice of their own."""
    gaps, titles = {}, schema.titles
    for key, column in rows.columns.items():
        if key[0] != "by" and (gap := _gaps(key, column, titles[key], locate)) is not None:
            gaps[key] = gap
        if key[0] == "class_scores" and column.values.shape[1:] == (2,) and TRUTH not in schema.widths:
            _require_complements(column.values, gaps.get(key), titles[key], locate)
    weight = rows.weight
    if not gaps and (weight is None or np.count_nonzero(weight) == len(weight)):
        return Batch(schema, rows)
    if gaps and missing == "error":
        key, gap = min(gaps.items(), key=lambda item: item[1].argmax())
        raise InputError(
            "{title} has missing values, first at {place}. "
            "Fill them in, or pass {option.missing:drop} to leave those rows out for every model.",
            "{title} 有缺失值，首次出现于 {place}。请补全，或传入 {option.missing:drop}，对所有模型剔除这些行。",
            title=titles[key],
            place=locate(int(gap.argmax())),
        )
    nowhere = np.zeros(len(rows), bool)
    incomplete = np.logical_or.reduce([nowhere, *gaps.values()])
    weightless = nowhere if weight is None else weight == 0
    known = incomplete & ~(weightless | gaps.get(TRUTH, nowhere) | gaps.get(WEIGHT, nowhere))
    dropped = Rows({key: column for key, column in rows.columns.items() if key in (TRUTH, WEIGHT)}).take(known)
    missing_in = tuple((titles[key], int(gap.sum())) for key, gap in gaps.items())
    left_out = LeftOut(int(incomplete.sum()), missing_in, int((weightless & ~incomplete).sum()))
    kept = rows.take(np.flatnonzero(~(incomplete | weightless)))
    return Batch(schema, kept, dropped if len(dropped) else None, left_out)


def _gaps(key: Key, column: Column, title: Text, locate: Locate) -> Array | None:
    """The rows where a column is missing, if any. Refuses what is there but unusable."""
    values, gaps = column.values, column.missing

    def refuse(where: Array, english: str, chinese: str) -> None:
        if where.any():
            row = np.argwhere(where)[0]
            raise InputError(
                "{title} is {value} at {place}. {problem}",
                "{title} 在 {place} 的值为 {value}。{problem}",
                title=title,
                value=values[tuple(row)],
                place=locate(int(row[0])),
                problem=Message(english, chinese, role=key[0], most=WEIGHT_RANGE[1]),
            )

    if values.dtype.kind == "f" and not _all_finite(values):
        refuse(np.isinf(values), "Replace it with a finite number, or leave it empty.", "请改为有限的数值，或留空。")
        gaps = missing_cells(column)
    if key[0] in ("weight", "amount"):
        refuse(values < 0, "The {role} of a row cannot be negative.", "{role} 不能为负数。")
        refuse(
            values > WEIGHT_RANGE[1],
            "The limit is {most:g}, so divide the column by a constant.",
            "上限为 {most:g}，请将该列除以一个常数。",
        )
    if key[0] in ("score", "class_scores") and is_wide(values):
        raise InputError(
            "{title} has integers beyond 2**53, which floats would merge. Subtract a constant from it.",
            "{title} 含有超过 2**53 的整数，转为浮点数后无法区分。请先减去一个常数。",
            title=title,
        )
    return gaps if gaps is None or gaps.ndim == 1 else np.asarray(gaps.any(axis=1))


def missing_cells(column: Column) -> Array | None:
    """Where a column is null or NaN, if anywhere."""
    if column.values.dtype.kind != "f" or not (is_nan := np.isnan(column.values)).any():
        return column.missing
    return is_nan if column.missing is None else is_nan | column.missing


def _require_complements(table: Array, gaps: Array | None, title: Text, locate: Locate) -> None:
    """Two classes are ranked by the positive one's column, which alone says nothing if the columns are logits."""
    off = np.abs(np.add(table[:, 0], table[:, 1], dtype=np.float64) - 1) > SUM_TOLERANCE
    if (off := off if gaps is None else off & ~gaps).any():
        raise InputError(
            "The two columns of {title} do not add up to 1 at {place}. "
            "Apply a softmax, or pass their difference as {option.score}.",
            "{title} 的两列在 {place} 之和不为 1。请先做 softmax，或把两列之差作为 {option.score} 传入。",
            title=title,
            place=locate(int(off.argmax())),
        )


def _all_finite(values: Array) -> bool:
    if values.size <= BLOCK:
        return np.count_nonzero(np.isfinite(values)) == values.size
    return all(map_blocks(lambda block: math.isfinite(block.min()) and math.isfinite(block.max()), values))
