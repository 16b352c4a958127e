"""What scikit-learn lacks, against brute force; and the warnings, forwarding and text containers."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.stats
import sklearn.calibration
import sklearn.exceptions
import sklearn.metrics
from support import assert_same, binary_scores, noisy_labels

from tallymark import metrics as m


def test_rates_of_the_negative_class():
    random = np.random.default_rng(0)
    truth = random.integers(0, 4, 300)
    pred = noisy_labels(random, truth, 4)
    tn, fp, fn, tp = sklearn.metrics.multilabel_confusion_matrix(truth, pred).reshape(-1, 4).T
    for function, part, rest in (
        (m.specificity_score, tn, fp),
        (m.npv_score, tn, fn),
        (m.fpr_score, fp, tn),
        (m.fnr_score, fn, tp),
    ):
        assert_same(function(truth, pred, average=None), part / (part + rest))
        assert_same(function(truth, pred, average="weighted"), float(np.average(part / (part + rest), weights=tp + fn)))
        assert_same(function(truth, pred, average="micro"), float(part.sum() / (part + rest).sum()))


@pytest.mark.parametrize("rows", [200, 90_000])
def test_ranking_additions(rows):
    truth, score = binary_scores(rows)
    score = score.round(2 if rows == 200 else 7)
    tn, fp, fn, tp, thresholds = sklearn.metrics.confusion_matrix_at_thresholds(truth, score)
    tpr, fpr, precision, flagged = tp / (tp + fn), fp / (fp + tn), tp / (tp + fp), (tp + fp) / rows
    assert_same(m.ks_score(truth, -score), float(scipy.stats.ks_2samp(score[truth == 1], score[truth == 0]).statistic))
    assert_same(m.gini_score(truth, score), 2 * sklearn.metrics.roc_auc_score(truth, score) - 1)
    assert_same(m.ks_curve(truth, score), (fpr, tpr, thresholds))
    assert_same([part[1:] for part in m.gain_curve(truth, score)], (flagged, tpr, thresholds))
    assert_same(m.lift_curve(truth, score), (flagged, precision / truth.mean(), thresholds))
    assert_same(m.precision_at_recall(truth, score, 0.8), float(precision[tpr >= 0.8].max()))
    assert_same(m.recall_at_precision(truth, score, 0.6), float(tpr[precision >= 0.6].max()))


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_calibration(strategy):
    truth, score = binary_scores(500)
    score = score.round(1)
    assert_same(
        m.calibration_curve(truth, score, n_bins=10, strategy=strategy),
        sklearn.calibration.calibration_curve(truth, score, n_bins=10, strategy=strategy),
    )
    curves = [m.calibration_curve(truth, score, strategy=strategy, sample_weight=w) for w in (None, np.full(500, 0.1))]
    assert_same(*curves)
    bins = np.searchsorted(np.linspace(0, 1, 11)[1:-1], score)
    assert_same(m.calibration_error(truth, score), float(np.abs(np.bincount(bins, truth - score)).sum() / 500))


def test_a_sweep_reads_the_rows_once(monkeypatch):
    monkeypatch.setattr("tallymark.metrics._thresholds._call_per_threshold", None)
    truth, score = binary_scores(20_000)
    values, thresholds = m.metric_at_thresholds(truth, score, m.matthews_corrcoef)
    assert values[7000] == pytest.approx(sklearn.metrics.matthews_corrcoef(truth, score >= thresholds[7000]))


TEXT = {
    "list": list,
    "unicode": np.array,
    "numpy strings": lambda words: np.array(words, np.dtypes.StringDType()),
    "pandas": pd.Series,
    "categorical": lambda words: pd.Categorical(words, ["unused", "猫", "b", "a"]),
    "polars": pl.Series,
    "polars categorical": lambda words: pl.Series(words, dtype=pl.Categorical),
    "polars enum": lambda words: pl.Series(words, dtype=pl.Enum(["猫", "b", "unused", "a"])),
    "arrow": lambda words: pa.chunked_array([words[:2], words[2:]]),
    "arrow dictionary": lambda words: pa.array(words).dictionary_encode(),
}


@pytest.mark.parametrize("kind", TEXT)
def test_text_containers(kind):
    truth, pred = ["b", "猫", "a", "b"] * 1100, ["b", "b", "a", "a"] * 1100
    expected = sklearn.metrics.classification_report(truth, pred, zero_division=0)
    assert m.classification_report(TEXT[kind](truth), TEXT[kind](pred), zero_division=0) == expected
    if "numpy" not in kind:
        with pytest.raises(ValueError, match=r"missing.*position 2"):
            m.accuracy_score(TEXT[kind](["a", "b", None]), ["a", "b", "b"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: m.accuracy_score([0, 1], [0, 0], sample_weight=[2, -1]), "negative"),
        (lambda: m.mean_absolute_percentage_error([0, 1], [1, 1]), "zeros"),
        (lambda: m.classification_report(["a", "b"], ["a", "b"], target_names=["b", "a"]), "another order"),
        (lambda: m.mean_absolute_error(pd.Series([1, 2]), pd.Series([2, 1], index=[1, 0])), "indexes"),
        (lambda: m.f1_score(pd.Series([0, 1]), [0, 1], sample_weight=pd.Series([1, 3], index=[1, 0])), "indexes"),
        (lambda: m.precision_score(["a", "b"], ["a", "a"], average="macro"), r"1 of 2 classes \('b'\)"),
    ],
)
def test_conventions_that_hide_a_fault_warn_at_the_callers_line(call, message):
    with pytest.warns(UserWarning, match=message) as caught:
        call()
    assert caught[0].filename == __file__


@pytest.mark.parametrize("category", [sklearn.exceptions.UndefinedMetricWarning, m.UndefinedMetricWarning])
def test_either_filter_silences_undefined_metrics(category):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", category)
        assert m.precision_score([1, 0], [0, 0]) == 0


def test_other_names_are_forwarded():
    assert m.make_scorer is sklearn.metrics.make_scorer and m.silhouette_score is sklearn.metrics.silhouette_score
    assert not hasattr(m, "no_such_metric")


def test_a_small_call_imports_only_numpy():
    code = "from tallymark import metrics; import sys; metrics.precision_score([1, 0], [0, 0]); print(*sys.modules)"
    modules = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "numpy" in modules and not modules & {"sklearn", "numba", "scipy", "pandas", "polars", "matplotlib"}
