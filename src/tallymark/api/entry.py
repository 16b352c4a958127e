"""`evaluate` and `choose_cutoff`."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tallymark.analysis.cleaning import clean
from tallymark.analysis.models import Model
from tallymark.analysis.options import Options
from tallymark.analysis.report import analyse
from tallymark.analysis.results import cutoff_of
from tallymark.analysis.study import Study
from tallymark.api.arguments import Arguments
from tallymark.api.arrays import read_rows, select_in_memory, study_in_memory
from tallymark.api.evaluation import Evaluation
from tallymark.api.files import FileOptions, Progress, folded, is_location, open_files, study_of_files
from tallymark.api.spelling import python_call, python_messages
from tallymark.catalogue import Metric
from tallymark.inputs.complaints import OptionError
from tallymark.records import Cutoff, Label, Task


def evaluate(
    truth: Any = None,
    pred: Any = None,
    *,
    score: Any = None,
    class_scores: Any = None,
    data: Any = None,
    id: str | None = None,
    task: Task | None = None,
    positive: Label | None = None,
    labels: Sequence[Label] | None = None,
    lower_is_positive: bool | str | Sequence[str] = False,
    weight: Any = None,
    by: Any = None,
    cluster: Any = None,
    missing: str = "error",
    metrics: str | Metric | Sequence[str | Metric] | None = None,
    cutoff: float | str | Metric | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    amount: Any = None,
    confidence: float | None = 0.95,
    interval: str = "analytic",
    resamples: int = 1000,
    seed: int = 0,
    lang: str = "en",
    encoding: str | None = None,
    sheet: str | None = None,
    label_case: str | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Metrics with intervals, a comparison of models, cut-offs, slices and findings, from one call.

    Parameters
    ----------
    truth, pred, score
        Arrays, or with `data` column names, which are inferred if they are conventional. A dict or a list of names
        gives several models, and the first is the baseline.
    class_scores
        One score per class: a table in the order of `labels`, or columns named after the classes.
    data
        A path, glob, folder or list of paths; a pandas, Polars, PyArrow or Dask frame; or a dict of columns.
    id
        Join several files on this column. Each file after the first is a model.
    task
        "binary", "multiclass", "multilabel" or "regression". By default it is inferred, and the result says how.
    positive, labels, lower_is_positive
        The positive class; the classes in order; the models (or True for all) whose low scores mean positive.
    weight, by, cluster
        A sampling weight per row; columns to slice by; groups of rows that are not independent.
    missing
        "error", or "drop" to leave out incomplete rows for every model and report it.
    metrics
        Names, or metrics from `row_metric` and `count_metric`. The first is the headline, which the verdict is about.
    cutoff
        A number, a metric to maximise ("f1", "ks"), or a constraint ("precision>=0.9", "recall.low>=0.8").
    cost_fp, cost_fn, amount
        Choose the cut-off of least cost. Each row's cost is multiplied by its `amount`.
    confidence, interval, resamples, seed
        The level of the intervals, or None for none. `interval="bootstrap"` draws `resamples` resamples.
    lang
        "en" or "zh".
    encoding, sheet, label_case, scheduler
        For files: their encoding, the sheet of a workbook, "fold" or "keep" for labels that differ only by case,
        and the address of a Dask scheduler whose workers read them.

    Examples
    --------
    >>> result = evaluate([0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
    >>> result["roc_auc"].value
    0.75
    """
    arguments = {name: value for name, value in locals().items() if not _is_default(name, value)}
    with python_messages():
        return run(arguments, python_call("evaluate", arguments, data is not None))


def _is_default(name: str, value: Any) -> bool:
    default = evaluate.__kwdefaults__.get(name)  # type: ignore[union-attr]
    return value is default or (type(value) is type(default) and value == default)


def run(arguments: dict[str, Any], command: str, progress: Progress | None = None) -> Evaluation:
    """`arguments` are those of `evaluate`, and optionally `also` for the metrics that checks will ask for."""
    with _study(dict(arguments), progress) as (study, inputs):
        study.command = command
        return Evaluation(analyse(study), study.options.lang, inputs)


@contextlib.contextmanager
def _study(arguments: dict[str, Any], progress: Progress | None = None) -> Iterator[tuple[Study, list[Path]]]:
    """The tallied rows and the files that they came from. On a cluster, the tallies live as long as the context."""
    data, scheduler = arguments.pop("data", None), arguments.pop("scheduler", None)
    given = Arguments(*(arguments.pop(name, None) for name in Arguments._fields))
    reading = FileOptions(*(arguments.pop(name, None) for name in FileOptions._fields))
    options = Options(**arguments)
    is_dask = type(data).__module__.startswith("dask")
    if data is None or not is_location(data):
        for name, value in (*reading._asdict().items(), ("scheduler", None if is_dask else scheduler)):
            if value is not None:
                raise OptionError(f"{name}= is for files, but data= is not a path. Leave it out.")
        files = None
    else:
        options = folded(options) if reading.label_case == "fold" else options
        files = open_files(data, given, reading, options)
    if is_dask or scheduler is not None:
        from tallymark.api.cluster import study_on_cluster

        with study_on_cluster(files or data, given, options, scheduler) as study:
            yield study, files.paths if files else []
    elif files is not None:
        yield study_of_files(files, options, progress), files.paths
    else:
        selection, get, notes = select_in_memory(given, data)
        rows, shape = read_rows(selection, get and (lambda key, name: get(name)))
        study = study_in_memory(clean(rows, shape.titles, options.missing), shape, options)
        study.notes = notes
        yield study, []


class Threshold(float):
    """A chosen cut-off: the number itself, with the fields of its `Cutoff` record (`flagged`, `cost`, `rule`)."""

    record: Cutoff

    def __getattr__(self, name: str) -> Any:
        if name not in (field.name for field in dataclasses.fields(Cutoff)):
            raise AttributeError(f"A threshold has no attribute {name!r}.")
        return getattr(self.record, name)


def choose_cutoff(truth: Any, score: Any, cutoff: float | str | Metric | None = None, **options: Any) -> Threshold:
    """The best threshold, as an observed score in the user's own units. Takes `evaluate`'s options.

    A row is flagged when its score is at least the threshold, or at most for `lower_is_positive=True`. If it is best
    to flag nothing, the threshold is infinite.

    >>> choose_cutoff([0, 0, 1, 1], [10, 60, 40, 90], cost_fp=1, cost_fn=5)
    40.0
    """
    with python_messages(), _study({"truth": truth, "score": score, "cutoff": cutoff, **options}) as (study, _):
        if study.options.rule is None or len(study.shape.models) > 1:
            raise OptionError("choose_cutoff takes one score, and a cutoff= rule or cost_fp= and cost_fn=.")
        model = Model(study, study.shape.models[0])
        record = dataclasses.replace(cutoff_of(model, {}), reason=None)
    threshold = Threshold(record.threshold)
    threshold.record = record
    return threshold
