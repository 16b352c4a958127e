"""The dict and the Polars tables."""

import json
from dataclasses import replace
from math import inf

import polars as pl
import pytest
from views import factory

from tallymark import Evaluation
from tallymark.analyses.classes import Classes
from tallymark.analyses.slices import Slices
from tallymark.messages.message import render
from tallymark.records import Estimate
from tallymark.views.document import to_dict

TABLES = ["metrics", "comparisons", "classes", "confusions", "deciles", "outputs"]


def leaf_types(value):
    if type(value) is dict:
        return leaf_types([*value, *value.values()])
    return set().union(*map(leaf_types, value)) if type(value) is list else {type(value)}


@pytest.mark.parametrize("case", factory.CASES[:-1])
def test_the_dict_is_strict_json_of_plain_types(case):
    document = to_dict(case())
    assert json.loads(json.dumps(document, allow_nan=False)) == document
    assert leaf_types(document) <= {str, int, float, bool, type(None)}


def test_the_dict_holds_the_figures():
    report = factory.credit()
    document, champion = to_dict(report, "zh"), report.models[0]
    assert (document["format"], document["rows"], document["verdict"]) == (1, 6000, render(report.verdict, "zh"))
    assert document["models"]["champion"]["roc_auc"]["low"] == champion.metrics["roc_auc"].low
    assert document["comparisons"][0]["difference"] == report.comparisons[0].difference
    assert document["cutoffs"]["champion"]["held_out_cost"] == factory.cutoff_of(report, "champion").held_out_cost
    assert document["slices"][0]["value"] == 1
    assert "command" not in document  # Equal results give equal JSON, however they were asked for.


def test_the_dict_holds_the_matrix():
    assert to_dict(factory.binary())["confusion"]["model"] == {"labels": ["good", "bad"], "matrix": [[65, 5], [10, 20]]}


def test_what_json_cannot_hold_is_null_with_a_reason():
    assert "zeros" in to_dict(factory.regression())["models"]["model"]["mape"]["reason"]
    report = factory.with_cutoff(factory.binary(), "model", threshold=inf)
    document = to_dict(replace(report, models=[replace(report.models[0], metrics={"roc_auc": Estimate(inf)})]))
    estimate, cutoff = document["models"]["model"]["roc_auc"], document["cutoffs"]["model"]
    assert (estimate["value"], estimate["reason"]) == (None, "The value is infinite.")
    assert (cutoff["threshold"], cutoff["reason"]) == (None, "The threshold lies beyond every score.")


def test_a_large_matrix_is_given_by_its_cells():
    cells = to_dict(factory.thousand_classes())["confusion"]["model"]["cells"]
    assert len(cells) == 1999
    assert [998, 999, 70] in cells


@pytest.mark.parametrize("table", TABLES)
def test_an_empty_table_keeps_its_schema(table):
    first, second = (getattr(Evaluation(case()), table).schema for case in (factory.regression, factory.credit))
    assert first == second


def test_metrics_table():
    frame = Evaluation(factory.regression(), "zh").metrics
    assert frame.columns == ["model", "metric", "value", "se", "low", "high", "method", "reason", "trivial"]
    mae, mape = (frame.filter(metric=name).row(0, named=True) for name in ("mae", "mape"))
    assert (mae["value"], mae["reason"]) == (pytest.approx(25), None)
    assert mape["value"] is None
    assert "零" in mape["reason"]


def test_classes_table_has_null_for_the_precision_of_a_class_never_predicted():
    assert Evaluation(factory.animals()).classes.row(2) == ("model", "fox", 0, 0, 4, 120, 4, None, 0, 1, 0)


def test_labels_keep_their_type():
    assert Evaluation(factory.thousand_classes()).classes.filter(pl.col("label") == 998)["fn"].item() == 70
    report = factory.multiclass([[1, 0, 1], [0, 1, 0]], [1, 2, 3])
    confusion = replace(report.section(Classes).confusions["model"], labels=[1, 2, "other"])
    mixed = factory.with_section(report, Classes, confusions={"model": confusion})
    assert Evaluation(mixed).confusions.rows() == [("model", "1", "other", 1, 0.5)]


def test_confusions_come_largest_first():
    assert Evaluation(factory.animals()).confusions.drop("model").rows() == [
        ("cat", "dog", 10, 0.1),
        ("fox", "dog", 4, 1.0),
        ("dog", "cat", 3, 0.15),
        ("dog", "ufo", 1, 0.05),
    ]


def test_slices_table():
    report = factory.credit()
    frame, part = (
        Evaluation(report).slices,
        next(part for part in report.section(Slices).slices if part.value == "West"),
    )
    west = frame.filter(value="West").select("model", "roc_auc", "low", "difference", "difference_high", "p_value")
    old, new, change = *(metrics["roc_auc"] for metrics in part.models.values()), part.comparisons[0]
    assert west.rows() == [
        ("champion", old.value, old.low, None, None, None),
        ("challenger", new.value, new.low, change.difference, change.high, change.p_value),
    ]
    assert frame["value"][-1] is None
    assert Evaluation(factory.binary()).slices.columns == frame.drop("cost").columns
