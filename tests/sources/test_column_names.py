import subprocess
import sys

import pytest

from tallymark.sources.columns import conventional, find_column

NAMES = {
    "truth": ["y_true", "True Label", "ACTUAL", "label", "target", "ground-truth", "真实标签", "标签", "y.true"],
    "pred": ["y_pred", "predicted_label", "Prediction", "pred_label", "预测标签", "yHat", "预测值"],
    "score": ["predicted_probability", "y_score", "score", "Probability", "confidence", "预测概率", "y_pred_proba"],
}


@pytest.mark.parametrize("role", NAMES)
def test_each_conventional_name_has_one_role(role):
    columns = ["id", "credit_score", "class", *(name for names in NAMES.values() for name in names)]
    assert conventional(role, columns) == NAMES[role]


@pytest.mark.parametrize(
    ("name", "columns", "found"),
    [
        ("a", ["A", "a"], "a"),
        ("true_label", ["id", "True Label"], "True Label"),
        ("caf\u00e9", ["Cafe\u0301"], "Cafe\u0301"),
        ("P_0.5", ["p_05", "p_0.5"], "p_0.5"),
    ],
)
def test_finds_a_column(name, columns, found):
    assert find_column(name, columns, "--truth") == found


def test_unknown_and_ambiguous_names():
    with pytest.raises(ValueError, match=r"--truth.*'staus'. Did you mean 'status'\? The columns are 'id', 'status'"):
        find_column("staus", ["id", "status"], "--truth")
    with pytest.raises(ValueError, match="any of the columns 'AB', 'a b'"):
        find_column("ab", ["AB", "a b"], "--by")


def test_names_need_no_polars():
    code = "import sys, tallymark.sources.columns; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
