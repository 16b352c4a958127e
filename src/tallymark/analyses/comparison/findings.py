"""Models that do no better than knowing nothing."""

from __future__ import annotations

from collections.abc import Iterator

from tallymark.analyses.comparison.sentences import say
from tallymark.analyses.findings import worst_first
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import series
from tallymark.records import Finding


def ranks_backwards(measured: Measurements) -> Iterator[Finding]:
    for name in worst_first(measured.backwards):
        yield Finding(
            "auc_below_half", say("finding.auc_below_half", model=name, auc=f"{measured.backwards[name]:.4f}")
        )


def no_better_than_trivial(measured: Measurements) -> Iterator[Finding]:
    metric, standings = measured.judged, measured.standings
    sign = -1 if metric.better == "lower" else 1
    models = [each for each in measured.results.values() if each.name not in measured.backwards]
    names = worst_first(
        {each.name: sign * each.metrics[metric.name].value for each in models if metric.name in each.metrics}
    )
    worse = "worse_than_trivial" if measured.data.options.confidence else "behind_trivial"
    for outcome, key in (("worse", worse), ("unclear", "no_better_than_trivial")):
        if weak := [name for name in names if standings.get(name) == outcome]:
            constant = measured.trivial[metric.name].description
            message = say(f"finding.{key}", models=series(weak), metric=metric.caption, trivial=constant)
            yield Finding("no_better_than_trivial", message)
    if guessing := [name for name in names if name in measured.guessing and standings.get(name) in (None, "better")]:
        yield Finding("no_better_than_trivial", say("finding.chance", models=series(guessing)))
