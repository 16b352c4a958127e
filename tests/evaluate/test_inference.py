"""Values against scikit-learn, and variances against numerical derivatives of those values."""

import numpy as np
import pytest
import scipy.stats
import sklearn.metrics as sk
from evaluate.situations import SITUATIONS, one_model, rows_of, situation
from support import assert_same, binary_scores, slices_of

import tallymark
from tallymark.catalogue import metric_named
from tallymark.inference.distributions import critical_value
from tallymark.inference.paired import holm
from tallymark.kernels import compiling
from tallymark.tallies.score_rows import rows_by_class


def values(result, model=None):
    return {name: estimate.value for name, estimate in result._model(model).metrics.items()}


@pytest.mark.parametrize("name", SITUATIONS)
@pytest.mark.parametrize("weighted", [False, True])
def test_values_match_scikit_learn(name, weighted):
    given = one_model(situation(name))
    weight = np.random.default_rng(1).random(240) if weighted else None
    ours, truth, scores = (
        values(tallymark.evaluate(**given, weight=weight)),
        given["truth"],
        given.get("score", given.get("class_scores")),
    )
    pred = given["pred"] if scores is None else scores.argmax(1) if name == "class scores" else scores >= 0.5
    compared = 0
    for metric in map(metric_named, ours):
        average, _, rate = metric.name.partition("_")
        options = {"average": average} if average in ("macro", "micro", "weighted") else {}
        function = getattr(sk, f"{rate}_score" if options else metric.function or "", None)
        if function is None or (name == "multilabel" and metric.reads == "probabilities"):
            continue
        options |= {"multi_class": "ovr"} if metric.name == "roc_auc" else {}
        if metric.name == "max_error":
            expected = float(np.abs(truth - pred).max(0).mean())
        else:
            expected = function(
                truth, pred if metric.reads in ("labels", "errors") else scores, sample_weight=weight, **options
            )
        assert_same(ours[metric.name], expected, rtol=1e-11, where=metric.name)
        compared += 1
    assert compared >= 6


@pytest.mark.parametrize("name", SITUATIONS)
def test_variances_are_those_of_the_numerical_influence(name):
    """The infinitesimal jackknife: nudge each row's weight, and see how every value moves."""
    rows, step = 48, 1e-5
    given, random = situation(name, rows), np.random.default_rng(2)
    weight, cluster = random.uniform(0.5, 2, rows), np.arange(rows) % 12

    def at(weights):
        result = tallymark.evaluate(**given, weight=weights, confidence=None)
        return np.array([list(values(result, model).values()) for model in "ab"])

    nudges = step * np.diag(weight)
    influence = np.array([at(weight + nudge) - at(weight - nudge) for nudge in nudges]) / (2 * step)
    size, compared = weight.sum() ** 2 / (weight**2).sum(), 0
    for clusters, units in ((None, size), (cluster, 12)):
        result = tallymark.evaluate(**given, weight=weight, cluster=clusters)
        sums = influence if clusters is None else np.array([influence[cluster == at].sum(0) for at in range(12)])
        for place, test in enumerate(result.report.comparisons):
            estimate = result[test.metric, "b"]
            if estimate.method in ("wilson", "delta", "clustered") and test.metric != "median_ae":
                own, difference = sums[:, 1, place], sums[:, 1, place] - sums[:, 0, place]
                expected = [np.sqrt((each**2).sum() * units / (units - 1)) for each in (own, difference)]
                assert [estimate.se, test.se] == pytest.approx(expected, rel=1e-4), test.metric
                compared += 1
    assert compared >= 12


@pytest.mark.parametrize("decimals", [2, 15])
@pytest.mark.parametrize("weighted", [False, True])
def test_ranking_variances_across_many_spans(decimals, weighted):
    truth, first, second = binary_scores(150_000, models=2)
    first, second = np.where(first < 0.2, 0, first), second.round(decimals)  # One has a long run of ties.
    weight = np.random.default_rng(0).uniform(0.5, 2, len(truth)) if weighted else np.ones(len(truth))
    result = tallymark.evaluate(truth, score={"a": first, "b": second}, weight=weight if weighted else None)

    def influence(score):
        codes = np.unique(-score, return_inverse=True)[1]
        gained, lost = np.bincount(codes, weight * truth), np.bincount(codes, weight * (1 - truth))
        tp, fp = gained.cumsum(), lost.cumsum()
        placements = 1 - (fp - lost / 2) / fp[-1], (tp - gained / 2) / tp[-1]
        auc, precision = (gained * placements[0]).sum() / tp[-1], tp / (tp + fp)
        below = [(gained * part / (tp + fp))[::-1].cumsum()[::-1] for part in (1 - precision, precision)]
        of_positive = precision + below[0] - (gained * precision).sum() / tp[-1]
        of_auc = np.where(truth, (placements[0][codes] - auc) / tp[-1], (placements[1][codes] - auc) / fp[-1])
        return weight * np.array([of_auc, np.where(truth, of_positive[codes], -below[1][codes]) / tp[-1]])

    tests = {test.metric: test for test in result.report.comparisons}
    for name, own, other in zip(("roc_auc", "average_precision"), influence(first), influence(second), strict=True):
        assert [result[name, "a"].se, tests[name].se] == pytest.approx(
            np.linalg.norm([own, own - other], axis=1), rel=3e-5
        )


@pytest.mark.parametrize("name", SITUATIONS)
def test_row_order_weight_scale_and_kernel_mode_change_nothing(name):
    given, random = situation(name), np.random.default_rng(3)
    given |= {"weight": random.uniform(0.1, 3, 240), "by": random.integers(0, 3, 240)}
    given |= {"cutoff": "f1"} if "score" in given else {}
    expected = tallymark.evaluate(**given).to_dict()
    assert_same(
        tallymark.evaluate(**given | rows_of(given, random.permutation(240))).to_dict(), expected, rtol=1e-8, atol=1e-11
    )
    scaled = tallymark.evaluate(**given | {"weight": given["weight"] * 1e-40}).to_dict()
    for key in ("models", "comparisons", "cutoffs", "slices", "findings"):
        assert_same(scaled[key], expected[key], rtol=1e-8, atol=1e-11, where=key)
    for mode in ("interpret", "compile"):
        previous = compiling.set_mode(mode)
        assert tallymark.evaluate(**given).to_dict() == expected
        compiling.set_mode(previous)


@pytest.mark.parametrize("name", SITUATIONS)
def test_a_slice_is_the_evaluation_of_its_rows(name):
    given, by = situation(name), np.arange(240) % 3
    for part in slices_of(tallymark.evaluate(**given, by=by)):
        alone = tallymark.evaluate(**given | rows_of(given, by == part.value))
        headline, estimates = alone.report.metrics[0].name, part.models["b"]
        assert_same(
            {name: each.value for name, each in estimates.items()},
            {name: alone[name, "b"].value for name in estimates},
            1e-10,
        )
        assert estimates[headline].low == pytest.approx(alone[headline, "b"].low)
        assert part.comparisons[0].p_value == pytest.approx(alone.report.comparisons[0].p_value)


def test_exact_mcnemar_and_holm():
    truth = np.arange(100) % 3
    preds = {
        name: np.where(np.isin(np.arange(100), wrong), (truth + 1) % 3, truth)
        for name, wrong in {"a": range(20), "b": range(14, 24), "c": range(5, 22)}.items()
    }
    tests = tallymark.evaluate(truth, preds, metrics="accuracy").report.comparisons
    raw = [scipy.stats.binomtest(4, 18).pvalue, scipy.stats.binomtest(2, 7).pvalue]
    assert [(test.method, test.p_value) for test in tests] == [
        ("mcnemar", pytest.approx(2 * raw[0])),
        ("mcnemar", pytest.approx(raw[1])),
    ]
    assert holm([0.04, 0.01, float("nan"), 0.03]) == pytest.approx([0.06, 0.03, float("nan"), 0.06], nan_ok=True)


def test_a_perfect_score_on_few_rows_has_a_wide_interval():
    result = tallymark.evaluate([0, 1] * 5, score=[0.0, 1.0] * 5)
    for name in ("roc_auc", "average_precision", "accuracy", "f1", "mcc", "ks"):
        assert result[name].low < 0.75 and result[name].value == result[name].high == 1
    assert result["ece"].method is None and result["ece"].reason


def test_bootstrap_is_seeded_and_agrees_with_the_analytic_interval(kernel_mode):
    truth, score = binary_scores(300 if kernel_mode == "interpret" else 3000)
    given = {
        "truth": truth,
        "score": score,
        "metrics": ["roc_auc", "average_precision", "f1"],
        "weight": 1 + truth + score,
    }
    resampled = [
        tallymark.evaluate(**given, interval="bootstrap", resamples=len(truth) // 3, seed=seed) for seed in (1, 1, 2)
    ]
    assert resampled[0].to_dict() == resampled[1].to_dict() != resampled[2].to_dict()
    for name in given["metrics"]:
        assert resampled[0][name].method == "bootstrap"
        assert resampled[0][name].se == pytest.approx(tallymark.evaluate(**given)[name].se, rel=4 / np.sqrt(len(truth)))


def test_default_intervals_cover():
    """A quick version of the simulation in benchmarks."""
    truth = values(tallymark.evaluate(binary_scores(400_000)[0], score=binary_scores(400_000)[1], confidence=None))
    covered = []
    for seed in range(1, 201):
        result = tallymark.evaluate(*binary_scores(250, seed))
        covered.append(
            [
                result[name].low <= truth[name] <= result[name].high
                for name in ("roc_auc", "average_precision", "f1", "mcc", "log_loss")
            ]
        )
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.04)


@pytest.mark.parametrize("freedom", [3, 99, 100, 10**6, np.inf])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999999])
def test_critical_values_on_both_sides_of_the_expansion(confidence, freedom):
    assert critical_value(confidence, freedom) == pytest.approx(
        scipy.stats.t.isf((1 - confidence) / 2, freedom), rel=2e-9
    )


def test_the_bootstrap_draws_no_more_rows_than_there_are_whatever_the_weights():
    weight = np.ones(40)
    weight[1], weight[-6:] = 1e5, 1e14
    given = {"interval": "bootstrap", "resamples": 100, "metrics": "roc_auc"}
    estimate = tallymark.evaluate(np.arange(40) % 2, score=np.arange(40) / 40, weight=weight, **given)["roc_auc"]
    assert 0 <= estimate.low < estimate.high <= 1


@pytest.mark.parametrize("close", [300, 30_000])
def test_rows_are_ordered_by_bits_that_their_keys_have_no_room_for(close):
    random = np.random.default_rng(0)
    scores, truth = random.normal(size=100_000), random.random(100_000) < 0.5
    scores[:close] = random.choice([-1.5, 0.25], close) * (1 + random.integers(0, 500, close) * 2.0**-52)
    random.shuffle(scores)
    for rows, members in zip(rows_by_class(truth, scores), (truth, ~truth), strict=True):
        assert np.array_equal(scores[rows], np.sort(scores[members])) and members[rows].all()
