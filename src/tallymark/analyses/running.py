"""From tallies to a report."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from tallymark import __version__
from tallymark.analyses import ANALYSES
from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.catalogue.record import GapMetric
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import EVERYTHING
from tallymark.evidence.labels import refuse_words_read_both_ways
from tallymark.evidence.scores import refuse_misread_scores
from tallymark.inference.row_variance import count_clusters
from tallymark.inputs.rows import CLUSTER
from tallymark.measuring.assumptions import assumptions
from tallymark.measuring.measurements import Measurements
from tallymark.measuring.verdict import verdict
from tallymark.messages.message import Message

EACH_CONSTANT = Message("the best constant for each metric", "各指标下最优的常数预测")


class Deferred(Sequence[Section]):
    """Sections that are worked out when someone first looks."""

    def __init__(self, make: Callable[[], list[Section]]) -> None:
        self._make = make

    @cached_property
    def _sections(self) -> list[Section]:
        sections = self._make()
        self._make = sections.copy  # This lets go of the rows.
        return sections

    def __getitem__(self, place: int) -> Section:  # type: ignore[override]
        return self._sections[place]

    def __iter__(self) -> Iterator[Section]:
        return iter(self._sections)

    def __len__(self) -> int:
        return len(ANALYSES)

    def __reduce__(self) -> tuple[object, ...]:
        return list, (self._sections,)


def analyse(
    data: TalliedData, command: str, defers: bool = False, also: Callable[[Measurements], None] | None = None
) -> Report:
    """With `defers`, the report holds on to `data`, which must then stay as it is."""
    refuse_words_read_both_ways(data)
    refuse_misread_scores(data)
    measured = Measurements(data, () if defers else [analysis.scan for analysis in ANALYSES])
    if also:
        also(measured)
    size, rows = data.whole.size, data.rows_in_memory()
    positives, positive_weight = (None, math.nan) if data.positive is None else data.whole.size_of(data.positive)
    queries = data.schema.queries
    constant = measured.trivial.get(measured.headline.name)
    report = Report(
        task=data.task.name,
        task_title=data.task.full_title,
        situation=data.task.situation(data),
        rows=data.input_rows,
        verdict=verdict(measured),
        metrics=measured.infos,
        models=list(measured.results.values()),
        comparisons=measured.comparisons,
        ranking=measured.ranking,
        leaderboard=measured.leaderboard,
        checks_the_best=data.schema.was_long,
        trivial={name: each.value for name, each in measured.trivial.items()},
        trivial_name=constant.description if constant else EACH_CONSTANT,
        confidence=data.options.confidence,
        labels=measured.classes,
        label_count=data.task.class_count,
        positive=data.positive,
        positives=positives,
        positive_rate=positive_weight / size.weight,
        dropped=data.left_out.dropped,
        clusters=count_clusters(rows) if rows is not None and CLUSTER in rows.columns else None,
        queries=size.rows if queries else None,
        queries_left_out=queries.without_relevant if queries else 0,
        weighted=bool(data.schema.having("weight")),
        assumptions=assumptions(data, measured.models),
        sections=Deferred(partial(_sections, measured)) if defers else _sections(measured),
        command=command,
        version=__version__,
        title=data.options.title,
        slice_metric=measured.of_slices.name,
        backwards=frozenset(
            measured.backwards if any(isinstance(each, GapMetric) for each in measured.metrics) else ()
        ),
        pending=dict(data.left_out.without_truth).get(EVERYTHING, 0) if data.options.unknown else 0,
        reference_rows=(data.reference.with_pending or data.reference).input_rows if data.reference else 0,
        prevalence=data.options.prevalence,
    )
    if data.saved_baseline is None:
        return report
    from tallymark.analyses.saved.baseline import against_saved

    return against_saved(report, measured, data.saved_baseline)


def _sections(measured: Measurements) -> list[Section]:
    return [analysis.of(measured) for analysis in ANALYSES]
