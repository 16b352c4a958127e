"""The result of an evaluation."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from tallymark.analyses.classes import Classes
from tallymark.analyses.cutoffs import Cutoffs
from tallymark.analyses.cutoffs.records import Cutoff
from tallymark.analyses.report import Report
from tallymark.api.checks import judge, parse_check
from tallymark.catalogue import Metric, metric_named
from tallymark.catalogue.reasons import LACKS
from tallymark.display.text import printable
from tallymark.engine.limits import MOST_MATRIX_CLASSES
from tallymark.engine.options import require_choice, require_whole
from tallymark.measuring.measurements import Measurements
from tallymark.messages.errors import InputError, in_language, listed
from tallymark.messages.message import LANGUAGES, Message, render
from tallymark.records import Array, Check, Estimate, Finding, Label, ModelResult, TaskName

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

Key = str | Metric | tuple[str | Metric, str]
Again = Callable[[], contextlib.AbstractContextManager[Measurements]]
NEEDED_OPTIONS = {"cost": "cost_fp= and cost_fn=", "psi": "reference="}
Record = TypeVar("Record", Estimate, Cutoff, Finding, Check)


def in_words(record: Record, lang: str) -> Record:
    """A record as users get it, with its messages as plain text."""
    changes: dict[str, Any] = {}
    for name in record.__dataclass_fields__:
        if isinstance(value := getattr(record, name), Message):
            changes[name] = value.render(lang)
        elif isinstance(value, dict):
            changes[name] = {key: in_words(each, lang) for key, each in value.items()}
    return dataclasses.replace(record, **changes) if changes else record


class Checks(tuple[Check, ...]):
    """True if every check holds. Its text says how each came out."""

    def __bool__(self) -> bool:
        return all(check.passed for check in self)

    def __repr__(self) -> str:
        return "\n".join(f"{'PASS' if check.passed else 'FAIL'} {printable(str(check.message))}" for check in self)


class Evaluation:
    """Print it for one screen, index it for an `Estimate`, or save it as a report.

    Each table of an analysis is an attribute that holds a Polars frame. Views load on first use, since Polars,
    Matplotlib and Jinja each take longer to import than most evaluations.
    """

    leaderboard: pl.DataFrame
    metrics: pl.DataFrame
    comparisons: pl.DataFrame
    classes: pl.DataFrame
    confusions: pl.DataFrame
    deciles: pl.DataFrame
    thresholds: pl.DataFrame
    folds: pl.DataFrame
    slices: pl.DataFrame
    samples: pl.DataFrame
    gaps: pl.DataFrame
    bands: pl.DataFrame
    band_shares: pl.DataFrame
    outputs: pl.DataFrame
    swaps: pl.DataFrame
    found_slices: pl.DataFrame
    group_gaps: pl.DataFrame
    calibration: pl.DataFrame
    slice_calibration: pl.DataFrame

    def __init__(
        self, report: Report, lang: str = "en", inputs: Sequence[Path] = (), again: Again | None = None
    ) -> None:
        self.report, self.lang, self._inputs, self._again = report, lang, tuple(inputs), again

    def __getstate__(self) -> dict[str, object]:
        """A copy does not take the user's rows along."""
        return vars(self) | {"_again": None}

    def __getitem__(self, key: Key) -> Estimate:
        """`result["roc_auc"]`, or with several models `result["roc_auc", "challenger"]`."""
        metric, name = self._named(key)
        if not any(metric in model.metrics for model in self.report.models):
            raise KeyError(self._why_absent(metric, self.report.focus))
        if name is None and len(self.report.models) > 1:
            raise KeyError(
                f"There are several models ({listed(self.models)}). Write result[{metric!r}, {self.models[-1]!r}]."
            )
        if metric not in (model := self._model(name)).metrics:
            raise KeyError(self._why_absent(metric, model))
        return in_words(model.metrics[metric], self.lang)

    def _why_absent(self, name: str, model: ModelResult) -> str:
        has = f"It has {', '.join(model.metrics)}."
        try:
            metric = metric_named(name)
        except InputError:
            hint = f"Write result.{name}." if name in dir(self) else has
            return f"{name!r} is no metric of this result. {hint}"
        if self.report.saved is not None:
            return f"The saved result has no {name!r} for {model.name!r}. {has}"
        if self.report.situation not in metric.situations:
            has_two_classes = self.report.situation == "classes" and len(self.report.labels) == 2
            needs_positive = has_two_classes and "positive" in metric.situations
            return f"{name!r} " + ("needs positive=." if needs_positive else f"is no metric of this task. {has}")
        if name in NEEDED_OPTIONS:
            return f"{name!r} was not computed. Pass {NEEDED_OPTIONS[name]}, and name it in any metrics= that you give."
        if metric.reads in LACKS and metric.reads not in model.inputs:
            return f"{model.name!r} has no {name!r}: {LACKS[metric.reads]}. {has}"
        return f"{name!r} was not computed. Add it to metrics=. {has}"

    def keys(self) -> list[str | tuple[str, str]]:
        """What it can be indexed by, so that `dict(result)` has every estimate."""
        models = self.report.models
        return [(name, model.name) if models[1:] else name for model in models for name in model.metrics]

    def __iter__(self) -> Iterator[str | tuple[str, str]]:
        return iter(self.keys())

    def flat(self, prefix: str = "") -> dict[str, float]:
        """The values, for a tracker: "roc_auc", or with several models "challenger/roc_auc". Undefined is NaN."""
        models = self.report.models
        return {
            prefix + (f"{model.name}/{name}" if models[1:] else name): float(estimate.value)
            for model in models
            for name, estimate in model.metrics.items()
        }

    def __getattr__(self, name: str) -> pl.DataFrame:
        for section in () if name.startswith("_") or name == "report" else list(self.report.sections)[::-1]:
            if table := section.tables(self.report).get(name):
                from tallymark.views.frames import frame

                return vars(self).setdefault(name, frame(table, self.lang))
        raise AttributeError(f"An evaluation has no attribute {name!r}.", name=name, obj=self)

    def __dir__(self) -> list[str]:
        tables = [name for section in self.report.sections for name in section.tables(self.report)]
        return list({*super().__dir__(), *tables})

    def __contains__(self, key: Key) -> bool:
        metric, name = self._named(key)
        return any(metric in model.metrics for model in self.report.models if name in (None, model.name))

    def _named(self, key: Key) -> tuple[str, str | None]:
        """The metric under our name for it, and the model."""
        metric, model = key if isinstance(key, tuple) else (key, None)
        name = metric.name if isinstance(metric, Metric) else metric
        if not any(info.name == name for info in self.report.metrics):
            with contextlib.suppress(InputError):
                name = metric_named(name).name
        return name, model

    def _model(self, name: str | None) -> ModelResult:
        if name is not None and name not in self.models:
            raise KeyError(f"There is no model called {name!r}. Choose from {listed(self.models)}.")
        return self.report.focus if name is None else self.report.model(name)

    def __repr__(self) -> str:
        from tallymark.views import terminal

        return terminal.render(self.report, self.lang)

    def _repr_html_(self) -> str:
        from tallymark.views import html

        return html.notebook(self.report, self.lang)

    @property
    def task(self) -> TaskName:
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
        return render(self.report.verdict, self.lang)

    @property
    def findings(self) -> list[Finding]:
        return [in_words(finding, self.lang) for finding in self.report.findings]

    @property
    def assumptions(self) -> list[str]:
        return [render(assumption, self.lang) for assumption in self.report.assumptions]

    @property
    def cutoffs(self) -> dict[str, Cutoff]:
        """By model, for those whose labels come from a score."""
        return {model: in_words(each, self.lang) for model, each in self.report.section(Cutoffs).by_model.items()}

    @property
    def confusion_matrix(self) -> Array:
        """The last model's matrix. See `confusion_matrix_of`."""
        return self.confusion_matrix_of(None)

    def confusion_matrix_of(self, model: str | None) -> Array:
        """Truth in rows, in the order of `labels`. Predicted labels that are no class are further columns."""
        cells = self.report.section(Classes).confusions.get(self._model(model).name)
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

    def errors(self, n: int = 20, model: str | None = None) -> pl.DataFrame:
        """The worst rows, with their place in the input, any id, the truth and the prediction."""
        from tallymark.api.worst_rows import errors

        with self._rows(n) as measured:
            return errors(measured, n, model and self._model(model).name)

    def changes(self, n: int = 20) -> pl.DataFrame:
        """The rows that the last model broke, against the baseline, and then those that it mended."""
        from tallymark.api.worst_rows import changes

        with self._rows(n) as measured:
            return changes(measured, n)

    @contextlib.contextmanager
    def _rows(self, count: int) -> Iterator[Measurements]:
        with in_language(self.lang):
            require_whole("n", count, 1, math.inf)
            if self._again is None:
                raise InputError(
                    "This result has no way back to its rows. Call it on what evaluate returns.",
                    "该结果无法回溯到原始样本。请对 evaluate 直接返回的结果调用。",
                )
            with self._again() as measured:
                for model in self.report.models[bool(measured.data.saved_baseline) :]:
                    now = measured.results.get(model.name, ModelResult("", {})).metrics
                    if any(repr(now[name].value) != repr(model.metrics[name].value) for name in now) or not now:
                        raise InputError(
                            "The data has changed since it was evaluated. Evaluate it again.",
                            "数据在评估之后已被修改。请重新评估。",
                        )
                yield measured

    def check(self, *checks: str) -> Checks:
        """Judge the last model by requirements such as "roc_auc>=0.74" or "delta.macro_f1.low>=-0.01".

        The result is truthy if all hold. Those that fail are printed, and all of them join the saved report.
        """
        judged = self.record_checks(*checks)
        if failed := [check for check in judged if not check.passed]:
            print(Checks(failed))
        return judged

    def record_checks(self, *checks: str) -> Checks:
        """`check`, without printing."""
        if not checks:
            raise ValueError("There is nothing to check. Pass a requirement such as 'roc_auc>=0.74'.")
        names = [info.name for info in self.report.metrics]
        with in_language(self.lang):
            judged = [judge(self.report, parse_check(check, names)) for check in checks]
        recorded = {check.check: check for check in (*self.report.checks, *judged)}
        self.report = dataclasses.replace(self.report, checks=list(recorded.values()))
        return Checks(in_words(check, self.lang) for check in judged)

    def plot(self, kind: str, ax: Axes | None = None, *, model: str | None = None, lang: str | None = None) -> Axes:
        """Draw one of the kinds in `tallymark.plot`. `model` chooses for the kinds that show only one."""
        from tallymark.views import plots

        with in_language(lang or self.lang):
            if self.report.saved is not None:
                raise InputError(
                    "A saved result has no plots. Evaluate the predictions again to draw one.",
                    "已保存的结果不含图形。请重新评估预测结果后再绘图。",
                )
            return plots.draw(self.report, kind, ax, self._language(lang), model)

    def to_dict(self, *, lang: str | None = None) -> dict[str, Any]:
        """Everything but plot data, as strict JSON types. An undefined value is None, with a reason."""
        from tallymark.views import document

        return document.to_dict(self.report, self._language(lang))

    def save(self, path: str | os.PathLike[str], *, lang: str | None = None) -> None:
        """Write .html, .json, .md or .xlsx: whole or not at all, and never over an input."""
        from tallymark.views import files

        with in_language(lang or self.lang):
            files.save(self.report, path, self._language(lang), self._inputs)

    def _language(self, lang: str | None) -> str:
        require_choice("lang", lang, (*LANGUAGES, None))
        return lang or self.lang
