"""What `evaluate` adds to a plain call, and the bootstrap, plots and streaming beside their peers."""

import io

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import rapidstats
import sklearn.metrics

import tallymark
from benchmarks import inputs
from benchmarks.harness import against, check_equal, duration, header, ours_timed, row, timed, wanted
from tallymark.views import html

ROWS = 10_000_000
BATCH = 256


def run():
    plt.switch_backend("Agg")
    _extras()
    print()
    header("Work", "tallymark", "Peer", "Ratio")
    _small_call()
    _bootstrap()
    _plot()
    _streaming()


def _extras():
    """Each may cost three times the plain call, or a quarter of a second more."""
    header("evaluate, 10M rows", "Plain", "With intervals", "With 1,000 slices")
    slices = np.random.default_rng(3).integers(0, 1000, ROWS)
    for name, make, role, task in (
        ("binary labels", inputs.labels, "pred", None),
        ("10 classes", lambda rows: inputs.labels(rows, 10), "pred", None),
        ("1,000 classes", lambda rows: inputs.labels(rows, 1000), "pred", "multiclass"),
        ("binary scores", inputs.scores, "score", None),
        ("regression", inputs.values, "pred", None),
    ):
        for models in (1, 2):
            if not wanted(title := f"{name}, {'one model' if models == 1 else 'two models'}"):
                continue
            truth, predictions = make(ROWS)
            given = {"truth": truth, role: {f"m{at}": np.roll(predictions, at) for at in range(models)}, "task": task}
            plain = ours_timed(lambda given=given: tallymark.evaluate(**given, confidence=None), 1)[0]
            cells = []
            for extra in ({}, {"by": slices, "confidence": None}):
                if "by" in extra and task:
                    cells.append("-")
                    continue
                seconds = ours_timed(lambda given=given | extra: tallymark.evaluate(**given), 1)[0]
                limit = round(1000 * max(3 * plain, plain + 0.25))
                cells.append(
                    against(f"{title}, {'slices' if extra else 'intervals'}", 1000 * seconds, limit, True, " ms")
                )
            row(title, duration(plain), *cells)


def _versus(name, ours, peer, theirs, target):
    row(name, duration(ours), f"{peer} {duration(theirs)}", against(name, theirs / ours, target))


def _small_call():
    if not wanted(name := "evaluate, AUC with its interval, 1,000 rows"):
        return
    truth, score = inputs.scores(1000)
    ours, value = ours_timed(lambda: tallymark.evaluate(truth, score=score, metrics="roc_auc")["roc_auc"].value)
    theirs, their_value = timed(lambda: sklearn.metrics.roc_auc_score(truth, score))
    check_equal(value, their_value, name)
    _versus(name, ours, "scikit-learn", theirs, 2)


def _bootstrap():
    if not wanted(name := "Bootstrap of AUC, 100,000 rows x 1,000"):
        return
    truth, score = inputs.scores(100_000)
    ours, result = ours_timed(
        lambda: tallymark.evaluate(truth, score=score, metrics="roc_auc", interval="bootstrap")["roc_auc"]
    )
    series = pl.Series(truth.astype(bool)), pl.Series(score)
    theirs, (low, _, high) = timed(lambda: rapidstats.Bootstrap(iterations=1000, seed=0).roc_auc(*series))
    check_equal((result.low, result.high), (low, high), name, 5e-4)
    _versus(name, ours, "rapidstats", theirs, 50)


def _saved(axes):
    axes.figure.savefig(io.BytesIO(), format="png")
    plt.close(axes.figure)


def _plot():
    if not wanted(name := "ROC plot, 10M rows, saved as PNG"):
        return
    truth, score = inputs.scores(ROWS)
    ours = ours_timed(lambda: _saved(tallymark.plot.roc(truth, score)))[0]
    theirs = timed(lambda: _saved(sklearn.metrics.RocCurveDisplay.from_predictions(truth, score).ax_))[0]
    _versus(name, ours, "scikit-learn", theirs, 10)
    for kind, result in (
        ("scores", tallymark.evaluate(truth, score=score)),
        ("regression", tallymark.evaluate(*inputs.values(ROWS))),
    ):
        size = len(html.render(result.report).encode()) / 1000
        row(f"Report, 10M rows, {kind}", against(f"report size, {kind}", size, 500, True, " kB"), "-", "-")


def _streaming():
    try:
        import torch
        import torchmetrics.classification as peer
    except ImportError:
        print("(torchmetrics is not installed, so streaming is not compared.)")
        return
    rows = 4000 * BATCH
    for name, (truth, predictions), role, options, make in (
        (
            "accuracy and macro F1",
            inputs.labels(rows, 10),
            "pred",
            {"task": "multiclass", "metrics": ["accuracy", "macro_f1"]},
            lambda: [peer.MulticlassAccuracy(10, average="micro"), peer.MulticlassF1Score(10)],
        ),
        (
            "exact AUROC",
            inputs.scores(rows),
            "score",
            {"task": "binary", "metrics": ["roc_auc"]},
            lambda: [peer.BinaryAUROC()],
        ),
    ):
        if not wanted(name := f"4,000 batches of {BATCH}, {name}"):
            continue
        batches = list(zip(truth.reshape(-1, BATCH), predictions.reshape(-1, BATCH), strict=True))
        tensors = [(torch.from_numpy(predicted), torch.from_numpy(actual)) for actual, predicted in batches]

        def accumulate(batches=batches, role=role, options=options):
            running = tallymark.Accumulator(**options)
            for actual, predicted in batches:
                running.update(actual, **{role: predicted})
            result = running.result()
            return tuple(result[metric].value for metric in options["metrics"])

        def with_torchmetrics(tensors=tensors, make=make):
            states = make()
            for batch in tensors:
                for state in states:
                    state.update(*batch)
            return tuple(state.compute().item() for state in states)

        (ours, values), (theirs, their_values) = ours_timed(accumulate), timed(with_torchmetrics)
        check_equal(values, their_values, name, 1e-5)
        _versus(name, ours, "torchmetrics", theirs, 5)
