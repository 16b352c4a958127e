"""Weights, clusters and tuned cut-offs."""

import numpy as np
from scipy.special import ndtr

from benchmarks.hard_data.judging import regime
from benchmarks.hard_data.truths import (
    GRID,
    binormal_truth,
    cluster_sizes,
    curve_truth,
    labels,
    named,
    noises,
    pick,
    rate_truth,
)

# Weights


@regime({"n": 300, "sigma": 1.0}, {"n": 300, "sigma": 2.0}, {"n": 3000, "sigma": 2.0})
def skewed_weights(n, sigma, rate=0.2, gap=1.8):
    truth = binormal_truth(gap, rate) | rate_truth(ndtr(gap - 1.4), ndtr(-1.4), rate)

    def draw(rng):
        y = (rng.random(n) < rate) * 1
        return {
            "truth": y,
            "score": named(gap * y + noises(rng, n)),
            "weight": rng.lognormal(0, sigma, n),
            "cutoff": 1.4,
        }

    return draw, pick(truth, "roc_auc", "average_precision", "accuracy", "recall", "f1")


@regime({"each": 200}, {"each": 1000})
def case_control(each, weight=50.0, gap=2.3, cutoff=2.4):
    """As many controls as cases, each standing for fifty."""
    y, rate = labels(each, each), 1 / (1 + weight)
    truth = binormal_truth(gap, rate) | rate_truth(ndtr(gap - cutoff), ndtr(-cutoff), rate)
    fixed = {"truth": y, "weight": np.where(y, 1.0, weight), "cutoff": cutoff}

    def draw(rng):
        return fixed | {"score": named(gap * y + noises(rng, len(y)))}

    return draw, pick(truth, "roc_auc", "average_precision", "accuracy", "precision", "recall", "f1")


# Few, unequal clusters


@regime({"g": 5}, {"g": 10}, {"g": 15})
def clustered_scores(g, gap=1.5, rate=0.3, spread=0.5):
    """Each model separates the classes better in some clusters than in others."""
    n, wider = 60 * g, np.sqrt(1 + spread**2)
    truth = curve_truth(ndtr((gap - GRID) / wider), ndtr(-GRID), rate) | rate_truth(
        ndtr((gap - 1) / wider), ndtr(-1), rate
    )

    def draw(rng):
        cluster, y = np.repeat(np.arange(g), cluster_sizes(rng, g, n)), (rng.random(n) < rate) * 1
        score = (gap + spread * noises(rng, g)[:, cluster]) * y + noises(rng, n)
        return {"truth": y, "score": named(score), "cluster": cluster, "cutoff": 1.0}

    return draw, pick(truth, "roc_auc", "accuracy", "f1")


@regime({"g": 5}, {"g": 10}, {"g": 15})
def clustered_errors(g, spread=0.3):
    n = 60 * g

    def draw(rng):
        cluster, y = np.repeat(np.arange(g), cluster_sizes(rng, g, n)), 3 * rng.normal(size=n)
        pred = y + np.exp(spread * noises(rng, g)[:, cluster]) * noises(rng, n)
        return {"truth": y, "pred": named(pred), "cluster": cluster}

    return draw, {"mae": np.sqrt(2 / np.pi) * np.exp(spread**2 / 2), "rmse": np.exp(spread**2)}


# Tuned cut-offs


@regime(
    *(
        {"pos": p, "rule": r}
        for p, r in [
            (15, "f1"),
            (100, "f1"),
            (100, "precision>=0.8"),
            (100, "recall>=0.9"),
            (40, "ks"),
            (400, "fpr<=0.05"),
        ]
    )
)
def tuned_cutoff(pos, rule, gap=2.0):
    """The truth is what the reported threshold gives on the population."""
    y = labels(pos, 9 * pos)

    def judge(result, arguments, truth, tally):
        for model, cutoff in result.cutoffs.items():
            rates = rate_truth(ndtr(gap - cutoff.threshold), ndtr(-cutoff.threshold), 0.1)
            for metric in truth:
                tally.estimate(metric, result[metric, model], rates[metric])
        for test in result.comparisons.iter_rows(named=True):
            tally.event(test["metric"], test["outcome"] in ("better", "worse"))

    def draw(rng):
        return {"truth": y, "score": named(gap * y + noises(rng, len(y))), "cutoff": rule}

    return draw, dict.fromkeys(["f1", "precision", "recall"]), judge
