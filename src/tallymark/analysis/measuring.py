"""Estimates and paired comparisons for some groups of rows, with one visit to the rows for all that need them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tallymark.analysis.gauges import Gauges
from tallymark.analysis.sampling import design_of
from tallymark.analysis.study import Requests, Study
from tallymark.analysis.wording import is_too_small_to_show
from tallymark.catalogue import Metric
from tallymark.inference.estimates import RowVariances, estimates, needs_rows, point_estimates
from tallymark.inference.gauge import Caution, Gauge, Swapping
from tallymark.inference.paired import Difference, Swaps, compare
from tallymark.inference.row_variance import LEFT_OUT, Request
from tallymark.messages import say
from tallymark.records import Comparison, Estimate
from tallymark.tallies.ledger import Group

Estimates = dict[str, dict[str, list[Estimate]]]  # by model and metric, with one for each group
Tuning = dict[str, dict[str, float]]  # by model and metric: the variance from the choice of its cut-off


class Measured(NamedTuple):
    estimates: Estimates
    comparisons: list[list[Comparison]]  # for each group


class Measuring:
    """The first model of `gauges` is the baseline."""

    def __init__(
        self,
        study: Study,
        groups: list[Group],
        metrics: list[Metric],
        gauges: dict[str, Gauges],
        tuning: Tuning | None = None,
    ) -> None:
        self.study, self.groups, self.metrics, self.gauges, self.tuning = study, groups, metrics, gauges, tuning or {}
        self.design = design_of(study, groups)
        self.baseline, *self.challengers = gauges
        self.values: dict[tuple[int, str], Any] = {}
        self.variances: dict[Group, dict[Any, float]] = {}
        self.swappings: dict[tuple[int, str, str], Swapping] = {}

    def run(self, with_intervals: Collection[str], flattered: Collection[tuple[str, str]] = ()) -> Measured:
        """Metrics outside `with_intervals` get point values alone, and no comparison.

        `flattered` lists the models and metrics whose cut-off was tuned on these rows and could not be cross-fitted.
        """
        detailed = [metric for metric in self.metrics if metric.name in with_intervals]
        if self.design.confidence is not None and self.study.rows is not None:
            requests = self._requests(detailed)
            self.variances = self.study.rows.variances(requests) if requests else {}
        own = {model: self._estimates(model, detailed, flattered) for model in self.gauges}
        comparisons = [
            [test for metric in detailed for test in self._comparisons(metric, at, flattered)]
            for at in range(len(self.groups) if self.challengers else 0)
        ]
        return Measured(own, comparisons or [[] for _ in self.groups])

    def _value(self, gauge: Gauge, metric: Metric) -> Any:
        if (key := (id(gauge), metric.name)) not in self.values:
            self.values[key] = gauge.values(metric)
        return self.values[key]

    def _requests(self, metrics: list[Metric]) -> Requests:
        wanted = [metric for metric in metrics if not metric.no_interval]
        singles = [
            (("own", model, metric.name), own[metric.name], metric)
            for model, own in self.gauges.items()
            for metric in wanted
            if metric.name in own and needs_rows(own[metric.name], metric, self.design)
        ]
        requests: Requests = {}
        for at, group in enumerate(self.groups if singles or self.challengers else ()):
            if self.design.clusters is not None and self.study.at_hand(group) is None:
                continue
            found = {key: self._request(gauge, metric, at) for key, gauge, metric in singles}
            for metric in wanted:
                for model, own, base in self._pairs(metric):
                    for tested in {metric, own.tested_as(metric, at)}:
                        if ("difference", model, tested.name) not in found:
                            found.update(self._paired_requests(model, own, base, tested, at))
            if found := {key: request for key, request in found.items() if request is not None}:
                requests[group] = found
        return requests

    def _request(self, gauge: Gauge, metric: Metric, at: int) -> Request | None:
        if math.isnan(self._value(gauge, metric)[at]):
            return None
        influence = gauge.influence(metric, at, self.study.at_hand(self.groups[at]))
        return None if influence is None else Request(influence, None, gauge.strata(metric, at))

    def _pairs(self, metric: Metric) -> list[tuple[str, Gauge, Gauge]]:
        base = self.gauges[self.baseline].get(metric.name)
        return [
            (model, own, base) for model in self.challengers if base and (own := self.gauges[model].get(metric.name))
        ]

    def _paired_requests(
        self, model: str, own: Gauge, base: Gauge, metric: Metric, at: int
    ) -> Iterator[tuple[Any, Request]]:
        first, second = self._request(own, metric, at), self._request(base, metric, at)
        if first is None or second is None:
            return
        yield ("difference", model, metric.name), first._replace(minus=second.influence)
        if metric.better == "zero" and self._value(own, metric)[at] * self._value(base, metric)[at] < 0:
            yield ("sizes", model, metric.name), first._replace(minus=second.influence, sign=-1.0)
        if swapping := own.swapping(metric, base, at):
            self.swappings[at, model, metric.name] = swapping
            yield ("swaps", model, metric.name), Request(swapping.half_change)

    def _variance(self, at: int, key: Any, otherwise: float = math.nan) -> float:
        return self.variances.get(self.groups[at], {}).get(key, otherwise)

    def _row_variances(self, at: int, key: Any) -> RowVariances:
        return RowVariances(self._variance(at, key), self._variance(at, (LEFT_OUT, key), 0.0))

    def _estimates(
        self, model: str, detailed: list[Metric], flattered: Collection[tuple[str, str]]
    ) -> dict[str, list[Estimate]]:
        found = {}
        for metric in self.metrics:
            if (gauge := self.gauges[model].get(metric.name)) is None:
                continue
            if (model, metric.name) in flattered:
                found[metric.name] = point_estimates(metric, self._value(gauge, metric), self._why_flattered())
            elif metric not in detailed:
                found[metric.name] = point_estimates(metric, self._value(gauge, metric))
            else:
                from_rows = None
                if needs_rows(gauge, metric, self.design):
                    each = [self._row_variances(at, ("own", model, metric.name)) for at in range(len(self.groups))]
                    from_rows = RowVariances(*np.array(each).T)
                found[metric.name] = estimates(gauge, metric, self.design, from_rows, self._tuning(model, metric))
        return found

    def _tuning(self, model: str, metric: Metric) -> float | None:
        return self.tuning.get(model, {}).get(metric.name)

    def _why_flattered(self) -> str:
        return say("no_interval.needs_rows" if self.study.at_hand() is None else "no_interval.one_cluster")

    def _comparisons(self, metric: Metric, at: int, flattered: Collection[tuple[str, str]]) -> list[Comparison]:
        if not (pairs := self._pairs(metric)):
            return []
        if any(name == metric.name for _, name in flattered):
            reason = self._why_flattered()
            return [Comparison(model, self.baseline, metric.name, math.nan, reason=reason) for model, _, _ in pairs]
        differences = [self._difference(*pair, metric, at) for pair in pairs]
        tests = compare(metric, differences, self.design, at)
        if (basis := pairs[0][1].tested_as(metric, at)) is not metric:
            of_basis = [self._difference(*pair, basis, at) for pair in pairs]
            decided = compare(basis, of_basis, self.design, at)
            tests = [_following(metric, *pair) for pair in zip(tests, decided, strict=True)]
        return [_if_it_shows(test, metric, given) for test, given in zip(tests, differences, strict=True)]

    def _difference(self, model: str, own: Gauge, base: Gauge, metric: Metric, at: int) -> Difference:
        variances = self._row_variances(at, ("difference", model, metric.name))
        caution, swaps = Caution(), None
        if not math.isnan(variances.plain):
            caution = own.paired_caution(metric, base, at)
        if swapping := self.swappings.get((at, model, metric.name)):
            swaps = Swaps(self._variance(at, ("swaps", model, metric.name)), swapping.largest_step)
            caution = caution._replace(variance=caution.variance + swapping.unseen_variance)
        tuned = [variance for name in (model, self.baseline) if (variance := self._tuning(name, metric)) is not None]
        return Difference(
            model,
            self.baseline,
            float(self._value(own, metric)[at]),
            float(self._value(base, metric)[at]),
            variances,
            self._variance(at, ("sizes", model, metric.name), 0.0),
            caution,
            swaps,
            sum(tuned) if tuned else None,
            own.strata(metric, at) is not None,
            own.counts_rows(metric),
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
    return replace(test, p_value=basis.p_value, outcome=basis.outcome)


def _if_it_shows(test: Comparison, metric: Metric, given: Difference) -> Comparison:
    if test.outcome != "unclear" and is_too_small_to_show(given.value, given.baseline_value, metric):
        return replace(test, outcome="unclear", reason=say("too_small_to_show"))
    return test
