"""Slices of ranges and periods, the search for weak groups, the worst rows, gaps between groups, and every class."""

import pickle

import dask.dataframe as dd
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import sklearn.metrics
from scipy.special import expit, softmax
from support import assert_same

import tallymark
from tallymark import InputError, evaluate
from tallymark.cli import run_command
from tallymark.engine import collector
from tallymark.views import html, markdown

RANDOM = np.random.default_rng(0)
ROWS = 20_000
FEATURES = pd.DataFrame(
    {
        "id": np.arange(ROWS) + 7,
        "age": RANDOM.integers(18, 80, ROWS),
        "bmi": RANDOM.normal(26, 4, ROWS).round(1),
        "region": RANDOM.choice(["East", "North", "=South", "West"], ROWS),
        "date": pd.Timestamp("2025-01-01") + pd.to_timedelta(RANDOM.integers(0, 365 * 24, ROWS), "h"),
        "income": np.where(RANDOM.random(ROWS) < 0.2, np.nan, RANDOM.lognormal(10, 1, ROWS)),
        "note": [f"call back {number}" for number in RANDOM.permutation(ROWS)],
    }
)
TRUTH = (RANDOM.random(ROWS) < 0.3) * 1
PLANTED = {
    "age region": (FEATURES["age"] >= 60) & (FEATURES["region"] == "=South"),
    "income date": FEATURES["income"].isna() & (FEATURES["date"] < "2025-06-01"),
    "bmi": FEATURES["bmi"].between(25, 26.4),
}


def table(is_weak, kind="labels"):
    if kind == "labels":
        return FEATURES.assign(y_true=TRUTH, y_pred=TRUTH ^ (RANDOM.random(ROWS) < np.where(is_weak, 0.3, 0.1)))
    if kind == "scores":
        return FEATURES.assign(
            y_true=TRUTH, y_score=expit(np.where(is_weak, 0.6, 2) * (TRUTH - 0.5) + RANDOM.normal(size=ROWS))
        )
    truth = RANDOM.normal(size=ROWS)
    return FEATURES.assign(y_true=truth, y_pred=truth + np.where(is_weak, 2, 1) * RANDOM.normal(size=ROWS))


LABELS, SCORES = (table(PLANTED["age region"], kind) for kind in ("labels", "scores"))


@pytest.fixture(params=["frame", "csv", "parquet", "streamed", "dask"])
def as_data(request, tmp_path, monkeypatch):
    def convert(frame):
        if request.param in ("frame", "dask"):
            return frame if request.param == "frame" else dd.from_pandas(frame, npartitions=3)
        if request.param == "parquet":
            frame.to_parquet(tmp_path / "rows.parquet")
            return tmp_path / "rows.parquet"
        if request.param == "streamed":
            monkeypatch.setattr(collector, "SMALL_BYTES", 0)
            monkeypatch.setattr(collector, "WORTH_HOLDING_BYTES", 0)
        for at, start in enumerate(range(0, ROWS, 7000)):
            frame[start : start + 7000].to_csv(tmp_path / f"part{at}.csv", index=False)
        return sorted(tmp_path.glob("part*.csv"))

    return convert


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("age:45,55", lambda rows: pd.cut(rows["age"], [0, 45, 55, 99], right=False)),
        ("income", lambda rows: pd.qcut(rows["income"], 5)),
        ("income:q3", lambda rows: pd.qcut(rows["income"], 3)),
        ("date:month", lambda rows: rows["date"].dt.month),
        ("date:quarter", lambda rows: rows["date"].dt.quarter),
        ("date:week", lambda rows: rows["date"].dt.strftime("%G%V")),
        ("age:50*region", lambda rows: [rows["age"] >= 50, rows["region"]]),
    ],
)
def test_slices_are_cut_as_pandas_cuts_them(by, expected, as_data):
    slices = evaluate(data=as_data(LABELS), by=by).slices
    sizes = LABELS.groupby(expected(LABELS), dropna=False, observed=True).size()
    assert np.abs(slices["rows"].to_numpy() - sizes.to_numpy()).max() <= by.startswith("income")


def test_few_or_whole_numbers_are_not_cut():
    assert len(evaluate(data=LABELS.assign(half=LABELS["age"] % 4 / 2), by="half").slices) == 4
    assert len(evaluate(data=LABELS.astype({"age": float}), by="age").slices) == 62
    assert evaluate(TRUTH, TRUTH, by={"age:30": FEATURES["age"]}).slices["value"].to_list() == ["<30", ">=30"]


@pytest.mark.parametrize(
    ("by", "message"), [("age:young", "After the colon"), ("region:3", "takes numbers"), ("age:month", "takes dates")]
)
def test_a_cut_that_does_not_fit(by, message):
    with pytest.raises(InputError, match=message):
        evaluate(data=LABELS, by=by)


@pytest.mark.parametrize("kind", ["labels", "scores", "regression"])
@pytest.mark.parametrize("columns", PLANTED)
def test_a_planted_group_is_found_once(columns, kind):
    data = table(is_weak := PLANTED[columns], kind)
    result = evaluate(data=data, find_slices=True)
    (found,) = result.to_dict()["found_slices"]
    inside = evaluate(data=data.assign(is_weak=is_weak * 1), where=found["conditions"], by="is_weak")
    assert found["kind"] == "weak" and inside.rows == found["rows"]
    assert inside.slices["rows"][-1] > 0.8 * max(is_weak.sum(), inside.rows)
    assert "skips id, note" in " ".join(result.assumptions)


def test_the_search_is_the_same_however_the_rows_are_read(as_data):
    found = [
        evaluate(data=data, find_slices=["age", "region", "bmi"]).to_dict()["found_slices"]
        for data in (as_data(SCORES), SCORES)
    ]
    assert len(found[0]) == 1
    assert_same(*found, 1e-9)


def test_a_group_with_more_positives_is_not_weak():
    truth = RANDOM.random(ROWS) < np.where(PLANTED["age region"], 0.6, 0.1)
    risk = -1 + 0.05 * (FEATURES["age"] - 50) + RANDOM.normal(size=ROWS)
    for y, score in ((truth, 1.5 * truth + RANDOM.normal(size=ROWS)), (RANDOM.random(ROWS) < expit(risk), expit(risk))):
        result = evaluate(y, score=score, find_slices=FEATURES[["age", "region", "bmi"]])
        assert result.found_slices.is_empty()
        assert all(
            "No weak group" in text
            for text in (str(result), markdown.render(result.report), html.render(result.report))
        )


@pytest.mark.parametrize("options", [{}, {"weight": "bmi"}, {"cluster": "household"}, {"fold": "fold"}])
def test_a_group_where_the_challenger_is_worse(options):
    data = SCORES.assign(
        old=table(False, "scores")["y_score"], household=np.arange(ROWS) // 3, fold=np.arange(ROWS) % 4
    )
    result = evaluate(score=["old", "y_score"], data=data, find_slices=["age", "region", "date"], **options)
    (found,) = result.found_slices.to_dicts()
    assert found["kind"] == "worse" and found["low"] < -0.257 < found["high"] < 0 and abs(found["rest"]) < 0.02
    assert html.render(result.report).index("<h2>Where it fails") < html.render(result.report).index("<h2>Metrics")


def test_the_search_of_values_and_of_several_labels():
    is_weak, columns = PLANTED["age region"], FEATURES[["age", "region"]]
    truth = RANDOM.random((ROWS, 3)) < 0.3
    pred = truth ^ (RANDOM.random((ROWS, 3)) < np.where(is_weak, 0.3, 0.1)[:, None])
    for given in ({"value": RANDOM.normal(size=ROWS) - 0.6 * is_weak}, {"truth": truth * 1, "pred": pred * 1}):
        assert (
            "region==South"
            not in (found := evaluate(**given, find_slices=columns).found_slices["conditions"][0]).to_list()
        )
        assert 'region="=South"' in found


def test_the_worst_rows(as_data):
    rows = evaluate(data=as_data(SCORES), where="age>30").errors(5)
    kept = SCORES[SCORES["age"] > 30]
    expected = kept.loc[(kept["y_true"] - kept["y_score"]).abs().nlargest(5).index]
    assert rows.columns == ["row", "id", "truth", "y_score"] and rows["row"].to_list() == expected.index.tolist()
    assert rows["id"].to_list() == expected["id"].tolist() and rows["y_score"].to_list() == pytest.approx(
        expected["y_score"].tolist()
    )


def test_rows_that_were_broken_and_mended():
    truth, old, new = ["a", "b", "c", "a", "b"], ["a", "a", "c", "b", "b"], ["b", "b", "c", "c", "c"]
    result = evaluate(truth, {"old": old, "new": new})
    assert result.changes().rows() == [
        (0, "a", "a", "b", "broke"),
        (4, "b", "b", "c", "broke"),
        (1, "b", "a", "b", "mended"),
    ]
    assert result.changes(2)["change"].to_list() == ["broke", "mended"] and result.errors(model="old")[
        "row"
    ].to_list() == [1, 3]
    assert evaluate(truth, truth).errors().is_empty()


def test_rows_of_other_tasks():
    assert evaluate([1.5, 2, 3], [1, 9, 3.1]).errors(2)["row"].to_list() == [1, 0]
    assert evaluate(value=[3, 1, 2]).errors(2).rows() == [(1, 1), (2, 2)]
    assert evaluate([["a"], ["a", "b"]], [["a"], ["b"]]).errors().rows() == [(1, ["a", "b"], ["b"])]
    ranked = evaluate([1, 0, 0, 1], score=[2, 1, 2, 1], query=["x", "x", "y", "y"]).errors(1)
    assert ranked.row(0)[:2] == (2, "y")
    counted = evaluate(data={"y_true": [0, 1, 1], "y_pred": [0, 0, 1], "n": [5, 9, 2]}, count="n")
    assert counted.errors()["row"].to_list() == [1]


def test_rows_that_are_gone_or_changed():
    truth, pred = TRUTH.copy(), LABELS["y_pred"].to_numpy()
    result = evaluate(truth, pred)
    with pytest.raises(InputError, match="no way back"):
        pickle.loads(pickle.dumps(result)).errors()
    truth[:100] = 1
    with pytest.raises(InputError, match="has changed"):
        result.errors()


def test_saved_rows_stay_text(tmp_path):
    (tmp_path / "rows.csv").write_text("id,y_true,old,new\n=1+1,猫,猫,@狗\n12,@狗,猫,@狗\n", encoding="utf-8")
    for suffix in ("csv", "parquet", "xlsx"):
        assert (
            run_command([f"{tmp_path}/rows.csv", "--pred=old", "--pred=new", f"--errors={tmp_path}/worst.{suffix}"])
            == 0
        )
    assert (tmp_path / "worst.csv").read_text(encoding="utf-8-sig") == "row,id,truth,new\n0,'=1+1,猫,'@狗\n"
    assert pl.read_parquet(tmp_path / "worst.parquet").rows() == [(0, "=1+1", "猫", "@狗")]
    book = openpyxl.load_workbook(tmp_path / "worst.xlsx")
    assert (book["errors"]["B2"].value, book["errors"]["B2"].data_type, book["changes"].max_row) == ("=1+1", "s", 3)
    assert run_command([f"{tmp_path}/rows.csv", "--pred=old", f"--errors={tmp_path}/rows.csv"]) == 2


def test_the_largest_gaps_between_groups():
    gaps = {each["metric"]: each for each in evaluate(data=LABELS, by="region").group_gaps.to_dicts()}
    recalls = LABELS[LABELS["y_true"] == 1].groupby("region")["y_pred"].mean()
    assert list(gaps) == ["flagged", "recall", "fpr"] and gaps["recall"]["lowest"] == recalls.idxmin() == "=South"
    assert 0 < gaps["recall"]["low"] < gaps["recall"]["gap"] == pytest.approx(np.ptp(recalls))


@pytest.mark.parametrize("classes", [3, 100])
def test_every_class_has_its_curves(classes):
    truth = RANDOM.integers(0, classes, 3000)
    scores = softmax(2 * np.eye(classes)[truth] + RANDOM.normal(size=(3000, classes)), axis=1)
    result = evaluate(truth, class_scores=scores)
    for name, function in (("roc_auc", "roc_auc_score"), ("average_precision", "average_precision_score")):
        expected = getattr(sklearn.metrics, function)(np.eye(classes)[truth], scores, average=None)
        assert result.classes[name].to_list() == pytest.approx(expected)
    legend = [text.get_text() for text in tallymark.plot.roc(truth, scores).get_legend().get_texts()]
    assert f"Macro average: AUC {result['roc_auc'].value:.3f}" in legend and len(legend) <= 6
    assert len(page := html.render(result.report)) < 500_000 and page.count("Macro average") >= 3


def test_ordered_categories_keep_their_order():
    order = ["low", "medium", "high"]
    truth = pd.Series(pd.Categorical(np.array(order)[TRUTH + (FEATURES["age"] > 50)], order, ordered=True))
    result = evaluate(truth, truth[::-1].to_numpy(), by={"level": truth})
    assert result.labels == result.classes["label"].to_list() == result.slices["value"].to_list() == order
