"""Small reports with figures set in advance, so that a test of a view knows what must appear."""

from dataclasses import replace
from math import inf, nan

import numpy as np

from tallymark import records
from tallymark.messages import Phrase
from tallymark.records import Comparison, Estimate, Finding, ModelResult, Report, Slice

HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "</text></svg>",
    "=1+1",
    "$x$",
    "$\\bad{$",
    "a|b",
    "@name",
    "[x](y)",
    "[bold]x",
    "_x_",
    "\x1b[31mred",
    "a\u202eb\nc",
    "http://example.invalid/a",
    "<r><t>x</t></r>",
]


def metric(name, english, chinese, better="higher", in_target_units=False, prominent=True):
    meaning = Phrase(f"What {english} means.", f"{chinese}的含义。")
    return records.MetricInfo(name, Phrase(english, chinese), meaning, better, in_target_units, prominent)


AUC = metric("roc_auc", "AUC", "AUC")
ACCURACY = metric("accuracy", "Accuracy", "准确率")
BINARY_METRICS = [
    AUC,
    metric("average_precision", "Average precision", "平均精确率"),
    metric("ks", "KS", "KS"),
    metric("precision", "Precision", "精确率"),
    metric("recall", "Recall", "召回率"),
    metric("f1", "F1", "F1"),
    ACCURACY,
    metric("kappa", "Kappa", "Kappa", prominent=False),
]


def around(value, margin=0.01):
    return Estimate(value, margin / 2, value - margin, value + margin, "wilson")


def versus(model, baseline, name, difference, margin=0.01):
    outcome = "unclear" if abs(difference) <= margin else "better" if difference > 0 else "worse"
    limits = difference - margin, difference + margin
    return Comparison(model, baseline, name, difference, margin / 2, *limits, 0.25, "delong", outcome)


def report_of(task, metrics, models, **fields):
    first = models[0]
    comparisons = [
        versus(model.name, first.name, name, estimate.value - first.metrics[name].value)
        for model in models[1:]
        for name, estimate in model.metrics.items()
    ]
    usual = {
        "rows": 100,
        "verdict": Phrase("No clear difference.", "无显著差异。"),
        "trivial": {metrics[0].name: 0.5},
        "trivial_name": Phrase("the commonest class", "最常见的类别"),
        "confidence": 0.95,
        "comparisons": comparisons,
        "assumptions": [Phrase("Higher scores mean positive.", "分数越高越可能为正类。")],
        "command": "tallymark predictions.csv",
        "version": "1.2.3",
    }
    return Report(task=task, metrics=metrics, models=models, **usual | fields)


def tally(matrix, labels):
    """The `classes` and `confusion` of a matrix with the truth in rows. Extra columns are labels that are no class."""
    matrix = np.array(matrix)
    tp, support = matrix.diagonal(), matrix.sum(axis=1)
    fp, fn = matrix.sum(axis=0)[: len(tp)] - tp, support - tp
    tn = matrix.sum() - tp - fp - fn
    with np.errstate(invalid="ignore"):
        rates = tp / (tp + fp), tp / support, tn / (tn + fp), 2 * tp / (2 * tp + fp + fn)
    truth, pred = np.nonzero(matrix)
    return {
        "classes": records.Classes(tp, fp, fn, tn, support, *rates),
        "confusion": records.Confusion(labels, truth, pred, matrix[truth, pred], matrix[truth, pred] / support[truth]),
    }


def scored_model(name, value, tuned=False):
    """Its ROC curve is the square root, whose gap is widest at a false positive rate of a quarter."""
    fpr = np.linspace(0, 1, 2001)
    tpr = np.sqrt(fpr)
    flagged = 0.3 * tpr + 0.7 * fpr
    precision = np.r_[nan, 0.3 * tpr[1:] / flagged[1:]]
    f1 = 0.6 * tpr / (flagged + 0.3)
    cost = 1e7 * (2 - tpr + fpr) if tuned else None
    threshold = np.r_[inf, 1 - fpr[1:]]
    cutoff = records.Cutoff(Phrase("as given", "指定值"), 0.75, False, 0.325)
    if tuned:
        held_out = {"precision": around(0.19), "recall": around(0.28)}
        costs = {"cost": 22_936_676.8, "cost_flagging_none": 26_260_764.0, "held_out_cost": 23_100_000.4}
        cutoff = replace(cutoff, rule=Phrase("least cost", "成本最低"), tuned=True, held_out=held_out, **costs)
    bands = [[0.9, 0.4], [0.5, 0.1], [50, 50], [25, 5], [0.5, 0.1], [5 / 3, 1 / 3], [5 / 6, 1], [10 / 21, 0]]
    return ModelResult(
        name,
        {each.name: around(value) for each in BINARY_METRICS},
        cutoff,
        **tally([[65, 5], [10, 20]], ["good", "bad"]),
        curve=records.Curve(threshold, flagged, tpr, fpr, precision, f1, precision / 0.3, tpr**2, tpr**0.5, cost, 500),
        deciles=records.Deciles(*map(np.array, bands)),
        calibration=records.Calibration(np.array([0.2, 0.7]), np.array([0.1, 0.5]), np.array([50, 50])),
        histogram=records.Histogram(np.array([0, 0.5, 1]), np.array([0.2, 0.8]), np.array([0.6, 0.4])),
    )


def binary(names=("model",), tuned=False, **fields):
    models = [scored_model(name, 0.7439 + 0.0047 * place, tuned) for place, name in enumerate(names)]
    facts = {"labels": ["good", "bad"], "positive": "bad", "positives": 30, "positive_rate": 0.3}
    return report_of("binary", BINARY_METRICS, models, **facts | fields)


def part(column, value, old, new, names=("champion", "challenger")):
    models = {names[0]: {"roc_auc": around(old)}, names[1]: {"roc_auc": around(new)}}
    return Slice(column, value, 5000, 275, 0.055, models, [versus(names[1], names[0], "roc_auc", new - old)])


def credit():
    """Two models, cut-offs by cost, 17 slices and 5 findings of two lines each."""
    slices = [part("month", month, 0.74, 0.74 + month / 2000) for month in range(1, 13)]
    slices += [part("region", name, 0.75, 0.755) for name in ("East", "NA", "North")]
    slices += [part("region", "West", 0.735, 0.69), part("region", None, nan, nan)]
    message = Phrase("A finding that is long enough to need a second line " * 2, "这条发现很长，需要占用两行。" * 4)
    findings = [Finding("slice", message)] * 5
    return binary(["champion", "challenger"], tuned=True, slices=slices, findings=findings, rows=58_923, dropped=1077)


def multiclass(matrix, labels, names=("model",), **fields):
    models = [ModelResult(name, {"accuracy": around(0.832)}, **tally(matrix, labels)) for name in names]
    return report_of("multiclass", [ACCURACY], models, labels=labels[: len(matrix)], **fields)


def animals():
    """`fox` is never predicted, and `ufo` is no class."""
    return multiclass([[90, 10, 0, 0], [3, 16, 0, 1], [0, 4, 0, 0]], ["cat", "dog", "fox", "ufo"])


def many_classes(labels, **options):
    """Each class is taken for the next once, but the last but one 70 times."""
    matrix = 30 * np.eye(len(labels), dtype=int) + np.eye(len(labels), k=1, dtype=int)
    matrix[-2, -1] = 70
    return multiclass(matrix, labels, **options)


def chinese():
    return many_classes([f"跨境订单问题{number}" for number in range(30)], names=["旧模型", "新模型"])


def thousand_classes():
    return many_classes(list(range(1000)))


def hostile():
    text = " ".join(HOSTILE)
    names = ["_$\\bad{$", HOSTILE[1]]
    estimates = {name: {"accuracy": around(0.8)} for name in names}
    return many_classes(
        HOSTILE,
        names=names,
        verdict=text,
        findings=[Finding("label", label) for label in HOSTILE],
        checks=[records.Check(text, False, nan, text)],
        slices=[Slice("$\\bad{$", label, 10, None, nan, estimates, []) for label in HOSTILE],
        command=text,
    )


def regression(points=100):
    truth = np.linspace(0, 500, points)
    metrics = [metric("mae", "MAE", "MAE", "lower", in_target_units=True), metric("mape", "MAPE", "MAPE", "lower")]
    estimates = {"mae": around(36.69812, 1.5), "mape": Estimate(nan, reason=Phrase("Some truth is 0.", "真实值含零。"))}
    model = ModelResult("model", estimates, points=records.Points(truth, 0.9 * truth, points))
    return report_of("regression", metrics, [model])


def crowded():
    """Ten models with long names, and 10,000 slices."""
    names = [f"gradient_boosting_depth_{number}_learning_rate_0.05_final" for number in range(10)]
    slices = [part(f"column{n % 8}", n, 0.74, 0.7 + n / 1e5, (names[0], names[-1])) for n in range(10_000)]
    return binary(names, tuned=True, slices=slices)


CASES = [binary, credit, animals, chinese, thousand_classes, hostile, regression, crowded]
