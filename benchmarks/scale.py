"""Peak memory at 100M rows: streaming a Parquet file, and the client of a Dask cluster."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from distributed import LocalCluster

from benchmarks import inputs
from benchmarks.harness import against, check_equal, duration, header, row, wanted

ROWS, PIECE = 100_000_000, 10_000_000
CASES = [
    ("100M labels", ["--pred", "label"], 600),
    ("100M labels, two models", ["--pred", "label", "--pred", "other_label"], 600),
    ("100M distinct scores", ["--score", "score"], 2500),
    ("100M distinct scores, two models", ["--score", "score", "--score", "other"], 4000),
]
# The high-water mark of this process alone: rusage would start from that of its parent.
MEASURED = """
import re, sys
from tallymark.cli import run_command
run_command(sys.argv[1:])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
"""


def _write(path, rows):
    truth, score = inputs.scores(PIECE)
    other = (score + np.random.default_rng(1).random(PIECE)) / 2
    labels = {"label": (score >= 0.5).astype(int), "other_label": (other >= 0.5).astype(int)}
    piece, scores = pl.LazyFrame({"y": truth, "score": score, "other": other} | labels), pl.col("score", "other")
    pl.concat(piece.with_columns(scores * (1 - at * 1e-7)) for at in range(rows // PIECE)).sink_parquet(path)


def _measure(name, path, rows, words, most_megabytes):
    started = time.perf_counter()
    command = [sys.executable, "-c", MEASURED, str(path), "--truth", "y", "--json", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, peak = time.perf_counter() - started, int(done.stderr.split()[-1]) * 1024 / 1e6
    row(name, duration(seconds), f"{seconds / rows * 1e9:.0f} ns", against(name, peak, most_megabytes, True, " MB"))
    result = json.loads(done.stdout)
    tests = [each["se"] for each in result["comparisons"] if each["metric"] in ("roc_auc", "average_precision")]
    return (*(each["value"] for model in result["models"].values() for each in model.values()), *tests)


def run():
    header("The command on Parquet", "Time", "Per row", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "predictions.parquet"
        _write(path, ROWS)
        for name, words, most_megabytes in CASES:
            if not wanted(name):
                continue
            alone = _measure(name, path, ROWS, words, most_megabytes)
            if "--score" in words:
                with LocalCluster(
                    n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
                ) as cluster:
                    words = [*words, "--scheduler", cluster.scheduler_address]
                    spread = _measure(f"{name}, client of two Dask workers", path, ROWS, words, 500)
                check_equal(spread, alone, "Dask against one machine")
