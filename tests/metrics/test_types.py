"""What a type checker makes of calls to `tallymark.metrics`."""

import inspect
import os
import subprocess
import sys
from pathlib import Path
from typing import get_overloads

import pytest

import tallymark
from tallymark import metrics
from tallymark.metrics import _keywords

# mypy reports an unused `ignore`, so each one holds that its line is refused.
CALLS = """
from typing import assert_type

import numpy as np

from tallymark import metrics

y, p = [0, 1, 1], np.array([0, 1, 0])

assert_type(metrics.f1_score(y, p), float)
assert_type(metrics.f1_score(y, p, average="macro", zero_division=np.nan), float)
assert_type(metrics.f1_score(y, p, pos_label=np.int64(0)), float)
assert_type(metrics.f1_score(y, p, average=None), np.ndarray)
assert_type(metrics.precision_recall_fscore_support(y, p)[3], np.ndarray)
assert_type(metrics.precision_recall_fscore_support(y, p, average="micro")[3], None)
assert_type(metrics.roc_auc_score(y, p, multi_class="ovr"), float)
assert_type(metrics.mean_squared_error(y, p, multioutput=[1, 2]), float)
assert_type(metrics.mean_squared_error(y, p, multioutput=np.ones(2)), float)
assert_type(metrics.mean_squared_error(y, p, multioutput="raw_values"), np.ndarray)
assert_type(metrics.r2_score(y, p, multioutput="variance_weighted"), float)
assert_type(metrics.classification_report(y, p), str)
assert_type(metrics.confusion_matrix_at_thresholds(y, p)[0], np.ndarray)
metrics.classification_report(y, p, output_dict=True)["1"]["recall"]

metrics.f1_score(y, p, average="macor")  # type: ignore
metrics.f1_score(y, p, zero_division="wran")  # type: ignore
metrics.f1_score(y, p, sample_weights=p)  # type: ignore
metrics.fbeta_score(y, p)  # type: ignore
metrics.roc_auc_score(y, p, multi_class="ova")  # type: ignore
metrics.mean_squared_error(y, p, multioutput="raw")  # type: ignore
metrics.mean_squared_error(y, p, multioutput="variance_weighted")  # type: ignore
metrics.confusion_matrix(y, p, normalize="rows")  # type: ignore
"""
OVERLOADED = [name for name in metrics.__all__ if get_overloads(getattr(metrics, name))]


def test_results_have_their_types_and_misspelt_options_are_refused(tmp_path):
    command = [sys.executable, "-m", "mypy", "--warn-unused-ignores", "--follow-imports=silent", "-c", CALLS]
    environment = os.environ | {"MYPYPATH": str(Path(tallymark.__file__).parents[1])}
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("name", OVERLOADED)
def test_overloads_take_every_keyword_of_their_function(name):
    function = getattr(metrics, name)
    for variant in get_overloads(function):
        *spelled_out, rest = inspect.signature(variant).parameters.values()
        shared = getattr(_keywords, rest.annotation.removeprefix("Unpack[").removesuffix("]"))
        taken = {parameter.name for parameter in spelled_out} | shared.__optional_keys__
        assert taken == set(inspect.signature(function).parameters)
