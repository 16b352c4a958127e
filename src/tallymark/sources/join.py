"""Joining tables on an id column, in memory."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass

import polars as pl

from tallymark.messages.errors import InputError, listed, quoted
from tallymark.messages.message import Message, Text, joined
from tallymark.sources.columns import find_column
from tallymark.sources.part import Part
from tallymark.sources.reader import Chunk, Reader, slices
from tallymark.sources.table import Table
from tallymark.sources.text import tidy_text, with_empty_sets

EXAMPLES = 3


@dataclass(frozen=True)
class Origin:
    """Finds a table's rows in its files again, which is cheaper than remembering where each was."""

    parts: Sequence[Part]
    id_columns: Sequence[str]

    def locate(self, row: int) -> Text:
        for part in self.parts:
            for chunk in part.chunks(self.id_columns[:1]):
                if row < chunk.frame.height:
                    return chunk.locate(row)
                row -= chunk.frame.height
        raise InputError(
            "{file} changed while it was being read.", "读取过程中 {file} 被修改了。", file=self.parts[-1].reader.name
        )


@dataclass(frozen=True, kw_only=True)
class Joined(Reader):
    frame: pl.DataFrame
    origins: Sequence[tuple[Origin, pl.Series]]
    """For each table, its row behind every joined row, or null."""

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        return slices(pl.DataFrame([self.frame[column] for column in columns]), self._locate, rows)

    def _locate(self, index: int) -> Text:
        places = [origin.locate(rows[index]) for origin, rows in self.origins if rows[index] is not None]
        return joined(places, " and ", " 和 ")


@dataclass(frozen=True)
class Side:
    """One table's checked ids and wanted columns."""

    name: Text
    origin: Origin
    ids: pl.Series
    values: list[pl.Series]


def join_tables(
    tables: Sequence[Table],
    on: Sequence[str],
    columns: Sequence[dict[str, str]],
    *,
    keep_unmatched: bool,
    label_sets: Collection[str] = (),
) -> Table:
    """Join tables on their id columns. `columns[i]` maps each wanted column of table i to its name in the result.

    Ids that some table lacks are an error or, with `keep_unmatched`, rows with nulls in that table's columns.
    `label_sets` are the joined columns in which a cell that is there but empty is an empty set.
    """
    names = [name for mapping in columns for name in mapping.values()]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            "Two joined columns would both be called {column}. Rename one of the files.",
            "关联后会有两列都名为 {column}。请给其中一个文件改名。",
            column=quoted(repeated[0]),
        )
    sides = [_read_side(table, on, mapping, label_sets) for table, mapping in zip(tables, columns, strict=True)]
    ids = pl.concat([side.ids for side in sides]).unique(maintain_order=True).to_frame("id")
    rows = [
        ids.join(side.ids.to_frame("id").with_row_index("row"), on="id", how="left", maintain_order="left")["row"]
        for side in sides
    ]
    absent = [(side, ids["id"].filter(at.is_null())) for side, at in zip(sides, rows, strict=True) if at.has_nulls()]
    if absent and not keep_unmatched:
        raise _unmatched(absent, ", ".join(on), ids.height)
    if not pl.select(pl.all_horizontal([at.is_not_null() for at in rows]).any()).item():
        raise _none_in_common(sides, ", ".join(on))
    name = joined([table.name for table in tables], " + ", " + ")
    reader = Joined(
        name=name,
        columns=tuple(names),
        has_absent_rows=True,
        suggests_decimal_commas=any(table.parts[0].reader.suggests_decimal_commas for table in tables),
        frame=pl.DataFrame([values.gather(at) for side, at in zip(sides, rows, strict=True) for values in side.values]),
        origins=[(side.origin, at) for side, at in zip(sides, rows, strict=True)],
    )
    notes = [note for table in tables for note in table.file_notes]
    notes += [
        Message(
            "{file} lacks {count:,} of the {total:,} ids.",
            "共 {total:,} 个 ID，{file} 缺少其中 {count:,} 个。",
            file=side.name,
            count=len(lacked),
            total=ids.height,
        )
        for side, lacked in absent
    ]
    return Table(
        name=name,
        columns=names,
        paths=[path for table in tables for path in table.paths],
        parts=[Part(reader, {column: column for column in names})],
        label_case=tables[0].label_case,
        file_notes=notes,
    )


def _read_side(table: Table, on: Sequence[str], mapping: dict[str, str], label_sets: Collection[str]) -> Side:
    option = Message("{option.id} in {file}", "{file} 的 {option.id}", file=table.name)
    id_columns = [find_column(name, table.columns, option) for name in on]
    wanted = list(dict.fromkeys([*id_columns, *mapping]))
    frames = [chunk.frame for part in table.parts for chunk in part.chunks(wanted)]
    if not frames:
        raise table.without_rows()
    origin = Origin(table.parts, id_columns)
    # Ids are compared as text, so that formats agree and 007 is not 7.
    each = [pl.concat([tidy_text(frame[column], whole_numbers=True) for frame in frames]) for column in id_columns]
    ids = functools.reduce(lambda first, second: first + " · " + second, each)
    _check_ids(ids, origin, table.name)
    frame = pl.concat(frames, how="vertical_relaxed")
    values = [frame.get_column(column).alias(name) for column, name in mapping.items()]
    filled = [with_empty_sets(cells) if cells.name in label_sets else cells for cells in values]
    return Side(table.name, origin, ids, filled)


def _check_ids(ids: pl.Series, origin: Origin, name: Text) -> None:
    column = listed(origin.id_columns)
    if ids.has_nulls():
        raise InputError(
            "Column {column} has no id on {place} ({count:,} such in all). Give every row an id.",
            "{column} 列在 {place} 没有 ID（共 {count:,} 行如此）。请为每一行填上 ID。",
            column=column,
            place=origin.locate(ids.is_null().arg_true()[0]),
            count=ids.null_count(),
        )
    repeats = ids.filter(~ids.is_first_distinct()).unique(maintain_order=True)
    if len(repeats):
        first, second = map(origin.locate, (ids == repeats[0]).arg_true()[:2])
        raise InputError(
            "Column {column} of {file} has {count:,} duplicate {ids}: {examples}. "
            "The first is on {first} and on {second}. "
            "Keep one row for each id, or name a further column with {option.id}, such as the run.",
            "{column} 列（{file}）有 {count:,} 个重复的 {ids}：{examples}。第一个出现在 {first} 和 {second}。"
            "请为每个 ID 只保留一行，或用 {option.id} 再加一列，如运行序号。",
            column=column,
            file=name,
            count=len(repeats),
            ids=Message("ids", "ID") if len(repeats) > 1 else Message("id", "ID"),
            examples=listed(repeats, EXAMPLES),
            first=first,
            second=second,
        )


def _unmatched(absent: Sequence[tuple[Side, pl.Series]], on: str, total: int) -> InputError:
    details = [
        Message(
            "{file} lacks {count:,} of the {total:,} ({examples})",
            "{file} 缺少 {total:,} 个中的 {count:,} 个（{examples}）",
            file=side.name,
            count=len(ids),
            total=total,
            examples=listed(ids, EXAMPLES),
        )
        for side, ids in absent
    ]
    return InputError(
        "The files do not have the same ids in {column}: {details}. Use {option.missing:drop} to keep the common rows.",
        "各文件 {column} 列中的 ID 不一致：{details}。可用 {option.missing:drop} 只保留共有的行。",
        column=quoted(on),
        details=joined(details, "; ", "；"),
    )


def _none_in_common(sides: Sequence[Side], on: str) -> InputError:
    examples = [
        Message("{file} has {ids}", "{file} 中有 {ids}", file=side.name, ids=listed(side.ids.head(EXAMPLES)))
        for side in sides
    ]
    return InputError(
        "No id in {column} is in every file: {examples}. Check {option.id}, and how ids are spelled.",
        "{column} 列中没有任何 ID 同时出现在所有文件里：{examples}。请检查 {option.id} 以及 ID 的写法。",
        column=quoted(on),
        examples=joined(examples, "; ", "；"),
    )
