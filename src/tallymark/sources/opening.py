"""Opening files: telling their format, and lining up several as parts of one table."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tallymark.messages import say
from tallymark.sources.columnar import Format, open_columnar
from tallymark.sources.columns import fold
from tallymark.sources.content import ENCODING_REMEDY, HEAD_BYTES, Block, Content, load
from tallymark.sources.delimited import open_delimited
from tallymark.sources.jsonlines import open_json_lines
from tallymark.sources.layout import LabelCase
from tallymark.sources.part import Part
from tallymark.sources.paths import Location, expand
from tallymark.sources.reader import Reader
from tallymark.sources.table import Table
from tallymark.sources.wording import listed, quoted

COLUMNAR_SIGNATURES: dict[bytes, Format] = {b"PAR1": "Parquet", b"ARROW1": "Arrow", b"\xff" * 4: "Arrow stream"}
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_table(
    data: Location | Sequence[Location],
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    label_case: LabelCase = None,
) -> Table:
    """Open a path, glob, folder, "-" for standard input, or a list of these, as one table."""
    if label_case not in (None, "fold", "keep"):
        raise ValueError(f"--label-case must be fold or keep, not {quoted(label_case)}.")
    files = expand(data)
    _refuse_repeats(files)
    opened = {content.name: _open_file(content, encoding, sheet) for content in map(load, files)}
    first, *others = opened
    name = f"{first} and {len(others)} more file{'s' * (len(others) > 1)}" if others else first
    readers = [reader for file_readers in opened.values() for reader in file_readers]
    if not readers:
        raise ValueError(f"{name} {'are' if others else 'is'} empty. Check the export that wrote it.")
    # Spark writes an empty file for a partition without rows.
    notes = [say("source.empty", file=file) for file, file_readers in opened.items() if not file_readers]
    return Table(
        name=name,
        columns=list(readers[0].columns),
        paths=[file for file in files if isinstance(file, Path)],
        parts=[Part(reader, _match_columns(readers[0], reader)) for reader in readers],
        label_case=label_case,
        file_notes=notes + [note for reader in readers for note in reader.notes],
    )


def _refuse_repeats(files: Sequence[Path | str]) -> None:
    seen = set()
    for file in files:
        identity = file.resolve() if isinstance(file, Path) else file
        if identity in seen:
            raise ValueError(f"{file} is given twice, which would count its rows twice. Give it once.")
        seen.add(identity)


def _open_file(content: Content, encoding: str | None, sheet: str | None) -> list[Reader]:
    """Go by the first bytes: standard input has no extension, and many an ".xls" is text."""
    signature = content.read(8)
    for start, format in COLUMNAR_SIGNATURES.items():
        if signature.startswith(start):
            return open_columnar(content, format)
    if signature.startswith(WORKBOOK_SIGNATURES):
        from tallymark.sources.workbook import open_workbook  # Spares other formats the import of fastexcel.

        return open_workbook(content, sheet)
    is_utf8 = encoding is None or fold(encoding).replace("-", "") in ("utf8", "utf8sig")
    return _open_text(content if encoding is None or is_utf8 else content.transcoded(encoding))


def _open_text(content: Content) -> list[Reader]:
    if re.search(rb"\r[^\n]", content.read(HEAD_BYTES)):  # Old Mac line ends, which Polars cannot mix with others.
        content = replace(content, source=re.sub(rb"\r+\n|\r", b"\n", content.read()))
    data = content.head()
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    head = Block(content, start, data[start:])
    text = head.text().lstrip()
    if "\0" in text.partition("\n")[0]:
        raise ValueError(f"{content.name} is neither UTF-8 text nor Parquet, Arrow or xlsx. {ENCODING_REMEDY}")
    is_json = re.match(r'(\[\s*)?\{\s*["}]', text) or content.name.lower().endswith((".jsonl", ".ndjson"))
    return open_json_lines(head) if text and is_json else open_delimited(head)


def _match_columns(first: Reader, other: Reader) -> dict[str, str]:
    """Map the table's column names, which are the first file's, to another file's spelling of them."""
    spellings = {fold(column): column for column in other.columns}
    names = {column: column if column in other.columns else spellings.get(fold(column)) for column in first.columns}
    matched = {column: own for column, own in names.items() if own is not None}
    if len(matched) < len(names) or sorted(matched.values()) != sorted(set(other.columns)):
        raise ValueError(
            f"{first.name} has the columns {listed(first.columns)}, but {other.name} has {listed(other.columns)}. "
            "Parts of one table need the same columns. To join files that describe the same rows, name the column "
            "that they share with --id: files are never paired by row order."
        )
    return matched
