"""What every task gives to the collector and to the analyses."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

from tallymark.catalogue import Metric
from tallymark.catalogue.menus import MENUS
from tallymark.catalogue.record import LateMean, MeanMetric, ProbabilityLoss, Situation
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.tallies import GroupTallies, ModelTallies
from tallymark.engine.values import ValueSummary
from tallymark.inputs.column import Column
from tallymark.inputs.rows import CLUSTER, FOLD, TRUTH, Key, Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.message import Message
from tallymark.records import Label, TaskName
from tallymark.tallies.means import MeanTally, PerRow

if TYPE_CHECKING:
    from tallymark.tasks.model import Model
    from tallymark.tasks.trivial import Constant

Columns = dict[Key, Column]
PairReader = Callable[[Rows], tuple[Array, Array]]  # a block's truth and predictions


@dataclass(frozen=True)
class Task:
    """How rows are to be tallied. Tallies merge only if their tasks are equal. It travels to workers."""

    name: ClassVar[TaskName]
    title: ClassVar[Message]
    full_title: ClassVar[Message]
    class_count: ClassVar[tuple[str, str]] = ("{count} classes", "{count} 个类别")
    walks_losses: ClassVar[bool] = True  # Losses of probabilities come from the walk over sorted scores.

    scoring_preds: tuple[str, ...] = ()  # models whose `pred` is really scores
    score_classes: tuple[tuple[str, tuple[Label, ...]], ...] = ()  # by model, the class of each column of its scores

    # Before the rows are tallied

    @classmethod
    def planned(cls, values: ValueSummary, schema: Schema, options: Options) -> Self:
        """Refuses columns and options that do not fit."""
        raise NotImplementedError

    def needs_rows(self, schema: Schema, options: Options) -> bool:
        """Whether the answer takes all rows side by side, which neither tallies nor a second pass can give."""
        is_tuned = options.rule is not None and options.rule.tuned and not schema.reference
        return (
            is_tuned
            or CLUSTER in schema.titles
            or FOLD in schema.titles
            or (schema.counted_by is not None and bool(schema.having("search")))
            or any(map(self.needs_rows_for, options.asked))
        )

    def needs_rows_for(self, metric: Metric) -> bool:
        return metric.needs_rows

    def needs_second_pass(self, schema: Schema, options: Options) -> bool:
        """Whether a variance joins what several models, labels or outputs do on each row."""
        if options.wants(LateMean) or schema.having("search") or (options.has_costs and not options.metrics):
            return True
        is_joint = len(schema.models) > 1 or TRUTH in schema.widths or self.ranks_each_class(options)
        return options.confidence is not None and is_joint

    def ranks_each_class(self, options: Options) -> bool:
        return False

    # Tallying

    @property
    def sorts_to_tally(self) -> bool:
        return False

    def arranged(self, rows: Rows, options: Options) -> Rows:
        return rows.derived(self, lambda: Rows(self.arrange(rows, options)))

    def arrange(self, rows: Rows, options: Options) -> Columns:
        """Every model's predictions under the roles that they turn out to have."""
        raise NotImplementedError

    def tally(self, rows: Rows, model: str, options: Options) -> ModelTallies:
        raise NotImplementedError

    def complete(self, whole: GroupTallies, rows: Rows, options: Options, in_memory: bool) -> GroupTallies:
        """Add what is tallied for all rows but not for slices."""
        return whole

    def with_evidence(self, own: ModelTallies, given: Rows, model: str, options: Options) -> ModelTallies:
        """Add what `evidence` needs to know of the rows as they were `given`."""
        return own

    def tally_truth(self, rows: Rows) -> GroupTallies | None:
        """The truth of dropped rows, as a model that predicts it, to compare with the rows that were kept."""
        return None

    def mean_reader(self, metric: MeanMetric, model: str, options: Options, output: int) -> PairReader:
        """What the `per_row` of a metric is given."""
        raise NotImplementedError

    def per_row(self, metric: MeanMetric) -> PerRow:
        return metric.per_row

    def tally_means(
        self, rows: Rows, model: str, options: Options, situation: Situation, outputs: int = 1
    ) -> dict[str, tuple[MeanTally, ...]]:
        """Those that are wanted and have no other source."""
        means = {}
        for metric in (*(options.metrics or MENUS[situation].defaults), *options.for_checks):
            if not isinstance(metric, MeanMetric) or situation not in metric.situations or metric.name in means:
                continue
            if isinstance(metric, LateMean):
                continue
            if not (self.needs_rows_for(metric) or (self.walks_losses and isinstance(metric, ProbabilityLoss))):
                reads = [self.mean_reader(metric, model, options, output) for output in range(outputs)]
                means[metric.name] = tuple(
                    MeanTally.of(self.per_row(metric), *read(rows), rows.weight) for read in reads
                )
        return means

    # Once they are tallied

    def model(self, data: TalliedData, name: str) -> Model:
        raise NotImplementedError

    def situation(self, data: TalliedData) -> Situation:
        """Which metrics apply."""
        raise NotImplementedError

    def refuse_metric(self, metric: Metric) -> None:
        """One that does not apply, if there is more to say than that."""

    def fitted(self, metric: Metric, data: TalliedData) -> Metric:
        """Its record, with whatever only the data can say of it."""
        return metric

    def positive_class(self, values: ValueSummary, options: Options) -> Label | None:
        return None

    def scored_as_positive(self, data: TalliedData) -> Label | None:
        """The class that a high score stands for."""
        return data.positive

    def without_truth(self, data: TalliedData) -> Task | None:
        """The task for these rows together with those whose outcome is pending, if such rows count for anything."""
        return None

    def classes(self, data: TalliedData) -> list[Label]:
        """The true classes or labels, in the order that the user sees them."""
        return []

    def class_rows(self, data: TalliedData, groups: list[Group], rows: Array) -> dict[str, Array]:
        """The counts in each group, beside its `rows`, of which too few allow no interval."""
        return {}

    def largest_class(self, rows: Rows) -> Array | None:
        """Which rows are in it. Clusters count as evidence only if some hold such rows and some hold others."""
        return None

    def outcomes(self, data: TalliedData, rows: Rows) -> Array | None:
        """A number per row whose correlation within clusters stands for that of everything else."""
        return None

    def trivial(self, data: TalliedData, metrics: Sequence[Metric]) -> Iterator[tuple[Metric, Constant]]:
        """The best constant for each metric that has one. The first metric is the headline."""
        raise NotImplementedError

    def assumptions(self, data: TalliedData, models: Sequence[Model]) -> Iterator[Message]:
        raise NotImplementedError
