"""The report as Polars tables in long form. Undefined is null, and an empty table keeps its columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from math import nan
from typing import Any

import polars as pl

from tallymark.records import Comparison, Estimate, Label, Report
from tallymark.views import document, selection

Schema = dict[str, Any]

_UNDEFINED = Estimate(nan)
_NOT_COMPARED = Comparison("", "", "", nan)


def metrics(report: Report, lang: str = "en") -> pl.DataFrame:
    rows = [
        {"model": model.name, "metric": metric.name, "trivial": report.trivial.get(metric.name)}
        | document.estimate(model.metrics[metric.name], lang)
        for model in report.models
        for metric in report.metrics
        if metric.name in model.metrics
    ]
    schema = _text("model metric") | _floats("value se low high") | _text("method reason") | _floats("trivial")
    return pl.DataFrame(rows, schema).fill_nan(None)


def comparisons(report: Report, lang: str = "en") -> pl.DataFrame:
    schema = _text("model baseline metric") | _floats("difference se low high p_value") | _text("method outcome reason")
    return pl.DataFrame([document.comparison(each, lang) for each in report.comparisons], schema)


def cutoffs(report: Report, lang: str = "en") -> pl.DataFrame:
    chosen = {model.name: model.cutoff for model in report.models if model.cutoff}
    figures = {
        name: {
            f"{kind}_{metric}": estimate.value
            for kind, estimates in (("held_out", cutoff.held_out), ("in_sample", cutoff.in_sample))
            for metric, estimate in estimates.items()
        }
        for name, cutoff in chosen.items()
    }
    held_out = {column: pl.Float64 for own in figures.values() for column in own}
    rows = [{"model": name, **document.cutoff(cutoff, lang), **figures[name]} for name, cutoff in chosen.items()]
    schema = _text("model rule") | _floats("threshold") | {"lower_is_positive": pl.Boolean}
    schema |= _floats("flagged cost cost_flagging_none held_out_cost") | held_out | _text("reason held_out_reason")
    return pl.DataFrame([{name: row.get(name) for name in schema} for row in rows], schema).fill_nan(None)


def classes(report: Report, lang: str = "en") -> pl.DataFrame:
    labels = _labels(report.labels)
    parts = {model.name: {"label": labels, **asdict(model.classes)} for model in report.models if model.classes}
    schema = {"label": labels.dtype} | _counts("tp fp fn tn support", report)
    return _stack(parts, schema | _floats("precision recall specificity f1"))


def confusions(report: Report, lang: str = "en") -> pl.DataFrame:
    """The off-diagonal cells, each model's largest first."""
    matrices = {model.name: model.confusion for model in report.models if model.confusion}
    label_type = _labels([label for each in matrices.values() for label in each.labels] or report.labels).dtype
    parts = {}
    for name, confusion in matrices.items():
        cells, labels = selection.mistakes(confusion), _labels(confusion.labels, as_text=label_type == pl.String)
        parts[name] = {
            "truth": labels.gather(confusion.truth[cells]),
            "pred": labels.gather(confusion.pred[cells]),
            "count": confusion.count[cells],
            "share": confusion.share[cells],
        }
    return _stack(parts, {"truth": label_type, "pred": label_type} | _counts("count", report) | _floats("share"))


def deciles(report: Report, lang: str = "en") -> pl.DataFrame:
    parts = {model.name: asdict(model.deciles) for model in report.models if model.deciles}
    schema = _floats("score_from score_to") | _counts("rows positives", report) | _floats("rate lift capture ks")
    return _stack(parts, schema)


def outputs(report: Report, lang: str = "en") -> pl.DataFrame:
    rows = [
        (model.name, str(output), metric, float(value))
        for model in report.models
        for output, values in model.outputs.items()
        for metric, value in values.items()
    ]
    return pl.DataFrame(rows, _text("model output metric") | _floats("value"), orient="row").fill_nan(None)


def slices(report: Report, lang: str = "en") -> pl.DataFrame:
    """A row per slice and model. `low`, `high` and the comparison are about the headline."""
    names = [metric.name for metric in report.metrics]
    rows = []
    for part in report.slices:
        value = None if part.value is None else str(part.value)
        for model, estimates in part.models.items():
            headline = estimates.get(names[0], _UNDEFINED)
            versus = selection.comparison_of(part.comparisons, model, names[0]) or _NOT_COMPARED
            rows.append(
                (
                    *(part.column, value, part.rows, part.positives, part.positive_rate, model),
                    *(estimates.get(name, _UNDEFINED).value for name in names),
                    *(headline.low, headline.high, versus.difference, versus.low, versus.high, versus.p_value),
                )
            )
    schema = _text("column value") | {"rows": pl.Int64, "positives": pl.Int64} | _floats("positive_rate")
    schema |= _text("model") | dict.fromkeys(names, pl.Float64)
    schema |= _floats("low high difference difference_low difference_high p_value")
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)


def _stack(parts: dict[str, dict[str, Any]], schema: Schema) -> pl.DataFrame:
    """Each model's columns, one under the other."""
    frames = [pl.DataFrame(columns).select(pl.lit(name).alias("model"), *schema) for name, columns in parts.items()]
    return pl.concat([pl.DataFrame(schema=_text("model") | schema), *frames], how="vertical_relaxed").fill_nan(None)


def _labels(labels: Sequence[Label], as_text: bool = False) -> pl.Series:
    """Labels in their own type, so that a filter on `label == 1` works; as text if their types are mixed."""
    if as_text or len(set(map(type, labels))) != 1:
        return pl.Series([str(label) for label in labels], dtype=pl.String)
    return pl.Series(labels)


def _text(names: str) -> Schema:
    return dict.fromkeys(names.split(), pl.String)


def _floats(names: str) -> Schema:
    return dict.fromkeys(names.split(), pl.Float64)


def _counts(names: str, report: Report) -> Schema:
    return dict.fromkeys(names.split(), pl.Float64 if report.weighted else pl.Int64)
