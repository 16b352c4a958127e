"""Estimates and paired comparisons for some groups of rows, with one visit to the rows for all that need them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from tallymark.analysis.models import Gauges
from tallymark.analysis.study import Requests, Study
from tallymark.formulas.catalogue import Metric
from tallymark.inference.estimates import Design, estimates, needs_rows, point_estimates
from tallymark.inference.paired import Difference, compare
from tallymark.inference.row_variance import Request, count_clusters
from tallymark.inputs.rows import CLUSTER
from tallymark.messages import say
from tallymark.records import Comparison, Estimate
from tallymark.tallies.ledger import SIZE, Group

Estimates = dict[str, dict[str, list[Estimate]]]  # by model and metric, with one for each group


class Measured(NamedTuple):
    estimates: Estimates
    held_out: Estimates
    comparisons: list[list[Comparison]]  # for each group


def design_of(study: Study, groups: list[Group]) -> Design:
    sizes, options = [study.ledger[group][SIZE] for group in groups], study.options
    clusters = None
    if CLUSTER in study.shape.titles:
        clusters = np.array(
            [math.inf if (rows := study.at_hand(group)) is None else count_clusters(rows) for group in groups]
        )
    resamples = options.resamples if options.interval == "bootstrap" else None
    counts, effective = np.array([size.rows for size in sizes]), np.array([size.effective for size in sizes])
    return Design(counts, effective, clusters, options.confidence, resamples, options.seed)


class Measuring:
    """`held_out` has the gauges of cross-fitted decisions, which comparisons use in place of a model's own."""

    def __init__(
        self,
        study: Study,
        groups: list[Group],
        metrics: list[Metric],
        gauges: dict[str, Gauges],
        held_out: dict[str, Gauges],
    ) -> None:
        self.study, self.groups, self.metrics = study, groups, metrics
        self.design = design_of(study, groups)
        self.gauges = {"own": gauges, "held_out": held_out}
        self.compared = {model: own | held_out.get(model, {}) for model, own in gauges.items()}
        self.baseline, *self.challengers = gauges
        self.values: dict[tuple[int, str], Any] = {}
        self.variances: dict[Group, dict[Any, float]] = {}

    def run(self, with_intervals: Collection[str], not_comparable: Collection[str] = ()) -> Measured:
        """Metrics outside `with_intervals` get point values alone, and no comparison."""
        detailed = [metric for metric in self.metrics if metric.name in with_intervals]
        if (
            self.design.confidence is not None
            and self.study.rows is not None
            and (requests := self._requests(detailed))
        ):
            self.variances = self.study.rows.variances(requests)
        own, held_out = (self._estimates(kind, detailed) for kind in self.gauges)
        comparisons = [
            [test for metric in detailed for test in self._compare(metric, at, metric.name in not_comparable)]
            for at in range(len(self.groups) if self.challengers else 0)
        ]
        return Measured(own, held_out, comparisons or [[] for _ in self.groups])

    def _value(self, gauge: Any, metric: Metric) -> Any:
        if (key := (id(gauge), metric.name)) not in self.values:
            self.values[key] = gauge.values(metric)
        return self.values[key]

    def _requests(self, metrics: list[Metric]) -> Requests:
        wanted = [metric for metric in metrics if metric.interval != "none"]
        singles = [
            ((kind, model, metric.name), own[metric.name], metric)
            for kind, models in self.gauges.items()
            for model, own in models.items()
            for metric in wanted
            if metric.name in own and needs_rows(own[metric.name], metric, self.design)
        ]
        requests: Requests = {}
        for at, group in enumerate(self.groups if singles or self.challengers else ()):
            if self.design.clusters is not None and self.study.at_hand(group) is None:
                continue
            found = {key: self._request(gauge, metric, at) for key, gauge, metric in singles}
            found |= {key: request for metric in wanted for key, request in self._paired_requests(metric, at)}
            if found := {key: request for key, request in found.items() if request is not None}:
                requests[group] = found
        return requests

    def _request(self, gauge: Any, metric: Metric, at: int) -> Request | None:
        if math.isnan(self._value(gauge, metric)[at]):
            return None
        influence = gauge.influence(metric, at, self.study.at_hand(self.groups[at]))
        return None if influence is None else Request(influence, None, gauge.strata(metric, at))

    def _pairs(self, metric: Metric) -> list[tuple[str, Any, Any]]:
        base = self.compared[self.baseline].get(metric.name)
        return [
            (model, own, base) for model in self.challengers if base and (own := self.compared[model].get(metric.name))
        ]

    def _paired_requests(self, metric: Metric, at: int) -> Iterator[tuple[Any, Request | None]]:
        for model, own, base in self._pairs(metric):
            first, second = self._request(own, metric, at), self._request(base, metric, at)
            if first is None or second is None:
                continue
            yield ("difference", model, metric.name), first._replace(minus=second.influence)
            if metric.better == "zero" and self._value(own, metric)[at] * self._value(base, metric)[at] < 0:
                yield ("sizes", model, metric.name), first._replace(minus=second.influence, sign=-1.0)

    def _variance(self, at: int, key: Any, otherwise: float = math.nan) -> float:
        return self.variances.get(self.groups[at], {}).get(key, otherwise)

    def _estimates(self, kind: str, detailed: list[Metric]) -> Estimates:
        found: Estimates = {}
        for model, own in self.gauges[kind].items():
            found[model] = {}
            for metric in self.metrics:
                if (gauge := own.get(metric.name)) is None:
                    continue
                if metric not in detailed:
                    found[model][metric.name] = point_estimates(metric, self._value(gauge, metric))
                    continue
                from_rows = None
                if needs_rows(gauge, metric, self.design):
                    from_rows = np.array(
                        [self._variance(at, (kind, model, metric.name)) for at in range(len(self.groups))]
                    )
                found[model][metric.name] = estimates(gauge, metric, self.design, from_rows)
        return found

    def _compare(self, metric: Metric, at: int, lacks_cross_fit: bool) -> list[Comparison]:
        if lacks_cross_fit:
            reason = say("no_interval.needs_rows")
            return [
                Comparison(model, self.baseline, metric.name, math.nan, reason=reason)
                for model, _, _ in self._pairs(metric)
            ]
        differences = [
            Difference(
                model,
                self.baseline,
                float(self._value(own, metric)[at]),
                float(self._value(base, metric)[at]),
                self._variance(at, ("difference", model, metric.name)),
                self._variance(at, ("sizes", model, metric.name), 0.0),
                lambda own=own: float(self.design.tested(own, metric)[at]),  # type: ignore[misc]
                own.strata(metric, at) is not None,
            )
            for model, own, base in self._pairs(metric)
        ]
        return compare(metric, differences, self.design, at)
