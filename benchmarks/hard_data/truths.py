"""Ways to draw data, and the true values of its metrics. None is worked out by tallymark."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr, ndtri

GRID = np.linspace(14, -9, 46001)
BIG = 2_000_000


def pick(values, *names):
    return {name: values[name] for name in names}


def labels(positives, negatives):
    return np.repeat([1, 0], [positives, negatives])


def noises(rng, size, shared=0.5, models=2):
    """Standard normals, one row for each model, that share some of their variance."""
    return np.sqrt(shared) * rng.normal(size=size) + np.sqrt(1 - shared) * rng.normal(size=(models, size))


def named(rows):
    return dict(zip("abcdefghijklmnopqrstuvwxyz", rows, strict=False))


def gap_for(auc):
    return np.sqrt(2) * ndtri(auc)


def curve_truth(tpr, fpr, rate):
    """From the rates at falling thresholds."""
    tpr, fpr = np.r_[0, tpr], np.r_[0, fpr]
    precision = rate * tpr[1:] / np.maximum(rate * tpr[1:] + (1 - rate) * fpr[1:], 1e-300)
    return {
        "roc_auc": np.diff(fpr) @ (tpr[1:] + tpr[:-1]) / 2,
        "average_precision": np.diff(tpr) @ precision,
        "ks": (tpr - fpr).max(),
    }


def binormal_truth(gap, rate):
    return curve_truth(ndtr(gap - GRID), ndtr(-GRID), rate)


def rate_truth(tpr, fpr, rate):
    tp, fp, fn, tn = rate * tpr, (1 - rate) * fpr, rate * (1 - tpr), (1 - rate) * (1 - fpr)
    with np.errstate(all="ignore"):
        return {
            "accuracy": tp + tn,
            "recall": tpr,
            "precision": tp / (tp + fp),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "balanced_accuracy": (tpr + 1 - fpr) / 2,
            "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        }


def error_truth(y, pred):
    error = np.abs(pred - y)
    with np.errstate(all="ignore"):
        return {
            "mae": error.mean(),
            "rmse": np.sqrt((error**2).mean()),
            "r2": 1 - (error**2).mean() / y.var(),
            "mape": (error / y).mean(),
            "wape": error.sum() / y.sum(),
            "median_ae": np.median(error),
        }


def class_model(shares, recalls):
    """Wrong rows go to the other classes in proportion to their size."""
    table = shares * (1 - np.eye(len(shares)))
    return table / table.sum(1, keepdims=True) * (1 - recalls)[:, None] + np.diag(recalls)


def class_truth(shares, table):
    hits, predicted = shares * np.diag(table), shares @ table
    return {
        "macro_f1": (2 * hits / (shares + predicted)).mean(),
        "balanced_accuracy": np.diag(table).mean(),
        "macro_precision": (hits / predicted).mean(),
    }


def predict_classes(rng, y, table, luck):
    wrong = table * (1 - np.eye(len(table)))
    steps = (wrong / wrong.sum(1, keepdims=True)).cumsum(1) + np.arange(len(table))[:, None]
    other = np.searchsorted(steps.ravel(), y + rng.random(len(y))) - y * len(table)
    return np.where(ndtr(luck) < np.diag(table)[y], y, other.clip(0, len(table) - 1))


def rare_probabilities(rng, n, rate, spread=1.5):
    x = ndtri((np.arange(2000) + 0.5) / 2000)
    centre = brentq(lambda c: expit(c + spread * x).mean() - rate, -15, 5)
    return expit(centre + spread * rng.normal(size=n))


def amounts(rng, n, zero):
    """Log-normal targets, a share of them zero. Each model sees the signal through its own noise."""
    signal = 0.7 * rng.normal(size=n)
    y = np.exp(signal + 0.7 * rng.normal(size=n)) * (rng.random(n) >= zero)
    return y, (1 - zero) * np.exp(signal + 0.2 + 0.25 * rng.normal(size=(2, n)))


def cluster_sizes(rng, count, n):
    return 3 + rng.multinomial(n - 3 * count, (shares := rng.lognormal(0, 1, count)) / shares.sum())
