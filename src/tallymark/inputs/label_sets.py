"""Cells that hold several labels. Whatever their container, they travel as text: `a|b`, or `["a", "b"]`."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Sequence

import numpy as np

from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column import Column, from_objects
from tallymark.inputs.containers import library_of
from tallymark.inputs.words import MISSING_LABELS, spelled
from tallymark.messages.errors import InputError
from tallymark.messages.message import Text

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
EMPTY_SET = "[]"

_ITEM = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?\d+(?:\.\d*)?(?:e[-+]?\d+)?|[Tt]rue|[Ff]alse"""
_ITEMS = rf"\s*(?:(?:{_ITEM})(?:\s*,\s*|\s+|(?=[\]}})])))*"
_WRITTEN = re.compile(rf"\[{_ITEMS}\]|\{{{_ITEMS}\}}|\((?=\s*['\")]){_ITEMS}\)|set\(\)")
_BARE = re.compile(r"\[[^\[\]]*\]")
_NUMPY_SCALAR = re.compile(rf"np\.\w+\(({_ITEM})\)")


def collections_in(source: ArrayLike) -> list[ArrayLike] | None:
    """The cells of a column whose first value is a list or a set."""
    library = library_of(source)
    if library in ("polars", "pyarrow"):
        kind = str(getattr(source, "dtype" if library == "polars" else "type", "")).lower()
        is_nested = kind.startswith(("list", "large_list", "array", "fixed_size_list"))
        return None if not is_nested else source.to_list() if library == "polars" else source.to_pylist()
    if library and not (source.ndim == 1 and (source.dtype == object or "list<" in str(source.dtype))):
        return None
    if not (library or isinstance(source, list | tuple)):
        return None
    first = next((cell for cell in source if cell is not None and not (isinstance(cell, float) and cell != cell)), None)
    return list(source) if isinstance(first, COLLECTIONS) else None


def is_table(cells: Sequence[ArrayLike]) -> bool:
    """Whether they are rows of numbers, all equally long."""
    lengths = {len(cell) if isinstance(cell, list | tuple | np.ndarray) else -1 for cell in cells if cell is not None}
    first = next(cell for cell in cells if cell is not None)
    return len(lengths) == 1 and min(lengths) > 0 and not isinstance(first[0], str)


def as_written(cells: Sequence[ArrayLike], name: Text) -> Column:
    written: dict[tuple[object, ...], str] = {}

    def text_of(cell: ArrayLike) -> str | None:
        if not isinstance(cell, COLLECTIONS):
            return json.dumps([cell]) if isinstance(cell, str | int) else None
        if any(isinstance(item, (*COLLECTIONS, dict)) for item in cell):
            raise InputError(
                "{name} holds lists within lists. Give each row one flat list of labels.",
                "{name} 含有嵌套的列表。请为每行提供一个不嵌套的标签列表。",
                name=name,
            )
        if (key := tuple(cell)) not in written:
            items = [spelled(item.item() if isinstance(item, np.generic) else item) for item in key]
            written[key] = json.dumps(items if not isinstance(cell, set | frozenset) else list(map(str, items)))
        return written[key]

    return from_objects(list(map(text_of, cells)), name)


def are_written_lists(cells: Sequence[object]) -> bool:
    """Words in brackets, such as [PAD], are not; but beside [a, b], as Spark writes it, [a] is."""
    texts = [cell for cell in cells if isinstance(cell, str) and cell not in MISSING_LABELS]
    if not texts or not all(_WRITTEN.fullmatch(text) or _BARE.fullmatch(text) for text in texts):
        return False
    return any(_WRITTEN.fullmatch(text) or "," in text or "('" in text for text in texts)


def items_of(text: str, separator: str | None) -> list[str | float]:
    """A written list's items, or the parts between separators. Anything else is one label."""
    if _WRITTEN.fullmatch(plain := _NUMPY_SCALAR.sub(r"\1", text)):
        return [_value_of(item) for item in re.findall(_ITEM, plain)]
    if _BARE.fullmatch(text) and (separator or ",") == ",":
        text, separator = text[1:-1], ","
    return [part for each in (text.split(separator) if separator else [text]) if (part := each.strip())]


def _value_of(item: str) -> str | float:
    if item[0] not in "'\"":
        return (
            float(item)
            if re.search("[.e]", item.rstrip("rueals")[1:])
            else int({"t": "1", "f": "0"}.get(item[0].lower(), item))
        )
    if "\\" not in item:
        return item[1:-1].strip()
    try:
        return str(json.loads(item) if item[0] == '"' else ast.literal_eval(item)).strip()
    except (ValueError, SyntaxError):
        return item[1:-1].strip()
