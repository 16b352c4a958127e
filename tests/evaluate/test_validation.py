"""Development against later rows, pending outcomes, calibration, costs and cut-offs."""

import io

import dask.dataframe as dd
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, roc_auc_score, roc_curve
from support import answers, shared

import tallymark
from tallymark import InputError, evaluate
from tallymark.views import html, workbook

RANDOM = np.random.default_rng(0)
ROWS = 6000


def loans():
    month, risk = RANDOM.integers(1, 10, ROWS), RANDOM.normal(size=ROWS)
    sample = np.where(month > 6, "oot", np.where(RANDOM.random(ROWS) < 0.7, "train", "test"))
    chance = expit(-2.5 + risk + 0.9 * (month == 9))
    bad = (RANDOM.random(ROWS) < chance) * 1
    points = (600 - 30 * (0.6 * risk + RANDOM.normal(size=ROWS) + 3 * bad * (sample == "train"))).round()
    columns = {"sample": sample, "month": month, "bad": bad, "pd": chance.round(4), "points": points}
    return pd.DataFrame(columns | {"amount": RANDOM.integers(1, 9, ROWS)})


LOANS = loans()
TRAIN, LATER = (LOANS[(LOANS["sample"] == "train") == side] for side in (True, False))
BOTH = {"truth": "bad", "score": ["pd", "points"], "lower_is_positive": "points"}


def kinds(result):
    return {finding.kind: finding.message for finding in result.findings}


def psi(actual, expected, edges):
    now, before = (
        np.bincount(np.searchsorted(edges, each, "right"), minlength=len(edges) + 1) for each in (actual, expected)
    )
    now, before = (np.maximum(each, 0.5) / each.sum() for each in (now, before))
    return ((now - before) * np.log(now / before)).sum()


@pytest.mark.parametrize("reference", [None, "sample=train", ["month<=6", "sample!=test"], LOANS["sample"] == "train"])
def test_training_rows_stay_out_of_the_verdict(reference):
    result, alone = evaluate(**BOTH, data=LOANS, reference=reference), evaluate(**BOTH, data=LATER)
    assert result.verdict == alone.verdict and result.verdict.startswith("points is worse")
    development = result.to_dict()["reference"]
    assert development["rows"] == len(TRAIN) and "points does clearly worse" in kinds(result)["overfitted"]
    assert development["models"]["points"]["roc_auc"]["value"] == pytest.approx(
        roc_auc_score(TRAIN["bad"], -TRAIN["points"])
    )
    assert evaluate(**BOTH, data=LOANS, reference="none").verdict.startswith("points is better")


@pytest.mark.parametrize(
    ("column", "values", "rows"),
    [
        ("样本", ("训练集", "测试集"), 30),
        ("anything", ("Train", "valid_1"), 30),
        ("is_train", (1, 0), 30),
        ("split", ("train", "2024Q1"), 30),
        ("split", ("dev", "test"), 60),
        ("mode", ("train", "bus"), 60),
    ],
)
def test_which_columns_mark_training_rows(column, values, rows):
    assert evaluate("bad", score="pd", data=LOANS[["bad", "pd"]][:60].assign(**{column: values * 30})).rows == rows


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": LOANS.replace("train", "dev")}, "reference='sample=dev'"),
        ({"reference": "sample=build"}, "No row meets"),
        ({"reference": "month>0"}, "Every row meets"),
        ({"reference": "none", "metrics": "psi"}, "needs reference="),
        ({"metrics": "cost"}, "needs cost_fp="),
        ({"cutoff": 0.1}, "different scales"),
        ({"cutoff": {"pts": 554}}, "the models are"),
        ({"prevalence": 2}, "out of range"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(InputError, match=message):
        evaluate(**BOTH | {"data": LOANS} | change)


def test_psi_overall_and_by_slice():
    edges = [0.02, 0.05, 0.1, 0.2, 0.9]
    result = evaluate("bad", score="pd", data=LOANS, by="month", bands=edges)
    assert result["psi"].value == pytest.approx(psi(LATER["pd"], TRAIN["pd"], edges[:-1]))
    each = [psi(own, TRAIN["pd"], edges[:-1]) for _, own in LATER.groupby("month")["pd"]]
    assert result.slices["psi"].to_list() == pytest.approx(each) and "month = 9" in kinds(result)["score_shift"]
    deciles = np.quantile(TRAIN["pd"], np.arange(1, 10) / 10)
    assert evaluate("bad", score="pd", data=LOANS)["psi"].value == pytest.approx(
        psi(LATER["pd"], TRAIN["pd"], deciles), abs=0.002
    )


def test_psi_needs_no_truth():
    labelled = evaluate("bad", score="pd", data=LOANS, metrics=["psi", "mean_score"])
    for given in (
        {"data": LOANS.drop(columns="bad")},
        {"truth": "bad", "data": LOANS.assign(bad=TRAIN["bad"]), "unknown": ""},
    ):
        result = evaluate(score="pd", metrics=["psi", "mean_score"], by="month", **given)
        assert result["psi"] == labelled["psi"] or result["psi"].value == labelled["psi"].value
        assert result["mean_score"].value == pytest.approx(LATER["pd"].mean()) and "PSI" in html.render(result.report)


@pytest.mark.parametrize(("mark", "unknown"), [(-1, -1), ("未到期", "未到期"), (None, "")])
@pytest.mark.parametrize("form", ["frame", "csv", "dask", "batches"])
def test_pending_rows_count_only_where_no_truth_is_needed(mark, unknown, form, tmp_path):
    data = LOANS.assign(
        bad=[mark if month == 9 else bad for month, bad in zip(LOANS["month"], LOANS["bad"], strict=True)]
    )
    options = {"unknown": unknown, "by": "month", "cutoff": "ks", "metrics": ["auc", "psi", "mean_score", "flagged"]}
    if form == "batches":
        running = tallymark.Accumulator("binary", reference="sample=train", **options)
        for part in (data[:2000], data[2000:]):
            running.update("bad", score="pd", data=part)
        result = running.result()
    else:
        data.to_csv(tmp_path / "loans.csv", index=False)
        given = {"frame": data, "csv": tmp_path / "loans.csv", "dask": dd.from_pandas(data, npartitions=3)}[form]
        result = evaluate("bad", score="pd", data=given, **options)
    known, threshold = LATER[LATER["month"] < 9], result.cutoffs["pd"].threshold
    assert result.rows == len(known) and result["auc"].value == pytest.approx(roc_auc_score(known["bad"], known["pd"]))
    assert [result[name].value for name in ("mean_score", "flagged")] == pytest.approx(
        [LATER["pd"].mean(), (LATER["pd"] >= threshold).mean()]
    )
    last = result.slices.row(-1, named=True)
    assert (last["rows"], last["pending"], last["roc_auc"]) == (0, len(LATER) - len(known), None) and last["psi"] > 0.3
    assert "month = 9" in kinds(result)["outcomes_pending"]


def test_a_period_that_was_dropped_for_its_truth_is_named():
    data = LATER.assign(bad=LATER["bad"].where(LATER["month"] < 9))
    assert "month = 9" in kinds(evaluate("bad", score="pd", data=data, by="month", missing="drop"))["outcomes_pending"]


def test_a_cutoff_is_tuned_on_the_development_rows_and_then_applied():
    result = evaluate(**BOTH, data=LOANS, cutoff="ks")
    fpr, tpr, thresholds = roc_curve(TRAIN["bad"], TRAIN["pd"])
    chosen = {model: cutoff.threshold for model, cutoff in result.cutoffs.items()}
    assert chosen["pd"] == thresholds[(tpr - fpr).argmax()] and not result.cutoffs["pd"].held_out
    assert result["f1", "points"] == evaluate(**BOTH, data=LATER, cutoff=chosen)["f1", "points"]
    as_flags = evaluate(**BOTH, data=LATER, cutoff=[f"points={chosen['points']}", "recall>=0.5"])
    assert as_flags["f1", "points"] == result["f1", "points"] and as_flags.cutoffs["pd"].tuned


def test_the_bands_of_each_sample():
    bands = evaluate(**BOTH, data=LOANS, bands=[560, 600, 640]).bands.filter(model="points", sample="oot")
    rows = LOANS[LOANS["sample"] == "oot"]
    counts = pd.crosstab(pd.cut(rows["points"], [0, 560, 600, 640, 999]), rows["bad"]).to_numpy()
    running = counts.cumsum(0)
    assert bands.select("negatives", "positives").to_numpy().tolist() == counts.tolist()
    assert bands["cumulative_rate"].to_list() == pytest.approx(running[:, 1] / running.sum(1))
    assert bands["ks"].to_list() == pytest.approx(np.diff(running / running[-1]).ravel())


def test_cost_is_the_headline_with_a_paired_test():
    cutoffs, costs = {"pd": 0.1, "points": 580}, {"cost_fp": 0.1, "cost_fn": 0.7, "amount": "amount"}
    result = evaluate(**BOTH, data=LATER, cutoff=cutoffs, **costs)
    flags = LATER["pd"] >= 0.1, LATER["points"] <= 580
    each = [LATER["amount"] * np.where(LATER["bad"], 0.7 * ~own, 0.1 * own) for own in flags]
    test = result.report.comparisons[0]
    assert (test.metric, test.outcome) == ("cost", "worse") and result["cost", "pd"].value == pytest.approx(
        each[0].sum()
    )
    assert (test.difference, test.se) == pytest.approx(
        (each[1].sum() - each[0].sum(), len(LATER) * stats.sem(each[1] - each[0]))
    )
    assert evaluate("bad", flags[0] * 1, data=LATER, **costs)["cost"] == result["cost", "pd"]
    swaps = result.swaps.filter(flagged_by="model").row(0, named=True)
    only = LATER["bad"][flags[1] & ~flags[0]]
    assert (swaps["rows"], swaps["positive_rate"]) == (len(only), pytest.approx(only.mean()))


def test_a_tuned_cost_is_cross_fitted():
    result = evaluate("bad", score="pd", data=LATER, cost_fp=1, cost_fn=8)
    assert result["cost"].value == pytest.approx(result.cutoffs["pd"].held_out_cost)


def test_calibration_as_r_gives_it():
    expected = answers("reference/validation")["two_class_example.csv"]
    names = [name for name, value in expected.items() if isinstance(value, float) and not name.endswith("_se")]
    given = {name: expected[name] for name in ("truth", "positive", "score")}
    result = evaluate(**given, data=shared("data/reference/two_class_example.csv"), metrics=names)
    assert [result[name].value for name in names] == pytest.approx([expected[name] for name in names], abs=1e-8)


@pytest.mark.parametrize(("rows", "slope", "shift"), [(40, 1, 0), (3000, 0.05, -5), (200_000, 4, 6)])
def test_the_slope_is_a_logistic_regressions(rows, slope, shift):
    logits, weight = RANDOM.normal(-1, 2, rows), RANDOM.uniform(0.5, 2, rows)
    truth = RANDOM.random(rows) < expit(shift + slope * logits)
    fitted = LogisticRegression(C=np.inf, tol=1e-12, solver="newton-cholesky").fit(logits[:, None], truth, weight)
    names = ["calibration_slope", "calibration_intercept"]
    result = evaluate(truth, score=expit(logits), weight=weight, metrics=names)
    assert result[names[0]].value == pytest.approx(fitted.coef_.item(), rel=1e-7)
    assert (weight * expit(logits + result[names[1]].value)).sum() == pytest.approx(weight[truth].sum(), rel=1e-8)
    assert evaluate(truth, score=expit(-logits), weight=weight, metrics=names, lower_is_positive=True)[
        names[0]
    ].value == pytest.approx(result[names[0]].value)


@pytest.mark.parametrize("score", [[0.1, 0.2, 0.8, 0.9], [0.5] * 4])
def test_a_slope_that_does_not_exist(score):
    assert "never vary" in evaluate([0, 0, 1, 1], score=score, metrics="calibration_slope")["calibration_slope"].reason


def test_a_grade_that_is_off_at_a_low_rate():
    grade = RANDOM.choice(5, 80_000, p=[0.1, 0.3, 0.3, 0.2, 0.1])
    chance = np.array([0.001, 0.003, 0.008, 0.02, 0.05])[grade]
    truth = RANDOM.random(len(grade)) < chance * np.where(grade == 0, 3.5, 1)
    result = evaluate(truth, score=chance, by={"grade": grade})
    told, first = kinds(result), result.slice_calibration.row(0, named=True)
    assert "about 0.10%" in told["miscalibrated"] and "grade = 0" in told["miscalibrated_slice"]
    assert first["p_value"] == pytest.approx(2 * stats.binom.sf(truth[grade == 0].sum() - 1, first["rows"], 0.001))
    assert len(result.calibration) == 5 and result.plot("calibration").get_xlim()[1] < 0.1
    assert "Precision" not in str(result) and "flags nobody" in str(result) and result["recall"].value == 0


def test_rates_at_another_prevalence():
    result = evaluate("bad", score="pd", data=LATER, cutoff=0.1, thresholds=0.1, prevalence=0.02)
    recall, specificity, row = result["recall"].value, result["specificity"].value, result.thresholds.row(0, named=True)
    caught, wasted = 0.02 * recall, 0.98 * (1 - specificity)
    expected = [caught / (caught + wasted), (0.98 - wasted) / (1 - caught - wasted), caught - wasted / 9]
    assert [row[f"{name}_at_prevalence"] for name in ("precision", "npv", "net_benefit")] == pytest.approx(expected)
    assert [result[f"{name}_at_prevalence"].value for name in ("precision", "npv")] == pytest.approx(expected[:2])


def test_thresholds_go_to_the_models_whose_scale_they_are_on():
    table = evaluate(**BOTH, data=LATER, thresholds=[0.1, 580]).thresholds
    assert table.select("model", "threshold").rows() == [("pd", 0.1), ("points", 580)]


def test_quadratic_kappa_needs_an_order():
    truth, pred = np.array(["low", "mid", "high"])[RANDOM.integers(0, 3, (2, 200))]
    order = ["low", "mid", "high"]
    value = evaluate(truth, pred, labels=order, metrics="qwk")["qwk"].value
    assert value == pytest.approx(cohen_kappa_score(truth, pred, labels=order, weights="quadratic"))
    with pytest.raises(InputError, match="labels="):
        evaluate(truth, pred, metrics="qwk")


def test_a_reference_for_regression():
    data = LOANS.assign(guess=LOANS["amount"] + RANDOM.normal(size=ROWS) * np.where(LOANS["sample"] == "train", 0.5, 1))
    result = evaluate("amount", "guess", data=data)
    assert "MAE" in kinds(result)["overfitted"] and result.gaps["low"][0] > 0


def test_the_chinese_workbook_is_in_chinese():
    data = LOANS.rename(columns={"month": "月份"}).replace({"train": "训练", "test": "测试", "oot": "时间外"})
    given = {
        "cutoff": "flagged<=0.2",
        "thresholds": 0.1,
        "prevalence": 0.02,
        "cost_fp": 1,
        "cost_fn": 5,
        "title": "=验证",
    }
    result = evaluate("bad", score=data["pd"], data=data, by="月份", **given)
    book = openpyxl.load_workbook(io.BytesIO(workbook.render(result.report, "zh")))
    texts = [cell.value for sheet in book for row in sheet for cell in row if isinstance(cell.value, str)]
    latin = {
        word
        for text in (*book.sheetnames, *texts)
        if "evaluate(" not in text
        for word in text.split()
        if word.isascii() and word.islower()
    }
    assert latin <= {"bad", "sample=训练"} and len(book["图表"]._charts) == 6 and book["概要"]["B1"].data_type == "s"


def test_a_reversed_score_gets_no_praise_for_its_ks():
    result = evaluate("bad", score="points", data=LATER, metrics="ks")
    assert "backwards" in result.verdict and not result.record_checks("ks≥10%")
    assert evaluate("bad", score="pd", data=LATER, metrics="ks").record_checks("ks≥10%")


def test_training_rows_are_found_wherever_they_are_marked(tmp_path):
    marked = LOANS.rename(columns={"sample": "s"}).replace({"train": "Derivation cohort"}).reset_index(names="id")
    marked[["id", "bad"]].to_csv(tmp_path / "truth.csv", index=False)
    marked[["id", "s", "pd"]].to_csv(tmp_path / "model.csv", index=False)
    assert evaluate("bad", score="pd", data=[tmp_path / "truth.csv", tmp_path / "model.csv"], id="id").rows == len(
        LATER
    )
    unscored = marked.assign(pd=LATER["pd"])
    assert evaluate("bad", score="pd", data=unscored, missing="drop").to_dict()["reference"] is None
    assert "outcomes_pending" not in kinds(evaluate(value="pd", data=LOANS, by="month"))


def test_fewer_positives_are_no_overfitting():
    thinned = LOANS[(LOANS["sample"] == "train") | (LOANS["bad"] == 0) | (RANDOM.random(ROWS) < 0.3)]
    assert "overfitted" not in kinds(evaluate("bad", (thinned["pd"] > 0.15) * 1, data=thinned))


def test_twice_too_low_is_nearer_than_four_times_too_high():
    chance = RANDOM.uniform(0.01, 0.1, 20_000)
    result = evaluate(RANDOM.random(len(chance)) < chance, score={"half": chance / 2, "x4": chance * 4}, metrics="oe")
    assert result.report.comparisons[0].outcome == "worse"


def test_a_cost_adds_up_over_folds():
    result = evaluate("bad", score="pd", data=LATER, fold="amount", cutoff=0.2, cost_fp=1, cost_fn=3)
    assert result["cost"].value == pytest.approx(result.cutoffs["pd"].cost)


def test_certain_probabilities_have_no_say_in_the_slope():
    with_zeros = evaluate(
        "bad", score=LATER["pd"].where(LATER["amount"] > 1, 0), data=LATER, metrics="calibration_slope"
    )
    without = evaluate("bad", score="pd", data=LATER, where="amount>1", metrics="calibration_slope")
    assert with_zeros["calibration_slope"].value == pytest.approx(without["calibration_slope"].value)
    assert "exactly 0 or 1" in " ".join(with_zeros.assumptions)


def test_the_share_flagged_is_one_figure():
    result = evaluate(
        "bad",
        score="pd",
        data=LOANS.assign(bad=LOANS["bad"].where(LOANS["month"] < 9)),
        unknown="",
        metrics="flagged",
        cutoff=0.1,
    )
    assert result["flagged"].value == pytest.approx(result.cutoffs["pd"].flagged)
