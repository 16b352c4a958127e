"""Tables that would be misread stop the run and name the option. Their innocent twins pass."""

import re

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics
from scipy.special import softmax
from support import binary_scores

import tallymark
from tallymark import InputError, evaluate

TRUTH, SCORE = binary_scores(200)
FLAGS = (SCORE >= 0.5) * 1
CLASSES = np.arange(200) % 3
LOGITS = np.random.default_rng(0).normal(size=(200, 3)) + 2 * np.eye(3)[CLASSES]
TABLE = softmax(LOGITS, axis=1)
LEVELS = np.array(["low", "medium", "high"])
AMOUNTS = np.arange(1, 201) * 7.5


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name="t.csv", /, **columns):
    pd.DataFrame(columns).to_csv(name, index=False)
    return name


def confidence(flags):
    return np.where(flags, SCORE, 1 - SCORE)


def both(labels):
    return dict.fromkeys(("truth", "pred"), list(labels) * 5)


@pytest.mark.parametrize(
    ("given", "option"),
    [
        ({"truth": TRUTH, "pred": FLAGS, "score": confidence(FLAGS)}, "score_kind='confidence'"),
        ({"truth": TRUTH, "pred": SCORE > 0.2, "score": confidence(SCORE > 0.2)}, "score_kind='confidence'"),
        ({"truth": TRUTH, "pred": FLAGS, "score": 100 * confidence(FLAGS)}, "score_kind='confidence'"),
        ({"score": "s", "data": {"y": TRUTH, "prediction_label": FLAGS, "s": confidence(FLAGS)}}, "'confidence'"),
        ({"truth": TRUTH, "score": confidence(FLAGS)}, "score_kind='confidence'"),
        ({"truth": TRUTH, "score": SCORE, "score_kind": "logit"}, "not logits"),
        ({"data": {"y_true": [1, 0, 1, 0], "y_pred": [1, 1, 0, 0], "n": [60, 13, 24, 190]}}, "count='n'"),
        ({"data": {"y": TRUTH, "x0": SCORE, "x1": SCORE}, "score_kind": "logit"}, "class_scores="),
        (
            {"data": {"y": TRUTH, "p_a": FLAGS, "p_b": FLAGS, "s1": SCORE, "s2": SCORE}, "pred": "p_*", "score": "s?"},
            "in pairs",
        ),
        ({"truth": CLASSES, "class_scores": LOGITS}, "score_kind='logit'"),
        ({"truth": CLASSES, "class_scores": np.log(TABLE)}, "score_kind='logit'"),
        ({"truth": CLASSES, "class_scores": TABLE / 2}, "score_kind='raw'"),
        ({"truth": CLASSES, "class_scores": {"a": LOGITS, "b": TABLE}, "score_kind": "logit"}, "already holds"),
        ({"truth": TRUTH, "score": {"a": LOGITS[:, 0], "b": SCORE}, "score_kind": "logit"}, "a=logit"),
        ({"truth": LEVELS[CLASSES], "pred": LEVELS[TABLE.argmax(1)], "class_scores": TABLE}, "'low', 'medium', 'high'"),
        ({"truth": pd.Series(pd.Categorical.from_codes(CLASSES, LEVELS)), "class_scores": TABLE}, "labels="),
        ({"truth": TRUTH, "pred": FLAGS, "class_scores": np.c_[SCORE, 1 - SCORE]}, "order 1, 0"),
        ({"truth": "y", "score": "y", "data": {"y": TRUTH}}, "both truth= and score="),
        *((both(["yes", "no", word]), "labels=") for word in ("NA", "nan", "NULL", "None", "N/A")),
        *((both([f"a{mark}b", "a", f"b{mark}c"]), f"tags='{mark}'") for mark in ("|", ";", ",", "、")),
        *((both(map(form.format, AMOUNTS)), "signs or units") for form in ("${:,.2f}", "{:.0f} kg", "{}万", "USD {}")),
        (both(["[18, 25]", "[26, 35]"]), "task='multiclass'"),
        ({"truth": [[1, -1], [0, 1]], "pred": [[1, -1], [0, 0]]}, "task='regression'"),
    ],
)
def test_stops(given, option):
    with pytest.raises(InputError, match=re.escape(option)):
        evaluate(**given)


@pytest.mark.parametrize(
    "given",
    [
        {"truth": TRUTH, "pred": SCORE > 0.3, "score": SCORE},
        {"truth": TRUTH, "pred": FLAGS, "score": 0.5 + SCORE / 2},
        {"truth": TRUTH, "score": 0.5 + SCORE / 2},
        {"truth": TRUTH, "pred": FLAGS[::-1], "score": SCORE},
        {"truth": TRUTH, "pred": FLAGS, "score": 1 - SCORE / 2, "lower_is_positive": True},
        {"truth": TRUTH, "pred": FLAGS[::-1], "score": 0.5 + SCORE / 2, "score_kind": "probability"},
        {"truth": TRUTH, "pred": SCORE > 0.05, "class_scores": np.c_[1 - SCORE, SCORE]},
        {"truth": CLASSES, "pred": (TABLE * [9, 1, 1]).argmax(1), "class_scores": TABLE.round(2).astype(np.float32)},
        {"truth": np.arange(200) % 40, "class_scores": np.random.default_rng(0).dirichlet([1] * 40, 200).round(2)},
        {"truth": pd.Categorical.from_codes(CLASSES, LEVELS), "class_scores": TABLE, "labels": LEVELS},
        both(["None", "Mild", "Severe"]),
        both(["none", "na", "mild"]),
        both(["EU", "NA"]) | {"labels": ["EU", "NA"]},
        both(["sport|tennis", "sport|golf", "sport", "news|world"]),
        both(["Paris, France", "Lyon, France", "Rome, Italy"]),
        both(["[PAD]", "[UNK]", "(0, 10]"]),
        both(["$5", "$10", "1 star"]),
        *(both(map(form.format, range(40))) for form in ("class_{}", "E11.{}", "{:03}", "LABEL {}")),
    ],
)
def test_an_innocent_table_passes(given):
    result = evaluate(**given)
    assert result.rows == len(given["truth"]) and result.task != "multilabel"


def test_missing_words_are_dropped_on_request_and_named():
    result = evaluate(["yes", "no", "NA"] * 9, score=[0.9, 0.1, 0.5] * 9, positive="yes", missing="drop")
    assert result.rows == 18 and "'NA' is read as missing." in result.assumptions


def test_files_with_the_same_rows_are_two_models():
    order = np.random.default_rng(0).permutation(200)
    first, second = saved("a.csv", label=TRUTH, pred=FLAGS), saved("b.csv", label=TRUTH, pred=1 - FLAGS)
    by_id = [
        saved(f"{at}.csv", id=rows, label=TRUTH[rows], pred=FLAGS[rows]) for at, rows in enumerate([order, order[::-1]])
    ]
    for files in ([first, second], by_id):
        with pytest.raises(InputError, match="id="):
            evaluate(data=files)
        assert len(evaluate(data=files, by="file").slices) == 2
    folds = [saved(f"fold{at}.csv", label=np.sort(CLASSES), pred=np.roll(CLASSES, at)) for at in range(2)]
    assert evaluate(data=folds).rows == 400


def test_a_solution_and_its_submission():
    files = [saved("solution.csv", Id=range(200), Outcome=TRUTH), saved("submission.csv", Id=range(200), Outcome=FLAGS)]
    with pytest.raises(InputError, match="join them with id="):
        evaluate(data=files)
    assert evaluate(data=files, id="Id")["f1"].value == pytest.approx(sklearn.metrics.f1_score(TRUTH, FLAGS))


def test_one_message_asks_for_every_column_and_lists_the_likely_first():
    data = {f"x{at}": [0] for at in range(60)} | {"OOF_p": [0.1], "z": [0], "Churned": [1]}
    with pytest.raises(InputError, match=r"truth=.*score=.*Choose from 'OOF_p', .{0,30}'Churned'"):
        evaluate(data=data)


ROWS = [f"s{at},{at}.5,{at}.7" for at in range(30)]


@pytest.mark.parametrize(
    "lines",
    [
        ["Total,450,456", *ROWS],
        [*ROWS, "All,450,456"],
        [*ROWS, "合计,450,456", "Source: ERP,,"],
        [*ROWS[:3], "East Total,4.5,5.1", *ROWS[3:]],
        ["East subtotal,4.5,5.1", *ROWS],
        [*ROWS[:9], "Everything,450,456", *ROWS[9:]],
        [*ROWS, ",450,456"],
        [*ROWS, "Average,15,15.2"],
        [*ROWS, "Mean,15,15.2", "Source: ERP,,"],
        [*ROWS[:5], "East Ergebnis,12.5,13.5", *ROWS[5:]],
        [*ROWS[:9], "North Total,28,28.8", *ROWS[9:]],
        [*ROWS[:3], "East Average,1.5,1.7", *ROWS[3:]],
        [
            "a,100.25,101.5",
            "b,200.5,190.75",
            "c,7.5,8.5",
            "東,208,199.25",
            "d,1000.01,990.02",
            "e,1.1,1.2",
            "西,1001.11,991.22",
        ],
        ["a,1,0", "b,1,1", "c,0,1", "Total,2,2"],
    ],
)
def test_totals_anywhere(lines):
    with open("t.csv", "w", encoding="utf-8") as file:
        file.write("\n".join(["name,actual,forecast", *lines]))
    pd.read_csv("t.csv").to_excel("t.xlsx", index=False)
    for data in ("t.csv", "t.xlsx", pd.read_csv("t.csv")):
        with pytest.raises(InputError, match="totals row"):
            evaluate(data=data, missing="drop")


def test_what_only_looks_like_a_total():
    assert evaluate(data=saved(y=["total", "date", "total"], pred=["total", "date", "date"])).rows == 3
    assert evaluate(data=saved(y=["good", "poor", "average"], pred=["good"] * 3)).rows == 3
    assert evaluate(data=saved(name=list("abcde"), y=[1, 2, 3, 6, 12], pred=[1, 2, 3, 6, 12])).rows == 5
    assert (
        evaluate(data=saved(name=["a", "b", "c", "Total"], y=[1, 2, 4, 7], pred=[1, 2, 3, 6]), where="name!=Total").rows
        == 3
    )


def test_a_prediction_that_is_no_class_is_never_right():
    truth, pred = [0] * 20 + [1] * 20, [2] * 16 + [0] * 2 + [1] * 20 + [0] * 2
    result = evaluate(truth, {"plain": truth, "evasive": pred})
    values = [result[name, "evasive"].value for name in ("specificity", "fpr", "precision", "recall")]
    assert values == pytest.approx([0.1, 0.9, 0.9, 0.9]) and result.classes["specificity"][-1] == pytest.approx(0.1)
    assert result["specificity", "evasive"].high < 0.35 and result.record_checks("delta.specificity.high<-0.5")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("is_lower", [False, True])
@pytest.mark.parametrize("levels", [(1, 2 / 3, 1 / 3), (0.7000002, 0.7000001, 0.7), (1234569, 1234567.5, 1234567)])
def test_a_printed_cutoff_flags_the_same_rows(levels, is_lower, dtype):
    score = np.repeat(levels[::-1] if is_lower else levels, [5, 30, 45]).astype(dtype)
    given = {"truth": [1] * 30 + [0] * 5 + [1] * 3 + [0] * 42, "score": score, "lower_is_positive": is_lower}
    printed = re.search(r"[<>]= ([\d.]*\d)", str(evaluate(**given, cutoff="f1")))[1]
    assert evaluate(**given, cutoff=float(printed)).cutoffs["model"].flagged == 35 / 80


def test_indexes_that_differ_beside_a_frame():
    values = pd.Series([0, 1, 2])
    with pytest.warns(UserWarning, match="indexes"):
        evaluate("y", values[::-1], data=pd.DataFrame({"y": values}))


def test_too_many_classes_in_too_many_slices():
    with pytest.raises(InputError, match="over the limit"):
        tallymark.evaluate(np.arange(20_000), np.arange(20_000), task="multiclass", by=np.arange(20_000) % 5000)


@pytest.mark.parametrize("largest", [4, 30, 3000])
def test_sums_by_chance_are_no_totals(largest):
    random = np.random.default_rng(0)
    for rows in [30] * 100 + [5000] * 10:
        truth = random.integers(0, largest, rows)
        pred = np.where(random.random(rows) < 0.7, truth, random.integers(0, largest, rows))
        data = {"split": random.choice(["all", "web", "app"], rows), "y": truth, "pred": pred}
        assert evaluate(data=data, task="regression", confidence=None, metrics="mae").rows == rows


def test_a_join_never_scores_the_truth_against_itself():
    files = [saved("gold.csv", id=range(200), y_true=TRUTH), saved("m.csv", id=range(200), y_true=TRUTH, y_pred=FLAGS)]
    assert evaluate(data=files, id="id", pred="y_*").models == ["m"]
    with pytest.raises(InputError, match="copy of the truth"):
        evaluate(data=files, id="id", pred="y_true")
    files[1] = saved("m.csv", id=range(200), **{"0": 1 - SCORE, "1": SCORE})
    assert evaluate(data=files, id="id")["roc_auc"] == evaluate(TRUTH, score=SCORE)["roc_auc"]


def test_patterns_pair_labels_and_scores_by_name():
    data = {"y": TRUTH, "pred_a": FLAGS, "pred_b": 1 - FLAGS, "prob_b": 1 - SCORE, "prob_a": SCORE}
    assert evaluate(data=data, pred="pred_*", score="prob_*")["f1", "prob_a"] == evaluate(TRUTH, FLAGS)["f1"]


def test_a_folder_takes_no_role_unasked(tmp_path):
    (tmp_path / "score=0.91").mkdir()
    assert evaluate(data=saved("score=0.91/t.csv", y_true=TRUTH, y_pred=FLAGS)).models == ["y_pred"]


def test_none_is_not_read_one_way_in_one_batch_and_another_in_the_next():
    running = tallymark.Accumulator(missing="drop")
    for labels in (["very mild", "None"], ["None", "Severe"]):
        running.update(labels, labels)
    with pytest.raises(InputError, match="could be a class or a missing value"):
        running.result()
