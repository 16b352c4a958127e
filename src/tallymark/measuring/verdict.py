"""The answer in one sentence, and what must be said against it."""

from __future__ import annotations

import math

from tallymark.catalogue import Metric
from tallymark.catalogue.record import GapMetric
from tallymark.display.formats import count, figure, level
from tallymark.measuring.measurements import Measurements
from tallymark.measuring.sentences import say
from tallymark.messages.message import Message, Text, sentences, series
from tallymark.records import Comparison, ModelResult

NOTABLE_SCORE_GAP, NOTABLE_LOSS_RATIO = 0.02, 1.1
MOST_TIED = 6


def verdict(measured: Measurements) -> Message:
    """KS is as large for a score that is the wrong way round, so that has to be said first."""
    reversed_models = measured.backwards if isinstance(measured.headline, GapMetric) else ()
    if not reversed_models:
        return _verdict(measured)
    return say("backwards", models=series(list(reversed_models)), metric=measured.headline.caption)


def _verdict(measured: Measurements) -> Message:
    headline = measured.headline
    tests = [test for test in measured.comparisons if test.metric == headline.name]
    if not tests or all(math.isnan(test.difference) for test in tests):
        return _of_one(measured)
    if measured.leaderboard:
        best = measured.leaderboard[0].model
        first = _of_many(measured)
        clear = [test for test in tests if (test.model, test.outcome) == (best, "better")]
    else:
        first = [_of_two(measured, tests[0]), *_how_many_more(measured, tests[0])]
        clear = [test for test in tests if test.outcome != "unclear"]
    return sentences([*first, *filter(None, (_setback(measured, test) for test in clear))])


def _of_many(measured: Measurements) -> list[Message]:
    headline, (best, *others) = measured.headline, measured.leaderboard
    value, low, high = best.estimate.value, best.estimate.low, best.estimate.high
    told = {
        "model": best.model,
        "count": len(measured.ranking),
        "metric": _title(measured.results[best.model], headline),
        "value": figure(value, headline),
        "interval": _interval(low, high, measured, False, value),
    }
    tests = [each.behind for each in others if each.behind is not None]
    if measured.data.options.confidence is None or headline.no_interval:
        return [say("many.untested", **told)]
    if all(math.isnan(test.low) for test in tests):
        return [say("many.undecided", reason=tests[0].reason, **told)]
    if not (tied := [test for test in tests if test.outcome != "worse"]):
        return [say("many.clear", **told)]
    names = series([test.model for test in tied], MOST_TIED)
    return [say("many.tied", **told), say("many.ties", models=names), *_how_many_more(measured, tied[0], "many.")]


def _how_many_more(measured: Measurements, test: Comparison, prefix: str = "") -> list[Message]:
    if test.outcome != "unclear" or math.isnan(test.low) or test.reason or test.method == "unpaired":
        return []
    if test.rows_needed is None:
        return [say(f"{prefix}no_number", model=test.model)]
    schema, rows = measured.data.schema, say("rows", count=count(test.rows_needed))
    if schema.queries or schema.repeats > 1:  # It takes new ones, and not more rows of the same.
        each = schema.repeats * (schema.queries.rows / measured.data.whole.size.rows if schema.queries else 1)
        rows = say(
            "queries" if schema.queries else "ids", count=count(float(f"{math.ceil(test.rows_needed / each):.3g}"))
        )
    return [say(f"{prefix}rows_needed", rows=rows, model=test.model)]


def _kind(test: Comparison) -> str:
    return "untested" if math.isnan(test.low) else test.outcome


def _title(model: ModelResult, metric: Metric) -> Message:
    return say("cross_fitted", metric=metric.caption) if metric.name in model.cross_fitted else metric.caption


def _interval(low: float, high: float, measured: Measurements, signed: bool, like: float) -> Text:
    if (confidence := measured.data.options.confidence) is None or math.isnan(low):
        return ""
    limits = {
        "low": figure(low, measured.headline, signed, like),
        "high": figure(high, measured.headline, signed, like),
    }
    return say("interval", level=level(confidence), **limits)


def _of_one(measured: Measurements) -> Message:
    headline, has_intervals = measured.headline, measured.data.options.confidence is not None
    model = next(model for model in reversed(measured.results.values()) if headline.name in model.metrics)
    estimate, name = model.metrics[headline.name], _title(model, headline)
    if len(measured.results) > 1:
        name = say("of_model", metric=name, model=model.name)
    if math.isnan(estimate.value):
        return say("undefined", metric=name, reason=estimate.reason)
    interval = _interval(estimate.low, estimate.high, measured, False, estimate.value)
    told = {"metric": name, "value": figure(estimate.value, headline), "interval": interval}
    standing = measured.standings.get(model.name) if measured.judged is headline else None
    if model.name in measured.guessing and standing in (None, "better"):
        return say("chance", **told)
    if standing is None:
        has_reason = estimate.reason and has_intervals and not headline.no_interval
        return say("unjudged" if has_reason else "alone", reason=estimate.reason, **told)
    trivial = figure(measured.trivial[headline.name].value, headline)
    return say(f"trivial.{standing if has_intervals else 'untested'}", trivial=trivial, **told)


def _figures(measured: Measurements, metric: Metric, model: str, other: str) -> dict[str, Text]:
    value, baseline_value = (
        figure(measured.results[name].metrics[metric.name].value, metric) for name in (model, other)
    )
    return {"metric": _title(measured.results[model], metric), "value": value, "baseline_value": baseline_value}


def _of_two(measured: Measurements, test: Comparison) -> Message:
    headline, kind = measured.headline, _kind(test)
    like = measured.results[test.baseline].metrics[headline.name].value
    if test.reason and measured.data.options.confidence is not None and not headline.no_interval:
        why_untested = "untested_because" if math.isnan(test.p_value) else "undecided"
        kind = why_untested if kind == "untested" else "alike"
    return say(
        kind,
        model=test.model,
        baseline=test.baseline,
        difference=figure(test.difference, headline, True, like),
        interval=_interval(test.low, test.high, measured, True, like),
        reason=test.reason,
        **_figures(measured, headline, test.model, test.baseline),
    )


def _setback(measured: Measurements, won: Comparison) -> Message | None:
    """The main metrics on which the winner of a comparison is clearly and materially worse."""
    winner, loser = (won.model, won.baseline) if won.outcome == "better" else (won.baseline, won.model)
    described = zip(measured.metrics, measured.infos, strict=True)
    main = {metric.name: metric for metric, info in described if info.prominent and info.better in ("higher", "lower")}
    lost = [
        main[test.metric]
        for test in measured.comparisons
        if (test.model, test.baseline) == (won.model, won.baseline)
        and test.metric in main
        and test.outcome not in ("unclear", won.outcome)
    ]
    clauses = [
        say("setback.metric", **_figures(measured, metric, winner, loser))
        for metric in lost
        if is_material(metric, *(measured.results[name].metrics[metric.name].value for name in (winner, loser)))
    ]
    return say("setback", model=winner, metrics=series(clauses)) if clauses else None


def is_material(metric: Metric, worse: float, better: float) -> bool:
    if metric.in_target_units or (metric.better == "lower" and metric.reads != "labels"):
        return abs(worse - better) > (NOTABLE_LOSS_RATIO - 1) * abs(better)
    return abs(better - worse) > NOTABLE_SCORE_GAP
