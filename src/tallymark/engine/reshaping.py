"""Put together rows that belong together: those of one id across models, across repeats, or of one query."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tallymark.engine.cleaning import Batch
from tallymark.engine.limits import MOST_FOLDS
from tallymark.engine.long_tables import side_by_side
from tallymark.engine.options import Options
from tallymark.engine.queries import by_query
from tallymark.engine.row_keys import described, numbered
from tallymark.engine.schema import Schema
from tallymark.engine.source import MemorySource, Source
from tallymark.evidence.columns import REPEAT_NAMES
from tallymark.inputs.column import Column
from tallymark.inputs.rows import CLUSTER, FOLD, MODEL, QUERY, Key, Rows
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Option, joined
from tallymark.sources.columns import fold

LEAST_FOLD_ROWS = 3  # on average


def reshaped(source: Source, schema: Schema, options: Options) -> Source:
    if (batch := source.in_memory(math.inf).whole) is None:
        role = next(
            role for role in ("model_column", "query", "fold", "id") if any(key[0] == role for key in schema.titles)
        )
        raise InputError(
            "{role} needs all rows on one machine. Leave out {option.scheduler}, or pass a frame that is in memory.",
            "{role} 需要把所有样本放在同一台机器上。请去掉 {option.scheduler}，或传入内存中的数据框。",
            role=Option(role),
        )
    if not len(batch.kept):
        raise batch.left_out.nothing_left()
    if MODEL in batch.schema.titles:
        batch = side_by_side(batch, options)
        if not len(batch.kept):
            raise batch.left_out.nothing_left()
    batch = _with_one_fold_column(_without_ids(batch))
    return MemorySource(by_query(batch, options) if QUERY in batch.schema.titles else batch)


def _keys(schema: Schema, *roles: str) -> list[Key]:
    return [key for key in schema.titles if key[0] in roles]


def _without(batch: Batch, keys: Sequence[Key], added: dict[Key, Column], **facts: object) -> Batch:
    columns = {key: column for key, column in batch.kept.columns.items() if key not in keys} | added
    titles = {key: batch.schema.titles.get(key) or batch.schema.titles[keys[0]] for key in columns}
    return batch._replace(schema=batch.schema._replace(titles=titles, **facts), kept=Rows(columns))  # type: ignore[arg-type]


def _without_ids(batch: Batch) -> Batch:
    """An id that comes again is one cluster, where repeats are expected: in folds, and in runs of one example."""
    schema, rows = batch.schema, batch.kept
    ids, folds = _keys(schema, "id"), _keys(schema, "fold")
    if not ids:
        if len(folds) > 1:
            raise InputError(
                "Several {option.fold} columns mean that rows come again. Pass {option.id} to say which are the same.",
                "{option.fold} 有多列，意味着样本会重复出现。请用 {option.id} 指明哪些行是同一个样本。",
            )
        return batch
    if not schema.having("value"):
        _require_unique(rows, schema, [*ids, *folds, *_keys(schema, "query")])
    same = [key for key in ids if not REPEAT_NAMES.fullmatch(fold(key[1]))] or ids  # A run's number makes no new row.
    codes, count = numbered(rows, same)
    if count == len(rows) or QUERY in schema.titles:  # An item comes in many queries, and that is no repeat.
        return _without(batch, ids, {})
    note = Message(
        "The rows of one id count as one cluster: there are {count:,} ids.",
        "同一 ID 的各行视为一个群组，共 {count:,} 个 ID。",
        count=count,
    )
    if CLUSTER in schema.titles:
        if numbered(rows, [*same, CLUSTER])[1] > count:
            raise InputError(
                "The rows of one id lie in several values of {title}, so those are not independent. "
                "Leave out {option.cluster}: each id is then a cluster.",
                "同一 ID 的各行分属 {title} 的多个取值，因此这些群组并不独立。"
                "请去掉 {option.cluster}，每个 ID 即为一个群组。",
                title=schema.titles[CLUSTER],
            )
        return _without(batch, ids, {}, repeats=len(rows) / count)
    facts = {"repeats": len(rows) / count, "notes": (*schema.notes, note), "cluster_name": same[0][1]}
    return _without(batch, ids, {CLUSTER: Column(codes)}, **facts)


def _require_unique(rows: Rows, schema: Schema, keys: list[Key]) -> None:
    codes, count = numbered(rows, keys)
    if count < len(rows):
        repeated = np.bincount(codes) > 1
        raise InputError(
            "There are {count:,} duplicate ids, such as {example}. Keep one row for each, or say why they come again: "
            "{option.model_column} for several models, {option.fold} for repeats, or a further {option.id} column.",
            "有 {count:,} 个重复的 ID，如 {example}。请为每个 ID 只保留一行，或说明重复的原因："
            "多个模型用 {option.model_column}，重复的交叉验证用 {option.fold}，也可再加一列 {option.id}。",
            count=int(repeated.sum()),
            example=described(rows, keys, int(repeated[codes].argmax())),
        )


def _with_one_fold_column(batch: Batch) -> Batch:
    if not (keys := _keys(batch.schema, "fold")):
        return batch
    codes, count = numbered(rows := batch.kept, keys)
    if count < 2 and batch.schema.is_reference:  # Training rows need not be in folds.
        return _without(batch, keys, {})
    if count < 2 or count > min(MOST_FOLDS, len(rows) / LEAST_FOLD_ROWS):
        raise InputError(
            "{title} makes {count:,} fold(s) of {rows:,} rows. "
            "It takes from 2 to {most:,}, of at least {least} rows each. "
            "Leave out {option.fold} to score all rows together, as for leave-one-out.",
            "{title} 把 {rows:,} 行分成了 {count:,} 折，而折数应为 2 至 {most:,}，且每折至少 {least} 行。"
            "如需合并评估（如留一法），请去掉 {option.fold}。",
            title=joined([batch.schema.titles[key] for key in keys]),
            count=count,
            rows=len(rows),
            most=MOST_FOLDS,
            least=LEAST_FOLD_ROWS,
        )
    firsts = np.unique(codes, return_index=True)[1]
    names = np.array([described(rows, keys, row) for row in firsts.tolist()], object)
    return _without(batch, keys, {FOLD: Column(codes, names)})
