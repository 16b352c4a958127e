"""Slice and cluster columns: whole numbers, measures, or text as it is spelled."""

from __future__ import annotations

import polars as pl

from tallymark.sources.layout import NOTHING_NEW, Layout, News, Notation
from tallymark.sources.numbers import parse_numbers, without_nan
from tallymark.sources.reader import Chunk
from tallymark.sources.text import as_integers, means_missing, tidy_text

FEW, GLANCE = 20, 2000  # values, and rows


def read_keys(chunk: Chunk, column: str, layout: Layout) -> tuple[pl.Series, News]:
    """Read a key column. The values count only if the layout already knew the news."""
    cells = chunk.frame.get_column(column)
    if column in layout.text_keys:
        return tidy_text(cells), NOTHING_NEW
    if column in layout.wanted.measures and (measure := _as_measure(cells, layout)):
        return measure
    integers = as_integers(without_nan(cells)) if cells.dtype.is_numeric() else _spelled_integers(cells)
    if integers is None:
        return cells, News(column, is_text_key=True)
    return integers, NOTHING_NEW


def _as_measure(cells: pl.Series, layout: Layout) -> tuple[pl.Series, News] | None:
    """A few values in text stay as they are spelt, since version 1.10 is not 1.1."""
    if cells.dtype.is_float() or cells.dtype == pl.Decimal:
        return without_nan(cells if cells.dtype.is_float() else cells.cast(pl.Float64)), NOTHING_NEW
    is_known = bool(layout.notations_of(cells.name))
    if cells.dtype != pl.String or not (
        is_known or (cells.head(GLANCE).str.contains(r"^\s*-?\d*[.,]\d+\s*$").any() and cells.n_unique() > FEW)
    ):
        return None
    parsed = parse_numbers(cells, layout)
    if parsed.words.any() or parsed.doubt:
        return cells, News(cells.name, is_text_key=True)
    return parsed.values.cast(pl.Float64), News(
        cells.name, notations=frozenset(parsed.notations or {Notation.DECIMAL_POINT})
    )


def _spelled_integers(cells: pl.Series) -> pl.Series | None:
    """Read as integers only what they would spell again: not 001 or +44, and not NA where it is all there is."""
    text = tidy_text(cells, whole_numbers=True)
    spellings = text.unique().drop_nulls()
    exact = spellings.cast(pl.Int64, strict=False).cast(pl.String).eq_missing(spellings)
    if len(spellings) and not (exact.any() and (exact | means_missing(spellings)).all()):
        return None
    return text.cast(pl.Int64, strict=False)
