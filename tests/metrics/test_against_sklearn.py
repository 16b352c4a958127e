"""The same value, type and warnings as live scikit-learn, across options, dtypes, ties, weights and sizes."""

import inspect
import zlib

import numpy as np
import pytest
import sklearn.metrics
from metrics.cases import CALLS
from support import assert_same, outcome

from tallymark import metrics
from tallymark.inputs import numbers
from tallymark.inputs.column import SHORT_TEXT
from tallymark.kernels import counting, lanes, threads
from tallymark.tallies import losses, ordering, score_rows, scores

LIMITS = sorted(
    {
        lanes.LANES,
        numbers.FEW,
        losses.LONG_COLUMN,
        ordering.WORTH_CHECKING,
        SHORT_TEXT,
        counting.BETWEEN_CHECKS,
        threads.CHUNK,
        ordering.WORTH_PACKING,
        scores.SPAN,
        losses.NUMPY_BLOCK,
    }
    | {ordering.WORTH_THREADS, score_rows.WORTH_COUNTING, threads.BLOCK, 2 * threads.BLOCK}
)
# One of each route through the engine.
ROUTES = (
    "f1_score confusion_matrix roc_auc_score roc_curve average_precision_score log_loss r2_score median_absolute_error"
)


def call(module, name, args, options):
    args = [getattr(module, arg) if isinstance(arg, str) else arg for arg in args]
    return outcome(getattr(module, name), *args, **options)


def compare(name, rows, seed, rtol=1e-12):
    args, options = CALLS[name](name, np.random.default_rng([zlib.crc32(name.encode()), rows, seed]), rows)
    (ours, our_warnings), (theirs, their_warnings) = (
        call(module, name, args, options) for module in (metrics, sklearn.metrics)
    )
    where = f"{name}, {rows} rows, seed {seed}, {options}"
    if isinstance(theirs, Exception):
        kind = next(kind for kind in (ValueError, TypeError, NotImplementedError) if isinstance(theirs, kind))
        assert isinstance(ours, kind), where
        return
    assert not isinstance(ours, Exception), (where, ours)
    # A count that scikit-learn finds by subtraction carries the rounding of the total.
    total = rows if "matrix" in name or name == "zero_one_loss" else 1
    assert_same(ours, theirs, rtol, rtol / 100 * total if rtol == 1e-12 else rtol * total, where)
    assert our_warnings == their_warnings, where
    assert isinstance(ours, float) if isinstance(theirs, float) else type(ours) is type(theirs), where


def test_covers_all_52_with_their_signatures():
    homes = {f"sklearn.metrics._{family}" for family in ("classification", "ranking", "regression")}
    theirs = {name: f for name, f in inspect.getmembers(sklearn.metrics, inspect.isfunction) if f.__module__ in homes}
    assert set(theirs) == set(CALLS) and len(CALLS) == 52
    for name, function in theirs.items():
        assert getattr(metrics, name).__module__.startswith("tallymark")
        ours, expected = (
            [(p.name, p.kind, repr(p.default)) for p in inspect.signature(f).parameters.values()]
            for f in (getattr(metrics, name), function)
        )
        assert ours == expected, name


@pytest.mark.parametrize("name", CALLS)
def test_small_inputs(name, kernel_mode):
    for seed in range(8 if name == "metric_at_thresholds" else 14):
        for rows in (6, 41, 150):
            compare(name, rows, seed)


@pytest.mark.parametrize("name", CALLS)
def test_several_blocks(name, kernel_mode):
    if name != "metric_at_thresholds":
        compare(name, threads.BLOCK + 70_001, 0, rtol=1e-11)


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("name", ROUTES.split())
def test_both_sides_of_each_size_limit(name, limit):
    for rows in (limit - 1, limit + 1):
        compare(name, rows, 1, rtol=1e-11)
