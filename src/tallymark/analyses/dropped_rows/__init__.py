"""Whether the rows that were dropped for missing values differ from the rest."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tallymark.analyses.findings import ALPHA
from tallymark.analyses.section import Section
from tallymark.display import formats
from tallymark.engine.tallies import GroupTallies
from tallymark.inference.distributions import two_sided_p
from tallymark.inference.shares import shares_differ
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Message
from tallymark.records import Finding, Label


@dataclass
class DroppedRows(Section):
    findings: Sequence[Finding]

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        data = measured.data
        if (dropped := data.tallies.dropped) is None:
            return cls([])
        if dropped.models[""].errors:
            p_value, contrast = _of_means(dropped, data.whole)
        elif data.positive is not None:
            p_value, contrast = _of_rates(dropped, data.whole, data.positive)
        else:
            p_value, contrast = _of_classes(dropped, data.whole)
        message = Message(
            "The {count:,} dropped rows differ: {contrast}.",
            "被剔除的 {count:,} 行与其余不同：{contrast}。",
            count=data.left_out.dropped,
            contrast=contrast,
        )
        return cls([Finding("dropped_rows_differ", message)] if p_value < ALPHA else [])


def _of_means(dropped: GroupTallies, kept: GroupTallies) -> tuple[float, Message]:
    (mean, variance), (kept_mean, kept_variance) = (
        next(iter(group.models.values())).errors[0].truth_moments() for group in (dropped, kept)
    )
    se = math.sqrt(max(variance, kept_variance) / dropped.size.effective + kept_variance / kept.size.effective)
    p_value = two_sided_p((mean - kept_mean) / se) if se else float(mean == kept_mean)
    own, rest = (formats.significant(value)(value) for value in (mean, kept_mean))
    return p_value, Message("their mean is {own}, against {rest}", "均值 {own}，其余为 {rest}", own=own, rest=rest)


def _of_rates(dropped: GroupTallies, kept: GroupTallies, positive: Label) -> tuple[float, Message]:
    positive_rates = [min(group.size_of(positive)[1] / group.size.weight, 1.0) for group in (dropped, kept)]
    first, second = (np.array([rate, 1 - rate]) for rate in positive_rates)
    own, rest = map(formats.percent, positive_rates)
    contrast = Message("{own} are positive, against {rest}", "正例率 {own}，其余为 {rest}", own=own, rest=rest)
    return shares_differ(first, dropped.size.effective, second, kept.size.effective), contrast


def _of_classes(dropped: GroupTallies, kept: GroupTallies) -> tuple[float, Message]:
    weights = [group.class_weights() for group in (dropped, kept)]
    labels = list(weights[0] | weights[1])
    first, second = (np.array([each.get(label, 0.0) for label in labels]) / sum(each.values()) for each in weights)
    at = int((first - second).argmax())
    contrast = Message(
        "{own} are {label}, against {rest}",
        "{label} 占 {own}，其余为 {rest}",
        label=labels[at],
        own=formats.percent(first[at]),
        rest=formats.percent(second[at]),
    )
    return shares_differ(first, dropped.size.effective, second, kept.size.effective), contrast
