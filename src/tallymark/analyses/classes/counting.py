"""From a model's counts to its classes in the order that the user sees them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tallymark.analyses.classes.records import ClassRates, Confusion
from tallymark.analyses.classes.sentences import say
from tallymark.catalogue.averages import MACRO_F1
from tallymark.display import formats
from tallymark.formulas import rates
from tallymark.inference.count_estimator import CountEstimator
from tallymark.inference.label_estimator import LabelEstimator
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Message, Text, series
from tallymark.records import Array, Finding, Label


def breakdown(
    estimator: CountEstimator, own_labels: list[Label], labels: list[Label]
) -> tuple[ClassRates, Confusion | None]:
    """`own_labels` names the estimator's classes."""
    place_of = {label: place for place, label in enumerate(own_labels)}
    places = np.array([place_of.get(label, -1) for label in labels])
    counts = estimator.counts.map(lambda values: values[:, 0]).select(places)
    each = [rates.divide(rate(counts)) for rate in (rates.precision, rates.recall, rates.specificity, rates.fbeta)]
    if estimator.is_single_label and len(labels) == 2:  # A prediction that is no class is right for neither.
        each[2] = each[1][::-1]
    classes = ClassRates(*counts, counts.support, *each)
    return classes, _confusion(estimator, own_labels, labels, places) if isinstance(estimator, LabelEstimator) else None


def _confusion(estimator: LabelEstimator, own_labels: list[Label], labels: list[Label], places: Array) -> Confusion:
    shown = np.full(len(own_labels), -1)
    shown[places[places >= 0]] = np.flatnonzero(places >= 0)
    strays = np.flatnonzero(shown < 0)
    shown[strays] = len(labels) + np.arange(len(strays))
    truth, pred, weight = estimator.truth, estimator.pred, estimator.sums.weight
    if not weight.all():
        truth, pred, weight = truth[weight > 0], pred[weight > 0], weight[weight > 0]
    share = weight / estimator.counts.support[:, 0].take(truth)
    return Confusion(
        [*labels, *(own_labels[stray] for stray in strays)], shown.take(truth), shown.take(pred), weight, share
    )


def odd_labels(measured: Measurements, model: str, own: ClassRates, confusion: Confusion | None) -> Iterator[Finding]:
    """Classes that are never predicted, and predictions that are no class."""
    classes = measured.classes
    if len(never := np.flatnonzero((own.support > 0) & (own.tp + own.fp == 0))):
        labels = series([classes[at] for at in never])
        yield Finding("never_predicted", say("finding.never_predicted", model=model, labels=labels))
    if confusion is None or not (strays := confusion.labels[len(classes) :]):
        return
    count = confusion.count[confusion.pred >= len(classes)].sum()
    amount: Text = Message("{count:,} rows", "{count:,} 行", count=int(count))
    if measured.data.schema.having("weight"):
        amount = formats.percent(count / confusion.count.sum())
    occurring = np.count_nonzero(own.support + own.fp) + len(strays)
    key = "finding.unknown_labels_f1" if MACRO_F1.name in measured.results[model].metrics else "finding.unknown_labels"
    theirs = f"{np.nansum(own.f1) / occurring:.5f}"
    yield Finding("unknown_labels", say(key, model=model, amount=amount, labels=series(strays), theirs=theirs))
