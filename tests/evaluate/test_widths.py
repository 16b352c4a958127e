"""Each kind of interval against its formula worked out apart, or against the spread that a simulation shows."""

import math

import numpy as np
import pytest
import scipy.stats
from scipy.special import ndtr
from support import binary_scores, curve_of

import tallymark


def wilson(hits, rows):
    return scipy.stats.binomtest(int(hits), int(rows)).proportion_ci(method="wilson")


def test_ks_combines_wilsons_limits_at_the_widest_gap():
    truth, score = binary_scores(900)
    estimate, cut = tallymark.evaluate(truth, score=score)["ks"], tallymark.choose_cutoff(truth, score, "ks")
    positives, negatives = (score[truth == label] >= cut for label in (1, 0))
    tpr, fpr = (wilson(flags.sum(), len(flags)) for flags in (positives, negatives))
    down = math.hypot(positives.mean() - tpr.low, fpr.high - negatives.mean())
    up = math.hypot(tpr.high - positives.mean(), negatives.mean() - fpr.low)
    bias = 0.5 * (1 / len(positives) + 1 / len(negatives)) ** (2 / 3)
    assert [estimate.value - estimate.low, estimate.high - estimate.value] == pytest.approx([down + bias, up], rel=3e-3)


def test_the_lowest_recall_has_exact_limits_with_the_upper_one_shared():
    estimate = tallymark.from_counts([[30, 15, 5], [2, 90, 8], [1, 1, 78]])["min_class_recall"]
    expected = scipy.stats.beta.ppf(0.025, 30, 21), scipy.stats.beta.ppf(1 - 0.025 / 3, 31, 20)
    assert (estimate.low, estimate.high) == pytest.approx(expected)


def test_the_roc_band_is_as_wide_as_curves_vary():
    random, truth, heights, reaches = np.random.default_rng(0), np.repeat([1, 0], 400), [], []
    for _ in range(200):
        result = tallymark.evaluate(truth, score=1.2 * truth + random.normal(size=800), metrics="roc_auc")
        curve = curve_of(result)
        tpr, low, high = (np.interp(0.2, curve.fpr, line) for line in (curve.tpr, curve.tpr_low, curve.tpr_high))
        heights.append(tpr)
        reaches.append((high - low) / 2)
    assert np.mean(reaches) == pytest.approx(1.96 * np.std(heights), rel=0.15)


@pytest.mark.parametrize(("hits", "rows"), [(1, 3), (0, 4), (1, 1)])
def test_a_share_of_under_five_rows_has_the_exact_interval(hits, rows):
    estimate = tallymark.from_counts(tp=hits, fn=rows - hits, fp=9, tn=90)["recall"]
    assert (estimate.low, estimate.high) == pytest.approx(scipy.stats.binomtest(hits, rows).proportion_ci())


@pytest.mark.parametrize("rows", [12, 40, 300])
def test_a_share_near_either_end_is_covered(rows):
    estimates = [tallymark.from_counts(tp=rows - misses, fn=misses, fp=5, tn=5)["recall"] for misses in range(13)]
    for expected_misses in (0.1, 0.17, 0.5, 1, 2):
        rate = expected_misses / rows
        covers = [estimate.low <= 1 - rate <= estimate.high for estimate in estimates]
        assert scipy.stats.binom.pmf(range(13), rows, rate) @ covers > 0.9


def simulate(draw, metric, truth, runs=150):
    """Coverage, false alarms, and the mean reach of the intervals over that which the estimates' spread asks for."""
    random = np.random.default_rng(1)
    results = [tallymark.evaluate(**draw(random), metrics=metric) for _ in range(runs)]
    values, lows, highs = np.array(
        [[(e.value, e.low, e.high) for e in (r[metric, "a"], r[metric, "b"])] for r in results]
    ).T
    alarms = np.mean([result.report.comparisons[0].outcome != "unclear" for result in results])
    return np.mean((lows <= truth) & (truth <= highs)), alarms, np.mean(highs - lows) / 2 / (1.96 * values.std())


def two_models(random, signal):
    shared = random.normal(size=len(signal))
    return {name: signal + (shared + random.normal(size=len(signal))) / math.sqrt(2) for name in "ab"}


def few_positives(random):
    truth = np.repeat([1, 0], [8, 300])
    return {"truth": truth, "score": two_models(random, 2.3 * truth)}


def case_control(random):
    truth = np.repeat([1, 0], 200)
    return {"truth": truth, "score": two_models(random, 2.3 * truth), "weight": 50 - 49 * truth, "cutoff": 2.4}


def singletons(random):
    truth = np.r_[np.zeros(200, int), np.arange(1, 60)]
    pred = {
        name: np.where(luck > 0, truth, np.maximum(truth, 1) % 59 + 1)
        for name, luck in two_models(random, 0 * truth).items()
    }
    return {"truth": truth, "pred": pred, "task": "multiclass"}


def log_normal(random):
    truth = random.lognormal(size=100)
    return {"truth": truth, "pred": {name: truth + random.lognormal(size=100) for name in "ab"}}


def unequal_clusters(random):
    cluster = np.repeat(np.arange(7), [200, 90, 30, 30, 20, 20, 10])
    errors = {name: 4 + random.normal(size=7)[cluster] / 2 + random.normal(size=400) / 2 for name in "ab"}
    return {
        "truth": np.arange(400) / 2,
        "pred": {name: np.arange(400) / 2 + each for name, each in errors.items()},
        "cluster": cluster,
    }


@pytest.mark.parametrize(
    ("draw", "metric", "truth", "widest"),
    [
        (few_positives, "roc_auc", ndtr(2.3 / math.sqrt(2)), 1.9),
        (case_control, "precision", ndtr(-0.1) / (ndtr(-0.1) + 50 * ndtr(-2.4)), 1.3),
        (singletons, "balanced_accuracy", 0.5, 1.3),
        (log_normal, "rmse", math.e, 2.2),
        (unequal_clusters, "mae", 4.0, 2.8),
    ],
)
def test_hard_data_is_covered_without_needless_width(draw, metric, truth, widest):
    coverage, alarms, width = simulate(draw, metric, truth)
    assert coverage >= 0.9 and alarms <= 0.08 and 0.7 < width < widest


@pytest.mark.parametrize("clustered", [False, True])
def test_a_tuned_cutoff_crowns_neither_of_two_equal_models(clustered):
    def draw(random):
        truth, cluster = (np.arange(400) % 5 == 0) * 1, np.arange(400) // 20
        scores = two_models(random, 2.0 * truth)
        if clustered:
            scores = {name: each + truth * random.normal(size=20)[cluster] for name, each in scores.items()}
        return {"truth": truth, "score": scores, "cutoff": "precision>=0.6", "cluster": cluster if clustered else None}

    assert simulate(draw, "recall", 0.8, runs=100)[1] <= 0.08


def test_clusters_stay_whole_when_a_cutoff_is_cross_fitted():
    """Copies of a row in one cluster are no more evidence than the row, and must not choose its cut-off."""
    truth, score = binary_scores(120)
    given = {"cutoff": "f1", "metrics": "f1"}
    once = tallymark.evaluate(truth, score=score, cluster=np.arange(120), **given)["f1"]
    copied = {"truth": truth.repeat(8), "score": score.repeat(8), **given}
    as_clusters, as_rows = (tallymark.evaluate(**copied, cluster=each)["f1"] for each in (np.arange(960) // 8, None))
    assert as_clusters.value == pytest.approx(once.value) and as_rows.value > once.value + 0.01
    assert as_clusters.high - as_clusters.low == pytest.approx(once.high - once.low, rel=0.1)
    assert as_rows.high - as_rows.low < 0.5 * (once.high - once.low)


def test_a_real_gain_is_found_with_few_positives():
    random, truth = np.random.default_rng(0), np.repeat([1, 0], [15, 300])
    scores = [
        {"a": 0.3 * truth + random.normal(size=315), "b": 2.5 * truth + random.normal(size=315)} for _ in range(40)
    ]
    outcomes = [
        tallymark.evaluate(truth, score=each, metrics="roc_auc").report.comparisons[0].outcome for each in scores
    ]
    assert outcomes.count("better") >= 34
