"""Quoting users' own text in messages."""

from __future__ import annotations

from collections.abc import Sequence

LONGEST_QUOTE = 60


def quoted(value: object) -> str:
    """Quote a value, shortened, with control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "...")


def listed(values: Sequence[object], most: int = 40) -> str:
    """Quote the first few values and count the rest."""
    shown = ", ".join(map(quoted, values[:most]))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def reason(error: BaseException) -> str:
    """The first line of a library's error: the rest is advice for its own callers."""
    return str(error).strip().partition("\n")[0].rstrip(".")
