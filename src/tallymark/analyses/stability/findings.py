"""A model that fell short of its development, scores that have moved, and outcomes that are still to come."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import NamedTuple

import numpy as np

from tallymark.analyses.findings import ALPHA, likewise
from tallymark.analyses.stability.measuring import gap_between
from tallymark.analyses.stability.records import Gap
from tallymark.analyses.stability.sentences import say
from tallymark.catalogue import METRICS, Metric
from tallymark.catalogue.of_ranks import ROC_AUC
from tallymark.display import formats
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import EVERYTHING, Group, group_name
from tallymark.inference.distributions import critical_value
from tallymark.inference.row_variance import cluster_inflation
from tallymark.inference.shares import shares_differ
from tallymark.inputs.rows import CLUSTER, SAMPLE
from tallymark.inputs.words import natural_key
from tallymark.measuring.measurements import Measurements
from tallymark.measuring.verdict import is_material
from tallymark.messages.message import Text, series
from tallymark.records import Array, Finding
from tallymark.tasks.scales import in_bands, stability_index
from tallymark.tasks.scoring_model import OneScore

BALANCED_ACCURACY = METRICS["balanced_accuracy"]
NOTABLE_PSI, LEAST_ROWS = 0.1, 30
MOSTLY = 0.5  # of a slice's rows


def _unmoved_by_rates(measured: Measurements) -> Metric:
    """The metric to judge by. A change in the shares of the classes leaves these alone."""
    situation = measured.data.task.situation(measured.data)
    if all(isinstance(model, OneScore) for model in measured.models):
        return ROC_AUC
    return BALANCED_ACCURACY if situation in BALANCED_ACCURACY.situations else measured.of_slices


def overfitted(measured: Measurements, reference: TalliedData, gaps: Sequence[Gap]) -> Iterator[Finding]:
    metric, confidence = _unmoved_by_rates(measured), measured.data.options.confidence
    if confidence is None or metric.better not in ("higher", "lower") or not metric.compares_groups:
        return
    if metric not in measured.metrics:
        before, now = (measured.on(data, [metric]) for data in (reference, measured.data))
        name = metric.name
        gaps = [
            gap_between(model, name, before[model][name], own[name])
            for model, own in now.items()
            if name in own and name in before[model]
        ]
    stretch, sign = (
        critical_value(1 - ALPHA / len(measured.models)) / critical_value(confidence),
        1 if metric.better == "higher" else -1,
    )
    falls = [
        each
        for each in gaps
        if each.metric == metric.name
        and -sign * each.gap > stretch * abs((each.high if sign > 0 else each.low) - each.gap)
        and is_material(metric, each.value, each.reference)
    ]
    if falls:
        worst, *others = sorted(falls, key=lambda each: sign * each.gap)
        figures = {name: formats.figure(getattr(worst, name), metric) for name in ("reference", "value")}
        message = say("finding.overfitted", model=worst.model, metric=metric.caption, **figures)
        yield Finding("overfitted", likewise(message, [each.model for each in others]))


class Shift(NamedTuple):
    psi: float
    model: str
    group: Group


def score_shift(measured: Measurements) -> Iterator[Finding]:
    """In all rows, in a sample, or in a slice. One that the development rows have too is set against its like."""
    now = measured.data.with_pending or measured.data
    groups = [group for group, own in now.tallies.groups.items() if len(group) < 2 and own.size.rows >= LEAST_ROWS]
    models = [model for model in measured.models if isinstance(model, OneScore) and model.edges is not None]
    shifts = [
        shift for model in models for shift in _shifts(model, groups, ALPHA / max(2 * len(groups) * len(models), 1))
    ]
    if shifts:
        worst, *rest = sorted(shifts, key=lambda shift: (shift.group != EVERYTHING, -shift.psi))
        others = [group for group in dict.fromkeys(each.group for each in rest) if group and group != worst.group]
        where = say("finding.shift_in", slice=_name(worst.group)) if worst.group else ""
        more = say("finding.shift_also", slices=series(list(dict.fromkeys(map(_name, others))))) if others else ""
        message = say("finding.score_shift", model=worst.model, where=where, psi=f"{worst.psi:.2f}", others=more)
        yield Finding(
            "score_shift",
            likewise(message, list(dict.fromkeys(each.model for each in rest if each.model != worst.model))),
        )


def _name(group: Group) -> Text:
    return str(group[0].value) if group[0].column == SAMPLE[1] else group_name(group)


def _shifts(model: OneScore, groups: list[Group], alpha: float) -> Iterator[Shift]:
    assert model.data.reference is not None and model.edges is not None
    now, before = (each.with_pending or each for each in (model.data, model.data.reference))
    inflations, edges = [_inflation(each, model.name) for each in (now, before)], model.edges
    if not all(map(isfinite, inflations)):
        return
    counted: dict[Group, Array] = {}
    for group in groups:
        like = group if group in before.tallies.groups else EVERYTHING
        own, base = now.tallies.groups[group], before.tallies.groups[like]
        if like not in counted:
            counted[like] = in_bands(base.models[model.name].scores, edges).sum(0)
        actual, expected = in_bands(own.models[model.name].scores, edges).sum(0), counted[like]
        sizes = own.size.effective / inflations[0], base.size.effective / inflations[1]
        index = stability_index(actual, expected, own.size.rows, base.size.rows)
        by_chance = len(edges) * (1 / sizes[0] + 1 / sizes[1])
        if (
            index - by_chance >= NOTABLE_PSI
            and shares_differ(actual / actual.sum(), sizes[0], expected / expected.sum(), sizes[1]) < alpha
        ):
            yield Shift(index, model.name, group)


def _inflation(data: TalliedData, model: str) -> float:
    if CLUSTER not in data.schema.titles:
        return 1.0
    rows = data.rows_in_memory()
    return (
        np.inf if rows is None else cluster_inflation(rows, rows["score", model].argsort().argsort().astype(np.float64))
    )


def outcomes_pending(data: TalliedData) -> Iterator[Finding]:
    """Rows that were dropped for lack of a truth are named only where they were most of a slice."""
    lacking = dict(data.left_out.without_truth)
    if data.task.situation(data) == "no_truth":
        yield from [
            Finding("outcomes_pending", say("finding.none_known", rows=formats.count(data.whole.size.rows)))
        ] * bool(lacking)
        return
    known = {group: own.size.rows for group, own in data.tallies.groups.items()}
    slices = [
        group
        for group, count in lacking.items()
        if group and group[0].column != SAMPLE[1] and count >= MOSTLY * (count + known.get(group, 0))
    ]
    if lacking and (slices or data.options.unknown):
        slices.sort(key=lambda group: (group[0].column, natural_key(group[0].value)))
        where = say("finding.pending_in", slices=series(list(map(group_name, slices)), 6)) if slices else ""
        key = "finding.pending_scored" if data.with_pending else "finding.pending"
        yield Finding("outcomes_pending", say(key, rows=formats.count(lacking[EVERYTHING]), where=where))
