"""Cells as text: labels, slice keys and ids."""

from __future__ import annotations

import polars as pl

from tallymark.inputs.label_sets import EMPTY_SET
from tallymark.inputs.words import MISSING_WORDS
from tallymark.sources.case import fold_label

LARGEST_EXACT_INTEGER = 2.0**53

_PADDING = r"^[\s\x{200B}\x{FEFF}\x00]+|[\s\x{200B}\x{FEFF}\x00]+$"
_NO_BREAK_SPACE = r"[\x{A0}\x{202F}]"


def tidy_text(column: pl.Series, *, whole_numbers: bool = False, fold_case: bool = False) -> pl.Series:
    """Trim and compose each value; empty is null. With `whole_numbers`, "7.0" is "7"."""
    if column.dtype.is_float():
        column, whole_numbers = column.fill_nan(None), True
    column = column.cast(pl.String)
    # Distinct values are few, and nearly always tidy already.
    spellings = column.unique().drop_nulls()
    tidied = spellings.str.replace_all(_PADDING, "").str.replace_all(_NO_BREAK_SPACE, " ")
    if fold_case:
        tidied = pl.Series([fold_label(spelling) for spelling in tidied], dtype=pl.String)
    if whole_numbers:
        tidied = tidied.str.replace(r"^(-?[0-9]+)\.0+$", "${1}")
    tidied = tidied.str.normalize("NFC").replace("", None)
    changed = tidied.ne_missing(spellings)
    return column.replace(spellings.filter(changed), tidied.filter(changed)) if changed.any() else column


def with_empty_sets(labels: pl.Series) -> pl.Series:
    """Where labels have a separator, an empty cell has none of them, and is not missing."""
    return tidy_text(labels).fill_null(EMPTY_SET)


def means_missing(text: pl.Series) -> pl.Series:
    """Mark the trimmed cells that mean "no value" when they stand among numbers or booleans."""
    return text.str.to_lowercase().is_in(MISSING_WORDS).fill_null(True)


def is_zero_padded(text: pl.Series) -> pl.Series:
    """Mark codes such as 001, which are no numbers."""
    return text.str.contains(r"^0[0-9]+$").fill_null(False)


def as_integers(values: pl.Series) -> pl.Series | None:
    """Give numbers as Int64 if that changes none of them."""
    if values.dtype == pl.Int64:
        return values
    integers = values.cast(pl.Int64, strict=False)
    if integers.null_count() > values.null_count():
        return None
    if values.dtype.is_float() and ((integers != values) | (values.abs() > LARGEST_EXACT_INTEGER)).any():
        return None
    return integers
