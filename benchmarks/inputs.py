"""Seeded inputs, and the call that stands for each function."""

import numpy as np

from tallymark.catalogue import entries

FUNCTIONS = {metric.function: metric for metric in reversed(entries()) if metric.function}


def labels(rows, classes=2, rate=0.5):
    random = np.random.default_rng(0)
    truth = random.integers(0, classes, rows) if classes > 2 else (random.random(rows) < rate).astype(np.int64)
    truth[:2] = 0, 1
    return truth, np.where(random.random(rows) < 0.7, truth, random.permutation(truth))


def scores(rows, rate=0.5):
    truth = labels(rows, rate=rate)[0]
    return truth, 1 / (1 + np.exp(0.5 - truth - np.random.default_rng(1).normal(size=rows)))


def class_scores(rows, classes=10):
    truth = labels(rows, classes)[0]
    truth[:classes] = np.arange(classes)
    table = np.random.default_rng(1).random((rows, classes))
    table[np.arange(rows), truth] += 0.5
    return truth, table / table.sum(axis=1, keepdims=True)


def values(rows, outputs=None):
    random, shape = np.random.default_rng(0), (rows,) if outputs is None else (rows, outputs)
    truth = random.gamma(2, 5, shape) + 1
    return truth, truth * random.lognormal(0, 0.3, shape)


def indicators(rows, columns=5):
    random = np.random.default_rng(0)
    truth = (random.random((rows, columns)) < 0.3).astype(np.int64)
    truth[:2] = np.arange(2)[:, None]
    return truth, random.random((rows, columns)) + 0.3 * truth


def weights(rows):
    return np.random.default_rng(2).random(rows) + 0.5


def words(codes):
    return np.array([f"意图_{code:04}" for code in range(codes.max() + 1)], dtype=object)[codes]


OPTIONS = {
    "fbeta_score": {"beta": 2},
    "mean_tweedie_deviance": {"power": 1.5},
    "d2_tweedie_score": {"power": 1.5},
    "mean_pinball_loss": {"alpha": 0.9},
    "d2_pinball_score": {"alpha": 0.9},
    "precision_at_recall": {"min_recall": 0.8},
    "recall_at_precision": {"min_precision": 0.6},
}


def typical_call(function, rows):
    """The arguments and options of the usual way to call a function."""
    tally = FUNCTIONS[function].reads
    if function == "top_k_accuracy_score":
        args = class_scores(rows)
    elif function == "metric_at_thresholds":  # scikit-learn calls the metric once for each of the 11 thresholds.
        truth, score = scores(rows)
        args = truth, score.round(1), "f1_score"
    elif function == "auc":
        args = np.linspace(0, 1, rows), values(rows)[0]
    else:
        args = {"labels": labels, "errors": values, "rows": indicators}.get(tally, scores)(rows)
    return args, OPTIONS.get(function, {})


def features(rows, random):
    """Twelve raw columns: text, whole numbers, measures, dates, and some with gaps."""
    return {
        "age": random.integers(18, 80, rows),
        "channel": random.choice(["app", "phone", "shop", "web"], rows),
        "region": random.choice([f"region {number}" for number in range(12)], rows),
        "plan": random.choice(["basic", "plus", "pro"], rows, p=[0.6, 0.3, 0.1]),
        "is_new": random.random(rows) < 0.2,
        "children": random.poisson(1, rows),
        "income": np.where(random.random(rows) < 0.1, np.nan, random.lognormal(10, 1, rows)),
        "bmi": random.normal(26, 4, rows).round(1),
        "tenure": random.exponential(3, rows),
        "visits": random.integers(0, 200, rows),
        "balance": random.normal(0, 1000, rows),
        "date": np.datetime64("2025-01-01") + random.integers(0, 700, rows),
    }
