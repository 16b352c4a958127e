"""Few positives, long-tailed classes, confident errors and skewed targets."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr, ndtri

from benchmarks.hard_data.judging import each_model, findings, regime, standard
from benchmarks.hard_data.truths import (
    BIG,
    GRID,
    amounts,
    binormal_truth,
    class_model,
    class_truth,
    cluster_sizes,
    curve_truth,
    error_truth,
    gap_for,
    labels,
    named,
    noises,
    pick,
    predict_classes,
    rare_probabilities,
    rate_truth,
)

# Few positives, high AUC, ties


@regime(
    *(
        {"pos": p, "auc": a}
        for p, a in [(5, 0.8), (5, 0.95), (10, 0.8), (10, 0.95), (30, 0.95), (30, 0.99), (100, 0.99)]
    )
)
def few_positives(pos, auc, neg=500):
    y, gap = labels(pos, neg), gap_for(auc)
    return lambda rng: {"truth": y, "score": named(gap * y + noises(rng, len(y)))}, binormal_truth(gap, y.mean())


@regime({"pos": 10}, {"pos": 30}, {"pos": 100})
def hard_positives(pos, neg=500, hard=0.05, gap=4.0):
    """One positive in twenty looks like a negative, as with label noise: AUC 0.973."""
    y = labels(pos, neg)
    truth = curve_truth((1 - hard) * ndtr(gap - GRID) + hard * ndtr(-GRID), ndtr(-GRID), y.mean())

    def draw(rng):
        return {"truth": y, "score": named(gap * y * (rng.random(len(y)) > hard) + noises(rng, len(y)))}

    return draw, pick(truth, "roc_auc", "average_precision")


@regime({"pos": 10}, {"pos": 30})
def unlike_rankers(pos, neg=500, auc=0.9):
    """Equal AUC, but b's positives are three times as spread out."""
    y = labels(pos, neg)

    def draw(rng):
        a, b = noises(rng, len(y))
        return {"truth": y, "score": {"a": gap_for(auc) * y + a, "b": np.sqrt(10) * ndtri(auc) * y + b * (1 + 2 * y)}}

    return draw, {"roc_auc": auc}, each_model


@regime({"pos": 10}, {"pos": 50})
def tied_scores(pos, neg=500, gap=1.8):
    y, edges = labels(pos, neg), np.array([-0.5, 0.5, 1.5, 2.5])
    steps = np.r_[edges[::-1], -np.inf]

    def draw(rng):
        return {"truth": y, "score": named(1 + np.digitize(gap * y + noises(rng, len(y)), edges))}

    return draw, curve_truth(ndtr(gap - steps), ndtr(-steps), y.mean())


@regime({"pos": 5}, {"pos": 10}, {"pos": 30})
def rare_labels(pos, neg=500, tpr=0.8, fpr=0.01):
    y = labels(pos, neg)

    def draw(rng):
        return {"truth": y, "pred": named((ndtr(noises(rng, len(y))) < np.where(y, tpr, fpr)) * 1)}

    return draw, pick(rate_truth(tpr, fpr, y.mean()), "f1", "recall", "precision", "balanced_accuracy", "mcc")


@regime({"pos": 300, "neg": 3000, "auc": 0.8})
def ks_width(pos, neg, auc):
    y, gap = labels(pos, neg), gap_for(auc)
    return lambda rng: {"truth": y, "score": {"a": gap * y + rng.normal(size=len(y))}}, pick(
        binormal_truth(gap, 0.1), "ks"
    )


# Long-tailed classes


@regime({"k": 30, "n": 300}, {"k": 100, "n": 1000}, {"k": 100, "n": 5000}, {"k": 100, "n": 1000, "iid": True})
def long_tail(k, n, iid=False):
    """Zipf sizes; recall falls from 0.9 to 0.5. Every class has a row, unless `iid`, where some go unseen."""
    zipf = np.arange(1, k + 1) ** -1.2
    sizes = np.maximum(np.round(n * zipf / zipf.sum()), 1).astype(int)
    shares, fixed = sizes / sizes.sum(), np.repeat(np.arange(k), sizes)
    table = class_model(shares, np.linspace(0.9, 0.5, k))

    def draw(rng):
        y = rng.choice(fixed, len(fixed)) if iid else fixed
        pred = [predict_classes(rng, y, table, luck) for luck in noises(rng, len(y))]
        return {"truth": y, "pred": named(pred), "task": "multiclass"}

    return draw, class_truth(shares, table)


# Log loss


@regime({"n": 200}, {"n": 1000}, {"n": 5000})
def confident_errors(n, wrong=0.005):
    """a gives the truth 1e-6 on one row in 200. b hedges, and has the same expected log loss."""
    x = 2 + 2 * ndtri((np.arange(100_000) + 0.5) / 100_000)
    loss = (1 - wrong) * -np.log(expit(x)).mean() + wrong * -np.log(1e-6)
    shrink = brentq(lambda s: -np.log(expit(s * x)).mean() - loss, 0.05, 1)

    def draw(rng):
        y, (a, b) = rng.integers(0, 2, n), 2 + 2 * noises(rng, n, 0.9)
        right = [np.where(rng.random(n) < wrong, 1e-6, expit(a)), expit(shrink * b)]
        return {"truth": y, "score": named([np.where(y, p, 1 - p) for p in right])}

    return draw, {"log_loss": loss}, each_model


@regime({"n": 1000, "rate": 0.005}, {"n": 1000, "rate": 0.02}, {"n": 10000, "rate": 0.002})
def calibrated_rare(n, rate):
    p = rare_probabilities(np.random.default_rng(1), BIG, rate)
    truth = {"log_loss": -(p * np.log(p) + (1 - p) * np.log1p(-p)).mean(), "brier": (p * (1 - p)).mean()}

    def draw(rng):
        score = p[rng.integers(0, BIG, n)]
        return {
            "truth": (rng.random(n) < score) * 1,
            "score": {"a": score},
            "task": "binary",
            "positive": 1,
            "labels": [0, 1],
        }

    def judge(result, arguments, truth, tally):
        standard(result, arguments, truth, tally)
        findings("miscalibrated")(result, arguments, truth, tally)

    return draw, truth, judge


@regime({"design": "case_control"}, {"design": "skewed_weights"}, {"design": "clusters"})
def calibrated_design(design):
    p = rare_probabilities(np.random.default_rng(1), BIG, 0.02 if design != "clusters" else 0.1)

    def draw(rng):
        n = 20_000 if design == "case_control" else 2000
        score, chance = p[rng.integers(0, BIG, n)], rng.random(n)
        if design == "clusters":
            cluster = np.repeat(np.arange(10), cluster_sizes(rng, 10, n))
            chance = ndtr(np.sqrt(0.1) * rng.normal(size=10)[cluster] + np.sqrt(0.9) * rng.normal(size=n))
        y = (chance < score) * 1
        if design == "case_control":
            kept = (y == 1) | (rng.random(n) < 0.02)
            return {"truth": y[kept], "score": {"a": score[kept]}, "weight": np.where(y[kept], 1.0, 50.0)}
        extra = {"cluster": cluster} if design == "clusters" else {"weight": rng.lognormal(0, 1.5, n)}
        return {"truth": y, "score": {"a": score}} | extra

    return draw, {"brier": None}, findings("miscalibrated")


# Skewed regression targets


@regime({"n": 50}, {"n": 200}, {"n": 2000}, {"n": 200, "zero": 0.9}, {"n": 2000, "zero": 0.9})
def skewed_target(n, zero=0.0):
    y, pred = amounts(np.random.default_rng(1), BIG, zero)
    # Second moments are exact, as simulating them would be as noisy as the thing under test.
    kept, model = 1 - zero, np.exp(0.2 + 0.25**2 / 2)
    square = kept * np.exp(4 * 0.49)
    mse = square + kept**2 * np.exp(0.98) * (np.exp(0.4 + 2 * 0.25**2) - 2 * np.exp(0.245) * model)
    truth = error_truth(y, pred[0]) | {"rmse": np.sqrt(mse), "r2": 1 - mse / (square - (kept * np.exp(0.49)) ** 2)}

    def draw(rng):
        y, pred = amounts(rng, n, zero)
        return {"truth": y, "pred": named(pred), "task": "regression"}

    return draw, pick(truth, "mae", "rmse", "r2", "wape", *(() if zero else ("mape", "median_ae")))


# Other tasks with the same troubles


@regime({"k": 40, "n": 400}, {"k": 150, "n": 1800, "even": True})
def many_small_classes(k, n, even=False):
    shares = np.ones(k) if even else np.arange(1, k + 1) ** -1.2
    sizes = np.maximum(np.round(n * shares / shares.sum()), 1).astype(int)
    shares, y = sizes / sizes.sum(), np.repeat(np.arange(k), sizes)
    table = class_model(shares, np.linspace(0.9, 0.5, k))
    hits = shares * np.diag(table)
    truth = class_truth(shares, table) | {"weighted_f1": shares @ (2 * hits / (shares + shares @ table))}

    def draw(rng):
        pred = [predict_classes(rng, y, table, luck) for luck in noises(rng, len(y))]
        return {"truth": y, "pred": named(pred), "task": "multiclass"}

    return draw, truth


@regime({"k": 20, "n": 200}, {"k": 40, "n": 1200})
def ranking_of_small_classes(k, n, gap=2.0):
    zipf = np.arange(1, k + 1) ** -1.2
    y = np.repeat(np.arange(k), np.maximum(np.round(n * zipf / zipf.sum()), 1).astype(int))

    def draw(rng):
        tables = expit(gap * np.eye(k)[y] + noises(rng, len(y) * k).reshape(2, -1, k))
        return {"truth": y, "class_scores": named(tables), "task": "multiclass"}

    return draw, {
        name: np.mean([binormal_truth(gap, rate)[name] for rate in np.bincount(y) / len(y)])
        for name in ("roc_auc", "average_precision")
    }


@regime({"k": 30, "n": 300})
def rare_tags(k, n, tpr=0.7, fpr=0.005):
    counts = np.maximum(np.round(0.3 * n * np.arange(1, k + 1) ** -1.2), 1)
    y = (np.arange(n)[:, None] - 7 * np.arange(k)) % n < counts
    rates = rate_truth(tpr, fpr, counts / n)

    def draw(rng):
        pred = ndtr(noises(rng, n * k).reshape(2, n, k)) < np.where(y, tpr, fpr)
        return {"truth": y, "pred": named(pred)}

    return draw, {"macro_f1": rates["f1"].mean(), "macro_precision": rates["precision"].mean(), "macro_recall": tpr}


@regime({"n": 200})
def skewed_outputs(n):
    truth = pick(skewed_target(n)[1], "mae", "rmse")

    def draw(rng):
        y, pred = amounts(rng, 2 * n, 0.0)
        return {"truth": y.reshape(n, 2), "pred": named(pred.reshape(2, n, 2)), "task": "regression"}

    return draw, truth
