"""Variances, tests, intervals and cut-offs against R, and the three whole jobs."""

import itertools

import numpy as np
import polars as pl
import pytest
from scipy import special
from support import answers, shared, slices_of

import tallymark


def close(value, tolerance=1e-9):
    return pytest.approx(value, rel=tolerance, abs=1e-14)


@pytest.mark.parametrize("name", ["asah", "delong1988"])
def test_delong_variances_and_paired_tests(name):
    known, path = answers(f"reference/{name}"), shared(f"data/reference/{name}.csv")
    for model, baseline in itertools.combinations([marker for marker in known["auc"] if marker != "call"], 2):
        result = tallymark.evaluate(known["truth"], score=[baseline, model], data=path, positive=known["positive"])
        for marker in (model, baseline):
            estimate, expected = result["roc_auc", marker], known["auc"][marker]
            assert (estimate.value, estimate.se**2, estimate.method) == (
                close(expected["auc"]),
                close(expected["delong_variance"]),
                "delong",
            )
        test, expected = result.report.comparisons[0], known["paired_delong"][f"{model}_minus_{baseline}"]
        assert (test.difference / test.se, test.p_value) == (close(expected["z"]), close(expected["p"]))
        low, high = expected["difference_ci95"]
        assert test.low < low and high < test.high and test.high - test.low < 1.3 * (high - low)


@pytest.mark.parametrize("cluster", ["roi", "slide"])
def test_obuchowski(cluster):
    known, path = (
        answers("reference/mitotic_clustered")[f"by_{cluster}"],
        shared("data/reference/mitotic_clustered.csv"),
    )
    for reader in range(1, 6):
        models = [f"scannerA_{reader}", f"microscope_{reader}"]
        result = tallymark.evaluate("truth", score=models, data=path, cluster=cluster)
        assert [result["roc_auc", model].se ** 2 for model in models] == close(
            [known["single"][model]["auc.var"] for model in models]
        )
        test, expected = result.report.comparisons[0], known["paired_microscope_vs_scannerA"][f"observer{reader}"]
        may_be_clear = expected["auc.AminusB"] / expected["auc.se.AminusB"] > special.stdtrit(
            known["clusters"] - 1, 0.975
        )
        assert test.outcome == "unclear" or (test.outcome == "better" and may_be_clear)
        assert np.isnan(test.low) == (known["clusters"] < 5)
        assert (test.se**2, test.p_value) == (
            close(expected["auc.var.AminusB"]),
            pytest.approx(expected["p.value"], abs=1e-9),
        )


@pytest.mark.parametrize("marker", ["s100b", "ndka", "wfns"])
def test_youden_bootstrap_and_slices(marker):
    known, data = answers("reference/asah"), pl.read_csv(shared("data/reference/asah.csv"))
    threshold = tallymark.choose_cutoff(data["outcome"], data[marker], "ks", positive="Poor")
    assert threshold == known["youden"][marker][0]["lowest_score_called_positive"]
    given = {"truth": "outcome", "score": marker, "data": data, "positive": "Poor", "metrics": "roc_auc"}
    resampled = tallymark.evaluate(**given, interval="bootstrap", resamples=40_000)["roc_auc"]
    assert [resampled.low, resampled.high] == pytest.approx(
        np.mean(list(known["bootstrap_auc_ci95"][marker].values()), axis=0), abs=0.005
    )
    for part in slices_of(tallymark.evaluate(**given, by="gender")):
        expected = known["unpaired_delong_female_minus_male"][marker][part.value.lower()]
        assert part.models[marker]["roc_auc"].se ** 2 == close(expected["delong_variance"])


def test_wilson_and_logit_intervals():
    known, path = answers("reference/two_class_example"), shared("data/reference/two_class_example.csv")
    result = tallymark.evaluate("truth", "predicted", class_scores=["Class2", "Class1"], data=path, positive="Class1")
    for ours, theirs in {
        "accuracy": "accuracy",
        "recall": "sensitivity",
        "specificity": "specificity",
        "precision": "ppv",
        "npv": "npv",
    }.items():
        assert [result[ours].low, result[ours].high] == close(known["intervals"][theirs]["wilson95"])
    auc, se = known["proc"]["auc"], known["proc"]["delong_variance"] ** 0.5
    on_logit_scale = special.expit(special.logit(auc) - special.ndtri(0.975) * se / auc / (1 - auc))
    assert on_logit_scale - se / 2 < result["roc_auc"].low <= on_logit_scale


def test_multiclass_and_regression():
    known = answers("reference/hpc_cv")
    order = known["caret"]["labels"]
    result = tallymark.evaluate(
        "obs", "pred", class_scores=order, labels=order, data=shared("data/reference/hpc_cv.csv")
    )
    assert result.confusion_matrix.tolist() == known["caret"]["matrix_rows_truth_cols_predicted"]
    assert result["roc_auc"].value == close(known["yardstick"]["roc_auc"]["macro"])
    assert result.classes["specificity"].to_list() == close(
        [known["caret"]["by_class"][label]["Specificity"] for label in order]
    )
    known = answers("reference/solubility_test")["yardstick"]
    result = tallymark.evaluate("solubility", "prediction", data=shared("data/reference/solubility_test.csv"))
    assert [result[name].value for name in ("rmse", "mae", "r2")] == close(
        [known[name] for name in ("rmse", "mae", "rsq_trad")]
    )
    assert np.isnan(result["mape"].value) and "zeros" in result["mape"].reason


def test_saved_files():
    known, result = answers("saved/credit_logistic"), tallymark.evaluate(data=shared("data/saved/credit_logistic.csv"))
    assert [result[name].value for name in ("accuracy", "kappa", "f1", "roc_auc")] == close(
        [known[name] for name in ("accuracy", "kappa", "f1", "auc")]
    )
    known, result = (
        answers("saved/cifar10_top_confidence"),
        tallymark.evaluate(data=shared("data/saved/cifar10_top_confidence.csv")),
    )
    expected = known["accuracy"], known["calibration"]["bins_10"]["expected_calibration_error"]
    assert (result["accuracy"].value, result["ece"].value) == close(expected, 1e-7) and "roc_auc" not in result
    known = answers("saved/decimal_comma_five_models")["models"]
    path = shared("data/saved/decimal_comma_five_models.csv")
    result = tallymark.evaluate("hospital_death", list(known), score=[f"{name}_prob" for name in known], data=path)
    for name, expected in known.items():
        auc = result["roc_auc", f"{name}_prob"]
        assert (auc.value, auc.se**2) == close((expected["auc"], expected["delong_variance"]))
        assert result.confusion_matrix_of(f"{name}_prob").ravel().tolist() == [
            expected[cell] for cell in ("tn", "fp", "fn", "tp")
        ]
    for file, marker in itertools.product(("r_write_csv", "r_write_csv2"), ("alb", "tp", "totscore")):
        auc = tallymark.evaluate("popind", score=marker, data=shared(f"data/saved/{file}.csv"), missing="drop")[
            "roc_auc"
        ]
        expected = answers("reference/delong1988")["with_missing"]["auc"][marker]
        assert (auc.value, auc.se**2) == close((expected["auc"], expected["delong_variance"]))


CREDIT = {
    "truth": "status",
    "score": ["champion", "challenger"],
    "positive": "bad",
    "lower_is_positive": "champion",
    "missing": "drop",
    "by": ["month", "region"],
    "cost_fp": 0.08,
    "cost_fn": 0.6,
    "amount": "amount",
}


def test_credit_job():
    result = tallymark.evaluate(**CREDIT, data=shared("data/jobs/credit.csv"))
    assert (result.rows, result.report.dropped) == (58_923, 1077) and "no clear difference" in result.verdict
    values = [result[name, model].value for name in ("roc_auc", "ks") for model in result.models]
    assert values == pytest.approx([0.74385, 0.74853, 0.3529, 0.3739], abs=5e-5)
    assert [(cutoff.threshold, round(cutoff.cost, 2)) for cutoff in result.cutoffs.values()] == [
        (550, 22_936_676.80),
        (0.2143, 22_675_462),
    ]
    assert all(
        cutoff.cost < cutoff.held_out_cost < cutoff.cost_flagging_none == close(26_260_764)
        for cutoff in result.cutoffs.values()
    )
    slices = {part.value: part for part in slices_of(result)}
    assert list(slices)[:12] == [f"2025-{month}" for month in range(1, 13)] and slices["NA"].rows == 5684
    told = {finding.kind: finding.message for finding in result.findings}
    assert told.keys() == {
        "worse_in_slice",
        "unusual_rate",
        "dropped_rows_differ",
        "miscalibrated",
        "miscalibrated_slice",
    }
    assert (
        "West" in told["worse_in_slice"] and "by 0.045" in told["worse_in_slice"] and "2025-12" in told["unusual_rate"]
    )


def test_intents_job():
    result = tallymark.evaluate(data=[shared(f"data/jobs/intents_{name}.csv") for name in ("gold", "a", "b")], id="id")
    values = [result[name, model].value for name in ("accuracy", "macro_f1") for model in ("intents_a", "intents_b")]
    assert values == pytest.approx([0.877, 0.898, 0.80380, 0.80028], abs=5e-6)
    outcomes = {test.metric: test.outcome for test in result.report.comparisons}
    assert (outcomes["accuracy"], outcomes["macro_f1"]) == ("better", "unclear")
    never, strays = result.findings
    assert "跨境订单清关问题" in never.message and "5 rows" in strays.message and "0.75026" in strays.message


def test_sales_job():
    given = {"truth": "sales", "pred": ["current", "new"], "data": shared("data/jobs/sales.csv")}
    by_row, by_store = tallymark.evaluate(**given, by="store"), tallymark.evaluate(**given, cluster="store")
    assert [by_row["mae", model].value for model in by_row.models] == pytest.approx([36.698, 38.165], abs=5e-4)
    assert [result.report.comparisons[0].se for result in (by_row, by_store)] == pytest.approx([0.24, 1.08], abs=5e-3)
    assert "worse" in by_row.verdict and "no clear difference" in by_store.verdict
    assert [finding.message for finding in by_store.findings] == [
        "store = 040 is 2.5% of the rows but 47% of the absolute error of new. The same holds for current (46%)."
    ]
    assert slices_of(by_row)[0].value == "001"
