"""Every function and every option of `evaluate`, on inputs that nothing was tuned to. Ends with the worst ratios."""

import itertools
import math
import os

import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse
import sklearn.metrics as sk

import tallymark
from benchmarks import inputs
from benchmarks.harness import Timing, against, duration, header, ours_timed, race, race_header, row, timed, wanted

SIZES = (100, 10_000, 1_000_000, 10_000_000)
MOST_CELLS = 20_000_000
PYTHON_LOOP_ROWS = 10_000  # scikit-learn loops over the rows of these in Python, at about 30 µs each.
MACRO = {"average": "macro"}


def _each(change, args):
    return tuple(change(arg) for arg in args)


def _containers(args, with_lists):
    yield "pandas", _each(pd.Series, args), {}
    yield "Polars", _each(pl.Series, args), {}
    yield "strided", _each(lambda values: values.repeat(2)[::2], args), {}
    yield "weights", args, {"sample_weight": inputs.weights(len(args[0]))}
    yield "one thread", args, {}
    if with_lists:
        yield "lists", _each(np.ndarray.tolist, args), {}


def _label_inputs(rows, small):
    yield from _containers(inputs.labels(rows), small)
    yield "rare positives", inputs.labels(rows, rate=0.001), {}
    for dtype in ("?", "i1", "f8"):
        yield np.dtype(dtype).name, _each(lambda values, dtype=dtype: values.astype(dtype), inputs.labels(rows)), {}
    yield "1,000 classes", inputs.labels(rows, 1000), MACRO
    yield "1,000 classes, weights", inputs.labels(rows, 1000), MACRO | {"sample_weight": inputs.weights(rows)}
    yield "scattered ids", _each(lambda codes: codes * 10**12, inputs.labels(rows, 50)), MACRO
    if small:
        text = _each(inputs.words, inputs.labels(rows, 50))
        forms = {
            "unicode": lambda words: words.astype(str),
            "list": list,
            "categorical": pd.Categorical,
            "Polars": pl.Series,
        }
        yield from ((f"text, {name}", _each(form, text), MACRO) for name, form in forms.items())
    if rows * 200 <= MOST_CELLS * 10 and rows <= 100_000:
        truth, score = inputs.indicators(rows, 200)
        yield "200 labels", (truth, score > 0.8), MACRO
    if small:
        truth, score = inputs.indicators(rows, 10)
        yield "10 labels", (truth, score > 0.8), MACRO
        yield "sparse labels", _each(scipy.sparse.csr_array, (truth, score > 0.8)), MACRO


def _score_inputs(rows, small):
    truth, score = inputs.scores(rows)
    yield from _containers((truth, score), small)
    yield "rare positives", inputs.scores(rows, 0.001), {}
    for name, changed in {
        "heavy ties": score.round(1),
        "some ties": score.round(5),
        "half zeros": np.where(score < 0.5, 0, score),
        "narrow band": 0.5 + score * 1e-9,
        "float32": score.astype(np.float32),
    }.items():
        yield name, (truth, changed), {}
    yield "narrow band, weights", (truth, np.append(0.5 + score[1:] * 1e-9, 0)), {"sample_weight": inputs.weights(rows)}
    order = score.argsort()
    yield "sorted", (truth[order], score[order]), {}
    if small:
        yield "text truth", (inputs.words(truth), score), {"pos_label": "意图_0001"}
        yield "10 classes", inputs.class_scores(rows), {"multi_class": "ovr"}
        yield "10 classes, pairs", inputs.class_scores(rows), {"multi_class": "ovo"}
    if rows == 10_000:
        yield "1,000 classes", inputs.class_scores(rows, 1000), {"multi_class": "ovr"}
        yield "200 labels", inputs.indicators(rows, 200), {}


def _error_inputs(rows, small):
    yield from _containers(inputs.values(rows), small)
    for dtype in ("f4", "i8"):
        yield (
            np.dtype(dtype).name,
            _each(lambda values, dtype=dtype: (values + 1).astype(dtype), inputs.values(rows)),
            {},
        )
    for outputs in (3, 200):
        if rows * outputs <= MOST_CELLS:
            yield f"{outputs} outputs", inputs.values(rows, outputs), {}
            yield f"{outputs} outputs, frames", _each(pd.DataFrame, inputs.values(rows, outputs)), {}
            yield f"{outputs} outputs, weights", inputs.values(rows, outputs), {"sample_weight": inputs.weights(rows)}


# The functions that stand for each route through the engine.
FAMILIES = {
    _label_inputs: "f1_score accuracy_score confusion_matrix",
    _score_inputs: "roc_auc_score average_precision_score roc_curve log_loss",
    _error_inputs: "mean_squared_error r2_score median_absolute_error mean_squared_log_error",
}


def _fitted(function, args, options):
    """The options that this function takes, or None if it does not take such input."""
    taken = {
        name: value for name, value in options.items() if name in getattr(tallymark.metrics, function).__kwdefaults__
    }
    tables = [np.ndim(arg) > 1 if not isinstance(arg, list) else False for arg in args]
    unfit = (function in ("confusion_matrix", "roc_curve") and tables[1]) or (function == "log_loss" and tables[0])
    return None if unfit or (options.get("multi_class") == "ovo" and "multi_class" not in taken) else taken


def _functions(rows):
    for function in inputs.FUNCTIONS:
        loops = inputs.FUNCTIONS[function].reads == "rows" and function != "coverage_error"
        if wanted(name := f"{function}, {rows:,}") and not (loops and rows > PYTHON_LOOP_ROWS):
            yield race(name, function, *inputs.typical_call(function, rows), budget=0.05)
    for make, functions in FAMILIES.items():
        for kind, args, options in make(rows, rows <= 1_000_000):
            os.environ["TALLYMARK_THREADS"] = "1" if kind == "one thread" else ""
            # At 10M rows scikit-learn takes seconds a call, so the first two functions stand for the family.
            for function in functions.split()[: 2 if rows == SIZES[-1] else None]:
                if (fitted := _fitted(function, args, options)) is not None:
                    tolerance = 1e-4 if kind == "float32" else 1e-9
                    yield race(
                        f"{function}, {rows:,}, {kind}", function, args, fitted, budget=0.05, tolerance=tolerance
                    )


def _by_hand(truth, given, weight):
    """What users call today for the point values alone: no intervals, tests, slices or cut-offs."""
    for score in given.get("score", {}).values():
        for metric in (sk.roc_auc_score, sk.average_precision_score, sk.log_loss, sk.brier_score_loss):
            metric(truth, score, sample_weight=weight)
        sk.classification_report(truth, score >= 0.5, sample_weight=weight)
        sk.confusion_matrix(truth, score >= 0.5, sample_weight=weight)
    for table in given.get("class_scores", {}).values():
        sk.roc_auc_score(truth, table, multi_class="ovr")
        sk.average_precision_score(truth, table)
        sk.classification_report(truth, table.argmax(1) if truth.ndim == 1 else table >= 0.5)
    for pred in given.get("pred", {}).values():
        of_values = (
            sk.mean_absolute_error,
            sk.mean_squared_error,
            sk.r2_score,
            sk.median_absolute_error,
            sk.mean_absolute_percentage_error,
            sk.explained_variance_score,
        )
        for metric in (
            of_values
            if truth.dtype.kind == "f"
            else (sk.classification_report, sk.confusion_matrix, sk.matthews_corrcoef)
        ):
            metric(truth, pred, sample_weight=weight)


def _evaluations(rows):
    (truth, score), weight, random = inputs.scores(rows), inputs.weights(rows), np.random.default_rng(5)
    scored = {"score": {"a": score}}
    yield "scores", truth, scored
    yield "two models", truth, {"score": {"a": score, "b": np.roll(score, 1)}}
    for name, option in {
        "no intervals": {"confidence": None},
        "weight": {"weight": weight},
        "by": {"by": random.integers(0, 10, rows)},
        "cluster": {"cluster": random.integers(0, rows // 10, rows)},
        "missing": {"weight": weight, "missing": "drop"},
        "lower_is_positive": {"lower_is_positive": True},
        "fixed cut-off": {"cutoff": 0.3},
        "best F1": {"cutoff": "f1"},
        "constraint": {"cutoff": "recall>=0.8"},
        "costs": {"cost_fp": 1, "cost_fn": 3, "amount": weight},
    }.items():
        yield name, truth, scored | option
    for name, (actual, pred) in {"10 classes": inputs.labels(rows, 10), "regression": inputs.values(rows)}.items():
        yield name, actual, {"pred": {"a": pred}}
        yield f"{name}, weight", actual, {"pred": {"a": pred}, "weight": weight}
    if rows < SIZES[-1]:
        actual, pred = _each(inputs.words, inputs.labels(rows, 50))
        yield "text", actual, {"pred": {"a": pred}}
        for name, (actual, table) in {
            "class_scores": inputs.class_scores(rows),
            "multilabel": inputs.indicators(rows),
        }.items():
            yield name, actual, {"class_scores": {"a": table / table.max()} if name == "multilabel" else {"a": table}}
        actual, pred = inputs.values(rows, 3)
        yield "3 outputs", actual, {"pred": {"a": pred}}


def _evaluate(rows):
    by_hand = {}
    for kind, truth, given in _evaluations(rows):
        if wanted(name := f"evaluate, {rows:,}, {kind}"):
            ours = ours_timed(lambda truth=truth, given=given: tallymark.evaluate(truth, **given), 0.05)[0]
            if (
                key := "scores" if given.get("score", {}).keys() == {"a"} and "weight" not in given else kind
            ) not in by_hand:
                by_hand[key] = timed(lambda t=truth, g=given: _by_hand(t, g, g.get("weight")), 0.05)[0]
            row(name, duration(ours), duration(by_hand[key]), against(name, by_hand[key] / ours, None), "-", "-")
            yield Timing(name, ours, by_hand[key], "", math.inf)


def run():
    race_header()
    timings = [timing for rows in SIZES for timing in itertools.chain(_functions(rows), _evaluate(rows)) if timing]
    raced = sorted(
        (timing for timing in timings if math.isfinite(timing.against_fastest)),
        key=lambda timing: timing.against_fastest,
    )
    print(f"\nThe worst of {len(raced)} rows:\n")
    header("Work", "tallymark", "Fastest peer", "Ratio")
    for place, timing in enumerate(raced):
        if place < 10 or timing.against_fastest < 2:
            peer = "scikit-learn" if timing.sklearn < timing.peer_time else timing.peer
            row(
                timing.name,
                duration(timing.ours),
                f"{peer} {duration(min(timing.sklearn, timing.peer_time))}",
                against(timing.name, timing.against_fastest, 2),
            )
