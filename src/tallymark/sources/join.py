"""Joining tables on an id column, in memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

import polars as pl

from tallymark.messages import Phrase, say
from tallymark.sources.columns import find_column
from tallymark.sources.part import Part
from tallymark.sources.reader import Chunk, Reader, slices
from tallymark.sources.table import Table
from tallymark.sources.text import tidy_text
from tallymark.sources.wording import listed, quoted

EXAMPLES = 3


@dataclass(frozen=True)
class Origin:
    """Finds a table's rows in its files again, which is cheaper than remembering where each was."""

    parts: Sequence[Part]
    id_column: str

    def locate(self, row: int) -> str:
        for part in self.parts:
            for chunk in part.chunks([self.id_column]):
                if row < chunk.frame.height:
                    return chunk.locate(row)
                row -= chunk.frame.height
        raise ValueError(f"{self.parts[-1].reader.name} changed while it was being read.")


@dataclass(frozen=True, kw_only=True)
class Joined(Reader):
    frame: pl.DataFrame
    origins: Sequence[tuple[Origin, pl.Series]]
    """For each table, its row behind every joined row, or null."""

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        return slices(pl.DataFrame([self.frame[column] for column in columns]), self._locate, rows)

    def _locate(self, index: int) -> str:
        return " and ".join(origin.locate(rows[index]) for origin, rows in self.origins if rows[index] is not None)


@dataclass(frozen=True)
class Side:
    """One table's checked ids and wanted columns."""

    name: str
    origin: Origin
    ids: pl.Series
    values: list[pl.Series]


def join_tables(tables: Sequence[Table], on: str, columns: Sequence[dict[str, str]], *, keep_unmatched: bool) -> Table:
    """Join tables on their id column. `columns[i]` maps each wanted column of table i to its name in the result.

    Ids that some table lacks are an error or, with `keep_unmatched`, rows with nulls in that table's columns.
    """
    names = [name for mapping in columns for name in mapping.values()]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"Two joined columns would both be called {quoted(repeated[0])}. Rename one of the files.")
    sides = [_read_side(table, on, mapping) for table, mapping in zip(tables, columns, strict=True)]
    ids = pl.concat([side.ids for side in sides]).unique(maintain_order=True).to_frame("id")
    rows = [
        ids.join(side.ids.to_frame("id").with_row_index("row"), on="id", how="left", maintain_order="left")["row"]
        for side in sides
    ]
    absent = [(side, ids["id"].filter(at.is_null())) for side, at in zip(sides, rows, strict=True) if at.has_nulls()]
    if absent and not keep_unmatched:
        raise _unmatched(absent, on, ids.height)
    if not pl.select(pl.all_horizontal([at.is_not_null() for at in rows]).any()).item():
        examples = "; ".join(f"{side.name} has {listed(side.ids.head(EXAMPLES).to_list())}" for side in sides)
        raise ValueError(f"No id in {quoted(on)} is in every file: {examples}. Check --id, and how ids are spelled.")
    name = " + ".join(table.name for table in tables)
    reader = Joined(
        name=name,
        columns=tuple(names),
        suggests_decimal_commas=any(table.parts[0].reader.suggests_decimal_commas for table in tables),
        frame=pl.DataFrame([values.gather(at) for side, at in zip(sides, rows, strict=True) for values in side.values]),
        origins=[(side.origin, at) for side, at in zip(sides, rows, strict=True)],
    )
    notes: list[Phrase] = [note for table in tables for note in table.file_notes]
    notes += [say("source.unmatched", file=side.name, count=len(lacked), total=ids.height) for side, lacked in absent]
    return Table(
        name=name,
        columns=names,
        paths=[path for table in tables for path in table.paths],
        parts=[Part(reader, {column: column for column in names})],
        label_case=tables[0].label_case,
        file_notes=notes,
    )


def _read_side(table: Table, on: str, mapping: dict[str, str]) -> Side:
    id_column = find_column(on, table.columns, f"--id in {table.name}")
    wanted = list(dict.fromkeys([id_column, *mapping]))
    frames = [chunk.frame for part in table.parts for chunk in part.chunks(wanted)]
    if not frames:
        raise table.without_rows()
    origin = Origin(table.parts, id_column)
    # Ids are compared as text, so that formats agree and 007 is not 7.
    ids = pl.concat([tidy_text(frame[id_column], whole_numbers=True) for frame in frames])
    _check_ids(ids, origin, table.name)
    frame = pl.concat(frames, how="vertical_relaxed")
    return Side(table.name, origin, ids, [frame[column].alias(name) for column, name in mapping.items()])


def _check_ids(ids: pl.Series, origin: Origin, name: str) -> None:
    column = quoted(origin.id_column)
    if ids.has_nulls():
        raise ValueError(
            f"Column {column} has no id on {origin.locate(ids.is_null().arg_true()[0])} ({ids.null_count():,} such in "
            "all). Give every row an id."
        )
    repeats = ids.filter(~ids.is_first_distinct()).unique(maintain_order=True)
    if len(repeats):
        first, second = map(origin.locate, (ids == repeats[0]).arg_true()[:2])
        raise ValueError(
            f"Column {column} of {name} has {len(repeats):,} duplicate id{'s' * (len(repeats) > 1)}: "
            f"{listed(repeats.to_list(), EXAMPLES)}. The first is on {first} and on {second}. "
            "Keep one row for each id, or choose another column with --id."
        )


def _unmatched(absent: Sequence[tuple[Side, pl.Series]], on: str, total: int) -> ValueError:
    details = "; ".join(
        f"{side.name} lacks {len(ids):,} of the {total:,} ({listed(ids.to_list(), EXAMPLES)})" for side, ids in absent
    )
    return ValueError(
        f"The files do not have the same ids in {quoted(on)}: {details}. Use --missing drop to keep the common rows."
    )
