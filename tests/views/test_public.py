"""`tallymark.plot`, `Evaluation.plot` and `Evaluation.save`, called as users call them."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from matplotlib import pyplot
from views import factory
from views.test_plots import legend

import tallymark
from tallymark import plot

ROOT = Path(__file__).parents[2]
TRUTH, SCORE = [0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]


def drawn(ax):
    arrays = [line.get_xydata() for line in ax.lines] + [image.get_array() for image in ax.images]
    return ax.get_title(), [array.tobytes() for array in arrays], ax.get_legend() and legend(ax)


@pytest.mark.parametrize("kind", factory.KINDS)
def test_a_function_draws_what_the_result_does(kind):
    arguments = {"truth": "status", "score": "challenger", "positive": "bad", "by": "region"}
    if kind in ("residuals", "predicted_vs_actual"):
        arguments = {"truth": "champion", "pred": ["amount", "challenger"], "task": "regression"}
    if kind == "found_slices":
        arguments["find_slices"] = ["month", "region"]
    if kind == "trend":
        arguments["by"] = "month"
    if kind == "leaderboard":
        arguments["score"] = ["champion", "challenger", "amount"]
    arguments["data"] = factory.loans()
    mine, other = pyplot.subplots(2)[1]
    assert getattr(plot, kind)(ax=mine, **arguments) is mine
    assert drawn(mine) == drawn(tallymark.evaluate(**arguments).plot(kind, other))


def test_every_kind_is_a_function():
    assert sorted(factory.KINDS) == plot.__all__


def test_a_function_shows_its_own_metric_whatever_was_asked_for():
    assert legend(plot.roc(TRUTH, SCORE, metrics="f1", confidence=None))[0] == "model: AUC 0.750"


@pytest.mark.parametrize("kind", ["roc", "calibration", "confusion_matrix", "cutoff"])
def test_the_lines_of_a_result_do_not_depend_on_its_metrics(kind):
    one, other = (tallymark.evaluate(TRUTH, score=SCORE, metrics=name).plot(kind) for name in ("f1", "ks"))
    assert drawn(one) == drawn(other)


def test_a_confusion_matrix_takes_many_whole_numbers_as_classes():
    assert plot.confusion_matrix(np.arange(30), np.arange(30)).images[0].get_array().shape == (30, 30)


def test_a_second_plot_on_the_same_axes_gets_its_own_colour_and_joins_the_legend():
    ax = plot.gain(TRUTH, {"old": SCORE})
    plot.gain(TRUTH, {"new": SCORE[::-1]}, ax=ax)
    assert legend(ax) == ["old", "new", "Cut-off", "Chance"]
    old, new = ax.get_legend().legend_handles[:2]
    assert old.get_color() != new.get_color()


def test_model_and_language_can_be_chosen():
    models = {"old": SCORE, "new": SCORE[::-1]}
    assert plot.scores(TRUTH, models, model="old").get_title() == "Scores by class (old)"
    assert tallymark.evaluate(TRUTH, score=models, lang="zh").plot("roc", lang="en").get_title() == "ROC curve"


def test_save_takes_the_results_language_and_its_checks(tmp_path):
    result = tallymark.evaluate(TRUTH, score=SCORE, lang="zh")
    result.check("roc_auc>=0.7")
    result.save(tmp_path / "report.json")
    result.save(str(tmp_path / "report.md"), lang="en")
    assert json.loads((tmp_path / "report.json").read_text("utf-8")) == result.to_dict()
    assert "**PASS**" in (tmp_path / "report.md").read_text("utf-8")


def test_save_refuses_the_file_that_was_evaluated(tmp_path):
    path = tmp_path / "data.xlsx"
    pl.DataFrame({"y_true": TRUTH, "y_score": SCORE}).write_excel(path)
    with pytest.raises(ValueError, match="input"):
        tallymark.evaluate(data=path).save(path)


def test_the_example_files_show_what_they_promise(tmp_path):
    runpy.run_path(str(ROOT / "examples" / "make_data.py"))["main"](tmp_path)
    assert tallymark.evaluate(data=tmp_path / "predictions.csv").rows == 2000
    models = {"score": ["champion", "challenger"], "lower_is_positive": "champion"}
    result = tallymark.evaluate("status", data=tmp_path / "loans.csv", positive="bad", by="region", **models)
    assert result.report.comparisons[0].outcome == "better"
    assert [bool(re.search("West.*worse", str(finding))) for finding in result.findings] == [True]
