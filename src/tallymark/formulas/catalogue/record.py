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
    per_class: Callable[..., Any] | None = None  # the formula that it is the plain mean of, over the classes
    loss: str | None = None  # the per-row term, of `Terms`, whose tail its interval has to allow for
    ordered_as: str | None = None  # a metric that puts any two models in the same order, and whose test it shares
    needs_positive: bool = False
    in_target_units: bool = False
    undefined: str = "one_class"  # the message that says why it can have no value
