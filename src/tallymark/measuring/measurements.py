"""Every model's estimates and comparisons on all rows. An analysis starts from these."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TypeVar, cast

from tallymark.catalogue import Metric
from tallymark.catalogue.of_errors import MSE
from tallymark.catalogue.of_labels import KAPPA
from tallymark.catalogue.of_queries import GROUP_AUC
from tallymark.catalogue.of_ranks import ROC_AUC
from tallymark.catalogue.reasons import LACKS, PENDING
from tallymark.catalogue.record import LateMean
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import EVERYTHING, Group
from tallymark.formulas import ranking
from tallymark.formulas.ranking import Scan
from tallymark.inference.estimates import estimates
from tallymark.inference.reasons import NEEDS_ROWS
from tallymark.inputs.rows import FOLD
from tallymark.kernels.threads import map_if_large
from tallymark.measuring.estimating import Estimated, Estimating, Pair, why_flattered
from tallymark.measuring.leaderboard import LEAST_MODELS, best_first, leaderboard
from tallymark.measuring.metric_choice import chosen_metrics, described
from tallymark.measuring.sampling import design_of, inflation_by_clusters
from tallymark.measuring.standing import over_folds, standing
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Option
from tallymark.records import Estimate, ModelResult, Outcome
from tallymark.tasks.estimators import prepare
from tallymark.tasks.model import Model
from tallymark.tasks.scales import given_edges, require_one_scale
from tallymark.tasks.scoring_model import OneScore, ScoringModel
from tallymark.tasks.trivial import Constant

Found = TypeVar("Found")
ScanMaker = Callable[[ScoringModel], "Scan[Found] | None"]


def scan_of_auc(model: ScoringModel) -> Scan[float]:
    return ranking.ROC_AUC


class Measurements:
    """`scans` are those that analyses will ask for. Made here, they share the one walk over each model's scores."""

    def __init__(self, data: TalliedData, scans: Sequence[ScanMaker[object]] = ()) -> None:
        self.data, self.classes = data, data.classes
        baseline, *challengers = _baseline_first(data)
        self.models = [data.task.model(data, name) for name in (baseline, *challengers)]
        scored = [model for model in self.models if isinstance(model, OneScore)]
        require_one_scale(scored)
        for scoring in scored if data.options.bands or data.reference else ():
            scoring.edges = given_edges(scoring, scored)
        self.metrics = chosen_metrics(data, self.models)
        self.headline = self.metrics[0]
        self.infos = described(data, self.metrics, self.models)
        self.pairs = [Pair(name, baseline) for name in challengers]
        for model in self.models:
            model.cross_fit()
        with_variance = self._with_variance(self.metrics)
        each = map_if_large(
            lambda model: prepare(model, [EVERYTHING], self.metrics, with_variance, _made(scans, model)),
            self.models,
            0 if FOLD in data.schema.titles else data.whole.size.rows * len(self.models),
        )
        prepared = dict(zip(self.models, each, strict=True))
        self.estimators = {model: own.estimators for model, own in prepared.items()}
        self._scanned = {model: own.scanned for model, own in prepared.items()}
        self.ranking = self._ranking()
        rivals = [Pair(name, self.ranking[0]) for name in self.ranking[1:] if len(self.models) >= LEAST_MODELS]
        estimating = Estimating(data, [EVERYTHING], self.estimators, self.pairs, self.metrics, rivals)
        estimated = estimating.run(self.metrics)
        for name, of_everyone in self.on(data.with_pending, self.metrics).items() if data.with_pending else ():
            estimated.estimates[name] |= {metric: [estimate] for metric, estimate in of_everyone.items()}
        self.results = {model.name: self._result(model, estimated) for model in self.models}
        (self.comparisons,) = estimated.comparisons
        is_contest = self.headline.reads != "score_alone"
        self.leaderboard = leaderboard(self.ranking, self.results, estimating) if is_contest else []

    def _ranking(self) -> list[str]:
        headline = self.headline
        able = {model.name: own[headline.name] for model, own in self.estimators.items() if headline.name in own}
        if headline.reads == "score_alone":  # It does not say which model is better.
            return []
        if len(able) < 2:
            return list(able)
        return best_first({name: float(estimator.values(headline)[0]) for name, estimator in able.items()}, headline)

    def rank_of(self, model: Model) -> int:
        return self.ranking.index(model.name) if model.name in self.ranking else len(self.models)

    @property
    def in_focus(self) -> Model:
        """The best of a leaderboard, or else the last."""
        return min(self.models, key=self.rank_of) if self.leaderboard else self.models[-1]

    def _with_variance(self, metrics: Sequence[Metric]) -> list[str]:
        return [metric.name for metric in metrics] if self.data.options.confidence else []

    def _result(self, model: Model, estimated: Estimated) -> ModelResult:
        own, found = estimated.estimates[model.name], {}
        for metric in self.metrics:
            if metric.name in own:
                found[metric.name] = own[metric.name][0]
            elif metric in self.data.options.asked:
                lacking = "labels" if model.takes_labels(metric) else metric.reads.replace("errors", "scores")
                found[metric.name] = Estimate(math.nan, reason=LACKS[lacking])
        of_labels = [metric.name for metric in self.metrics if model.is_cross_fitted and model.takes_labels(metric)]
        return ModelResult(model.name, found, model.inputs, frozenset(of_labels), why_flattered(model))

    def in_groups(self, groups: list[Group], metrics: Sequence[Metric], detailed: Sequence[Metric]) -> Estimated:
        """The same for other groups of rows. Only the `detailed` metrics get intervals and comparisons."""
        return self._on(self.data, self.models, self.pairs, groups, metrics, detailed)

    def on(self, data: TalliedData, metrics: Sequence[Metric]) -> dict[str, dict[str, Estimate]]:
        """The same models, with the same cut-offs, on other rows."""
        estimates = self._on(
            data, [model.on(data) for model in self.models], [], [EVERYTHING], metrics, metrics
        ).estimates
        return {model: {name: each[0] for name, each in own.items()} for model, own in estimates.items()}

    def _on(
        self,
        data: TalliedData,
        models: Sequence[Model],
        pairs: Sequence[Pair],
        groups: list[Group],
        metrics: Sequence[Metric],
        detailed: Sequence[Metric],
    ) -> Estimated:
        """Rows without an outcome count in the metrics that need none. A group may have no other rows."""
        known = [group for group in groups if group in data.tallies.groups]
        situations = {data.task.situation(data)}
        own, wanted = ([each for each in some if situations & set(each.situations)] for some in (metrics, detailed))
        found = Estimated({model.name: {} for model in models}, [])
        if known:
            estimators = {model: prepare(model, known, own, self._with_variance(wanted)).estimators for model in models}
            found = Estimating(data, known, estimators, pairs, wanted).run(own)
        if (everyone := data.with_pending) is None:
            return found
        places, pending = {group: at for at, group in enumerate(known)}, Estimate(math.nan, reason=PENDING)
        of_scores = self._on(
            everyone, [model.on(everyone) for model in models], [], groups, metrics, detailed
        ).estimates
        estimates = {
            model: {
                name: [each[places[group]] if group in places else pending for group in groups]
                for name, each in by_metric.items()
            }
            | of_scores[model]
            for model, by_metric in found.estimates.items()
        }
        return Estimated(estimates, [found.comparisons[places[group]] if group in places else [] for group in groups])

    @cached_property
    def of_slices(self) -> Metric:
        """The headline, unless that is a total, which says more of a slice's size than of the model."""
        shares = (each for each in self.metrics if not (isinstance(each, LateMean) and each.is_total))
        return next(shares, self.headline)

    def scanned(self, make_scan: ScanMaker[Found]) -> dict[ScoringModel, Found]:
        """What a scan finds in the scores of each model that has a use for it."""
        found = {}
        for model in self.models:
            if not isinstance(model, ScoringModel):
                continue
            if make_scan in self._scanned[model]:
                found[model] = cast(Found, self._scanned[model][make_scan])
            elif scan := make_scan(model):
                found[model] = scan.over(model.scores)
        return found

    @cached_property
    def inflation(self) -> float:
        return inflation_by_clusters(self.data)

    @cached_property
    def trivial(self) -> dict[str, Constant]:
        """By metric, for those that have a best constant."""
        found = dict(self.data.task.trivial(self.data, self.metrics))
        if FOLD in self.data.schema.titles:
            found = over_folds(self.data, found)
        return {each.name: found[each] for each in self.metrics if each in found and math.isfinite(found[each].value)}

    @cached_property
    def judged(self) -> Metric:
        """The metric to set against the trivial predictor.

        It is the headline; or squared error, where the rows went by without leaving the truth's median behind.
        """
        squared = [metric for metric in self.metrics if MSE in (metric, metric.ordered_as)]
        return next((metric for metric in (self.headline, *squared) if metric.name in self.trivial), self.headline)

    @cached_property
    def standings(self) -> dict[str, Outcome | None]:
        """Of each model against the trivial predictor."""
        metric, constant = self.judged, self.trivial.get(self.judged.name)
        return {
            model.name: standing(model, self.estimators[model], metric, estimate, constant)
            for model in self.models
            if constant and (estimate := self.results[model.name].metrics.get(metric.name))
        }

    @cached_property
    def guessing(self) -> list[str]:
        """The models whose labels might be guesses. On F1 and its kin, guessing at random beats the majority class."""
        if self.headline.reads != "labels" or self.data.task.situation(self.data) not in KAPPA.situations:
            return []
        return [model.name for model in self.models if model.has_labels and self._with_interval(model, KAPPA).low <= 0]

    @cached_property
    def backwards(self) -> dict[str, float]:
        """The AUC of the models that clearly rank the classes the wrong way round."""
        areas = self.scanned(scan_of_auc).items()
        within = (
            (name, own.metrics[GROUP_AUC.name]) for name, own in self.results.items() if GROUP_AUC.name in own.metrics
        )
        return {name: area.value for name, area in within if area.high < 0.5} | {
            model.name: auc for model, auc in areas if auc < 0.5 and self._with_interval(model, ROC_AUC).high < 0.5
        }

    def _with_interval(self, model: Model, metric: Metric) -> Estimate:
        """A metric that a finding rests on, even if neither it nor intervals were asked for."""
        found = self.results[model.name].metrics.get(metric.name)
        if found is not None and self.data.options.confidence is not None and found.reason != NEEDS_ROWS:
            return found
        design = design_of(self.data, [EVERYTHING])
        design = dataclasses.replace(design, confidence=0.95, clusters=None, holding_each_class=None, resamples=None)
        estimators = prepare(model, [EVERYTHING], [metric], [metric.name]).estimators
        if FOLD in self.data.schema.titles:
            estimating = Estimating(self.data, [EVERYTHING], {model: estimators}, [], [metric])
            estimating.design = design
            return estimating.run([metric]).estimates[model.name][metric.name][0]
        return estimates(estimators[metric.name], metric, design, None)[0]


def _baseline_first(data: TalliedData) -> list[str]:
    names, baseline = data.schema.models, data.options.baseline
    if baseline is not None and baseline not in names and not data.saved_baseline:
        raise InputError(
            "{given} is not one of the models. Choose from {names}, or pass a saved .json result.",
            "{given} 不是其中的模型。可选：{names}，或已保存的 .json 结果。",
            given=Option("baseline", baseline),
            names=listed(names, 20),
        )
    return sorted(names, key=lambda name: name != baseline)


def _made(scans: Sequence[ScanMaker[object]], model: Model) -> dict[Hashable, Scan]:
    if not scans or not isinstance(model, ScoringModel):
        return {}
    return {make: scan for make in (*scans, scan_of_auc) if (scan := make(model))}
