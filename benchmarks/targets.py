"""The headline rows, memory beyond the input, and how time grows with the rows."""

import tracemalloc

import numpy as np
import pandas as pd

from benchmarks import inputs
from benchmarks.harness import against, duration, header, ours_timed, race, race_header, row, wanted
from tallymark import metrics

M = 1_000_000
MACRO = {"average": "macro"}


def run():
    race_header()
    race("F1, binary, 10M", "f1_score", inputs.labels(10 * M), targets=(100, 6))
    ten_classes = inputs.labels(10 * M, 10)
    race("Macro F1, 10 classes, 10M", "f1_score", ten_classes, MACRO, (100, None))
    race("Report, 10 classes, 10M", "classification_report", ten_classes, targets=(100, None))
    race("Confusion matrix, 10 classes, 10M", "confusion_matrix", ten_classes, targets=(30, None))
    text = [inputs.words(codes) for codes in inputs.labels(M, 10)]
    race("Macro F1, 1M strings, object array", "f1_score", text, MACRO, (15, None))
    race(
        "Macro F1, 1M strings, pandas",
        "f1_score",
        [pd.Series(words, dtype="str") for words in text],
        MACRO,
        (100, None),
    )
    race("ROC AUC, 10M distinct", "roc_auc_score", inputs.scores(10 * M), targets=(30, 6))
    race("Average precision, 10M distinct", "average_precision_score", inputs.scores(10 * M), targets=(15, 6))
    truth, score = inputs.scores(5 * M)
    race("ROC AUC, weighted, 5M", "roc_auc_score", (truth, score), {"sample_weight": inputs.weights(5 * M)}, (12, 2))
    race("ROC AUC, 5M, 1,000 distinct", "roc_auc_score", (truth, score.round(3)), targets=(45, 2))
    race("One-vs-rest AUC, 1M x 10", "roc_auc_score", inputs.class_scores(M), {"multi_class": "ovr"}, (12, None))
    race("MSE, 10M", "mean_squared_error", inputs.values(10 * M), targets=(7, 3))
    race("R², 10M", "r2_score", inputs.values(10 * M), targets=(7, 3))
    race("F1, 1,000 rows", "f1_score", inputs.labels(1000), targets=(100, 2))
    race("ROC AUC, 1,000 rows", "roc_auc_score", inputs.scores(1000), targets=(100, 2))
    race("MSE, 1,000 rows", "mean_squared_error", inputs.values(1000), targets=(40, 2))
    _memory(ten_classes)
    _growth()
    _floors()


def _peak(call):
    call()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _memory(ten_classes):
    if not wanted("memory"):
        return
    print()
    header("Memory beyond the input, 10M rows", "Peak")
    targets, (truth, score) = inputs.values(10 * M), inputs.scores(10 * M)
    for name, call in {
        "Macro F1": lambda: metrics.f1_score(*ten_classes, **MACRO),
        "Macro F1, weighted": lambda: metrics.f1_score(*ten_classes, **MACRO, sample_weight=score),
        "MSE": lambda: metrics.mean_squared_error(*targets),
        "R²": lambda: metrics.r2_score(*targets),
    }.items():
        row(name, against(f"memory of {name}", _peak(call) / 1e6, 1, at_most=True, unit=" MB"))
    copies = _peak(lambda: metrics.roc_auc_score(truth, score)) / score.nbytes
    row("ROC AUC", against("memory of AUC", copies, 1.25, at_most=True, unit=" copies"))


def _growth():
    if not wanted("growth"):
        return
    print()
    header("AUC from 1M to 10M rows", "1M", "10M", "Growth")
    shapes = {
        "random": lambda score: score,
        "sorted": np.sort,
        "reversed": lambda score: np.sort(score)[::-1].copy(),
        "constant": np.ones_like,
        "narrow band": lambda score: 0.5 + score * 1e-9,
    }
    for name, shape in shapes.items():
        for kind in ("", ", weighted"):
            times = []
            for rows in (M, 10 * M) * 2:
                truth, score = inputs.scores(rows)
                score, weight = shape(score), inputs.weights(rows) if kind else None
                times.append(
                    ours_timed(lambda t=truth, s=score, w=weight: metrics.roc_auc_score(t, s, sample_weight=w), 0.4)[0]
                )
            times = [min(times[0::2]), min(times[1::2])]
            row(
                name + kind,
                *map(duration, times),
                against(f"growth, {name}{kind}", times[1] / times[0], 13, at_most=True),
            )


def _floors():
    if not wanted("floor"):
        return
    print()
    header("Headline, 10M rows", "tallymark", "Floor, in NumPy on one thread", "Ours / floor")
    two, ten, (truth, score), targets = (
        inputs.labels(10 * M),
        inputs.labels(10 * M, 10),
        inputs.scores(10 * M),
        inputs.values(10 * M),
    )
    for name, call, what, floor in (
        ("F1", lambda: metrics.f1_score(*two), "one read", lambda: [column.max() for column in two]),
        ("Macro F1", lambda: metrics.f1_score(*ten, **MACRO), "one read", lambda: [column.max() for column in ten]),
        ("MSE", lambda: metrics.mean_squared_error(*targets), "one read", lambda: [column.max() for column in targets]),
        ("ROC AUC", lambda: metrics.roc_auc_score(truth, score), "one sort", lambda: np.sort(score)),
    ):
        ours, least = ours_timed(call)[0], ours_timed(floor)[0]
        row(name, duration(ours), f"{what}, {duration(least)}", f"{ours / least:.2f}")
