"""A column of numbers or of coded labels, and how NumPy arrays and Python lists become one."""

from __future__ import annotations

import array
import collections
import itertools
from collections.abc import Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.encoding import factorize
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, OptionError, listed
from tallymark.messages.message import Message, Text

NATIVE = frozenset(map(np.dtype, ("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "?")))
EXACT_IN_FLOAT = 2**53
SHORT_TEXT = 4096  # below this, a dict is the quickest way to encode text


class Column(NamedTuple):
    """Numbers as they are, or codes into sorted `names`. NaN stays in `values`; other gaps are in `missing`."""

    values: Array
    names: Array | None = None
    missing: Array | None = None

    def decoded(self) -> Array:
        return self.values if self.names is None else self.names[self.values]

    def take(self, rows: slice | Array | tuple[slice, Sequence[int]]) -> Column:
        missing = None if self.missing is None else self.missing[rows]
        return Column(self.values[rows], self.names, missing if missing is not None and missing.any() else None)


def from_numpy(values: Array, name: Text) -> Column:
    if values.ndim == 0:
        raise OptionError(
            "{name} is the single value {value}. Pass one value per row.",
            "{name} 只是单个值 {value}。请为每一行传入一个值。",
            name=name,
            value=repr(values.item()),
        )
    if values.dtype in NATIVE and values.flags.aligned:
        return Column(values)
    kind = values.dtype.kind
    if kind in "iubf":
        size = min(max(values.itemsize, 4), 8) if kind == "f" else values.itemsize
        return Column(values.astype(f"{kind}{size}"))
    if values.dtype.name == "bfloat16":
        return Column(values.astype(np.float32))
    if kind in "Mm":
        codes, names = factorize(values.view(np.int64).ravel())
        return coded(codes.reshape(values.shape), names.view(values.dtype), name)
    if kind == "U" and values.size > SHORT_TEXT and values.itemsize:
        codes, names = factorize(values.ravel())
        return Column(codes.reshape(values.shape), names.astype(object))
    if kind in "OUT":
        column = from_objects(values.ravel().tolist(), name)
        missing = None if column.missing is None else column.missing.reshape(values.shape)
        return Column(column.values.reshape(values.shape), column.names, missing)
    if kind == "S":
        raise OptionError(
            "{name} holds bytes. Decode them to text first, as with .astype(str).",
            "{name} 含有字节串。请先解码为文本，例如使用 .astype(str)。",
            name=name,
        )
    raise InputError(
        "{name} has dtype {dtype}. Pass real numbers, booleans or text.",
        "{name} 的数据类型是 {dtype}。请传入实数、布尔值或文本。",
        name=name,
        dtype=str(values.dtype),
    )


def from_list(values: ArrayLike, name: Text) -> Column:
    first = type(values[0]) if values else None
    if first is str:
        return from_objects(values, name)
    try:  # Both are several times faster than np.asarray, and refuse a list that holds anything else.
        if first is int:
            return Column(np.frombuffer(bytes(values), np.uint8).astype(np.int64))
        if first is float and not may_be_rounded(floats := np.frombuffer(array.array("d", values))):
            return Column(floats)
    except (TypeError, ValueError, OverflowError):
        pass
    try:
        converted = np.asarray(values)
    except ValueError:
        raise InputError(
            "The rows of {name} differ in length. {advice}",
            "各行长度不一致（{name}）。{advice}",
            name=name,
            advice=_INDICATOR_ADVICE,
        ) from None
    turned_to_text = converted.dtype.kind == "U"
    rounded = converted.dtype.kind == "f" and may_be_rounded(converted)
    return from_numpy(np.array(values, dtype=object) if turned_to_text or rounded else converted, name)


def may_be_rounded(floats: Array) -> bool:
    """Whether these could have been integers that float64 does not hold."""
    return floats.dtype == np.float64 and floats.size > 0 and max(floats.max(), -floats.min()) >= EXACT_IN_FLOAT


_INDICATOR_ADVICE = Message(
    "Give several labels per row as a 0/1 table with one column per label.",
    "如果每行有多个标签，请传入 0/1 表，每个标签占一列。",
)


def from_objects(values: Sequence[object], name: Text) -> Column:
    code_of: dict[object, int] = collections.defaultdict(itertools.count().__next__)
    try:
        codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
    except TypeError:
        raise InputError(
            "{name} holds lists or other containers. {advice}",
            "{name} 含有列表或其他容器。{advice}",
            name=name,
            advice=_INDICATOR_ADVICE,
        ) from None
    return coded(codes, list(code_of), name)


def coded(codes: Array, names: list[Any] | Array, name: Text, missing: Array | None = None) -> Column:
    """Sort a vocabulary and take the missing markers out of it. Rows in `missing` may hold any code."""
    if missing is not None:
        codes = np.where(missing, 0, codes)
    lookup = np.zeros(max(len(names), 1), np.int32)
    if set(map(type, names)) == {str}:  # Python sorts text several times faster than NumPy sorts objects.
        order = sorted(range(len(names)), key=names.__getitem__)
        vocabulary, lookup[order] = np.array(names, dtype=object)[order], np.arange(len(names))
    else:
        absent = np.array([_is_missing(label) for label in names], dtype=bool)
        present = [label for label, gap in zip(names, absent, strict=True) if not gap]
        vocabulary, lookup[np.flatnonzero(~absent)] = np.unique(_as_vocabulary(present, name), return_inverse=True)
        if absent.any() and (marked := absent[codes]).any():
            missing = marked if missing is None else missing | marked
    if vocabulary.dtype in NATIVE:
        return Column((vocabulary[lookup] if len(vocabulary) else lookup).take(codes), None, missing)
    in_order = np.array_equal(lookup, np.arange(len(lookup)))
    return Column(codes if in_order else lookup.take(codes), vocabulary, missing)


def _is_missing(value: object) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _as_vocabulary(labels: list[Any], name: Text) -> Array:
    text = [label for label in labels if isinstance(label, str)]
    if text and len(text) < len(labels):
        others = [label for label in labels if not isinstance(label, str)]
        raise OptionError(
            "{name} mixes text ({text}) with {others}. Convert it to one type.",
            "{name} 中既有文本（{text}）又有 {others}。请转换为同一种类型。",
            name=name,
            text=listed(text, 3),
            others=listed(others, 3),
        )
    if any(isinstance(label, bytes) for label in labels):
        raise OptionError(
            "{name} holds bytes. Decode them to text first.", "{name} 含有字节串。请先解码为文本。", name=name
        )
    if any(isinstance(label, tuple | frozenset | complex) for label in labels):
        raise InputError(
            "{name} holds {examples}, which cannot be labels or numbers. {advice}",
            "{name} 含有 {examples}，不能作为标签或数字。{advice}",
            name=name,
            examples=listed(labels, 2),
            advice=_INDICATOR_ADVICE,
        )
    if not all(isinstance(label, Number | np.bool_) and not isinstance(label, np.timedelta64) for label in labels):
        return np.array([str.__str__(label) for label in text] or labels, dtype=object)
    numbers = np.array(labels)
    if numbers.dtype.kind in "iub":
        return numbers
    if not any(isinstance(label, int | np.integer) and abs(int(label)) > EXACT_IN_FLOAT for label in labels):
        return np.array(labels, np.float64)
    if not all(label % 1 == 0 for label in labels):
        raise InputError(
            "{name} mixes fractions with integers beyond 2**53, which floats would round. Use one type.",
            "{name} 中既有小数又有超过 2**53 的整数，转为浮点数会丢失精度。请使用同一种类型。",
            name=name,
        )
    whole = [int(label) for label in labels]
    return np.array(whole, np.int64 if -(2**63) <= min(whole) <= max(whole) < 2**63 else object)
