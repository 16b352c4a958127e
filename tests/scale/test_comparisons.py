"""Every comparison is the same from memory, from files that stream, from a query and from Dask."""

import itertools
import os

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster
from support import assert_same

import tallymark
from tallymark.engine import collector
from tallymark.engine.drivers import dask as on_dask
from tallymark.engine.drivers import exchange, lazy, score_ranges
from tallymark.tallies import scores

pytestmark = pytest.mark.xdist_group("comparisons")
ROWS = 2400
CLASS_SCORES = {model: [f"{model}_{label}" for label in "xyz"] for model in ("old", "new")}
COMPARISONS = [
    {"truth": "y", "score": ["a", "b"]},
    {
        "truth": "y",
        "score": ["a", "b"],
        "weight": "w",
        "by": "g",
        "metrics": ["average_precision", "gini", "partial_auc@0.2"],
    },
    {"truth": "y", "score": ["a", "b", "c"], "lower_is_positive": "c", "baseline": "b"},
    {"truth": "y", "score": ["a", "b"], "count": "n", "where": "w<1.8"},
    {"truth": "y", "score": ["a", "b"], "reference": "g=p", "cutoff": "f1", "by": "w:q3"},
    {"truth": "y", "score": ["a", "b"], "find_slices": ["g", "w"], "cutoff": 0.4, "cost_fp": 1, "cost_fn": 4},
    {"truth": "k", "class_scores": CLASS_SCORES, "by": "g"},
    {"truth": "y", "pred": ["first", "second"], "weight": "w"},
    {"truth": "w", "pred": ["a", "b", "c"], "find_slices": "g"},
    {"value": ["a", "b", "c"], "by": "g"},
    {"value": ["first", "second"]},
]


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def nothing_is_small(monkeypatch):
    monkeypatch.setattr(collector, "SMALL_BYTES", 0)
    monkeypatch.setattr(collector, "WORTH_HOLDING_BYTES", 0)
    monkeypatch.setattr(score_ranges, "RANGE_ENTRIES", 900)
    monkeypatch.setattr(exchange, "WAYS", 2)
    monkeypatch.setattr(lazy, "BATCH_ROWS", 700)


def table(seed):
    """With ties, a stretch of one class, and a group in which the second model is poor."""
    random = np.random.default_rng(seed)
    y, g = (random.random(ROWS) < 0.3) * (np.arange(ROWS) >= 200), random.choice(list("pqr"), ROWS)
    a, b, c = (1 / (1 + np.exp(1 - gain * y - random.normal(size=ROWS))) for gain in (1.5, 2 * (g != "r"), -1))
    a[500:900] = 0.25
    columns = {"y": y * 1, "g": g, "a": a, "b": b.round(1 + seed % 3), "c": c.astype(np.float32)}
    columns |= {"w": random.uniform(0.5, 2, ROWS), "n": random.integers(1, 5, ROWS)}
    columns |= {"first": (a > 0.5) * 1, "second": (b > 0.5) * 1}
    classes = random.integers(0, 3, ROWS)
    for names in CLASS_SCORES.values():
        odds = np.exp(np.eye(3)[classes] + random.normal(size=(ROWS, 3)).round())
        columns |= dict(zip(names, (odds / odds.sum(1, keepdims=True)).T, strict=True))
    edges = sorted([0, 200, 200, *random.integers(0, ROWS, 2), ROWS])
    return pd.DataFrame(columns | {"k": np.array(list("xyz"))[classes]}), list(itertools.pairwise(edges))


def on_workers(frame, parts):
    return dd.from_map(lambda rows: frame.iloc[rows[0] : rows[1]], parts, meta=frame[:0])


def figures(given, data):
    return tallymark.evaluate(**given, data=data).to_dict() | {"assumptions": None}


def assert_close(found, expected):
    """The standard error of a calibration slope is taken one small step before the end of its fit."""
    assert_same(found, expected, rtol=2e-6, atol=1e-9)
    others = (
        [test for test in each["comparisons"] if "calibration" not in test["metric"]] for each in (found, expected)
    )
    assert_same(*others, rtol=1e-8, atol=1e-11)


@pytest.mark.parametrize("seed", range(len(COMPARISONS)))
def test_every_source_gives_the_same(client, seed, tmp_path, monkeypatch):
    (frame, parts), given = table(seed), COMPARISONS[seed]
    expected = figures(given, frame)
    assert all(test["low"] is not None for test in expected["comparisons"] if test["metric"] == expected["headline"])
    assert_close(figures(given, on_workers(frame, parts)), expected)
    for number, (start, stop) in enumerate(parts):
        frame[start:stop].to_parquet(tmp_path / f"{number}.parquet")
    monkeypatch.setattr(scores, "SPAN", 200)
    monkeypatch.setattr(scores, "SPANS", 1000)
    for data in (tmp_path, pl.from_pandas(frame).lazy(), duckdb.from_df(frame)):
        assert_close(figures(given, data), expected)


def test_a_worker_that_dies_before_rows_are_placed(client, monkeypatch):
    (frame, parts), placed, killed = table(20), on_dask.placed, []

    def after_a_death(rankings, asked):
        holder = next(iter(client.who_has([next(iter(rankings.values())).tally.ranges[0].bucket]).values()))[0]
        killed.append(client.run(os.getpid, workers=[holder])[holder])
        os.kill(killed[0], 9)
        return placed(rankings, asked)

    monkeypatch.setattr(on_dask, "placed", after_a_death)
    assert_same(
        figures(COMPARISONS[0], on_workers(frame, parts)), figures(COMPARISONS[0], frame), rtol=1e-8, atol=1e-11
    )
    assert len(killed) == 1


def test_the_exchange_has_no_task_for_each_pair(monkeypatch):
    monkeypatch.setattr(exchange, "WAYS", 8)
    posts = [exchange.job(dict)([(to, [(sender, to)]) for to in range(200)]) for sender in range(200)]
    delivered = exchange.job(list)(exchange.exchanged(posts, 200))
    assert len(dict(delivered.dask)) < 200 * 200 / 4
    assert delivered.compute(scheduler="sync") == [[(sender, to) for sender in range(200)] for to in range(200)]


@pytest.mark.parametrize("values", [(False, True), (0, 1), ("no", "yes"), ("007", "010")])
def test_a_dask_frame_of_objects_is_the_pandas_frame(values):
    cells = np.random.default_rng(0).choice(np.array(values, object), (3, 60))
    frame = pd.DataFrame({"y_true": cells[0].tolist(), "y_pred": cells[1].tolist(), "g": cells[2].tolist()})
    frame = frame.astype({"y_true": object, "g": object})
    frame.loc[50, ["y_true", "g"]] = frame.loc[3, "g"] = None
    given = {"missing": "drop", "by": "g"}
    assert_same(figures(given, dd.from_pandas(frame, 3)), figures(given, frame))


def test_a_query_is_asked_only_for_the_columns_in_use():
    frame = pl.from_pandas(table(0)[0])
    failing = pl.col("g").cast(pl.Int64).alias("unused")
    expected = figures(COMPARISONS[0], frame)
    assert_same(figures(COMPARISONS[0], frame.lazy().with_columns(failing)), expected)
    assert_same(figures(COMPARISONS[0], duckdb.from_arrow(frame.to_arrow()).project("*, g::int as unused")), expected)
    assert_same(
        figures(COMPARISONS[0] | {"truth": frame["y"].to_numpy()}, frame.lazy().with_columns(failing)), expected
    )


def test_a_query_whose_rows_change_is_refused(monkeypatch):
    frame, sizes = pl.from_pandas(table(0)[0]), iter([2400, 2000])
    monkeypatch.setattr(lazy.LazyTable, "frames", lambda self, names: [frame.head(next(sizes))])
    with pytest.raises(tallymark.InputError, match="2,400 rows, and 2,000"):
        tallymark.evaluate("y", score=["a", "b"], data=frame.lazy())
