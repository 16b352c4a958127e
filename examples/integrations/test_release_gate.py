"""A pytest gate against the last release's JSON, which also writes a summary for the pull request."""

import numpy as np
import pytest

import tallymark


def predictions(skill, seed):
    random = np.random.default_rng(seed)
    truth = random.random(20_000) < 0.2
    return {"y_true": truth, "y_score": skill * truth + random.normal(size=20_000)}


@pytest.fixture
def last_release(tmp_path):
    """In a real project, this file is committed at each release."""
    tallymark.evaluate(data=predictions(1.2, seed=1)).save(tmp_path / "v1.json")
    return tmp_path / "v1.json"


def test_the_model_is_good_and_not_much_worse(last_release, tmp_path):
    result = tallymark.evaluate(data=predictions(1.25, seed=2), baseline=last_release)
    passed = result.check("roc_auc.low>=0.75", "delta.roc_auc.low>=-0.01")
    result.save(tmp_path / "comment.md")  # On GitHub, append it to $GITHUB_STEP_SUMMARY.
    assert passed, result.verdict


def test_the_gate_stops_a_worse_model(last_release):
    result = tallymark.evaluate(data=predictions(1.0, seed=2), baseline=last_release)
    assert not result.check("delta.roc_auc.low>=-0.01") and "worse than v1" in result.verdict
