"""What every format provides: raw chunks of columns, and where each row came from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Message, Text

BATCH_ROWS = 1 << 20

POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows as the file has them: text, or the format's own types."""

    frame: pl.DataFrame
    locate: Callable[[int], Text]
    progress: float = 1.0
    """The share of its reader's rows that has been read."""
    cells: Callable[[int], Sequence[str]] | None = None
    """Every cell of a row, wanted or not, for formats that people lay out by hand."""
    places: pl.Series | None = None
    """Of its rows among those that were read, if they are not all."""

    def only(self, rows: pl.Series) -> Chunk:
        """The rows at some indices."""
        locate, cells = self.locate, self.cells
        kept_cells = None if cells is None else lambda index: cells(rows[index])
        return Chunk(self.frame[rows], lambda index: locate(rows[index]), self.progress, kept_cells, rows)

    def fault(self, column: str, where: pl.Series, complaint: Message) -> InputError:
        """Describe the first cell of `column` at which `where` holds."""
        index = where.arg_true()[0]
        return InputError(
            "Column {column} has {cell} on {place}, {complaint}",
            "{column} 列在 {place} 的值是 {cell}，{complaint}",
            column=quoted(column),
            cell=quoted(str(self.frame.get_column(column)[index])),
            place=self.locate(index),
            complaint=complaint,
        )


@dataclass(frozen=True, kw_only=True)
class Reader:
    """A picklable recipe for reading a file, or a range of its rows."""

    name: Text
    columns: tuple[str, ...]
    notes: tuple[Message, ...] = ()
    suggests_decimal_commas: bool = False
    """Some column, wanted or not, has decimal commas, so that 1.234 may mean 1234."""

    has_absent_rows: bool = False
    """It is a join, in which a null may mean that a file lacks the row."""

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column: position for position, column in enumerate(self.columns)}

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        """Read `columns`, about `rows` rows at a time. Those in `floats` may be parsed where that is quicker."""
        raise NotImplementedError


def row_of(file: Text, number: int) -> Message:
    return Message("row {number} of {file}", "{file} 第 {number} 行", number=number, file=file)


def slices(frame: pl.DataFrame, locate: Callable[[int], Text], rows: int) -> Iterator[Chunk]:
    """Cut a frame that is in memory into chunks."""
    for start in range(0, frame.height, rows):
        yield Chunk(frame.slice(start, rows), shifted(locate, start), min(1.0, (start + rows) / frame.height))


def shifted(locate: Callable[[int], Text], start: int) -> Callable[[int], Text]:
    return lambda index: locate(start + index)
