"""Inputs that scikit-learn reads as something other than what was meant."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from tallymark import metrics

SECONDS = np.array([1, 2], "m8[s]")
TABLE = pd.DataFrame([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]], columns=["p_low", "p_mid", "p_high"])
LEVELS = ["low", "mid", "high"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.mean_absolute_error(SECONDS, SECONDS.astype("m8[ms]")), "one unit"),
        (lambda: metrics.r2_score(pd.Series(SECONDS), pd.Series(SECONDS.astype("m8[ns]"))), "one unit"),
        (lambda: metrics.hinge_loss(LEVELS, TABLE.to_numpy(), labels=LEVELS), "must be sorted"),
        (lambda: metrics.log_loss(LEVELS, TABLE), "against their names"),
        (lambda: metrics.roc_auc_score(LEVELS, TABLE, multi_class="ovr"), "against their names"),
        (lambda: metrics.top_k_accuracy_score(LEVELS, TABLE), "against their names"),
        (lambda: metrics.mean_squared_error(TABLE, TABLE.iloc[:, ::-1]), "against their names"),
        (lambda: metrics.f1_score([0, 1], [0, 1], labels=[0, 1, 1], average="macro"), "more than once"),
        (lambda: metrics.confusion_matrix([0, 1], [0, 1], labels=[1, 1]), "more than once"),
        (
            lambda: cross_val_score(LogisticRegression(), [[0], [1]] * 5, [0, 1] * 5, scoring=metrics.f1_score),
            "make_scorer",
        ),
    ],
)
def test_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_their_plain_forms():
    assert metrics.mean_absolute_error(SECONDS, 2 * SECONDS) == 1.5
    assert metrics.log_loss(LEVELS, TABLE[["p_high", "p_low", "p_mid"]]) == pytest.approx(-np.log(0.8))
    assert metrics.brier_score_loss([2, 2], [0.1, 0.1], labels=[2, 3]) == pytest.approx(0.01)
    assert pickle.loads(pickle.dumps(metrics.f1_score)) is metrics.f1_score


def test_a_softmax_in_bfloat16():
    class Narrow:
        """As a JAX array presents itself."""

        dtype = "bfloat16"

        def __array__(self, dtype=None, copy=None):
            exact = np.float32([[0.3345, 0.3345, 0.331], [0.0001, 0.9, 0.0999], [0.1, 0.3, 0.6]])
            return ((exact.view(np.uint32) + 0x8000) & 0xFFFF0000).view(np.float32)

    table = np.asarray(Narrow())
    assert np.abs(table.sum(1) - 1).max() > 2**-10
    assert metrics.roc_auc_score([0, 1, 2], Narrow(), multi_class="ovr") == 1
    assert metrics.log_loss([0, 0, 2], Narrow(), labels=[0, 1, 2]) == pytest.approx(
        -np.log(table[[0, 1, 2], [0, 0, 2]]).mean()
    )
