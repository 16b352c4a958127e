"""What all tasks with classes share."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tallymark.catalogue import Metric
from tallymark.catalogue.custom import RowMetric
from tallymark.engine.groups import Group
from tallymark.engine.options import Options
from tallymark.inference.walk import Walk
from tallymark.inputs.column import Column
from tallymark.inputs.labels import signed
from tallymark.inputs.numbers import as_sortable
from tallymark.inputs.rows import Rows
from tallymark.kernels.threads import map_if_large
from tallymark.tallies.score_rows import tally_scores
from tallymark.tallies.scores import ScoreTally
from tallymark.tasks.base import Columns, PairReader, Task
from tallymark.tasks.model import Model, Walked


@dataclass(frozen=True)
class Classification(Task):
    def needs_rows_for(self, metric: Metric) -> bool:
        return metric.needs_rows or isinstance(metric, RowMetric)


def in_canonical_form(columns: Columns, options: Options) -> Columns:
    """Scores as floats of which the higher mean positive, and labels as signed numbers."""
    canonical = dict(columns)
    for (role, model), column in columns.items():
        if role in ("score", "class_scores"):
            scores = as_sortable(column.values)[0]
            canonical[role, model] = Column(0 - scores if options.is_lower(model) else scores)
        elif role in ("truth", "pred"):
            canonical[role, model] = signed(column)
    return canonical


def tally_each_class(reads: Sequence[PairReader], rows: Rows) -> tuple[ScoreTally, ...]:
    """Each of `reads` gives one class against the rest."""

    def tally(read: PairReader) -> ScoreTally:
        return tally_scores(*read(rows), rows.weight)

    return tuple(map_if_large(tally, reads, len(rows) * len(reads)))


def walk_each_class(
    model: Model,
    reads: Sequence[PairReader],
    groups: list[Group],
    metrics: Sequence[Walked],
    with_variance: Collection[str],
) -> list[Walk]:
    by_class = zip(*(own.class_scores for own in model.in_groups(groups)), strict=True)
    return [Walk(tallies, metrics, with_variance, 0.0, read) for tallies, read in zip(by_class, reads, strict=True)]
