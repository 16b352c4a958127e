"""What is known about a metric, in one place."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any, Literal, NamedTuple

UNIT, SIGNED, NON_NEGATIVE, UP_TO_ONE, ANY = (0.0, 1.0), (-1.0, 1.0), (0.0, inf), (-inf, 1.0), (-inf, inf)

Tally = Literal["labels", "scores", "probabilities", "rows", "errors", "curve"]
Interval = Literal["proportion", "delta", "bounds", "quantile", "none"]


class Metric(NamedTuple):
    """One record. The command, the report, the docs and the common tests all read these."""

    name: str
    function: str | None  # its name in `tallymark.metrics`
    tally: Tally
    better: Literal["higher", "lower", "zero"] | None  # None for a table or a curve
    range: tuple[float, float]
    title: tuple[str, str]  # English, Chinese
    meaning: tuple[str, str]
    interval: Interval | None = None  # how `evaluate` gives its interval; None if `evaluate` does not offer it
    formula: Callable[..., Any] | None = None  # from `Counts` or `Errors` to (numerator, denominator)
    needs_positive: bool = False
    in_target_units: bool = False
    undefined: str = "one_class"  # the message that says why it can have no value
