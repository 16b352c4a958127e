"""The rows of each query become one row, which holds each model's metrics for that query."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from tallymark.catalogue.menus import MENUS
from tallymark.catalogue.record import QueryMetric
from tallymark.engine.cleaning import Batch
from tallymark.engine.options import Options
from tallymark.engine.row_keys import dense, described, differing, not_searched, numbered
from tallymark.engine.schema import QueryCounts, Schema
from tallymark.formulas.row_ranking import ranked
from tallymark.inputs.column import Column
from tallymark.inputs.labels import is_label
from tallymark.inputs.numbers import as_sortable, numbers_of
from tallymark.inputs.rows import CLUSTER, COUNT, FOLD, PREDICTIONS, QUERY, ROW, TRUTH, Key, Rows
from tallymark.inputs.words import as_number
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_threads
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Option, Text
from tallymark.tallies.ordering import Grouping, gather, sort_with_rows

ROWS_TOGETHER = 1 << 17
FEW_GROUPS = 1 << 12  # Up to this many, rows are quicker dealt out than sorted.


def by_query(batch: Batch, options: Options) -> Batch:
    schema, rows = batch.schema, batch.kept
    scores, gains = _scores(rows, schema, options), _gains(rows, schema, options)
    order, bounds = _together(numbered(rows, [QUERY, FOLD])[0] if FOLD in rows.columns else rows[QUERY])
    firsts = bounds[:-1] if order is None else order[bounds[:-1]]
    if order is not None:
        gains, scores = gather(gains, order), {model: gather(own, order) for model, own in scores.items()}
    asked = (*(options.metrics or MENUS["queries"].defaults), *options.for_checks)
    metrics = [metric for metric in dict.fromkeys(asked) if isinstance(metric, QueryMetric)]
    tables, is_used = np.empty((len(scores), len(firsts), len(metrics))), np.empty(len(firsts), bool)
    map_threads(
        partial(_measure, metrics, gains, list(scores.values()), bounds, tables, is_used), list(_blocks(bounds))
    )
    if not is_used.any():
        raise InputError(
            "No query has a relevant row in {title}. Check {given}.",
            "{title} 中没有任何查询含有相关的结果。请检查 {given}。",
            given=Option("truth") if options.positive is None else Option("positive", options.positive),
            title=schema.titles[TRUTH],
        )
    columns: dict[Key, Column] = {
        ("value", model): Column(table[is_used]) for model, table in zip(scores, tables, strict=True)
    }
    titles = dict.fromkeys(columns, schema.titles[QUERY])
    for key in (key for key in rows.columns if key[0] not in (*PREDICTIONS, "truth", "query")):
        pairs = np.arange(len(rows)) if order is None else order, firsts.repeat(np.diff(bounds))
        if key != ROW and (differs := differing(rows.columns[key], *pairs)).any():
            if key[0] != "search":
                raise _varies(schema.titles[key], described(rows, [QUERY], pairs[1][differs.argmax()]))
            schema = schema._replace(notes=(*schema.notes, not_searched(key[1])))
            continue
        columns[key], titles[key] = rows.columns[key].take(firsts[is_used]), schema.titles[key]
    repeats = len(firsts) / dense(rows[QUERY][firsts])[1]
    if repeats > 1 and CLUSTER not in columns:  # Repeated folds hold the same queries again.
        columns[CLUSTER], titles[CLUSTER] = rows.columns[QUERY].take(firsts[is_used]), schema.titles[QUERY]
    names = {key: tuple(metric.name for metric in metrics) for key in columns if key[0] == "value"}
    counts = QueryCounts(int(np.diff(bounds)[is_used].sum()), int(np.count_nonzero(~is_used)))
    schema = schema._replace(titles=titles, widths={}, column_names=names, queries=counts, repeats=repeats)
    return Batch(schema, Rows(columns), None, batch.left_out)


def _scores(rows: Rows, schema: Schema, options: Options) -> dict[str, Array]:
    """The higher come first."""
    if schema.widths or schema.has_label_sets or COUNT in schema.titles:
        raise InputError(
            "{option.query} takes one row for each item, with one relevance and one score of each model. "
            "Leave out tables, sets and {option.count}.",
            "{option.query} 要求每个结果占一行，且只有一个相关度，每个模型一个分数。"
            "请去掉表格、集合和 {option.count}。",
        )
    lower = () if options.lower_is_positive is True else options.lower_is_positive
    if unknown := [name for name in lower if name not in schema.models]:
        raise InputError(
            "{option.lower_is_positive} names {unknown}, but the models are {models}.",
            "{option.lower_is_positive} 指定了 {unknown}，但模型为 {models}。",
            unknown=listed(unknown),
            models=listed(schema.models),
        )
    found = {}
    for model in schema.models:
        key: Key = ("score", model) if ("score", model) in schema.titles else ("pred", model)
        scores = as_sortable(numbers_of(rows.columns[key], schema.titles[key]))[0]
        found[model] = -scores if options.is_lower(model) else scores
    return found


def _gains(rows: Rows, schema: Schema, options: Options) -> Array:
    truth, positive = rows.truth, options.positive
    if positive is not None:
        is_text = truth.names is not None
        return is_label(truth, str(positive) if is_text else as_number(str(positive))).view(np.uint8)
    if truth.names is not None or truth.values.min() < 0:
        raise InputError(
            "{title} must be a relevance from 0 up, but has {examples}. "
            "Recode it, or name the relevant label with {option.positive}.",
            "{title} 应为不小于 0 的相关度，实际有 {examples}。请重新编码，或用 {option.positive} 指定表示相关的标签。",
            title=schema.titles[TRUTH],
            examples=listed([truth.values.min()] if truth.names is None else truth.names, 3),
        )
    return numbers_of(truth, "truth")


def _together(queries: Array) -> tuple[Array | None, Array]:
    """The order that brings each query's rows together, or None if they are, and where each then begins and ends."""
    bounds = _runs(queries)
    has_long_runs = 2 * (len(bounds) - 1) <= len(queries)
    if has_long_runs and dense(queries[bounds[:-1]])[1] == len(bounds) - 1:
        return None, bounds
    codes, count = dense(queries)
    if count <= FEW_GROUPS:
        grouping = Grouping(codes, count)
        return grouping.apply(np.arange(len(codes))), grouping.bounds
    ordered, order = sort_with_rows(codes.astype(np.float64))
    return order, _runs(ordered)


def _runs(values: Array) -> Array:
    return np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])


def _blocks(bounds: Array) -> Iterator[Array]:
    """Queries of one length, which make a table."""
    sizes = np.diff(bounds)
    order = sizes.argsort(kind="stable")
    for same in np.split(order, _runs(sizes[order])[1:-1]):
        yield from np.array_split(same, min(len(same), 1 + len(same) * int(sizes[same[0]]) // ROWS_TOGETHER))


def _measure(
    metrics: Sequence[QueryMetric],
    gains: Array,
    scores: list[Array],
    bounds: Array,
    tables: Array,
    is_used: Array,
    queries: Array,
) -> None:
    starts, width = bounds[queries], int(bounds[queries[0] + 1] - bounds[queries[0]])
    is_unbroken = starts[-1] - starts[0] == width * (len(starts) - 1)
    cells = slice(starts[0], starts[-1] + width) if is_unbroken else starts[:, None] + np.arange(width)
    own_gains = gains[cells].reshape(-1, width)
    is_used[queries] = own_gains.any(axis=1)
    for table, own in zip(tables, scores, strict=True):
        in_order = ranked(own_gains, own[cells].reshape(-1, width))
        for column, metric in enumerate(metrics):
            table[queries, column] = metric.of_ranking(in_order)


def _varies(title: Text, query: str) -> InputError:
    return InputError(
        "{title} varies within {query}. With {option.query}, weights, slices and clusters are of whole queries: "
        "choose a column that is the same throughout each.",
        "{title} 在 {query} 内取值不同。"
        "使用 {option.query} 时，权重、分组和群组都针对整个查询，请选择在每个查询内取值相同的列。",
        title=title,
        query=query,
    )
