"""Warnings and errors that every layer raises the same way."""

from __future__ import annotations

import functools
import sys
import warnings
from collections.abc import Iterable
from typing import Any


class UndefinedMetricWarning(UserWarning):
    """A metric has no value on this input, and a stand-in was returned."""

    def __reduce__(self) -> tuple[Any, ...]:
        return UndefinedMetricWarning, self.args


class OptionError(ValueError, TypeError):
    """An argument has a value or a type that the function does not take."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the caller's own line, however deep in the package we are."""
    frame: Any = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("tallymark", "contextlib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_undefined(message: str) -> None:
    # Nobody can have filtered on scikit-learn's category without importing it first.
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", None)
    warn(message, _also(theirs) if theirs else UndefinedMetricWarning)


@functools.cache
def _also(category: type[Warning]) -> type[Warning]:
    return type("UndefinedMetricWarning", (UndefinedMetricWarning, category), {"__module__": __name__})


def listed(values: Iterable[Any], most: int = 8) -> str:
    """A few values for a message."""
    items = list(values)
    shown = ", ".join(repr(item.item() if hasattr(item, "item") else item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
