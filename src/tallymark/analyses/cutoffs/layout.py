"""The grid of cut-offs."""

from __future__ import annotations

from math import isinf, isnan

from tallymark.analyses.cutoffs.records import Cutoff
from tallymark.analyses.report import Report
from tallymark.display import formats
from tallymark.display.grids import CROSS_FITTED, Grid, cells
from tallymark.display.text import Words


def cutoffs(by_model: dict[str, Cutoff], report: Report, words: Words) -> Grid | None:
    """Each model's cut-off and cost."""
    chosen = {model.name: by_model[model.name] for model in report.models if model.name in by_model}
    if not chosen:
        return None
    each = list(chosen.values())
    columns = {
        words("cutoff"): words.names(list(chosen)),
        words("flag_when"): [flag_condition(cutoff, words) for cutoff in each],
        words("flagged"): [formats.percent(cutoff.flagged) for cutoff in each],
        words("cost"): [formats.cost(cutoff.cost) for cutoff in each],
        words("cost") + CROSS_FITTED: [formats.cost(cutoff.held_out_cost, estimate=True) for cutoff in each],
    }
    filled = {title: texts for title, texts in columns.items() if set(texts) != {formats.ABSENT}}
    columns = dict(list(columns.items())[:3]) | filled

    rules = list(dict.fromkeys(words.of(cutoff.rule) for cutoff in each))
    notes = [words("cutoff.rule", rule=words.listing(rules))]
    notes += [words("cutoff.idle")] * report.has_idle_cutoff
    if not isnan(each[0].cost_flagging_none):
        notes.append(words("cutoff.none_costs", cost=formats.cost(each[0].cost_flagging_none)))
    if any(cutoff.held_out or not isnan(cutoff.held_out_cost) for cutoff in each):
        notes.append(words("cutoff.cross_fitted", mark=CROSS_FITTED))
    notes += dict.fromkeys(words.of(cutoff.reason) for cutoff in each if cutoff.reason)
    return Grid(list(columns), [cells(*row) for row in zip(*columns.values(), strict=True)], notes=notes)


def flag_condition(cutoff: Cutoff, words: Words) -> str:
    if isinf(cutoff.threshold) and cutoff.flagged == 0:
        return words("flag_none")
    return f"{'<=' if cutoff.lower_is_positive else '>='} {cutoff.written or formats.score(cutoff.threshold)}"
