"""Each of scikit-learn's 52 supervised functions."""

import statistics

import sklearn.metrics

from benchmarks import inputs
from benchmarks.harness import against, race, race_header, wanted


def target_for(function, rows):
    return 15 if rows > 1000 and function in ("roc_curve", "precision_recall_curve", "det_curve") else 5


def run():
    for rows in (1000, 1_000_000):
        race_header()
        timings = []
        for function in sorted(name for name in inputs.FUNCTIONS if hasattr(sklearn.metrics, name)):
            if wanted(name := f"{function}, {rows:,}"):
                args, options = inputs.typical_call(function, rows)
                timings.append(race(name, function, args, options, (target_for(function, rows), 2), budget=0.15))
        if timings:
            mean = statistics.geometric_mean(timing.sklearn / timing.ours for timing in timings)
            name = f"Geometric mean of {len(timings)} at {rows:,} rows"
            print(f"\n{name}: {against(name, mean, 20)}\n")
