"""First calls, as most users meet them: a fresh process, an empty compile cache, scikit-learn already imported."""

import json
import pickle
import statistics
import tempfile
from pathlib import Path

import polars as pl
import sklearn.metrics

from benchmarks import inputs
from benchmarks.harness import against, check_equal, duration, header, row, wanted
from benchmarks.processes import fresh_process, write_predictions

FIRST_CALLS = """
import importlib, pickle, sys, time, warnings
import sklearn.metrics
warnings.simplefilter("ignore")
metrics = importlib.import_module(sys.argv[1] + ".metrics")
with open(sys.argv[2], "rb") as file:
    calls = [
        (getattr(metrics, name), [getattr(metrics, arg) if isinstance(arg, str) else arg for arg in args], options)
        for name, args, options in pickle.load(file)
    ]

def seconds_and_results():
    started = time.perf_counter()
    results = [function(*args, **options) for function, args, options in calls]
    return time.perf_counter() - started, results
"""
ONCE = FIRST_CALLS + "pickle.dump(seconds_and_results(), sys.stdout.buffer)"
ONCE_AND_WARM = (
    FIRST_CALLS
    + """
first = seconds_and_results()[0]
if sys.argv[1] == "tallymark":
    importlib.import_module("tallymark.kernels.compiling").set_mode("compile")
    seconds_and_results()
deadline, later = time.perf_counter() + 1, []
while time.perf_counter() < deadline:
    later.append(seconds_and_results()[0])
print(first, min(later))
"""
)
LEFT_ALONE = (
    FIRST_CALLS
    + """
def best_within(seconds):
    deadline, best = time.perf_counter() + seconds, float("inf")
    while time.perf_counter() < deadline:
        best = min(best, seconds_and_results()[0])
    return best

best_within(10)
left_alone = best_within(0.5)
from tallymark.kernels import compiling
compiling.set_mode("compile")
seconds_and_results()
print(left_alone, best_within(0.5))
"""
)
IMPORTS = """
import time
started = time.perf_counter()
import numpy
between = time.perf_counter()
import tallymark.metrics
print(between - started, time.perf_counter() - between)
"""
FLOOR = "import sys, numpy, polars; numpy.sort(polars.read_csv(sys.argv[1])['y_score'].to_numpy())"


def eight_calls(rows):
    labels, scores = inputs.labels(rows), inputs.scores(rows)
    return [
        *((name, labels, {}) for name in ("accuracy_score", "f1_score", "confusion_matrix", "classification_report")),
        *((name, scores, {}) for name in ("roc_auc_score", "average_precision_score", "log_loss")),
        ("mean_squared_error", inputs.values(rows), {}),
    ]


def _saved(calls, folder):
    path = Path(folder) / "calls.pickle"
    path.write_bytes(pickle.dumps(calls))
    return str(path)


def _first_call_times(name, calls, folder, runs):
    """Our median time and scikit-learn's, from processes that alternate."""
    path, times, results = _saved(calls, folder), {"tallymark": [], "sklearn": []}, {}
    for _ in range(runs):
        for package, own in times.items():
            seconds, results[package] = pickle.loads(fresh_process(["-c", ONCE, package, path])[1])
            own.append(seconds)
    check_equal(tuple(results["tallymark"]), tuple(results["sklearn"]), name)
    return [statistics.median(own) for own in times.values()]


def run():
    with tempfile.TemporaryDirectory() as folder:
        for section in (_headline, _eight, _import, _command, _left_alone, _each_function):
            section(folder)
            print()


def _headline(folder):
    """The table of the README."""
    many = 10_000_000
    works = {
        "Eight usual calls, 10,000 rows": lambda: eight_calls(10_000),
        "Eight usual calls, 1M rows": lambda: eight_calls(1_000_000),
        "F1, 10M rows": lambda: [("f1_score", inputs.labels(many), {})],
        "ROC AUC, 10M rows": lambda: [("roc_auc_score", inputs.scores(many), {})],
        "MSE, 10M rows": lambda: [("mean_squared_error", inputs.values(many), {})],
    }
    header("Headline", "First call", "Warm")
    for name, calls in works.items():
        if wanted(f"Headline: {name}"):
            path, ratios = _saved(calls(), folder), []
            for _ in range(3):
                ours, theirs = (
                    map(float, fresh_process(["-c", ONCE_AND_WARM, package, path])[1].split())
                    for package in ("tallymark", "sklearn")
                )
                ratios.append([their / our for our, their in zip(ours, theirs, strict=True)])
            row(name, *(f"{statistics.median(column):.3g}x" for column in zip(*ratios, strict=True)))


def _eight(folder):
    header("Work", "tallymark", "scikit-learn", "Ratio")
    for rows in (1000, 10_000, 100_000, 1_000_000, 5_000_000):
        if wanted(name := f"The eight calls, {rows:,} rows"):
            ours, theirs = _first_call_times(name, eight_calls(rows), folder, 5 if rows < 1_000_000 else 3)
            row(name, duration(ours), duration(theirs), against(name, theirs / ours, 10))


def _each_function(folder):
    header("First call", "tallymark", "scikit-learn", "Ratio")
    for rows in (3000, 200_000):
        ratios = []
        for function in sorted(name for name in inputs.FUNCTIONS if hasattr(sklearn.metrics, name)):
            if wanted(name := f"{function}, {rows:,}"):
                calls = [(function, *inputs.typical_call(function, rows))]
                ours, theirs = _first_call_times(name, calls, folder, 1)
                if theirs < 2 * ours:  # One timing of a millisecond is not enough for a close race.
                    ours, theirs = _first_call_times(name, calls, folder, 5)
                ratios.append(theirs / ours)
                row(name, duration(ours), duration(theirs), against(f"first call of {name}", theirs / ours, 1))
        if ratios:
            row(f"Geometric mean of {len(ratios)}, {rows:,}", "-", "-", f"{statistics.geometric_mean(ratios):.3g}x")


def _import(folder):
    if wanted(name := "import tallymark.metrics, after NumPy"):
        runs = [map(float, fresh_process(["-c", IMPORTS])[1].split()) for _ in range(9)]
        numpy, ours = map(statistics.median, zip(*runs, strict=True))
        header("Work", "tallymark", "NumPy's own", "Share")
        row(name, duration(ours), duration(numpy), against(name, ours / numpy, 0.333, at_most=True, unit=""))


def _command(folder):
    header("Work", "tallymark", "Floor: import NumPy and Polars, read, sort", "Ours / floor")
    for rows in (1000, 10_000, 100_000, 1_000_000, 3_000_000, 10_000_000):
        if wanted(name := f"The command, {rows:,} rows"):
            path = write_predictions(folder, rows)
            pairs = [
                [fresh_process([*words, path])[0] for words in (["-m", "tallymark"], ["-c", FLOOR])] for _ in range(7)
            ]
            ours, floor = map(statistics.median, zip(*pairs, strict=True))
            auc = json.loads(fresh_process(["-m", "tallymark", path, "--json"])[1])["models"]["y_score"]["roc_auc"]
            check_equal(auc["value"], sklearn.metrics.roc_auc_score(*pl.read_csv(path)["y_true", "y_score"]), name)
            row(name, duration(ours), duration(floor), against(name, ours / floor, 1.7, at_most=True))


def _left_alone(folder):
    header("A loop of the eight calls", "After 10 s", "All compiled", "Ratio")
    for rows in (1000, 100_000, 5_000_000):
        if wanted(name := f"Left alone, {rows:,} rows"):
            printed = fresh_process(["-c", LEFT_ALONE, "tallymark", _saved(eight_calls(rows), folder)])[1]
            ours, compiled = map(float, printed.split())
            row(name, duration(ours), duration(compiled), against(name, ours / compiled, 1.3, at_most=True))
