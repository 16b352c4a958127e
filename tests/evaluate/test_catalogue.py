"""Laws over the whole catalogue: every metric that has a function is that function, wherever it is asked for."""

import dataclasses
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from support import assert_same, slices_of

import tallymark
from tallymark import metrics
from tallymark.catalogue import METRICS, Metric, entries, metric_named
from tallymark.catalogue.record import UNIT, CalibrationMetric, CountMetric, MeanMetric, RankMetric

ROWS = 150
OF_A_TRUTH = ["positive", "classes", "multilabel", "regression"]  # Values and queries have their own tests.
SCALARS = [entry for entry in entries() if isinstance(entry, Metric)]
SCALARS += map(metric_named, ["pinball", "ndcg", "top_k@1", "tweedie@3", "tweedie@-1", "macro_f2", "partial_auc@1"])
SCALARS = [metric for metric in SCALARS if not metric.needs and metric.better]  # The rest are in test_validation.
CASES = [(metric, situation) for metric in SCALARS for situation in metric.situations if situation in OF_A_TRUTH]


def columns(situation, dtype="f8", seed=0):
    """The truth, predicted labels or values, and scores."""
    random = np.random.default_rng(seed)
    if situation == "regression":
        truth = random.gamma(3, 2, ROWS)
        return truth.astype(dtype), (truth * random.lognormal(0, 0.3, ROWS)).astype(dtype), None
    if situation == "classes":
        truth = random.integers(0, 7, ROWS)
        odds = np.exp(2 * np.eye(7)[truth] + random.normal(size=(ROWS, 7)))
        scores = odds / odds.sum(1, keepdims=True)
        scores[0] = np.eye(7)[(truth[0] + 1) % 7]  # certain, and wrong
        return truth, scores.argmax(1), scores.astype(dtype)
    truth = (random.random((ROWS, 6) if situation == "multilabel" else ROWS) < 0.35) * 1
    scores = (1 / (1 + np.exp(1 - 2 * truth - random.normal(size=truth.shape)))).round(2)
    scores[0] = 1 - truth[0]
    return truth, (scores >= 0.5) * 1, scores.astype(dtype)


def arguments(situation, truth, pred, scores):
    return {"truth": truth, "pred": pred, "score" if situation == "positive" else "class_scores": scores}


def by_function(metric, situation, truth, pred, scores, weight):
    function, options = getattr(metrics, metric.function), dict(metric.arguments)
    if metric.reads == "probabilities" and situation == "multilabel":  # Each label is a problem of its own.
        return np.mean([function(*pair, sample_weight=weight) for pair in zip(truth.T, scores.T, strict=True)])
    if isinstance(metric, CalibrationMetric) and situation == "classes":  # It is about the predicted class.
        return function(truth == pred, scores.max(1), sample_weight=weight)
    options |= {"multi_class": "ovr"} if metric.function == "roc_auc_score" else {}
    options |= {} if metric.function == "max_error" else {"sample_weight": weight}
    return function(truth, pred if metric.reads in ("labels", "errors") else scores, **options)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("metric", "situation"), [case for case in CASES if case[0].function], ids=str)
def test_evaluate_equals_the_function(metric, situation):
    for dtype, container in (("f8", np.asarray), ("f4", np.asarray), ("f8", np.ndarray.tolist), ("f4", pd.DataFrame)):
        for weight in (None, np.random.default_rng(1).uniform(0.2, 3, ROWS)):
            given = columns(situation, dtype)
            wrapped = [None if values is None else container(values) for values in given]
            result = tallymark.evaluate(**arguments(situation, *wrapped), weight=weight, metrics=metric.name)
            assert_same(result[metric.name].value, float(by_function(metric, situation, *given, weight)), rtol=1e-10)


@pytest.mark.parametrize(("metric", "situation"), CASES, ids=str)
def test_every_metric_has_its_interval_test_slices_and_checks(metric, situation):
    truth, pred, scores = columns(situation)
    order = np.where(np.arange(ROWS) % 2, np.arange(ROWS), np.arange(ROWS)[::-1])  # Half of the rows get another's.
    pairs = [None if values is None else {"poor": values[order], "good": values} for values in (pred, scores)]
    by = np.arange(ROWS) < 100
    result = tallymark.evaluate(**arguments(situation, truth, *pairs), metrics=metric.name, by=by)
    estimate, (test,) = result[metric.name, "good"], result.report.comparisons
    alone = [None if values is None else values[by] for values in (truth, pred, scores)]
    in_slice = (
        tallymark.evaluate(**arguments(situation, *alone), metrics=metric.name).report.models[0].metrics[metric.name]
    )
    assert_same(
        *(dataclasses.astuple(each) for each in (slices_of(result)[1].models["good"][metric.name], in_slice)), 1e-9
    )
    assert result.record_checks(f"{metric.name}<=1e9")[0].value == estimate.value and metric.title[0] in str(result)
    if not metric.no_interval:
        assert metric.range[0] <= estimate.low <= estimate.value < estimate.high <= metric.range[1]
        assert test.low < test.difference < test.high and test.outcome != "worse"
    assert pickle.loads(pickle.dumps(metric)).title == metric.title


@pytest.mark.parametrize("situation", OF_A_TRUTH)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_frame_a_file_and_batches_give_the_same(situation, dtype, tmp_path):
    given = {
        role: values for role, values in arguments(situation, *columns(situation, dtype)).items() if values is not None
    }
    names = {
        role: role if values.ndim == 1 else [f"{role}_{at}" for at in range(values.shape[1])]
        for role, values in given.items()
    }
    frame = pl.concat(
        [pl.DataFrame(values, np.atleast_1d(names[role]).tolist()) for role, values in given.items()], how="horizontal"
    )
    frame.write_parquet(tmp_path / "rows.parquet")
    asked = list(dict.fromkeys(metric.name for metric, own in CASES if own == situation))
    expected = tallymark.evaluate(**names, data=frame, metrics=asked).to_dict()
    assert_same(tallymark.evaluate(**names, data=tmp_path / "rows.parquet", metrics=asked).to_dict(), expected)
    streamed = [name for name in asked if not metric_named(name).needs_rows]
    task = {"positive": "binary", "classes": "multiclass"}.get(situation, situation)
    halves = [tallymark.Accumulator(task, metrics=streamed, confidence=None) for _ in range(2)]
    for running, part in zip(halves, (frame[:60], frame[60:]), strict=True):
        running.update(**names, data=part)
    total = sum(pickle.loads(pickle.dumps(running)) for running in halves).result()
    (model,) = expected["models"].values()
    assert_same([total[name].value for name in streamed], [model[name]["value"] for name in streamed], 1e-10)


@pytest.mark.filterwarnings("ignore:No threshold reaches")
@pytest.mark.parametrize(("metric", "situation"), [case for case in CASES if case[1] == case[0].situations[0]], ids=str)
def test_the_scorer_speaks_the_same_vocabulary(metric, situation):
    truth, pred, scores = columns(situation)

    class Model(LinearRegression if situation == "regression" else LogisticRegression):
        classes_ = np.unique(truth)

        def predict(self, inputs):
            return pred

        def decision_function(self, inputs):
            return scores

        def predict_proba(self, inputs):
            return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores

    value = tallymark.evaluate(**arguments(situation, truth, pred, scores), metrics=metric.name)[metric.name].value
    name, expected = (
        (metric.name, value) if metric.better == "higher" else (f"neg_{metric.name}", -metric.distance(value))
    )
    assert tallymark.scorer(name)(Model(), None, truth) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("familiar", "ours"),
    [
        *[("auc", "roc_auc"), ("AUC", "roc_auc"), ("roc_auc_score", "roc_auc"), ("sensitivity", "recall")],
        *[("ppv", "precision"), ("f1_macro", "macro_f1"), ("f0.5_weighted", "weighted_f0.5"), ("fbeta@2", "f2")],
        *[
            ("fbeta@1", "f1"),
            ("top_k_accuracy@5.0", "top_k@5"),
            ("mean_absolute_error", "mae"),
            ("pinball@.90", "pinball@0.9"),
        ],
    ],
)
def test_familiar_names(familiar, ours):
    assert metric_named(familiar).name == ours


def test_results_use_our_names_and_answer_to_familiar_ones():
    truth, _, scores = columns("positive")
    result = tallymark.evaluate(
        truth, score=scores, metrics=["auc", "roc_auc", "partial_auc@0.1"], cutoff="sensitivity>=0.9"
    )
    assert (
        list(result.to_dict()["models"]["model"]) == ["roc_auc", "partial_auc@0.1"]
        and result["auc"] == result["roc_auc"]
    )
    assert result.record_checks("auc.low>=0.6", "partial_auc@0.1.high<=1")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("top_k@0", "whole number from 1"),
        ("top_k@1.5", "top_k@5"),
        ("partial_auc", "partial_auc@0.1"),
        ("pinball@x", "share from 0 to 1"),
        ("f1@2", "no parameter"),
        ("jacard", "jaccard"),
        ("roc_curve", "a table or a curve"),
        ("macro_npv", "no metric called"),
        ("jaccard", "macro_jaccard"),
        ("poisson", "does not apply"),
    ],
)
def test_a_wrong_name_gets_the_remedy(name, message):
    with pytest.raises(ValueError, match=message):
        tallymark.evaluate([0, 1, 2], [0, 1, 1], metrics=name)


@pytest.mark.parametrize(("name", "message"), [("poisson", "above 0"), ("msle", "above -1")])
def test_values_outside_a_metrics_domain_are_refused(name, message):
    with pytest.raises(ValueError, match=message):
        tallymark.evaluate([0.5, 1.5, 2.5], [1.0, -2.0, 2.0], metrics=name)


@pytest.mark.parametrize("kind", [CountMetric, MeanMetric, RankMetric])
def test_an_incomplete_record_is_refused(kind):
    with pytest.raises(TypeError, match="missing"):
        kind("new", None, "higher", UNIT, ("New", "新"), ("Something new.", "新指标。"))
    complete = next(metric for metric in METRICS.values() if type(metric) is kind)
    for change in ({"better": None}, {"title": ("New", "")}, {"undefined": "nowhere"}, {kind._arithmetic[0]: None}):
        with pytest.raises(TypeError, match="lacks"):
            dataclasses.replace(complete, **change)


@pytest.mark.parametrize(("metric", "situation"), CASES, ids=str)
def test_every_metric_is_a_mean_over_folds(metric, situation):
    truth, pred, scores = columns(situation)
    fold, by = np.arange(ROWS) % 2, np.arange(ROWS) < 100
    alone = [[None if values is None else values[fold == at] for values in (truth, pred, scores)] for at in (0, 1)]
    each = [tallymark.evaluate(**arguments(situation, *own), metrics=metric.name)[metric.name].value for own in alone]
    models = [None if own is None else {"a": own, "b": own[::-1], "c": np.roll(own, 1, 0)} for own in (pred, scores)]
    result = tallymark.evaluate(**arguments(situation, truth, *models), metrics=metric.name, fold=fold, by=by)
    estimate = result[metric.name, "a"]
    assert estimate.value == pytest.approx(np.mean(each)) and metric.title[0] in str(result)
    assert metric.no_interval or estimate.low <= estimate.value < estimate.high
