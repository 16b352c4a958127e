"""The catalogue: one record for each metric."""

from __future__ import annotations

import re

from tallymark.formulas.catalogue import errors, labels, scores
from tallymark.formulas.catalogue.record import Metric

CATALOGUE = {metric.name: metric for metric in (*labels.METRICS, *scores.METRICS, *errors.METRICS)}
OFFERED = {name: metric for name, metric in CATALOGUE.items() if metric.interval is not None}

__all__ = ["CATALOGUE", "OFFERED", "Metric", "offered"]


def offered(name: str) -> Metric:
    """The record of a metric that `evaluate` offers, including any `f<beta>`."""
    if name in OFFERED:
        return OFFERED[name]
    if isinstance(name, str) and re.fullmatch(r"f\d{1,6}(\.\d+)?", name):
        return labels.f_beta(name)
    known = [known for known, metric in OFFERED.items() if metric.function == name]
    advice = f"Its name here is {known[0]!r}." if known else f"Choose from {', '.join(OFFERED)}, or f<beta> such as f2."
    raise ValueError(f"There is no metric called {name!r}. {advice}")
