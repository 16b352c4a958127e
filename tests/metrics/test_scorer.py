import numpy as np
import pytest
import sklearn.metrics
from sklearn.datasets import make_classification, make_multilabel_classification, make_regression
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.tree import DecisionTreeClassifier
from support import outcome

import tallymark

X, Y = make_classification(150, random_state=0)


def problems():
    several, classes = make_classification(150, n_classes=3, n_informative=4, random_state=0)
    tagged, tags = make_multilabel_classification(100, n_classes=3, random_state=0)
    inputs, target = make_regression(100, 3, random_state=0)
    yield LogisticRegression().fit(X, Y), X, Y
    yield LogisticRegression().fit(X, Y + 1), X, Y + 1
    yield DecisionTreeClassifier(max_depth=2).fit(several, classes), several, classes
    yield DecisionTreeClassifier(max_depth=2).fit(tagged, tags), tagged, tags
    yield PoissonRegressor().fit(inputs, np.abs(target)), inputs, np.abs(target)


def test_every_scoring_name_of_scikit_learn():
    compared = set()
    for estimator, inputs, truth in problems():
        for name in sklearn.metrics.get_scorer_names():
            try:
                theirs = outcome(sklearn.metrics.get_scorer(name), estimator, inputs, truth)[0]
            except AttributeError:
                continue
            if not isinstance(theirs, Exception):
                assert outcome(tallymark.scorer(name), estimator, inputs, truth)[0] == pytest.approx(
                    theirs, rel=1e-11
                ), name
                compared.add(name)
    assert compared == set(sklearn.metrics.get_scorer_names())


def test_model_selection_in_two_processes():
    names = ["roc_auc", "f1_macro", "neg_log_loss"]
    made = {
        "roc_auc": sklearn.metrics.make_scorer(tallymark.metrics.roc_auc_score, response_method="decision_function"),
        "f1_macro": sklearn.metrics.make_scorer(tallymark.metrics.f1_score, average="macro"),
        "neg_log_loss": sklearn.metrics.make_scorer(
            tallymark.metrics.log_loss, response_method="predict_proba", greater_is_better=False
        ),
    }
    results = []
    for scoring in (names, tallymark.scorer(*names), made):
        scores = cross_validate(LogisticRegression(), X, Y, scoring=scoring, n_jobs=2)
        search = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, refit="roc_auc", n_jobs=2).fit(
            X, Y
        )
        results.append(
            np.hstack([[*scores[f"test_{name}"], *search.cv_results_[f"mean_test_{name}"]] for name in names])
        )
    np.testing.assert_allclose(results[1:], [results[0]] * 2, rtol=1e-12)


def test_one_prediction_serves_all_names():
    calls = []

    class Counting(LogisticRegression):
        def predict(self, inputs):
            calls.append(len(inputs))
            return super().predict(inputs)

    model = Counting().fit(X, Y)
    scores = tallymark.scorer("accuracy", "specificity", "neg_fnr", "ks")(model, X, Y)
    assert calls == [150]
    assert scores["specificity"] == sklearn.metrics.recall_score(Y, model.predict(X), pos_label=0)
    assert scores["neg_fnr"] == pytest.approx(sklearn.metrics.recall_score(Y, model.predict(X)) - 1)


@pytest.mark.parametrize(
    ("name", "advice"),
    [("log_loss", "neg_log_loss"), ("brier_score_loss", "neg_brier_score"), ("fpr", "neg_fpr"), ("rocauc", "roc_auc")],
)
def test_refusals_name_the_right_form(name, advice):
    with pytest.raises(ValueError, match=advice):
        tallymark.scorer(name)


def test_weights_reach_it_in_a_dict_and_by_routing():
    weight, scores = np.arange(150.0), []
    for make in (sklearn.metrics.get_scorer, tallymark.scorer):
        search = GridSearchCV(LogisticRegression(), {"C": [1]}, scoring={"a": make("accuracy")}, refit="a")
        scores.append([search.fit(X, Y, sample_weight=weight).best_score_])
        with sklearn.config_context(enable_metadata_routing=True):
            model = LogisticRegression().set_fit_request(sample_weight=False)
            scoring = make("accuracy").set_score_request(sample_weight=True)
            scores[-1] += list(
                cross_validate(model, X, Y, scoring=scoring, params={"sample_weight": weight})["test_score"]
            )
    np.testing.assert_allclose(*scores)
    words = np.array(["n", "y"])[Y]
    assert -0.2 < tallymark.scorer("neg_ece")(LogisticRegression().fit(X, words), X, words) < 0


@pytest.mark.parametrize("words", [["well", "sick"], ["fine", "sick"]])
def test_a_positive_class_serves_every_name(words):
    names, words = ("recall", "roc_auc", "net_benefit@0.2", "d2_brier", "precision_at_recall@0.8"), np.array(words)
    expected = tallymark.scorer(*names)(LogisticRegression().fit(X, Y), X, Y)
    model = LogisticRegression().fit(X, words[Y])
    assert tallymark.scorer(*names, positive="sick")(model, X, words[Y]) == pytest.approx(expected)
    with pytest.raises(ValueError, match="positive="):
        tallymark.scorer("net_benefit@0.2")(model, X, words[Y])


def test_our_macro_averages_are_those_of_evaluate():
    inputs, truth, pred = np.arange(6)[:, None], [0, 0, 1, 1, 2, 2], [0, 3, 1, 1, 2, 3]
    scores = tallymark.scorer("macro_f1", "f1_macro")(DecisionTreeClassifier().fit(inputs, pred), inputs, truth)
    assert scores == pytest.approx({"macro_f1": 7 / 9, "f1_macro": 7 / 12})
