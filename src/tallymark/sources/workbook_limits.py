"""Measure a workbook before it is loaded: its reader takes memory for every cell up to the farthest, or aborts."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

from tallymark.messages.errors import InputError, quoted
from tallymark.sources.columns import fold
from tallymark.sources.content import Content

MOST_CELLS = 20_000_000
MOST_UNPACKED = 1 << 30  # bytes
UNREADABLE = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, EOFError, NotImplementedError)

_FILLED_CELL = re.compile(rb"""[<:]c (?:[^>]*? )?r=["']([A-Z]{1,3})([0-9]{1,9})["'][^>]*(?<!/)>""")


def within_limits(content: Content, sheet: str | None) -> bytes:
    """The workbook's bytes. Old xls files are small by their format."""
    if not (data := content.whole()).startswith(b"PK"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = dict(_sheets(archive))
        chosen = {name: member for name, member in members.items() if sheet is None or fold(name) == fold(sheet)}
        unread = set(members.values()) - set(chosen.values())
        if sum(each.file_size for each in archive.infolist() if each.filename not in unread) > MOST_UNPACKED:
            raise InputError(
                "{file} unpacks to over {most:,} MB, the limit for a workbook. Save the sheet as CSV.",
                "{file} 解压后超过 {most:,} MB 的工作簿上限。请把工作表另存为 CSV。",
                file=content.name,
                most=MOST_UNPACKED >> 20,
            )
        for name, member in chosen.items():
            letters, row = _farthest(archive.open(member))
            width = sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(reversed(letters)))
            if width * row > MOST_CELLS:
                raise InputError(
                    "The cells of sheet {sheet} of {file} reach column {column} and row {row:,}, and the limit is "
                    "{most:,} cells. Clear any stray cells out there, or save the table as CSV.",
                    "{file} 的工作表 {sheet} 延伸到 {column} 列、第 {row:,} 行，而上限为 {most:,} 个单元格。"
                    "请清除远处多余的单元格，或把表格另存为 CSV。",
                    sheet=quoted(name),
                    file=content.name,
                    column=letters.decode(),
                    row=row,
                    most=MOST_CELLS,
                )
    return data


def _sheets(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Each one's name, and its member of the archive."""
    book, links = (archive.open(name).read(1 << 24) for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(links)}
    for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet"):
        target = next((targets.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        yield sheet.get("name", ""), "xl/" + target.lstrip("/").removeprefix("xl/")


def _farthest(stream: IO[bytes]) -> tuple[bytes, int]:
    """The letters of the last column, and the last row, that hold a value."""
    columns, last_row, overlap = {b""}, 0, b""
    while data := stream.read(1 << 22):
        if cells := _FILLED_CELL.findall(overlap + data):
            letters, rows = zip(*cells, strict=True)
            columns.update(letters)
            last_row = max(last_row, *map(int, set(rows)))
        overlap = data[-200:]
    return max(columns, key=lambda letters: (len(letters), letters)), last_row
