"""Paths, globs and folders become a list of files."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from tallymark.messages.errors import InputError

STDIN = "-"

Location = str | os.PathLike[str]


def expand(data: Location | Sequence[Location]) -> list[Path | str]:
    """List the individual files of a path, glob, folder or list of these. Standard input stays "-"."""
    locations = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not locations:
        raise InputError("The list of files is empty. Give at least one.", "文件列表为空。请至少传入一个文件。")
    try:
        return [file for location in locations for file in _files_of(os.fspath(location))]
    except OSError as error:
        raise InputError(
            "Cannot read {file}: {reason}.", "无法读取 {file}：{reason}。", file=error.filename, reason=error.strerror
        ) from None


def _files_of(location: str) -> Sequence[Path | str]:
    if location == STDIN:
        return [STDIN]
    if not location:
        raise InputError("The file name is empty.", "文件名为空。")
    pattern = os.path.expanduser(location)
    # A name that exists is taken as it is, even with brackets in it.
    if os.path.exists(pattern):
        return _files_in(Path(pattern)) if os.path.isdir(pattern) else [Path(pattern)]
    if not glob.has_magic(pattern):
        raise InputError("There is no file or folder {path}.", "找不到文件或文件夹 {path}。", path=location)
    matches = [Path(match) for match in glob.glob(pattern, recursive=True)]
    files = {file for match in matches if not _is_bookkeeping(match.name) for file in _files_of(str(match))}
    if not files:
        raise InputError("No file matches {pattern}.", "没有与 {pattern} 匹配的文件。", pattern=location)
    return sorted(files, key=_natural_order)


def _files_in(folder: Path) -> list[Path]:
    files = [
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(map(_is_bookkeeping, path.relative_to(folder).parts))
    ]
    if not files:
        raise InputError("The folder {folder} holds no data files.", "文件夹 {folder} 中没有数据文件。", folder=folder)
    return sorted(files, key=_natural_order)


def _is_bookkeeping(name: str) -> bool:
    """Spark's markers and checksums, hidden files and Excel's lock files. `_day=1` is a partition, though."""
    return (name.startswith(("_", ".", "~$")) and "=" not in name) or name.endswith(".crc")


def _natural_order(path: Path | str) -> str:
    """Put part-2 before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))
