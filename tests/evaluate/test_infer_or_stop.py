"""What is inferred and said, and what stops with the option that settles it."""

import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import slices_of

import tallymark
from tallymark.engine import limits

COUNTS = list(range(30))
PAIR, SCORES = ["bad", "good", "bad"], [0.9, 0.2, 0.4]


@pytest.mark.parametrize(
    ("truth", "pred", "task", "headline", "positive"),
    [
        ([0, 1, 1], [0, 1, 0], "binary", "f1", 1),
        ([-1, 1, 1], [0.2, 0.9, 0.4], "binary", "roc_auc", 1),
        ([True, False], [True, True], "binary", "f1", True),
        (PAIR, PAIR, "binary", "macro_f1", None),
        ([1, 2, 1], [1, 2, 2], "binary", "macro_f1", None),
        (list("abc"), list("abb"), "multiclass", "macro_f1", None),
        ([1.0, 2.0, 3.0], [1, 2, 2], "multiclass", "macro_f1", None),
        ([1, 2, 3], [1, 2, 2.5], "regression", "mae", None),
        ([[0, 1], [1, 1]], [[0, 1], [0, 1]], "multilabel", "macro_f1", None),
        ([[0, 1], [1, 0]], [[0.2, 0.9], [0.6, 0.3]], "multilabel", "macro_f1", None),
        ([[0, 1.5], [1, 1]], [[0, 1], [0, 1]], "regression", "mae", None),
    ],
)
def test_inferred(truth, pred, task, headline, positive):
    result = tallymark.evaluate(truth, pred)
    assert (result.task, result.report.metrics[0].name, result.positive) == (task, headline, positive)
    assert any(task in assumption for assumption in result.assumptions)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["format"] == 1
    assert str(result).startswith(result.verdict[:20]) and not str(tallymark.evaluate(truth, pred, lang="zh")).isascii()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"truth": COUNTS, "pred": COUNTS}, "task="),
        ({"truth": PAIR, "score": SCORES}, "positive="),
        ({"truth": [1, 2, 1], "score": SCORES}, "positive="),
        ({"truth": PAIR, "score": SCORES, "positive": "Bad"}, "'bad', 'good'"),
        ({"truth": PAIR, "pred": PAIR, "metrics": "f1"}, "positive="),
        ({"truth": PAIR, "pred": [0, 1, 0]}, "no label in common"),
        ({"truth": list("abc"), "pred": list("xyz")}, "no label in common"),
        ({"truth": list("abc"), "score": SCORES}, "class_scores="),
        ({"truth": list("abc"), "pred": list("abc"), "labels": list("ab"), "task": "multiclass"}, "labels="),
        ({"truth": [0, 1, None], "score": SCORES}, "position 2.*missing='drop'"),
        ({"truth": [0, 1, 0], "score": [0.1, np.inf, 0.2], "missing": "drop"}, "inf at position 1"),
        ({"truth": [0, 1], "score": SCORES}, "2 rows but score has 3"),
        ({"truth": [0, 1] * 15, "pred": COUNTS}, "score="),
        ({"truth": [1, 2], "class_scores": np.eye(3)[:2]}, "labels="),
        ({"truth": [0, 1], "class_scores": [[5, 4], [0, 1]]}, "score_kind="),
        ({"truth": [0, 1], "class_scores": np.eye(2), "score": [0.9, 0.1]}, "Pass one"),
        ({"truth": COUNTS, "pred": COUNTS, "labels": COUNTS[:-1]}, "has 29"),
        ({"truth": [0, 1] * 10_000, "pred": [0, 1] * 10_000, "by": [f"id{n}" for n in range(20_000)]}, "10,000 slices"),
        ({"truth": [], "pred": []}, "no rows"),
        ({"truth": [0, 1, 0], "score": SCORES, "weight": [1, -1, 1]}, "negative"),
        ({"truth": [0, 1, 0], "score": SCORES, "amount": SCORES}, "cost_fp="),
        ({"truth": [0, 1, 0], "score": SCORES, "cost_fp": 1}, "cost_fn="),
        ({"truth": [0, 1, 0], "score": SCORES, "lower_is_positive": "other"}, "'model'"),
        ({"truth": [0, 1, 0], "pred": [0, 1, 0], "cutoff": 0.3}, "score="),
        ({"truth": [0, 1, 0], "score": SCORES, "cutoff": "best"}, "precision>=0.9"),
        ({"truth": [0, 1, 0], "score": SCORES, "metrics": "mae"}, "does not apply"),
        ({"truth": [0, 1, 0], "score": SCORES, "confidence": 95}, "0.95"),
        ({"truth": [0, 1, 0], "score": SCORES, "resamples": 10**7}, "100,000"),
        ({"truth": "status", "score": SCORES}, "data="),
        ({"data": {"a": [0, 1], "b": [0, 1]}}, "truth=.*'a', 'b'"),
        ({"data": {"y_true": [0, 1], "label": [0, 1], "y_pred": [0, 1]}}, "Several columns.*truth="),
        ({"truth": "statsu", "pred": "p", "data": {"status": [0, 1], "p": [0, 1]}}, "Did you mean 'status'"),
        ({"truth": np.arange(20_000) % 2, "pred": np.zeros(20_000), "by": np.arange(20_000)}, "10,000 slices"),
        (
            {
                "truth": np.arange(limits.MOST_CLASSES + 1),
                "pred": np.arange(limits.MOST_CLASSES + 1),
                "task": "multiclass",
            },
            "limit",
        ),
    ],
)
def test_stops(given, message):
    with pytest.raises(ValueError, match=message):
        tallymark.evaluate(**given)


@pytest.mark.parametrize(
    "frame", [dict, pd.DataFrame, pl.DataFrame, lambda d: pl.DataFrame(d).lazy(), lambda d: pl.DataFrame(d).to_arrow()]
)
def test_frames_conventional_names_and_dropping(frame):
    data = {
        "真实标签": [0, 1, 1, 0, 1],
        "Predicted Probability": [0.1, 0.8, None, 0.6, 0.5],
        "g": ["x10", "x9", "x9", None, "x9"],
    }
    result = tallymark.evaluate(data=frame(data), missing="drop", by="g")
    assert (result.rows, result.report.dropped, result["roc_auc"].value) == (4, 1, 0.75)
    assert [(part.value, part.rows) for part in slices_of(result)] == [("x9", 2), ("x10", 1), (None, 1)]
    undefined = slices_of(result)[0].models["Predicted Probability"]["roc_auc"]
    assert math.isnan(undefined.value) and "one class" in str(undefined.reason)


def test_scores_outside_0_and_1_get_no_cutoff_and_no_probability_metrics():
    result = tallymark.evaluate([0, 1, 0], score={"points": [3, 9, 1], "chance": [0.2, 0.7, 0.6]})
    assert list(result.cutoffs) == ["chance"] and ("brier", "chance") in result and ("brier", "points") not in result
    asked = tallymark.evaluate([0, 1, 0], score=[3, 9, 1], metrics=["brier"])["brier"]
    assert math.isnan(asked.value) and "probabilities" in asked.reason


def test_pred_gives_the_labels_unless_a_cutoff_is_asked_for():
    given = {
        "truth": "y",
        "pred": ["p"],
        "score": ["s"],
        "data": {"y": [0, 1, 1], "p": [0, 0, 1], "s": [0.1, 0.8, 0.9]},
    }
    assert tallymark.evaluate(**given)["recall", "s"].value == 0.5
    assert tallymark.evaluate(**given, cutoff=0.8)["recall"].value == 1


def test_class_scores_are_matched_by_name_never_by_position():
    data = {
        "y": ["cat", "dog", "eel"],
        "p_eel": [0.1, 0.1, 0.8],
        "p_cat": [0.7, 0.2, 0.1],
        "p_dog": [0.2, 0.7, 0.1],
        "x": [0.1, 0.1, 0.8],
    }
    assert tallymark.evaluate("y", class_scores=["p_eel", "p_cat", "p_dog"], data=data)["accuracy"].value == 1
    with pytest.raises(ValueError, match="do not match the classes"):
        tallymark.evaluate("y", class_scores=["x", "p_cat", "p_dog"], data=data)


def test_macro_averages_run_over_the_true_classes():
    result = tallymark.evaluate(list("aabc"), ["a", "?", "b", "b"], labels=list("cbaz"))
    assert result["macro_precision"].value == pytest.approx((1 + 0.5 + 0) / 3)
    assert result.classes["label"].to_list() == list("cbaz") and result.classes["precision"].to_list() == [
        None,
        0.5,
        1,
        None,
    ]
    assert result.confusion_matrix.tolist()[2] == [0, 0, 1, 0, 1]


def test_tables_with_the_same_names_are_matched_by_name():
    truth = pd.DataFrame({"a": [1, 0, 1, 0], "b": [0, 1, 0, 1]})
    assert tallymark.evaluate(truth, truth[["b", "a"]])["macro_f1"].value == 1
    assert tallymark.evaluate(truth, class_scores=truth[["b", "a"]].add_prefix("p_"))["roc_auc"].value == 1


@pytest.mark.parametrize(
    ("by", "values"),
    [
        (pd.cut([-7, 500, -1], [-10, -5, 0, 1000]), ["(-10, -5]", "(-5, 0]", "(0, 1000]"]),
        (pl.Series(["high", "low", "mid"], dtype=pl.Enum(["low", "mid", "high"])), ["low", "mid", "high"]),
        (pd.to_datetime(["2024-10-01", "2024-02-01", None]), ["2024-02-01", "2024-10-01", None]),
        (pl.Series(["2024-01-01"] * 3).str.to_datetime().dt.replace_time_zone("Asia/Shanghai"), ["2024-01-01"]),
        (np.array([0.1, np.inf, -2], "f4"), [-2, 0.1, "inf"]),
        (pl.DataFrame({"g": [True, False, True]}).to_arrow(), [False, True]),
    ],
)
def test_slices_are_named_and_ordered_as_people_would(by, values):
    assert [part.value for part in slices_of(tallymark.evaluate([0, 1, 1], [0, 1, 0], by=by))] == values


def test_misaligned_indexes_warn_at_the_callers_line():
    with pytest.warns(UserWarning, match="indexes") as caught:
        tallymark.evaluate(pd.Series([0, 1]), pd.Series([1, 0], index=[1, 0]))
    assert caught[0].filename == __file__
