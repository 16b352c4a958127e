"""Probabilities that are off: throughout, in a range, or in a slice."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tallymark.analyses.calibration import testing
from tallymark.analyses.calibration.sentences import say
from tallymark.analyses.findings import ALPHA, likewise, worst_first
from tallymark.display import formats
from tallymark.engine.groups import Group, group_name
from tallymark.formulas.probabilities import Bins
from tallymark.formulas.rates import divide
from tallymark.messages.message import Message, series
from tallymark.records import Finding

NOTABLE_SLICE_RATIO = 1.25  # of the odds


def of_models(models: dict[str, Bins], inflation: float, is_of_confidence: bool) -> Iterator[Finding]:
    """One finding, with the figures of the worst such model."""
    alpha = ALPHA / max(3 * len(models), 1)  # Two tests share it, and with weights their tails are a little too thin.
    told = {
        name: message
        for name, bins in models.items()
        if (message := _fault(name, bins, inflation, alpha, is_of_confidence))
    }
    if told:
        worst, *others = worst_first({name: -testing.of_equal_count(models[name]).calibration_error() for name in told})
        yield Finding("miscalibrated", likewise(told[worst], others))


def _fault(model: str, bins: Bins, inflation: float, alpha: float, is_of_confidence: bool) -> Message | None:
    is_off, worst = testing.is_off_throughout(bins, inflation, alpha), testing.worst_range(bins, inflation, alpha)
    predicted, observed = bins.predicted.sum() / bins.weight.sum(), bins.observed.sum() / bins.weight.sum()
    error = testing.of_equal_count(bins).calibration_error()
    if is_off and abs(predicted - observed) >= error / 2:
        key = "finding.overconfident" if is_of_confidence else "finding.miscalibrated"
        return say(key, model=model, predicted=formats.percent(predicted), observed=formats.percent(observed))
    if worst is not None:
        shares = {name: formats.rate(float(getattr(worst, name) / worst.weight)) for name in ("predicted", "observed")}
        return say("finding.miscalibrated_range", model=model, rows=formats.count(float(worst.rows)), **shares)
    return say("finding.miscalibrated_shape", model=model, error=f"{100 * error:.2g}") if is_off else None


def of_slices(slices: list[Group], models: dict[str, Bins], inflation: float) -> Iterator[Finding]:
    """A slice must be off by itself, and also once the model is set right for the other slices of its column."""
    columns = np.unique([group[0].column for group in slices], return_inverse=True)[1]
    clear = []
    for model, bins in models.items():
        observed, predicted = (np.bincount(columns, each)[columns] - each for each in (bins.observed, bins.predicted))
        adjusted = bins._replace(predicted=np.minimum(bins.predicted * divide((observed, predicted), 1.0), bins.weight))
        p_values = np.maximum(*(testing.binomial_p_values(each, inflation) for each in (bins, adjusted)))
        is_notable = np.minimum(testing.odds_ratios(bins), testing.odds_ratios(adjusted)) >= NOTABLE_SLICE_RATIO
        is_clear = is_notable & (p_values < ALPHA / len(slices) / len(models))
        clear += [(p_values[at], model, at) for at in np.flatnonzero(is_clear).tolist()]
    if clear:
        _, model, at = min(clear)
        own, others = models[model], list(dict.fromkeys(other for _, _, other in sorted(clear) if other != at))
        shares = {name: formats.rate(getattr(own, name)[at] / own.weight[at]) for name in ("predicted", "observed")}
        more = (
            say("finding.off_also_in", slices=series([group_name(slices[each]) for each in others])) if others else ""
        )
        yield Finding(
            "miscalibrated_slice",
            say("finding.miscalibrated_slice", slice=group_name(slices[at]), model=model, others=more, **shares),
        )
