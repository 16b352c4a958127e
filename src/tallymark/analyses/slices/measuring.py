"""The metrics of each slice, in natural order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import nan

from tallymark.analyses.slices.records import Slice
from tallymark.catalogue.record import CalibrationMetric
from tallymark.engine.groups import Group
from tallymark.measuring.measurements import Measurements

COUNTS_TOGETHER = 1 << 20  # classes times slices that are measured at once


def measure_slices(measured: Measurements, columns: Sequence[str]) -> list[Slice]:
    groups = [group for column in columns for group in measured.data.slices_by(column)]
    together = max(1, COUNTS_TOGETHER // max(len(measured.classes), 1))
    chunks = [groups[start : start + together] for start in range(0, len(groups), together)]
    return [part for chunk in chunks for part in _measure(measured, chunk)]


def _measure(measured: Measurements, groups: list[Group]) -> Iterator[Slice]:
    data = measured.data
    # Noise inflates a calibration error, the more the smaller the slice, so slices have one only on request.
    metrics = [
        each for each in measured.metrics if not isinstance(each, CalibrationMetric) or each in data.options.asked
    ]
    estimates, comparisons = measured.in_groups(groups, metrics, [measured.of_slices])
    for at, group in enumerate(groups):
        rows, positives, rate = 0, None if data.positive is None else 0, nan
        if tallies := data.tallies.groups.get(group):
            positives, weight = (None, nan) if data.positive is None else tallies.size_of(data.positive)
            rows, rate = tallies.size.rows, weight / tallies.size.weight
        pending = data.with_pending.tallies.groups[group].size.rows - rows if data.with_pending else 0
        models = {model: {name: each[at] for name, each in own.items()} for model, own in estimates.items()}
        yield Slice(group, rows, positives, rate, models, comparisons[at], pending)
