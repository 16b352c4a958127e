"""How numbers are written, the same in sentences, on the screen, the page, in Markdown and in plots."""

from __future__ import annotations

from math import floor, isfinite, isnan, log10
from typing import NamedTuple, Protocol

ABSENT = "-"


class Scale(NamedTuple):
    """The precision that a metric's values, limits and differences share, so that their digits line up."""

    decimals: int = 4

    def __call__(self, value: float, signed: bool = False) -> str:
        if isnan(value):
            return ABSENT
        sign = "+" if signed else ""
        if self.decimals > 8 or abs(value) >= 10.0 ** (12 - self.decimals):
            return f"{value:{sign}z.4e}"
        return f"{value:{sign}z,.{self.decimals}f}"


UNITLESS = Scale()


def significant(size: float, digits: int = 5) -> Scale:
    """The scale that gives a number of this size so many significant digits."""
    if size == 0 or not isfinite(size):
        return UNITLESS
    return Scale(max(0, digits - 1 - floor(log10(abs(size)))))


class HasUnits(Protocol):
    """A metric, or what a report says of one."""

    @property
    def in_target_units(self) -> bool: ...

    @property
    def better(self) -> str | None: ...


def scale_for(metric: HasUnits, size: float) -> Scale:
    """Four decimals for a unitless score. In the target's units, five significant digits of `size`."""
    if metric.in_target_units:
        return significant(size)
    is_tiny_loss = metric.better == "lower" and abs(size) < 1e-3  # The losses of a rare class are all small.
    return significant(size, 3) if is_tiny_loss else UNITLESS


def figure(value: float, metric: HasUnits, signed: bool = False, like: float = 0.0) -> str:
    """A value in a sentence, with the digits that suit it, or that suit `like`."""
    return scale_for(metric, like or value)(value, signed)


def count(value: float) -> str:
    """A number of rows, or a sum of weights."""
    return f"{value:,.0f}" if float(value).is_integer() else significant(value, 4)(value)


def large_unit(value: float) -> tuple[float, str]:
    """The unit in which to write a number of five digits or more, and its suffix."""
    units = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
    return next((unit for unit in units if abs(value) >= max(0.9995 * unit[0], 9999.5)), (1, ""))


def brief_count(value: float) -> str:
    """A count in about four characters, for a crowded heat map."""
    unit, suffix = large_unit(value)
    return f"{value / unit:{'.0f' if value >= 9.95 * unit else '.2g'}}{suffix}"


def percent(share: float) -> str:
    if isnan(share):
        return ABSENT
    # A rare class must not read as 0.0%.
    return f"{100 * share:.2g}%" if 0 < share < 0.001 else f"{share:.1%}"


def rate(share: float) -> str:
    """A percentage with the further digit that a default rate needs."""
    return f"{share:.2%}" if 0.001 <= share < 0.1 else percent(share)


def cost(value: float, estimate: bool = False) -> str:
    if estimate and abs(value) >= 10_000:
        return Scale(0)(value)
    return (significant(value, 3) if 0 < abs(value) < 1 else Scale(2))(value)


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else Scale(3)(value)


def score(value: float, in_full: bool = False) -> str:
    """A score in the user's units, in full where six digits would make 0.9999999 a whole number."""
    short = f"{value:z.6g}"
    if (in_full and float(short) != value) or (float(short).is_integer() and abs(value) < 1e15):
        return repr(float(value) + 0.0).removesuffix(".0")
    return short


def level(confidence: float) -> str:
    return f"{100 * confidence:g}%"
