"""`load`."""

from __future__ import annotations

import os

from tallymark.analyses.saved.loading import load_report
from tallymark.api.evaluation import Evaluation


def load(path: str | os.PathLike[str]) -> Evaluation:
    """Open a result that any release saved as JSON.

    It prints, has its tables, takes checks and saves as any report. It has no plots and no rows, and its sentences stay
    in the language that they were saved in.
    """
    report = load_report(path)
    return Evaluation(report, "zh" if str(report.verdict).endswith("。") else "en")
