"""Class labels: one per row, or a table of indicators."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import EXACT_IN_FLOAT, Column
from tallymark.inputs.containers import is_sparse, read_column
from tallymark.inputs.encoding import factorize
from tallymark.inputs.numbers import at_most_a_table, extent, refuse_missing, require_finite
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message, Text, joined

PLAIN = frozenset(map(np.dtype, ("i8", "i4", "i2", "i1", "u1", "?")))
INT64_MAX = 2**63 - 1
THE_LABELS = Message("The labels", "标签")
THE_DATA = Message("the data", "数据")


def as_labels(values: ArrayLike, name: Text) -> Column:
    """Labels as a vector, or indicators as a dense or CSR table. Fractions and NaN are found when they are counted."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype in PLAIN and values.flags.aligned:
        return Column(values)
    if is_sparse(values) and values.ndim == 2 and values.shape[1] > 1:
        return Column(_as_csr(values, name))
    column = read_column(values, name)
    if column.missing is not None:
        refuse_missing(column.missing, name)
    column = Column(at_most_a_table(column.values, name), column.names)
    if column.values.ndim == 2 and column.names is not None:
        raise not_indicators(name)
    return signed(column)


def signed(column: Column) -> Column:
    """Primitives compare labels as int64, so uint64 is viewed as that or, where it does not fit, encoded."""
    values = column.values
    if values.dtype != np.uint64:
        return column
    if values.ndim == 1 and values.size and values.max() > INT64_MAX:
        return Column(*factorize(values), column.missing)
    return column._replace(values=values.view(np.int64))


def _as_csr(matrix: ArrayLike, name: Text) -> ArrayLike:
    matrix = matrix.tocsr()
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    if not (matrix.data == 1).all():
        raise not_indicators(name)
    return matrix


def not_indicators(name: Text) -> InputError:
    return InputError(
        "{name} is a table, so it must hold 0/1 indicators with one column per label, but it holds other values. "
        "For one class per row, pass a vector (such as argmax over the scores).",
        "{name} 是二维表，因此只能包含 0/1 标记，每个标签占一列，但其中有其他值。"
        "如果每行只有一个类别，请传入一维数组（例如对分数取 argmax）。",
        name=name,
    )


def as_indicators(table: ArrayLike, name: Text) -> Array:
    """A dense boolean table. Both 0 and -1 mean absent."""
    if is_sparse(table):
        return table.astype(bool).toarray()
    present, absent = np.equal(table, True), np.equal(table, False)
    if not (present | absent).all() and not (present | absent | (table == -1)).all():
        require_finite(table, name)
        raise not_indicators(name)
    return present


def require_whole(values: Array, name: Text) -> None:
    if values.dtype.kind == "f":
        require_finite(values, name)
        if (fractional := values != np.floor(values)).any():
            raise InputError(
                "{name} holds continuous values, such as {example:g}, where class labels are needed. "
                "Apply a cut-off to turn scores into labels, or use a metric for scores or for regression.",
                "{name} 含有连续值（如 {example:g}），但这里需要类别标签。"
                "请先用阈值把分数转为标签，或改用适用于分数或回归的指标。",
                name=name,
                example=values[fractional][0],
            )


def is_text(labels: Array) -> bool:
    return labels.dtype.kind == "U" or (labels.dtype.kind == "O" and len(labels) > 0 and isinstance(labels[0], str))


def unite(vocabularies: list[Array], *names: Text) -> tuple[Array, list[Array]]:
    """The sorted union of some label sets, and where each set's labels are in it. `names` are for messages."""
    first = vocabularies[0]
    if all(other.dtype == first.dtype and np.array_equal(other, first) for other in vocabularies[1:]):
        return first, [np.arange(len(first))] * len(vocabularies)
    filled = [labels for labels in vocabularies if len(labels)] or [first]
    if len({is_text(labels) for labels in filled}) > 1:
        text = next(labels for labels in filled if is_text(labels))
        other = next(labels for labels in filled if not is_text(labels))
        raise InputError(
            "{names} mix text ({text}) with numbers ({numbers}). Convert to one type.",
            "{names} 中既有文本（{text}）又有数字（{numbers}）。请转换为同一种类型。",
            names=joined(dict.fromkeys(names), " and ", " 和 ") if names else THE_LABELS,
            text=listed(text, 3),
            numbers=listed(other, 3),
        )
    if np.result_type(*filled).kind == "f" and max(np.abs(labels).max(initial=0) for labels in filled) > EXACT_IN_FLOAT:
        filled = [labels.astype(object) for labels in filled]  # Python compares big integers with floats exactly.
    union, places = np.unique(np.concatenate(filled), return_inverse=True)
    return union, np.split(places, np.cumsum([len(labels) for labels in vocabularies])[:-1])


def encoded(column: Column, name: Text) -> tuple[Array, Array]:
    """The labels as codes, and the vocabulary that they index."""
    if column.names is not None:
        return column.values, column.names
    codes, names = factorize(column.values)
    if names.dtype.kind == "f" and not (np.isfinite(names).all() and (names == np.floor(names)).all()):
        require_whole(column.values, name)
    return codes, names


def share_vocabulary(columns: list[Column], names: Sequence[Text]) -> tuple[list[Array], Array]:
    """Each column as codes into one sorted vocabulary."""
    encodings = [encoded(column, name) for column, name in zip(columns, names, strict=True)]
    vocabulary, places = unite([own_vocabulary for _, own_vocabulary in encodings], *names)
    codes = [
        own_codes if len(place) == len(vocabulary) else place.astype(np.int32).take(own_codes)
        for (own_codes, _), place in zip(encodings, places, strict=True)
    ]
    return codes, vocabulary


def label_list(labels: ArrayLike, name: Text = "labels") -> Array:
    """The `labels` option as an array, in the order given."""
    column = as_labels(labels, name)
    if column.values.ndim != 1:
        raise InputError(
            "{name} has shape {shape}. Pass a flat list of labels.",
            "{name} 的形状是 {shape}。请传入一维的标签列表。",
            name=name,
            shape=column.values.shape,
        )
    return column.decoded()


def distinct_labels(labels: ArrayLike) -> Array:
    """The `labels` option of a function, in which one given twice would count twice."""
    given = label_list(labels)
    if len(set(each := given.tolist())) < len(each):
        repeated = [label for label, count in Counter(each).items() if count > 1]
        raise ValueError(f"labels has {listed(repeated)} more than once. List each once.")
    return given


def positions(wanted: Array, present: Array, name: Text = "labels") -> Array:
    """Where each wanted label is among the sorted labels that are present, or -1."""
    distinct, repeats = np.unique(wanted, return_inverse=True)
    union, (of_wanted, of_present) = unite([distinct, present], name, THE_DATA)
    lookup = np.full(len(union), -1)
    lookup[of_present] = np.arange(len(present))
    return lookup[of_wanted][repeats]


def whole_extent(values: Array, name: Text) -> tuple[int, int]:
    """The range of numeric labels. Fractions in between are found when they are counted."""
    low, high = extent(values, name)
    if low != int(low) or high != int(high):
        require_whole(values, name)
    return int(low), int(high)


def is_label(column: Column, label: object) -> Array:
    """Which rows hold `label`."""
    if column.names is not None:
        names = column.names.tolist()
        return column.values == (names.index(label) if label in names else -1)
    return np.zeros(len(column.values), bool) if isinstance(label, str) else column.values == label


def class_codes(column: Column, classes: Array) -> Array:
    """Each row's place among sorted `classes`, which must include every label of the column."""
    if column.names is None and classes.dtype.kind != "O" and (classes[0], classes[-1]) == (0, len(classes) - 1):
        return column.values
    if len(classes) == 2:
        return is_label(column, classes.tolist()[1])
    codes, names = encoded(column, "y_true")
    return positions(names, classes).astype(np.int32).take(codes)
