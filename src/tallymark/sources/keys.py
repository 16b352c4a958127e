"""Slice and cluster columns: whole numbers, or text as it is spelled."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from tallymark.sources.layout import Layout
from tallymark.sources.numbers import without_nan
from tallymark.sources.reader import Chunk
from tallymark.sources.text import as_integers, means_missing, tidy_text


def read_keys(chunk: Chunk, column: str, layout: Layout) -> tuple[pl.Series, Layout]:
    """Read a key column. The values count only if the layout comes back unchanged."""
    cells = chunk.frame[column]
    if column in layout.text_keys:
        return tidy_text(cells), layout
    integers = as_integers(without_nan(cells)) if cells.dtype.is_numeric() else _spelled_integers(cells)
    if integers is None:
        return cells, replace(layout, text_keys=layout.text_keys | {column})
    return integers, layout


def _spelled_integers(cells: pl.Series) -> pl.Series | None:
    """Read as integers only what they would spell again: not 001 or +44, and not NA where it is all there is."""
    text = tidy_text(cells, whole_numbers=True)
    spellings = text.unique().drop_nulls()
    exact = spellings.cast(pl.Int64, strict=False).cast(pl.String).eq_missing(spellings)
    if len(spellings) and not (exact.any() and (exact | means_missing(spellings)).all()):
        return None
    return text.cast(pl.Int64, strict=False)
