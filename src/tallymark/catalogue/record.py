"""The kinds of record. A metric's record holds all that is particular to it, and is refused if any is missing."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from math import inf, isfinite
from typing import ClassVar, Literal, NamedTuple, Self, SupportsIndex

from tallymark.catalogue.reasons import BY_FORMULA, ONE_CLASS
from tallymark.formulas.calibration_fit import Fit
from tallymark.formulas.constants import Best, Truth, TruthValues
from tallymark.formulas.ranking import Scan
from tallymark.formulas.rates import Formula, Ratio
from tallymark.formulas.regression import Errors
from tallymark.formulas.row_ranking import Ranked
from tallymark.inference import few_positives
from tallymark.inference.estimator import Caution
from tallymark.inference.fit_estimator import FitEstimator
from tallymark.inference.probability_estimator import BinaryLossEstimator, CalibrationEstimator
from tallymark.inference.rank_estimator import GapEstimator, RankEstimator
from tallymark.inference.ranking_influence import Placement
from tallymark.inference.walk import ScanEstimator
from tallymark.kernels.compiling import Array
from tallymark.kernels.ranking import StepSum
from tallymark.messages.message import Message
from tallymark.records import distance
from tallymark.tallies.counts import Quantity
from tallymark.tallies.errors import LOSSES
from tallymark.tallies.means import ConstantRow
from tallymark.tallies.scores import Scannable

UNIT, SIGNED, NON_NEGATIVE, UP_TO_ONE, ANY = (0.0, 1.0), (-1.0, 1.0), (0.0, inf), (-inf, 1.0), (-inf, inf)

# Two classes of which one is positive; classes of equal standing; several labels per row; numbers; results that are
# already scored; a ranking for each query; scores without a truth.
Situation = Literal["positive", "classes", "multilabel", "regression", "values", "queries", "no_truth"]
Situations = tuple[Situation, ...]
BINARY: Situations = ("positive",)
CLASSES: Situations = ("classes",)
TAGS: Situations = ("multilabel",)
REGRESSION: Situations = ("regression",)
VALUES: Situations = ("values",)
QUERIES: Situations = ("queries",)
SCORED: Situations = ("positive", "no_truth")
ONE_LABEL, CLASSIFYING = BINARY + CLASSES, BINARY + CLASSES + TAGS

Reads = Literal["labels", "scores", "probabilities", "rows", "errors", "values", "score_alone", "curve"]


@dataclass(frozen=True, eq=False, repr=False)
class Entry:
    """What the manual says of a function or a metric. Two with the same name are the same."""

    name: str
    function: str | None  # its name in `tallymark.metrics`
    better: Literal["higher", "lower", "zero"] | None  # None for a table, a curve, or what only describes the scores
    range: tuple[float, float]
    title: tuple[str, str]  # English, Chinese
    meaning: tuple[str, str]
    _: KW_ONLY
    reads: Reads

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entry) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Metric(Entry):
    """One number that `evaluate`, checks and `scorer` can give."""

    situations: Situations = CLASSIFYING
    ideal: float = 0.0  # what it is best at, if that is "zero"
    needs: str | None = None  # an option without which it has no meaning
    arguments: Mapping[str, object] = field(default_factory=dict)  # with which `function` gives it
    aliases: tuple[str, ...] = ()
    in_target_units: bool = False
    undefined: Message = ONE_CLASS  # why it can have no value
    no_interval: Message | None = None  # why it never has one
    is_extreme: bool = False  # A maximum or a minimum has limits of its own, which no bootstrap replaces.
    compares_groups: bool = True  # False if a group's size or its rate of positives alone sets what can be reached
    ordered_as: Metric | None = None  # puts any two models in the same order, so its test decides for both
    at_chance: float | None = None  # what every constant prediction scores, on any rows
    of_shares: Callable[[Array, bool], float] | None = None  # what the class shares score, and if one is positive

    def __post_init__(self) -> None:
        faults = {
            "a direction": self.better not in ("higher", "lower", "zero") and self.reads != "score_alone",
            "a range from low to high": not self.range[0] < self.range[1],
            "a title and a meaning in both languages": not all((*self.title, *self.meaning)),
            "a task": not self.situations,
            "a reason for having no value": not isinstance(self.undefined, Message),
            "its arithmetic": any(getattr(self, part) is None for part in self._arithmetic),
        }
        if lacking := [what for what, is_lacking in faults.items() if is_lacking]:
            raise TypeError(f"The record of {self.name} lacks {' and '.join(lacking)}.")

    _arithmetic: ClassVar[tuple[str, ...]] = ()

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[object, ...]:
        """Ours travel by name."""
        from tallymark.catalogue import is_taken, metric_named

        return (metric_named, (self.name,)) if is_taken(self.name) else super().__reduce_ex__(protocol)

    @property
    def caption(self) -> Message:
        return Message(*self.title)

    def distance(self, value: float) -> float:
        return distance(value, self.ideal, self.is_ratio)

    @property
    def is_ratio(self) -> bool:
        return self.ideal == 1 and self.range[0] == 0

    @property
    def is_like_a_share(self) -> bool:
        """Whether its limits are those of a share of its range."""
        return isfinite(self.range[1] - self.range[0])

    @property
    def needs_rows(self) -> bool:
        """Whether no tally can give it, so that the rows must stay in memory."""
        return False


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CountMetric(Metric):
    """A formula of each class's four counts. Its derivative, interval and test all follow from that."""

    formula: Formula
    reads: Reads = "labels"
    needs_positive: bool = False  # The formula takes the positive class's counts alone.
    reads_negatives: bool = False  # It uses tn, in which a prediction that is no class must not count as right.
    takes_totals: bool = False  # Unlike a ratio, it changes if all counts are multiplied.
    per_class: Formula | None = None  # what it is the plain mean of, over the classes
    is_proportion: bool = False  # a share of some rows, if each has one label
    counts_rows: bool = False  # a share of all rows, which has McNemar's test
    same_as: CountMetric | None = None  # if each row has one label
    if_balanced: CountMetric | None = None  # what it is the same as if the classes are also equally large
    of_tags: Formula | None = None  # in place of `formula`, with several labels per row
    of_matches: Formula | None = None  # the same, over the counts of rows that are wholly right or not

    _arithmetic = ("formula",)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScanMetric(Metric):
    """Comes from a walk over one class's sorted scores against the rest. With several, it is the mean of theirs."""

    reads: Reads = "scores"
    estimator: ClassVar[type[ScanEstimator]]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankMetric(ScanMetric):
    """`scan` gives its value and `influence` each row's ψ. Either may be a function that first looks at the tally."""

    scan: Scan | Callable[[Scannable], Scan]
    influence: Placement | Callable[[Scannable], Placement]
    situations: Situations = BINARY
    caution: Callable[[Array, Array, Array], Caution] = few_positives.of_share_of_positives
    unseen_step: float = 0.25  # the mean square of what a row could add to a difference, times its class's size squared
    reach: Callable[[Scannable, float], tuple[float, float]] | None = None  # what its interval must also hold
    is_two_sample: bool = False  # Its variance is DeLong's, with each class a sample of its own.
    step_sum: StepSum | None = None  # lets it be bootstrapped
    basis: RankMetric | None = None  # whose walk it shares, being `slope` times that plus `shift`
    slope: float = 1.0
    shift: float = 0.0

    estimator = RankEstimator
    _arithmetic = ("scan", "influence")

    def rescaled(self, *described: object, slope: float, shift: float, situations: Situations) -> Self:
        """A linear function of this metric. `described` are the fields of an `Entry`."""
        texts = dict(zip((each.name for each in dataclasses.fields(Entry)), described, strict=False))
        at_chance = None if self.at_chance is None else slope * self.at_chance + shift
        changes = {"basis": self, "slope": slope, "shift": shift, "at_chance": at_chance, "aliases": ()}
        return dataclasses.replace(self, situations=situations, **texts | changes)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GapMetric(ScanMetric):
    at_threshold: Formula  # what it is the maximum of, for a cut-off

    estimator = GapEstimator


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CalibrationMetric(ScanMetric):
    """With several classes it is about the confidence of the predicted one."""

    reads: Reads = "probabilities"
    estimator = CalibrationEstimator


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FitMetric(ScanMetric):
    """A parameter that is fitted to probabilities and their outcomes."""

    fit: Callable[[Scannable, float], Fit]  # of a tally and its offset
    reads: Reads = "probabilities"
    situations: Situations = BINARY

    estimator = FitEstimator
    _arithmetic = ("fit",)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShiftMetric(Metric):
    """Compares the shares of the score bands with those of the reference."""

    reads: Reads = "score_alone"
    situations: Situations = SCORED
    needs: str | None = "reference"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MeanMetric(Metric):
    """A mean over the rows. `per_row` takes arrays of truth and prediction; see each task's `mean_reader`."""

    per_row: Callable[[Quantity, Array], Array]
    reads: Reads = "errors"
    situations: Situations = REGRESSION
    undefined: Message = BY_FORMULA
    finish: Callable[[Quantity], Quantity] | None = None  # of the mean
    of_means: Callable[..., Ratio] | None = None  # where `per_row` gives several terms
    best_constant: Callable[[Array, Array, Array | None], ConstantRow] | None = None  # of some rows
    trivial: Callable[[TruthValues], float] | None = None  # the best number to predict throughout, in regression
    is_relative: bool = False  # It is the share of the best constant's mean that the model removes.
    is_proportion: bool = False  # Every row gives 0 or 1.

    _arithmetic: ClassVar[tuple[str, ...]] = ("per_row",)

    @property
    def needs_rows(self) -> bool:
        return self.is_relative


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LateMean(MeanMetric):
    """Its rows' values are known only once the cut-offs and the classes are, so it takes a further pass."""

    of: Literal["costs", "flags", "scores", "places"]  # what `per_row` is given
    is_total: bool = False  # It is the sum over the rows.
    costs: tuple[float, float] = (0.0, 0.0)  # of a false alarm and of a miss


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QueryMetric(MeanMetric):
    """A mean over queries, or over the rows of a table of labels, of something about each one's ranking."""

    of_ranking: Callable[[Ranked], Array]  # NaN where it is undefined, which leaves that query out
    reads: Reads = "rows"
    situations: Situations = QUERIES

    _arithmetic = ("per_row", "of_ranking")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProbabilityLoss(MeanMetric):
    """Of one probability per row it needs no tally of its own, as it rides on the walk over the scores."""

    worst: Callable[[Array], Array]  # the loss of a row whose true class has this probability, and another the rest
    reads: Reads = "probabilities"
    situations: Situations = CLASSIFYING
    estimator: ClassVar[type[ScanEstimator]] = BinaryLossEstimator

    _arithmetic = ("per_row", "worst", "of_shares")

    @property
    def is_like_a_share(self) -> bool:
        return False


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RegressionMetric(Metric):
    trivial: Callable[[Truth, bool], Best | None]  # given the truth, and whether it is the headline
    reads: Reads = "errors"
    situations: Situations = REGRESSION


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ErrorMetric(RegressionMetric):
    """A formula of the means that one pass over the errors gives for all such metrics."""

    formula: Callable[[Errors], Ratio]
    loss: str | None  # the one of `LOSSES` whose tail its interval has to allow for
    is_square: bool = False  # It has the limits of its root.

    _arithmetic = ("formula", "trivial")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.loss not in LOSSES and not self.no_interval:
            raise TypeError(f"The record of {self.name} lacks the loss that its interval rests on.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MedianMetric(RegressionMetric):
    """The median of the absolute errors."""


class Domain(NamedTuple):
    """The numbers that a parameter may be."""

    description: Message
    holds: Callable[[float], bool]


SHARE = Domain(Message("a share from 0 to 1", "介于 0 与 1 之间的比例"), lambda share: 0 <= share <= 1)


class Family(NamedTuple):
    """Metrics that differ in one number, which follows "@" in their names."""

    name: str
    build: Callable[[float], Metric]
    domain: Domain
    example: float
    default: float | None = None
