"""Long tables, folds and leaderboards."""

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics
from scipy.stats import norm
from support import answers, assert_same, binary_scores, shared, slices_of

from tallymark import InputError, evaluate

ROWS = 300
TRUTH, *EQUALS = binary_scores(ROWS, models=3)
RANDOM = np.random.default_rng(1)
SCORES = {
    "poor": 1 / (1 + np.exp(1 - 0.3 * TRUTH - RANDOM.normal(size=ROWS))),
    "good": EQUALS[0],
    "twin": EQUALS[1],
    "noise": RANDOM.random(ROWS),
}
SHARED = {"row": np.arange(ROWS), "y_true": TRUTH, "fold": np.arange(ROWS) % 5, "shop": np.arange(ROWS) % 2}
WIDE = pd.DataFrame(SHARED | SCORES)
LONG = WIDE.melt(list(SHARED), var_name="model", value_name="y_score")
PAIRING = {"model_column": "model", "id": "row"}


def figures(result):
    return {key: result.to_dict()[key] for key in ("models", "comparisons", "leaderboard", "slices")}


@pytest.mark.parametrize("options", [{}, {"fold": "fold"}, {"by": "shop", "weight": "row"}, {"cluster": "fold"}])
def test_a_long_table_is_its_wide_form(options, tmp_path):
    expected = figures(evaluate("y_true", score=list(SCORES), data=WIDE, **options))
    shuffled = pd.concat(
        [own.sample(frac=1, random_state=len(name)) for name, own in LONG.groupby("model", sort=False)]
    )
    shuffled.to_parquet(tmp_path / "long.parquet")
    for data in (LONG, shuffled, tmp_path / "long.parquet"):
        assert_same(figures(evaluate(data=data, **PAIRING, **options)), expected, 1e-9)


def test_each_file_can_be_a_model(tmp_path):
    for name, own in LONG.groupby("model"):
        own.drop(columns="model").to_csv(tmp_path / f"{name}.csv", index=False)
    files = sorted(tmp_path.iterdir())
    result = evaluate(data=files, model_column="file", id="row")
    assert [result["roc_auc", model].value for model in result.models] == pytest.approx(
        [sklearn.metrics.roc_auc_score(TRUTH, SCORES[file.stem]) for file in files]
    )
    with pytest.raises(ValueError, match="id="):
        evaluate(data=files, model_column="file")


@pytest.mark.parametrize("columns", [["model", "row"], ["model"]])
def test_repeated_rows_are_never_pooled(columns):
    with pytest.raises(InputError, match="model_column="):
        evaluate(data=LONG[[*columns, "y_true", "y_score"]])
    assert evaluate(data=LONG, where="model=good").rows == ROWS


def test_car_models_are_left_alone():
    cars = WIDE.assign(model=RANDOM.choice(["Golf", "Polo", "Passat"], ROWS))
    assert evaluate("y_true", score="good", data=cars).rows == ROWS


def test_an_id_that_a_model_lacks():
    data = LONG.drop(index=ROWS + 17)
    with pytest.raises(InputError, match=r"good lacks 1 of the 300 rows, such as row=17"):
        evaluate(data=data, **PAIRING)
    result = evaluate(data=data, missing="drop", **PAIRING)
    assert result.report.dropped == 1
    assert_same(figures(result), figures(evaluate("y_true", score=list(SCORES), data=WIDE.drop(index=17))), 1e-9)


def test_a_truth_that_differs_between_models():
    data = LONG.copy()
    data.loc[ROWS + 4, "y_true"] ^= 1
    with pytest.raises(InputError, match="differs between the models for row=4"):
        evaluate(data=data, **PAIRING)
    assert evaluate(data=data, missing="drop", **PAIRING).rows == ROWS - 1


def test_a_model_with_an_id_twice():
    with pytest.raises(InputError, match="poor has several rows for row=3"):
        evaluate(data=pd.concat([LONG, LONG[3:4]]), **PAIRING)


def test_the_fold_auc_is_cvaucs():
    expected, table = answers("reference/validation")["hpc_cv.csv"], pd.read_csv(shared("data/reference/hpc_cv.csv"))
    estimate = evaluate(table["obs"] == "VF", score=table["VF"], fold=table["Resample"])["roc_auc"]
    assert estimate.value == pytest.approx(expected["roc_auc"], rel=1e-12)
    assert estimate.se == pytest.approx(expected["se"], rel=0.01)


@pytest.mark.parametrize(
    ("name", "function", "cutoff"),
    [("roc_auc", "roc_auc_score", None), ("log_loss", "log_loss", None), ("f1", "f1_score", 0.5)],
)
def test_a_metric_is_the_mean_over_folds(name, function, cutoff):
    weight, fold = RANDOM.uniform(0.5, 2, ROWS), RANDOM.integers(0, 4, ROWS)
    given = SCORES["good"] if cutoff is None else SCORES["good"] >= cutoff
    each = [
        getattr(sklearn.metrics, function)(TRUTH[own], given[own], sample_weight=weight[own])
        for own in fold == np.arange(4)[:, None]
    ]
    result = evaluate(TRUTH, score=SCORES["good"], fold=fold, weight=weight, metrics=name)
    assert_same([result[name].value, result.folds[name].to_list()], [float(np.mean(each)), each])


def test_scores_of_different_folds_are_never_ranked_together():
    plain, shifted = (
        evaluate(TRUTH, score=SCORES["good"] + 2 + step * SHARED["fold"], fold=SHARED["fold"], by=SHARED["shop"])
        for step in (0, 10)
    )
    assert_same(figures(shifted), figures(plain), 1e-9)
    assert slices_of(plain)[0].models["model"]["roc_auc"].se > plain["roc_auc"].se


def test_a_row_that_comes_again_is_no_new_evidence():
    once = evaluate("y_true", score="good", data=WIDE, fold="fold")["roc_auc"]
    thrice = pd.concat([WIDE.assign(seed=seed) for seed in range(3)])
    again = evaluate("y_true", score="good", data=thrice, fold=["seed", "fold"], id="row")["roc_auc"]
    assert (again.value, again.se, again.low) == pytest.approx((once.value, once.se, once.low), rel=0.02)
    with pytest.raises(InputError, match="id="):
        evaluate("y_true", score="good", data=thrice, fold=["seed", "fold"])


def test_a_fold_without_the_metric_is_named():
    fold = np.where((TRUTH == 0) & (SHARED["row"] < 30), 9, SHARED["fold"])
    result = evaluate(TRUTH, score=SCORES["good"], fold={"fold": fold}, metrics="roc_auc")
    (finding,) = (each for each in result.findings if each.kind == "undefined_fold")
    others = evaluate(TRUTH[fold < 9], score=SCORES["good"][fold < 9], fold=fold[fold < 9])
    assert "fold=9" in str(finding.message) and result["roc_auc"].value == pytest.approx(others["roc_auc"].value)


def test_the_leaderboard_and_its_verdict():
    result = evaluate(TRUTH, score=SCORES)
    areas = {name: sklearn.metrics.roc_auc_score(TRUTH, score) for name, score in SCORES.items()}
    board, best = result.leaderboard, sorted(areas, key=areas.get, reverse=True)
    assert board["model"].to_list() == best and board["rank"].to_list() == [1, 2, 3, 4]
    assert board["tied_with_best"].to_list() == [True, True, False, False]
    assert result.verdict.startswith(f"{best[0]} is the best of 4") and f"Tied with it: {best[1]}." in result.verdict
    assert board["low"][0] < result["roc_auc", best[0]].low and board["low"][2] == result["roc_auc", best[2]].low
    assert evaluate(TRUTH, score=SCORES, metrics="log_loss").leaderboard["value"].is_sorted()
    assert evaluate(TRUTH, score=dict(list(SCORES.items())[:2])).leaderboard.is_empty()


def test_the_order_in_which_models_are_typed_does_not_move_the_leaderboard():
    backwards = dict(reversed(SCORES.items()))
    assert_same(*(evaluate(TRUTH, score=each).to_dict()["leaderboard"] for each in (SCORES, backwards)))


def test_the_baseline_can_be_named():
    result = evaluate(TRUTH, score=SCORES, baseline="good", metrics="roc_auc")
    assert dict(result.comparisons.select("model", "outcome").rows()) == {
        "poor": "unclear",
        "twin": "unclear",
        "noise": "worse",
    }
    with pytest.raises(InputError, match="not one of the models"):
        evaluate(TRUTH, score=SCORES, baseline="god")


def test_which_model_a_check_is_about():
    wide, long = evaluate(TRUTH, score=SCORES, by=SHARED["shop"]), evaluate(data=LONG, by="shop", **PAIRING)
    best = wide.leaderboard["value"][0]
    plain, leader, weakest = (each.value for each in wide.record_checks("auc>0", "best.auc>0", "worst.auc>0"))
    assert (plain, leader) == (wide["roc_auc", "noise"].value, best) and long.record_checks("auc>0")[0].value == best
    assert weakest == min(each.models["noise"]["roc_auc"].value for each in slices_of(wide))


def test_rows_needed_is_the_textbook_sample_size():
    values = RANDOM.normal(size=(2, 400))
    values[1] += values[0].mean() - values[1].mean() + 0.05
    result = evaluate(value={"a": values[0], "b": values[1]})
    expected = (np.diff(values, axis=0).std(ddof=1) * (norm.ppf(0.975) + norm.ppf(0.8)) / 0.05) ** 2
    (test,) = result.to_dict()["comparisons"]
    assert test["rows_needed"] == pytest.approx(expected, rel=0.01) and f"{test['rows_needed']:,}" in result.verdict
    same = evaluate(value={"a": values[0], "b": values[0][::-1]})
    assert same.to_dict()["comparisons"][0]["rows_needed"] is None and "No practical" in same.verdict


def test_a_check_on_a_difference_is_never_about_the_baseline():
    two = LONG[LONG["model"].isin(["good", "noise"])]
    assert not evaluate(data=two, **PAIRING).record_checks("delta.auc.low>=-0.01")


def test_a_large_slice_without_a_value_fails_a_check_on_the_worst():
    (check,) = evaluate(TRUTH, TRUTH * SHARED["shop"], by={"shop": SHARED["shop"]}).record_checks(
        "worst.precision>=0.9"
    )
    assert not check.passed and "shop = 0" in check.message


def test_a_fold_of_one_cluster_counts_by_how_it_strays():
    site = np.arange(20).repeat(15)
    values = RANDOM.normal(size=20)[site] + RANDOM.normal(size=ROWS)
    plain, folded = (evaluate(value=values, cluster=site, fold=fold)["mean"] for fold in (None, site))
    assert folded.se == pytest.approx(plain.se)


def test_means_over_different_folds_get_no_verdict():
    pred = {"all": np.ones(ROWS, int), "some": (SHARED["fold"] > 2) * 1}
    (test,) = evaluate(TRUTH, pred, fold=SHARED["fold"], metrics="precision").report.comparisons
    assert test.outcome == "unclear" and "different folds" in str(test.reason)


def test_the_trivial_predictor_is_scored_over_the_same_folds():
    truth = np.sort(RANDOM.normal(size=ROWS))
    result = evaluate(truth, np.full(ROWS, truth.mean()), fold=SHARED["row"] // 60, metrics=["rmse", "r2"])
    assert result.report.trivial == pytest.approx({name: result[name].value for name in ("rmse", "r2")})


def test_repeats_under_other_names_are_not_pooled(tmp_path):
    again = pd.concat([WIDE.assign(fold=WIDE["fold"] + 5 * seed) for seed in range(3)])
    with pytest.raises(InputError, match="id='row'"):
        evaluate("y_true", score="good", data=again, fold="fold")
    with pytest.raises(InputError, match="several values"):
        evaluate("y_true", score="good", data=again, fold="fold", id="row", cluster="fold")
    runs = pd.concat([WIDE.assign(run=run) for run in range(3)])
    assert evaluate(value="good", data=runs, id=["row", "run"]).report.clusters == ROWS
    with pytest.raises(InputError, match="model_column="):
        evaluate(value="y_score", data=LONG[["model", "y_score"]])
    for name, own in LONG.groupby("model"):
        own.drop(columns="model").to_csv(tmp_path / f"{name}.csv", index=False)
    with pytest.raises(InputError, match="model_column='file'"):
        evaluate(value="y_score", data=tmp_path, id="row")


def test_a_large_shuffled_table_is_not_pooled():
    row = RANDOM.permutation(600_000)
    with pytest.raises(InputError, match="model_column="):
        evaluate(
            data={"model": row % 2, "row": row // 2, "y_true": row // 2 % 3 == 0, "y_score": RANDOM.random(len(row))}
        )


def test_conditions_that_leave_one_model_pool_nothing():
    assert evaluate(data=LONG, where=["model!=poor", "model!=good", "model!=twin"]).rows == ROWS


def test_a_model_without_any_score():
    with pytest.raises(InputError, match="No row is left"):
        evaluate(data=LONG.assign(y_score=LONG["y_score"].where(LONG["model"] != "twin")), missing="drop", **PAIRING)


def test_a_page_without_a_leader(tmp_path):
    evaluate(data=LONG.assign(y_true=1), **PAIRING).save(tmp_path / "page.html")
    assert "undefined" in (tmp_path / "page.html").read_text(encoding="utf-8")
