"""The grids of samples and of gaps."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan

from tallymark.analyses.curves import bands
from tallymark.analyses.report import Report
from tallymark.analyses.stability.records import Gap, Sample
from tallymark.catalogue.of_validation import COST, OE_RATIO, PSI
from tallymark.display import formats
from tallymark.display.grids import Cell, Grid, cells, estimate_cell
from tallymark.display.text import Words
from tallymark.records import MetricInfo, ModelResult

_MOST_METRICS = 6
_USUAL = ("ks", PSI.name, OE_RATIO.name)  # in a validation report


def sampled(samples: Sequence[Sample], models: Sequence[ModelResult]) -> list[ModelResult]:
    """A saved baseline has no rows in any sample."""
    return [model for model in models if samples and model.name in samples[0].models]


def by_sample(samples: Sequence[Sample], report: Report, words: Words) -> Grid:
    """The leading models side by side, on one metric and PSI."""
    models = sampled(samples, report.detailed)
    metrics = [report.of_slices, *(each for each in report.metrics[1:] if each.name == PSI.name)]
    pairs = [(model, metric) for metric in metrics for model in models if metric.name in model.metrics]
    titles = [
        words.name(model.name, 20)
        if metric is metrics[0] and models[1:]
        else report.caption(words.of(metric.title), model, words)
        for model, metric in pairs
    ]
    samples = [each._replace(pending=0) for each in samples]  # The screen has said how many there are.
    return _grid(samples, pairs, titles, words("samples.by", metric=metrics[0].title), report, words)


def of_model(samples: Sequence[Sample], model: ModelResult, report: Report, words: Words) -> Grid:
    able = [each for each in report.prominent if each.name in model.metrics and each.name != COST.name]
    metrics = sorted(able, key=lambda each: each.name != report.slice_metric and each.name not in _USUAL)[
        :_MOST_METRICS
    ]
    caption = report.caption(words("samples.caption"), model, words)
    return _grid(
        samples, [(model, each) for each in metrics], [words.of(each.title) for each in metrics], caption, report, words
    )


def _grid(
    samples: Sequence[Sample],
    pairs: list[tuple[ModelResult, MetricInfo]],
    titles: list[str],
    caption: str,
    report: Report,
    words: Words,
) -> Grid:
    facts = {
        "sample": words.names([words.of(each.name) for each in samples], 30),
        "rows" if report.queries is None else "queries": [formats.count(each.rows) for each in samples],
    }
    if any(each.pending for each in samples):
        facts["pending"] = [formats.count(each.pending) for each in samples]
    if any(each.positives is not None for each in samples):
        facts["positive_share"] = [formats.rate(each.positive_rate) for each in samples]
    rows = [
        cells(*known)
        + [
            estimate_cell(sample.models[model.name].get(metric.name), report.scale(metric), words)
            for model, metric in pairs
        ]
        for sample, known in zip(samples, zip(*facts.values(), strict=True), strict=True)
    ]
    return Grid([*map(words, facts), *titles], rows, caption)


def of_shares(samples: Sequence[Sample], model: ModelResult, report: Report, words: Words) -> Grid | None:
    """What PSI is made of."""
    if model.name not in samples[0].shares:
        return None
    names = bands.names(samples[0].shares[model.name], True, words)
    columns = [map(formats.percent, sample.shares[model.name].share) for sample in samples]
    header = [words("score"), *words.names([words.of(sample.name) for sample in samples], 30)]
    caption = report.caption(words("plot.band_shares"), model, words)
    return Grid(
        header,
        [cells(*row) for row in zip(names, *columns, strict=True)],
        caption,
        [words("shares.note")] * bool(report.pending),
    )


def of_gaps(gaps: Sequence[Gap], model: ModelResult, report: Report, words: Words) -> Grid | None:
    own, rows = {gap.metric: gap for gap in gaps if gap.model == model.name}, []
    for metric in (each for each in report.prominent if each.name in own):
        gap, scale = own[metric.name], report.scale(metric)
        limits = None if isnan(gap.low) else (scale(gap.low, True), scale(gap.high, True))
        rows.append(
            [*cells(words.of(metric.title), scale(gap.reference), scale(gap.value)), Cell(scale(gap.gap, True), limits)]
        )
    header = [words(key) for key in ("metric", "development", "evaluated", "gap")]
    return Grid(header, rows, report.caption(words("gaps.caption"), model, words)) if rows else None
