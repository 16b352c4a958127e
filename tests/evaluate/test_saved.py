"""Results saved as JSON: opened again, used as a baseline, and handed to other tools."""

import json
import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import softmax

import tallymark

RELEASED = sorted((Path(__file__).parent / "released").glob("*.json"))
RANDOM = np.random.default_rng(0)
TRUTH, GROUP, CLASSES = RANDOM.random(600) < 0.3, RANDOM.choice(["north", "south"], 600), RANDOM.integers(0, 3, 600)
WEAK, FAIR, GOOD = (1 / (1 + np.exp(1 - gain * TRUTH - RANDOM.normal(size=600))) for gain in (0.3, 1.5, 2.5))
PROFIT = tallymark.row_metric("miss", lambda truth, pred: truth != pred, better="lower", takes="labels")
CALLS = [
    {"truth": TRUTH, "score": {"a": FAIR, "b": GOOD}, "by": GROUP, "cost_fp": 1, "cost_fn": 4, "thresholds": [0.2]},
    {
        "truth": TRUTH,
        "score": {"a": WEAK, "b": GOOD, "c": FAIR},
        "weight": FAIR,
        "lang": "zh",
        "metrics": [PROFIT, "ks"],
    },
    {"truth": TRUTH, "score": GOOD, "reference": GROUP == "north", "by": CLASSES, "find_slices": {"g": GROUP}},
    {"truth": CLASSES, "class_scores": softmax(np.eye(3)[CLASSES] + RANDOM.normal(size=(600, 3)), axis=1)},
    {"truth": np.c_[TRUTH, CLASSES > 0], "score": np.c_[GOOD, FAIR] * 3},
    {"truth": np.c_[GOOD, FAIR], "pred": np.c_[FAIR, WEAK], "fold": CLASSES},
    {"value": {"a": GOOD, "b": FAIR}, "lower_is_better": True, "confidence": None},
    {"truth": TRUTH * 1, "score": GOOD, "query": np.arange(600) // 10},
    {"truth": np.arange(600) % 120, "pred": np.arange(600) % 130, "task": "multiclass"},
]


def saved(folder, *arguments, name="v1.json", **options):
    tallymark.evaluate(*arguments, **options).save(path := folder / name)
    return path


def assert_shows_everywhere(result, folder):
    assert result.verdict[:20] in " ".join(repr(result).split()) and "tm-card" in result._repr_html_()
    for suffix in ("html", "md", "xlsx"):
        result.save(folder / f"again.{suffix}")
        assert (folder / f"again.{suffix}").stat().st_size > 300


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_files_of_the_first_release_open_whole(path, tmp_path):
    result, document = tallymark.load(path), json.loads(path.read_bytes())
    assert len(RELEASED) == 4 and result.to_dict() == document
    assert (result.verdict, result.assumptions) == (document["verdict"], document["assumptions"])
    for model, metrics in document["models"].items():
        assert result[document["headline"], model] == metrics[document["headline"]]["value"]
    for name in ("classes", "deciles"):
        assert len(getattr(result, name)) == sum(map(len, document[name].values()))
    assert len(result.slices) == len(document["slices"]) * len(result.models)
    assert_shows_everywhere(result, tmp_path)


@pytest.mark.parametrize("call", CALLS)
def test_a_result_comes_back_as_it_was(call, tmp_path):
    (result := tallymark.evaluate(**call)).save(path := tmp_path / "v1.json")
    loaded, check = tallymark.load(path), f"best.{result.report.metrics[0].name}>=0.3"
    assert loaded.to_dict() == result.to_dict() and loaded.lang == result.lang and loaded.findings == result.findings
    assert repr(dict(loaded)) == repr(dict(result)) and loaded.record_checks(check) == result.record_checks(check)
    for name in tallymark.Evaluation.__annotations__:
        if len(table := getattr(result, name)):
            assert_frame_equal(getattr(loaded, name), table, check_dtypes=False)
        assert isinstance(getattr(loaded, name), pl.DataFrame)
    assert_shows_everywhere(loaded, tmp_path)
    with pytest.raises(tallymark.InputError, match=r"no plots|不含图形"):
        loaded.plot("roc")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[1, 2]", "damaged"),
        (lambda text: text.replace('"models"', '"other"'), "lacks 'models'"),
        (lambda text: text.replace('"value": 0.', '"value": "high", "was": 0.'), "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_file(change, cause, tmp_path):
    path = saved(tmp_path, TRUTH, score=GOOD)
    path.write_text(change(path.read_text()))
    with pytest.raises(tallymark.InputError, match=cause):
        tallymark.load(path)


@pytest.mark.parametrize("call", CALLS)
def test_a_result_is_no_better_than_its_saved_self(call, tmp_path):
    result = tallymark.evaluate(**call, baseline=saved(tmp_path, **call))
    own = result.comparisons.filter(model=result.models[-1])
    assert result.models[0] == "v1" and len(own) and set(own["outcome"]) == {"unclear"}
    assert set(own["difference"]) <= {0.0, None}
    assert_shows_everywhere(result, tmp_path)
    with pytest.raises(tallymark.InputError, match=r"input|输入"):
        result.save(tmp_path / "v1.json")


def test_a_saved_baseline_gives_newcombes_interval(tmp_path):
    """56/70 against 48/80 is example (a) of Newcombe (1998), method 10."""
    path = saved(tmp_path, value=np.arange(80) < 48)
    result = tallymark.evaluate(value=np.arange(70) < 56, baseline=path)
    test = result.comparisons.row(0, named=True)
    assert (test["low"], test["high"]) == pytest.approx((0.0524, 0.3339), abs=5e-5)
    assert (test["method"], test["outcome"]) == ("unpaired", "better") and "not paired" in result.verdict
    assert result.check("delta.mean.low>=0.05", "mean>=0.8")


def test_a_saved_baseline_of_something_else_is_refused(tmp_path):
    path = saved(tmp_path, TRUTH, score=GOOD, metrics="ks")
    with pytest.raises(tallymark.InputError, match=r"no roc_auc.*: ks"):
        tallymark.evaluate(TRUTH, score=FAIR, baseline=path)
    with pytest.raises(tallymark.InputError, match="same task"):
        tallymark.evaluate(TRUTH, score=FAIR, positive=False, baseline=path)


def test_totals_of_other_rows_are_not_compared(tmp_path):
    costs = {"cost_fp": 1, "cost_fn": 4, "cutoff": 0.5}
    result = tallymark.evaluate(
        TRUTH[:200], score=GOOD[:200], baseline=saved(tmp_path, TRUTH, score=GOOD, **costs), **costs
    )
    assert not result.record_checks("delta.cost<=0") and "better" not in result.verdict


def test_flat_values_and_estimates_as_numbers():
    one, two = (tallymark.evaluate(TRUTH, score=score, metrics="auc") for score in (GOOD, {"a": WEAK, "b": GOOD}))
    auc = one["roc_auc"]
    assert one.flat("val_") == {"val_roc_auc": auc.value} and list(two.flat()) == ["a/roc_auc", "b/roc_auc"]
    assert dict(one) == {"roc_auc": auc} and max(dict(two), key=dict(two).get) == ("roc_auc", "b")
    assert (
        f"{auc:.2f}" == f"{auc.value:.2f}"
        and 0.5 < auc <= 1
        and auc == auc.value
        and round(auc, 1) == round(auc.value, 1)
    )
    assert auc == pytest.approx(auc.value) and not tallymark.Estimate(math.nan) >= 0
    assert len(two._repr_html_()) < 5000


@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("cost", "cost_fp="),
        ("mae", "this task"),
        ("roc_auc", "needs scores"),
        ("jaccard", "metrics="),
        ("verdict", "result.verdict"),
    ],
)
def test_the_advice_for_a_missing_metric_leads_somewhere(key, advice):
    with pytest.raises(KeyError, match=advice):
        tallymark.evaluate(TRUTH, GOOD > 0.5)[key]


def test_a_metric_of_the_positive_class_asks_for_that_class():
    with pytest.raises(KeyError, match="needs positive="):
        tallymark.evaluate(list("abab"), list("abba"))["recall"]
