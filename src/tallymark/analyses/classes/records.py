"""Each class's counts and rates, and the cells of a confusion matrix."""

from __future__ import annotations

from dataclasses import dataclass

from tallymark.records import Array, Label


@dataclass(frozen=True, slots=True)
class ClassRates:
    """Per-class statistics as columns, in the order of `Report.labels`."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array
    support: Array
    precision: Array
    recall: Array
    specificity: Array
    f1: Array


@dataclass(frozen=True, slots=True)
class Confusion:
    """The occupied cells of a confusion matrix.

    `labels` is `Report.labels` followed by any predicted labels that are no class; `truth` and `pred` index it.
    """

    labels: list[Label]
    truth: Array
    pred: Array
    count: Array
    share: Array  # of the true class
