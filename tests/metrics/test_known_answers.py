"""The shared checks, and answers from R."""

import importlib.util
import json

import numpy as np
import polars as pl
import pytest
from support import answers, assert_same, shared

from tallymark import metrics


@pytest.mark.filterwarnings("ignore")
def test_worked_examples(kernel_mode):
    examples = json.loads(shared("checks/worked_examples.json").read_text())
    assert len(examples) >= 49
    for example in examples:
        function, expected = getattr(metrics, example["function"]), example["expected"]
        if expected == {"raises": "ValueError"}:
            with pytest.raises(ValueError):
                function(*example["args"], **example["kwargs"])
        else:
            result = function(*example["args"], **example["kwargs"])
            assert_same(result.tolist() if isinstance(result, np.ndarray) else result, expected, where=example["name"])


def test_hard_cases():
    spec = importlib.util.spec_from_file_location("hard_cases", shared("checks/hard_cases.py"))
    spec.loader.exec_module(hard := importlib.util.module_from_spec(spec))
    assert len(hard.CASES) >= 71
    assert [case["id"] for case in hard.CASES if not hard.same(hard.run(case, metrics)[0], case["expect"])] == []


def test_partial_auc_matches_proc():
    data = pl.read_csv(shared("data/reference/asah.csv"))
    for marker in ("s100b", "ndka", "wfns"):
        for limit in (0.1, 0.2):
            expected = answers("reference/asah")["partial_auc"][marker][f"fpr_0_to_{limit}"]["mcclish"]
            assert metrics.roc_auc_score(data["outcome"], data[marker], max_fpr=limit) == pytest.approx(
                expected, abs=1e-12
            )


def test_multiclass_matches_r():
    data, expected = pl.read_csv(shared("data/reference/hpc_cv.csv")), answers("reference/hpc_cv")
    truth, pred, order, known = data["obs"], data["pred"], ["VF", "F", "M", "L"], expected["yardstick"]
    ours = [
        metrics.roc_auc_score(truth, data[sorted(order)], multi_class="ovo"),
        metrics.cohen_kappa_score(truth, pred, labels=order, weights="linear"),
        metrics.cohen_kappa_score(truth, pred, labels=order, weights="quadratic"),
        metrics.matthews_corrcoef(truth, pred),
        metrics.specificity_score(truth, pred, average="macro"),
    ]
    theirs = [
        expected["proc"]["hand_till_auc"],
        known["kappa_linear"],
        known["kappa_quadratic"],
        known["mcc"],
        known["macro"]["spec"],
    ]
    assert ours == pytest.approx(theirs, abs=1e-12)
