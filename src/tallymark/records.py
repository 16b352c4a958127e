"""Plain results that every analysis shares.

A number that does not exist is NaN. Sentences are messages until a view or `Evaluation` puts them into words.
Counts are sums of weights: integers without weights, floats with them.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import inf, log, nan
from operator import attrgetter
from typing import Any, Literal

from numpy.typing import NDArray

from tallymark.messages.message import Text

Array = NDArray[Any]
Label = str | int | float | bool
TaskName = Literal["binary", "multiclass", "multilabel", "regression", "values", "queries", "unlabelled"]
LABEL_SET_TASKS = ("multilabel",)  # those in which a cell may hold several labels
Outcome = Literal["better", "worse", "unclear"]

LEAST_EVIDENCE = 5  # rows, rows of the rarer class, or clusters. With fewer there is no interval and no verdict.


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    """A metric's value and interval. `reason` says why the value, or else the interval, is missing.

    It formats, rounds and compares as its value. Two estimates are equal if all their fields are.
    """

    value: float
    se: float = nan
    low: float = nan
    high: float = nan
    method: str | None = None
    reason: Text | None = None

    def __float__(self) -> float:
        return self.value

    def __format__(self, form: str) -> str:
        return format(self.value, form)

    def __round__(self, digits: int | None = None) -> float:
        return round(self.value, digits)

    def __hash__(self) -> int:
        return hash(self.value)

    def __eq__(self, other: object) -> bool:
        return _FIELDS(self) == _FIELDS(other) if isinstance(other, Estimate) else self.value == other

    def __lt__(self, other: Estimate | float) -> bool:
        return self.value < other

    def __le__(self, other: Estimate | float) -> bool:
        return self.value <= other

    def __gt__(self, other: Estimate | float) -> bool:
        return self.value > other

    def __ge__(self, other: Estimate | float) -> bool:
        return self.value >= other


_FIELDS = attrgetter(*Estimate.__dataclass_fields__)


@dataclass(frozen=True, slots=True)
class Comparison:
    """Model minus baseline on one metric. `p_value` is Holm-corrected across challengers; the interval is not."""

    model: str
    baseline: str
    metric: str
    difference: float
    se: float = nan
    low: float = nan
    high: float = nan
    p_value: float = nan
    method: str | None = None
    outcome: Outcome = "unclear"
    reason: Text | None = None
    rows_needed: int | None = None  # to settle an unclear difference of this size, if a practical number would


@dataclass(frozen=True, slots=True)
class Placing:
    """A model's line of the leaderboard. The limits of its estimate allow for having picked among many."""

    model: str
    rank: int | None  # None if it has no value
    estimate: Estimate
    tied_with_best: bool | None  # None without intervals
    behind: Comparison | None = None  # against the best


@dataclass(frozen=True, slots=True)
class MetricInfo:
    """What a view needs to know about a metric."""

    name: str
    title: Text
    meaning: Text
    better: Literal["higher", "lower", "zero"] | None  # "zero" means near `ideal`
    in_target_units: bool  # MAE or bias, as opposed to a unitless score
    prominent: bool  # earns a line on the one-screen summary
    has_interval: bool = True  # if the rows allow one
    ideal: float = 0.0
    is_idle: bool = False  # It comes from a default cut-off that flags nobody, so pages leave it out.
    is_ratio: bool = False

    def distance(self, value: float) -> float:
        return distance(value, self.ideal, self.is_ratio)


def distance(value: float, ideal: float, is_ratio: bool) -> float:
    """A ratio of 2 is as far from 1 as a ratio of 1/2."""
    return abs(log(value) if value else inf) if is_ratio else abs(value - ideal)


@dataclass(frozen=True, slots=True)
class ModelResult:
    name: str
    metrics: dict[str, Estimate]  # It lacks those that its predictions cannot give, unless they were asked for.
    inputs: frozenset[str] = frozenset()  # what its predictions give a metric to read
    cross_fitted: frozenset[str] = frozenset()  # the metrics of labels whose cut-off was chosen on other rows
    flattered: Text | None = None  # why its cut-off was tuned on the very rows that judge it, if it was


@dataclass(frozen=True, slots=True)
class Finding:
    """Something the reader should know before trusting the headline."""

    kind: str
    message: Text

    def __str__(self) -> str:
        return str(self.message)


@dataclass(frozen=True, slots=True)
class Check:
    """One requirement, such as `roc_auc>=0.7`, and how it came out."""

    check: str
    passed: bool
    value: float
    message: Text
