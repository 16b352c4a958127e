"""What every format provides: raw chunks of columns, and where each row came from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass

import polars as pl

from tallymark.messages import Phrase
from tallymark.sources.wording import quoted

BATCH_ROWS = 1 << 20

POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows as the file has them: text, or the format's own types."""

    frame: pl.DataFrame
    locate: Callable[[int], str]
    progress: float = 1.0
    """The share of its reader's rows that has been read."""

    def fault(self, column: str, where: pl.Series, complaint: str) -> ValueError:
        """Describe the first cell of `column` at which `where` holds."""
        index = where.arg_true()[0]
        cell = quoted(self.frame[column][index])
        return ValueError(f"Column {quoted(column)} has {cell} on {self.locate(index)}, {complaint}")


@dataclass(frozen=True, kw_only=True)
class Reader:
    """A picklable recipe for reading a file, or a range of its rows."""

    name: str
    columns: tuple[str, ...]
    notes: tuple[Phrase, ...] = ()
    suggests_decimal_commas: bool = False
    """Some column, wanted or not, has decimal commas, so that 1.234 may mean 1234."""

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        """Read `columns`, about `rows` rows at a time. Those in `floats` may be parsed where that is quicker."""
        raise NotImplementedError


def slices(frame: pl.DataFrame, locate: Callable[[int], str], rows: int) -> Iterator[Chunk]:
    """Cut a frame that is in memory into chunks."""
    for start in range(0, frame.height, rows):
        yield Chunk(frame.slice(start, rows), shifted(locate, start), min(1.0, (start + rows) / frame.height))


def shifted(locate: Callable[[int], str], start: int) -> Callable[[int], str]:
    return lambda index: locate(start + index)
