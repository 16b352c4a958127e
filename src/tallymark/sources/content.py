"""The bytes of one input, on disk or in memory."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tallymark.kernels.threads import chunks
from tallymark.messages.errors import InputError
from tallymark.messages.message import FileName, Message, Option, Text
from tallymark.sources.wording import reason

HEAD_BYTES = 1 << 16
COUNTED_AT_ONCE = 1 << 19  # bytes that stay in cache
LARGEST_BLOCK = 1 << 25
LONGEST_CELL_LINES = 10_000
LONGEST_LINE = 1 << 27  # bytes
MOST_INFLATED = 1 << 29  # bytes of a compressed file, where it cannot be streamed
COMPRESSIONS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d(1AY&SY|\x17rE8P)", "lzma": rb"\xfd7zXZ\x00"}  # by module
OTHER_COMPRESSIONS = rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|7z\xbc\xaf|Rar!\x1a|\xff\x06\x00\x00sNaPpY|x[\x01\x9c\xda]"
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

    compression: str | None = None

    @contextmanager
    def _streams(self) -> Iterator[tuple[BinaryIO, BinaryIO]]:
        """The bytes as they are stored, and as they read."""
        try:
            with io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb") as stored:
                yield stored, stored if self.compression is None else import_module(self.compression).open(stored)
        except Exception as error:
            if isinstance(error, OSError) and error.strerror:
                raise InputError(
                    "Cannot read {file}: {reason}.",
                    "无法读取 {file}：{reason}。",
                    file=self.name,
                    reason=error.strerror,
                ) from None
            if not (isinstance(error, OSError | EOFError) or type(error).__module__ in ("zlib", "_lzma")):
                raise
            raise InputError(
                "{file} is a damaged {kind} file: {reason}. Copy or export it again.",
                "{file} 是已损坏的 {kind} 文件：{reason}。请重新复制或导出。",
                file=self.name,
                kind=self.compression,
                reason=reason(error),
            ) from None

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with self._streams() as (_, stream):
            yield stream

    def read(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def whole(self) -> bytes:
        if len(data := self.read(MOST_INFLATED + 1 if self.compression else -1)) > MOST_INFLATED and self.compression:
            raise InputError(
                "{file} unpacks to over {most} MB, the limit for a compressed file that is not plain UTF-8 text. "
                "Unpack it first.",
                "{file} 解压后超过 {most} MB；不是普通 UTF-8 文本的压缩文件以此为上限。请先解压。",
                file=self.name,
                most=MOST_INFLATED >> 20,
            )
        return data

    def inflated(self) -> Content:
        return self if self.compression is None else Content(self.name, self.whole())

    def head(self) -> bytes:
        """The first whole lines."""
        with self.open() as stream:
            return stream.read(HEAD_BYTES) + self._rest_of_line(stream)

    def _rest_of_line(self, stream: BinaryIO) -> bytes:
        if len(rest := stream.readline(LONGEST_LINE)) == LONGEST_LINE:
            raise InputError(
                "{file} has a line of over {most} MB, which is the limit. Check that it is a table with a row a line.",
                "{file} 中有一行超过 {most} MB 的上限。请确认它是每行一条记录的表格。",
                file=self.name,
                most=LONGEST_LINE >> 20,
            )
        return rest

    def bytes_for(self, rows: int) -> int:
        """Estimate how many bytes hold so many lines."""
        head = self.head()
        return min(LARGEST_BLOCK, rows * len(head) // (head.count(b"\n") or 1))

    def blocks(self, start: int, size: int, quote: bytes = b"") -> Iterator[Block]:
        """Cut the bytes from `start` on into blocks of whole lines that do not end between two quotes."""
        with self._streams() as (stored, stream):
            total = stored.seek(0, io.SEEK_END)
            stored.seek(0)
            stream.seek(start)
            data = self._lines(stream, size, quote)
            while data:
                is_near_end = stored.tell() >= total  # Only then is it worth holding two blocks, to know the last.
                following = self._lines(stream, size, quote) if is_near_end else b""
                yield Block(
                    self, start, data, 1.0 if is_near_end and not following else min(stored.tell() / total, 0.999)
                )
                start += len(data)
                data = following if is_near_end else self._lines(stream, size, quote)

    def _lines(self, stream: BinaryIO, size: int, quote: bytes) -> bytes:
        if self.compression:
            data = stream.read(size) + self._rest_of_line(stream)
        else:  # Finding the end first lets the block be read in one piece, without a second copy.
            start = stream.tell()
            stream.seek(start + size)
            length = size + len(self._rest_of_line(stream))
            stream.seek(start)
            data = stream.read(length)
        if quote and quote in data and count_byte(data, quote) % 2:
            data += self._rest_of_quoted_cell(stream, quote)
        return data

    def _rest_of_quoted_cell(self, stream: BinaryIO, quote: bytes) -> bytes:
        # Bounded, because an inch mark opens a quote that nothing closes.
        lines: list[bytes] = []
        size = 0
        while len(lines) < LONGEST_CELL_LINES and size < LARGEST_BLOCK:
            lines.append(line := self._rest_of_line(stream))
            size += len(line)
            if not line or line.count(quote) % 2:
                break
        return b"".join(lines)

    def transcoded(self, encoding: str) -> Content:
        try:
            return Content(self.name, self.whole().decode(encoding).encode())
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
        content = Content(FileName(file), file.absolute())
        if not file.is_file():
            content = replace(content, source=content.whole())
    signature = content.read(10)
    if re.match(OTHER_COMPRESSIONS, signature):
        raise InputError(
            "{file} is compressed in a format other than gzip, bzip2 or xz. Unpack it first.",
            "{file} 的压缩格式不是 gzip、bzip2 或 xz。请先解压。",
            file=content.name,
        )
    compression = next((module for module, start in COMPRESSIONS.items() if re.match(start, signature)), None)
    return replace(content, compression=compression)


def count_byte(data: bytes, byte: bytes) -> int:
    """`data.count(byte)`, several times faster."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[part] == ord(byte))) for part in chunks(len(codes), COUNTED_AT_ONCE))
