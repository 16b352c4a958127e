"""A report from its JSON. Keys that came after the first release may be absent."""

from __future__ import annotations

import dataclasses
import json
import math
import os
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tallymark.analyses.class_curves import ClassCurve, ClassCurves
from tallymark.analyses.classes import Classes
from tallymark.analyses.classes.records import ClassRates, Confusion
from tallymark.analyses.comparison import Metrics
from tallymark.analyses.curves import Curves
from tallymark.analyses.cutoffs import Cutoffs
from tallymark.analyses.cutoffs.records import Cutoff
from tallymark.analyses.errors import Errors
from tallymark.analyses.leaderboard import Leaderboard
from tallymark.analyses.report import FORMAT, Report
from tallymark.analyses.saved.tables import SavedTables
from tallymark.analyses.section import Section
from tallymark.analyses.slices import Slices
from tallymark.analyses.slices.records import Slice
from tallymark.catalogue import is_taken, metric_named
from tallymark.catalogue.menus import MENUS
from tallymark.catalogue.record import GapMetric, LateMean, Situation
from tallymark.display.tables import Json
from tallymark.formulas.rates import divide
from tallymark.inputs.conditions import Condition
from tallymark.measuring.leaderboard import best_first
from tallymark.measuring.metric_choice import info_of
from tallymark.messages.errors import InputError
from tallymark.messages.message import FileName, Message
from tallymark.records import Check, Comparison, Estimate, Finding, MetricInfo, ModelResult, Placing
from tallymark.tasks.inferring import TASKS

Record = TypeVar("Record", Estimate, Comparison, Cutoff, Check, Finding)

AREAS = {"roc_auc", "average_precision"}
SITUATIONS: dict[str, Situation] = {
    "multilabel": "multilabel",
    "regression": "regression",
    "values": "values",
    "queries": "queries",
    "unlabelled": "no_truth",
}


def load_report(path: str | os.PathLike[str]) -> Report:
    try:
        document = json.loads(Path(path).read_bytes())
        if not isinstance(written := document["format"], int) or written < 1:
            raise TypeError(f"format {written!r}")
        report = _report(document) if written <= FORMAT else None
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError) as error:
        raise InputError(
            "{path} is damaged, or is not a result that tallymark saved ({cause}). Save the result again as .json.",
            "{path} 已损坏，或不是 tallymark 保存的结果（{cause}）。请重新保存为 .json。",
            path=FileName(path),
            cause=Message("it lacks {key}", "缺少 {key}", key=str(error))
            if isinstance(error, KeyError)
            else str(error)[:100],
        ) from None
    if report is None:
        raise InputError(
            "{path} is in format {written}, and this release reads up to {known}. Upgrade tallymark.",
            "{path} 的格式版本为 {written}，而当前版本最高支持 {known}。请升级 tallymark。",
            path=FileName(path),
            written=written,
            known=FORMAT,
        )
    return report


def _report(document: Json) -> Report:
    task, headline = TASKS[document["task"]], document["headline"]
    situation = SITUATIONS.get(task.name) or ("classes" if document["positive"] is None else "positive")
    models = [_model(name, own, document["cutoffs"].get(name, {})) for name, own in document["models"].items()]
    names = list(dict.fromkeys([headline, *(name for model in models for name in model.metrics)]))
    metrics = [_info(name, names, situation, document) for name in names]
    values = {model.name: model.metrics[headline].value for model in models if headline in model.metrics}
    placings = [
        Placing(each["model"], each["rank"], _record(Estimate, each), each["tied_with_best"])
        for each in document.get("leaderboard", ())
    ]
    known = [metric_named(name) for name in names if is_taken(name)]
    totals = [each.name for each in known if isinstance(each, LateMean) and each.is_total]
    return Report(
        task=task.name,
        task_title=task.full_title,
        situation=situation,
        rows=int(document["rows"]),
        verdict=_text(document["verdict"]),
        metrics=metrics,
        models=models,
        comparisons=[_record(Comparison, each) for each in document["comparisons"]],
        ranking=[each.model for each in placings] or best_first(values, metrics[0]),
        leaderboard=placings,
        checks_the_best=document.get("checks_the_best", False),
        trivial={name: _number(value) for name, value in document["trivial"]["metrics"].items()},
        trivial_name=Message("{name}", "{name}", name=document["trivial"]["name"]),
        confidence=None if document["confidence"] is None else _number(document["confidence"]),
        labels=list(document["labels"]),
        label_count=task.class_count,
        positive=document["positive"],
        positives=document["positives"],
        positive_rate=_number(document["positive_rate"]),
        dropped=int(document["dropped"]),
        clusters=document["clusters"],
        queries=document.get("queries"),
        queries_left_out=document.get("queries_left_out", 0),
        weighted=document["weighted"],
        assumptions=list(map(_text, document["assumptions"])),
        sections=_sections(document),
        command="",
        version=document["version"],
        title=document.get("title"),
        slice_metric=next((name for name in names if name not in totals), headline),
        backwards=frozenset(
            document.get("backwards", ()) if any(isinstance(each, GapMetric) for each in known) else ()
        ),
        pending=document.get("pending", 0),
        reference_rows=(document.get("reference") or {}).get("rows", 0),
        prevalence=None,
        checks=[_record(Check, each) for each in document["checks"]],
        saved=document,
    )


def _number(value: float | None) -> float:
    return math.nan if value is None else value + 0.0


def _text(value: str) -> str:
    return "".join([value])


def _record(kind: type[Record], saved: Json, **given: Any) -> Record:
    for field in dataclasses.fields(kind):
        if field.name in saved and field.name not in given:
            given[field.name] = _number(saved[field.name]) if field.type == "float" else saved[field.name]
    return kind(**given)


def _estimates(saved: Json) -> dict[str, Estimate]:
    return {name: _record(Estimate, each) for name, each in saved.items()}


def _model(name: str, saved: Json, cutoff: Json) -> ModelResult:
    cross_fitted = [metric for metric, each in cutoff.get("held_out", {}).items() if each == saved.get(metric)]
    inputs = frozenset(metric_named(metric).reads for metric in saved if is_taken(metric))
    return ModelResult(name, _estimates(saved), inputs, frozenset(cross_fitted), cutoff.get("held_out_reason"))


def _info(name: str, names: list[str], situation: Situation, document: Json) -> MetricInfo:
    """Of a user's own metric, the file has only the name and which way is better."""
    better = document.get("better", {}).get(name)
    if not is_taken(name):
        return MetricInfo(name, name, "", better, False, True)
    metric, menu = metric_named(name), MENUS[situation]
    is_shown = len(names) <= len(menu.on_screen) or metric in menu.on_screen or metric not in menu.defaults
    info = info_of(metric, is_shown)
    return dataclasses.replace(info, better=better or info.better)


def _sections(document: Json) -> list[Section]:
    classes, none = document["classes"].items(), np.empty(0)
    curves = {
        model: [
            ClassCurve(row["label"], _number(row["roc_auc"]), _number(row["average_precision"]), none, none, None)
            for row in rows
        ]
        for model, rows in classes
        if rows and rows[0].keys() >= AREAS
    }
    rates = {model: _rates(rows) for model, rows in classes if rows and rows[0]["tp"] is not None}
    outputs = {
        model: {output: {name: _number(value) for name, value in own.items()} for output, own in each.items()}
        for model, each in document["outputs"].items()
    }
    return [
        Leaderboard(),
        Metrics([_record(Finding, each) for each in document["findings"]]),
        Cutoffs({model: _cutoff(each) for model, each in document["cutoffs"].items()}, False),
        Classes(rates, {model: _confusion(each) for model, each in document["confusion"].items()}, []),
        Curves({}, {}, {}, frozenset(), False),
        ClassCurves(curves),
        Errors({}, outputs),
        Slices(list(map(_slice, document["slices"])), ()),
        SavedTables.of_document(document),
    ]


def _rates(rows: list[Json]) -> ClassRates:
    columns = ([row[field.name] for row in rows] for field in dataclasses.fields(ClassRates))
    return ClassRates(*(np.array([math.nan if each is None else each for each in column]) for column in columns))


def _confusion(saved: Json) -> Confusion:
    if "cells" in saved:
        truth, pred, count = map(np.array, zip(*saved["cells"], strict=True))
    else:
        truth, pred = (matrix := np.array(saved["matrix"])).nonzero()
        count = matrix[truth, pred]
    return Confusion(saved["labels"], truth, pred, count, divide((count, np.bincount(truth, count)[truth])))


def _cutoff(saved: Json) -> Cutoff:
    flags_nobody = not saved["flagged"]
    beyond = -math.inf if saved["lower_is_positive"] == flags_nobody else math.inf
    return _record(
        Cutoff,
        saved,
        threshold=beyond if saved["threshold"] is None else _number(saved["threshold"]),
        written="" if saved["threshold"] is None else repr(saved["threshold"]).removesuffix(".0"),
        held_out=_estimates(saved["held_out"]),
        in_sample=_estimates(saved.get("in_sample", {})),
        reason=saved["held_out_reason"],
    )


def _slice(saved: Json) -> Slice:
    return Slice(
        (Condition(saved["column"], saved["value"]),),
        int(saved["rows"]),
        saved["positives"],
        _number(saved["positive_rate"]),
        {model: _estimates(each) for model, each in saved["models"].items()},
        [_record(Comparison, each) for each in saved["comparisons"]],
        saved.get("pending", 0),
    )
