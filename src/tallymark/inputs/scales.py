"""A column as numbers or as dates, and short numbers at which to cut it."""

from __future__ import annotations

import math
import re

import numpy as np

from tallymark.inputs.column import Column
from tallymark.inputs.words import as_number, dates_in, means_missing, spelled
from tallymark.kernels.compiling import Array


def as_numbers(column: Column) -> Array | None:
    """NaN where it is missing. None if it holds words."""
    values, names, missing = column
    if names is not None:
        texts = list(map(str, names.tolist()))
        if names.dtype.kind in "Mm" or any(as_number(text) is None and not means_missing(text) for text in texts[:50]):
            return None
        numbers = [math.nan if means_missing(text) else as_number(text) for text in texts]
        if None in numbers:
            return None
        values = np.array(numbers or [math.nan], np.float64)[values]
    values = values if values.dtype.kind == "f" else values.astype(np.float64)
    return values if missing is None else np.where(missing, np.nan, values)


def as_days(column: Column) -> Array | None:
    """NaT where it is missing. Whole numbers such as 20250131 and 202501 are dates too."""
    values, names, missing = column
    if names is None:
        names, values = np.unique(values, return_inverse=True)
    if names.dtype.kind != "M":
        used = np.unique(values if missing is None else values[~missing])
        cells = (
            [_COMPACT.sub(r"\1-\2-\3", str(spelled(name))).removesuffix("-") for name in names[used]]
            if len(used)
            else []
        )
        if (found := dates_in(cells) if cells else np.empty(0, "M8[D]")) is None:
            return None
        names = np.full(len(names) + 1, "NaT", "M8[D]")
        names[used] = found
    days = names.astype("M8[D]")[values]
    return days if missing is None else np.where(missing, np.datetime64("NaT"), days)


_COMPACT = re.compile(r"^((?:19|20)\d\d)([01]\d)([0-3]\d)?$")


def shortest_between(below: float, at: float) -> float:
    """A number with few digits that is over the first and at most the second."""
    at = float(spelled(at))
    for digits in range(-math.ceil(math.log10(max(abs(below), abs(at)))), 20):
        if below < (edge := round(math.floor(at * 10.0**digits) / 10.0**digits, digits)) <= at:
            return edge + 0.0
    return at
