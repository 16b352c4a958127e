"""Opening files: telling their format, and lining up several as parts of one table."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Sequence
from pathlib import Path

from tallymark.messages.errors import InputError, listed, quoted
from tallymark.messages.message import FileName, Message, Text, series
from tallymark.sources.columnar import Format, open_columnar
from tallymark.sources.columns import fold
from tallymark.sources.content import ENCODING_REMEDY, HEAD_BYTES, Block, Content, load
from tallymark.sources.delimited import open_delimited
from tallymark.sources.forks import refuse_forked_process
from tallymark.sources.jsonlines import open_json_lines
from tallymark.sources.layout import LabelCase
from tallymark.sources.part import Part
from tallymark.sources.paths import Location, columns_of_paths, list_files
from tallymark.sources.reader import Reader
from tallymark.sources.table import Table
from tallymark.sources.wording import MOST_NAMES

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
        raise InputError(
            "{option.label_case} must be fold or keep, not {given}.",
            "{option.label_case} 只能是 fold 或 keep，不能是 {given}。",
            given=quoted(str(label_case)),
        )
    refuse_forked_process()
    files, skipped = list_files(data)
    _refuse_repeats(files)
    opened = {content.name: _open_file(content, encoding, sheet) for content in map(load, files)}
    name = _name_of_all(list(opened))
    readers = [reader for file_readers in opened.values() for reader in file_readers]
    if not readers:
        raise InputError(
            "{files} {are_empty}. Check the export that wrote it.",
            "{files} {are_empty}。请检查导出过程。",
            files=name,
            are_empty=Message("are empty", "都是空的") if len(opened) > 1 else Message("is empty", "是空的"),
        )
    # Spark writes an empty file for a partition without rows.
    read = [file for file, file_readers in opened.items() if file_readers]
    is_one_file = [os.fspath(file) for file in files] == [os.fspath(each) for each in _listed(data)] and len(files) == 1
    notes = [] if is_one_file else [_files_note(read, skipped)]
    notes += [
        Message("Skipped {file}, which is empty.", "已跳过空文件 {file}。", file=file)
        for file in opened
        if not opened[file]
    ]
    real = set(map(fold, readers[0].columns))
    constants = [
        {column: value for column, value in own.items() if fold(column) not in real}
        for own in columns_of_paths(files, not is_one_file)
    ]
    return Table(
        name=name,
        columns=[*readers[0].columns, *constants[0]],
        paths=[file for file in files if isinstance(file, Path)],
        parts=[
            Part(reader, _match_columns(readers[0], reader), own)
            for file_readers, own in zip(opened.values(), constants, strict=True)
            for reader in file_readers
        ],
        label_case=label_case,
        file_notes=notes + [note for reader in readers for note in reader.notes],
    )


def _listed(data: Location | Sequence[Location]) -> list[Path]:
    return [Path(each).expanduser() for each in ([data] if isinstance(data, str | os.PathLike) else data)]


def _files_note(read: list[Text], skipped: list[Path]) -> Message:
    others = Message("; skipped {files}", "；已跳过 {files}", files=series(list(map(FileName, skipped))))
    return Message(
        "Read {count:,} file(s): {files}{others}.",
        "已读取 {count:,} 个文件：{files}{others}。",
        count=len(read),
        files=series(read, 4),
        others=others if skipped else "",
    )


def _name_of_all(names: Sequence[Text]) -> Text:
    first, *others = names
    if not others:
        return first
    if len(others) == 1:
        return Message("{first} and 1 more file", "{first} 及另外 1 个文件", first=first)
    return Message("{first} and {count} more files", "{first} 及另外 {count} 个文件", first=first, count=len(others))


def _refuse_repeats(files: Sequence[Path | str]) -> None:
    seen = set()
    for file in files:
        identity = file.resolve() if isinstance(file, Path) else file
        if identity in seen:
            raise InputError(
                "{file} is given twice, which would count its rows twice. Give it once.",
                "{file} 传入了两次，其中的行会被重复计算。请只传入一次。",
                file=file,
            )
        seen.add(identity)


def _open_file(content: Content, encoding: str | None, sheet: str | None) -> list[Reader]:
    """Go by the first bytes: standard input has no extension, and many an ".xls" is text."""
    signature = content.read(8)
    for start, format in COLUMNAR_SIGNATURES.items():
        if signature.startswith(start):
            return open_columnar(content.inflated(), format)
    if signature.startswith(WORKBOOK_SIGNATURES):
        from tallymark.sources.workbook import open_workbook  # Spares other formats the import of fastexcel.

        return open_workbook(content.inflated(), sheet)
    is_utf8 = encoding is None or fold(encoding).replace("-", "") in ("utf8", "utf8sig")
    return _open_text(content if encoding is None or is_utf8 else content.transcoded(encoding))


def _open_text(content: Content) -> list[Reader]:
    if re.search(rb"\r[^\n]", content.read(HEAD_BYTES)):  # Old Mac line ends, which Polars cannot mix with others.
        content = Content(content.name, re.sub(rb"\r+\n|\r", b"\n", content.whole()))
    data = content.head()
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    head = Block(content, start, data[start:])
    text = head.text().lstrip()
    if "\0" in text.partition("\n")[0]:
        raise InputError(
            "{file} is neither UTF-8 text nor Parquet, Arrow or xlsx. {remedy}",
            "{file} 既不是 UTF-8 文本，也不是 Parquet、Arrow 或 xlsx 文件。{remedy}",
            file=content.name,
            remedy=ENCODING_REMEDY,
        )
    is_json = re.match(r'(\[\s*)?\{\s*["}]', text) or str(content.name).lower().removesuffix(".gz").endswith(
        (".jsonl", ".ndjson")
    )
    return open_json_lines(head) if text and is_json else open_delimited(head)


def _match_columns(first: Reader, other: Reader) -> dict[str, str]:
    """Map the table's column names, which are the first file's, to another file's spelling of them."""
    if first.columns == other.columns:
        return dict(zip(first.columns, first.columns, strict=True))
    spellings, exact = {fold(column): column for column in other.columns}, set(other.columns)
    names = {column: column if column in exact else spellings.get(fold(column)) for column in first.columns}
    matched = {column: own for column, own in names.items() if own is not None}
    if len(matched) < len(names) or sorted(matched.values()) != sorted(set(other.columns)):
        raise InputError(
            "{first} has the columns {first_columns}, but {other} has {other_columns}. "
            "Parts of one table need the same columns. To join files that describe the same rows, name the column "
            "that they share with {option.id}: files are never paired by row order.",
            "各文件的列不一致：{first} 的列为 {first_columns}，而 {other} 的列为 {other_columns}。"
            "同一张表的各个部分必须有相同的列。如果这些文件描述的是同一批行，"
            "请用 {option.id} 指定它们共有的列来关联；文件不会按行的顺序配对。",
            first=first.name,
            first_columns=listed(first.columns, MOST_NAMES),
            other=other.name,
            other_columns=listed(other.columns, MOST_NAMES),
        )
    return matched
