"""Read selected columns from arrays and frames in memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from tallymark.engine.cleaning import missing_cells
from tallymark.engine.column_names import order_by_name
from tallymark.engine.limits import MOST_CLASSES, MOST_SLICES, check_classes, check_slices
from tallymark.engine.schema import Schema
from tallymark.engine.selection import Arguments, Named, Selection, column_names, inferred, select, title_of
from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import Column
from tallymark.inputs.containers import is_sparse, read_columns
from tallymark.inputs.numbers import at_most_a_table, indexes_differ, numbers_of, same_length
from tallymark.inputs.rows import CLUSTER, TRUTH, Key, Rows
from tallymark.messages.errors import InputError, OptionError, warn
from tallymark.messages.message import Message, Text

NUMERIC_ROLES = ("score", "class_scores", "weight", "amount")
TABLE_ROLES = ("truth", "pred", "class_scores")
GLANCE = 64
THE_DATA = Message("the data", "数据")
Getter = Callable[[str], ArrayLike]


def frame_columns(data: ArrayLike) -> tuple[list[str], Getter]:
    """A frame's column names, and how to get a column as its own library holds it."""
    if isinstance(data, Mapping):
        names = {str(name): name for name in data}
        return list(names), lambda name: data[names[name]]
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        raise OptionError(
            "data= must be a path, a frame or a dict of columns, but is {kind}.",
            "data= 必须是路径、数据框或由列组成的字典，实际为 {kind}。",
            kind=type(data).__name__,
        )
    names = {str(name): name for name in frame.columns}
    return list(names), lambda name: frame.get_column(names[name]).to_native()


def read_in_memory(given: Arguments, data: ArrayLike) -> tuple[Rows, Schema, list[Text]]:
    """Also gives notes on what was inferred."""
    if data is None:
        return *read_rows(select(given, None), None), []
    columns, get = frame_columns(data)
    given, notes = inferred(given, columns, THE_DATA)
    return *read_rows(select(given, columns), lambda key, name: get(name)), notes


def read_rows(selection: Selection, get: Callable[[Key, str], ArrayLike] | None) -> tuple[Rows, Schema]:
    columns: dict[Key, Column] = {}
    schema = Schema({}, {}, {})
    for key, source in selection.items():
        title = title_of(key, source)
        if get is not None and isinstance(source, Named):
            parts, names = [get(key, name) for name in source], tuple(source) if source[1:] else None
        else:
            parts, names = [source.toarray() if is_sparse(source) else source], None
        _refuse_id_text(key, parts[0], title)
        column = read_columns(parts, title)
        if column.values.ndim > 1:
            key, column = _as_table(key, column, title, TRUTH in schema.widths)
            if column.values.ndim > 1:
                schema.widths[key] = column.values.shape[1]
                if names := names or _column_names(source):
                    column = _in_order_of_truth(column, names, schema)
                    schema.column_names[key] = names
        if key[0] == "by":
            column = _with_nan_missing(column)
            if order := _category_order(parts[0]):
                schema = schema._replace(slice_orders=(*schema.slice_orders, (key[1], order)))
        if key[0] in NUMERIC_ROLES:
            values = numbers_of(column, title)
            column = Column(values.astype(np.float64, copy=False) if key[1] == "" else values, None, column.missing)
        if columns and len(column.values) != len(columns[TRUTH].values):
            same_length(columns[TRUTH].values, schema.titles[TRUTH], column.values, title)
        columns[key], schema.titles[key] = column, title
    _warn_if_misaligned(selection, schema)
    if CLUSTER in selection:
        source = selection[CLUSTER]
        schema = schema._replace(
            cluster_name=source[0] if isinstance(source, Named) else str(getattr(source, "name", None) or "cluster")
        )
    return Rows(columns), schema


def _refuse_id_text(key: Key, source: ArrayLike, title: Text) -> None:
    """Encoding millions of distinct strings takes seconds, so a look at the first rows comes before it."""
    limit = {"truth": MOST_CLASSES, "pred": MOST_CLASSES, "by": MOST_SLICES}.get(key[0])
    is_vector = isinstance(source, list) or len(getattr(source, "schema", ())) == 1
    if limit is None or not is_vector or len(source) < 2 * limit:
        return
    rows = source.iloc if hasattr(source, "iloc") else source
    glance = list(rows[:GLANCE])
    if not all(isinstance(value, str) for value in glance) or len(set(glance)) < 0.9 * GLANCE:
        return
    distinct = len(set(rows[: limit + limit // 4]))
    if key[0] == "by":
        check_slices(distinct, key[1])
    else:
        check_classes(distinct, title)


def _as_table(key: Key, column: Column, title: Text, truth_is_table: bool) -> tuple[Key, Column]:
    missing = None if column.missing is None else at_most_a_table(column.missing, title)
    column = Column(at_most_a_table(column.values, title), column.names, missing)
    if column.values.ndim == 1 or (key[0] in TABLE_ROLES and column.values.shape[1]):
        return key, column
    if key[0] == "score" and truth_is_table:
        return ("class_scores", key[1]), column
    advice = Message("Pass one.", "请只传入一列。")
    if key[0] == "score":
        advice = Message(
            "Pass a dict for several models, or {option.class_scores} for a column per class.",
            "多个模型请传入字典；每个类别一列的分数请用 {option.class_scores}。",
        )
    raise InputError(
        "{title} has {width} columns. {advice}",
        "{title} 有 {width} 列。{advice}",
        title=title,
        width=column.values.shape[1],
        advice=advice,
    )


def _in_order_of_truth(table: Column, names: tuple[str, ...], schema: Schema) -> Column:
    """Labels or outputs that have the truth's names are matched by name."""
    order = order_by_name(schema.column_names[TRUTH], names) if TRUTH in schema.column_names else None
    return table if order is None or order == sorted(order) else table.take((slice(None), order))


def _with_nan_missing(column: Column) -> Column:
    if (missing := missing_cells(column)) is None or column.values.dtype.kind != "f":
        return column
    return Column(np.where(missing, 0, column.values), None, missing)


def _category_order(source: ArrayLike) -> tuple[str, ...]:
    dtype: ArrayLike = getattr(source, "dtype", None)
    is_ordered = getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"
    return tuple(map(str, dtype.categories)) if is_ordered else ()


def _column_names(source: ArrayLike) -> tuple[str, ...] | None:
    names = column_names(source)
    return None if names == list(range(len(names))) else tuple(map(str, names))


def _warn_if_misaligned(selection: Selection, schema: Schema) -> None:
    if hasattr(truth := selection[TRUTH], "iloc"):
        for key, source in selection.items():
            if indexes_differ(truth, source):
                title = title_of(key, source)
                warn(f"The pandas indexes of truth and {title} differ, and rows pair up by position. Align them first.")
