"""The report as strict JSON: plain Python types, English keys, and null for what is undefined."""

from __future__ import annotations

from dataclasses import fields
from math import isfinite, isinf
from typing import Any

import numpy as np

from tallymark.messages import say, translate
from tallymark.records import Classes, Comparison, Confusion, Cutoff, Deciles, Estimate, Report, Slice
from tallymark.views.text import Words

FORMAT = 1
_MOST_DENSE_LABELS = 100

Json = dict[str, Any]


def to_dict(report: Report, lang: str = "en") -> Json:
    """Everything but the points of the plots."""
    lang = Words(lang).lang
    models, labels = report.models, [_plain(label) for label in report.labels]
    return {
        "format": FORMAT,
        "task": report.task,
        "rows": int(report.rows),
        "positive": _plain(report.positive),
        "verdict": translate(report.verdict, lang),
        "headline": report.metrics[0].name,
        "confidence": _plain(report.confidence),
        "models": {model.name: _estimates(model.metrics, lang) for model in models},
        "trivial": {"name": translate(report.trivial_name, lang), "metrics": _numbers(report.trivial)},
        "comparisons": [comparison(each, lang) for each in report.comparisons],
        "cutoffs": {model.name: cutoff(model.cutoff, lang) for model in models if model.cutoff},
        "findings": [{"kind": each.kind, "message": translate(each.message, lang)} for each in report.findings],
        "assumptions": [translate(each, lang) for each in report.assumptions],
        "checks": [
            {
                "check": str(each.check),
                "passed": bool(each.passed),
                "value": _number(each.value),
                "message": translate(each.message, lang),
            }
            for each in report.checks
        ],
        "dropped": int(report.dropped),
        "positives": _plain(report.positives),
        "positive_rate": _number(report.positive_rate),
        "weighted": bool(report.weighted),
        "clusters": _plain(report.clusters),
        "labels": labels,
        "classes": {
            model.name: [{"label": label, **row} for label, row in zip(labels, _rows(model.classes), strict=True)]
            for model in models
            if model.classes
        },
        "confusion": {model.name: _confusion(model.confusion) for model in models if model.confusion},
        "deciles": {model.name: _rows(model.deciles) for model in models if model.deciles},
        "outputs": {
            model.name: {str(name): _numbers(values) for name, values in model.outputs.items()}
            for model in models
            if model.outputs
        },
        "slices": [_slice(part, lang) for part in report.slices],
        "version": report.version,
    }


def estimate(result: Estimate, lang: str) -> Json:
    return {
        "value": _number(result.value),
        "se": _number(result.se),
        "low": _number(result.low),
        "high": _number(result.high),
        "method": result.method,
        "reason": _reason(result.reason, result.value, lang),
    }


def comparison(result: Comparison, lang: str) -> Json:
    return {
        "model": result.model,
        "baseline": result.baseline,
        "metric": result.metric,
        **{name: _number(getattr(result, name)) for name in ("difference", "se", "low", "high", "p_value")},
        "method": result.method,
        "outcome": result.outcome,
        "reason": _reason(result.reason, result.difference, lang),
    }


def cutoff(result: Cutoff, lang: str) -> Json:
    return {
        "rule": translate(result.rule, lang),
        "threshold": _number(result.threshold),
        "lower_is_positive": bool(result.lower_is_positive),
        "tuned": bool(result.tuned),
        **{name: _number(getattr(result, name)) for name in ("flagged", "cost", "held_out_cost", "cost_flagging_none")},
        "reason": translate(say("view.reason.infinite_threshold"), lang) if isinf(result.threshold) else None,
        "held_out": _estimates(result.held_out, lang),
        "in_sample": _estimates(result.in_sample, lang),
        "held_out_reason": translate(result.reason, lang) if result.reason else None,
    }


def _slice(part: Slice, lang: str) -> Json:
    return {
        "column": str(part.column),
        "value": _plain(part.value),
        "rows": int(part.rows),
        "positives": _plain(part.positives),
        "positive_rate": _number(part.positive_rate),
        "models": {name: _estimates(results, lang) for name, results in part.models.items()},
        "comparisons": [comparison(each, lang) for each in part.comparisons],
    }


def _confusion(confusion: Confusion) -> Json:
    """A square matrix with the truth in rows or, when that would be large, `[row, column, count]` cells."""
    labels = [_plain(label) for label in confusion.labels]
    if len(labels) > _MOST_DENSE_LABELS:
        columns = confusion.truth.tolist(), confusion.pred.tolist(), confusion.count.tolist()
        return {"labels": labels, "cells": list(map(list, zip(*columns, strict=True)))}
    matrix = np.zeros((len(labels), len(labels)), confusion.count.dtype)
    matrix[confusion.truth, confusion.pred] = confusion.count
    return {"labels": labels, "matrix": matrix.tolist()}


def _rows(table: Classes | Deciles) -> list[Json]:
    names = [field.name for field in fields(table)]
    columns = [map(_plain, getattr(table, name).tolist()) for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _estimates(results: dict[str, Estimate], lang: str) -> Json:
    return {name: estimate(result, lang) for name, result in results.items()}


def _reason(reason: str | None, value: float, lang: str) -> str | None:
    if not reason and not isfinite(value):
        reason = say("view.reason.infinite" if isinf(value) else "view.reason.undefined")
    return translate(reason, lang) if reason else None


def _numbers(values: dict[str, float]) -> Json:
    return {name: _number(value) for name, value in values.items()}


def _number(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def _plain(value: object) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return _number(value)
    return value if value is None or isinstance(value, int) else str(value)
