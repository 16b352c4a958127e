"""Cut-offs against brute force; deciles, findings, checks and counts."""

import math

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import sklearn.metrics as sk
from support import assert_same, binary_scores, curve_of, noisy_labels

import tallymark
from tallymark.analyses.curves import Curves


def operating_points(truth, score, weight, amount):
    thresholds = np.append(np.inf, np.unique(score)[::-1])
    places = np.searchsorted(-thresholds, -score)
    tp, fp, caught, wasted = (
        np.bincount(places, mass).cumsum()
        for mass in (weight * truth, weight * (1 - truth), weight * amount * truth, weight * amount * (1 - truth))
    )
    fn, tn = tp[-1] - tp, fp[-1] - fp
    with np.errstate(invalid="ignore"):
        precision, recall = tp / (tp + fp), tp / tp[-1]
        mcc = np.nan_to_num((tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))
    return thresholds, {
        None: -(0.1 * wasted + 0.6 * (caught[-1] - caught)),
        "f2": 5 * tp / (5 * tp + 4 * fn + fp),
        "ks": recall - fp / fp[-1],
        "mcc": mcc,
        "precision>=0.6": np.where(precision >= 0.6, recall, -1),
        "recall>=0.8": np.where(recall >= 0.8, precision, -1),
        "specificity>=0.95": np.where(tn / fp[-1] >= 0.95, recall, -1),
        "flagged<=0.1": np.where((tp + fp) / (tp + fp)[-1] <= 0.1, recall, -1),
    }


@pytest.mark.parametrize(("rows", "decimals"), [(300, 1), (300, 9), (120_000, 9)])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_rule_finds_the_exact_optimum(rows, decimals, weighted):
    (truth, score), random = binary_scores(rows), np.random.default_rng(1)
    score, amount = score.round(decimals), random.lognormal(size=rows)
    weight = random.uniform(0.5, 2, rows) if weighted else None
    thresholds, objectives = operating_points(truth, score, np.ones(rows) if weight is None else weight, amount)
    for rule, objective in objectives.items():
        costs = {} if rule else {"cost_fp": 0.1, "cost_fn": 0.6, "amount": amount}
        chosen = tallymark.choose_cutoff(truth, score, rule, weight=weight, **costs)
        assert chosen == thresholds[objective.argmax()], rule
        assert tallymark.choose_cutoff(truth, -score, rule, weight=weight, lower_is_positive=True, **costs) == -chosen
        assert chosen.flagged == pytest.approx(np.average(score >= chosen, weights=weight))
        assert rule or chosen.cost == pytest.approx(-objective.max())


def test_a_constraint_on_the_lower_limit():
    truth, score = binary_scores(3000)
    chosen = tallymark.choose_cutoff(truth, score, "precision.low>=0.6")
    assert chosen > tallymark.choose_cutoff(truth, score, "precision>=0.6")
    flagged = truth[score >= chosen]
    assert 0.6 <= scipy.stats.binomtest(int(flagged.sum()), len(flagged)).proportion_ci(method="wilson").low < 0.603


def test_flagging_none_and_an_unreachable_constraint():
    truth, score = [0, 1, 0, 0], [0.9, 0.5, 0.5, 0.1]
    result = tallymark.evaluate(truth, score=score, cost_fp=5, cost_fn=1)
    assert (result.cutoffs["model"].threshold, result.cutoffs["model"].cost) == (math.inf, 1)
    assert math.isnan(result["precision"].value) and result["precision"].reason
    with pytest.raises(ValueError, match=r"highest precision.*0\.3333"):
        tallymark.evaluate(truth, score=score, cutoff="precision>=0.9")


def test_cross_fitting_removes_the_flattery():
    random, tuned, held_out = np.random.default_rng(0), [], []
    for _ in range(40):
        result = tallymark.evaluate(
            random.integers(0, 2, 100), score=random.random(100), cutoff="ks", metrics="balanced_accuracy"
        )
        tuned.append(result.cutoffs["model"].in_sample["balanced_accuracy"].value)
        held_out.append(result.cutoffs["model"].held_out["balanced_accuracy"].value)
        assert result.record_checks("balanced_accuracy>=0")[0].value == held_out[-1]
    assert np.mean(tuned) > 0.54 and np.mean(held_out) == pytest.approx(0.5, abs=0.025)


@pytest.mark.parametrize(("rows", "decimals"), [(1000, 1), (200_000, 12)])
def test_deciles_and_curves_are_exact(rows, decimals):
    truth, score = binary_scores(rows)
    points = (800 - 500 * score.round(decimals)).round(9)
    result = tallymark.evaluate(truth, score=points, lower_is_positive=True)
    deciles, histogram = result.deciles, result.report.section(Curves).histograms["model"]
    assert deciles["rows"].sum() == rows and (decimals == 1 or set(deciles["rows"]) == {rows // 10})
    for band in deciles.iter_rows(named=True):
        inside, so_far = (points >= band["score_from"]) & (points <= band["score_to"]), points <= band["score_to"]
        assert (band["rows"], band["positives"]) == (inside.sum(), truth[inside].sum())
        assert band["lift"] == pytest.approx(truth[inside].mean() / truth.mean())
        assert band["ks"] == pytest.approx(so_far[truth == 1].mean() - so_far[truth == 0].mean())
    curve = curve_of(result)
    assert len(curve.tpr) < 3000 and sk.auc(curve.fpr, curve.tpr) == pytest.approx(result["roc_auc"].value, abs=1e-5)
    assert (curve.tpr - curve.fpr)[curve.ks_index] == pytest.approx(result["ks"].value)
    assert histogram.positives.sum() == pytest.approx(1)
    if decimals > 1:
        assert histogram.positives == pytest.approx(np.histogram(points[truth == 1], histogram.edges)[0] / truth.sum())


def kinds(*args, **kwargs):
    return [finding.kind for finding in tallymark.evaluate(*args, **kwargs).findings]


def test_findings():
    (truth, score), random = binary_scores(4000), np.random.default_rng(5)
    group = np.arange(4000) % 4
    assert kinds(truth, score=score, by=group) == []
    assert kinds(truth, score=1 - score, metrics="f1", confidence=None)[0] == "auc_below_half"
    assert kinds(truth, score=random.normal(size=4000)) == ["no_better_than_trivial"]
    assert kinds(truth, score=np.sqrt(score)) == ["miscalibrated"]
    assert kinds(truth, score=np.where(group == 0, random.permutation(score), score) * 9, by=group) == ["weak_slice"]
    assert kinds(truth, score=9 * score, by=np.where((truth == 1) & (group == 0), 1, group)) == ["unusual_rate"]
    assert kinds(truth, score=np.where((truth == 1) & (group == 0), np.nan, 9 * score), missing="drop") == [
        "dropped_rows_differ"
    ]
    pred = noisy_labels(random, group, 4)
    assert kinds(group, np.where(pred == 3, 7, pred)) == ["never_predicted", "unknown_labels"]
    assert kinds(np.arange(1000) < 10, np.zeros(1000, bool)) == ["no_better_than_trivial", "never_predicted"]


def test_checks(capsys):
    truth = [1] * 50 + [0] * 50
    result = tallymark.evaluate(truth, {"old": [1] * 31 + [0] * 69, "new": [1] * 30 + [0] * 70})
    assert result.check("accuracy>=0.8", "delta.accuracy>=-0.01", "fpr.high<0.1") and not capsys.readouterr().out
    assert not result.check("accuracy>=0.8", "accuracy.low>=0.8")
    assert capsys.readouterr().out.startswith("FAIL accuracy.low>=0.8: new has 0.711")
    assert [check["passed"] for check in result.to_dict()["checks"]] == [True, True, True, False]
    assert not tallymark.evaluate([0, 0], score=[0.1, 0.2]).check("roc_auc>=0")
    for check in ("accuracy=0.8", "acuracy>=0.8", "f2>=0.1", "accuracy>=high"):
        with pytest.raises(ValueError):
            result.check(check)


def test_from_counts_is_evaluate_on_those_rows():
    matrix, labels = np.array([[30, 2, 0], [4, 11, 5], [1, 0, 9]]), ["z", "a", "m"]
    truth, pred = (np.array(labels)[side.ravel().repeat(matrix.ravel())] for side in np.indices((3, 3)))
    counted = tallymark.from_counts(matrix, labels=labels)
    assert_same(counted.to_dict(), tallymark.evaluate(truth, pred, labels=labels, task="multiclass").to_dict())
    assert (counted.confusion_matrix == matrix).all()
    assert tallymark.from_counts(tp=20, fp=5, fn=10, tn=65).confusion_matrix.tolist() == [[65, 5], [10, 20]]
    for bad in ([[0.5, 0.1], [0.1, 0.3]], [[1, -1], [0, 2]], [[1, 2, 3]], [[0, 0], [0, 0]]):
        with pytest.raises(ValueError):
            tallymark.from_counts(bad)


def test_guessing_is_not_passed_off_as_skill():
    result = tallymark.from_counts(tp=150, fn=150, fp=350, tn=350, metrics="macro_f1")
    assert "not clearly better than guessing" in result.verdict and result.findings[0].kind == "no_better_than_trivial"


def test_slices_other_models_and_units_change_no_cross_fitted_figure():
    truth, score, other = binary_scores(400, models=2)
    score, given = score.round(1), {"cost_fp": 1, "cost_fn": 3, "metrics": "f1"}
    variants = [
        {"score": {"a": score}},
        {"score": {"a": 100 * score}, "by": np.arange(400) % 3},
        {"score": {"b": other, "a": score}},
    ]
    assert len({tallymark.evaluate(truth, **given, **variant).cutoffs["a"].held_out_cost for variant in variants}) == 1


def test_a_float32_score_at_the_cutoff_is_flagged():
    result = tallymark.evaluate([1, 1, 0], score=np.array([0.7, 0.7, 0.1], "f4"), cutoff=0.7)
    assert (result["recall"].value, result.cutoffs["model"].threshold) == (1, 0.7)


def test_a_cross_tabulation_is_read_by_its_names():
    result = tallymark.from_counts(pd.crosstab(np.array(list("abcc")), np.array(list("abdb"))).iloc[:, ::-1])
    assert result["accuracy"].value == 0.5 and result.labels == list("abcd")


def test_few_rows_give_no_impossible_interval_on_a_difference():
    test = tallymark.evaluate([0, 1] * 5, score={"a": [0, 1] * 5, "b": [1, 0] * 4 + [0, 1]}).report.comparisons[0]
    assert -1 <= test.low < test.high <= 1
    assert not tallymark.evaluate([0, 1], score=[3, 9]).record_checks("f1>=0.8")
