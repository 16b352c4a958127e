"""Laws that hold for every metric, driven by the catalogue."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import assert_same, noisy_labels

from tallymark import metrics
from tallymark.catalogue import entries

RECORDS = {metric.function: metric for metric in reversed(entries()) if metric.function}
OF_ROWS = [name for name, metric in RECORDS.items() if metric.reads != "curve"]
WEIGHTED = [name for name in OF_ROWS if "sample_weight" in inspect.signature(getattr(metrics, name)).parameters]
SCALAR = [name for name in OF_ROWS if RECORDS[name].better]
ROWS = 60
OPTIONS = {
    "fbeta_score": {"beta": 2},
    "precision_at_recall": {"min_recall": 0.5},
    "recall_at_precision": {"min_precision": 0.6},
    "metric_at_thresholds": {"metric_func": metrics.f1_score},
    "top_k_accuracy_score": {"k": 1},
    "classification_report": {"output_dict": True},
}
CONTAINERS = {
    "list": np.ndarray.tolist,
    "read-only strided": lambda values: np.broadcast_to(values.repeat(2, axis=0)[::2], values.shape),
    "fortran big-endian": lambda values: np.asfortranarray(values, values.dtype.newbyteorder(">")),
    "object": lambda values: values.astype(object),
    "pandas": lambda values: pd.DataFrame(values).squeeze(),
    "nullable": lambda values: pd.DataFrame(values).convert_dtypes().squeeze(),
    "arrow-backed": lambda values: pd.DataFrame(values).convert_dtypes(dtype_backend="pyarrow").squeeze(),
    "categorical": lambda values: pd.DataFrame(values).astype("category").squeeze(),
    "polars": lambda values: pl.Series(values) if values.ndim == 1 else pl.DataFrame(values),
    "arrow": lambda values: (
        pa.chunked_array([values[:7], values[7:]]) if values.ndim == 1 else pl.DataFrame(values).to_arrow()
    ),
}


def inputs(name, noise=1.0):
    """Truth and predictions. With no `noise`, the predictions are nearly perfect."""
    random, tally = np.random.default_rng(0), RECORDS[name].reads
    if tally == "errors":
        truth = random.uniform(2, 9, ROWS)
        return truth, truth + noise * random.uniform(-1, 1.5, ROWS)
    truth = random.integers(0, 2, (ROWS, 4) if tally == "rows" else ROWS)
    if tally == "labels":
        return truth, noisy_labels(random, truth, 2, 1 - noise / 2)
    return truth, (0.01 + 0.98 * np.abs(truth - noise * random.random(truth.shape) ** 2)).round(2)


def call(name, truth, pred, **options):
    return getattr(metrics, name)(truth, pred, **OPTIONS.get(name, {}), **options)


def test_every_function_has_a_record():
    assert set(RECORDS) == set(metrics.__all__) - {"UndefinedMetricWarning"}
    for metric in entries():
        assert all(metric.title) and all(metric.meaning) and not metric.meaning[1].isascii(), metric.name


@pytest.mark.parametrize("name", OF_ROWS)
def test_row_order_does_not_matter(name):
    (truth, pred), order = inputs(name), np.random.default_rng(1).permutation(ROWS)
    assert_same(call(name, truth[order], pred[order]), call(name, truth, pred))


@pytest.mark.parametrize("name", RECORDS)
def test_container_does_not_matter_and_is_not_modified(name):
    truth, pred = inputs(name) if name != "auc" else (np.arange(ROWS), np.ones(ROWS))
    before = truth.copy(), pred.copy()
    expected = call(name, truth, pred)
    for kind, wrap in CONTAINERS.items():
        assert_same(call(name, wrap(truth), wrap(pred)), expected, where=kind)
    assert_same((truth, pred), before, rtol=0, atol=0)


@pytest.mark.parametrize("name", WEIGHTED)
def test_whole_weights_are_repeats_and_zero_is_deletion(name):
    (truth, pred), weight = inputs(name), np.random.default_rng(2).integers(0, 4, ROWS)
    repeated = call(name, truth.repeat(weight, axis=0), pred.repeat(weight, axis=0))
    assert_same(call(name, truth, pred, sample_weight=weight), repeated)


@pytest.mark.parametrize("name", [name for name in SCALAR if name in WEIGHTED])
@pytest.mark.parametrize("scale", [1e-200, 0.1, 1e200])
def test_scale_of_the_weights_does_not_matter(name, scale):
    (truth, pred), weight = inputs(name), np.random.default_rng(2).integers(1, 4, ROWS)
    assert_same(call(name, truth, pred, sample_weight=weight * scale), call(name, truth, pred, sample_weight=weight))


@pytest.mark.parametrize("name", SCALAR)
def test_range_and_direction_are_as_recorded(name):
    metric, good, poor = RECORDS[name], call(name, *inputs(name, 0.0)), call(name, *inputs(name))
    assert type(poor) is float
    assert all(metric.range[0] <= value <= metric.range[1] + 1e-12 for value in (good, poor))
    assert {"higher": good > poor, "lower": good < poor, "zero": abs(good) < abs(poor)}[metric.better]


@pytest.mark.parametrize("name", OF_ROWS)
def test_bad_input_is_refused(name):
    truth, pred = inputs(name)
    bad = [(truth[:-1], pred), (truth[:0], pred[:0])]
    for value in (np.nan, np.inf):
        for side in (0, 1):
            pair = [truth.astype(float), pred.astype(float)]
            pair[side][ROWS // 2] = value
            bad.append(pair)
    for pair in bad:
        with pytest.raises(ValueError):
            call(name, *pair)
    for weight in ([np.nan] * ROWS, [0] * ROWS, [1] * 3) if name in WEIGHTED else ():
        with pytest.raises(ValueError, match="sample_weight"):
            call(name, truth, pred, sample_weight=weight)
