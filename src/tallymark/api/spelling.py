"""Options are `cost_fp=` in Python and `--cost-fp` in the shell. Messages follow the caller."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

from tallymark.catalogue import Metric

OPTIONS = (
    "truth pred score class_scores id task positive labels lower_is_positive weight by cluster missing metrics cutoff "
    "cost_fp cost_fn amount confidence interval resamples seed encoding sheet label_case lang scheduler"
).split()
_QUOTED = r"""(?<!\w)'[^']*'|"[^"]*\""""  # the user's own text, which is left as it is
_KEYWORD = re.compile(rf"{_QUOTED}|\b(?P<name>{'|'.join(OPTIONS)})=(?:'(?P<text>[^']*)'|(?P<number>[-\w.]*\w))?")
_FLAG = re.compile(
    rf"{_QUOTED}|--(?P<name>{'|'.join(OPTIONS).replace('_', '-')})\b"
    r"(?: (?P<text>drop|fold|keep|gb18030|utf-\d+|multiclass|regression)\b)?"
)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flags(message: str) -> str:
    def respell(match: re.Match[str]) -> str:
        if not match["name"]:
            return match[0]
        value = match["text"] or match["number"]
        return flag(match["name"]) + (f" {value}" if value else "")

    return _KEYWORD.sub(respell, message)


def as_keywords(message: str) -> str:
    def respell(match: re.Match[str]) -> str:
        return (
            match["name"].replace("-", "_") + (f"={match['text']!r}" if match["text"] else "=")
            if match["name"]
            else match[0]
        )

    return _FLAG.sub(respell, message)


def as_sentence(message: str) -> str:
    return "Column" + message.removeprefix("column") if message.startswith("column ") else message


@contextlib.contextmanager
def python_messages() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if len(error.args) == 1 and isinstance(error.args[0], str):
            error.args = (as_sentence(as_keywords(error.args[0])),)
        raise


def python_call(function: str, arguments: dict[str, Any], has_names: bool) -> str:
    """The call as text. Data never enters it: an array is shown by its argument's name."""

    def shown(name: str, value: Any) -> str:
        if isinstance(value, os.PathLike):
            return repr(os.fspath(value))
        if isinstance(value, Metric):
            return value.name
        if isinstance(value, str | int | float | None):
            return repr(value)
        if isinstance(value, dict) and name != "data":
            return "{" + ", ".join(f"{key!r}: {shown(f'{name}[{key!r}]', item)}" for key, item in value.items()) + "}"
        is_option = name in ("labels", "metrics", "lower_is_positive")
        is_short = isinstance(value, list | tuple) and len(value) <= 100
        if is_short and (is_option or (has_names and all(isinstance(item, str | os.PathLike) for item in value))):
            return "[" + ", ".join(shown(name, item) for item in value) + "]"
        return name

    return f"tallymark.{function}({', '.join(f'{name}={shown(name, value)}' for name, value in arguments.items())})"
