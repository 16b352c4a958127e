"""What a grid is made of."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import isfinite, isnan

from tallymark.display import formats
from tallymark.display.formats import Scale
from tallymark.display.text import Words
from tallymark.records import Comparison, Estimate

CROSS_FITTED = "†"
_MOST_LOPSIDED = 0.1  # how much shorter one arm of an interval may be for "±" to describe it


@dataclass(frozen=True, slots=True)
class Cell:
    """Printable text, not yet escaped for any markup."""

    text: str
    limits: tuple[str, str] | None = None
    margin: str = ""  # the interval's longer arm, given only when the two are about equal
    outcome: str = ""  # "better" or "worse" than the baseline, when that is clear
    muted: bool = False
    bar: float = 0.0  # a share that the page draws behind the text


@dataclass(frozen=True, slots=True)
class Grid:
    """A table whose first `name_columns` hold names and the rest numbers."""

    header: list[str]
    rows: list[list[Cell]]
    caption: str = ""
    notes: list[str] = field(default_factory=list)
    name_columns: int = 1


def cells(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


def share_cell(share: float) -> Cell:
    return Cell(formats.percent(share), bar=0.0 if isnan(share) else share)


def estimate_cell(estimate: Estimate | None, scale: Scale, words: Words, outcome: str = "") -> Cell:
    if estimate is None:
        return Cell(formats.ABSENT)
    if isnan(estimate.value):
        return Cell(words("undefined"))
    return Cell(scale(estimate.value), *_interval(estimate.value, estimate.low, estimate.high, scale), outcome)


def difference_cell(comparison: Comparison | None, scale: Scale) -> Cell:
    if comparison is None or isnan(comparison.difference):
        return Cell(formats.ABSENT)
    interval = _interval(comparison.difference, comparison.low, comparison.high, scale, signed=True)
    return Cell(scale(comparison.difference, signed=True), *interval, clear_outcome(comparison))


def clear_outcome(comparison: Comparison | None) -> str:
    return "" if comparison is None or comparison.outcome == "unclear" else comparison.outcome


def _interval(
    value: float, low: float, high: float, scale: Scale, signed: bool = False
) -> tuple[tuple[str, str] | None, str]:
    if isnan(low) or isnan(high):
        return None, ""
    shorter, longer = sorted([value - low, high - value])
    symmetric = isfinite(longer) and shorter >= (1 - _MOST_LOPSIDED) * longer
    return (scale(low, signed), scale(high, signed)), scale(longer) if symmetric else ""
