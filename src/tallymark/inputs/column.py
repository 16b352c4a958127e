"""A column of numbers or of coded labels, and how NumPy arrays and Python lists become one."""

from __future__ import annotations

import array
import collections
import itertools
from collections.abc import Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from tallymark.inputs.complaints import OptionError, listed
from tallymark.inputs.encoding import factorize
from tallymark.kernels.compiling import Array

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

    def take(self, rows: Any) -> Column:
        missing = None if self.missing is None else self.missing[rows]
        return Column(self.values[rows], self.names, missing if missing is not None and missing.any() else None)


def from_numpy(values: Array, name: str) -> Column:
    if values.ndim == 0:
        raise OptionError(f"{name} is the single value {values.item()!r}. Pass one value per row.")
    if values.dtype in NATIVE and values.flags.aligned:
        return Column(values)
    kind = values.dtype.kind
    if kind in "iubf":
        size = min(max(values.itemsize, 4), 8) if kind == "f" else values.itemsize
        return Column(values.astype(f"{kind}{size}"))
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
        raise OptionError(f"{name} holds bytes. Decode them to text first, as with .astype(str).")
    raise ValueError(f"{name} has dtype {values.dtype}. Pass real numbers, booleans or text.")


def from_list(values: Any, name: str) -> Column:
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
        raise ValueError(f"The rows of {name} differ in length. {_INDICATOR_ADVICE}") from None
    turned_to_text = converted.dtype.kind == "U"
    rounded = converted.dtype.kind == "f" and may_be_rounded(converted)
    return from_numpy(np.array(values, dtype=object) if turned_to_text or rounded else converted, name)


def may_be_rounded(floats: Array) -> bool:
    """Whether these could have been integers that float64 does not hold."""
    return floats.dtype == np.float64 and floats.size > 0 and max(floats.max(), -floats.min()) >= EXACT_IN_FLOAT


_INDICATOR_ADVICE = "Give several labels per row as a 0/1 table with one column per label."


def from_objects(values: Sequence[Any], name: str) -> Column:
    code_of: dict[Any, int] = collections.defaultdict(itertools.count().__next__)
    try:
        codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
    except TypeError:
        raise ValueError(f"{name} holds lists or other containers. {_INDICATOR_ADVICE}") from None
    return coded(codes, list(code_of), name)


def coded(codes: Array, names: Any, name: str, missing: Array | None = None) -> Column:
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


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _as_vocabulary(labels: list[Any], name: str) -> Array:
    text = [label for label in labels if isinstance(label, str)]
    if text and len(text) < len(labels):
        others = [label for label in labels if not isinstance(label, str)]
        raise OptionError(f"{name} mixes text ({listed(text, 3)}) with {listed(others, 3)}. Convert it to one type.")
    if any(isinstance(label, bytes) for label in labels):
        raise OptionError(f"{name} holds bytes. Decode them to text first.")
    if any(isinstance(label, tuple | frozenset | complex) for label in labels):
        raise ValueError(f"{name} holds {listed(labels, 2)}, which cannot be labels or numbers. {_INDICATOR_ADVICE}")
    if not all(isinstance(label, Number | np.bool_) and not isinstance(label, np.timedelta64) for label in labels):
        return np.array([str.__str__(label) for label in text] or labels, dtype=object)
    numbers = np.array(labels)
    if numbers.dtype.kind in "iub":
        return numbers
    if not any(isinstance(label, int | np.integer) and abs(int(label)) > EXACT_IN_FLOAT for label in labels):
        return np.array(labels, np.float64)
    if not all(label % 1 == 0 for label in labels):
        raise ValueError(f"{name} mixes fractions with integers beyond 2**53, which floats would round. Use one type.")
    whole = [int(label) for label in labels]
    return np.array(whole, np.int64 if -(2**63) <= min(whole) <= max(whole) < 2**63 else object)
