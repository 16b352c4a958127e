"""Tables as Polars frames. Undefined is null, and an empty frame keeps its columns."""

from __future__ import annotations

import numpy as np
import polars as pl

from tallymark.display.tables import Table, Values, plain

_DTYPES: dict[type, pl.DataType | type[pl.DataType]] = {
    str: pl.String,
    float: pl.Float64,
    int: pl.Int64,
    bool: pl.Boolean,
    list: pl.List(pl.String),
}
_LARGEST_INT64 = 2**63 - 1


def frame(table: Table, lang: str = "en") -> pl.DataFrame:
    return pl.DataFrame(
        [_series(name, table.columns[name], kind, lang) for name, kind in table.kinds.items()]
    ).fill_nan(None)


def _series(name: str, values: Values, kind: type, lang: str) -> pl.Series:
    if isinstance(values, np.ndarray) and kind is not str:
        series = pl.Series(name, values)
        return series if series.dtype.is_float() and kind is int else series.cast(_DTYPES[kind])
    if kind is str:
        values = [None if value is None else str(plain(value, lang)) for value in values]
    elif kind is int and any(isinstance(value, int) and abs(value) > _LARGEST_INT64 for value in values):
        return pl.Series(name, values)
    return pl.Series(name, values, _DTYPES[kind])
