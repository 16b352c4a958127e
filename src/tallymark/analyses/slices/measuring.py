"""The metrics of each slice, in natural order."""

from __future__ import annotations

from collections.abc import Iterator
from math import nan

from tallymark.analyses.slices.records import Slice
from tallymark.catalogue.record import CalibrationMetric
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Group
from tallymark.inputs.words import natural_key
from tallymark.measuring.measurements import Measurements

COUNTS_TOGETHER = 1 << 20  # classes times slices that are measured at once


def _in_order(data: TalliedData, column: str) -> list[Group]:
    ranks = {value: rank for rank, value in enumerate(dict(data.schema.slice_orders).get(column, ()))}
    groups = [group for group in data.tallies.groups if len(group) == 1 and group[0].column == column]
    return sorted(groups, key=lambda group: (ranks.get(str(group[0].value), len(ranks)), natural_key(group[0].value)))


def measure_slices(measured: Measurements) -> list[Slice]:
    data = measured.data
    groups = [group for column in data.schema.having("by") for group in _in_order(data, column)]
    together = max(1, COUNTS_TOGETHER // max(len(measured.classes), 1))
    chunks = [groups[start : start + together] for start in range(0, len(groups), together)]
    return [part for chunk in chunks for part in _measure(measured, chunk)]


def _measure(measured: Measurements, groups: list[Group]) -> Iterator[Slice]:
    data = measured.data
    # Noise inflates a calibration error, the more the smaller the slice, so slices have one only on request.
    metrics = [
        each for each in measured.metrics if not isinstance(each, CalibrationMetric) or each in data.options.asked
    ]
    estimates, comparisons = measured.in_groups(groups, metrics, [measured.headline])
    for at, group in enumerate(groups):
        tallies = data.tallies.groups[group]
        positives, weight = (None, nan) if data.positive is None else tallies.size_of(data.positive)
        models = {model: {name: each[at] for name, each in own.items()} for model, own in estimates.items()}
        yield Slice(group, tallies.size.rows, positives, weight / tallies.size.weight, models, comparisons[at])
