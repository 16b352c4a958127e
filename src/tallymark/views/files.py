"""Save a report: whole or not at all, and never over an input."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from tallymark.records import Report
from tallymark.views import document

# Named, not imported: each format loads only its own libraries.
_RENDERERS = {".html": "html", ".md": "markdown", ".xlsx": "workbook"}
SUFFIXES = (".html", ".json", ".md", ".xlsx")


def check_target(path: str | os.PathLike[str], inputs: Sequence[Path] = ()) -> None:
    """Raise ValueError if a report cannot go to `path`. It is cheap, so call it before the work starts."""
    target, problem = _real(path), None
    if target.is_dir():
        problem = "it is a folder. Name a file in it, such as report.html"
    elif target.exists() and any(os.path.exists(source) and target.samefile(source) for source in inputs):
        problem = "it is one of the input files. Choose another name"
    elif Path(path).suffix.lower() not in SUFFIXES:
        problem = f"the suffix chooses the format. End the name with one of {', '.join(SUFFIXES)}"
    elif not target.parent.is_dir():
        problem = f"the folder {target.parent} does not exist. Create it or choose another"
    elif target.exists() and not target.is_file():
        problem = "it is not an ordinary file. Choose another name"
    elif not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        problem = "there is no permission to write it. Choose another place"
    if problem:
        raise ValueError(f"Cannot save the report as {path}: {problem}.")


def save(report: Report, path: str | os.PathLike[str], lang: str = "en", inputs: Sequence[Path] = ()) -> None:
    """Write the format that the suffix names."""
    check_target(path, inputs)
    content = _render(report, Path(path).suffix.lower(), lang)
    # A lone surrogate in a label becomes `\udc80`, which is also how JSON spells it.
    _replace(_real(path), content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace"))


def _real(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _render(report: Report, suffix: str, lang: str) -> str | bytes:
    if suffix == ".json":
        return json.dumps(document.to_dict(report, lang), ensure_ascii=False, allow_nan=False, indent=2) + "\n"
    return import_module(f"tallymark.views.{_RENDERERS[suffix]}").render(report, lang)


def _replace(target: Path, content: bytes) -> None:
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
