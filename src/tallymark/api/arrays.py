"""Read selected columns from arrays and frames in memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tallymark.analysis.class_names import order_by_name
from tallymark.analysis.cleaning import Cleaned
from tallymark.analysis.limits import MOST_CLASSES, MOST_SLICES, check_classes, check_slices
from tallymark.analysis.options import Options
from tallymark.analysis.plan import make_plan
from tallymark.analysis.shape import Shape
from tallymark.analysis.study import Study, nothing_left, study_of_rows
from tallymark.analysis.survey import Survey
from tallymark.api.arguments import Arguments, Named, Selection, column_names, inferred, select, title_of
from tallymark.inputs.column import Column
from tallymark.inputs.complaints import OptionError, warn
from tallymark.inputs.containers import is_sparse, read_columns
from tallymark.inputs.numbers import at_most_a_table, indexes_differ, numbers_of, same_length
from tallymark.inputs.rows import CLUSTER, TRUTH, Key, Rows

NUMERIC_ROLES = ("score", "class_scores", "weight", "amount")
TABLE_ROLES = ("truth", "pred", "class_scores")
GLANCE = 64
Getter = Callable[[str], Any]


def frame_columns(data: Any) -> tuple[list[str], Getter]:
    """A frame's column names, and how to get a column as its own library holds it."""
    if isinstance(data, Mapping):
        names = {str(name): name for name in data}
        return list(names), lambda name: data[names[name]]
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        raise OptionError(f"data= must be a path, a frame or a dict of columns, but is {type(data).__name__}.")
    names = {str(name): name for name in frame.columns}
    return list(names), lambda name: frame.get_column(names[name]).to_native()


def select_in_memory(given: Arguments, data: Any) -> tuple[Selection, Getter | None, list[str]]:
    """The selection, how to get named columns, and notes on what was inferred."""
    if data is None:
        return select(given, None), None, []
    columns, get = frame_columns(data)
    given, notes = inferred(given, columns, "the data")
    return select(given, columns), get, notes


def read_rows(selection: Selection, get: Callable[[Key, str], Any] | None) -> tuple[Rows, Shape]:
    columns: dict[Key, Column] = {}
    shape = Shape({}, {}, {})
    for key, source in selection.items():
        title = title_of(key, source)
        if get is not None and isinstance(source, Named):
            parts, names = [get(key, name) for name in source], tuple(source) if source[1:] else None
        else:
            parts, names = [source.toarray() if is_sparse(source) else source], None
        _refuse_id_text(key, parts[0], title)
        column = read_columns(parts, title)
        if column.values.ndim > 1:
            key, column = _as_table(key, column, title, TRUTH in shape.widths)
            if column.values.ndim > 1:
                shape.widths[key] = column.values.shape[1]
                if names := names or _column_names(source):
                    column = _in_order_of_truth(column, names, shape)
                    shape.column_names[key] = names
        if key[0] == "by":
            column = _with_nan_missing(column)
            if order := _category_order(parts[0]):
                shape = shape._replace(slice_orders=(*shape.slice_orders, (key[1], order)))
        if key[0] in NUMERIC_ROLES:
            values = numbers_of(column, title)
            column = Column(values.astype(np.float64, copy=False) if key[1] == "" else values, None, column.missing)
        if columns and len(column.values) != len(columns[TRUTH].values):
            same_length(columns[TRUTH].values, shape.titles[TRUTH], column.values, title)
        columns[key], shape.titles[key] = column, title
    _warn_if_misaligned(selection, shape)
    if CLUSTER in selection:
        source = selection[CLUSTER]
        shape = shape._replace(
            cluster_name=source[0] if isinstance(source, Named) else str(getattr(source, "name", None) or "cluster")
        )
    return Rows(columns), shape


def _refuse_id_text(key: Key, source: Any, title: str) -> None:
    """Encoding millions of distinct strings takes seconds, so a look at the first rows comes before it."""
    limit = {"truth": MOST_CLASSES, "pred": MOST_CLASSES, "by": MOST_SLICES}.get(key[0])
    is_vector = isinstance(source, list) or len(getattr(source, "shape", ())) == 1
    if limit is None or not is_vector or len(source) < 2 * limit:
        return
    rows = getattr(source, "iloc", source)
    glance = list(rows[:GLANCE])
    if not all(isinstance(value, str) for value in glance) or len(set(glance)) < 0.9 * GLANCE:
        return
    distinct = len(set(rows[: limit + limit // 4]))
    if key[0] == "by":
        check_slices(distinct, key[1])
    else:
        check_classes(distinct, title)


def _as_table(key: Key, column: Column, title: str, truth_is_table: bool) -> tuple[Key, Column]:
    missing = None if column.missing is None else at_most_a_table(column.missing, title)
    column = Column(at_most_a_table(column.values, title), column.names, missing)
    if column.values.ndim == 1 or (key[0] in TABLE_ROLES and column.values.shape[1]):
        return key, column
    if key[0] == "score" and truth_is_table:
        return ("class_scores", key[1]), column
    advice = (
        "Pass a dict for several models, or class_scores= for a column per class." if key[0] == "score" else "Pass one."
    )
    raise ValueError(f"{title} has {column.values.shape[1]} columns. {advice}")


def _in_order_of_truth(table: Column, names: tuple[str, ...], shape: Shape) -> Column:
    """Labels or outputs that have the truth's names are matched by name."""
    order = order_by_name(shape.column_names[TRUTH], names) if TRUTH in shape.column_names else None
    return table if order is None or order == sorted(order) else table.take((slice(None), order))


def _with_nan_missing(column: Column) -> Column:
    if column.values.dtype.kind != "f" or not (gaps := np.isnan(column.values)).any():
        return column
    return Column(np.where(gaps, 0, column.values), None, gaps if column.missing is None else gaps | column.missing)


def _category_order(source: Any) -> tuple[str, ...]:
    dtype: Any = getattr(source, "dtype", None)
    is_ordered = getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"
    return tuple(map(str, dtype.categories)) if is_ordered else ()


def _column_names(source: Any) -> tuple[str, ...] | None:
    names = column_names(source)
    return None if names == list(range(len(names))) else tuple(map(str, names))


def _warn_if_misaligned(selection: Selection, shape: Shape) -> None:
    if hasattr(truth := selection[TRUTH], "iloc"):
        for key, source in selection.items():
            if indexes_differ(truth, source):
                title = title_of(key, source)
                warn(f"The pandas indexes of truth and {title} differ, and rows pair up by position. Align them first.")


def study_in_memory(batch: Cleaned, shape: Shape, options: Options) -> Study:
    if not len(batch.kept):
        raise nothing_left(batch.losses)
    survey = Survey.of(batch.kept, shape.titles, options)
    return study_of_rows(batch, shape, survey, make_plan(survey, shape, options), options)
