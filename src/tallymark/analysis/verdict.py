"""The answer in one sentence."""

from __future__ import annotations

import math

from tallymark.analysis.selection import title
from tallymark.analysis.wording import confidence_text, figure, series
from tallymark.formulas.catalogue import Metric
from tallymark.messages import Phrase, say
from tallymark.records import Comparison, Estimate, ModelResult, Report


def honest_estimate(model: ModelResult, name: str) -> Estimate | None:
    """The cross-fitted figure where there is one."""
    return (model.cutoff.held_out.get(name) if model.cutoff else None) or model.metrics.get(name)


def beats(estimate: Estimate, trivial: float, metric: Metric) -> bool:
    """Whether the whole interval, or else the value, is better than the trivial predictor's."""
    end = estimate.high if metric.better == "lower" else estimate.low
    gain = (estimate.value if math.isnan(end) else end) - trivial
    return (-gain if metric.better == "lower" else gain) > 1e-12 * abs(trivial)


def verdict(report: Report, headline: Metric, by_chance: list[str]) -> str:
    """`by_chance` names the models whose labels are not clearly better than guesses."""
    tests = [test for test in report.comparisons if test.metric == headline.name]
    if not tests or all(math.isnan(test.difference) for test in tests):
        return _of_one(report, headline, by_chance)
    if len(tests) == 1:
        return _of_two(report, headline, tests[0])
    kinds = {
        kind: [test.model for test in tests if _kind(test) == kind]
        for kind in ("better", "worse", "unclear", "untested")
    }
    parts = [say(f"verdict.many.{kind}", models=series(models, 6)) for kind, models in kinds.items() if models]
    clauses = Phrase("; ".join(parts), "；".join(part.chinese for part in parts))
    return say("verdict.many", metric=title(headline), baseline=tests[0].baseline, clauses=clauses)


def _kind(test: Comparison) -> str:
    return "untested" if math.isnan(test.p_value) else test.outcome


def _title(model: ModelResult, metric: Metric) -> str:
    is_held_out = model.cutoff is not None and metric.name in model.cutoff.held_out
    return say("cross_fitted", metric=title(metric)) if is_held_out else title(metric)


def _interval(low: float, high: float, report: Report, metric: Metric, signed: bool, like: float) -> str:
    if report.confidence is None or math.isnan(low):
        return ""
    limits = {"low": figure(low, metric, signed, like), "high": figure(high, metric, signed, like)}
    return say("interval", level=confidence_text(report.confidence), **limits)


def _of_one(report: Report, headline: Metric, by_chance: list[str]) -> str:
    model = next(model for model in reversed(report.models) if headline.name in model.metrics)
    estimate, name = honest_estimate(model, headline.name), _title(model, headline)
    assert estimate is not None
    if len(report.models) > 1:
        name = say("of_model", metric=name, model=model.name)
    if math.isnan(estimate.value):
        return say("verdict.undefined", metric=name, reason=estimate.reason)
    interval = _interval(estimate.low, estimate.high, report, headline, False, estimate.value)
    told = {"metric": name, "value": figure(estimate.value, headline), "interval": interval}
    trivial = report.trivial.get(headline.name)
    if model.name in by_chance and (trivial is None or beats(estimate, trivial, headline)):
        return say("verdict.chance", **told)
    if trivial is None or headline.better == "zero" or headline.interval == "none":
        return say("verdict.alone", **told)
    kind = "against" if not interval else "beats" if beats(estimate, trivial, headline) else "fails"
    return say(f"verdict.{kind}_trivial", trivial=figure(trivial, headline), **told)


def _of_two(report: Report, headline: Metric, test: Comparison) -> str:
    models = {model.name: model for model in report.models}
    own, base = (honest_estimate(models[name], headline.name) for name in (test.model, test.baseline))
    assert own is not None and base is not None
    return say(
        f"verdict.{_kind(test)}",
        model=test.model,
        baseline=test.baseline,
        metric=_title(models[test.model], headline),
        value=figure(own.value, headline),
        baseline_value=figure(base.value, headline),
        difference=figure(test.difference, headline, True, base.value),
        interval=_interval(test.low, test.high, report, headline, True, base.value),
    )
