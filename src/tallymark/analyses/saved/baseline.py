"""Set the models against a saved result. Its rows are gone, so the comparisons are not paired."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tallymark.analyses.cutoffs import Cutoffs
from tallymark.analyses.report import Report
from tallymark.analyses.saved.loading import load_report
from tallymark.analyses.slices import Slices
from tallymark.analyses.slices.records import Slice
from tallymark.catalogue.record import LateMean
from tallymark.inference.unpaired import unpaired
from tallymark.measuring.measurements import Measurements
from tallymark.measuring.verdict import verdict
from tallymark.messages.errors import InputError
from tallymark.messages.message import FileName, Message, joined, sentences
from tallymark.records import Comparison, Estimate, ModelResult

OTHER_ROWS = Message("it is a total, and the rows differ in number", "该指标是总量，而两次的样本量不同")
NOT_PAIRED = Message(
    "The baseline is a saved result, so the rows are not paired.", "基线是已保存的结果，因此样本未配对。"
)

ByModel = Mapping[str, Mapping[str, Estimate]]


def against_saved(report: Report, measured: Measurements, path: str) -> Report:
    """The saved model is the one that its own checks were about."""
    saved = load_report(path)
    former = saved.model(saved.ranking[0]) if saved.checks_the_best and saved.ranking else saved.models[-1]
    _require_like(report, saved, former, path)
    name = Path(path).stem
    while name in measured.results:
        name += " (saved)"
    cutoff = saved.section(Cutoffs).by_model.get(former.name)
    figures = former.metrics | (cutoff.held_out if cutoff else {})  # The first release kept those apart.
    baseline = ModelResult(name, {each.name: figures[each.name] for each in report.metrics if each.name in figures})
    totals = {each.name for each in measured.metrics if isinstance(each, LateMean) and each.is_total}
    alone = {each.name for each in measured.metrics if each.reads == "score_alone"}

    def compared(models: ByModel, base: Mapping[str, Estimate]) -> list[Comparison]:
        levels = report.confidence, saved.confidence
        return [
            Comparison(model, name, each.name, math.nan, reason=OTHER_ROWS)
            if each.name in totals and saved.rows != report.rows
            else unpaired((model, name), each, own[each.name], base[each.name], levels, len(models))
            for each in report.metrics
            for model, own in models.items()
            if each.name in own and each.name in base and each.name not in alone
        ]

    earlier = {part.group: part.models.get(former.name, {}) for part in saved.section(Slices).slices}

    def with_baseline(part: Slice) -> Slice:
        base = earlier.get(part.group, {})
        tests = [each for each in compared(part.models, base) if each.metric == report.slice_metric]
        return replace(part, models={name: base} | part.models, comparisons=tests)

    comparisons = compared({model.name: model.metrics for model in report.models}, baseline.metrics)
    twin = copy.copy(measured)
    twin.results, twin.leaderboard = {name: baseline} | measured.results, []
    twin.comparisons = [each for each in comparisons if each.model == report.focus.name]
    note = Message(
        "{name} is {model} in {path}, on {rows:,} rows. A difference from it may also come from the data.",
        "{name} 是 {path} 中的 {model}（{rows:,} 条样本）。与它的差异也可能来自数据本身。",
        name=name,
        model=former.name,
        path=FileName(path),
        rows=saved.rows,
    )
    return replace(
        report,
        verdict=sentences([*[report.verdict] * bool(report.comparisons), verdict(twin), NOT_PAIRED]),
        models=[baseline, *report.models],
        comparisons=comparisons,
        assumptions=[*report.assumptions, note],
        sections=[
            replace(each, slices=list(map(with_baseline, each.slices))) if isinstance(each, Slices) else each
            for each in report.sections
        ],
    )


def _require_like(report: Report, saved: Report, former: ModelResult, path: str) -> None:
    if (saved.task, saved.positive) != (report.task, report.positive):
        raise InputError(
            "{path} is about {theirs}, and these rows about {ours}. "
            "Pass a result of the same task as {option.baseline}.",
            "{path} 的任务是{theirs}，而当前是{ours}。请用 {option.baseline} 传入同一任务的结果。",
            path=FileName(path),
            theirs=_task(saved),
            ours=_task(report),
        )
    if report.metrics[0].name not in former.metrics:
        raise InputError(
            "{path} has no {metric}. Put one of its metrics first in {option.metrics}: {names}.",
            "{path} 中没有 {metric}。请把其中的某个指标放在 {option.metrics} 的第一位：{names}。",
            path=FileName(path),
            metric=report.metrics[0].name,
            names=joined(former.metrics),
        )


def _task(report: Report) -> Message:
    if report.positive is None:
        return Message("{name}", "{title}", name=report.task, title=report.task_title)
    return Message("two classes with {label!r} positive", "以 {label!r} 为正类的二分类", label=report.positive)
