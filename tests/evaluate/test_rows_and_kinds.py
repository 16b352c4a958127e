"""`where`, `count`, `score_kind`, `tags` and patterns, each against the table that it stands for."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn.metrics
from evaluate.situations import SITUATIONS, options_of, rows_of, situation
from scipy.special import expit, softmax
from support import assert_same, binary_scores

import tallymark
from tallymark import evaluate
from tallymark.engine import collector, indicators

TRUTH, SCORE = binary_scores(120)
CLASSES = np.arange(120) % 3
LOGITS = np.random.default_rng(0).normal(size=(120, 3)) + 2 * np.eye(3)[CLASSES] + 3 * np.sin(np.arange(120))[:, None]
PROBABILITIES = softmax(LOGITS, axis=1)
DAYS = pd.date_range("2025-01-01 10:00", periods=120)
TABLE = pd.DataFrame(
    {
        "y_true": TRUTH,
        "y_score": SCORE,
        "age": np.where(np.arange(120) % 10, np.arange(120) / 10, np.nan),
        "city": ["北京", "上海", "NA", None] * 30,
        "day": DAYS,
        "store": ["001", "1", "002"] * 40,
        "income": [">50K", "<=50K"] * 60,
        "grade": [f"A{at % 12}" for at in range(120)],
        "is new": [True, False, False] * 40,
    }
)


def figures(result):
    return {name: value for name, value in result.to_dict().items() if name != "assumptions"}


def containers(frame, folder, suffixes=("csv", "parquet")):
    yield from (frame, pl.from_pandas(frame), pa.table(frame))
    for suffix in suffixes:
        path = folder / f"table.{suffix}"
        frame.to_json(path, orient="records", lines=True) if suffix == "jsonl" else getattr(frame, f"to_{suffix}")(
            path, index=False
        )
        yield path


@pytest.mark.parametrize(
    ("where", "is_kept"),
    [
        ("age>=3", TABLE.age >= 3),
        ("age != 0.1", TABLE.age.notna() & (TABLE.age != 0.1)),
        ("age=", TABLE.age.isna()),
        (["city=NA", "Age<9"], (TABLE.city == "NA") & (TABLE.age < 9)),
        ("city!='上海'", TABLE.city.isin(["北京", "NA"])),
        ("city!=", TABLE.city.notna()),
        ("day<=2025-01-31", DAYS.month == 1),
        ("day==2025/2", DAYS.month == 2),
        ("store=001", TABLE.store == "001"),
        ("income=<=50K", TABLE.income == "<=50K"),
        ("grade>A9", TABLE.grade.isin(["A10", "A11"])),
        ("is new=true", TABLE["is new"]),
    ],
)
def test_where(where, is_kept, tmp_path):
    for data in containers(TABLE, tmp_path):
        result = evaluate(data=data, where=where)
        assert_same(figures(result), figures(evaluate(data=TABLE[is_kept])))
        assert f"{120 - is_kept.sum()} others were left out" in " ".join(result.assumptions)


def test_rows_that_are_left_out_may_hold_anything(tmp_path):
    frame = pd.DataFrame({"y_true": [*TRUTH, "pending"], "y_score": [*SCORE, "failed"]})
    frame.to_csv(path := tmp_path / "t.csv")
    for data in (frame, path):
        assert_same(figures(evaluate(data=data, where="y_true!=pending")), figures(evaluate(data=TABLE)))


def test_where_with_arrays_and_in_an_accumulator():
    expected, ages = evaluate(TRUTH[60:], score=SCORE[60:])["roc_auc"], np.arange(120)
    assert evaluate(TRUTH, score=SCORE, where=ages >= 60)["roc_auc"] == expected
    assert evaluate(list(TRUTH), score=SCORE, by={"age": ages}, where="age>=60")["roc_auc"] == expected
    running = tallymark.Accumulator("binary", where="age>=60")
    for rows in np.split(ages, 4):
        running.update(data={"y_true": TRUTH[rows], "y_score": SCORE[rows], "age": rows})
    assert running.result()["roc_auc"] == expected and "60 others" in running.result().assumptions[-1]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("city=广州", "No row meets where='city=广州'.*'上海'"),
        (["age<3", "age>5"], "all the conditions"),
        ("age>old", "Compare with a number"),
        ("city>3", "does not fit"),
        ("day>1/2/2025", "year first"),
        ("city!=na", "as it is spelt"),
        ("income>=50K", "have an order"),
        ("age!=1,2", "a number"),
        ("agee>3", "Did you mean 'age'"),
        ("age", "is no condition"),
        ("age>3 and city=NA", "more than one"),
    ],
)
def test_bad_conditions(where, message, tmp_path):
    for data in containers(TABLE, tmp_path):
        with pytest.raises(tallymark.InputError, match=message):
            evaluate(data=data, where=where)


@pytest.mark.parametrize("name", SITUATIONS)
@pytest.mark.parametrize("is_spelt_out", [True, False])
def test_a_count_is_that_many_rows(name, is_spelt_out, monkeypatch):
    given, counts = situation(name, 60) | {"by": np.arange(60) % 2, "weight": 1 + np.arange(60) % 3}, np.arange(60) % 7
    expected = evaluate(**rows_of(given, np.repeat(np.arange(60), counts)), **options_of(given))
    if not is_spelt_out:
        monkeypatch.setattr(collector, "SMALL_BYTES", 0)
        monkeypatch.setattr(collector, "WORTH_HOLDING_BYTES", 0)
    assert_same(figures(evaluate(**given, count=counts)), figures(expected), rtol=1e-8, atol=1e-10)


def test_counts_beyond_memory():
    counts = np.array([6000, 1300, 2400, 19000]) * 10**7
    expected = tallymark.from_counts(**dict(zip(("tp", "fp", "fn", "tn"), counts.tolist(), strict=True)))
    assert evaluate([1, 0, 1, 0], [1, 1, 0, 0], count=counts)["f1"] == expected["f1"]
    banded = evaluate([1, 0, 1, 0], score=[0.9, 0.9, 0.1, 0.1], count=counts)
    assert banded.rows == counts.sum() and banded["roc_auc"].value == pytest.approx(expected["balanced_accuracy"].value)
    with pytest.raises(ValueError, match="over the limit"):
        evaluate([1, 0, 1, 0], score=[0.9, 0.9, 0.1, 0.1], count=counts, cutoff="f1")
    with pytest.raises(ValueError, match="whole number"):
        evaluate([1, 0], [1, 0], count=[0.5, 0.5])


def test_dropped_counts_are_rows_too():
    result = evaluate([1, 0, 1], [1, 0, None], count=[5, 7, 11], missing="drop")
    assert (result.rows, result.to_dict()["dropped"]) == (12, 11)


def test_logits_are_their_own_softmax_or_sigmoid():
    both = evaluate(CLASSES, class_scores={"a": LOGITS, "b": PROBABILITIES}, score_kind={"a": "logit"})
    assert [test.difference for test in both.report.comparisons] == pytest.approx([0] * len(both.report.comparisons))
    assert_same(
        figures(evaluate(TRUTH, score=5 * SCORE - 2, score_kind="logit")),
        figures(evaluate(TRUTH, score=expit(5 * SCORE - 2))),
    )
    tags = np.eye(3)[CLASSES]
    assert_same(
        figures(evaluate(tags, class_scores=LOGITS, score_kind="logit")),
        figures(evaluate(tags, class_scores=expit(LOGITS))),
    )


def test_raw_scores_are_ranked_as_they_are():
    result = evaluate(CLASSES, class_scores=expit(LOGITS), score_kind="raw")
    assert result["roc_auc"].value == pytest.approx(sklearn.metrics.roc_auc_score(np.eye(3)[CLASSES], LOGITS))
    assert "log_loss" not in result


def test_confidence_becomes_the_probability_of_the_positive_class():
    score = SCORE.round(2)
    result = evaluate(TRUTH, score >= 0.5, score=np.maximum(score, 1 - score).round(2), score_kind="confidence")
    assert_same(figures(result), figures(evaluate(TRUTH, score >= 0.5, score=score)))


SETS = [["red", "blue"], ["red"], [], ["green", 'it\'s, "so"']] * 8, [["blue", "red"], [], ["new"], ["green"]] * 8


@pytest.mark.parametrize("form", ["lists", "sets", "written", "NumPy's", "scalars", "bars"])
def test_label_sets_are_their_indicator_table(form, tmp_path, monkeypatch):
    monkeypatch.setattr(indicators, "CELLS_AT_ONCE", 50)
    labels = sorted({label for side in SETS for cell in side for label in cell})
    expected = figures(
        evaluate(*([[label in cell for label in labels] for cell in side] for side in SETS), labels=labels)
    )
    write = {
        "lists": list,
        "sets": set,
        "written": str,
        "NumPy's": lambda cell: str(np.array(cell)),
        "scalars": lambda cell: str(list(np.array(cell))),
        "bars": "|".join,
    }[form]
    truth, pred = ([write(cell) for cell in side] for side in SETS)
    tags = "|" if form == "bars" else None
    assert_same(figures(evaluate(truth, pred, tags=tags)), expected)
    frame = pd.DataFrame({"y_true": truth, "model": pred})
    for data in [frame] if form == "sets" else containers(frame, tmp_path, ("csv", "parquet", "jsonl")):
        assert_same(figures(evaluate(pred="model", data=data, tags=tags)), expected)


def test_label_sets_with_scores_and_in_a_join(tmp_path):
    data = {"y": ["a|b", "b", "", "a"], "p_b": [0.9, 0.8, 0.1, 0.2], "p_a": [0.7, 0.1, 0.2, 0.9]}
    assert evaluate("y", class_scores="p_*", data=data, tags="|")["micro_f1"].value == 1
    (tmp_path / "gold.csv").write_text("id,y\n1,a|b\n2,\n3,b\n")
    (tmp_path / "one.csv").write_text("id,pred\n2,\n1,b|a\n")
    result = evaluate(data=[tmp_path / "gold.csv", tmp_path / "one.csv"], id="id", tags="|", missing="drop")
    assert (result.rows, result["accuracy"].value) == (2, 1)


def test_lists_of_numbers_are_tables(tmp_path):
    frame = pd.DataFrame({"y": CLASSES, "p": list(PROBABILITIES), "t": np.eye(3, dtype=int)[CLASSES].tolist()})
    for data in containers(frame, tmp_path, ("parquet", "jsonl")):
        assert evaluate("y", class_scores="p", data=data)["log_loss"].value == pytest.approx(
            sklearn.metrics.log_loss(CLASSES, PROBABILITIES)
        )
        assert evaluate("t", class_scores="p", data=data).task == "multilabel"


def test_patterns_and_columns_that_need_no_name(tmp_path):
    columns = {
        f"{model}_{at}": table[:, at]
        for model, table in (("old", PROBABILITIES[::-1]), ("new", PROBABILITIES))
        for at in range(3)
    }
    expected = figures(evaluate(CLASSES, class_scores={"old": PROBABILITIES[::-1], "new": PROBABILITIES}))
    for data in containers(pd.DataFrame({"target": CLASSES, **columns}), tmp_path):
        assert_same(figures(evaluate(data=data, class_scores=["old_*", "new_?"])), expected)
        assert_same(figures(evaluate(data=data)), expected)
    data = {"m_true": TRUTH, "m_a": SCORE, "m_b": SCORE, "m*": SCORE}
    assert evaluate("m_true", score="m_*", data=data).models == ["m_a", "m_b"]
    assert evaluate("m_true", score="m*", data=data).models == ["m*"]


@pytest.mark.parametrize(
    ("cells", "tags"), [(["[a, b]", "[b]", "[]"], None), (["[a, b]", "[b]", "[]"], ","), (["a b", "b", ""], " ")]
)
def test_sets_as_spark_and_kaggle_write_them(cells, tags, tmp_path):
    pd.DataFrame({"id": range(3), "y_true": cells, "y_pred": cells[::-1]}).to_csv(tmp_path / "t.csv", index=False)
    result = evaluate(data=tmp_path / "t.csv", tags=tags)
    assert result.labels == ["a", "b"] and result["micro_f1"].value == pytest.approx(1 / 3)


@pytest.mark.parametrize("where", [True, len, pl.col("age") > 0, (TABLE.age > 3).sort_values()])
def test_what_is_no_mask(where):
    with pytest.raises(tallymark.InputError):
        evaluate(data=TABLE, where=where)
