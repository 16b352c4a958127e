"""JSON Lines, a block at a time."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from tallymark.sources.content import Block, Content
from tallymark.sources.reader import POLARS_ERRORS, Chunk, Reader
from tallymark.sources.wording import quoted

REMEDY = "JSON Lines has one whole object on each line, as pandas writes with to_json(orient='records', lines=True)."


@dataclass(frozen=True, kw_only=True)
class JsonLines(Reader):
    content: Content
    start: int

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        schema = {column: pl.Float64 if column in floats else pl.String for column in columns}
        for block in self.content.blocks(self.start, self.content.bytes_for(rows)):
            try:
                frame = pl.read_ndjson(block.data, schema=schema)
            except POLARS_ERRORS:
                frame = _parse_slowly(block, columns)
            chunk = Chunk(frame, partial(_locate, block), block.progress)
            if b"[" in block.data or block.data.count(b"{") > frame.height:
                _refuse_nesting(chunk, block)
            yield chunk


def open_json_lines(head: Block) -> list[Reader]:
    """Take the columns from the keys of the first lines."""
    columns = tuple(dict.fromkeys(key for _, record in _records(head) for key in record))
    return [JsonLines(name=head.content.name, columns=columns, content=head.content, start=head.start)]


def _records(block: Block) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(block.text().split("\n")):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise ValueError(f"There is no whole JSON object on {block.place(number)}: {quoted(line)}. {REMEDY}")
        yield number, record


def _parse_slowly(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    """Read what Polars refuses: text among floats, and the bare NaN that Python writes."""
    rows = [[_spelling(record.get(column)) for column in columns] for _, record in _records(block)]
    return pl.DataFrame(rows, schema=dict.fromkeys(columns, pl.String), orient="row")


def _spelling(value: object) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()  # JSON can hold half a surrogate pair; UTF-8 cannot.
    return json.dumps(value)


def _locate(block: Block, index: int) -> str:
    return block.place(next(islice(_records(block), index, None))[0])


def _refuse_nesting(chunk: Chunk, block: Block) -> None:
    """Polars gives lists and objects as text, in which form each would pass for a class."""
    for column in chunk.frame.select(pl.col(pl.String)):
        bracketed = column.str.contains(r"^[\[{]")
        if not bracketed.any():
            continue
        _, record = next(islice(_records(block), bracketed.arg_true()[0], None))
        if not isinstance(record[column.name], str):
            raise chunk.fault(column.name, bracketed, "which is not a single value. Give each value its own key.")
