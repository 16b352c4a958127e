"""JSON Lines, a block at a time."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import partial
from itertools import islice

import polars as pl

from tallymark.messages.errors import InputError, quoted
from tallymark.messages.message import Message, Text
from tallymark.sources.content import Block, Content
from tallymark.sources.reader import POLARS_ERRORS, Chunk, Reader


@dataclass(frozen=True, kw_only=True)
class JsonLines(Reader):
    content: Content
    start: int

    def chunks(self, columns: Sequence[str], floats: Set[str], rows: int) -> Iterator[Chunk]:
        schema = {column: pl.Float64 if column in floats else pl.String for column in columns}
        is_plain = "*" not in columns  # Polars would take it for a pattern.
        for block in self.content.blocks(self.start, self.content.bytes_for(rows)):
            try:
                frame = pl.read_ndjson(block.data, schema=schema) if is_plain else _parse_slowly(block, columns)
            except POLARS_ERRORS:
                frame = _parse_slowly(block, columns)
            except UnicodeEncodeError as error:  # JSON can spell half a surrogate pair, which Polars cannot hold.
                raise InputError(
                    "The key {key} of {file} is not valid Unicode. Rename it.",
                    "键 {key}（{file}）不是有效的 Unicode 文本。请给它改名。",
                    key=quoted(error.object),
                    file=self.name,
                ) from None
            chunk = Chunk(frame, partial(_locate, block), block.progress)
            if block.data.count(b"{") > frame.height:
                _refuse_nesting(chunk, block)
            yield chunk


def open_json_lines(head: Block) -> list[Reader]:
    """Take the columns from the keys of the first lines."""
    if not (columns := tuple(dict.fromkeys(key for _, record in _records(head) for key in record))):
        return []
    return [JsonLines(name=head.content.name, columns=columns, content=head.content, start=head.start)]


def _records(block: Block) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(block.text().split("\n")):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(
                "There is no whole JSON object on {place}: {line}. JSON Lines has one whole object on each line, "
                "as pandas writes with to_json(orient='records', lines=True).",
                "位于 {place} 的内容不是完整的 JSON 对象：{line}。JSON Lines 要求每行一个完整的对象，"
                "可用 pandas 的 to_json(orient='records', lines=True) 导出。",
                place=block.place(number),
                line=quoted(line),
            )
        yield number, record


def _parse_slowly(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    """Read what Polars refuses: text among floats, and the bare NaN that Python writes."""
    rows = [[_spelling(record.get(column)) for column in columns] for _, record in _records(block)]
    return pl.DataFrame(
        {column: pl.Series([row[at] for row in rows], dtype=pl.String) for at, column in enumerate(columns)}
    )


def _spelling(value: object) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()  # JSON can hold half a surrogate pair; UTF-8 cannot.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


def _locate(block: Block, index: int) -> Text:
    return block.place(next(islice(_records(block), index, None))[0])


def _refuse_nesting(chunk: Chunk, block: Block) -> None:
    """Polars gives objects as text, in which form each would pass for a class."""
    for column in chunk.frame:
        if column.dtype != pl.String or not (bracketed := column.str.contains(r"^\[?\{")).any():
            continue
        _, record = next(islice(_records(block), bracketed.arg_true()[0], None))
        if not isinstance(record[column.name], str):
            complaint = Message(
                "which is not a single value. Give each value its own key.", "不是单个值。请为每个值单独设一个键。"
            )
            raise chunk.fault(column.name, bracketed, complaint)
