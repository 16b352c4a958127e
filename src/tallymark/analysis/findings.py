"""Findings about whole models. Each needs strong evidence and a size that matters, so clean data stays quiet."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from tallymark.analysis.classes import class_weights, positive_mass
from tallymark.analysis.selection import title
from tallymark.analysis.study import Study
from tallymark.analysis.trivial import Constant
from tallymark.analysis.wording import figure, percent, series
from tallymark.catalogue import Metric
from tallymark.catalogue.menus import MENUS
from tallymark.formulas.probabilities import Bins
from tallymark.inference.distributions import chi_squared_above, two_sided_p
from tallymark.kernels.compiling import Array
from tallymark.messages import say
from tallymark.records import Finding, ModelResult, Outcome, Report
from tallymark.tallies.ledger import DROPPED, EVERYTHING, SIZE

ALPHA = 0.01  # for each kind of finding, shared among the models and slices that it looks at
NOTABLE_CALIBRATION_ERROR = 0.01
LEAST_EXPECTED = 5  # rows in a cell, for a chi-squared test to hold


def finding(kind: str, key: str = "", /, **values: object) -> Finding:
    return Finding(kind, say(f"finding.{key or kind}", **values))


def worst_first(merits: dict[str, float]) -> list[str]:
    return sorted(merits, key=merits.__getitem__)


def no_better_than_trivial(
    report: Report,
    metric: Metric,
    trivial: dict[str, Constant],
    standings: dict[str, Outcome | None],
    by_chance: list[str],
    already_told: list[str],
) -> Iterator[Finding]:
    sign = -1 if metric.better == "lower" else 1
    models = [model for model in report.models if model.name not in already_told and metric.name in model.metrics]
    names = worst_first({model.name: sign * model.metrics[metric.name].value for model in models})
    worse = "worse_than_trivial" if report.confidence else "behind_trivial"
    for outcome, key in (("worse", worse), ("unclear", "no_better_than_trivial")):
        if weak := [name for name in names if standings.get(name) == outcome]:
            told = {"models": series(weak), "metric": title(metric), "trivial": trivial[metric.name].description}
            yield finding("no_better_than_trivial", key, **told)
    if guessing := [name for name in names if name in by_chance and standings.get(name) in (None, "better")]:
        yield finding("no_better_than_trivial", "chance", models=series(guessing))


def label_findings(report: Report, model: ModelResult) -> Iterator[Finding]:
    """A cut-off that flags nothing is a choice, not a class that the model cannot predict."""
    classes, confusion = model.classes, model.confusion
    if classes is None or model.cutoff is not None:
        return
    never = np.flatnonzero((classes.support > 0) & (classes.tp + classes.fp == 0))
    if len(never):
        yield finding("never_predicted", model=model.name, labels=series([report.labels[at] for at in never]))
    if confusion is None or len(strays := confusion.labels[len(report.labels) :]) == 0:
        return
    count = confusion.count[confusion.pred >= len(report.labels)].sum()
    amount = say("rows", count=int(count)) if not report.weighted else percent(count / confusion.count.sum())
    told = {"model": model.name, "amount": amount, "labels": series(strays)}
    if MENUS["classes"].headlines[0].name not in model.metrics:
        yield finding("unknown_labels", **told)
        return
    occurring = np.count_nonzero(classes.support + classes.fp) + len(strays)
    yield finding("unknown_labels", "unknown_labels_f1", theirs=f"{np.nansum(classes.f1) / occurring:.5f}", **told)


def miscalibration(models: dict[str, Bins], inflation: float, of_winner: bool) -> Iterator[Finding]:
    """One finding, with the figures of the worst such model."""
    told = {
        name: case
        for name, bins in models.items()
        for case in _miscalibrated(name, bins, inflation, len(models), of_winner)
    }
    if told:
        worst, *others = worst_first({name: -models[name].calibration_error() for name in told})
        message = told[worst].message
        if others:
            message = say("finding.and_likewise", message=message, models=series(others))
        yield Finding(told[worst].kind, message)


def _miscalibrated(name: str, bins: Bins, inflation: float, models: int, of_winner: bool) -> Iterator[Finding]:
    """Each bin's observed weight against its expected one. Thin bins join their neighbours until the test holds."""
    scale = bins.weight.sum() / bins.rows.sum()
    gaps, variances = _pooled((bins.observed - bins.predicted) / scale, bins.variance / scale / scale * inflation)
    error = bins.calibration_error()
    predicted, observed = bins.predicted.sum() / bins.weight.sum(), bins.observed.sum() / bins.weight.sum()
    statistic = (gaps * gaps / np.maximum(variances, LEAST_EXPECTED / 2)).sum()
    notable = min(NOTABLE_CALIBRATION_ERROR, 0.2 * min(observed, 1 - observed))
    if error > notable and chi_squared_above(statistic, len(gaps)) < ALPHA / models:
        key = "miscalibrated_shape" if abs(predicted - observed) < error / 2 else "overconfident" if of_winner else ""
        told = {"predicted": percent(predicted), "observed": percent(observed), "error": f"{100 * error:.1f}"}
        yield finding("miscalibrated", key, model=name, **told)


def _pooled(gaps: Array, variances: Array) -> tuple[Array, Array]:
    starts, held = [0], 0.0
    for at, variance in enumerate(variances[:-1].tolist()):
        held += variance
        if held >= LEAST_EXPECTED and variances[at + 1 :].sum() >= LEAST_EXPECTED:
            starts.append(at + 1)
            held = 0.0
    return np.add.reduceat(gaps, starts), np.add.reduceat(variances, starts)


def shares_differ(first: Array, first_size: float, second: Array, second_size: float) -> float:
    """The p-value that two sets of class shares come from one population. Rare classes are pooled."""
    observed = np.array([first * first_size, second * second_size])
    rare = observed.sum(0) * min(first_size, second_size) / (first_size + second_size) < LEAST_EXPECTED
    if len(first) > 2:
        observed = np.column_stack([observed[:, ~rare], observed[:, rare].sum(1)])
    observed = observed[:, observed.sum(0) > 0]
    expected = np.outer(observed.sum(1), observed.sum(0)) / observed.sum()
    # The likelihood ratio, half a row nearer to expectation, is safe far into the tail where Pearson's is not.
    nearer = observed + np.clip(expected - observed, -0.5, 0.5)
    statistic = 2 * (nearer * np.log(nearer / expected) - nearer + expected).sum()
    return float(chi_squared_above(statistic, observed.shape[1] - 1)) if observed.shape[1] > 1 else 1.0


def dropped_rows(study: Study, report: Report) -> Iterator[Finding]:
    if DROPPED not in study.ledger:
        return
    size, kept_size = study.ledger[DROPPED][SIZE], study.size
    if study.plan.task == "regression":
        mean, variance = study.tally("", "truth", group=DROPPED).truth_moments()
        kept, kept_variance = study.tally(report.models[0].name, "errors").truth_moments()
        se = math.sqrt(max(variance, kept_variance) / size.effective + kept_variance / kept_size.effective)
        p_value = two_sided_p((mean - kept) / se) if se else float(mean == kept)
        key, told = "dropped_mean", {"dropped": figure(mean), "kept": figure(kept)}
    elif study.positive is not None:
        rate = min(positive_mass(study, DROPPED)[1] / size.weight, 1.0)
        shares = [np.array([share, 1 - share]).clip(0) for share in (rate, report.positive_rate)]
        p_value = shares_differ(shares[0], size.effective, shares[1], kept_size.effective)
        key, told = "dropped_rate", {"dropped": percent(rate), "kept": percent(report.positive_rate)}
    else:
        weights = [class_weights(study, group) for group in (DROPPED, EVERYTHING)]
        labels = list(weights[0] | weights[1])
        shares = [np.array([each.get(label, 0.0) for label in labels]) / sum(each.values()) for each in weights]
        p_value = shares_differ(shares[0], size.effective, shares[1], kept_size.effective)
        at = int((shares[0] - shares[1]).argmax())
        key, told = (
            "dropped_classes",
            {"label": str(labels[at]), "dropped": percent(shares[0][at]), "kept": percent(shares[1][at])},
        )
    if p_value < ALPHA:
        yield finding("dropped_rows_differ", key, count=report.dropped, **told)
