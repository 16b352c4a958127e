"""What is said, and what is not said on too little evidence."""

import itertools
import math

import numpy as np
import pytest
import scipy.stats
import sklearn.metrics as sk
from support import binary_scores, noisy_labels, slices_of

import tallymark


def comparisons(result):
    return {test.metric: test for test in result.report.comparisons}


@pytest.mark.parametrize(("positives", "negatives"), [(1, 200), (4, 200), (200, 4)])
def test_under_five_of_a_class_gives_no_interval_and_no_verdict(positives, negatives):
    truth = np.repeat([1, 0], [positives, negatives])
    result = tallymark.evaluate(truth, score={"a": np.linspace(0, 1, len(truth)), "b": 0.1 + 0.8 * truth})
    reason = f"too few {'positives' if positives < 5 else 'negatives'}: {min(positives, negatives)}"
    for name in ("roc_auc", "ks", "average_precision", "f1", "mcc", "log_loss"):
        estimate, test = result[name, "b"], comparisons(result)[name]
        assert math.isnan(estimate.low) and math.isnan(test.low) and test.outcome == "unclear"
        assert reason in estimate.reason and reason in str(test.reason)
    assert reason in result.verdict and "better" not in result.verdict
    assert comparisons(result)["accuracy"].outcome == "better"  # McNemar's test is exact.
    assert not result.record_checks("roc_auc.low>=0") and not result.record_checks("delta.f1.low>=-1")
    assert reason in tallymark.evaluate(truth, score=truth * 0.5).verdict


@pytest.mark.parametrize(
    ("cluster", "reason"),
    [(np.arange(200) % 4, "too few clusters: 4"), (np.arange(200) // 10, "hold the rarer rows: 3")],
)
def test_under_five_clusters_gives_no_interval(cluster, reason):
    truth = (np.arange(200) < 30) * 1
    result = tallymark.evaluate(truth, {"a": 1 - truth, "b": truth}, cluster=cluster)
    assert all(reason in result[name, "b"].reason for name in ("accuracy", "f1")) and reason in result.verdict
    assert {test.outcome for test in result.report.comparisons} == {"unclear"}


def test_an_average_over_many_small_classes_keeps_its_interval():
    truth = np.arange(60) % 30
    estimate = tallymark.evaluate(truth, noisy_labels(np.random.default_rng(0), truth, 30), task="multiclass")[
        "macro_f1"
    ]
    assert estimate.low < estimate.value < estimate.high


def test_slices_too_small_to_judge_get_no_star_and_are_not_the_weakest():
    truth, first, second = binary_scores(3000, models=2)
    by = np.array([f"large {at % 8}" for at in range(3000)])
    for number, row in enumerate(np.flatnonzero(truth)[:20]):
        members = [row, *np.flatnonzero(truth == 0)[10 * number : 10 * number + 10]]
        by[members], first[row], second[row] = f"tiny {number}", 1.0, 0.0
    for confidence in (0.95, None):
        result = tallymark.evaluate(truth, score={"a": first, "b": second}, by=by, confidence=confidence)
        tiny = [part for part in slices_of(result) if part.value.startswith("tiny")]
        assert {part.comparisons[0].outcome for part in tiny} == {"unclear"}
        assert "tiny" not in str(result) and "too small to judge: 20" in str(result)


def test_the_trivial_predictor_is_the_best_constant_for_each_metric():
    random = np.random.default_rng(0)
    truth, weight = random.gamma(1, 3, 201), random.uniform(0.5, 2, 201)
    constants = [*truth, np.average(truth, weights=weight)]
    trivial = tallymark.evaluate(truth, truth + 1, weight=weight).report.trivial
    losses = {
        "mae": sk.mean_absolute_error,
        "rmse": sk.root_mean_squared_error,
        "mape": sk.mean_absolute_percentage_error,
    }
    for name, loss in losses.items():
        best = min(loss(truth, np.full(201, each), sample_weight=weight) for each in constants)
        assert trivial[name] == pytest.approx(best)
    assert trivial["max_error"] == pytest.approx(np.ptp(truth) / 2)
    midpoints = np.add.outer(truth, truth).ravel() / 2
    best = np.median(np.abs(truth - midpoints[:, None]), axis=1).min()
    assert tallymark.evaluate(truth, truth + 1, metrics="median_ae").report.trivial["median_ae"] == pytest.approx(best)


def test_the_best_constant_labels():
    trivial = tallymark.from_counts(tp=20, fn=10, fp=5, tn=65).report.trivial
    assert [trivial[name] for name in ("f1", "accuracy", "precision", "npv", "fpr")] == pytest.approx(
        [6 / 13, 0.7, 0.3, 0.7, 0]
    )
    truth = np.random.default_rng(0).random((100, 4)) < [0.6, 0.4, 0.1, 0.05]
    trivial = tallymark.evaluate(truth, ~truth).report.trivial
    for average in ("macro", "micro"):
        each = (np.tile(labels, (100, 1)) for labels in itertools.product([0, 1], repeat=4))
        best = max(sk.f1_score(truth, pred, average=average, zero_division=0) for pred in each)
        assert trivial[f"{average}_f1"] == pytest.approx(best)


def test_the_test_against_the_trivial_predictor_is_paired():
    truth = np.random.default_rng(0).lognormal(0, 1, 400)
    nudged = tallymark.evaluate(truth, 0.97 * np.median(truth) + 0.03 * truth)
    assert (
        nudged["mae"].high > nudged.report.trivial["mae"] and "clearly ahead" in nudged.verdict and not nudged.findings
    )
    mostly_zero = truth * (truth > 2)
    assert "not clearly ahead" in tallymark.evaluate(mostly_zero, 0 * truth).verdict


@pytest.mark.parametrize("noise", [0, 1])
def test_a_model_that_is_worse_than_trivial_is_called_worse_and_the_worst_is_named_first(noise):
    truth, errors = np.random.default_rng(0).normal(size=(2, 300))
    assert "clearly worse than the trivial" in tallymark.evaluate(truth, truth + 40 + noise * errors).verdict
    result = tallymark.evaluate(
        truth, {name: truth + shift + noise * errors for name, shift in zip("abc", (9, 40, 5), strict=True)}
    )
    assert "b, a, c did clearly worse than always predicting the median" in result.findings[0].message


def test_the_worst_calibrated_model_is_named_first():
    truth, score = binary_scores(4000)
    (finding,) = tallymark.evaluate(truth, score={"far": score**0.3, "near": score**0.7}).findings
    assert finding.message.startswith("far is miscalibrated") and finding.message.endswith("holds for near.")


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_the_verdict_owns_up_to_a_winners_clear_loss_on_another_metric(order):
    random = np.random.default_rng(0)
    truth = random.normal(size=2000)
    pred = {"a": truth + random.normal(0, 0.5, 2000), "b": truth + 5 * (random.random(2000) < 0.03)}
    verdict = tallymark.evaluate(truth, {name: pred[name] for name in order}).verdict
    assert "But b is clearly worse on RMSE" in verdict and "R²" in verdict
    assert "But" not in tallymark.evaluate(truth, {"a": pred["a"], "b": (pred["a"] + truth) / 2}).verdict


def test_a_difference_too_small_to_show_is_not_better():
    truth = np.arange(2_000_000) % 2
    old = np.where(np.arange(len(truth)) % 20 < 2, 1 - truth, truth)
    new = np.where(np.arange(len(truth)) < 200, truth, old)
    result = tallymark.evaluate(truth, {"old": old, "new": new})
    assert comparisons(result)["f1"].p_value < 0.001 and {test.outcome for test in result.report.comparisons} == {
        "unclear"
    }
    assert "too little to show: F1 0.9000 against 0.9000" in result.verdict


@pytest.mark.parametrize("flips", [0, 4, 5, 6, 9])
def test_one_number_has_one_test(flips):
    truth = np.arange(90) % 3
    models = {"a": np.where(np.arange(90) < flips, (truth + 1) % 3, truth), "b": truth}
    accuracy = comparisons(tallymark.evaluate(truth, models))["accuracy"]
    for name in ("micro_f1", "balanced_accuracy"):
        test = comparisons(tallymark.evaluate(truth, models, metrics=name))[name]
        assert (test.low, test.high, test.p_value, test.outcome) == (
            accuracy.low,
            accuracy.high,
            accuracy.p_value,
            accuracy.outcome,
        )


def test_metrics_that_order_models_alike_have_one_outcome():
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(40):
        truth = random.lognormal(size=60)
        tests = comparisons(
            tallymark.evaluate(truth, {"a": truth + random.normal(0, 1.3, 60), "b": truth + random.normal(size=60)})
        )
        assert tests["mse"].outcome == tests["rmse"].outcome == tests["r2"].outcome
        assert tests["mae"].outcome == tests["wape"].outcome
        assert all((test.low <= 0 <= test.high) == (test.p_value >= 0.05) for test in tests.values() if test.method)
        outcomes.add(tests["mse"].outcome)
    assert outcomes == {"better", "unclear"}


@pytest.mark.parametrize(("won", "lost"), [(4, 0), (5, 0), (7, 1), (8, 1)])
def test_a_few_disagreements_get_the_exact_test(won, lost):
    truth, rows = np.repeat([1, 0], 100), np.arange(200)
    models = {"a": truth * (rows >= won), "b": truth * ((rows < 50) | (rows >= 50 + lost))}
    test = comparisons(tallymark.evaluate(truth, models))["recall"]
    assert test.p_value == pytest.approx(scipy.stats.binomtest(won, won + lost).pvalue)


def test_no_disagreement_on_ten_rows_leaves_room_for_a_difference():
    truth = np.arange(10) % 2
    for name, test in comparisons(tallymark.evaluate(truth, score=dict.fromkeys("ab", truth * 0.9))).items():
        assert name == "ece" or (
            test.high == pytest.approx(-test.low) and test.high > (0 if name in ("log_loss", "brier") else 0.05)
        )


def test_models_that_number_their_classes_differently_are_compared_alike():
    truth, first, second = binary_scores(300, models=2)
    names = np.array(["zero", "one"])
    as_numbers = tallymark.evaluate(truth, {"a": first >= 0.5, "b": second >= 0.5})
    mixed = tallymark.evaluate(names[truth], {"a": names[(first >= 0.5) * 1]}, score={"b": second}, positive="one")
    for name, test in comparisons(as_numbers).items():
        other = comparisons(mixed)[name]
        assert (other.low, other.high, other.p_value) == pytest.approx((test.low, test.high, test.p_value))


def test_a_tuned_cutoff_has_one_set_of_figures():
    truth, first, second = binary_scores(300, models=2)
    result = tallymark.evaluate(
        truth, score={"a": first, "b": second}, cutoff="f1", metrics="f1", by=np.zeros(300, int)
    )
    values, cutoff = [result["f1", model].value for model in "ab"], result.cutoffs["b"]
    assert comparisons(result)["f1"].difference == pytest.approx(values[1] - values[0])
    assert result["f1", "b"] == cutoff.held_out["f1"] == slices_of(result)[0].models["b"]["f1"]
    assert result.classes["f1"][-1] == pytest.approx(values[1]) and f"{values[1]:.4f}" in result.verdict
    in_sample = cutoff.in_sample["f1"].value
    assert in_sample == pytest.approx(sk.f1_score(truth, second >= cutoff.threshold)) and in_sample > values[1]
    assert (
        f"{in_sample:.4f}" not in str(result)
        and result.to_dict()["cutoffs"]["b"]["in_sample"]["f1"]["value"] == in_sample
    )


def test_checks_work_on_regression():
    truth = np.arange(50) / 3
    result = tallymark.evaluate(truth, {"a": truth + np.sin(truth), "b": truth + np.sin(truth) / 2})
    checks = result.record_checks("mae<=1", "r2.low>=0.9", "delta.mae.high<0", "max_error.high<=9")
    assert [check.passed for check in checks] == [True, True, True, False] and "no interval" in checks[-1].message


def test_rare_classes_and_rare_tags_need_evidence_too():
    truth, cluster = np.repeat([0, 1, 2], [600, 10, 10]), np.arange(620) // 10
    assert "rarer rows: 2" in tallymark.evaluate(truth, truth, cluster=cluster).verdict
    tags = np.eye(100, 2, dtype=int)
    assert "too few positives: 2" in tallymark.evaluate(tags, tags).verdict


def test_one_weight_that_dwarfs_the_rest_gives_no_interval():
    truth = np.arange(200) / 3
    result = tallymark.evaluate(truth, truth + np.sin(truth), weight=np.where(truth == 1, 1e4, 1))
    assert math.isnan(result["r2"].low) and "amount to 1.0 rows" in result.verdict


def test_the_weighted_ks_of_a_perfect_model_is_one_and_has_an_interval():
    for seed in range(10):
        truth, weight = np.arange(40) % 2, np.random.default_rng(seed).uniform(0.2, 2, 40)
        estimate = tallymark.evaluate(truth, score=truth * 1.0, weight=weight)["ks"]
        assert estimate.low < estimate.value <= 1 and estimate.value == pytest.approx(1)


def test_the_small_losses_of_a_rare_class_show_their_digits():
    truth = np.arange(400_000) < 40
    scores = {"a": np.where(truth, 0.3, 1e-5), "b": np.where(truth, 0.9, 1e-5)}
    result = tallymark.evaluate(truth, score=scores, metrics="brier")
    assert result.verdict.startswith("b is better than a: Brier score 0.00000100 against 0.0000490")


def test_without_intervals_a_model_is_still_called_worse_than_trivial():
    truth = np.arange(50) / 3
    assert "did worse than always" in tallymark.evaluate(truth, truth + 40, confidence=None).findings[0].message
