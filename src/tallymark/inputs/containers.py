"""Read any container as a NumPy array, without importing the library that made it.

Text is encoded where it lives (categorical codes, Arrow dictionaries), so it never becomes Python strings.
"""

from __future__ import annotations

import array
import collections
import functools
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


def library_of(values: Any) -> str:
    """The top-level package of a container's class, or of the class that it extends."""
    kind: Any = type(values)
    return _library_of_class(kind)


@functools.lru_cache(maxsize=256)
def _library_of_class(kind: type) -> str:
    libraries = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((library for library in libraries if library in _READERS), "")


def is_sparse(values: Any) -> bool:
    return hasattr(type(values), "tocsr")


def read_column(values: Any, name: str) -> Column:
    """Read a vector or a table. `name` is the argument, for messages."""
    if type(values) is np.ndarray:
        return _from_numpy(values, name)
    if isinstance(values, Column):
        return values
    if isinstance(values, list | tuple):
        return _from_list(values, name)
    if reader := _READERS.get(library_of(values)):
        return reader(values, name)
    if is_sparse(values):
        raise OptionError(f"{name} is a sparse matrix, which this metric does not take. Pass {name}.toarray().")
    if isinstance(values, str | bytes) or not (hasattr(values, "__array__") or isinstance(values, Sequence)):
        raise OptionError(f"{name} must be an array or a list, but is {type(values).__name__}. Pass one value per row.")
    return _from_numpy(np.asarray(values), name)


def _from_numpy(values: Array, name: str) -> Column:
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
        return _coded(codes.reshape(values.shape), names.view(values.dtype), name)
    if kind == "U" and values.size > SHORT_TEXT and values.itemsize:
        codes, names = factorize(values.ravel())
        return Column(codes.reshape(values.shape), names.astype(object))
    if kind in "OUT":
        column = _from_objects(values.ravel().tolist(), name)
        missing = None if column.missing is None else column.missing.reshape(values.shape)
        return Column(column.values.reshape(values.shape), column.names, missing)
    if kind == "S":
        raise OptionError(f"{name} holds bytes. Decode them to text first, as with .astype(str).")
    raise ValueError(f"{name} has dtype {values.dtype}. Pass real numbers, booleans or text.")


def _from_list(values: Any, name: str) -> Column:
    first = type(values[0]) if values else None
    if first is str:
        return _from_objects(values, name)
    try:  # Both are several times faster than np.asarray, and refuse a list that holds anything else.
        if first is int:
            return Column(np.frombuffer(bytes(values), np.uint8).astype(np.int64))
        if first is float and not _may_be_rounded(floats := np.frombuffer(array.array("d", values))):
            return Column(floats)
    except (TypeError, ValueError, OverflowError):
        pass
    try:
        converted = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length. {_INDICATOR_ADVICE}") from None
    turned_to_text = converted.dtype.kind == "U"
    rounded = converted.dtype.kind == "f" and _may_be_rounded(converted)
    return _from_numpy(np.array(values, dtype=object) if turned_to_text or rounded else converted, name)


def _may_be_rounded(floats: Array) -> bool:
    """Whether these could have been integers that float64 does not hold."""
    return floats.dtype == np.float64 and floats.size > 0 and max(floats.max(), -floats.min()) >= EXACT_IN_FLOAT


_INDICATOR_ADVICE = "Give several labels per row as a 0/1 table with one column per label."


def _from_objects(values: Sequence[Any], name: str) -> Column:
    code_of: dict[Any, int] = collections.defaultdict(itertools.count().__next__)
    try:
        codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
    except TypeError:
        raise ValueError(f"{name} holds lists or other containers. {_INDICATOR_ADVICE}") from None
    return _coded(codes, list(code_of), name)


def _coded(codes: Array, names: Any, name: str, missing: Array | None = None) -> Column:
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


def read_columns(columns: list[Any], name: str) -> Column:
    """Columns side by side. A single one stays a vector."""
    read = [read_column(column, name) for column in columns]
    if not read:
        raise ValueError(f"{name} has no columns. Pass at least one.")
    if len(read) == 1:
        return read[0]
    gaps = [np.zeros(len(column.values), bool) if column.missing is None else column.missing for column in read]
    stacked = np.stack([column.decoded() for column in read]).T
    if any(column.values.dtype != stacked.dtype for column in read) and _may_be_rounded(stacked):
        stacked = np.stack([column.decoded().astype(object) for column in read]).T
    table = _from_numpy(stacked, name)
    return table._replace(missing=np.stack(gaps).T) if np.any(gaps) else table


def _from_pandas(values: Any, name: str) -> Column:
    if values.ndim == 2:
        if len(dtypes := set(values.dtypes)) == 1 and isinstance(dtypes.pop(), np.dtype):
            return _from_numpy(values.to_numpy(), name)
        return read_columns([column for _, column in values.items()], name)
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return _from_numpy(np.asarray(getattr(values, "values", values)), name)
    extension = getattr(values, "array", values)
    if hasattr(dtype, "pyarrow_dtype") or getattr(dtype, "storage", None) == "pyarrow":
        return _from_arrow(extension.__arrow_array__(), name)
    if dtype.name == "category":
        gaps = extension.codes < 0
        return _coded(extension.codes, dtype.categories.tolist(), name, gaps if gaps.any() else None)
    if dtype.kind in "iufb" and hasattr(dtype, "numpy_dtype"):
        if (gaps := extension.isna()).any():
            return Column(extension.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), None, gaps)
        return Column(extension.to_numpy(dtype.numpy_dtype))
    return _from_numpy(np.asarray(extension), name)


def _from_polars(values: Any, name: str) -> Column:
    import polars as pl

    if isinstance(values, pl.DataFrame):
        return read_columns(values.get_columns(), name)
    if not isinstance(values, pl.Series):
        raise OptionError(f"{name} is a Polars {type(values).__name__}. Collect it and pass a Series.")
    dtype = values.dtype
    missing = values.is_null().to_numpy() if values.has_nulls() else None
    if missing is None and (dtype.is_float() or isinstance(dtype, pl.Int64 | pl.Int32 | pl.Int8 | pl.Boolean)):
        return _from_numpy(values.to_numpy(), name)
    if dtype == pl.String and len(values) <= SHORT_TEXT:
        return _from_objects(values.to_list(), name)
    if dtype == pl.String:
        values = values.cast(pl.Enum(values.unique().drop_nulls().sort()))
    if values.dtype == pl.Enum:
        return _coded(values.to_physical().fill_null(0).to_numpy(), values.dtype.categories.to_list(), name, missing)
    if dtype == pl.Categorical:  # Its codes index a table that other columns share.
        used = values.unique().drop_nulls()
        names = dict(zip(used.to_physical(), used, strict=True))
        codes = values.to_physical().fill_null(0).to_numpy()
        return _coded(codes, [names.get(code) for code in range(max(names, default=0) + 1)], name, missing)
    if dtype == pl.Datetime:
        values = values.dt.replace_time_zone(None)  # NumPy would get UTC, and so another date.
    if dtype in (pl.List, pl.Int128, pl.UInt128):
        return _from_list(values.to_list(), name)
    if missing is not None and (dtype.is_numeric() or dtype == pl.Boolean):
        return _from_numpy(values.fill_null(strategy="zero").to_numpy(), name)._replace(missing=missing)
    return _from_numpy(values.to_numpy(), name)


def _from_arrow(values: Any, name: str) -> Column:
    import pyarrow as pa

    if isinstance(values, pa.Table | pa.RecordBatch):
        return read_columns(values.columns, name)
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        raise OptionError(f"{name} is an Arrow {type(values).__name__}. Pass an array or a table.")
    kind = values.type
    if pa.types.is_nested(getattr(kind, "storage_type", kind)):
        return _from_list(values.to_pylist(), name)
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    missing = np.asarray(values.is_null()) if values.null_count else None
    if pa.types.is_null(kind):
        return Column(np.zeros(len(values)), None, missing)
    if is_number:
        filled = values if missing is None else values.fill_null(pa.scalar(0).cast(kind))
        return _from_numpy(np.asarray(filled), name)._replace(missing=missing)
    encoded = values.dictionary_encode()
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.unify_dictionaries().combine_chunks()
    codes = encoded.indices if missing is None else encoded.indices.fill_null(0)
    names = encoded.dictionary.to_pylist()
    if pa.types.is_dictionary(kind) and len(set(names)) < len(names):  # Arrow allows a dictionary to repeat itself.
        return _from_list(values.to_pylist(), name)
    return _coded(np.asarray(codes), names, name, missing)


def _from_torch(values: Any, name: str) -> Column:
    values = values.detach()
    narrow = values.is_floating_point() and values.element_size() < 4  # NumPy has no bfloat16.
    return _from_numpy((values.float() if narrow else values).numpy(), name)


def _from_numpy_subclass(values: Any, name: str) -> Column:
    column = _from_numpy(np.asarray(values), name)
    mask: Any = getattr(values, "mask", np.False_)
    return column._replace(missing=mask) if mask.any() else column


_READERS = {
    "numpy": _from_numpy_subclass,
    "pandas": _from_pandas,
    "polars": _from_polars,
    "pyarrow": _from_arrow,
    "torch": _from_torch,
}
