"""Shared by the tests: where the reference data is, and how results are compared."""

import json
import math
import warnings
from pathlib import Path

import numpy as np
import pytest

from tallymark.analyses.curves import Curves
from tallymark.analyses.slices import Slices

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def shared(relative):
    """A file of the reference data, which carries other licences and so is not part of the project."""
    if not (path := SHARED / relative).exists():
        pytest.skip(f"{relative} is absent: it belongs in a folder called shared beside the checkout")
    return path


def answers(name):
    return json.loads(shared(f"data/{name}.json").read_text(encoding="utf-8"))


def outcome(function, *args, **kwargs):
    """The result or the exception, and the kinds of warning that are about the metric."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*args, **kwargs)
        except (ValueError, TypeError, NotImplementedError) as error:
            result = error
    return result, {warning.category.__name__ for warning in caught} - {"RuntimeWarning"}


def curve_of(result, model="model"):
    return result.report.section(Curves).curves[model]


def slices_of(result):
    return result.report.section(Slices).slices


def assert_same(ours, theirs, rtol=1e-12, atol=1e-14, where=""):
    """Equal in structure, with counts identical and floats close."""
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs), where
        for key in theirs:
            assert_same(ours[key], theirs[key], rtol, atol, f"{where}/{key}")
    elif isinstance(theirs, tuple | list):
        assert len(ours) == len(theirs), where
        for at, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, rtol, atol, f"{where}/{at}")
    elif isinstance(theirs, np.ndarray):
        assert ours.shape == theirs.shape, where
        if theirs.dtype == object:
            assert_same(ours.tolist(), theirs.tolist(), rtol, atol, where)
        else:
            np.testing.assert_allclose(ours, theirs, rtol, atol, err_msg=where)
    elif isinstance(theirs, float):
        both_nan = isinstance(ours, float) and math.isnan(ours) and math.isnan(theirs)
        assert both_nan or (ours is not None and math.isclose(ours, theirs, rel_tol=rtol, abs_tol=atol)), (
            where,
            ours,
            theirs,
        )
    else:
        assert ours == theirs, (where, ours, theirs)


def binary_scores(rows, seed=0, rate=0.3, models=1):
    """Truth, and calibrated probabilities of equally good models."""
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < rate).astype(np.int64)
    common = random.normal(size=rows)
    signals = [truth + 0.8 * common + 0.6 * random.normal(size=rows) for _ in range(models)]
    return truth, *(1 / (1 + np.exp(0.5 - signal) * (1 - rate) / rate) for signal in signals)


def noisy_labels(random, truth, classes, accuracy=0.7):
    return np.where(random.random(len(truth)) < accuracy, truth, random.integers(0, classes, len(truth)))
