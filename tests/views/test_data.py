"""The dict and the Polars tables."""

import json
from dataclasses import replace
from math import inf

import polars as pl
import pytest
from views import factory

from tallymark.records import Estimate
from tallymark.views import tables
from tallymark.views.document import to_dict

TABLES = [tables.metrics, tables.comparisons, tables.classes, tables.confusions, tables.deciles]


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
    document = to_dict(factory.credit(), "zh")
    assert (document["format"], document["rows"], document["verdict"]) == (1, 58_923, "无显著差异。")
    assert document["models"]["champion"]["roc_auc"]["low"] == pytest.approx(0.7339)
    assert document["comparisons"][0]["difference"] == pytest.approx(0.0047)
    assert document["cutoffs"]["champion"]["held_out_cost"] == 23_100_000.4
    assert document["confusion"]["champion"] == {"labels": ["good", "bad"], "matrix": [[65, 5], [10, 20]]}
    assert document["slices"][0]["value"] == 1
    assert document["slices"][0]["models"]["champion"]["roc_auc"]["value"] == 0.74


def test_what_json_cannot_hold_is_null_with_a_reason():
    assert to_dict(factory.regression())["models"]["model"]["mape"]["reason"] == "Some truth is 0."
    report = factory.binary()
    model = report.models[0]
    model = replace(model, metrics={"roc_auc": Estimate(inf)}, cutoff=replace(model.cutoff, threshold=inf))
    document = to_dict(replace(report, models=[model]))
    estimate, cutoff = document["models"]["model"]["roc_auc"], document["cutoffs"]["model"]
    assert (estimate["value"], estimate["reason"]) == (None, "The value is infinite.")
    assert (cutoff["threshold"], cutoff["reason"]) == (None, "The threshold lies beyond every score.")


def test_a_large_matrix_is_given_by_its_cells():
    cells = to_dict(factory.thousand_classes())["confusion"]["model"]["cells"]
    assert len(cells) == 1999
    assert [998, 999, 70] in cells


@pytest.mark.parametrize("table", TABLES)
def test_an_empty_table_keeps_its_schema(table):
    assert table(factory.regression()).schema == table(factory.credit()).schema


def test_metrics_table():
    frame = tables.metrics(factory.regression(), "zh")
    assert frame.columns == ["model", "metric", "value", "se", "low", "high", "method", "reason", "trivial"]
    assert frame.select("value", "reason", "trivial").rows() == [(36.69812, None, 0.5), (None, "真实值含零。", None)]


def test_classes_table_has_null_for_the_precision_of_a_class_never_predicted():
    assert tables.classes(factory.animals()).row(2) == ("model", "fox", 0, 0, 4, 120, 4, None, 0, 1, 0)


def test_labels_keep_their_type():
    assert tables.classes(factory.thousand_classes()).filter(pl.col("label") == 998)["fn"].item() == 70
    mixed = factory.multiclass([[1, 0, 1], [0, 1, 0]], [1, 2, "other"])
    assert tables.confusions(mixed).rows() == [("model", "1", "other", 1, 0.5)]


def test_confusions_come_largest_first():
    assert tables.confusions(factory.animals()).drop("model").rows() == [
        ("cat", "dog", 10, 0.1),
        ("fox", "dog", 4, 1.0),
        ("dog", "cat", 3, 0.15),
        ("dog", "ufo", 1, 0.05),
    ]


def test_slices_table():
    frame = tables.slices(factory.credit())
    west = frame.filter(value="West").select("model", "roc_auc", "low", "difference", "difference_high", "p_value")
    assert west.row(0) == pytest.approx(("champion", 0.735, 0.725, None, None, None))
    assert west.row(1) == pytest.approx(("challenger", 0.69, 0.68, -0.045, -0.035, 0.25))
    assert frame.select("value", "roc_auc").row(-1) == (None, None)
    assert tables.slices(factory.binary()).schema == frame.schema
