"""Results that are scored already, and rankings within queries."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from support import assert_same, slices_of

from tallymark import InputError, evaluate

RANDOM = np.random.default_rng(0)
RIGHT = {name: (RANDOM.random(200) < share) * 1 for name, share in (("small", 0.5), ("large", 0.7))}
QUERY_METRICS = ["ndcg@3", "ndcg", "mrr", "mrr@2", "map", "map@3", "recall@2", "precision@3", "hit_rate@2", "group_auc"]


def test_zeros_and_ones_get_wilson_and_mcnemar():
    result = evaluate(value=RIGHT)
    wilson = stats.binomtest(RIGHT["large"].sum(), 200).proportion_ci(method="wilson")
    estimate, (test,) = result["mean", "large"], result.report.comparisons
    assert (estimate.low, estimate.high) == pytest.approx(wilson)
    won, differ = (RIGHT["large"] > RIGHT["small"]).sum(), (RIGHT["large"] != RIGHT["small"]).sum()
    assert (test.method, test.p_value) == ("mcnemar", pytest.approx(stats.binomtest(won, differ).pvalue))


def test_other_values_get_the_paired_t_test():
    first, second = RANDOM.normal(100, 5, (2, 60)) + np.array([[0], [4]])
    for lower_is_better, outcome in ((False, "better"), (True, "worse")):
        (test,) = evaluate(value={"a": first, "b": second}, lower_is_better=lower_is_better).report.comparisons
        assert test.se == pytest.approx(stats.sem(second - first)) and test.outcome == outcome


def test_weights_slices_and_checks_of_values():
    weight, topic = RANDOM.uniform(1, 3, 200), np.arange(200) % 2
    result = evaluate(value=RIGHT["large"], weight=weight, by=topic)
    means = [np.average(RIGHT["large"][topic == at], weights=weight[topic == at]) for at in (0, 1)]
    assert [each.models["model"]["mean"].value for each in slices_of(result)] == pytest.approx(means)
    assert result.record_checks("worst.mean>0")[0].value == pytest.approx(min(means))


def test_runs_of_one_example_are_one_cluster():
    once = pd.DataFrame(RIGHT).reset_index(names="id").melt("id", var_name="model", value_name="correct")
    options = {"value": "correct", "model_column": "model", "id": "id"}
    alone, repeated = (evaluate(data=pd.concat([once] * runs), **options) for runs in (1, 5))
    assert repeated["mean", "large"].se == pytest.approx(alone["mean", "large"].se, rel=0.01)
    assert repeated.report.comparisons[0].se == pytest.approx(alone.report.comparisons[0].se, rel=0.01)
    uneven = evaluate(data=pd.concat([once, once[:50], once[:20]]), **options)
    assert uneven["mean", "small"].value == pytest.approx(RIGHT["small"].mean())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"value": ["yes", "maybe"]}, "number"),
        ({"value": [1, 0], "truth": [1, 0]}, "truth"),
        ({"value": [1, None]}, "missing"),
    ],
)
def test_values_that_cannot_be_averaged(given, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**given)


def of_one_order(name, gains):
    """By the definitions, for gains that are in ranked order."""
    kind, _, k = name.partition("@")
    k, relevant = int(k or len(gains)), gains > 0
    ranks = np.flatnonzero(relevant[:k]) + 1
    discounts = 1 / np.log2(np.arange(len(gains[:k])) + 2)
    return {
        "ndcg": gains[:k] @ discounts / (np.sort(gains)[::-1][:k] @ discounts),
        "mrr": 1 / ranks[0] if len(ranks) else 0,
        "map": (np.arange(1, len(ranks) + 1) / ranks).sum() / relevant.sum(),
        "recall": len(ranks) / relevant.sum(),
        "precision": len(ranks) / k,
        "hit_rate": len(ranks) > 0,
    }[kind]


def over_all_orders(name, gains, scores):
    if name == "group_auc":
        return np.nan if gains.all() else roc_auc_score(gains > 0, scores)
    orders = [list(order) for order in itertools.permutations(range(len(gains)))]
    return np.mean([of_one_order(name, gains[order]) for order in orders if (np.diff(scores[order]) <= 0).all()])


def searches(levels, queries=40):
    random = np.random.default_rng(levels)
    query = random.permutation(np.arange(queries).repeat(random.integers(1, 6, queries)))
    gain = random.choice([0, 0, 1, 3], len(query))
    return pd.DataFrame({"query": query, "gain": gain, "score": random.integers(0, levels, len(query)) + gain // 3})


@pytest.mark.parametrize("levels", [1, 2, 4, 10**9])
def test_ties_give_the_mean_over_their_orders(levels):
    table = searches(levels)
    used = [(own["gain"].to_numpy(), own["score"].to_numpy()) for _, own in table.groupby("query") if own["gain"].any()]
    expected = [float(np.nanmean([over_all_orders(name, *own) for own in used])) for name in QUERY_METRICS]
    for data in (table, table.sort_values("query"), table.astype({"query": str})):
        result = evaluate("gain", score="score", query="query", data=data, metrics=QUERY_METRICS)
        assert_same([result[name].value for name in QUERY_METRICS], expected)
        assert (result.to_dict()["queries"], result.to_dict()["queries_left_out"]) == (len(used), 40 - len(used))


def test_queries_as_trec_eval_scores_them():
    pytrec_eval = pytest.importorskip("pytrec_eval", reason="pytrec-eval-terrier is not installed")
    query = np.arange(200).repeat(RANDOM.integers(1, 40, 200))
    table = pd.DataFrame({"gain": RANDOM.choice([0] * 8 + [1, 2, 3], len(query)), "score": RANDOM.random(len(query))})
    used = {str(name): own for name, own in table.rename(index=str).groupby(query) if own["gain"].any()}
    names = {"ndcg@10": "ndcg_cut_10", "mrr": "recip_rank", "map": "map", "recall@5": "recall_5"}
    names |= {"precision@20": "P_20", "hit_rate@1": "success_1", "map@10": "map_cut_10", "ndcg": "ndcg"}
    judged, run = ({name: own[column].to_dict() for name, own in used.items()} for column in ("gain", "score"))
    theirs = pd.DataFrame(pytrec_eval.RelevanceEvaluator(judged, set(names.values())).evaluate(run)).mean(axis=1)
    result = evaluate("gain", score="score", query=query, data=table, metrics=list(names))
    assert [result[name].value for name in names] == pytest.approx(theirs[list(names.values())].tolist(), rel=1e-12)


def test_a_query_is_one_row_of_evidence():
    table = searches(10**9, 120).assign(
        other=lambda rows: RANDOM.random(len(rows)), weight=lambda rows: 1 + rows["query"]
    )
    used = [own for _, own in table.groupby("query") if own["gain"].any()]
    each = {
        model: [of_one_order("ndcg@10", own.sort_values(model, ascending=False)["gain"].to_numpy()) for own in used]
        for model in ("score", "other")
    }
    ours = evaluate("gain", score=list(each), query="query", weight="weight", data=table).report.comparisons[0]
    plain = evaluate(value=each, weight=[own["weight"].iloc[0] for own in used]).report.comparisons[0]
    assert ours.metric == "ndcg@10" and (ours.difference, ours.se) == pytest.approx((plain.difference, plain.se))


def test_users_are_ranked_apart():
    """Pooled, the model that only knows who clicks a lot wins."""
    user = np.arange(100).repeat(20)
    keenness, liking = RANDOM.normal(0, 2, 100)[user], RANDOM.normal(size=2000)
    clicked = keenness + liking + RANDOM.logistic(size=2000) > 0
    scores = {"who": keenness, "what": liking}
    assert evaluate(clicked, score=scores).report.comparisons[0].outcome == "worse"
    assert evaluate(clicked, score=scores, query=user, metrics="group_auc").report.comparisons[0].outcome == "better"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"truth": [0, 0, 0, 0]}, "No query has a relevant row"),
        ({"truth": [1, -1, 0, 1]}, "relevance from 0 up"),
        ({"by": [1, 2, 1, 1]}, "varies within"),
        ({"metrics": "roc_auc"}, "does not apply"),
        ({"cutoff": 0.5}, "does not go with"),
    ],
)
def test_what_queries_refuse(change, message):
    with pytest.raises(InputError, match=message):
        evaluate(**{"truth": [1, 0, 0, 1], "score": [4, 3, 2, 1], "query": [1, 1, 2, 2]} | change)


def test_names_that_say_which_end_is_better():
    data = {"latency_a": 100 + RANDOM.random(50), "latency_b": 200 + RANDOM.random(50)}
    assert evaluate(value=list(data), data=data).report.comparisons[0].outcome == "worse"
    assert evaluate(value=list(data), data=data, lower_is_better=False).report.comparisons[0].outcome == "better"
    ranks = {"user": np.arange(40) // 4, "clicked": [1, 0, 0, 0] * 10, "rank": [1, 2, 3, 4] * 10}
    assert evaluate("clicked", score="rank", query="user", data=ranks)["mrr"].value == 1
    backwards = evaluate(ranks["clicked"], score=ranks["rank"], query=ranks["user"])
    assert backwards.findings[0].kind == "auc_below_half"


def test_runs_that_differ_in_more_than_their_result():
    runs = pd.DataFrame(itertools.product("ab", range(20), (0, 1)), columns=["model", "id", "seed"])
    runs = runs.assign(right=runs["seed"]).sample(frac=1, random_state=0)
    options = {"value": "right", "model_column": "model", "id": "id", "by": "seed"}
    assert evaluate(data=runs, **options).slices["mean"].to_list() == [0, 0, 1, 1]
    with pytest.raises(InputError, match="cannot be averaged"):
        evaluate(data=runs[1:], **options)
