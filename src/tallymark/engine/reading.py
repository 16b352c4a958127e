"""Read selected columns into rows, from whatever holds them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tallymark.engine.cleaning import missing_cells
from tallymark.engine.limits import MOST_CLASSES, MOST_SLICES, check_classes, check_slices
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.selection import Named, Selection, title_of
from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import Column
from tallymark.inputs.column_names import column_names, order_by_name
from tallymark.inputs.containers import is_sparse, library_of, read_columns
from tallymark.inputs.label_sets import are_written_lists, as_written, collections_in, is_table
from tallymark.inputs.numbers import at_most_a_table, indexes_differ, numbers_of, same_length
from tallymark.inputs.rows import CLUSTER, GROUPING, PENDING, TRUTH, Key, Rows
from tallymark.inputs.slicings import Cut, Slicing
from tallymark.inputs.unknown import read_with_unknown
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, warn
from tallymark.messages.message import Message, Text
from tallymark.records import LABEL_SET_TASKS

NUMERIC_ROLES = ("score", "class_scores", "weight", "count", "amount")
TABLE_ROLES = ("truth", "pred", "class_scores")
GLANCE = 64


def read_rows(
    selection: Selection, get: Callable[[Key, str], ArrayLike] | None, options: Options, pending: Array | None = None
) -> tuple[Rows, Schema]:
    """`get` gives a column that is named. A file's reader has already found the `pending` rows."""
    columns: dict[Key, Column] = {}
    schema = Schema({}, {}, {})
    sources = {
        key: [get(key, name) for name in source] if get and isinstance(source, Named) else [source]
        for key, source in selection.items()
    }
    sources |= _cells_with_lists(sources, selection, options)
    for key, source in selection.items():
        title = title_of(key, source)
        parts = [part.toarray() if is_sparse(part) else part for part in sources[key]]
        names = tuple(source) if isinstance(source, Named) and source[1:] else None
        _refuse_id_text(key, parts[0], title)
        if key == TRUTH and options.unknown and pending is None and len(parts) == 1:
            column, pending = read_with_unknown(parts[0], title, options.unknown)
        else:
            column = read_columns(parts, title)
        if column.values.ndim > 1:
            key, column = _as_table(key, column, title, TRUTH in schema.widths or schema.has_label_sets)
            if column.values.ndim > 1:
                schema.widths[key] = column.values.shape[1]
                if names := names or _column_names(source):
                    column = _in_order_of_truth(column, names, schema)
                    schema.column_names[key] = names
        if key == TRUTH:
            schema = schema._replace(class_order=_categories(parts[0]), has_label_sets=_holds_sets(column, options))
        if key[0] in GROUPING and key[0] not in ("search", "shown"):
            column = _with_nan_missing(column)
        if key[0] == "by" and column.values.dtype.kind == "f":  # It may be a measure, which all rows will show.
            key, schema = ("cut", key[1]), schema._replace(slicings=(*schema.slicings, Slicing(key[1], (Cut(key[1]),))))
        if key[0] in ("truth", "by", "reference", "cut") and (order := category_order(parts[0])):
            schema = schema._replace(slice_orders=(*schema.slice_orders, (key[1], order)))
        if key[0] in (*NUMERIC_ROLES, "value"):
            values = numbers_of(column, title)
            column = Column(values.astype(np.float64, copy=False) if key[1] == "" else values, None, column.missing)
        if (first := next(iter(columns), None)) and len(column.values) != len(columns[first].values):
            same_length(columns[first].values, schema.titles[first], column.values, title)
        columns[key], schema.titles[key] = column, title
    if options.unknown and TRUTH in columns:
        if pending is None or TRUTH in schema.widths:
            raise InputError(
                "{option.unknown} is for a truth of one column. Choose the rows with {option.where}.",
                "{option.unknown} 仅适用于只有一列的真实值。请用 {option.where} 选择样本。",
            )
        columns[PENDING], schema.titles[PENDING] = Column(pending), schema.titles[TRUTH]
    _warn_if_misaligned(sources, schema)
    if CLUSTER in selection:
        source = selection[CLUSTER]
        schema = schema._replace(
            cluster_name=source[0] if isinstance(source, Named) else str(getattr(source, "name", None) or "cluster")
        )
    return Rows(columns), schema


def labels_of(rows: Rows) -> dict[Key, Column]:
    return {key: column for key, column in rows.columns.items() if key[0] in ("truth", "pred", "value")}


def _cells_with_lists(
    sources: dict[Key, list[ArrayLike]], selection: Selection, options: Options
) -> dict[Key, list[ArrayLike]]:
    """Columns whose cells are lists become tables if all are rows of numbers, and otherwise sets of labels."""
    lists = {
        key: cells
        for key, (part, *others) in sources.items()
        if key[0] in TABLE_ROLES and not others and (cells := collections_in(part)) is not None
    }
    labels = {key: cells for key, cells in lists.items() if key[0] != "class_scores"}
    are_sets = not all(map(is_table, labels.values()))
    if not are_sets and options.tags is None and TRUTH in labels:
        are_sets = options.task in LABEL_SET_TASKS and any(
            item not in (0, 1, -1) for cell in labels[TRUTH] for item in cell
        )
    if are_sets or options.tags is not None:
        written = {key: [as_written(cells, title_of(key, selection[key]))] for key, cells in labels.items()}
        return {key: [cells] for key, cells in lists.items()} | written
    return {key: [cells] for key, cells in lists.items() if library_of(sources[key][0]) in ("pandas", "numpy")}


def _holds_sets(truth: Column, options: Options) -> bool:
    if truth.values.ndim > 1 or options.task not in (None, *LABEL_SET_TASKS):
        return False
    if options.tags is not None or truth.names is None:
        return options.tags is not None
    return are_written_lists(truth.names[:1000].tolist())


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


def _categories(source: ArrayLike) -> tuple[str, ...]:
    """In the order that the user gave them, if any."""
    dtype: ArrayLike = getattr(source, "dtype", None)
    return tuple(map(str, dtype.categories)) if type(dtype).__name__ in ("CategoricalDtype", "Enum") else ()


def category_order(source: ArrayLike) -> tuple[str, ...]:
    return _categories(source) if getattr(getattr(source, "dtype", None), "ordered", True) else ()


def _column_names(source: ArrayLike) -> tuple[str, ...] | None:
    names = column_names(source)
    return None if names == list(range(len(names))) else tuple(map(str, names))


def _warn_if_misaligned(sources: dict[Key, list[ArrayLike]], schema: Schema) -> None:
    indexed = [(key, parts[0]) for key, parts in sources.items() if hasattr(parts[0], "iloc")]
    for key, source in indexed[1:]:
        if indexes_differ(indexed[0][1], source):
            first, title = schema.titles[indexed[0][0]], schema.titles[key]
            warn(f"The pandas indexes of {first} and {title} differ, and rows pair up by position. Align them first.")
