"""What `by=` says beyond a column's name: `age:45,55`, `age:q4`, `date:month` and `region*channel`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from tallymark.inputs.words import as_number
from tallymark.messages.errors import InputError
from tallymark.messages.message import Option

PERIODS = ("day", "week", "month", "quarter", "year")
MOST_QUANTILES = 100


class Cut(NamedTuple):
    """How one column's values become slices. With nothing set, only many fractional values are cut, into fifths."""

    column: str
    edges: tuple[float, ...] = ()
    quantiles: int = 0
    period: str = ""


class Slicing(NamedTuple):
    name: str
    cuts: tuple[Cut, ...]  # several are crossed


def slicing_in(text: str, is_column: Callable[[str], bool]) -> Slicing | None:
    """None for a plain name or a pattern."""
    if is_column(text):
        return None
    cuts = []
    for part in text.split("*"):
        name, _, how = (part, "", "") if is_column(part) else part.replace("：", ":").rpartition(":")
        if not is_column(name):
            return None
        cuts.append(_cut(name.strip(), how.strip().lower(), text))
    return Slicing("*".join(cut.column for cut in cuts), tuple(cuts))


def _cut(column: str, how: str, text: str) -> Cut:
    if not how or how in PERIODS:
        return Cut(column, period=how)
    if (match := re.fullmatch(r"q(\d{1,3})", how)) and 2 <= int(match[1]) <= MOST_QUANTILES:
        return Cut(column, quantiles=int(match[1]))
    edges = [as_number(each) for each in re.split("[,，]", how)]
    if numbers := [float(edge) for edge in edges if edge is not None and None not in edges]:
        return Cut(column, tuple(sorted(set(numbers))))
    raise InputError(
        "{given} is not understood. After the colon, give edges (45,55), quantiles (q2 to q100), "
        "or day, week, month, quarter or year.",
        "无法理解 {given}。冒号之后应为分界点（45,55）、分位数（q2 至 q100），或 day、week、month、quarter、year。",
        given=Option("by", text),
    )
