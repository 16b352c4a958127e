"""What is worked out beyond the metrics and the verdict. Each analysis is one folder, which gives one `Section`."""

from tallymark.analyses import (
    calibration,
    class_curves,
    classes,
    comparison,
    curves,
    cutoffs,
    decision_curve,
    dropped_rows,
    errors,
    folds,
    group_gaps,
    leaderboard,
    search,
    slices,
    stability,
    swaps,
)
from tallymark.analyses.section import Section

# Findings, sheets and the parts of a page come in this order.
ANALYSES: tuple[type[Section], ...] = (
    search.FoundSlices,
    leaderboard.Leaderboard,
    comparison.Metrics,
    folds.Folds,
    stability.Stability,
    cutoffs.Cutoffs,
    swaps.Swaps,
    classes.Classes,
    curves.Curves,
    class_curves.ClassCurves,
    errors.Errors,
    slices.Slices,
    group_gaps.GroupGaps,
    dropped_rows.DroppedRows,
    calibration.Calibration,
    decision_curve.DecisionCurve,
)
