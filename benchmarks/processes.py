"""Whole processes: the import, and the command beside the script that it replaces."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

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


def _timed(words, runs, cold=False):
    """The best wall time, and what it printed. `cold` gives every run an empty compile cache."""
    times = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cold else {})
            started = time.perf_counter()
            printed = subprocess.run([sys.executable, *words], capture_output=True, check=True, env=environment).stdout
            times.append(time.perf_counter() - started)
    return min(times), printed


def run():
    header("Work", "tallymark", "scikit-learn", "Ratio")
    if wanted(name := "Import and one small call, no compile cache"):
        (ours, value), (theirs, their_value) = (
            _timed(["-c", ONE_CALL.format(package)], 5, True) for package in ("tallymark", "sklearn")
        )
        check_equal(float(value), float(their_value), name)
        row(name, duration(ours), duration(theirs), against(name, theirs / ours, 4))
    with tempfile.TemporaryDirectory() as folder:
        for rows, runs, target in ((1000, 5, 1), (10_000, 3, 1), (1_000_000, 3, 2), (10_000_000, 2, 8)):
            if not wanted(name := f"The command, {rows:,}-row CSV"):
                continue
            path, (truth, score) = Path(folder) / "predictions.csv", inputs.scores(rows)
            pl.DataFrame({"y_true": truth, "y_pred": (score >= 0.5).astype(int), "y_score": score}).write_csv(path)
            command = ["-m", "tallymark", str(path)]
            auc = json.loads(_timed([*command, "--json"], 1)[1])["models"]["y_score"]["roc_auc"]["value"]
            ours, (theirs, their_auc) = _timed(command, runs)[0], _timed(["-c", SCRIPT, str(path)], runs)
            ours = min(ours, _timed(command, runs)[0])  # Both before and after the peer, as for the functions.
            check_equal(auc, float(their_auc), name)
            row(name, duration(ours), duration(theirs), against(name, theirs / ours, target))
            if rows == 1000:
                first = _timed(command, 1, cold=True)[0]
                row(f"{name}, first run", duration(first), duration(theirs), against("first run", theirs / first, 0.2))
