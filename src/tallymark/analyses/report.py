"""The whole answer: what every evaluation has, and the sections of the analyses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import isfinite
from typing import TYPE_CHECKING, TypeVar

from tallymark.catalogue.record import Situation
from tallymark.display import formats
from tallymark.display.parts import Row
from tallymark.display.tables import Json
from tallymark.display.text import Words
from tallymark.messages.message import LONE_MODEL, Message, Text
from tallymark.records import Check, Comparison, Finding, Label, MetricInfo, ModelResult, Placing, TaskName

if TYPE_CHECKING:
    from tallymark.analyses.section import Section

FORMAT = 1  # of the JSON

Kind = TypeVar("Kind", bound="Section")


@dataclass(frozen=True)
class Report:
    """The first metric is the headline, and the first model the baseline."""

    task: TaskName
    task_title: Message
    situation: Situation
    rows: int
    verdict: Text
    metrics: list[MetricInfo]
    models: list[ModelResult]
    comparisons: list[Comparison]
    ranking: list[str]  # the models that have a headline, best first
    leaderboard: list[Placing]  # of three or more
    checks_the_best: bool  # and otherwise the last
    trivial: dict[str, float]  # the trivial predictor's value, for the metrics that it has
    trivial_name: Message  # of the headline's
    confidence: float | None
    labels: list[Label]
    label_count: tuple[str, str]  # how to say how many there are
    positive: Label | None
    positives: int | None
    positive_rate: float
    dropped: int
    clusters: int | None
    queries: int | None
    queries_left_out: int
    weighted: bool
    assumptions: list[Text]
    sections: Sequence[Section]
    command: str  # the shell command or Python call that reproduces it
    version: str
    title: str | None
    slice_metric: str  # the one that slices have intervals and comparisons of
    backwards: frozenset[str]  # the models whose KS means nothing, as they rank the classes the wrong way round
    pending: int  # rows whose outcome is not known yet
    reference_rows: int
    prevalence: float | None
    checks: list[Check] = field(default_factory=list)
    saved: Json | None = None  # the document that it was loaded from

    def section(self, kind: type[Kind]) -> Kind:
        return next(section for section in self.sections if isinstance(section, kind))

    @property
    def findings(self) -> list[Finding]:
        return [finding for section in self.sections for finding in section.findings]

    @property
    def count_kind(self) -> type:
        """Counts are sums of weights, if there are any."""
        return float if self.weighted else int

    def words(self, lang: str) -> Words:
        is_unnamed = [model.name for model in self.models] == [LONE_MODEL]
        return Words(
            lang,
            *(section.sentences for section in self.sections),
            has_lone_model=is_unnamed,
            as_flags=self.command.startswith("tallymark "),
        )

    def model(self, name: str) -> ModelResult:
        return next(model for model in self.models if model.name == name)

    @property
    def focus(self) -> ModelResult:
        """The model of a view that has room for one: the best of a leaderboard, or else the last."""
        return self.model(self.leaderboard[0].model) if self.leaderboard else self.models[-1]

    def leading(self, most: int) -> list[ModelResult]:
        """The baseline and the best of the others, in their own order."""
        if len(self.models) <= most:
            return self.models
        chosen = list(dict.fromkeys([self.models[0].name, *(each.model for each in self.leaderboard)]))[:most]
        return [model for model in self.models if model.name in chosen]

    def with_fewer_models(self, most: int) -> Report:
        names = {model.name for model in self.leading(most)}
        return replace(
            self, models=self.leading(most), leaderboard=[each for each in self.leaderboard if each.model in names]
        )

    @property
    def detailed(self) -> list[ModelResult]:
        """The models that get tables and plots to themselves."""
        return self.leading(2)

    @property
    def of_slices(self) -> MetricInfo:
        return next(metric for metric in self.metrics if metric.name == self.slice_metric)

    @property
    def has_idle_cutoff(self) -> bool:
        """Whether labels come only from a default cut-off that flags nobody."""
        return any(metric.is_idle for metric in self.metrics)

    @property
    def prominent(self) -> list[MetricInfo]:
        return [self.metrics[0], *(metric for metric in self.metrics[1:] if metric.prominent)]

    def scale(self, metric: MetricInfo) -> formats.Scale:
        """The digits that all figures of a metric share."""
        estimates = [model.metrics[metric.name] for model in self.models if metric.name in model.metrics]
        sizes = [abs(estimate.value) for estimate in estimates]
        if metric.better == "zero":  # A bias can cancel to rounding noise. Its error says which digits count.
            sizes += [estimate.se for estimate in estimates]
        return formats.scale_for(metric, max(filter(isfinite, sizes), default=0))

    def caption(self, text: str, model: ModelResult, words: Words) -> str:
        """With the model's name, when there are others."""
        return words("of_model", caption=text, model=words.name(model.name, 30)) if len(self.models) > 1 else text

    def beside(self, first: Row, second: Row) -> list[Row]:
        """Two rows of a page, or one if a single model would leave each half empty."""
        return [[*first, *second]] if len(self.models) == 1 else [first, second]


def comparison_of(comparisons: Sequence[Comparison], model: str, metric: str) -> Comparison | None:
    return next((each for each in comparisons if each.model == model and each.metric == metric), None)
