"""`evaluate` and `choose_cutoff`."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tallymark.analyses.cutoffs import cutoff_of
from tallymark.analyses.cutoffs.records import Cutoff
from tallymark.analyses.running import analyse
from tallymark.api.calls import python_call
from tallymark.api.evaluation import Evaluation, in_words
from tallymark.api.opening import FileOptions, Opened, tallied
from tallymark.api.options import OF_ANALYSES, options_from
from tallymark.catalogue import Metric
from tallymark.engine.options import Cutoffs
from tallymark.engine.selection import Arguments, Given, names_in
from tallymark.evidence.columns import LOSS_NAMES, RANK_NAMES
from tallymark.evidence.scores import refuse_misread_scores
from tallymark.inputs.aliases import ArrayLike
from tallymark.measuring.measurements import Measurements
from tallymark.messages.errors import OptionError, in_language
from tallymark.records import Label, TaskName
from tallymark.tasks.scoring_model import ScoringModel

if TYPE_CHECKING:
    from tallymark.engine.drivers.files import Progress


def evaluate(
    truth: Given = None,
    pred: Given = None,
    *,
    score: Given = None,
    class_scores: Given = None,
    data: ArrayLike = None,
    value: Given = None,
    id: Given = None,
    model_column: Given = None,
    baseline: str | os.PathLike[str] | None = None,
    fold: Given = None,
    query: Given = None,
    where: Given = None,
    reference: Given = None,
    unknown: Label | Sequence[Label] | None = None,
    task: TaskName | None = None,
    positive: Label | None = None,
    labels: Sequence[Label] | None = None,
    lower_is_positive: bool | str | Sequence[str] = False,
    lower_is_better: bool | None = None,
    score_kind: str | Mapping[str, str] | None = None,
    tags: str | None = None,
    weight: Given = None,
    count: Given = None,
    by: Given = None,
    find_slices: Given = None,
    cluster: Given = None,
    missing: str = "error",
    metrics: str | Metric | Sequence[str | Metric] | None = None,
    cutoff: Cutoffs = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    amount: Given = None,
    thresholds: float | Sequence[float] | None = None,
    bands: Sequence[float] | None = None,
    prevalence: float | None = None,
    confidence: float | None = 0.95,
    interval: str = "analytic",
    resamples: int = 1000,
    seed: int = 0,
    lang: str = "en",
    title: str | None = None,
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
        gives several models, and the first is the baseline. A name may be a pattern, such as "m_*".
    class_scores
        One score per class: a table in the order of `labels`, or columns named after the classes.
    data
        A path, glob, folder or list of paths; a pandas, Polars, PyArrow or Dask frame; or a dict of columns.
    value, lower_is_better
        Results that are already scored for each row, one column per model, in place of a truth and predictions.
    id
        The columns that say which rows are the same. Several files are joined on them, and each later file is a model.
    model_column
        In a long table, the column that names each row's model.
    baseline
        The model that the others are compared with, if not the first; or the path of a saved JSON result.
    fold
        The columns that give each out-of-fold prediction's fold. Every metric is then the mean over the folds.
    query
        Rank within each value of this column. The truth is then a relevance.
    where
        Conditions that rows must all meet, such as "age>=30", or a boolean for each row.
    reference
        Conditions that pick the development rows, such as "sample=train", or "none" to evaluate all rows.
    unknown
        Values of the truth that mean "not known yet". "" stands for an empty cell.
    task
        "binary", "multiclass", "multilabel" or "regression". By default it is inferred, and the result says how.
    positive, labels, lower_is_positive
        The positive class; the classes in order; the models (or True for all) whose low scores mean positive.
    score_kind
        "logit", "confidence" (in the predicted label), "raw" or "probability"; or a dict of these by model.
    tags
        The separator of several labels in a cell, such as "|". Lists need none.
    count
        How many rows each row stands for. Unlike a weight, it is sample size.
    weight, by, cluster
        A sampling weight per row; columns to slice by ("age:45,55", "date:month", "region*channel");
        groups of rows that are not independent.
    find_slices
        Columns in which to search for groups where the model is weak, or True for all that have no other role.
    missing
        "error", or "drop" to leave out incomplete rows for every model and report it.
    metrics
        Names, or metrics from `row_metric` and `count_metric`. The first is the headline, which the verdict is about.
    cutoff
        A number, a metric to maximise ("f1", "ks"), or a constraint ("precision>=0.9", "recall.low>=0.8").
        A dict gives one for each model.
    cost_fp, cost_fn, amount
        Choose the cut-off of least cost. Each row's cost is multiplied by its `amount`.
    thresholds
        Scores at which to give the rates and the net benefit, in the table `thresholds`.
    bands
        The edges of the score bands, in place of deciles.
    prevalence
        Also give precision, NPV and net benefit at this share of positives.
    confidence, interval, resamples, seed
        The level of the intervals, or None for none. `interval="bootstrap"` draws `resamples` resamples.
    lang, title
        "en" or "zh", and the title of reports.
    encoding, sheet, label_case, scheduler
        For files: their encoding, the sheet of a workbook, "fold" or "keep" for labels that differ only by case,
        and the address of a Dask scheduler whose workers read them.

    Examples
    --------
    >>> result = evaluate([0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
    >>> result["roc_auc"].value
    0.75
    """
    arguments = {name: value for name, value in locals().items() if not _is_default(value, _DEFAULTS.get(name))}
    with in_language(lang):
        return run(arguments, python_call("evaluate", arguments, data is not None))


_DEFAULTS = evaluate.__kwdefaults__ or {}


def _is_default(value: object, default: object) -> bool:
    return value is default or (type(value) is type(default) and value == default)


def run(
    arguments: Mapping[str, Any],
    command: str,
    progress: Progress | None = None,
    for_checks: tuple[Metric, ...] = (),
    with_rows: Callable[[Measurements], None] | None = None,
) -> Evaluation:
    """`arguments` are those of `evaluate`, and `for_checks` the metrics that checks will ask for.

    `with_rows` is called while the rows can still be read, as standard input can be only once.
    """
    changes = {"for_checks": for_checks, "numbers_rows": with_rows is not None} if for_checks or with_rows else None
    with _tallied("evaluate", dict(arguments), progress, changes) as (data, paths, is_own_copy):
        # Whoever names a few metrics of a small sample is probably in a loop, and may never look at the rest.
        asks_for_more = data.options.metrics is None or data.options.of_analyses or data.schema.having("by")
        report = analyse(data, command, is_own_copy and not (asks_for_more or data.schema.having("search")), with_rows)
        paths += (Path(data.saved_baseline),) if data.saved_baseline else ()
        return Evaluation(report, data.options.lang, paths, partial(_measured_again, arguments))


@contextlib.contextmanager
def _measured_again(arguments: Mapping[str, Any]) -> Iterator[Measurements]:
    """With each row's place, and nothing that the worst rows can do without."""
    fewer = {name: value for name, value in arguments.items() if name not in ("find_slices", *OF_ANALYSES)}
    with _tallied("evaluate", fewer, None, {"numbers_rows": True}) as (data, _, _):
        yield Measurements(data)


def _tallied(
    caller: str, arguments: dict[str, Any], progress: Progress | None = None, changes: Mapping[str, Any] | None = None
) -> contextlib.AbstractContextManager[Opened]:
    data = arguments.pop("data", None)
    given = Arguments(*[arguments.pop(name, None) for name in Arguments._fields])
    reading = FileOptions(*[arguments.pop(name, None) for name in FileOptions._fields])
    options = options_from(_with_directions(arguments, given), caller)
    return tallied(data, given, reading, dataclasses.replace(options, **changes) if changes else options, progress)


def _with_directions(arguments: dict[str, Any], given: Arguments) -> dict[str, Any]:
    """Settle what the names of columns say of which end is better."""
    values, scores = names_in(given.value), names_in(given.score)
    if arguments.get("lower_is_better") is None:
        arguments["lower_is_better"] = bool(values) and all(map(LOSS_NAMES.search, values))
    lower = arguments.get("lower_is_positive")
    if given.model_column is not None and scores and names_in(lower) == scores:  # Every model has that column.
        arguments["lower_is_positive"] = True
    if given.query is not None and not lower and scores and all(map(RANK_NAMES.fullmatch, scores)):
        arguments["lower_is_positive"] = True
    return arguments


class Threshold(float):
    """A chosen cut-off: the number itself, with the fields of its `Cutoff` record (`flagged`, `cost`, `rule`)."""

    record: Cutoff

    def __getattr__(self, name: str) -> Any:
        if name not in (field.name for field in dataclasses.fields(Cutoff)):
            raise AttributeError(f"A threshold has no attribute {name!r}.")
        return getattr(self.record, name)


def choose_cutoff(truth: Given, score: Given, cutoff: float | str | Metric | None = None, **options: Any) -> Threshold:
    """The best threshold, as an observed score in the user's own units. Takes `evaluate`'s options.

    A row is flagged when its score is at least the threshold, or at most for `lower_is_positive=True`. If it is best
    to flag nothing, the threshold is infinite.

    >>> choose_cutoff([0, 0, 1, 1], [10, 60, 40, 90], cost_fp=1, cost_fn=5)
    40.0
    """
    arguments = {"truth": truth, "score": score, "cutoff": cutoff, **options}
    with in_language(options.get("lang")), _tallied("choose_cutoff", arguments) as (data, _, _):
        if data.options.rule is None or len(data.schema.models) > 1:
            raise OptionError(
                "choose_cutoff takes one score, and a cutoff= rule or cost_fp= and cost_fn=.",
                "choose_cutoff 需要一列分数，以及 cutoff= 规则或 cost_fp= 和 cost_fn=。",
            )
        refuse_misread_scores(data)
        record = dataclasses.replace(cutoff_of(ScoringModel(data, data.schema.models[0]), {}), reason=None)
    threshold = Threshold(record.threshold)
    threshold.record = in_words(record, data.options.lang)
    return threshold
