"""Each class's rates, and which classes are taken for which."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from tallymark.analyses.class_curves import ClassCurves
from tallymark.analyses.classes import layout
from tallymark.analyses.classes.choosing import mistakes
from tallymark.analyses.classes.counting import breakdown, odd_labels
from tallymark.analyses.classes.records import ClassRates, Confusion
from tallymark.analyses.classes.sentences import say
from tallymark.analyses.report import Report
from tallymark.analyses.section import Section
from tallymark.display.parts import Part, Row
from tallymark.display.tables import Json, Table, Values, kind_of_labels, kinds_of, plain
from tallymark.display.text import Words
from tallymark.engine.groups import EVERYTHING
from tallymark.inference.count_estimator import CountEstimator
from tallymark.measuring.measurements import Measurements
from tallymark.messages.message import Message
from tallymark.records import Finding

_MOST_CLASSES, _MOST_CONFUSIONS = 40, 10  # on the page
_MOST_BRIEF_CLASSES, _MOST_BRIEF_MATRIX = 20, 10  # in Markdown
_MOST_DENSE_LABELS = 100  # in JSON


@dataclass
class Classes(Section):
    sentences = say
    plots = {
        "confusion_matrix": Message(
            "one predicted class per row: pass pred=, or score= with cutoff=",
            "每行一个预测类别：请传入 pred=，或 score= 与 cutoff=",
        )
    }

    rates: dict[str, ClassRates]
    confusions: dict[str, Confusion]  # for models with one class per row
    findings: list[Finding]

    @classmethod
    def of(cls, measured: Measurements) -> Self:
        section = cls({}, {}, [])
        for model in measured.models:
            if not (model.has_labels and measured.classes):
                continue
            built = (each for each in measured.estimators[model].values() if isinstance(each, CountEstimator))
            estimator = next(built, None) or model.label_estimator([EVERYTHING])
            own_rates, confusion = breakdown(estimator, model.class_names(), measured.classes)
            section.rates[model.name] = own_rates
            if confusion is not None:
                section.confusions[model.name] = confusion
            if (
                model.threshold is None
            ):  # A cut-off that flags nothing is a choice, not a class that cannot be predicted.
                section.findings += odd_labels(measured, model.name, own_rates, confusion)
        return section

    def tables(self, report: Report) -> dict[str, Table]:
        return {"classes": self._table_of_rates(report), "confusions": self._table_of_mistakes(report)}

    def _table_of_rates(self, report: Report) -> Table:
        counts, shares = (
            kinds_of(report.count_kind, "tp fp fn tn support"),
            kinds_of(float, "precision recall specificity f1"),
        )
        parts: dict[str, dict[str, Values]] = {
            model: {"label": report.labels} | {name: getattr(own, name) for name in counts | shares}
            for model, own in self.rates.items()
        }
        areas = kinds_of(float, "roc_auc average_precision") if (scored := report.section(ClassCurves).by_model) else {}
        for model in scored.keys() - parts.keys():  # Its scores have no cut-off.
            parts[model] = {"label": report.labels} | {name: [None] * len(report.labels) for name in counts | shares}
        for model, columns in parts.items():
            curves = {own.label: own for own in scored.get(model, ())}
            columns |= {name: [getattr(curves.get(label), name, None) for label in report.labels] for name in areas}
        return Table.of_models({"label": kind_of_labels(report.labels)} | counts | shares | areas, parts)

    def _table_of_mistakes(self, report: Report) -> Table:
        """The off-diagonal cells, each model's largest first."""
        parts = {}
        for model, confusion in self.confusions.items():
            wrong, labels = mistakes(confusion), np.array(confusion.labels, object)
            truth, pred = (labels[side[wrong]].tolist() for side in (confusion.truth, confusion.pred))
            parts[model] = {
                "truth": truth,
                "pred": pred,
                "count": confusion.count[wrong],
                "share": confusion.share[wrong],
            }
        kind = kind_of_labels([label for each in self.confusions.values() for label in each.labels] or report.labels)
        return Table.of_models({"truth": kind, "pred": kind, "count": report.count_kind, "share": float}, parts)

    def json(self, report: Report, lang: str) -> Json:
        matrices = {model: _matrix_json(confusion) for model, confusion in self.confusions.items()}
        return {"classes": self._table_of_rates(report).by_model(lang), "confusion": matrices}

    def page(self, report: Report, words: Words) -> list[Part]:
        if report.has_idle_cutoff:
            return []
        confused: list[Row] = [self.plot_of_each("confusion_matrix", report)]
        confused += [
            [layout.confusions(self, report, model, words, _MOST_CONFUSIONS, by_share) for by_share in (False, True)]
            for model in report.detailed
        ]
        each = [layout.classes(self, report, model, words, _MOST_CLASSES) for model in report.detailed]
        return [Part(words("confusion_matrix"), confused), Part(words("classes"), [each], is_detail=True)]

    def markdown(self, report: Report, words: Words) -> list[Part]:
        if report.has_idle_cutoff:
            return []
        model = report.focus
        grids = [
            layout.matrix(self, report, model, words, _MOST_BRIEF_MATRIX),
            layout.classes(self, report, model, words, _MOST_BRIEF_CLASSES),
            layout.confusions(self, report, model, words, _MOST_CONFUSIONS),
        ]
        return [Part(words("classes"), [grids], is_detail=True)]

    def plotted(self, kind: str, report: Report) -> Collection[str]:
        return self.confusions


def _matrix_json(confusion: Confusion) -> Json:
    """A square matrix with the truth in rows or, when that would be large, `[row, column, count]` cells."""
    labels = [plain(label) for label in confusion.labels]
    if len(labels) > _MOST_DENSE_LABELS:
        columns = confusion.truth.tolist(), confusion.pred.tolist(), confusion.count.tolist()
        return {"labels": labels, "cells": list(map(list, zip(*columns, strict=True)))}
    matrix = np.zeros((len(labels), len(labels)), confusion.count.dtype)
    matrix[confusion.truth, confusion.pred] = confusion.count
    return {"labels": labels, "matrix": matrix.tolist()}
