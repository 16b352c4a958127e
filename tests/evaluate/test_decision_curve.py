"""Net benefit as a metric, in the table of thresholds and along the decision curve."""

import json

import numpy as np
import openpyxl
import pytest
from sklearn import metrics as sk
from support import binary_scores, shared

import tallymark
from tallymark.analyses.decision_curve import DecisionCurve
from tallymark.analyses.decision_curve.benefit import RISKS
from tallymark.cli import run_command


def benefit_curve(result):
    return result.report.section(DecisionCurve).curves["model"]


def by_definition(truth, probability, weight, risk):
    return np.average((probability >= risk) * np.where(truth, 1, -risk / (1 - risk)), weights=weight)


def test_the_answers_of_r():
    expected = json.loads(shared("data/reference/validation.json").read_text())["two_class_example.csv"]
    names, risks = ["net_benefit@0.1", "net_benefit@0.3", "net_benefit@0.5"], [0.1, 0.3, 0.5]
    result = tallymark.evaluate(
        "truth", score="Class1", data=shared("data/reference/two_class_example.csv"), positive="Class1",
        metrics=[*names, "partial_auc@0.1"], thresholds=risks,
    )  # fmt: skip
    assert result.thresholds["net_benefit"].to_list() == pytest.approx([expected[name] for name in names], rel=1e-12)
    assert all(result[name].value == pytest.approx(expected[name], rel=1e-12) for name in [*names, "partial_auc@0.1"])


@pytest.mark.parametrize("rows", [300, 150_000])
@pytest.mark.parametrize("kind", ["plain", "weighted", "float32", "lower"])
def test_metric_table_and_curve_follow_the_definition(rows, kind):
    truth, score = binary_scores(rows)
    percents = np.rint(100 * score)  # Many scores are then exactly at a threshold.
    weight = np.random.default_rng(1).uniform(0.2, 3, rows) if kind == "weighted" else None
    given = {"float32": (percents / 100).astype("f4"), "lower": (100 - percents) / 100}.get(kind, percents / 100)
    thresholds = [0.9, 0.3] if kind == "lower" else [0.1, 0.7]
    result = tallymark.evaluate(
        truth, score=given, weight=weight, lower_is_positive=kind == "lower", thresholds=thresholds,
        metrics=["net_benefit@0.1", "net_benefit@0.7"],
    )  # fmt: skip
    expected = {risk: by_definition(truth, percents / 100, weight, risk) for risk in [*RISKS[::9], 0.1, 0.7]}
    assert benefit_curve(result).value[RISKS.searchsorted(list(expected))] == pytest.approx(list(expected.values()))
    for row, risk in zip(result.thresholds.iter_rows(named=True), (0.1, 0.7), strict=True):
        flags = percents / 100 >= risk
        assert [row["net_benefit"], result[f"net_benefit@{risk}"].value] == pytest.approx([expected[risk]] * 2)
        assert row["net_benefit_of_all"] == pytest.approx(by_definition(truth, 1, weight, risk))
        counts = sk.confusion_matrix(truth, flags, sample_weight=weight).ravel()
        assert [row[name] for name in ("tn", "fp", "fn", "tp")] == pytest.approx(counts)
        for name in ("accuracy", "precision", "recall", "f1"):
            assert row[name] == pytest.approx(getattr(sk, f"{name}_score")(truth, flags, sample_weight=weight))


@pytest.mark.parametrize(("rows", "is_weighted"), [(150, False), (1500, True)])
def test_the_band_and_the_interval_cover_without_being_wide(rows, is_weighted):
    """Calibrated risks that are uniform up to a half have a net benefit of (1/2 - t)² / (1 - t)."""
    random, risks = np.random.default_rng(0), np.array([0.05, 0.25, 0.45])
    truth, at, found = (0.5 - risks) ** 2 / (1 - risks), RISKS.searchsorted(risks), []
    for _ in range(300):
        risk, weight = random.uniform(0, 0.5, rows), random.uniform(0.2, 2, rows) if is_weighted else None
        result = tallymark.evaluate(random.random(rows) < risk, score=risk, weight=weight, metrics="net_benefit@0.25")
        estimate, curve = result["net_benefit@0.25"], benefit_curve(result)
        found.append(np.column_stack([np.array(curve)[:, at], (estimate.value, estimate.low, estimate.high)]))
    values, lows, highs = np.moveaxis(found, 1, 0)
    truth = np.append(truth, truth[1])
    assert (((lows <= truth) & (truth <= highs)).mean(0) > 0.92).all()
    assert ((highs - lows).mean(0) / (3.92 * values.std(0)) < 1.25).all()


def test_the_trivial_predictor_acts_on_all_or_on_none():
    truth, score = binary_scores(400)
    trivial = tallymark.evaluate(truth, score=score, metrics=["net_benefit@0.05", "net_benefit@0.9"]).report.trivial
    assert trivial == pytest.approx({"net_benefit@0.05": by_definition(truth, 1, None, 0.05), "net_benefit@0.9": 0})


def test_points_have_rates_but_no_net_benefit():
    result = tallymark.evaluate([1, 1, 0, 0], score=[500, 560, 550, 700], lower_is_positive=True, thresholds=550)
    assert result.thresholds.select("threshold", "tp", "fp", "net_benefit").rows() == [(550, 1, 1, None)]
    assert "Net benefit" not in str(result)
    with pytest.raises(ValueError, match="between 0 and 1"):
        result.plot("decision_curve")


@pytest.mark.parametrize(("lang", "title"), [("en", "Net benefit"), ("zh", "净获益")])
def test_the_table_is_in_every_view(lang, title, tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("y_true,y_score\n0,0.1\n0,0.6\n1,0.4\n1,0.9\n")
    outputs = [f"--output={tmp_path}/report.{suffix}" for suffix in ("json", "md", "html", "xlsx")]
    assert (
        run_command([f"{tmp_path}/rows.csv", "--thresholds=0.2,0.5", "--thresholds=0.8", f"--lang={lang}", *outputs])
        == 0
    )
    for text in (capsys.readouterr().out, *((tmp_path / f"report.{suffix}").read_text() for suffix in ("md", "html"))):
        assert title in text and "0.4375" in text
    rows = json.loads((tmp_path / "report.json").read_text())["thresholds"]["y_score"]
    assert [row["net_benefit"] for row in rows] == [0.4375, 0, 0.25]
    assert openpyxl.load_workbook(tmp_path / "report.xlsx")["thresholds" if lang == "en" else "各阈值表现"].max_row == 4


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"score": [0.2, 0.7], "thresholds": ["high"]}, "'high', which is no finite number"),
        ({"score": [0.2, 0.7], "thresholds": []}, "from 1 to 1,000"),
        ({"pred": [0, 1], "thresholds": 0.5, "metrics": "f1"}, "Pass score="),
        ({"score": [0.2, 0.7], "metrics": "net_benefit@1"}, "between 0 and 1"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(ValueError, match=message):
        tallymark.evaluate([0, 1], **given)


def test_float32_scores_of_which_the_low_are_positive():
    score = np.float32([0.8, 0.9, 0.8, 0.1] * 50)
    result = tallymark.evaluate(
        [0, 0, 1, 1] * 50, score=score, lower_is_positive=True, metrics="net_benefit@0.2", thresholds=np.array(0.8)
    )
    assert [result["net_benefit@0.2"].value, *result.thresholds["net_benefit"]] == pytest.approx([0.4375] * 2)
