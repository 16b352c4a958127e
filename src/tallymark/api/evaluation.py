"""The result of an evaluation."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tallymark.analysis.checks import judge, parse_check
from tallymark.analysis.limits import MOST_MATRIX_CLASSES
from tallymark.analysis.options import require_choice
from tallymark.catalogue import Metric, metric_named
from tallymark.inputs.complaints import listed
from tallymark.messages import LANGUAGES, translate
from tallymark.records import Array, Check, Cutoff, Estimate, Finding, Label, ModelResult, Report, Task

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

Key = str | Metric | tuple[str | Metric, str]


def _view(name: str) -> Any:
    """Views load on first use: Polars, Matplotlib and Jinja each take longer to import than most evaluations."""
    return import_module(f"tallymark.views.{name}")


class Checks(tuple[Check, ...]):
    """True if every check holds. Its text says how each came out."""

    def __bool__(self) -> bool:
        return all(check.passed for check in self)

    def __repr__(self) -> str:
        printable = _view("text").printable
        return "\n".join(f"{'PASS' if check.passed else 'FAIL'} {printable(check.message)}" for check in self)


class Evaluation:
    """Print it for one screen, index it for an `Estimate`, or save it as a report. `report` has every record."""

    def __init__(self, report: Report, lang: str = "en", inputs: Sequence[Path] = ()) -> None:
        self.report, self.lang, self._inputs = report, lang, tuple(inputs)

    def __getitem__(self, key: Key) -> Estimate:
        """`result["roc_auc"]`, or with several models `result["roc_auc", "challenger"]`."""
        metric, name = self._named(key)
        if name is None and len(self.report.models) > 1:
            raise KeyError(
                f"There are several models ({listed(self.models)}). Write result[{metric!r}, {self.models[-1]!r}]."
            )
        model = self._model(name)
        if metric not in model.metrics:
            raise KeyError(
                f"{model.name!r} has no {metric!r}. Add it to metrics=, or choose from {', '.join(model.metrics)}."
            )
        return model.metrics[metric]

    def __contains__(self, key: Key) -> bool:
        metric, name = self._named(key)
        return any(metric in model.metrics for model in self.report.models if name in (None, model.name))

    def _named(self, key: Key) -> tuple[str, str | None]:
        """The metric under our name for it, and the model."""
        metric, model = key if isinstance(key, tuple) else (key, None)
        name = metric.name if isinstance(metric, Metric) else metric
        if not any(info.name == name for info in self.report.metrics):
            with contextlib.suppress(ValueError):
                name = metric_named(name).name
        return name, model

    def _model(self, name: str | None) -> ModelResult:
        if name is not None and name not in self.models:
            raise KeyError(f"There is no model called {name!r}. Choose from {listed(self.models)}.")
        return self.report.models[-1 if name is None else self.models.index(name)]

    def __repr__(self) -> str:
        return str(_view("terminal").render(self.report, self.lang))

    def _repr_html_(self) -> str:
        return str(_view("html").notebook(self.report, self.lang))

    @property
    def task(self) -> Task:
        return self.report.task

    @property
    def rows(self) -> int:
        return self.report.rows

    @property
    def models(self) -> list[str]:
        return [model.name for model in self.report.models]

    @property
    def labels(self) -> list[Label]:
        return self.report.labels

    @property
    def positive(self) -> Label | None:
        return self.report.positive

    @property
    def verdict(self) -> str:
        return translate(self.report.verdict, self.lang)

    @property
    def findings(self) -> list[Finding]:
        return [Finding(finding.kind, translate(finding.message, self.lang)) for finding in self.report.findings]

    @property
    def assumptions(self) -> list[str]:
        return [translate(assumption, self.lang) for assumption in self.report.assumptions]

    @property
    def cutoffs(self) -> dict[str, Cutoff]:
        """By model, for those whose labels come from a score."""
        return {model.name: model.cutoff for model in self.report.models if model.cutoff is not None}

    @property
    def confusion_matrix(self) -> Array:
        """The last model's matrix. See `confusion_matrix_of`."""
        return self.confusion_matrix_of(None)

    def confusion_matrix_of(self, model: str | None) -> Array:
        """Truth in rows, in the order of `labels`. Predicted labels that are no class are further columns."""
        cells = self._model(model).confusion
        if cells is None:
            raise ValueError(
                "A confusion matrix needs one predicted class per row. Pass pred=, or a cutoff= for scores."
            )
        if len(cells.labels) > MOST_MATRIX_CLASSES:
            raise ValueError(
                f"A dense matrix is limited to {MOST_MATRIX_CLASSES:,} classes. Use .confusions and .classes."
            )
        matrix = np.zeros((len(self.labels), len(cells.labels)), cells.count.dtype)
        matrix[cells.truth, cells.pred] = cells.count
        return matrix

    @cached_property
    def metrics(self) -> pl.DataFrame:
        return self._table("metrics")

    @cached_property
    def comparisons(self) -> pl.DataFrame:
        return self._table("comparisons")

    @cached_property
    def classes(self) -> pl.DataFrame:
        return self._table("classes")

    @cached_property
    def confusions(self) -> pl.DataFrame:
        return self._table("confusions")

    @cached_property
    def deciles(self) -> pl.DataFrame:
        return self._table("deciles")

    @cached_property
    def slices(self) -> pl.DataFrame:
        return self._table("slices")

    def _table(self, name: str) -> pl.DataFrame:
        return getattr(_view("tables"), name)(self.report, self.lang)

    def check(self, *checks: str) -> Checks:
        """Judge the last model by requirements such as "roc_auc>=0.74" or "delta.macro_f1.low>=-0.01".

        The result is truthy if all hold. Those that fail are printed, and all of them join the saved report.
        """
        judged = self.record_checks(*checks)
        if failed := [
            dataclasses.replace(check, message=translate(check.message, self.lang))
            for check in judged
            if not check.passed
        ]:
            print(Checks(failed))
        return judged

    def record_checks(self, *checks: str) -> Checks:
        """`check`, without printing."""
        if not checks:
            raise ValueError("There is nothing to check. Pass a requirement such as 'roc_auc>=0.74'.")
        judged = Checks(
            judge(self.report, parse_check(check, [info.name for info in self.report.metrics])) for check in checks
        )
        recorded = {check.check: check for check in (*self.report.checks, *judged)}
        self.report = dataclasses.replace(self.report, checks=list(recorded.values()))
        return judged

    def plot(self, kind: str, ax: Axes | None = None, *, model: str | None = None, lang: str | None = None) -> Axes:
        """Draw one of the kinds in `tallymark.plot`. `model` chooses for the kinds that show only one."""
        return _view("plots").draw(self.report, kind, ax, self._language(lang), model)

    def to_dict(self, *, lang: str | None = None) -> dict[str, Any]:
        """Everything but plot data, as strict JSON types. An undefined value is None, with a reason."""
        return dict(_view("document").to_dict(self.report, self._language(lang)))

    def save(self, path: str | os.PathLike[str], *, lang: str | None = None) -> None:
        """Write .html, .json, .md or .xlsx: whole or not at all, and never over an input."""
        _view("files").save(self.report, path, self._language(lang), self._inputs)

    def _language(self, lang: str | None) -> str:
        require_choice("lang", lang, (*LANGUAGES, None))
        return lang or self.lang
