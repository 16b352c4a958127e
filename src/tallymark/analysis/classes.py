"""The classes in the order that the user sees them, and each model's table and confusion cells."""

from __future__ import annotations

from typing import Any

import numpy as np

from tallymark.analysis.class_names import declared_labels
from tallymark.analysis.limits import check_classes
from tallymark.analysis.study import Study
from tallymark.formulas import labels as formulas
from tallymark.inference.counts_gauge import CountsGauge
from tallymark.inference.label_gauge import LabelGauge
from tallymark.inputs.complaints import listed
from tallymark.inputs.rows import TRUTH
from tallymark.kernels.compiling import Array
from tallymark.messages import say
from tallymark.records import Classes, Confusion, Label
from tallymark.tallies.ledger import EVERYTHING, Group


def class_labels(study: Study) -> list[Label]:
    """The true classes. With a positive class the order is (negative, positive), unless `labels` sets it."""
    truth, options, task = study.survey.columns[TRUTH], study.options, study.plan.task
    if task == "regression":
        return []
    if task == "multilabel":
        width = study.shape.widths[TRUTH]
        labels = list(options.labels or study.shape.column_names.get(TRUTH) or range(width))
        if len(labels) != width:
            raise ValueError(f"labels= has {len(labels)} names for {width} label columns. Pass one for each.")
        return labels
    for model in study.shape.models:
        _require_a_common_label(study, model)
    declared = declared_labels(truth, options)
    if study.positive is not None:
        return declared or [_negative(study), study.positive]
    present = list(class_weights(study, EVERYTHING))
    check_classes(len(present), study.shape.titles[TRUTH])
    return declared or present


def _negative(study: Study) -> Label:
    positive: Any = study.positive
    others = [seen.values - {positive} for seen in study.survey.columns.values() if not seen.fractions]
    if only := next((values for values in others if len(values) == 1), None):
        return next(iter(only))
    return type(positive)(not positive) if positive in (0, 1) else say("not_the_positive", label=positive)


def _require_a_common_label(study: Study, model: str) -> None:
    tally = study.tally(model, "labels")
    if tally is None or not study.gave_labels(model):
        return
    actual, predicted = (np.bincount(side, minlength=len(tally.labels)) > 0 for side in (tally.truth, tally.pred))
    could_be_all_wrong = len(tally.labels) == 2 or set(tally.labels.tolist()) <= set(study.options.labels or ())
    if not (actual & predicted).any() and not could_be_all_wrong:
        titles = study.shape.titles
        raise ValueError(
            f"{titles[TRUTH]} ({listed(tally.labels[actual], 4)}) and {titles['pred', model]} "
            f"({listed(tally.labels[predicted], 4)}) have no label in common. Recode one, or pass scores as score=."
        )


def class_weights(study: Study, group: Group) -> dict[Label, float]:
    """The weight of each true class of a model that predicts labels."""
    tally = next(tally for (_, kind, _), tally in study.ledger[group].items() if kind in ("labels", "truth"))
    weights = np.bincount(tally.truth, tally.mass.weight, len(tally.labels))
    return dict(zip(tally.labels[weights > 0].tolist(), weights[weights > 0].tolist(), strict=True))


def positive_mass(study: Study, group: Group) -> tuple[int, float]:
    """The rows and the weight of the positive class."""
    tallies = {kind: tally for (_, kind, _), tally in study.ledger[group].items()}
    if "scores" in tallies:
        totals = tallies["scores"].totals()
        return round(totals["rows"][0]), totals["weight"][0]
    tally = tallies.get("labels") or tallies["truth"]
    if study.positive not in (labels := tally.labels.tolist()):
        return 0, 0.0
    cells = tally.truth == labels.index(study.positive)
    return int(tally.mass.count[cells].sum()), float(tally.mass.weight[cells].sum())


def breakdown(gauge: CountsGauge, own_labels: list[Label], labels: list[Label]) -> tuple[Classes, Confusion | None]:
    """`own_labels` names the gauge's classes."""
    place_of = {label: place for place, label in enumerate(own_labels)}
    places = np.array([place_of.get(label, -1) for label in labels])
    counts = gauge.counts.map(lambda values: values[:, 0]).select(places)
    rates = [
        formulas.divide(rate(counts))
        for rate in (formulas.precision, formulas.recall, formulas.specificity, formulas.fbeta)
    ]
    classes = Classes(*counts, counts.support, *rates)
    return classes, _confusion(gauge, own_labels, labels, places) if isinstance(gauge, LabelGauge) else None


def _confusion(gauge: LabelGauge, own_labels: list[Label], labels: list[Label], places: Array) -> Confusion:
    shown = np.full(len(own_labels), -1)
    shown[places[places >= 0]] = np.flatnonzero(places >= 0)
    strays = np.flatnonzero(shown < 0)
    shown[strays] = len(labels) + np.arange(len(strays))
    truth, pred, weight = gauge.truth, gauge.pred, gauge.mass.weight
    if not weight.all():
        truth, pred, weight = truth[weight > 0], pred[weight > 0], weight[weight > 0]
    share = weight / gauge.counts.support[:, 0].take(truth)
    return Confusion(
        [*labels, *(own_labels[stray] for stray in strays)], shown.take(truth), shown.take(pred), weight, share
    )
