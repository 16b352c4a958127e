"""What is worked out beyond the metrics and the verdict. Each analysis is one folder, which gives one `Section`."""

from tallymark.analyses import (
    calibration,
    classes,
    comparison,
    curves,
    cutoffs,
    decision_curve,
    dropped_rows,
    errors,
    folds,
    leaderboard,
    slices,
    stability,
    swaps,
)
from tallymark.analyses.section import Section

# Findings, sheets and the parts of a page come in this order.
ANALYSES: tuple[type[Section], ...] = (
    leaderboard.Leaderboard,
    comparison.Metrics,
    folds.Folds,
    stability.Stability,
    cutoffs.Cutoffs,
    swaps.Swaps,
    classes.Classes,
    curves.Curves,
    errors.Errors,
    slices.Slices,
    dropped_rows.DroppedRows,
    calibration.Calibration,
    decision_curve.DecisionCurve,
)
