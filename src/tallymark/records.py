"""Plain results. The analysis fills them in and the views show them.

A number that does not exist is NaN. Sentences are `Phrase`s, so a view can give them in either language.
Counts are sums of weights: integers without weights, floats with them.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from math import nan
from typing import Any, Literal

from numpy.typing import NDArray

Array = NDArray[Any]
Label = str | int | float | bool
Task = Literal["binary", "multiclass", "multilabel", "regression"]
Outcome = Literal["better", "worse", "unclear"]

LEAST_EVIDENCE = 5  # rows, rows of the rarer class, or clusters. With fewer there is no interval and no verdict.


@dataclass(frozen=True, slots=True)
class Estimate:
    """A metric's value and interval. `reason` says why the value, or else the interval, is missing."""

    value: float
    se: float = nan
    low: float = nan
    high: float = nan
    method: str | None = None
    reason: str | None = None

    def __float__(self) -> float:
        return self.value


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
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class MetricInfo:
    """What a view needs to know about a metric."""

    name: str
    title: str
    meaning: str
    better: Literal["higher", "lower", "zero"]
    in_target_units: bool  # MAE or bias, as opposed to a unitless score
    prominent: bool  # earns a line on the one-screen summary
    has_interval: bool = True  # if the rows allow one


@dataclass(frozen=True, slots=True)
class Cutoff:
    """Where a score becomes a decision, in the user's own units. Flagging none is an infinite threshold."""

    rule: str
    threshold: float
    lower_is_positive: bool
    flagged: float  # share of the rows
    tuned: bool = False
    cost: float = nan
    cost_flagging_none: float = nan
    held_out_cost: float = nan
    held_out: dict[str, Estimate] = field(default_factory=dict)  # the cross-fitted label metrics, as reported
    in_sample: dict[str, Estimate] = field(default_factory=dict)  # those on the rows that chose it, which flatter it
    reason: str | None = None  # why a tuned cut-off has no cross-fitted figures

    def __float__(self) -> float:
        return self.threshold


@dataclass(frozen=True, slots=True)
class Classes:
    """Per-class statistics as columns, in the order of `Report.labels`."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array
    support: Array
    precision: Array
    recall: Array
    specificity: Array
    f1: Array


@dataclass(frozen=True, slots=True)
class Confusion:
    """The occupied cells of a confusion matrix.

    `labels` is `Report.labels` followed by any predicted labels that are no class; `truth` and `pred` index it.
    """

    labels: list[Label]
    truth: Array
    pred: Array
    count: Array
    share: Array  # of the true class


@dataclass(frozen=True, slots=True)
class Curve:
    """A binary score at up to a few thousand thresholds, from flagging none (an infinite threshold) to all."""

    threshold: Array
    flagged: Array
    tpr: Array
    fpr: Array
    precision: Array
    f1: Array
    lift: Array
    tpr_low: Array | None  # pointwise band around the ROC curve
    tpr_high: Array | None
    cost: Array | None
    ks_index: int  # the point where |tpr - fpr| is largest


@dataclass(frozen=True, slots=True)
class Deciles:
    """Up to ten bands of score as columns, most positive first. Ties stay together, so bands can be uneven."""

    score_from: Array
    score_to: Array
    rows: Array
    positives: Array
    rate: Array
    lift: Array
    capture: Array  # cumulative share of the positives
    ks: Array


@dataclass(frozen=True, slots=True)
class Calibration:
    """The occupied ones of ten equal-width bins: mean prediction against observed rate."""

    predicted: Array
    observed: Array
    rows: Array


@dataclass(frozen=True, slots=True)
class Histogram:
    """Each class's share per bin of score, in the user's own units."""

    edges: Array
    positives: Array
    negatives: Array


@dataclass(frozen=True, slots=True)
class Points:
    """A sample of at most 20,000 out of `total` regression points."""

    truth: Array
    pred: Array
    total: int


@dataclass(frozen=True, slots=True)
class ModelResult:
    """Everything about one model. A part that its predictions cannot give is None."""

    name: str
    metrics: dict[str, Estimate]
    cutoff: Cutoff | None = None
    classes: Classes | None = None
    confusion: Confusion | None = None
    curve: Curve | None = None
    deciles: Deciles | None = None
    calibration: Calibration | None = None
    histogram: Histogram | None = None
    points: Points | None = None
    outputs: dict[str, dict[str, float]] = field(default_factory=dict)  # several regression outputs: their metrics


@dataclass(frozen=True, slots=True)
class Slice:
    """The rows that share one value of a column. The headline metric alone has an interval and comparisons."""

    column: str
    value: Label | None  # None holds the rows where the column is missing
    rows: int
    positives: int | None
    positive_rate: float
    models: dict[str, dict[str, Estimate]]
    comparisons: list[Comparison]


@dataclass(frozen=True, slots=True)
class Finding:
    """Something the reader should know before trusting the headline."""

    kind: str
    message: str

    def __str__(self) -> str:
        return str(self.message)


@dataclass(frozen=True, slots=True)
class Check:
    """One requirement, such as `roc_auc>=0.7`, and how it came out."""

    check: str
    passed: bool
    value: float
    message: str


@dataclass(frozen=True, slots=True)
class Report:
    """The whole answer. The first model is the baseline and the first metric is the headline."""

    task: Task
    rows: int
    verdict: str
    metrics: list[MetricInfo]  # a model lacks those that its predictions cannot give
    models: list[ModelResult]
    trivial: dict[str, float]  # the trivial predictor's value, for the metrics that it has
    trivial_name: str  # of the headline's
    confidence: float | None
    labels: list[Label] = field(default_factory=list)
    positive: Label | None = None
    positives: int | None = None
    positive_rate: float = nan
    dropped: int = 0
    clusters: int | None = None
    weighted: bool = False
    comparisons: list[Comparison] = field(default_factory=list)
    slices: list[Slice] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    command: str = ""  # the shell command or Python call that reproduces it
    version: str = ""
