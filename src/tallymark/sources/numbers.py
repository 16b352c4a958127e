"""Numbers as people write them: decimal commas, thousands separators and percent signs."""

from __future__ import annotations

import re
from dataclasses import dataclass

import polars as pl

from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, sentences
from tallymark.sources.layout import NOTHING_NEW, Layout, News, Notation
from tallymark.sources.reader import POLARS_ERRORS, Chunk
from tallymark.sources.text import means_missing

NOT_A_NUMBER = Message(
    "where a number should be. Correct it, or empty the cell and use {option.missing:drop}.",
    "但此处应为数字。请更正，或清空该单元格并使用 {option.missing:drop}。",
)
MARKED_NUMBER = Message(
    "where a plain number should be. Remove the signs, units or brackets from that column.",
    "但此处应为纯数字。请去掉该列中的符号、单位或括号。",
)
AMBIGUOUS = Message(
    "in which the mark could separate thousands or decimals, and the rest of the column does not settle which. "
    "Save the file with decimal points and no thousands separators.",
    "其中的符号既可能是千位分隔符，也可能是小数点，从该列的其他值也无法判断。"
    "请重新保存文件：小数点用英文句点，不加千位分隔符。",
)
LACKS_PERCENT = Message(
    "among percentages. Give every value a percent sign, or none.",
    "但该列还有百分数。请给所有值都加上百分号，或都不加。",
)


@dataclass(frozen=True)
class Parsed:
    """One column of text read as numbers."""

    values: pl.Series
    words: pl.Series
    """Marks the cells that are neither numbers nor missing."""
    notations: set[Notation]
    doubt: tuple[pl.Series, Message] | None = None
    """The numbers that could be misread, and why."""

    def accept(self, chunk: Chunk, column: str) -> tuple[pl.Series, News]:
        """Give the values and their notation, if every cell is certain."""
        if self.words.any():
            raise self.not_a_number(chunk, column)
        if self.doubt:
            raise chunk.fault(column, *self.doubt)
        return self.values, News(column, notations=frozenset(self.notations))

    def not_a_number(self, chunk: Chunk, column: str, *advice: Message) -> InputError:
        """Marked numbers tend to be the special ones, so leaving them out would bias the result."""
        has_digits = re.match(r"(?!#).*\d", chunk.frame.get_column(column).filter(self.words)[0])
        return chunk.fault(column, self.words, sentences([MARKED_NUMBER if has_digits else NOT_A_NUMBER, *advice]))


def read_numbers(chunk: Chunk, column: str, layout: Layout) -> tuple[pl.Series, News]:
    """Read a column as floats, with null for missing values. Float32 stays, as it would in a frame."""
    cells = chunk.frame.get_column(column)
    if cells.dtype != pl.String:
        return without_nan(cells if cells.dtype == pl.Float32 else cells.cast(pl.Float64)), NOTHING_NEW
    if (first := cells.drop_nulls().first()) and str(first).startswith("[") and (table := _table_of(cells)) is not None:
        return table, NOTHING_NEW
    return parse_numbers(cells, layout).accept(chunk, column)


def _table_of(cells: pl.Series) -> pl.Series | None:
    """Lists of numbers that are all equally long, such as each row's class scores."""
    try:
        lists = _with_commas(cells).str.json_decode(pl.List(pl.Float64))
        return lists.cast(pl.Array(pl.Float64, lists.list.len().drop_nulls()[0]))
    except POLARS_ERRORS:
        return None


def _with_commas(lists: pl.Series) -> pl.Series:
    """NumPy writes [ 0.5  1. ]."""
    if lists.str.contains(",", literal=True).any():
        return lists
    return "[" + lists.str.strip_chars("[] ").str.replace_all(r"\.(\s|$)", "$1").str.replace_all(r"\s+", ",") + "]"


def without_nan(values: pl.Series) -> pl.Series:
    return values.fill_nan(None) if values.dtype.is_float() and values.is_nan().any() else values


def parse_numbers(cells: pl.Series, layout: Layout) -> Parsed:
    """Parse text by the cheapest rule that reads all of it."""
    known = layout.notations_of(cells.name)
    text = cells.str.strip_chars()
    has_points = layout.has_decimal_commas and text.str.contains(".", literal=True).any()
    if not has_points and Notation.PERCENT not in known:
        only_commas = known == {Notation.DECIMAL_COMMA}
        values = (text.str.replace(",", ".", literal=True) if only_commas else text).cast(pl.Float64, strict=False)
        words = _unread(text, values)
        if not words.any() or not text.filter(words).str.contains(r"\d").any():
            return Parsed(without_nan(values), words, set())
    return _parse_notations(text, known, layout.has_decimal_commas)


def _unread(text: pl.Series, values: pl.Series) -> pl.Series:
    unread = values.is_null() & text.is_not_null()
    return unread & ~means_missing(text) if unread.any() else unread


def _parse_notations(text: pl.Series, known: set[Notation], table_has_commas: bool) -> Parsed:
    """Read each cell both ways. Cells that make sense only one way settle those that make sense in both."""
    text = text.str.normalize("NFKC").str.replace("−", "-", literal=True)
    percent = text.str.ends_with("%").fill_null(False)
    digits = text.str.strip_suffix("%").str.strip_chars_end()
    by_point, point_groups = _parse_with(digits, percent, decimal=".", thousands=",")
    by_comma, comma_groups = _parse_with(digits, percent, decimal=",", thousands=".")
    evidence = {
        Notation.DECIMAL_POINT: by_point.is_not_null() & by_comma.is_null(),
        Notation.DECIMAL_COMMA: by_comma.is_not_null() & by_point.is_null(),
        Notation.PERCENT: percent,
    }
    seen = known | {notation for notation, cells in evidence.items() if cells.any()}
    has_comma, has_point = Notation.DECIMAL_COMMA in seen, Notation.DECIMAL_POINT in seen
    values = by_comma.fill_null(by_point) if has_comma else by_point.fill_null(by_comma)
    if (comma_groups if has_comma else point_groups).any():
        seen.add(Notation.THOUSANDS)
    words = _unread(text, values)
    values = without_nan(values)

    doubt = None
    two_ways = (by_point != by_comma).fill_null(False)
    if not (has_comma or has_point or table_has_commas):
        two_ways &= digits.str.contains(",", literal=True)  # With no comma in sight, 1.234 is what it seems.
    if has_comma == has_point and two_ways.any():
        doubt = two_ways, AMBIGUOUS
    elif Notation.PERCENT in seen and (bare := ~percent & (values.abs() > 1)).any():
        doubt = bare, LACKS_PERCENT
    return Parsed(values, words, seen, doubt)


def _parse_with(digits: pl.Series, percent: pl.Series, decimal: str, thousands: str) -> tuple[pl.Series, pl.Series]:
    """Read by one convention, with null where it does not fit. Also mark the cells that have thousands separators."""
    separator = f"[{thousands} '’]"
    grouped = digits.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+({re.escape(decimal)}\d*)?$")
    if grouped.any():
        digits = digits.str.replace_all(separator, "").zip_with(grouped, digits)
    plain = digits.set(digits.str.contains(thousands, literal=True), None).str.replace(decimal, ".", literal=True)
    values = plain.cast(pl.Float64, strict=False)
    if percent.any():
        # Moving the point in the text gives the very float that 0.123 would; 12.3 / 100 is another.
        hundredths = (plain + "e-2").cast(pl.Float64, strict=False).fill_null(values / 100)
        values = hundredths.zip_with(percent, values)
    return values, grouped
