"""Slice and cluster columns: whole numbers, or text as it is spelled."""

from __future__ import annotations

import polars as pl

from tallymark.sources.layout import NOTHING_NEW, Layout, News
from tallymark.sources.numbers import without_nan
from tallymark.sources.reader import Chunk
from tallymark.sources.text import as_integers, means_missing, tidy_text


def read_keys(chunk: Chunk, column: str, layout: Layout) -> tuple[pl.Series, News]:
    """Read a key column. The values count only if the layout already knew the news."""
    cells = chunk.frame.get_column(column)
    if column in layout.text_keys:
        return tidy_text(cells), NOTHING_NEW
    integers = as_integers(without_nan(cells)) if cells.dtype.is_numeric() else _spelled_integers(cells)
    if integers is None:
        return cells, News(column, is_text_key=True)
    return integers, NOTHING_NEW


def _spelled_integers(cells: pl.Series) -> pl.Series | None:
    """Read as integers only what they would spell again: not 001 or +44, and not NA where it is all there is."""
    text = tidy_text(cells, whole_numbers=True)
    spellings = text.unique().drop_nulls()
    exact = spellings.cast(pl.Int64, strict=False).cast(pl.String).eq_missing(spellings)
    if len(spellings) and not (exact.any() and (exact | means_missing(spellings)).all()):
        return None
    return text.cast(pl.Int64, strict=False)
