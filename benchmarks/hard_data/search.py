"""The search for weak groups, with a group planted and with none, and the largest gap between groups."""

import numpy as np
from scipy.special import expit, ndtr, ndtri

import tallymark
from benchmarks.hard_data.judging import regime
from benchmarks.inputs import features

KINDS = [{"kind": kind} for kind in ("scores", "labels", "regression")]
HEADLINES = {"scores": "roc_auc", "labels": "accuracy", "regression": "mae"}
ERROR_RATES = np.array([0.12, 0.24])


def predictions(rng, kind, is_weak, rate=0.3):
    """In the weak rows the error rate, or the mean error, is twice as high."""
    errors, truth = ERROR_RATES[is_weak * 1], rng.random(len(is_weak)) < rate
    if kind == "labels":
        return {"truth": truth, "pred": truth ^ (rng.random(len(truth)) < errors)}
    if kind == "scores":
        return {"truth": truth, "score": expit(-2 * ndtri(errors) * (truth - 0.5) + rng.normal(size=len(truth)))}
    return {"truth": (level := rng.normal(size=len(truth))), "pred": level + errors * rng.normal(size=len(truth))}


def true_value(kind, share):
    """Of a group in which this share of the rows is weak."""
    shares, half_gaps = np.array([1 - share, share]), -ndtri(ERROR_RATES)
    if kind == "scores":
        return shares @ ndtr((half_gaps[:, None] + half_gaps) / np.sqrt(2)) @ shares
    return 1 - shares @ ERROR_RATES if kind == "labels" else shares @ ERROR_RATES * np.sqrt(2 / np.pi)


def planted_in(columns):
    return (columns["channel"] == "app") & (columns["age"] >= 65)


@regime(*KINDS)
def planted_group(kind, n=40_000):
    def draw(rng):
        columns = features(n, rng)
        return predictions(rng, kind, planted_in(columns)) | {"data": columns, "find_slices": True}

    def judge(result, arguments, truth, tally):
        is_weak, found, is_named = planted_in(arguments["data"]), result.found_slices.to_dicts(), False
        for group in found[:1]:
            share = tallymark.evaluate(
                value=is_weak, data=arguments["data"], where=group["conditions"], reference="none"
            )["mean"].value
            is_named = share * group["rows"] > 0.7 * max(group["rows"], is_weak.sum())
            tally.interval("its interval", group["low"], group["high"], true_value(kind, share))
        tally.success("first and once", is_named and len(found) == 1)

    return draw, {HEADLINES[kind]: None}, judge, 0.3


def nothing_found(result, arguments, truth, tally):
    tally.event("any group", len(result.found_slices))


@regime(*KINDS, {"kind": "labels", "n": 600}, {"kind": "regression", "n": 6000, "clusters": 60})
def no_weak_group(kind, n=40_000, clusters=None):
    """With clusters, each has its own luck and its own features."""

    def draw(rng):
        if clusters is None:
            return predictions(rng, kind, np.zeros(n, bool)) | {"find_slices": features(n, rng)}
        cluster = np.arange(n) % clusters
        columns = {name: values[cluster] for name, values in features(clusters, rng).items()}
        return predictions(rng, kind, (rng.random(clusters) < 0.3)[cluster]) | {
            "find_slices": columns,
            "cluster": cluster,
        }

    return draw, {HEADLINES[kind]: None}, nothing_found, 0.3


@regime({"known": True}, {"known": False})
def no_weak_group_as_rates_vary(known, n=40_000):
    """The risk depends on age and channel. A model that knows this is calibrated; one that does not ranks as well."""

    def draw(rng):
        columns, own = features(n, rng), rng.normal(0, 1.2, n)
        level = -1.5 + 0.04 * (columns["age"] - 50) + 1.2 * (columns["channel"] == "app")
        return {
            "truth": rng.random(n) < expit(level + own),
            "score": expit(known * level + own),
            "find_slices": columns,
        }

    return draw, {"roc_auc": None}, nothing_found, 0.3


@regime(
    {"groups": 2, "spread": 0.1},
    {"groups": 8, "spread": 0.0},
    {"groups": 8, "spread": 0.1},
    {"groups": 30, "spread": 0.03},
)
def largest_gap(groups, spread, each=300):
    group = np.arange(groups * each) % groups
    recalls = 0.7 + spread * np.linspace(0, 1, groups)

    def draw(rng):
        y = rng.random(len(group)) < 0.3
        return {"truth": y, "pred": rng.random(len(y)) < np.where(y, recalls[group], 0.1), "by": group}

    def judge(result, arguments, truth, tally):
        for gap in result.group_gaps.filter(metric="recall").to_dicts():
            tally.interval("recall", gap["low"], gap["high"], spread)

    return draw, {"f1": None}, judge
