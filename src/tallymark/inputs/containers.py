"""Read any container as a NumPy array, without importing the library that made it.

Text is encoded where it lives (categorical codes, Arrow dictionaries), so it never becomes Python strings.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import SHORT_TEXT, Column, coded, from_list, from_numpy, from_objects, may_be_rounded
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError, OptionError
from tallymark.messages.message import Text


def library_of(values: object) -> str:
    """The top-level package of a container's class, or of the class that it extends."""
    kind: type = type(values)
    return _library_of_class(kind)


@functools.lru_cache(maxsize=256)
def _library_of_class(kind: type) -> str:
    libraries = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((library for library in libraries if library in _READERS), "")


def is_sparse(values: object) -> bool:
    return hasattr(type(values), "tocsr")


def read_column(values: ArrayLike, name: Text) -> Column:
    """Read a vector or a table. `name` is the argument, for messages."""
    if type(values) is np.ndarray:
        return from_numpy(values, name)
    if isinstance(values, Column):
        return values
    if isinstance(values, list | tuple):
        return from_list(values, name)
    if reader := _READERS.get(library_of(values)):
        return reader(values, name)
    if is_sparse(values):
        raise OptionError(
            "{name} is a sparse matrix, which this metric does not take. Pass {name}.toarray().",
            "{name} 是稀疏矩阵，该指标不支持。请传入 {name}.toarray()。",
            name=name,
        )
    if isinstance(values, str | bytes) or not (hasattr(values, "__array__") or isinstance(values, Sequence)):
        raise OptionError(
            "{name} must be an array or a list, but is {kind}. Pass one value per row.",
            "{name} 必须是数组或列表，实际却是 {kind}。请为每一行传入一个值。",
            name=name,
            kind=type(values).__name__,
        )
    return from_numpy(np.asarray(values), name)


def read_columns(columns: Sequence[ArrayLike], name: Text) -> Column:
    """Columns side by side. A single one stays a vector."""
    read = [read_column(column, name) for column in columns]
    if not read:
        raise InputError("{name} has no columns. Pass at least one.", "{name} 没有任何列。请至少传入一列。", name=name)
    if len(read) == 1:
        return read[0]
    gaps = [np.zeros(len(column.values), bool) if column.missing is None else column.missing for column in read]
    stacked = np.stack([column.decoded() for column in read]).T
    if any(column.values.dtype != stacked.dtype for column in read) and may_be_rounded(stacked):
        stacked = np.stack([column.decoded().astype(object) for column in read]).T
    table = from_numpy(stacked, name)
    return table._replace(missing=np.stack(gaps).T) if np.any(gaps) else table


def _from_pandas(values: ArrayLike, name: Text) -> Column:
    if values.ndim == 2:
        if len(dtypes := set(values.dtypes)) == 1 and isinstance(dtypes.pop(), np.dtype):
            return from_numpy(values.to_numpy(), name)
        return read_columns([column for _, column in values.items()], name)
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return from_numpy(np.asarray(getattr(values, "values", values)), name)
    extension: ArrayLike = getattr(values, "array", values)
    if hasattr(dtype, "pyarrow_dtype") or getattr(dtype, "storage", None) == "pyarrow":
        return _from_arrow(extension.__arrow_array__(), name)
    if dtype.name == "category":
        gaps = extension.codes < 0
        return coded(extension.codes, dtype.categories.tolist(), name, gaps if gaps.any() else None)
    if dtype.kind in "iufb" and hasattr(dtype, "numpy_dtype"):
        if (gaps := extension.isna()).any():
            return Column(extension.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), None, gaps)
        return Column(extension.to_numpy(dtype.numpy_dtype))
    return from_numpy(np.asarray(extension), name)


def _from_polars(values: ArrayLike, name: Text) -> Column:
    import polars as pl

    if isinstance(values, pl.DataFrame):
        return read_columns(values.get_columns(), name)
    if not isinstance(values, pl.Series):
        raise OptionError(
            "{name} is a Polars {kind}. Collect it and pass a Series.",
            "{name} 是 Polars 的 {kind}。请先调用 collect()，再传入 Series。",
            name=name,
            kind=type(values).__name__,
        )
    dtype = values.dtype
    missing = values.is_null().to_numpy() if values.has_nulls() else None
    if missing is None and (dtype.is_float() or isinstance(dtype, pl.Int64 | pl.Int32 | pl.Int8 | pl.Boolean)):
        return from_numpy(values.to_numpy(), name)
    if dtype == pl.String and len(values) <= SHORT_TEXT:
        return from_objects(values.to_list(), name)
    if dtype == pl.String:
        values = values.cast(pl.Enum(values.unique().drop_nulls().sort()))
    if values.dtype == pl.Enum:
        return coded(values.to_physical().fill_null(0).to_numpy(), values.dtype.categories.to_list(), name, missing)
    if dtype == pl.Categorical:  # Its codes index a table that other columns share.
        used = values.unique().drop_nulls()
        names = dict(zip(used.to_physical(), used, strict=True))
        codes = values.to_physical().fill_null(0).to_numpy()
        return coded(codes, [names.get(code) for code in range(max(names, default=0) + 1)], name, missing)
    if dtype == pl.Datetime:
        values = values.dt.replace_time_zone(None)  # NumPy would get UTC, and so another date.
    if dtype in (pl.List, pl.Int128, pl.UInt128):
        return from_list(values.to_list(), name)
    if missing is not None and (dtype.is_numeric() or dtype == pl.Boolean):
        return from_numpy(values.fill_null(strategy="zero").to_numpy(), name)._replace(missing=missing)
    return from_numpy(values.to_numpy(), name)


def _from_arrow(values: ArrayLike, name: Text) -> Column:
    import pyarrow as pa

    if isinstance(values, pa.Table | pa.RecordBatch):
        return read_columns(values.columns, name)
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        raise OptionError(
            "{name} is an Arrow {kind}. Pass an array or a table.",
            "{name} 是 Arrow 的 {kind}。请传入数组或表。",
            name=name,
            kind=type(values).__name__,
        )
    kind = values.type
    if pa.types.is_nested(getattr(kind, "storage_type", kind)):
        return from_list(values.to_pylist(), name)
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    missing = np.asarray(values.is_null()) if values.null_count else None
    if pa.types.is_null(kind):
        return Column(np.zeros(len(values)), None, missing)
    if is_number:
        filled = values if missing is None else values.fill_null(pa.scalar(0).cast(kind))
        return from_numpy(np.asarray(filled), name)._replace(missing=missing)
    encoded = values.dictionary_encode()
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.unify_dictionaries().combine_chunks()
    codes = encoded.indices if missing is None else encoded.indices.fill_null(0)
    names = encoded.dictionary.to_pylist()
    if pa.types.is_dictionary(kind) and len(set(names)) < len(names):  # Arrow allows a dictionary to repeat itself.
        return from_list(values.to_pylist(), name)
    return coded(np.asarray(codes), names, name, missing)


def tensor_values(tensor: ArrayLike) -> Array:
    try:
        return tensor.numpy()
    except (RuntimeError, TypeError):  # It has a gradient, or is bfloat16, which NumPy lacks.
        tensor = tensor.detach()
        return (tensor.float() if tensor.element_size() < 4 and tensor.is_floating_point() else tensor).numpy()


def _from_torch(values: ArrayLike, name: Text) -> Column:
    return from_numpy(tensor_values(values), name)


def _from_numpy_subclass(values: ArrayLike, name: Text) -> Column:
    column = from_numpy(np.asarray(values), name)
    mask: ArrayLike = getattr(values, "mask", np.False_)
    return column._replace(missing=mask) if mask.any() else column


_READERS = {
    "numpy": _from_numpy_subclass,
    "pandas": _from_pandas,
    "polars": _from_polars,
    "pyarrow": _from_arrow,
    "torch": _from_torch,
}
