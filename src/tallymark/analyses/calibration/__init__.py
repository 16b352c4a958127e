"""Whether probabilities come true as often as they say."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple, Self

import numpy as np

from tallymark.analyses.calibration.sentences import say
from tallymark.analyses.findings import ALPHA, likewise, worst_first
from tallymark.analyses.report import Report
from tallymark.analyses.section import NEEDS_PROBABILITIES, Section
from tallymark.display import formats
from tallymark.display.parts import Part
from tallymark.display.text import Words
from tallymark.formulas.probabilities import Bins
from tallymark.formulas.ranking import Scan
from tallymark.inference.distributions import chi_squared_above
from tallymark.inference.probability_estimator import calibration_bins
from tallymark.inference.shares import LEAST_EXPECTED
from tallymark.measuring.measurements import Measurements
from tallymark.records import Array, Finding
from tallymark.tasks.scoring_model import ScoringModel

NOTABLE_ERROR = 0.01


class Reliability(NamedTuple):
    """The occupied ones of ten equal-width bins: mean prediction against observed rate."""

    predicted: Array
    observed: Array
    rows: Array


@dataclass
class Calibration(Section):
    sentences = say
    plots = {"calibration": NEEDS_PROBABILITIES}

    by_model: dict[str, Reliability]
    is_of_confidence: bool  # in the predicted class, as opposed to the probability of the positive one
    findings: Sequence[Finding]

    @staticmethod
    def scan(model: ScoringModel) -> Scan[Bins] | None:
        return calibration_bins(float(model.is_lower)) if model.has_probabilities else None

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        of_confidence = {
            model.name: calibration_bins(0.0).over(model.tallies.confidence)
            for model in measured.models
            if model.tallies.confidence is not None and model.has_probabilities
        }
        bins = of_confidence or {model.name: own for model, own in measured.scanned(cls.scan).items()}
        judged = {name: own for name, own in bins.items() if name not in measured.backwards}
        findings = (
            _miscalibration(judged, measured.inflation, bool(of_confidence)) if isfinite(measured.inflation) else []
        )
        return cls({name: _reliability(own) for name, own in bins.items()}, bool(of_confidence), findings)

    def page(self, report: Report, words: Words) -> list[Part]:
        return [Part(words("curves"), gallery=self.plot_of_all("calibration", report))]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return self.by_model


def _reliability(bins: Bins) -> Reliability:
    filled = bins.rows > 0
    weight = bins.weight[filled]
    return Reliability(
        bins.predicted[filled] / weight, bins.observed[filled] / weight, bins.rows[filled].astype(np.int64)
    )


def _miscalibration(models: dict[str, Bins], inflation: float, is_of_confidence: bool) -> list[Finding]:
    """One finding, with the figures of the worst such model."""
    failing = {name: bins for name, bins in models.items() if _is_miscalibrated(bins, inflation, ALPHA / len(models))}
    if not failing:
        return []
    worst, *others = worst_first({name: -bins.calibration_error() for name, bins in failing.items()})
    bins = failing[worst]
    error = bins.calibration_error()
    predicted, observed = bins.predicted.sum() / bins.weight.sum(), bins.observed.sum() / bins.weight.sum()
    key = "finding.overconfident" if is_of_confidence else "finding.miscalibrated"
    message = say(key, model=worst, predicted=formats.percent(predicted), observed=formats.percent(observed))
    if abs(predicted - observed) < error / 2:
        message = say("finding.miscalibrated_shape", model=worst, error=f"{100 * error:.1f}")
    return [Finding("miscalibrated", likewise(message, others))]


def _is_miscalibrated(bins: Bins, inflation: float, alpha: float) -> bool:
    """Each bin's observed weight against its expected one. Thin bins join their neighbours until the test holds."""
    observed = bins.observed.sum() / bins.weight.sum()
    if not bins.calibration_error() > min(NOTABLE_ERROR, 0.2 * min(observed, 1 - observed)):
        return False
    scale = bins.weight.sum() / bins.rows.sum()
    gaps, variances = _pooled((bins.observed - bins.predicted) / scale, bins.variance / scale / scale * inflation)
    statistic = (gaps * gaps / np.maximum(variances, LEAST_EXPECTED / 2)).sum()
    return chi_squared_above(statistic, len(gaps)) < alpha


def _pooled(gaps: Array, variances: Array) -> tuple[Array, Array]:
    starts, held = [0], 0.0
    for at, variance in enumerate(variances[:-1].tolist()):
        held += variance
        if held >= LEAST_EXPECTED and variances[at + 1 :].sum() >= LEAST_EXPECTED:
            starts.append(at + 1)
            held = 0.0
    return np.add.reduceat(gaps, starts), np.add.reduceat(variances, starts)
