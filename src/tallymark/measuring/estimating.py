"""Estimates and paired comparisons for some groups of rows, with one visit to the rows for all that need them."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tallymark.catalogue import Metric
from tallymark.catalogue.record import RankMetric
from tallymark.display.formats import figure
from tallymark.engine.data import Rankings, Requests, TalliedData, Variances
from tallymark.engine.groups import Group
from tallymark.inference import reasons
from tallymark.inference.design import Design
from tallymark.inference.estimates import RowVariances, estimates, needs_rows, point_estimates
from tallymark.inference.estimator import Caution, Swapping
from tallymark.inference.paired import Correction, Difference, Swaps, against_the_best, compare, holm
from tallymark.inference.row_variance import LEFT_OUT, Request
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import map_if_medium
from tallymark.measuring.sampling import design_of
from tallymark.messages.message import Message
from tallymark.records import Comparison, Estimate
from tallymark.tasks.estimators import Estimators
from tallymark.tasks.model import Model


class Pair(NamedTuple):
    """Two models to compare, by name. The difference is the first minus the second."""

    model: str
    baseline: str


Estimates = dict[str, dict[str, list[Estimate]]]  # by model and metric, with one for each group


class Estimated(NamedTuple):
    estimates: Estimates
    comparisons: list[list[Comparison]]  # for each group


def why_flattered(model: Model) -> Message | None:
    """Why its cut-off was tuned on the very rows that judge it, if it was."""
    if not model.is_tuned or model.is_cross_fitted:
        return None
    return reasons.NEEDS_ROWS if model.data.rows_in_memory() is None else reasons.ONE_CLUSTER


class Estimating:
    """Of the metrics that each model has an estimator for. Only the `detailed` get intervals and comparisons.

    `rivals` are further pairs, each of a model and the best, to compare on the first of those metrics alone.
    """

    def __init__(
        self,
        data: TalliedData,
        groups: list[Group],
        estimators: Mapping[Model, Estimators],
        pairs: Sequence[Pair],
        detailed: Sequence[Metric],
        rivals: Sequence[Pair] = (),
    ) -> None:
        self.data, self.groups, self.pairs, self.detailed = data, groups, pairs, detailed
        self.rivals = rivals
        self.estimators = {model.name: own for model, own in estimators.items()}
        self.design = design_of(data, groups)
        self.models = {model.name: model for model in estimators}
        self.values: dict[tuple[str, str], Array] = {}
        self.variances: Variances = {}
        self.rankings: Rankings = {}
        self.swappings: dict[tuple[int, Pair, str], Swapping] = {}

    def run(self, metrics: Sequence[Metric]) -> Estimated:
        if self.design.confidence is not None and self.data.source is not None:
            self.variances = self.data.variances(self._requests(), self.rankings)
        estimated = {
            model: {metric.name: self._estimates(model, metric) for metric in metrics if metric.name in own}
            for model, own in self.estimators.items()
        }
        comparisons = [
            [test for metric in self.detailed for test in self._comparisons(metric, at, self._pairs_with(metric), holm)]
            if self.pairs
            else []
            for at in range(len(self.groups))
        ]
        return Estimated(estimated, comparisons)

    def against_the_best(self) -> list[Comparison]:
        """Of the first group, once it has run."""
        return self._comparisons(self.detailed[0], 0, list(self.rivals), against_the_best)

    def estimate_at(self, model: str, confidence: float) -> Estimate:
        """The first metric of the first group again, at another level."""
        return self._estimates(model, self.detailed[0], replace(self.design, confidence=confidence, resamples=None))[0]

    def _value(self, model: str, metric: Metric, basis: Metric | None = None) -> Array:
        """With `basis`, that of the metric whose test this one shares, by the same estimator."""
        basis = basis or metric
        if (model, basis.name) not in self.values:
            self.values[model, basis.name] = self.estimators[model][metric.name].values(basis)
        return self.values[model, basis.name]

    def _pairs_with(self, metric: Metric) -> list[Pair]:
        pairs = () if metric.reads == "score_alone" else self.pairs  # Scores alone have nothing to be better at.
        return [pair for pair in pairs if all(metric.name in self.estimators[model] for model in pair)]

    def _why_flattered(self, model: str, metric: Metric) -> Message | None:
        reason = why_flattered(self.models[model])
        return reason if reason and self.models[model].takes_labels(metric) else None

    def _requests(self) -> Requests:
        wanted = [metric for metric in self.detailed if not metric.no_interval]
        singles = [
            (model, metric)
            for model, own in self.estimators.items()
            for metric in wanted
            if metric.name in own and needs_rows(own[metric.name], metric, self.design)
        ]
        paired = [(pair, metric) for metric in wanted for pair in self._pairs_with(metric)]
        paired += [(pair, metric) for metric in wanted if metric is self.detailed[0] for pair in self.rivals]
        requests: Requests = {}
        for at, group in enumerate(self.groups if singles or paired else ()):
            if self.design.clusters is not None and self.data.rows_in_memory(group) is None:
                continue
            if len(self.models) > 2:
                map_if_medium(partial(self._place_rows, at), list(self.models), int(self.design.rows[at]))
            found: dict[Hashable, Request] = {}
            for model, metric in singles:
                if request := self._request(model, metric, metric, at):
                    found["own", model, metric.name] = request
            for pair, metric in paired:
                for basis in {metric, self.estimators[pair.model][metric.name].tested_as(metric, at)}:
                    if ("difference", pair, basis.name) not in found:
                        found.update(self._paired_requests(pair, metric, basis, at))
            if found:
                requests[group] = found
        return requests

    def _place_rows(self, at: int, model: str) -> None:
        """Influences on a ranking take a sort, and are kept with the rows. Several models can sort at once."""
        for metric in self.detailed:
            if isinstance(metric, RankMetric) and not metric.no_interval and metric.name in self.estimators[model]:
                self._request(model, metric, metric, at)

    def _request(self, model: str, metric: Metric, basis: Metric, at: int) -> Request | None:
        if math.isnan(self._value(model, metric, basis)[at]):
            return None
        estimator = self.estimators[model][metric.name]
        if (rows := self.data.rows_in_memory(self.groups[at])) is None:
            self.rankings.setdefault(self.groups[at], {}).update(estimator.rankings(basis, at))
        influence = estimator.influence(basis, at, rows)
        return None if influence is None else Request(influence, None, estimator.strata(basis, at))

    def _paired_requests(
        self, pair: Pair, metric: Metric, basis: Metric, at: int
    ) -> Iterator[tuple[Hashable, Request]]:
        first, second = (self._request(model, metric, basis, at) for model in pair)
        if first is None or second is None:
            return
        yield ("difference", pair, basis.name), first._replace(minus=second.influence)
        if (
            basis.better == "zero"
            and math.prod(self._value(model, metric, basis)[at] - basis.ideal for model in pair) < 0
        ):
            yield ("sizes", pair, basis.name), first._replace(minus=second.influence, sign=-1.0)
        own, base = (self.estimators[model][metric.name] for model in pair)
        if swapping := own.swapping(basis, base, at):
            self.swappings[at, pair, basis.name] = swapping
            yield ("swaps", pair, basis.name), Request(swapping.half_change)

    def _variance(self, at: int, key: Hashable, otherwise: float = math.nan) -> float:
        return self.variances.get(self.groups[at], {}).get(key, otherwise)

    def _row_variances(self, at: int, key: Hashable) -> RowVariances:
        return RowVariances(self._variance(at, key), self._variance(at, (LEFT_OUT, key), 0.0))

    def _estimates(self, model: str, metric: Metric, design: Design | None = None) -> list[Estimate]:
        if (reason := self._why_flattered(model, metric)) or metric not in self.detailed:
            return point_estimates(metric, self._value(model, metric), reason)
        estimator, from_rows = self.estimators[model][metric.name], None
        if needs_rows(estimator, metric, self.design):
            each = [self._row_variances(at, ("own", model, metric.name)) for at in range(len(self.groups))]
            from_rows = RowVariances(*np.array(each).T)
        return estimates(
            estimator, metric, design or self.design, from_rows, self.models[model].tuning_variance(metric)
        )

    def _comparisons(self, metric: Metric, at: int, pairs: list[Pair], correct: Correction) -> list[Comparison]:
        if not pairs:
            return []
        for model in self.models:
            if reason := self._why_flattered(model, metric):
                return [Comparison(*pair, metric.name, math.nan, reason=reason) for pair in pairs]
        differences = [self._difference(pair, metric, metric, at) for pair in pairs]
        tests = compare(metric, differences, self.design, at, correct)
        if (basis := self.estimators[pairs[0].model][metric.name].tested_as(metric, at)) is not metric:
            decided = compare(
                basis, [self._difference(pair, metric, basis, at) for pair in pairs], self.design, at, correct
            )
            tests = [_following(metric, *both) for both in zip(tests, decided, strict=True)]
        shown = [_if_it_shows(test, metric, given) for test, given in zip(tests, differences, strict=True)]
        if (queries := self.data.schema.queries) is None:
            return shown
        per_query = queries.rows / self.data.whole.size.rows
        return [replace(test, rows_needed=test.rows_needed and round(test.rows_needed * per_query)) for test in shown]

    def _difference(self, pair: Pair, metric: Metric, basis: Metric, at: int) -> Difference:
        own, base = (self.estimators[model][metric.name] for model in pair)
        variances = self._row_variances(at, ("difference", pair, basis.name))
        caution = Caution() if math.isnan(variances.plain) else own.paired_caution(basis, base, at)
        swaps = None
        if swapping := self.swappings.get((at, pair, basis.name)):
            swaps = Swaps(self._variance(at, ("swaps", pair, basis.name)), swapping.largest_step)
            caution = caution._replace(variance=caution.variance + swapping.unseen_variance)
        tuned = [variance for model in pair if (variance := self.models[model].tuning_variance(basis)) is not None]
        return Difference(
            model=pair.model,
            baseline=pair.baseline,
            value=float(self._value(pair.model, metric, basis)[at]),
            baseline_value=float(self._value(pair.baseline, metric, basis)[at]),
            variances=variances,
            variance_of_sizes=self._variance(at, ("sizes", pair, basis.name), 0.0),
            caution=caution,
            swaps=swaps,
            tuning=sum(tuned) if tuned else None,
            is_auc=own.strata(basis, at) is not None,
            counts_rows=own.counts_rows(basis),
            why_unpaired=own.why_unpaired(basis, base, at),
        )


def _following(metric: Metric, test: Comparison, basis: Comparison) -> Comparison:
    """One number has one test, and two numbers that put the models in the same order have one outcome."""
    if metric.ordered_as is None:
        return replace(basis, metric=test.metric, difference=test.difference)
    if math.isnan(test.low) or math.isnan(basis.low):
        return test
    if basis.difference and (test.low <= 0 <= test.high) != (basis.low <= 0 <= basis.high):
        low, high = sorted(end * test.difference / basis.difference for end in (basis.low, basis.high))
        test = replace(test, low=low, high=high)
    return replace(test, p_value=basis.p_value, outcome=basis.outcome, rows_needed=basis.rows_needed)


def _if_it_shows(test: Comparison, metric: Metric, given: Difference) -> Comparison:
    if test.outcome == "unclear":
        return test
    difference = figure(abs(given.gap), metric, like=given.baseline_value)
    if figure(given.value, metric) == figure(given.baseline_value, metric) or not float(difference.replace(",", "")):
        return replace(test, outcome="unclear", reason=reasons.TOO_SMALL_TO_SHOW)
    return test
