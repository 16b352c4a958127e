"""The metrics and bands of each sample, and the gaps to development."""

from __future__ import annotations

from collections.abc import Iterator
from math import hypot, isnan, nan

from tallymark.analyses.curves.bands import between_edges
from tallymark.analyses.slices.measuring import measure_slices
from tallymark.analyses.stability.records import Gap, Sample
from tallymark.analyses.stability.sentences import say
from tallymark.catalogue.record import LateMean, ShiftMetric
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import EVERYTHING, Group
from tallymark.engine.tallies import present
from tallymark.engine.training_rows import OUT_OF_TIME
from tallymark.inputs.rows import SAMPLE
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Text
from tallymark.records import Estimate
from tallymark.tasks.scoring_model import OneScore

MOST_SAMPLES = 12


def samples(measured: Measurements, reference: TalliedData) -> list[Sample]:
    """The development rows come first. If their column parts the others into a few samples, those stay apart."""
    data = measured.data
    metrics = [metric for metric in measured.metrics if not isinstance(metric, ShiftMetric)]
    found = [_sample(measured, say("development"), reference, EVERYTHING, measured.on(reference, metrics))]
    if not 1 < len(groups := data.slices_by(SAMPLE[1])) <= MOST_SAMPLES:
        name = _name(groups[0]) if len(groups) == 1 and data.schema.reference[0].column else say("evaluated")
        estimates = {model: result.metrics for model, result in measured.results.items()}
        return [*found, _sample(measured, name, data, EVERYTHING, estimates)]
    parts = sorted(measure_slices(measured, [SAMPLE[1]]), key=lambda part: bool(OUT_OF_TIME.search(str(part.value))))
    return found + [_sample(measured, _name(part.group), data, part.group, part.models) for part in parts]


def _name(group: Group) -> Text:
    return say("no_sample") if group[0].value is None else str(group[0].value)


def _sample(
    measured: Measurements, name: Text, data: TalliedData, group: Group, estimates: dict[str, dict[str, Estimate]]
) -> Sample:
    known, everyone = data.tallies.groups.get(group), (data.with_pending or data).tallies.groups[group]
    rows = known.size.rows if known else 0
    positives, weight = known.size_of(data.positive) if known and data.positive is not None else (None, nan)
    bands, shares = {}, {}
    for model in measured.models:
        if isinstance(model, OneScore) and model.edges is not None:
            shares[model.name] = between_edges(model, present(everyone.models[model.name].scores), model.edges)
            if known and positives is not None:
                bands[model.name] = between_edges(model, present(known.models[model.name].scores), model.edges)
    rate = weight / known.size.weight if known else nan
    return Sample(name, rows, everyone.size.rows - rows, positives, rate, estimates, bands, shares)


def gaps(measured: Measurements, development: Sample) -> Iterator[Gap]:
    """A total has no gap: it grows with the rows."""
    totals = {metric.name for metric in measured.metrics if isinstance(metric, LateMean) and metric.is_total}
    for model, result in measured.results.items():
        for name, now in result.metrics.items():
            if (before := development.models[model].get(name)) and name not in totals:
                yield gap_between(model, name, before, now)


def gap_between(model: str, metric: str, before: Estimate, now: Estimate) -> Gap:
    """Its limits combine the two intervals (Zou and Donner 2008)."""
    down, up = (
        hypot(now.value - now.low, before.high - before.value),
        hypot(now.high - now.value, before.value - before.low),
    )
    gap = now.value - before.value
    return Gap(
        model, metric, before.value, now.value, gap, *((nan, nan) if isnan(down + up) else (gap - down, gap + up))
    )
