"""The bytes of one input, on disk or in memory."""

from __future__ import annotations

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tallymark.kernels.threads import chunks
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Option, Text
from tallymark.sources.wording import reason

HEAD_BYTES = 1 << 16
COUNTED_AT_ONCE = 1 << 19  # bytes that stay in cache
LARGEST_BLOCK = 1 << 25
LONGEST_CELL_LINES = 10_000
ENCODING_REMEDY = Message(
    "Name its encoding: {option.encoding:gb18030} for Chinese Excel, cp1252 for Western Excel, "
    "utf-16 for 'Unicode text'.",
    "请指定编码：中文版 Excel 导出的文件用 {option.encoding:gb18030}，西文版用 cp1252，“Unicode 文本”用 utf-16。",
)


@dataclass(frozen=True)
class Content:
    name: Text
    source: Path | bytes
    """An absolute path, so that another process can open it, or the bytes themselves."""

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        try:
            with io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb") as stream:
                yield stream
        except OSError as error:
            raise InputError(
                "Cannot read {file}: {reason}.", "无法读取 {file}：{reason}。", file=self.name, reason=error.strerror
            ) from None

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def head(self) -> bytes:
        """The first whole lines."""
        with self.open() as stream:
            return stream.read(HEAD_BYTES) + stream.readline()

    def bytes_for(self, rows: int) -> int:
        """Estimate how many bytes hold so many lines."""
        head = self.head()
        return min(LARGEST_BLOCK, rows * len(head) // (head.count(b"\n") or 1))

    def blocks(self, start: int, size: int, quote: bytes = b"") -> Iterator[Block]:
        """Cut the bytes from `start` on into blocks of whole lines that do not end between two quotes."""
        with self.open() as stream:
            total = stream.seek(0, io.SEEK_END)
            while start < total:
                # Finding the end first lets the block be read in one piece, without a second copy.
                stream.seek(start + size)
                length = size + len(stream.readline())
                stream.seek(start)
                data = stream.read(length)
                if quote and quote in data and count_byte(data, quote) % 2:
                    data += _rest_of_quoted_cell(stream, quote)
                yield Block(self, start, data, min(1.0, stream.tell() / total))
                start += max(len(data), length)

    def transcoded(self, encoding: str) -> Content:
        try:
            return replace(self, source=self.read().decode(encoding).encode())
        except LookupError:
            raise InputError(
                "{given} is no text encoding. Try gb18030 or cp1252.",
                "{given} 不是有效的文本编码。请尝试 gb18030 或 cp1252。",
                given=Option("encoding", encoding),
            ) from None
        except UnicodeError as error:
            raise InputError(
                "{file} is not {encoding} text: {reason}. Check {option.encoding}.",
                "{file} 不是 {encoding} 编码的文本：{reason}。请检查 {option.encoding}。",
                file=self.name,
                encoding=encoding,
                reason=reason(error),
            ) from None


@dataclass(frozen=True)
class Block:
    """Whole lines of a text file."""

    content: Content
    start: int
    data: bytes
    progress: float = 1.0

    def place(self, line: int) -> Message:
        """Name the block's line `line`, from 0. Earlier lines are counted only now, as few blocks need it."""
        earlier = 0
        with self.content.open() as stream:
            while data := stream.read(min(LARGEST_BLOCK, self.start - stream.tell())):
                earlier += count_byte(data, b"\n")
        return Message("line {line} of {file}", "{file} 第 {line} 行", line=earlier + line + 1, file=self.content.name)

    def text(self) -> str:
        try:
            return self.data.decode()
        except UnicodeDecodeError as error:
            raise InputError(
                "The text on {place} is not UTF-8. {remedy}",
                "位于 {place} 的文本不是 UTF-8 编码。{remedy}",
                place=self.place(self.data.count(b"\n", 0, error.start)),
                remedy=ENCODING_REMEDY,
            ) from None


def load(file: Path | str) -> Content:
    """Open a file, or standard input for "-". What cannot be read twice in place is held in memory."""
    if isinstance(file, str):
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError(
                "Nothing is piped to standard input. Pipe a file in, or give its name in place of '-'.",
                "标准输入中没有数据。请通过管道传入文件，或把 '-' 换成文件名。",
            )
        content = Content(Message("standard input", "标准输入"), sys.stdin.buffer.read())
    else:
        content = Content(str(file), file.absolute())
        if not file.is_file():
            content = replace(content, source=content.read())
    if content.read(2) != b"\x1f\x8b":
        return content
    try:
        return replace(content, source=gzip.decompress(content.read()))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            "{file} is a damaged gzip file: {reason}. Copy or export it again.",
            "{file} 是已损坏的 gzip 文件：{reason}。请重新复制或导出。",
            file=content.name,
            reason=reason(error),
        ) from None


def count_byte(data: bytes, byte: bytes) -> int:
    """`data.count(byte)`, several times faster."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[part] == ord(byte))) for part in chunks(len(codes), COUNTED_AT_ONCE))


def _rest_of_quoted_cell(stream: BinaryIO, quote: bytes) -> bytes:
    # Bounded, because an inch mark opens a quote that nothing closes.
    lines = []
    for _ in range(LONGEST_CELL_LINES):
        lines.append(stream.readline())
        if not lines[-1] or lines[-1].count(quote) % 2:
            break
    return b"".join(lines)
