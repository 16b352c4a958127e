"""Paired tests on little evidence, and slices that differ only by chance."""

import numpy as np
from scipy.special import ndtr

from benchmarks.hard_data.judging import findings, regime
from benchmarks.hard_data.truths import (
    amounts,
    binormal_truth,
    class_model,
    gap_for,
    labels,
    named,
    noises,
    pick,
    predict_classes,
    rate_truth,
)

# Paired tests on little


@regime({"flips": 4}, {"flips": 5}, {"flips": 8}, {"flips": 16})
def few_disagreements(flips, pos=60, neg=240):
    """The models differ on a few positives, and a coin decides which is right on each."""
    y = labels(pos, neg)

    def draw(rng):
        a = np.where(rng.random(len(y)) < 0.85, y, 1 - y)
        a[:flips] = rng.integers(0, 2, flips)
        return {"truth": y, "pred": {"a": a, "b": np.r_[1 - a[:flips], a[flips:]]}}

    def judge(result, arguments, truth, tally):
        for test in result.comparisons.iter_rows(named=True):
            tally.event(test["metric"], test["outcome"] in ("better", "worse"))

    return draw, dict.fromkeys(["f1", "recall", "accuracy", "mcc"]), judge


@regime({"pos": 30, "loss": 0.05})
def small_regression_in_recall(pos, loss, neg=200):
    """b really misses `loss` more of the positives. Does the interval of the difference hold that?"""
    y = labels(pos, neg)

    def draw(rng):
        luck = rng.random(len(y))
        return {
            "truth": y,
            "pred": {"a": (luck < np.where(y, 0.85, 0.1)) * 1, "b": (luck < np.where(y, 0.85 - loss, 0.1)) * 1},
        }

    def judge(result, arguments, truth, tally):
        for test in result.comparisons.iter_rows(named=True):
            low, high = (np.nan if test[end] is None else test[end] for end in ("low", "high"))
            tally.interval(f"delta.{test['metric']}", low, high, truth[test["metric"]])

    a, b = rate_truth(0.85, 0.1, y.mean()), rate_truth(0.85 - loss, 0.1, y.mean())
    return draw, {name: b[name] - a[name] for name in ("recall", "f1", "accuracy")}, judge


@regime({"n": 20})
def tiny_sample(n, gap=1.5):
    y = labels(n // 2, n // 2)
    truth = binormal_truth(gap, 0.5) | rate_truth(ndtr(gap / 2), ndtr(-gap / 2), 0.5)

    def draw(rng):
        return {"truth": y, "score": named(gap * y + noises(rng, n)), "cutoff": gap / 2}

    return draw, pick(truth, "roc_auc", "average_precision", "accuracy", "f1", "mcc")


@regime({"pos": 10}, {"pos": 100})
def many_challengers(pos, neg=400, auc=0.8, models=21):
    y, gap = labels(pos, neg), gap_for(auc)

    def judge(result, arguments, truth, tally):
        tests = result.comparisons.to_dicts()
        tally.event("any better or worse", any(test["outcome"] in ("better", "worse") for test in tests))

    return lambda rng: {"truth": y, "score": named(gap * y + noises(rng, len(y), 0.5, models))}, {"roc_auc": auc}, judge


@regime({"pos": 5}, {"pos": 30})
def useless_scores(pos, neg=500):
    """A one-sided claim, so the nominal rate is 2.5%."""
    y = labels(pos, neg)

    def judge(result, arguments, truth, tally):
        for metric, trivial in truth.items():
            tally.event(f"{metric} beats trivial", result[metric].low > trivial)
        findings("auc_below_half")(result, arguments, truth, tally)

    return (
        lambda rng: {"truth": y, "score": {"a": rng.normal(size=len(y))}},
        {"roc_auc": 0.5, "average_precision": y.mean()},
        judge,
    )


# Slices under the null: they are drawn apart from everything else

SLICE_KINDS = ("weak_slice", "worse_in_slice", "unusual_rate", "dominant_group")


def unequal_slices(rng, count, n):
    shares = 1 / np.arange(3, count + 3)
    return rng.choice(count, n, p=shares / shares.sum())


@regime({"metric": "roc_auc", "auc": 0.8}, {"metric": "roc_auc", "auc": 0.97}, {"metric": "f1", "auc": 0.97})
def null_slices(metric, auc, count=100, n=8000, rate=0.3):
    gap = gap_for(auc)
    truth = pick({"roc_auc": auc} | rate_truth(ndtr(gap / 2), ndtr(-gap / 2), rate), metric)

    def draw(rng):
        y = (rng.random(n) < rate) * 1
        extra = {"cutoff": gap / 2} if metric == "f1" else {}
        return {"truth": y, "score": named(gap * y + noises(rng, n)), "by": unequal_slices(rng, count, n)} | extra

    def judge(result, arguments, truth, tally):
        findings(*SLICE_KINDS[:3])(result, arguments, truth, tally)
        for row in result.slices.filter(result.slices["rows"] < 40).iter_rows(named=True):
            low, high = (np.nan if row[end] is None else row[end] for end in ("low", "high"))
            tally.interval(f"{metric}, under 40 rows", low, high, truth[metric])

    return draw, truth, judge, 0.3


@regime({"count": 100, "n": 8000, "zero": 0.0}, {"count": 20, "n": 400, "zero": 0.9})
def null_slices_of_amounts(count, n, zero):
    def draw(rng):
        y, pred = amounts(rng, n, zero)
        return {"truth": y, "pred": named(pred), "by": unequal_slices(rng, count, n), "task": "regression"}

    return draw, {"mae": None}, findings("weak_slice", "worse_in_slice", "dominant_group"), 0.3 if count == 100 else 1


@regime({"k": 30})
def null_slices_of_classes(k, n=6000):
    """One big slice and ten of about 150 rows."""
    shares = (zipf := np.arange(1, k + 1) ** -1.2) / zipf.sum()
    table = class_model(shares, np.linspace(0.9, 0.5, k))

    def draw(rng):
        y = rng.choice(k, n, p=shares)
        by = np.maximum(rng.integers(-29, 11, n), 0)
        return {
            "truth": y,
            "pred": {"a": predict_classes(rng, y, table, rng.normal(size=n))},
            "by": by,
            "task": "multiclass",
        }

    return draw, {"macro_f1": None}, findings("weak_slice")


@regime({"g": 40}, {"g": 200})
def null_slices_of_clusters(g, count=10, size=20):
    """Slices are an attribute of the cluster, as a patient's site is."""
    cluster = np.repeat(np.arange(g), size)

    def draw(rng):
        y = 3 * rng.normal(size=len(cluster))
        pred = y + np.exp(0.4 * noises(rng, g)[:, cluster]) * noises(rng, len(y))
        return {"truth": y, "pred": named(pred), "cluster": cluster, "by": cluster % count}

    return draw, {"mae": None}, findings("weak_slice", "worse_in_slice")
