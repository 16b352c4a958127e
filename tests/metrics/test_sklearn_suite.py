import json
import os
import subprocess
import sys
from pathlib import Path

WORDING = "it compares the exact wording of a warning"
EXPECTED_FAILURES = {
    "test_classification_report_zero_division_warning[warn]": WORDING,
    "test_fscore_warnings[warn]": WORDING,
    "test_precision_warnings[warn]": WORDING,
    "test_prf_warnings": WORDING,
    "test_recall_warnings[warn]": WORDING,
    "test_confusion_matrix_dtype": "scikit-learn is wrong: it expects a count that overflows int64 to come out as -2",
}


def test_scikit_learns_own_tests_pass(tmp_path):
    script, results = Path(__file__).with_name("sklearn_suite.py"), tmp_path / "outcomes.json"
    environment = os.environ | {"TALLYMARK_KERNELS": "interpret"}  # Its inputs are tiny, and of dozens of dtypes.
    run = subprocess.run(
        [sys.executable, script, results], capture_output=True, text=True, cwd=tmp_path, env=environment
    )
    outcomes = json.loads(results.read_text())
    assert set(outcomes["failed"]) == set(EXPECTED_FAILURES), run.stdout[-5000:]
    assert len(outcomes["passed"]) > 2250
