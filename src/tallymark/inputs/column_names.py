"""Match the names of a table's columns, whatever beginning or ending they share."""

from __future__ import annotations

import itertools
import re
from collections.abc import Hashable, Sequence

from tallymark.inputs.aliases import ArrayLike
from tallymark.messages.errors import listed


def spellings(names: tuple[str, ...]) -> list[list[str]]:
    """The names as they are, and without the beginning or ending that they share."""
    start, end = _shared_start(names), _shared_start([name[::-1] for name in names])[::-1]
    to_separator = len(re.sub(r"[^\W_]*$", "", start)), len(re.sub(r"^[^\W_]*", "", end))
    cuts = [(0, 0), (to_separator[0], 0), (0, to_separator[1]), to_separator, (len(start.rstrip("0123456789")), 0)]
    return [[name[front : len(name) - back] for name in names] for front, back in cuts]


def order_by_name(wanted: tuple[str, ...], names: tuple[str, ...]) -> list[int] | None:
    """Where each wanted column is among `names`, if both name the same things."""
    for own, other in itertools.product(spellings(wanted), spellings(names)):
        if len(set(own)) == len(own) and sorted(own) == sorted(other):
            place_of = {name: place for place, name in enumerate(other)}
            return [place_of[name] for name in own]
    return None


def _shared_start(names: Sequence[str]) -> str:
    alike = itertools.takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in alike)


def column_names(source: ArrayLike) -> list[Hashable]:
    """Of a frame; nothing for anything else."""
    return list(getattr(source, "column_names", None) or getattr(source, "columns", ()))


def refuse_other_order(wanted: Sequence[object], table: ArrayLike, name: str) -> None:
    """Columns are read by position, which must not contradict their names."""
    names = tuple(column_names(table))
    order = order_by_name(tuple(map(str, wanted)), tuple(map(str, names))) if len(names) == len(wanted) > 1 else None
    if order is not None and order != sorted(order):
        raise ValueError(
            f"The columns of {name} ({listed(names)}) would be read as {listed(wanted)}, against their names. "
            "Put them in that order."
        )
