"""Whole jobs against the tools that people use for them."""

import os
import re
import subprocess
import tempfile
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
import polars as pl

from benchmarks import inputs
from benchmarks.harness import against, check_equal, duration, header, ours_timed, row, timed, wanted
from tallymark import evaluate, metrics
from tallymark.analyses.decision_curve import DecisionCurve
from tallymark.analyses.decision_curve.benefit import RISKS

M = 1_000_000


def run():
    header("Work", "tallymark", "Peer or floor", "Its time", "Ratio")
    for name, job in JOBS.items():
        if wanted(name):
            job(name)


def _race(name, ours, peer, theirs, target, at_most=False, tolerance=1e-9):
    """Each call gives the figures to compare. With `at_most`, the ratio is of our time to theirs."""
    (own, result), (other, expected) = ours_timed(ours, 1), timed(theirs, 1)
    own = min(own, timed(ours, 1)[0])
    check_equal(result, expected, name, tolerance)
    ratio = against(name, own / other if at_most else other / own, target, at_most)
    row(name, duration(own), peer, duration(other), ratio)


def _searches(rows=10 * M, length=100):
    """trec_eval holds scores as float32, and breaks ties by name, so no two in a query are close."""
    random = np.random.default_rng(0)
    gain = random.choice([0, 1, 2], rows, p=[0.9, 0.07, 0.03])
    gain[::length] = 1
    score = (gain + random.normal(size=rows)).reshape(-1, length).argsort(1).argsort(1).ravel() + random.random(
        rows
    ) / 2
    return pl.DataFrame({"query": np.arange(rows) // length, "gain": gain, "score": score})


def _of_queries(table, names):
    result = evaluate("gain", score="score", query="query", data=table, metrics=names)
    return [result[name].value for name in names]


def query_metrics(name):
    import pytrec_eval

    table = _searches()
    names = {"ndcg@10": "ndcg_cut_10", "mrr": "recip_rank", "map": "map", "recall@10": "recall_10"}

    def by_trec_eval():
        items = [str(item) for item in range(100)]
        judged, ranked = (
            {
                str(query): dict(zip(items, own, strict=True))
                for query, own in enumerate(table[column].to_numpy().reshape(-1, 100).tolist())
            }
            for column in ("gain", "score")
        )
        each = pytrec_eval.RelevanceEvaluator(judged, set(names.values())).evaluate(ranked).values()
        return [np.mean([own[measure] for own in each]) for measure in names.values()]

    _race(name, lambda: _of_queries(table, list(names)), "pytrec-eval-terrier", by_trec_eval, 10)


def group_auc(name):
    table, relevant = _searches(), pl.col("gain") > 0
    count = relevant.sum().cast(pl.Float64)
    area = (pl.col("score").rank().filter(relevant).sum() - count * (count + 1) / 2) / count / (pl.len() - count)

    def by_polars():
        return [table.group_by("query").agg(auc=area)["auc"].mean()]

    _race(name, lambda: _of_queries(table, ["group_auc"]), "a Polars rank expression", by_polars, 2)


def leaderboard(name, **options):
    truth, score = inputs.scores(200_000)
    noise = np.random.default_rng(1).normal(0, 0.1, (50, len(truth)))
    scores = {f"m{at}": 1 / (1 + np.exp(-score - own)) for at, own in enumerate(noise)}

    def ours():
        return evaluate(truth, score=scores, **options).leaderboard["value"].to_list()

    def one_by_one():
        return sorted((metrics.roc_auc_score(truth, own) for own in scores.values()), reverse=True)

    _race(name, ours, "50 calls of our roc_auc_score", one_by_one, 3 if options else None, at_most=True)


def calibration(name):
    import statsmodels.api as sm

    truth, score = inputs.scores(M)
    names = ["calibration_slope", "calibration_intercept"]

    def ours():
        result = evaluate(truth, score=score, metrics=names)
        return [result[each].value for each in names]

    def by_statsmodels():
        logits, family = np.log(score / (1 - score)), sm.families.Binomial()
        slope = sm.GLM(truth, sm.add_constant(logits), family).fit().params[1]
        return [slope, sm.GLM(truth, np.ones(M), family, offset=logits).fit().params[0]]

    _race(name, ours, "statsmodels", by_statsmodels, 10, tolerance=1e-7)


def decision_curve(name):
    if find_spec("dcurves") is None:  # It asks for an older pandas than the other peers, though it runs on this one.
        print(f"({name} needs: pip install --no-deps dcurves lifelines autograd autograd-gamma)")
        return
    import dcurves

    truth, score = inputs.scores(M)
    table, risks = pd.DataFrame({"truth": truth, "score": score}), np.arange(1, 100) / 100

    def ours():
        curve = evaluate(truth, score=score, metrics="roc_auc").report.section(DecisionCurve).curves["model"]
        return curve.value[np.isin(RISKS, risks)]

    def by_dcurves():
        return (
            dcurves.dca(table, "truth", ["score"], thresholds=risks).query("model == 'score'")["net_benefit"].to_numpy()
        )

    _race(name, ours, "dcurves, with no band", by_dcurves, 20)


def _with_a_weak_group(rows):
    random = np.random.default_rng(0)
    table = pl.DataFrame(inputs.features(rows, random))
    truth, is_weak = random.random(rows) < 0.3, ((table["channel"] == "app") & (table["age"] >= 65)).to_numpy()
    return table.with_columns(y_true=truth, y_pred=truth ^ (random.random(rows) < np.where(is_weak, 0.2, 0.1)))


def _columns_found(table):
    first = evaluate(data=table, find_slices=True).found_slices["conditions"][0]
    return " ".join(sorted(re.match(r"\w+", each)[0] for each in first))


def slice_search(name):
    """pysubgroup needs NumPy 1, so PYSUBGROUP_PYTHON names its Python. Its time leaves out the binning."""
    table, larger = _with_a_weak_group(M), _with_a_weak_group(10 * M)
    (own, found), (of_more, _) = (ours_timed(partial(_columns_found, each), 1) for each in (table, larger))
    check_equal(found, "age channel", name)
    row(
        "The same, 10M rows",
        duration(of_more),
        "1M rows",
        duration(own),
        against(name, of_more / own, 13, at_most=True),
    )
    if python := os.environ.get("PYSUBGROUP_PYTHON"):
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            table.with_columns(pl.col("date").to_physical()).write_csv(file.name)
            other = float(subprocess.check_output([python, "-c", BY_PYSUBGROUP, file.name]).split()[-1])
        row(name, duration(own), "pysubgroup", duration(other), against(name, other / own, 5))


BY_PYSUBGROUP = """
import sys, time, pandas as pd, pysubgroup as ps
table = pd.read_csv(sys.argv[1])
wrong = table.pop("y_true") != table.pop("y_pred")
binned = table.apply(lambda c: pd.qcut(c, 10, labels=False, duplicates="drop") if c.nunique() > 20 else c)
binned = binned.apply(lambda c: pd.factorize(c)[0]).assign(wrong=wrong)
space = [ps.EqualitySelector(name, value) for name in table for value in binned[name].unique()]
target = ps.BinaryTarget("wrong", True)
task = ps.SubgroupDiscoveryTask(binned, target, space, ps.StandardQF(0.5), result_set_size=5, depth=2)
times = []
for search in (ps.Apriori(), ps.DFS(ps.BitSetRepresentation)):
    started = time.perf_counter()
    search.execute(task)
    times.append(time.perf_counter() - started)
print(min(times))
"""


def lightgbm_training(name):
    if not find_spec("lightgbm"):
        row(name, "-", "LightGBM is not installed", "-", "-")
        return
    import lightgbm

    random = np.random.default_rng(0)
    features = random.normal(size=(M, 20))
    truth = (features[:, :5].sum(1) + features[:, 5] * features[:, 6] + random.logistic(size=M) > 1).astype(int)
    train = lightgbm.Dataset(features[: M // 2], truth[: M // 2], params={"verbose": -1}).construct()
    valid = train.create_valid(features[M // 2 :], truth[M // 2 :]).construct()

    def trained(metric, feval=None):
        settings = {"objective": "binary", "metric": metric, "verbose": -1}
        return lightgbm.train(settings, train, 100, valid_sets=[valid], feval=feval).best_score["valid_0"]["auc"]

    def auc(score, data):
        return "auc", metrics.roc_auc_score(data.get_label(), score, sample_weight=data.get_weight()), True

    _race(name, partial(trained, "None", auc), "its own AUC", partial(trained, "auc"), 1, at_most=True)


JOBS = {
    "LightGBM, 100 rounds, AUC of 500,000 rows in each": lightgbm_training,
    "NDCG@10, MRR, MAP and recall@10, 10M rows": query_metrics,
    "Group AUC, 10M rows": group_auc,
    "Leaderboard by AUC, 50 models of 200,000 rows": lambda name: leaderboard(name, metrics="roc_auc"),
    "Leaderboard with every default metric": leaderboard,
    "Slice search, 1M rows by 12 columns": slice_search,
    "Calibration slope and intercept, 1M rows": calibration,
    "Decision curve with its band, 1M rows": decision_curve,
}
