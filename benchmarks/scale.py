"""Peak memory at 100M rows: streaming a Parquet file, and the client of a Dask cluster."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from distributed import LocalCluster

from benchmarks import inputs
from benchmarks.harness import against, check_equal, duration, header, row, wanted

ROWS, PIECE = 100_000_000, 10_000_000
# The high-water mark of this process alone: rusage would start from that of its parent.
MEASURED = """
import re, sys
from tallymark.cli import run_command
run_command(sys.argv[1:])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
"""


def _write(path, rows):
    truth, score = inputs.scores(PIECE)
    piece = pl.LazyFrame({"y": truth, "label": (score >= 0.5).astype(int), "score": score})
    pl.concat(piece.with_columns(pl.col("score") * (1 - at * 1e-7)) for at in range(rows // PIECE)).sink_parquet(path)


def _measure(name, path, rows, words, most_megabytes):
    started = time.perf_counter()
    command = [sys.executable, "-c", MEASURED, str(path), "--truth", "y", "--json", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, peak = time.perf_counter() - started, int(done.stderr.split()[-1]) * 1024 / 1e6
    row(name, duration(seconds), f"{seconds / rows * 1e9:.0f} ns", against(name, peak, most_megabytes, True, " MB"))
    (model,) = json.loads(done.stdout)["models"].values()
    return tuple(model[metric][field] for metric in model for field in ("value", "se"))


def run():
    header("The command on Parquet", "Time", "Per row", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        paths, alone = {rows: Path(folder) / f"{rows}.parquet" for rows in (ROWS // 10, ROWS)}, None
        for rows, path in paths.items():
            _write(path, rows)
        if wanted(name := "100M labels"):
            _measure(name, paths[ROWS], ROWS, ["--pred", "label"], 600)
        if wanted(name := "100M distinct scores"):
            alone = _measure(name, paths[ROWS], ROWS, ["--score", "score"], 2500)
        if wanted("Dask"):
            with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
                for rows, path in paths.items():
                    name = f"{rows // 10**6}M distinct scores, client of two Dask workers"
                    spread = _measure(
                        name, path, rows, ["--score", "score", "--scheduler", cluster.scheduler_address], 500
                    )
            check_equal(spread, alone, "Dask against one machine")
