"""Choose groups on some rows, and keep those that the other rows confirm."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from tallymark.analyses.findings import ALPHA
from tallymark.analyses.search.contrasts import Contrast
from tallymark.analyses.search.exploring import explore, is_in, standings
from tallymark.analyses.search.features import Conditions, Feature, feature_of
from tallymark.analyses.search.sampling import sampled
from tallymark.catalogue import Metric
from tallymark.catalogue.of_ranks import ROC_AUC
from tallymark.engine.cleaning import Batch
from tallymark.engine.collector import tally_group
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import EVERYTHING
from tallymark.engine.source import MemorySource, Merge
from tallymark.engine.tallies import Tallies
from tallymark.inference.distributions import critical_value
from tallymark.inputs.rows import DESCRIBING, Rows
from tallymark.kernels.compiling import Array
from tallymark.measuring.estimating import Estimating, Pair
from tallymark.measuring.measurements import Measurements
from tallymark.records import Estimate
from tallymark.tasks.estimators import prepare
from tallymark.tasks.model import Model
from tallymark.tasks.row_losses import mean_loss
from tallymark.tasks.scoring_model import ScoringModel, positives

NOTABLE_AUC_GAP, NOTABLE_LOSS_RATIO, NOTABLE_SPREADS = 0.03, 1.2, 0.1
MOST_OTHERS = 100_000  # rows outside a group that it is set against
CLIPPED = 0.005  # of the losses at either end, so that a few wild rows choose no group

Kind = Literal["weak", "worse"]


class Found(NamedTuple):
    """For `worse`, the figures are differences from the baseline."""

    conditions: Conditions
    kind: Kind
    model: str
    rows: int
    metric: Metric
    estimate: Estimate
    rest: float
    strength: float  # the standard errors by which it stands out


class Search(NamedTuple):
    kind: Kind
    models: list[Model]  # the one in question, and for `worse` the baseline
    metric: Metric
    contrast: Callable[[Rows], Contrast]


def search(measured: Measurements) -> list[Found]:
    data = measured.data
    rows, drawn, limit = sampled(data)
    choosing = rows.take(np.flatnonzero(drawn < limit))
    if not 0 < len(choosing) < len(rows):
        return []
    features = [feature_of(name, choosing.columns["search", name]) for name in data.schema.having("search")]
    chosen = [
        (each, conditions)
        for each in _searches(measured)
        for conditions in explore(each.contrast(choosing), features, choosing, each.kind == "worse")
    ]
    found: list[tuple[Found, Array]] = []
    for each, conditions in chosen:
        is_inside = is_in(conditions, rows)
        if any(_is_the_same(conditions, is_inside, *earlier) for earlier in found):
            continue
        told = np.logical_or.reduce([np.zeros(len(rows), bool), *(inside for _, inside in found)])
        if group := _confirmed(data, each, conditions, rows, is_inside, drawn >= limit, told, ALPHA / len(chosen)):
            count = int(is_inside.sum()) if len(rows) == data.whole.size.rows else _rows_in(data, conditions)
            found.append((group._replace(rows=count), is_inside))
    return sorted((group for group, _ in found), key=lambda group: -group.strength)


def _rows_in(data: TalliedData, conditions: Conditions) -> int:
    add: Merge[int] = sum
    return data.in_groups([EVERYTHING], partial(_count, conditions), add)[0]


def _count(conditions: Conditions, rows: Rows) -> int:
    return int(is_in(conditions, rows).sum())


def _is_the_same(conditions: Conditions, is_inside: Array, earlier: Found, was_inside: Array) -> bool:
    """It is mostly the same rows, or the same columns with other edges."""
    shared = np.count_nonzero(is_inside & was_inside)
    is_of_same_columns = {each.column for each in conditions} <= {each.column for each in earlier.conditions}
    return bool(shared and (is_of_same_columns or 2 * shared > np.count_nonzero(is_inside)))


def _searches(measured: Measurements) -> Iterator[Search]:
    """That a model is worse than the baseline says more than that it is weak, so that search comes first."""
    baseline, *others = measured.models
    model = measured.in_focus
    challenger = model if model is not baseline else min(others, key=measured.rank_of, default=None)
    kinds: list[tuple[Kind, list[Model]]] = [("weak", [model])]
    for kind, models in [("worse", [challenger, baseline]), *kinds] if challenger else kinds:
        if all(isinstance(each, ScoringModel) for each in models):
            yield Search(kind, models, ROC_AUC, partial(_of_scores, models))
        elif len(losses := [loss for each in models if (loss := mean_loss(each, measured.of_slices))]) == len(models):
            yield Search(kind, models, losses[0][0], partial(_of_losses, [loss for _, loss in losses]))


def _of_losses(losses: Sequence[Callable[[Rows], Array]], rows: Rows) -> Contrast:
    values = losses[0](rows) - (losses[1](rows) if losses[1:] else 0)
    values = np.where(np.isnan(values), np.nanmean(values), values) if np.isnan(values).any() else values
    low, high = np.quantile(values, [CLIPPED, 1 - CLIPPED])
    return Contrast(values.clip(low, high) if low < high and np.ptp(values) > 2 else values, rows.weight)


def _of_scores(models: Sequence[Model], rows: Rows) -> Contrast:
    values = _normal_scores(rows["score", models[0].name]) - (
        _normal_scores(rows["score", models[1].name]) if models[1:] else 0
    )
    assert isinstance(models[0], ScoringModel)
    return Contrast(values, rows.weight, positives(models[0].positive, rows))


def _normal_scores(scores: Array) -> Array:
    """About the normal quantile of each one's rank."""
    _, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    shares = (counts.cumsum() - counts / 2) / len(scores)
    return (4.91 * (shares**0.14 - (1 - shares) ** 0.14)).take(places)


def _confirmed(
    data: TalliedData,
    search: Search,
    conditions: Conditions,
    rows: Rows,
    is_inside: Array,
    is_fresh: Array,
    told: Array,
    alpha: float,
) -> Found | None:
    """It must stand out from the other rows by a margin that matters, and not by the groups that are `told` already."""
    own = np.flatnonzero(is_inside & is_fresh)
    others = np.flatnonzero(~is_inside & is_fresh)
    others = others[:: len(others) // MOST_OTHERS + 1]
    apart = [each[~told[each]] for each in (own, others)]
    if not all(map(len, apart)):
        return None
    if (
        search.metric == ROC_AUC
        and search.kind == "weak"
        and not _parts_less(search, conditions, rows, is_fresh & ~told, alpha)
    ):
        return None
    inside, outside = (_measure(data, search, rows, each) for each in apart)
    sign = -1 if search.metric.better == "higher" else 1
    stretch = critical_value(1 - alpha) / critical_value(data.options.confidence or 0.95)
    kinder = inside.value - inside.low if sign > 0 else inside.high - inside.value
    shortfall = sign * (inside.value - outside.value)
    reach = stretch * math.hypot(kinder, (outside.high - outside.low) / 2)
    is_behind = (
        sign * inside.value > stretch * kinder
        if search.kind == "worse"
        else _matters(search.metric, shortfall, outside, len(apart[1]))
    )
    if not (shortfall > reach and is_behind):
        return None
    if told.any():
        inside, outside = (_measure(data, search, rows, each) for each in (own, others))
    return Found(
        conditions,
        search.kind,
        search.models[0].name,
        0,
        search.metric,
        inside,
        outside.value,
        shortfall / reach * critical_value(1 - alpha),
    )


def _matters(metric: Metric, shortfall: float, rest: Estimate, rows: int) -> bool:
    if metric == ROC_AUC:
        return shortfall >= NOTABLE_AUC_GAP
    if metric.reads in ("labels", "errors"):
        return shortfall >= (NOTABLE_LOSS_RATIO - 1) * (rest.value if metric.better == "lower" else 1 - rest.value)
    return shortfall >= NOTABLE_SPREADS * rest.se * math.sqrt(rows)


def _parts_less(search: Search, conditions: Conditions, rows: Rows, is_used: Array, alpha: float) -> bool:
    """Fixing a column that the score rests on lowers any group's AUC, so its cells are set against the other cells."""
    places = np.flatnonzero(is_used)
    rows = rows.take(places[:: len(places) // MOST_OTHERS + 1])
    contrast, sides = search.contrast(rows), []
    for name in dict.fromkeys(each.column for each in conditions):
        feature = feature_of(name, rows.columns["search", name])
        codes = 2 * feature.codes + is_in(tuple(each for each in conditions if each.column == name), rows)
        sides.append(Feature(name, codes, np.resize([0.0, 1.0], (1, 2 * feature.masks.shape[1])), [()]))
    sides.append(Feature("", np.zeros(len(rows), np.uint8), np.ones((1, 1)), [()]))
    z, level, rest = (float(each.item()) for each in next(standings(contrast, sides[0], sides[1:2])))
    return (
        z > critical_value(1 - 2 * alpha)
        and NormalDist(0, math.sqrt(2)).cdf(-rest) - NormalDist(0, math.sqrt(2)).cdf(-level) >= NOTABLE_AUC_GAP
    )


def _measure(data: TalliedData, search: Search, rows: Rows, places: Array) -> Estimate:
    """As any evaluation of those rows would."""
    metric, names = search.metric, [model.name for model in search.models]
    others = set(data.schema.models) - set(names)
    kept = {
        key: column
        for key, column in rows.columns.items()
        if key[0] not in ("by", *DESCRIBING) and (key[0] == "fold" or key[1] not in others)
    }
    rows = Rows(kept).take(places)
    options = dataclasses.replace(
        data.options, metrics=(metric,), for_checks=(), confidence=data.options.confidence or 0.95, interval="analytic"
    )
    tallies = Tallies({EVERYTHING: tally_group(data.task, options, rows)})
    part = TalliedData(
        options,
        data.schema,
        data.values,
        data.task,
        tallies,
        MemorySource(Batch(data.schema, rows)),
        arrange=_as_they_are,
    )
    part.classes = data.classes
    estimators = {
        twin: prepare(twin, [EVERYTHING], [metric], [metric.name]).estimators
        for twin in (model.on(part) for model in search.models)
    }
    found = Estimating(part, [EVERYTHING], estimators, [Pair(names[0], name) for name in names[1:]], [metric]).run(
        [metric]
    )
    if names[1:]:
        (test,) = found.comparisons[0]
        return Estimate(test.difference, test.se, test.low, test.high)
    return found.estimates[names[0]][metric.name][0]


def _as_they_are(rows: Rows) -> Rows:
    return rows
