"""Truth and predictions, which may be booleans, numbers or text."""

from __future__ import annotations

import polars as pl

from tallymark.messages.message import Message
from tallymark.sources.layout import NOTHING_NEW, Kind, Layout, News
from tallymark.sources.numbers import Parsed, parse_numbers, read_numbers, without_nan
from tallymark.sources.reader import Chunk
from tallymark.sources.text import as_integers, is_zero_padded, means_missing, tidy_text

MOST_NUMBERED_CLASSES = 20
"""With more distinct numbers than this, a word among them is taken for a fault."""

STRAY_SHARE = 0.1
"""A word this rare among numbered classes, and in one column alone, is taken for a fault."""

SPREADSHEET_ERRORS = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"]


def read_labels(chunk: Chunk, column: str, layout: Layout) -> tuple[pl.Series, News]:
    """Read a label column. The values count only if the layout already knew the news."""
    cells = chunk.frame.get_column(column)
    if layout.wanted.tags is not None or layout.is_text(column):
        return _read_text(chunk, column, layout), NOTHING_NEW
    if layout.kind(column) == Kind.FRACTIONS and not layout.wanted.classes:
        return read_numbers(chunk, column, layout)
    if cells.dtype in (pl.UInt64, pl.Int128) and as_integers(cells) is None:
        cells = cells.cast(pl.String)
    if cells.dtype != pl.String:
        return _narrowest(without_nan(cells), column, layout)
    values = _plain_integers(cells)
    if values is None and layout.kind(column) <= Kind.FEW_INTEGERS:
        values = _booleans(cells)
    if values is not None:
        return _narrowest(values, column, layout)

    parsed = parse_numbers(cells, layout)
    kind = max(layout.kind(column), _kind_of(parsed.values))
    if parsed.words.any():
        return cells, _make_room_for_words(chunk, parsed, kind, layout)
    if _are_codes(cells, kind, layout):
        return cells, News(column, Kind.TEXT)
    values, notation = parsed.accept(chunk, column)
    values, news = _narrowest(values, column, layout)
    return values, notation._replace(kind=news.kind)


def _read_text(chunk: Chunk, column: str, layout: Layout) -> pl.Series:
    numbered = layout.word_among_numbers is not None or layout.has_any(Kind.FEW_INTEGERS)
    text = tidy_text(chunk.frame.get_column(column), whole_numbers=numbered, fold_case=layout.label_case == "fold")
    if text.str.starts_with("#").any() and (errors := text.str.to_uppercase().is_in(SPREADSHEET_ERRORS)).any():
        complaint = Message(
            "which is a spreadsheet error and no class. Correct it, or empty the cell and use {option.missing:drop}.",
            "这是电子表格的错误值，不是类别。请更正，或清空该单元格并使用 {option.missing:drop}。",
        )
        raise chunk.fault(column, errors, complaint)
    return text


def _plain_integers(text: pl.Series) -> pl.Series | None:
    """The common case, at the least cost."""
    if text[0] in ("0", "1") and ((is_one := text == "1") | (text == "0")).all():
        return is_one.cast(pl.Int64)
    integers = text.cast(pl.Int64, strict=False)
    if integers.null_count() > text.null_count():
        return None
    may_be_padded = (text.str.len_bytes() > 1).any() and (text.str.starts_with("0") & (text != "0")).any()
    return None if may_be_padded else integers


def _booleans(cells: pl.Series) -> pl.Series | None:
    """Read true and false in any case; as integers if 0 and 1 stand among them."""
    spellings = cells.unique().drop_nulls()
    words = spellings.str.strip_chars().str.to_lowercase()
    is_word = words.is_in(["true", "false"])
    if not is_word.any():
        return None
    numbers = words.replace({"true": "1", "false": "0"}).cast(pl.Float64, strict=False).fill_nan(None)
    missing = means_missing(words)
    if not (missing | numbers.is_in([0.0, 1.0]).fill_null(False)).all():
        return None
    return cells.replace_strict(spellings, numbers.cast(pl.Boolean if (is_word | missing).all() else pl.Int64))


def _are_codes(cells: pl.Series, kind: Kind, layout: Layout) -> bool:
    """Such as 001, or classes whose numbers have more digits than a float holds."""
    spellings = cells.unique().drop_nulls().str.strip_chars()
    if kind < Kind.FRACTIONS:
        return is_zero_padded(spellings).any()
    are_classes = len(spellings) <= MOST_NUMBERED_CLASSES if layout.wanted.classes is None else layout.wanted.classes
    return are_classes and (spellings.str.contains(r"^-?[0-9]+$") | means_missing(spellings)).all()


def _kind_of(values: pl.Series) -> Kind:
    if values.null_count() == len(values):
        return Kind.EMPTY
    if values.dtype == pl.Boolean:
        return Kind.BOOLEAN
    if values.dtype.is_integer() and values.max() - values.min() < MOST_NUMBERED_CLASSES:  # type: ignore[operator]
        return Kind.FEW_INTEGERS
    if as_integers(values) is None:
        return Kind.FRACTIONS
    return Kind.MANY_INTEGERS if values.drop_nulls().n_unique() > MOST_NUMBERED_CLASSES else Kind.FEW_INTEGERS


def _narrowest(values: pl.Series, column: str, layout: Layout) -> tuple[pl.Series, News]:
    """Cast to the column's type, if that is wide enough."""
    known = layout.kind(column)
    if known in (Kind.FEW_INTEGERS, Kind.MANY_INTEGERS) and (integers := as_integers(values)) is not None:
        return integers, NOTHING_NEW
    if (kind := _kind_of(values)) > known:
        return values, News(column, kind)
    if known == Kind.FRACTIONS:
        return values.cast(pl.Float64), NOTHING_NEW
    beside_integers = layout.has_any(Kind.FEW_INTEGERS) or layout.has_any(Kind.MANY_INTEGERS)
    return values.cast(pl.Boolean if layout.has_any(Kind.BOOLEAN) and not beside_integers else pl.Int64), NOTHING_NEW


def _make_room_for_words(chunk: Chunk, parsed: Parsed, kind: Kind, layout: Layout) -> News:
    """Words beside a few whole numbers are classes. Among measurements they are faults, unless they prevail."""
    column = parsed.words.name
    words = chunk.frame.get_column(column).filter(parsed.words)
    numbers_prevail = layout.kind(column) >= Kind.MANY_INTEGERS or parsed.values.count() >= len(words)
    if kind >= Kind.MANY_INTEGERS and numbers_prevail and not layout.wanted.classes:
        advice = Message(
            "If the numbers are classes, say so with {option.task:multiclass}.",
            "如果这些数字是类别，请用 {option.task:multiclass} 指明。",
        )
        raise parsed.not_a_number(chunk, column, *[advice] * (kind == Kind.MANY_INTEGERS))
    is_stray = len(words) <= STRAY_SHARE * parsed.values.count() and kind == Kind.FEW_INTEGERS
    if is_stray and not layout.wanted.classes and not _has_the_word_too(chunk, column, words[0], layout):
        advice = Message("If it is a class, say so with {option.task}.", "如果它是一个类别，请用 {option.task} 指明。")
        raise parsed.not_a_number(chunk, column, advice)
    return News(column, Kind.TEXT, word=words[0].strip() if kind > Kind.BOOLEAN else None)


def _has_the_word_too(chunk: Chunk, column: str, word: str, layout: Layout) -> bool:
    others = [chunk.frame.get_column(other) for other in layout.wanted.labels if other != column]
    return any(cells.dtype == pl.String and (cells == word).any() for cells in others)
