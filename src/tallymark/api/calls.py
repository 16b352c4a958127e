"""The Python call that reproduces a result."""

from __future__ import annotations

import os
from collections.abc import Mapping

from tallymark.catalogue import Metric
from tallymark.engine.selection import OF_COLUMNS, is_names
from tallymark.messages.message import FileName


def python_call(function: str, arguments: Mapping[str, object], has_names: bool) -> str:
    """The call as text. Data never enters it: an array is shown by its argument's name."""

    def shown(name: str, value: object) -> str:
        if name == "data" and isinstance(value, str | os.PathLike):
            return repr(FileName(value).relative)
        if isinstance(value, Metric):
            return value.name
        if isinstance(value, str | int | float | None):
            return repr(value)
        if isinstance(value, dict) and name != "data":
            return "{" + ", ".join(f"{key!r}: {shown(f'{name}[{key!r}]', item)}" for key, item in value.items()) + "}"
        if not isinstance(value, list | tuple) or len(value) > 100:
            return name
        holds_data = name.partition("[")[0] in (*OF_COLUMNS, "data", "matrix") or (
            name == "where" and not is_names(value)
        )
        if not holds_data or (has_names and all(isinstance(item, str | os.PathLike) for item in value)):
            return "[" + ", ".join(shown(name, item) for item in value) + "]"
        return name

    return f"tallymark.{function}({', '.join(f'{name}={shown(name, value)}' for name, value in arguments.items())})"
