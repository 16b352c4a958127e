"""Paths, globs and folders become a list of files, and their names become columns."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from tallymark.messages.errors import InputError
from tallymark.messages.message import FileName

STDIN = "-"
FILE = "file"  # the column of file names
# Their logs say which files count. The others hold rows that were since changed or deleted.
VERSIONED_TABLES = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}

Location = str | os.PathLike[str]


class Listing(NamedTuple):
    files: list[Path | str]  # Standard input stays "-".
    skipped: list[Path]


def list_files(data: Location | Sequence[Location]) -> Listing:
    """The individual files of a path, glob, folder or list of these."""
    locations = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not locations:
        raise InputError("The list of files is empty. Give at least one.", "文件列表为空。请至少传入一个文件。")
    skipped: list[Path] = []
    try:
        files = [file for location in locations for file in _files_of(os.fspath(location), skipped)]
    except OSError as error:
        raise InputError(
            "Cannot read {file}: {reason}.", "无法读取 {file}：{reason}。", file=error.filename, reason=error.strerror
        ) from None
    return Listing(files, sorted(set(skipped)))


def expand(data: Location | Sequence[Location]) -> list[Path | str]:
    return list_files(data).files


def _files_of(location: str, skipped: list[Path]) -> Sequence[Path | str]:
    if location == STDIN:
        return [STDIN]
    if not location or "\0" in location:
        raise InputError("The file name is empty or not valid.", "文件名为空或无效。")
    pattern = os.path.expanduser(location)
    # A name that exists is taken as it is, even with brackets in it.
    if os.path.isdir(pattern):
        if not (files := sorted(_walk(Path(pattern), skipped), key=_natural_order)):
            raise InputError(
                "The folder {folder} holds no data files.", "文件夹 {folder} 中没有数据文件。", folder=location
            )
        return files
    if os.path.exists(pattern):
        return [Path(pattern)]
    if not glob.has_magic(pattern):
        raise InputError("There is no file or folder {path}.", "找不到文件或文件夹 {path}。", path=location)
    if not (files := sorted(set(_matches(pattern, skipped)), key=_natural_order)):
        raise InputError("No file matches {pattern}.", "没有与 {pattern} 匹配的文件。", pattern=location)
    return files


def _matches(pattern: str, skipped: list[Path]) -> Iterator[Path]:
    """What a wildcard finds is sifted as a folder is. What the user spelt out is taken."""
    spelt = Path(pattern).parts
    matches = list(map(Path, glob.glob(pattern, recursive=True)))
    for folder in {folder for match in matches for folder in match.parents}:
        _refuse_versioned_table(folder)
    for match in matches:
        if any(_is_bookkeeping(part) and part not in spelt for part in match.parts):
            skipped.append(match)
        else:
            yield from _walk(match, skipped)


def _walk(path: Path, skipped: list[Path], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Follows links. A broken one is listed, and so stops the run when it is opened."""
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in above:
        _refuse_versioned_table(path)
        for child in path.iterdir():
            if _is_bookkeeping(child.name) or (child.exists() and not (child.is_file() or child.is_dir())):
                skipped.append(child)
            else:
                yield from _walk(child, skipped, (*above, real))


def _refuse_versioned_table(folder: Path) -> None:
    for marker, kind in VERSIONED_TABLES.items():
        if any(folder.glob(marker)):
            raise InputError(
                "{folder} is a {kind} table, whose files also hold rows that were changed or deleted. "
                "Read it with a {kind} library and pass the frame, or export it as Parquet.",
                "{folder} 是 {kind} 表，其文件中还留有已修改或已删除的行。"
                "请用 {kind} 的库读取后传入数据框，或导出为 Parquet。",
                folder=folder,
                kind=kind,
            )


def _is_bookkeeping(name: str) -> bool:
    """Spark's markers and checksums, hidden files and Excel's lock files. `_day=1` is a partition, though."""
    return (name.startswith(("_", ".", "~$")) and "=" not in name) or name.endswith(".crc")


def _natural_order(path: Path | str) -> str:
    """Put part-2 before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def columns_of_paths(files: Sequence[Path | str], are_stacked: bool) -> list[dict[str, str | None]]:
    """For each file, the values of folders such as `month=1` and, if they are stacked, its name."""
    paths = [Path(FileName(file)) for file in files]
    pairs = [[folder.partition("=") for folder in path.parent.parts] for path in paths]
    each: list[dict[str, str | None]] = [
        {
            unquote(name): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for name, sign, value in own
            if name and sign
        }
        for own in pairs
    ]
    if are_stacked:
        names = [path.name for path in paths]
        if len(set(names)) < len(names):
            names = [FileName(file).relative for file in files]
        each = [{FILE: name} | own for name, own in zip(names, each, strict=True)]
    absent: dict[str, str | None] = {name: None for own in each for name in own}
    return [absent | own for own in each]
