"""The answer in one sentence, and what must be said against it."""

from __future__ import annotations

import math

from tallymark.analysis.selection import title
from tallymark.analysis.wording import confidence_text, figure, joined, series
from tallymark.catalogue import Metric
from tallymark.messages import Phrase, say
from tallymark.records import Comparison, ModelResult, Outcome, Report

NOTABLE_SCORE_GAP, NOTABLE_LOSS_RATIO = 0.02, 1.1
MOST_SETBACKS = 2


def verdict(report: Report, metrics: list[Metric], standings: dict[str, Outcome | None], by_chance: list[str]) -> str:
    """`standings` are against the trivial predictor. `by_chance` names the models whose labels might be guesses."""
    headline = metrics[0]
    tests = [test for test in report.comparisons if test.metric == headline.name]
    if not tests or all(math.isnan(test.difference) for test in tests):
        return _of_one(report, headline, standings, by_chance)
    first = _of_two(report, headline, tests[0]) if len(tests) == 1 else _of_many(headline, tests)
    clear = [test for test in tests if test.outcome == "better" or (test.outcome == "worse" and len(tests) == 1)]
    setbacks = [sentence for test in clear if (sentence := _setback(report, metrics, test))]
    return joined([first, *setbacks[:MOST_SETBACKS]])


def _of_many(headline: Metric, tests: list[Comparison]) -> str:
    kinds = {
        kind: [test.model for test in tests if _kind(test) == kind]
        for kind in ("better", "worse", "unclear", "untested")
    }
    parts = [say(f"verdict.many.{kind}", models=series(models, 6)) for kind, models in kinds.items() if models]
    if kinds["untested"] and (reason := next(test.reason for test in tests if _kind(test) == "untested")):
        parts[-1] = say("because", clause=parts[-1], reason=reason)
    clauses = Phrase("; ".join(parts), "；".join(part.chinese for part in parts))
    return say("verdict.many", metric=title(headline), baseline=tests[0].baseline, clauses=clauses)


def _kind(test: Comparison) -> str:
    return "untested" if math.isnan(test.low) else test.outcome


def _title(model: ModelResult, metric: Metric) -> str:
    is_held_out = model.cutoff is not None and metric.name in model.cutoff.held_out
    return say("cross_fitted", metric=title(metric)) if is_held_out else title(metric)


def _interval(low: float, high: float, report: Report, metric: Metric, signed: bool, like: float) -> str:
    if report.confidence is None or math.isnan(low):
        return ""
    limits = {"low": figure(low, metric, signed, like), "high": figure(high, metric, signed, like)}
    return say("interval", level=confidence_text(report.confidence), **limits)


def _of_one(report: Report, headline: Metric, standings: dict[str, Outcome | None], by_chance: list[str]) -> str:
    model = next(model for model in reversed(report.models) if headline.name in model.metrics)
    estimate, name = model.metrics[headline.name], _title(model, headline)
    if len(report.models) > 1:
        name = say("of_model", metric=name, model=model.name)
    if math.isnan(estimate.value):
        return say("verdict.undefined", metric=name, reason=estimate.reason)
    interval = _interval(estimate.low, estimate.high, report, headline, False, estimate.value)
    told = {"metric": name, "value": figure(estimate.value, headline), "interval": interval}
    standing = standings.get(model.name)
    if model.name in by_chance and standing in (None, "better"):
        return say("verdict.chance", **told)
    if standing is None:
        has_reason = estimate.reason and report.confidence is not None and not headline.no_interval
        return say("verdict.unjudged" if has_reason else "verdict.alone", reason=estimate.reason, **told)
    kind = "untested" if report.confidence is None else standing
    return say(f"verdict.trivial.{kind}", trivial=figure(report.trivial[headline.name], headline), **told)


def _figures(report: Report, metric: Metric, model: str, other: str) -> dict[str, str]:
    own, base = (next(each for each in report.models if each.name == name) for name in (model, other))
    values = (figure(each.metrics[metric.name].value, metric) for each in (own, base))
    return {"metric": _title(own, metric), **dict(zip(("value", "baseline_value"), values, strict=True))}


def _of_two(report: Report, headline: Metric, test: Comparison) -> str:
    like, kind = report.models[0].metrics[headline.name].value, _kind(test)
    if test.reason and report.confidence is not None and not headline.no_interval:
        kind = "alike" if kind != "untested" else "untested_because" if math.isnan(test.p_value) else "undecided"
    return say(
        f"verdict.{kind}",
        model=test.model,
        baseline=test.baseline,
        difference=figure(test.difference, headline, True, like),
        interval=_interval(test.low, test.high, report, headline, True, like),
        reason=test.reason,
        **_figures(report, headline, test.model, test.baseline),
    )


def _setback(report: Report, metrics: list[Metric], won: Comparison) -> str | None:
    """The main metrics on which the winner of a comparison is clearly and materially worse."""
    winner, loser = (won.model, won.baseline) if won.outcome == "better" else (won.baseline, won.model)
    described = zip(metrics, report.metrics, strict=True)
    main = {metric.name: metric for metric, info in described if info.prominent and info.better != "zero"}
    values = {model.name: model.metrics for model in report.models}
    lost = [
        main[test.metric]
        for test in report.comparisons
        if test.model == won.model and test.metric in main and test.outcome not in ("unclear", won.outcome)
    ]
    material = [
        metric
        for metric in lost
        if _is_material(metric, *(values[name][metric.name].value for name in (winner, loser)))
    ]
    if not material:
        return None
    clauses = [say("verdict.setback.metric", **_figures(report, metric, winner, loser)) for metric in material]
    return say("verdict.setback", model=winner, metrics=series(clauses))


def _is_material(metric: Metric, worse: float, better: float) -> bool:
    if metric.in_target_units or (metric.better == "lower" and metric.reads != "labels"):
        return abs(worse - better) > (NOTABLE_LOSS_RATIO - 1) * abs(better)
    return abs(better - worse) > NOTABLE_SCORE_GAP
