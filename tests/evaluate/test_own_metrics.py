"""Users' own metrics, against the built-in ones that they imitate and against plain NumPy."""

import pickle

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from support import binary_scores, slices_of

import tallymark
from tallymark import count_metric, row_metric

GMEAN = count_metric("gmean", lambda tp, fp, fn, tn: np.sqrt(tp / (tp + fn) * tn / (tn + fp)))
PROFIT = count_metric("profit", lambda tp, fp, fn, tn: 5 * tp - 2 * fp)


def limits(record):
    return record.se, record.low, record.high


@pytest.mark.parametrize(
    "design", [{}, {"weight": 1 + np.arange(400) % 3}, {"cluster": np.arange(400) // 8}, {"cutoff": "ks"}]
)
def test_a_count_metric_gets_what_ours_does(design):
    truth, first, second = binary_scores(400, models=2)
    own = count_metric("dice", lambda tp, fp, fn, tn: 1 - (fp + fn) / (2 * tp + fp + fn), range=(0, 1))
    result = tallymark.evaluate(truth, score={"a": first, "b": second}, metrics=[own, "f1"], **design)
    assert limits(result[own, "b"]) == pytest.approx(limits(result["f1", "b"]))
    assert limits(result.report.comparisons[0]) == pytest.approx(limits(result.report.comparisons[1]))
    assert result.report.trivial["dice"] == pytest.approx(result.report.trivial["f1"])


def test_a_total_keeps_its_units_in_slices_cutoffs_and_the_bootstrap():
    truth, score = binary_scores(1000)
    gains, by = np.where(truth, 5, -2), np.arange(1000) % 3
    result = tallymark.evaluate(truth, score=score, metrics=PROFIT, by=by)
    each = gains * (score >= 0.5)
    assert (result["profit"].value, result["profit"].se) == pytest.approx((each.sum(), each.std(ddof=1) * 1000**0.5))
    assert [part.models["model"]["profit"].value for part in slices_of(result)] == pytest.approx(np.bincount(by, each))
    resampled = tallymark.evaluate(truth, score=score, metrics=PROFIT, interval="bootstrap")["profit"]
    assert limits(resampled) == pytest.approx(limits(result["profit"]), rel=0.1)
    loss = count_metric("loss", lambda tp, fp, fn, tn: 2 * fp - 5 * tp, better="lower")
    best = max(score, key=lambda cut: (gains[score >= cut].sum(), cut))
    assert [tallymark.choose_cutoff(truth, score, goal) for goal in (PROFIT, loss)] == [best, best]


@pytest.mark.parametrize(
    "formula",
    [
        lambda tp, fp, fn, tn: np.log1p(tp) - np.exp(-fp / tn) + abs(fn - tp) ** 1.5 / 2 ** (fp / 50),
        lambda tp, fp, fn, tn: np.minimum(tp / (tp + fn), tn / (tn + fp)) * np.clip(tp / fp, None, 9),
        lambda tp, fp, fn, tn: np.where(tp > fn, np.hypot(tp, fp) / tn, -1 / fn),
    ],
)
def test_the_derivative_of_any_formula(formula):
    counts = np.array([40.0, 25, 10, 125])
    slopes = [(formula(*counts + step) - formula(*counts - step)) / 2e-4 for step in 1e-4 * np.eye(4)]
    variance = counts @ (slopes - counts @ slopes / 200) ** 2 * 200 / 199
    estimate = tallymark.from_counts(tp=40, fp=25, fn=10, tn=125, metrics=count_metric("own", formula))["own"]
    assert (estimate.value, estimate.se) == pytest.approx((float(formula(*counts)), variance**0.5), rel=1e-6)


def test_the_example_of_the_manual():
    truth, score = binary_scores(600)
    result = tallymark.evaluate(truth, score=score, metrics=[GMEAN, "roc_auc"], cutoff=GMEAN)
    assert result.verdict.startswith("cross-fitted gmean is") and result.check("gmean.low>=0.5")
    assert "metrics=[gmean, 'roc_auc']" in result.report.command
    assert "no number" in tallymark.evaluate([0] * 9, [0] * 9, metrics=GMEAN)["gmean"].reason


def test_a_row_metric_of_numbers_gets_what_ours_does():
    random = np.random.default_rng(0)
    truth, own = random.normal(size=(3000, 2)), row_metric("own", lambda truth, pred: abs(truth - pred), better="lower")
    pred = {name: truth + random.normal(0, spread, truth.shape) for name, spread in (("a", 1), ("b", 0.9))}
    result = tallymark.evaluate(truth, pred, metrics=[own, "mae"], cluster=np.arange(3000) // 3)
    assert limits(result["own", "b"]) == pytest.approx(limits(result["mae", "b"]), rel=2e-3)
    assert [test.outcome for test in result.report.comparisons] == ["better", "better"]


def test_a_row_metric_sees_labels_and_scores_as_they_were_given():
    truth, score = binary_scores(300)
    words, points = np.array(["good", "bad"])[truth], 800 - 400 * score
    caught = row_metric("caught", lambda truth, pred: (truth == "bad") & (pred == "bad"))
    mean_points = row_metric("mean_points", lambda truth, pred: pred, takes="scores")
    given = {"truth": words, "score": points, "positive": "bad", "lower_is_positive": True}
    result = tallymark.evaluate(**given, cutoff=600, metrics=[caught, mean_points])
    assert (result[caught].value, result[mean_points].value) == pytest.approx(
        ((truth & (points <= 600)).mean(), points.mean())
    )
    right = row_metric("right", lambda truth, pred: truth == pred)
    tuned = tallymark.evaluate(**given, cutoff="f1", metrics=[right, "accuracy"])
    assert (tuned[right].value, tuned[right].se) == pytest.approx((tuned["accuracy"].value, tuned["accuracy"].se))
    squared = row_metric("squared", lambda truth, pred: (truth - pred) ** 2, better="lower")
    result = tallymark.evaluate(truth, score=score, metrics=[squared, "brier"])
    assert result[squared].se == pytest.approx(result["brier"].se)
    with pytest.raises(ValueError, match="takes='labels'"):
        tallymark.evaluate(truth, {"a": truth}, score={"b": score}, metrics=squared)


def test_the_scorer_takes_them():
    truth, score = binary_scores(200)
    model = LogisticRegression().fit(score[:, None], truth)
    wrong = row_metric("wrong", lambda truth, pred: truth != pred, better="lower")
    pred = model.predict(score[:, None])
    expected = {"profit": np.where(truth, 5, -2) @ pred, "neg_wrong": -np.mean(truth != pred)}
    assert tallymark.scorer(PROFIT, wrong)(model, score[:, None], truth) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: row_metric("auc", np.subtract), "already"),
        (lambda: row_metric("my metric", np.subtract), "underscores"),
        (lambda: row_metric("own", np.subtract, better="up"), "'higher', 'lower'"),
        (lambda: count_metric("own", lambda tp, fp, fn, tn: tp if tp > fp else 0), "np.where"),
        (lambda: count_metric("own", lambda tp, fp, fn, tn: max(tp, fp)), "NumPy's functions"),
        (lambda: count_metric("own", lambda tp, fp, fn, tn: tp > fp), "smoothly"),
        (lambda: row_metric("own", lambda truth, pred: np.mean(truth - pred)), "one number for each row"),
        (lambda: row_metric("own", lambda truth, pred: np.where(truth > 1, np.nan, pred)), "nan for the truth 1.5"),
        (lambda: [row_metric("own", np.subtract), row_metric("own", np.add)], "Two metrics"),
        (lambda: count_metric("own", lambda tp, fp, fn, tn: tp / np.sum([tp, fp, fn, tn])), "mixes the elements"),
        (lambda: count_metric("own", lambda tp, fp, fn, tn: np.mean([tp / fn, tn / fp])), "mixes the elements"),
        (lambda: count_metric("own", lambda tp, fp, fn, tn: 5 * tp - fp, range=(0, 1)), "outside range"),
        (lambda: row_metric("own", lambda truth, pred: 1 if truth == pred else 0), "function of own failed"),
        (lambda: row_metric("rows", np.subtract), "column called"),
        (lambda: np.subtract, "row_metric or count_metric"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ValueError, match=message):
        tallymark.evaluate([0.5, 1.5, 2.5], [1.0, 2.0, 2.0], metrics=make())


def test_arguments_are_bound_by_their_names():
    recall = count_metric("own", lambda tn, fp, fn, tp: tp / (tp + fn))
    assert tallymark.from_counts(tp=20, fp=5, fn=60, tn=65, metrics=recall)[recall].value == 0.25
    over = row_metric("over", lambda y_pred, y_true: y_pred - y_true)
    narrow = np.array([[5, 7], [3, 4]], np.uint8)
    assert tallymark.evaluate(*narrow, task="regression", metrics=over)[over].value == -2.5


def test_a_function_that_tests_for_a_label_is_given_labels():
    truth, score = binary_scores(300)
    profit = row_metric("profit", lambda truth, pred: np.where(pred == 1, 5 * truth - 1, 0))
    result = tallymark.evaluate(truth, score=score, metrics=profit)
    assert result[profit].value == pytest.approx(np.where(score >= 0.5, 5 * truth - 1, 0).mean())
    assert "profit is of the labels." in result.assumptions


@pytest.mark.parametrize("metric", [PROFIT, "net_benefit@0.1"])
def test_a_slice_is_not_weak_for_its_size_or_its_rate(metric):
    is_small = np.arange(4000) < 800
    truth = np.random.default_rng(0).random(4000) < np.where(is_small, 0.05, 0.4)
    result = tallymark.evaluate(truth, score=0.01 + 0.98 * truth, by=is_small, metrics=metric)
    assert [finding.kind for finding in result.findings if "slice" in finding.kind] == []


def _absolute(truth, pred):
    return abs(truth - pred)


def test_accumulators_add_up_only_if_their_functions_are_the_same():
    first, other = (
        tallymark.Accumulator("regression", metrics=row_metric("own", function))
        for function in (_absolute, lambda t, p: t * p)
    )
    first.update([0.5, 1.5], [1.0, 2.0])
    assert (first + pickle.loads(pickle.dumps(first))).result().rows == 4
    with pytest.raises(ValueError, match="differ in metrics"):
        first + other
