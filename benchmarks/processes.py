"""Whole processes: the import, and the command beside the script that it replaces."""

import compileall
import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import tallymark
from benchmarks import inputs
from benchmarks.harness import against, check_equal, duration, header, row, wanted

ONE_CALL = "from {} import metrics; print(metrics.f1_score([0, 1, 1], [0, 1, 0]))"
SCRIPT = """
import sys
import pandas as pd
from sklearn import metrics
frame = pd.read_csv(sys.argv[1])
for name in ("accuracy_score", "precision_score", "recall_score", "f1_score", "confusion_matrix"):
    getattr(metrics, name)(frame.y_true, frame.y_pred)
metrics.average_precision_score(frame.y_true, frame.y_score)
print(metrics.roc_auc_score(frame.y_true, frame.y_score))
"""


@functools.cache
def _compile_bytecode():
    """As `pip install` does. An editable install leaves it to the first import, which may not be allowed to."""
    compileall.compile_dir(Path(tallymark.__file__).parent, quiet=1)


def fresh_process(words):
    """The wall time of Python with these arguments and an empty compile cache, and what it printed."""
    _compile_bytecode()
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, "TALLYMARK_KERNELS": "auto"}
        started = time.perf_counter()
        printed = subprocess.run([sys.executable, *words], stdout=subprocess.PIPE, check=True, env=environment).stdout
        return time.perf_counter() - started, printed


def write_predictions(folder, rows):
    path, (truth, score) = Path(folder) / "predictions.csv", inputs.scores(rows)
    pl.DataFrame({"y_true": truth, "y_pred": (score >= 0.5).astype(int), "y_score": score}).write_csv(path)
    return str(path)


def _best(words, runs):
    return min(fresh_process(words) for _ in range(runs))


def run():
    header("Work", "tallymark", "scikit-learn", "Ratio")
    if wanted(name := "Import and one small call"):
        (ours, value), (theirs, their_value) = (
            _best(["-c", ONE_CALL.format(package)], 5) for package in ("tallymark", "sklearn")
        )
        check_equal(float(value), float(their_value), name)
        row(name, duration(ours), duration(theirs), against(name, theirs / ours, 4))
    with tempfile.TemporaryDirectory() as folder:
        for rows, runs, target in ((1000, 5, 2), (10_000, 3, 2), (1_000_000, 3, 2), (10_000_000, 2, 8)):
            if not wanted(name := f"The command, {rows:,}-row CSV"):
                continue
            path = write_predictions(folder, rows)
            command = ["-m", "tallymark", path]
            auc = json.loads(fresh_process([*command, "--json"])[1])["models"]["y_score"]["roc_auc"]["value"]
            ours, (theirs, their_auc) = _best(command, runs)[0], _best(["-c", SCRIPT, path], runs)
            ours = min(ours, _best(command, runs)[0])  # Both before and after the peer, as for the functions.
            check_equal(auc, float(their_auc), name)
            row(name, duration(ours), duration(theirs), against(name, theirs / ours, target))
