"""Numeric arguments: scores, targets and weights."""

from __future__ import annotations

import math

import numpy as np

from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import EXACT_IN_FLOAT, Column
from tallymark.inputs.column_names import column_names, refuse_other_order
from tallymark.inputs.containers import library_of, read_column
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import BLOCK, map_blocks
from tallymark.messages.errors import InputError, listed, warn
from tallymark.messages.message import Text

FLOATS = frozenset((np.dtype(np.float64), np.dtype(np.float32)))
FEW = 1 << 15
SAFE_SCALE = 2.0**100  # Sums of weights within this factor of 1 can be raised to the fourth power.


def refuse_missing(missing: Array, name: Text) -> None:
    if missing.any():
        rows = np.flatnonzero(missing.reshape(len(missing), -1).any(axis=1))
        raise InputError(
            "{name} has missing values (NaN, None or null) in {count:,} of {total:,} rows, "
            "first at position {position}. Remove or fill those rows.",
            "{name} 的 {total:,} 行中有 {count:,} 行含缺失值（NaN、None 或 null），第一处在位置 {position}。"
            "请删除或填补这些行。",
            name=name,
            count=len(rows),
            total=len(missing),
            position=rows[0],
        )


def require_finite(values: Array, name: Text) -> None:
    """Name the cause once a sum, a sort or a range has shown that something is not finite."""
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        refuse_missing(np.isnan(values), name)
        raise InputError(
            "{name} is infinite at position {position}. Pass finite numbers.",
            "{name} 在位置 {position} 的值是无穷大。请传入有限的数值。",
            name=name,
            position=np.argwhere(np.isinf(values))[0][0],
        )


def extent(values: Array, name: Text) -> tuple[float, float]:
    """The lowest and highest value as Python numbers, which must be finite."""
    if values.size <= FEW and values.flags.c_contiguous:  # Unlike reductions, these are quick to start.
        low, high = values.item(values.argmin()), values.item(values.argmax())
        if math.isfinite(low) and math.isfinite(high):
            return low, high
    ends = map_blocks(lambda block: (block.min(), block.max()), values)
    low, high = ends[0] if len(ends) == 1 else (np.min(ends), np.max(ends))
    if not (math.isfinite(low) and math.isfinite(high)):
        require_finite(values, name)
    return low.item(), high.item()


def lowest(values: Array) -> float:
    """The lowest value, for a check of the domain. NaN and infinities are left for the sums to show."""
    return float(min(map_blocks(lambda block: block.item(block.argmin()), values, block=2 * BLOCK)))


def numbers_of(column: Column, name: Text) -> Array:
    """A column's values, which must be numbers."""
    if column.names is None:
        return column.values.view(np.uint8) if column.values.dtype.kind == "b" else column.values
    if len(column.names) and isinstance(column.names[0], np.timedelta64 | np.datetime64):
        return np.array(list(column.names)).view(np.int64)[column.values]
    if not all(isinstance(value, int) for value in column.names):
        raise InputError(
            "{name} must hold numbers, but holds {examples}. Convert it to numbers.",
            "{name} 必须是数字，但其中有 {examples}。请先转换为数字。",
            name=name,
            examples=listed(column.names, 3),
        )
    if any(value != float(value) for value in column.names):
        raise InputError(
            "{name} has integers beyond 64 bits, which floats would round. Subtract a constant from it.",
            "{name} 含有超过 64 位的整数，转为浮点数会丢失精度。请先统一减去一个常数。",
            name=name,
        )
    return column.names.astype(np.float64)[column.values]


def as_numbers(values: ArrayLike, name: Text) -> Array:
    """A vector or table in a dtype that primitives take. A single column becomes a vector. NaN is found later."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype in FLOATS and values.flags.aligned:
        return values
    column = read_column(values, name)
    if column.missing is not None:
        refuse_missing(column.missing, name)
    return at_most_a_table(numbers_of(column, name), name)


def at_most_a_table(values: Array, name: Text) -> Array:
    if values.ndim > 2:
        raise InputError(
            "{name} has shape {shape}. Pass a vector, or a table with one row per sample.",
            "{name} 的形状是 {shape}。请传入一维数组，或每个样本占一行的二维表。",
            name=name,
            shape=values.shape,
        )
    return values[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values


def as_vector(values: ArrayLike, name: Text) -> Array:
    numbers = as_numbers(values, name)
    if numbers.ndim != 1:
        raise InputError(
            "{name} has shape {shape}, but must have one value per row. Pass a single column.",
            "{name} 的形状是 {shape}，但每行只能有一个值。请只传入一列。",
            name=name,
            shape=numbers.shape,
        )
    return numbers


def is_wide(values: Array) -> bool:
    """Whether these are integers that float64 would round."""
    if values.dtype.kind == "f" or values.itemsize < 8 or not values.size:
        return False
    low, high = extent(values, "")
    return bool(low < -EXACT_IN_FLOAT or high > EXACT_IN_FLOAT)


def rounding_rest(values: Array) -> Array:
    """What each value loses on becoming float64."""
    if values.dtype.kind == "f" or values.itemsize < 8:
        return np.zeros(values.shape)
    low_bits = values & 0xFFFFFFFF
    return ((values - low_bits).astype(np.float64) - values.astype(np.float64)) + low_bits


def as_sortable(scores: Array) -> tuple[Array, Array | None]:
    """Floats in the same order as the scores. For integers that floats would merge: ranks, and what they stand for."""
    if scores.dtype.kind == "f":
        return scores, None
    if not is_wide(scores):
        return scores.astype(np.float32 if scores.itemsize <= 2 else np.float64), None
    originals, ranks = np.unique(scores, return_inverse=True)
    return ranks.reshape(scores.shape).astype(np.float64), originals


def precision_of(values: ArrayLike) -> float:
    """The machine epsilon of the floats in a container, as the user holds them."""
    dtype = str(values.dtype if hasattr(values, "dtype") else [*getattr(values, "dtypes", ())]).lower()
    bits = {"bfloat16": 7, "float16": 10, "float32": 23}
    return 2.0 ** -next((count for name, count in bits.items() if name in dtype), 52)


def same_length(first: Array, first_name: Text, second: Array, second_name: Text) -> None:
    """Refuse unequal lengths and empty input."""
    if first.shape[0] != second.shape[0]:
        raise InputError(
            "{first} has {first_rows:,} rows but {second} has {second_rows:,}. Pass one value of each per row.",
            "{first} 有 {first_rows:,} 行，而 {second} 有 {second_rows:,} 行。请让两者逐行对应。",
            first=first_name,
            first_rows=first.shape[0],
            second=second_name,
            second_rows=second.shape[0],
        )
    if 0 in first.shape or 0 in second.shape:
        raise InputError(
            "{first} and {second} are empty. Pass at least one row.",
            "{first} 和 {second} 是空的。请至少传入一行。",
            first=first_name,
            second=second_name,
        )


def indexes_differ(first: ArrayLike, second: ArrayLike) -> bool:
    """Whether two pandas objects of one length label their rows differently."""
    if not (hasattr(first, "iloc") and hasattr(second, "iloc") and library_of(first) == library_of(second) == "pandas"):
        return False
    return len(first) == len(second) and not first.index.equals(second.index)


def warn_if_misaligned(y_true: ArrayLike, other: ArrayLike, other_name: str, sample_weight: ArrayLike) -> None:
    if type(y_true) is np.ndarray:
        return
    refuse_other_order(column_names(y_true), other, other_name)
    for values, name in ((other, other_name), (sample_weight, "sample_weight")):
        if indexes_differ(y_true, values):
            warn(
                f"The pandas indexes of y_true and {name} differ, and rows are paired by position. "
                f"To pair them by index, pass {name}.loc[y_true.index]."
            )


def as_weights(values: ArrayLike, rows: Array, *, keep_scale: bool = False) -> Array | None:
    """`sample_weight` as float64. Unless `keep_scale`, extreme weights are scaled by a power of two."""
    if values is None:
        return None
    weight = as_vector(values, "sample_weight").astype(np.float64, copy=False)
    same_length(rows, "y_true", weight, "sample_weight")
    low, high = extent(weight, "sample_weight")
    if low == high == 0:
        raise ValueError("sample_weight is zero in every row, so no row counts. Give some rows a positive weight.")
    if low < 0:
        warn(f"sample_weight has negative values (the lowest is {low:g}), so the result may leave its usual range.")
    largest = max(high, -low)
    if keep_scale and math.isinf(4 * largest * len(weight)):
        raise ValueError("sample_weight is so large that its sums overflow. Divide it by a constant.")
    if keep_scale or 1 / SAFE_SCALE < largest < SAFE_SCALE:
        return weight
    return np.ldexp(weight, -math.frexp(largest)[1])
