"""The metrics that are given only when named, and users' own."""

import numpy as np
from scipy.special import ndtr

import tallymark
from benchmarks.hard_data.judging import regime, standard
from benchmarks.hard_data.truths import BIG, GRID, labels, named, noises, rate_truth


@regime({"pos": 20, "gap": 2.5}, {"pos": 100, "gap": 2.0}, {"pos": 100, "gap": 1.2}, {"pos": 1000, "gap": 2.0})
def points_of_a_curve(pos, gap, rate=0.2):
    y, tpr, fpr = labels(pos, 4 * pos), ndtr(gap - GRID), ndtr(-GRID)
    precision, area = rate_truth(tpr, fpr, rate)["precision"], np.trapezoid(tpr[fpr <= 0.1], fpr[fpr <= 0.1])
    truth = {
        "partial_auc@0.1": 0.5 + 0.5 * (area - 0.005) / 0.095,
        "precision_at_recall@0.8": precision[tpr >= 0.8].max(),
        "recall_at_precision@0.8": tpr[precision >= 0.8].max(),
    }
    return lambda rng: {"truth": y, "score": named(gap * y + noises(rng, len(y)))}, truth


@regime({"n": 100, "top": 0.5}, {"n": 1000, "top": 0.04}, {"n": 3000, "top": 0.5})
def net_benefits(n, top):
    """Two models see the same uniform risk through the same amount of noise."""

    def draw(rng, rows=n):
        risk = rng.uniform(0, top, rows)
        return {"truth": rng.random(rows) < risk, "score": named(np.minimum(risk * np.exp(0.3 * noises(rng, rows)), 1))}

    large = draw(np.random.default_rng(1), BIG)
    worth = {t: (large["score"]["a"] >= t) * np.where(large["truth"], 1, -t / (1 - t)) for t in (top / 5, top)}
    return draw, {f"net_benefit@{t:g}": values.mean() for t, values in worth.items()}


GMEAN = tallymark.count_metric("gmean", lambda tp, fp, fn, tn: np.sqrt(tp / (tp + fn) * tn / (tn + fp)))
CAUGHT = tallymark.row_metric("caught", lambda truth, pred: 5 * truth * pred - 2 * (1 - truth) * pred)


@regime({"pos": 20}, {"pos": 200})
def other_counts(pos, tpr=0.8, fpr=0.1):
    y = labels(pos, 4 * pos)
    truth = {
        "jaccard": tpr / (1 + 4 * fpr),
        "positive_likelihood_ratio": tpr / fpr,
        "negative_likelihood_ratio": (1 - tpr) / (1 - fpr),
        GMEAN: np.sqrt(tpr * (1 - fpr)),
        CAUGHT: tpr - 1.6 * fpr,
    }

    def judge(result, arguments, truth, tally):
        standard(result, arguments, {str(metric): value for metric, value in truth.items()}, tally)

    return (
        lambda rng: {"truth": y, "pred": named((ndtr(noises(rng, len(y))) < np.where(y, tpr, fpr)) * 1)},
        truth,
        judge,
    )


@regime({"n": 100}, {"n": 1000})
def other_losses(n):
    def counts(rng, rows):
        rate = rng.lognormal(0.5, 0.7, rows)
        return rng.poisson(rate), rate * np.exp(0.3 * noises(rng, rows))

    def deviance(y, pred):
        return 2 * np.mean(y * np.log(np.maximum(y, 1) / pred) - y + pred)

    y, (pred, _) = counts(np.random.default_rng(1), BIG)
    truth = {
        "poisson": deviance(y, pred),
        "d2_tweedie@1": 1 - deviance(y, pred) / deviance(y, y.mean()),
        "rmsle": np.sqrt(np.mean((np.log1p(y) - np.log1p(pred)) ** 2)),
        "pinball@0.9": np.mean(np.maximum(0.9 * (y - pred), 0.1 * (pred - y))),
        "d2_absolute": 1 - np.abs(y - pred).mean() / np.abs(y - np.median(y)).mean(),
    }

    def draw(rng):
        y, pred = counts(rng, n)
        return {"truth": y, "pred": named(pred)}

    return draw, truth


@regime({"n": 100}, {"n": 600})
def top_classes(n, k=6, gap=2.0):
    def draw(rng, rows=n):
        y = rng.integers(0, k, rows)
        return {"truth": y, "class_scores": named(gap * np.eye(k)[y] + noises(rng, rows * k).reshape(2, rows, k))}

    large = draw(np.random.default_rng(1), BIG // 4)
    table, own = large["class_scores"]["a"], np.eye(k, dtype=bool)[large["truth"]]
    margins = table[own] - np.where(own, -np.inf, table).max(1)
    return draw, {
        "top_k@3": np.mean((table > table[own][:, None]).sum(1) < 3),
        "hinge_loss": np.maximum(1 - margins, 0).mean(),
    }
