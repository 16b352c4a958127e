"""Missing values, and values that no evaluation can use."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.engine.groups import Group, sizes_by_slice
from tallymark.engine.limits import MOST_COUNT, WEIGHT_RANGE
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.tallies import present
from tallymark.evidence.labels import missing_words
from tallymark.evidence.scores import not_probabilities, refuse_probabilities_as_logits, rows_off_probabilities
from tallymark.inputs.column import Column
from tallymark.inputs.conditions import ALL_MET, Unmet
from tallymark.inputs.labels import is_text
from tallymark.inputs.numbers import is_wide
from tallymark.inputs.rows import COUNT, DESCRIBING, MODEL, PENDING, ROW, TRUTH, WEIGHT, Key, Rows
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import BLOCK, map_blocks
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message, Option, Text, joined

Locate = Callable[[int], Text]  # says where a row is


class LeftOut(NamedTuple):
    """The rows that were left out."""

    dropped: int = 0
    missing_in: tuple[tuple[Text, int], ...] = ()  # by column
    weightless: int = 0
    unmet: Unmet = ALL_MET
    missing_words: frozenset[str] = frozenset()  # labels that were read as missing
    without_truth: tuple[tuple[Group, int], ...] = ()  # in all, and by slice

    @classmethod
    def merge(cls, parts: Sequence[LeftOut]) -> LeftOut:
        counts: Counter[Text] = Counter()
        for part in parts:
            counts.update(dict(part.missing_in))
        missing_in = tuple(sorted(counts.items(), key=lambda item: str(item[0])))
        examples = [dict(part.unmet.examples) for part in parts if part.unmet.rows]
        never_met = tuple(
            pair for pair in next(iter(examples), {}).items() if all(pair[0] in each for each in examples)
        )
        return cls(
            sum(part.dropped for part in parts),
            missing_in,
            sum(part.weightless for part in parts),
            Unmet(sum(part.unmet.rows for part in parts), never_met),
            frozenset().union(*(part.missing_words for part in parts)),
            tuple(sum((Counter(dict(part.without_truth)) for part in parts), Counter[Group]()).items()),
        )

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
        for condition, values in self.unmet.examples:
            return InputError(
                "No row meets {given}. That column has values such as {values}.",
                "没有满足 {given} 的行。该列的取值如 {values}。",
                given=Option("where", str(condition)),
                values=listed(values),
            )
        if self.unmet.rows:
            return InputError(
                "No row meets all the conditions of {option.where} at once. Leave some out.",
                "没有同时满足 {option.where} 全部条件的行。请去掉部分条件。",
            )
        return InputError("There are no rows. Pass at least one.", "没有数据。请至少提供一行。")


NONE_LEFT_OUT = LeftOut()


class Batch(NamedTuple):
    """Some rows, cleaned."""

    schema: Schema
    kept: Rows
    dropped: Rows | None = None  # the truth and weight of the dropped rows, where those are known
    left_out: LeftOut = NONE_LEFT_OUT
    span: int = 0  # the rows of the input that it was read from, where rows are numbered


def numbered_on(batches: Iterable[Batch], start: int = 0) -> Iterator[Batch]:
    """Each batch numbers its own rows from 0."""
    for batch in batches:
        if start and ROW in batch.kept.columns:
            batch.kept.add(ROW, Column(batch.kept[ROW] + start))
        start += batch.span
        yield batch


def join_batches(batches: list[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    kept = [batch.kept for batch in batches if len(batch.kept)] or [batches[0].kept]
    dropped = [batch.dropped for batch in batches if batch.dropped is not None]
    left_out = LeftOut.merge([batch.left_out for batch in batches if batch.left_out is not NONE_LEFT_OUT])
    schema = next((batch.schema for batch in batches if len(batch.kept)), batches[0].schema)
    return Batch(schema, Rows.concatenate(kept), Rows.concatenate(dropped) if dropped else None, left_out)


def by_position(row: int) -> Message:
    return Message("position {row}", "位置 {row}", row=row)


def clean(rows: Rows, schema: Schema, options: Options, locate: Locate = by_position, unmet: Unmet = ALL_MET) -> Batch:
    """Every model keeps the same rows. A missing slice value is no loss: such rows are a slice of their own."""
    if MODEL in schema.titles:  # It is cleaned once each model has its own columns.
        return Batch(schema, rows, None, LeftOut(unmet=unmet))
    gaps, words, titles = {}, {}, schema.titles
    for key, column in rows.columns.items():
        if key[0] in ("truth", "pred") and column.names is not None:
            column, words[key] = _with_words_missing(column, options)
        if (
            key[0] not in ("by", "reference", *DESCRIBING)
            and (gap := _gaps(key, column, titles[key], locate)) is not None
        ):
            gaps[key] = gap
        if (
            key[0] == "class_scores"
            and column.values.ndim > 1
            and not (TRUTH in schema.widths or schema.has_label_sets)
        ):
            _check_class_scores(column.values, gaps.get(key), options.score_kind(key[1]), titles[key], locate)
    no_truth = gaps.get(TRUTH)
    if no_truth is not None and PENDING in rows.columns:
        if "" in options.unknown:  # Words such as NA count too.
            rows.add(PENDING, Column(rows[PENDING] | no_truth))
        gaps[TRUTH] = no_truth & ~rows[PENDING]
        gaps = {key: gap for key, gap in gaps.items() if gap.any()}
    stakes = [values for values in (rows.weight, rows.get(COUNT)) if values is not None]
    if not gaps and all(np.count_nonzero(values) == len(values) for values in stakes):
        return Batch(schema, rows, None, NONE_LEFT_OUT if unmet is ALL_MET else LeftOut(unmet=unmet))
    if gaps and options.missing == "error":
        key, gap = min(gaps.items(), key=lambda item: item[1].argmax())
        raise _missing_values(titles[key], locate(int(gap.argmax())), words.get(key), key == TRUTH)
    nowhere = np.zeros(len(rows), bool)
    incomplete = np.logical_or.reduce([nowhere, *gaps.values()])
    weightless = np.logical_or.reduce([nowhere, *(values == 0 for values in stakes)])
    of_truth = (TRUTH, WEIGHT, COUNT)
    known = incomplete & ~np.logical_or.reduce([weightless, *(gaps.get(key, nowhere) for key in of_truth)])
    known &= True if no_truth is None else ~no_truth
    dropped = Rows({key: column for key, column in rows.columns.items() if key in of_truth}).take(known)
    has_dropped = TRUTH in rows.columns and known.any()

    def how_many(chosen: Array) -> int:
        counts = rows.get(COUNT)
        return int(chosen.sum() if counts is None else np.where(gaps.get(COUNT, nowhere), 1, counts)[chosen].sum())

    missing_in = tuple((titles[key], how_many(gap)) for key, gap in gaps.items())
    left_out = LeftOut(
        how_many(incomplete), missing_in, how_many(weightless & ~incomplete), unmet, frozenset().union(*words.values())
    )
    if TRUTH in gaps and schema.having("by"):
        left_out = left_out._replace(without_truth=sizes_by_slice(rows, gaps[TRUTH]))
    kept = rows.take(np.flatnonzero(~(incomplete | weightless)))
    return Batch(schema, kept, dropped if has_dropped else None, left_out)


def _with_words_missing(column: Column, options: Options) -> tuple[Column, set[str]]:
    """Also gives the words, such as NA, that some row has."""
    names = present(column.names)
    if not is_text(names) or not (words := missing_words(names.tolist(), (*(options.labels or ()), options.positive))):
        return column, set()
    is_word = np.array([name in words for name in names.tolist()])[column.values]
    is_word = is_word if column.missing is None else is_word & ~column.missing
    if not is_word.any():
        return column, set()
    missing = is_word if column.missing is None else is_word | column.missing
    return column._replace(missing=missing), set(names[np.unique(column.values[is_word])].tolist())


def _missing_values(title: Text, place: Text, words: set[str] | None, is_truth: bool) -> InputError:
    as_class = Message(
        " If {words} is a class, list every class in {option.labels}.",
        "如果 {words} 是一个类别，请用 {option.labels} 列出全部类别。",
        words=listed(sorted(words or ())),
    )
    as_pending = Message(
        " If those outcomes are not known yet, pass {given}.",
        "如果这些样本尚未到表现期，请传入 {given}。",
        given=Option("unknown", ""),
    )
    return InputError(
        "{title} has missing values, first at {place}. "
        "Fill them in, or pass {option.missing:drop} to leave those rows out for every model.{as_class}",
        "{title} 有缺失值，首次出现于 {place}。请补全，或传入 {option.missing:drop}，对所有模型剔除这些行。{as_class}",
        title=title,
        place=place,
        as_class=as_class if words else as_pending if is_truth else "",
    )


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
    if key == COUNT:
        is_count = (values >= 0) & (values == np.floor(values)) & (values <= MOST_COUNT)
        refuse(
            ~(is_count | np.isnan(values)),
            "A count is a whole number from 0 to a trillion. Pass shares or sampling weights as {option.weight}.",
            "计数应为 0 至一万亿之间的整数。比例或抽样权重请用 {option.weight} 传入。",
        )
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


def _check_class_scores(table: Array, gaps: Array | None, kind: str | None, title: Text, locate: Locate) -> None:
    if kind == "logit":
        refuse_probabilities_as_logits(table, title)
    elif kind != "raw" and len(table):
        off = rows_off_probabilities(table)
        for row in (off if gaps is None else off[~gaps[off]])[:1]:
            raise not_probabilities(title, locate(int(row)), table[row])


def _all_finite(values: Array) -> bool:
    if values.size <= BLOCK:
        return np.count_nonzero(np.isfinite(values)) == values.size
    return all(map_blocks(lambda block: math.isfinite(block.min()) and math.isfinite(block.max()), values))
