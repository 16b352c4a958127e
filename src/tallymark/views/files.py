"""Save a report: whole or not at all, and never over an input."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from tallymark.analyses.report import Report
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, joined
from tallymark.views import document

# Named, not imported: each format loads only its own libraries.
_RENDERERS = {".html": "html", ".md": "markdown", ".xlsx": "workbook"}
SUFFIXES = (".html", ".json", ".md", ".xlsx")


def check_target(path: str | os.PathLike[str], inputs: Sequence[Path] = (), suffixes: Sequence[str] = SUFFIXES) -> None:
    """Refuse a path that a report cannot go to. It is cheap, so call it before the work starts."""
    if problem := _problem_with(real(path), Path(path).suffix.lower(), inputs, suffixes):
        raise InputError(
            "Cannot save the report as {path}: {problem}.",
            "无法将报告保存为 {path}：{problem}。",
            path=path,
            problem=problem,
        )


def _problem_with(target: Path, suffix: str, inputs: Sequence[Path], suffixes: Sequence[str]) -> Message | None:
    if target.is_dir():
        return Message(
            "it is a folder. Name a file in it, such as report.html", "它是文件夹。请指定其中的文件，如 report.html"
        )
    if target.exists() and any(os.path.exists(source) and target.samefile(source) for source in inputs):
        return Message("it is one of the input files. Choose another name", "它是输入文件之一。请换一个文件名")
    if suffix not in suffixes:
        return Message(
            "the suffix chooses the format. End the name with one of {suffixes}",
            "格式由扩展名决定。请使用以下扩展名之一：{suffixes}",
            suffixes=joined(suffixes),
        )
    if not target.parent.is_dir():
        return Message(
            "the folder {folder} does not exist. Create it or choose another",
            "文件夹 {folder} 不存在。请先创建，或换一个位置",
            folder=target.parent,
        )
    if target.exists() and not target.is_file():
        return Message("it is not an ordinary file. Choose another name", "它不是普通文件。请换一个文件名")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        return Message("there is no permission to write it. Choose another place", "没有写入权限。请换一个位置")
    return None


def save(report: Report, path: str | os.PathLike[str], lang: str = "en", inputs: Sequence[Path] = ()) -> None:
    """Write the format that the suffix names."""
    check_target(path, inputs)
    content = _render(report, Path(path).suffix.lower(), lang)
    # A lone surrogate in a label becomes `\udc80`, which is also how JSON spells it.
    replace(real(path), content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace"))


def real(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _render(report: Report, suffix: str, lang: str) -> str | bytes:
    if suffix == ".json":
        return json.dumps(document.to_dict(report, lang), ensure_ascii=False, allow_nan=False, indent=2) + "\n"
    return import_module(f"tallymark.views.{_RENDERERS[suffix]}").render(report, lang)


def replace(target: Path, content: bytes) -> None:
    # Not `tempfile`, whose files only their owner may read.
    draft = target.with_name(f".tallymark-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
