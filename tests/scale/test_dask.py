"""A cluster of worker processes on loopback gives the one-call result."""

import os
import socket
import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from support import assert_same, binary_scores, noisy_labels

import tallymark
from tallymark.engine.drivers import score_ranges as ranges

pytestmark = pytest.mark.xdist_group("dask")
ROWS = 3000


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "processes": True,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(autouse=True)
def many_ranges(monkeypatch):
    monkeypatch.setattr(ranges, "RANGE_ENTRIES", 700)


@pytest.fixture(scope="module")
def frame():
    (truth, first, second), random = binary_scores(ROWS, models=2), np.random.default_rng(1)
    truth[:300], first[300:900] = 0, 0.25  # a partition of one class, and one all tied
    classes, level = random.integers(0, 5, ROWS), random.normal(50, 9, ROWS)
    columns = {
        "y": truth,
        "a": first,
        "b": second.round(2),
        "w": random.uniform(0.5, 2, ROWS),
        "g": random.choice(list("xyz"), ROWS),
    }
    columns |= {name: np.array(list("abcde"))[noisy_labels(random, classes, 5)] for name in ("c", "c1", "c2")}
    return pd.DataFrame(columns | {name: level + random.normal(size=ROWS) for name in ("r", "r1", "r2")})


def partitioned(frame):
    return dd.from_map(
        lambda rows: frame.iloc[rows[0] : rows[1]],
        [(0, 300), (300, 300), (300, 900), (900, 2000), (2000, ROWS)],
        meta=frame[:0],
    )


@pytest.mark.parametrize(
    "given",
    [
        {"truth": "y", "score": "a", "thresholds": [0.1, 0.25, 0.9]},
        {"truth": "y", "score": "b", "weight": "w", "by": "g", "lower_is_positive": True},
        {"truth": "y", "score": "a", "cutoff": 0.3, "cost_fp": 1, "cost_fn": 3, "amount": "w"},
        {"truth": "c", "pred": ["c1", "c2"], "by": "g"},
        {"truth": "r", "pred": ["r1", "r2"], "weight": "w", "by": "g"},
        {"truth": ["r", "r1"], "pred": ["w", "r2"]},
        {"truth": "y", "score": "a", "count": "y", "where": "w<1.5"},
    ],
)
def test_equal_to_one_machine(client, frame, given):
    assert_same(
        *(tallymark.evaluate(**given, data=data).to_dict() for data in (partitioned(frame), frame)),
        rtol=1e-10,
        atol=1e-12,
    )


def test_what_needs_all_rows_says_so(client, frame):
    given = {"truth": "y", "score": ["a", "b"], "cutoff": "f1"}
    spread, local = (tallymark.evaluate(**given, data=data) for data in (partitioned(frame), frame))
    assert_same(*(each.to_dict()["models"]["a"]["roc_auc"] for each in (spread, local)), rtol=1e-10)
    tuned = spread["f1", "a"]
    assert tuned.value == local.cutoffs["a"].in_sample["f1"].value and np.isnan(tuned.low) and "machine" in tuned.reason
    assert spread.cutoffs["a"].threshold == local.cutoffs["a"].threshold and "one machine" in spread.cutoffs["a"].reason
    tests = {test.metric: test for test in spread.report.comparisons}
    assert tests["roc_auc"].reason is None and "one machine" in str(tests["f1"].reason)
    assert not spread.record_checks("f1>=0")
    clustered = tallymark.evaluate("y", score="a", cluster="g", data=partitioned(frame))["roc_auc"]
    assert clustered.value == local["roc_auc", "a"].value and "one machine" in clustered.reason


def test_files_that_workers_read(client, frame, tmp_path):
    for at in range(3):
        part = frame.iloc[1000 * at : 1000 * (at + 1)]
        (part.round(0).astype({"r": int}) if at == 0 else part).to_csv(tmp_path / f"{at}.csv", index=False)
    given = {"truth": "r", "pred": "r1", "data": tmp_path, "by": "g"}
    spread = tallymark.evaluate(**given, scheduler=client.scheduler.address)
    assert_same(spread.to_dict(), tallymark.evaluate(**given).to_dict(), rtol=1e-10, atol=1e-12)
    (tmp_path / "2.csv").write_text(frame[:5].assign(r=["1.5", "2.5", "", "3.5", "4.5"]).to_csv(index=False))
    with pytest.raises(ValueError, match=r"line 4 of .*2\.csv"):
        tallymark.evaluate(**given, scheduler=client.scheduler.address)


def test_a_worker_that_dies_mid_run(client, frame, monkeypatch):
    """It is killed once it holds sorted ranges, which must then be rebuilt from the partitions."""
    scan, killed = ranges.RangedScores.scan, []

    def scan_after_a_death(self, visit):
        if not killed:
            holder = next(iter(client.who_has([self.ranges[0][0]]).values()))[0]
            killed.append(client.run(os.getpid, workers=[holder])[holder])
            os.kill(killed[0], 9)
        return scan(self, visit)

    monkeypatch.setattr(ranges.RangedScores, "scan", scan_after_a_death)
    assert_same(
        *(tallymark.evaluate("y", score="a", data=data).to_dict() for data in (partitioned(frame), frame)), rtol=1e-10
    )
    assert killed


@pytest.mark.parametrize(("scheme", "cause"), [("tcp", "No Dask scheduler"), ("tls", "certificates")])
def test_an_unreachable_scheduler(tmp_path, scheme, cause):
    (path := tmp_path / "p.csv").write_text("y_true,y_pred\n0,0\n1,1\n")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # Held, and never listening.
        address = f"{scheme}://127.0.0.1:{unused.getsockname()[1]}"
        run = subprocess.run(
            [sys.executable, "-m", "tallymark", path, "--scheduler", address], capture_output=True, text=True
        )
    assert run.returncode == 2
    assert run.stderr.count("\n") == 1 and cause in run.stderr


def test_a_worker_without_tallymark(tmp_path):
    (path := tmp_path / "p.csv").write_text("y_true,y_pred\n0,0\n1,1\n")
    (tmp_path / "tallymark.py").write_text("raise ImportError")
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--no-nanny"]
        worker = subprocess.Popen(
            [*command, "--no-dashboard", "--host", "127.0.0.1"], env=os.environ | {"PYTHONPATH": str(tmp_path)}
        )
        try:
            with pytest.raises(tallymark.InputError, match="lacks tallymark"):
                tallymark.evaluate(data=path, scheduler=cluster.scheduler_address)
        finally:
            worker.kill()
            worker.wait()
