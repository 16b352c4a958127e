"""Small real reports. Records are replaced only to reach what no data gives."""

from dataclasses import replace
from functools import cache
from math import nan

import numpy as np

from tallymark import evaluate
from tallymark.analyses import ANALYSES
from tallymark.analyses.comparison import Metrics
from tallymark.analyses.cutoffs import Cutoffs
from tallymark.records import Check, Finding

KINDS = list(dict.fromkeys(kind for analysis in ANALYSES for kind in analysis.plots))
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


def with_section(report, kind, **changes):
    sections = [replace(section, **changes) if isinstance(section, kind) else section for section in report.sections]
    return replace(report, sections=sections)


def with_findings(report, findings):
    return with_section(report, Metrics, findings=findings)


def cutoff_of(report, model):
    return report.section(Cutoffs).by_model[model]


def with_cutoff(report, model, **changes):
    cutoffs = report.section(Cutoffs).by_model | {model: replace(cutoff_of(report, model), **changes)}
    return with_section(report, Cutoffs, by_model=cutoffs)


@cache
def binary():
    """Three scores. At 0.5 there are 20 true and 5 false positives, and 10 false and 65 true negatives."""
    counts = [20, 5, 10, 15, 50]
    truth = np.repeat(["bad", "good", "bad", "good", "good"], counts)
    score = np.repeat([0.9, 0.9, 0.4, 0.4, 0.1], counts)
    return evaluate(truth, score=score, positive="bad").report


@cache
def loans(rows=6000):
    """Points in steps of ten, and a probability that is worse in the West. Some rows have no region."""
    rng = np.random.default_rng(0)
    is_bad, region = rng.random(rows) < 0.2, rng.choice(["East", "NA", "North", "West", None], rows)
    signal = np.where(region == "West", 0.2, 1.2) * is_bad + rng.normal(size=rows)
    return {
        "status": np.where(is_bad, "bad", "good"),
        "champion": (600 - 50 * (is_bad + rng.normal(size=rows))).round(-1),
        "challenger": 1 / (1 + np.exp(1 - signal)),
        "month": rng.integers(1, 13, rows),
        "region": region,
        "amount": rng.lognormal(11, 0.5, rows).round(),
    }


@cache
def credit():
    """Two models, cut-offs by cost, and 17 slices."""
    models = {"score": ["champion", "challenger"], "lower_is_positive": "champion"}
    costs = {"cost_fp": 0.2, "cost_fn": 0.6, "amount": "amount"}
    return evaluate("status", data=loans(), positive="bad", by=["month", "region"], **models, **costs).report


@cache
def searched():
    return evaluate("status", score="challenger", data=loans(), positive="bad", find_slices=["month", "region"]).report


def rows_of(matrix, labels):
    """The truth and predictions of a matrix with the truth in rows. Extra columns are labels that are no class."""
    matrix = np.array(matrix)
    cells = np.nonzero(matrix)
    return [[labels[index] for index in np.repeat(side, matrix[cells])] for side in cells]


def multiclass(matrix, labels, names=("model",), **options):
    truth, pred = rows_of(matrix, labels)
    return evaluate(
        truth, dict.fromkeys(names, pred), task="multiclass", labels=labels[: len(matrix)], **options
    ).report


@cache
def animals():
    """`fox` is never predicted, and `ufo` is no class."""
    return multiclass([[90, 10, 0, 0], [3, 16, 0, 1], [0, 4, 0, 0]], ["cat", "dog", "fox", "ufo"])


def many_classes(labels, **options):
    """Each class is taken for the next once, but the last but one 70 times."""
    matrix = 30 * np.eye(len(labels), dtype=int) + np.eye(len(labels), k=1, dtype=int)
    matrix[-2, -1] = 70
    return multiclass(matrix, labels, **options)


@cache
def chinese():
    return many_classes([f"跨境订单问题{number}" for number in range(30)], names=["旧模型", "新模型"])


@cache
def thousand_classes():
    return many_classes(list(range(1000)), confidence=None)


@cache
def hostile():
    text, (truth, pred) = " ".join(HOSTILE), rows_of(np.eye(len(HOSTILE), dtype=int) * 9 + 1, HOSTILE)
    models = dict.fromkeys(["_$\\bad{$", HOSTILE[1]], pred)
    report = evaluate(truth, models, labels=HOSTILE, by={"$\\bad{$": truth}, metrics="accuracy").report
    findings = [Finding("label", label) for label in HOSTILE]
    return replace(with_findings(report, findings), verdict=text, checks=[Check(text, False, nan, text)], command=text)


@cache
def regression(points=100):
    """A tenth too low everywhere. One truth is zero, so MAPE is undefined."""
    truth = np.linspace(0, 500, points)
    return evaluate(truth, 0.9 * truth).report


@cache
def stores():
    """Skewed errors, sliced by the clusters themselves."""
    rng, store = np.random.default_rng(0), np.arange(400) % 20
    truth = rng.lognormal(3, 1, 20)[store] * rng.lognormal(0, 0.2, 400)
    models = {name: truth * rng.lognormal(0, 0.3, 400) for name in ("current", "new")}
    return evaluate(truth, models, by={"store": store}, cluster=store).report


@cache
def crowded():
    """Ten models with long names, and 400 slices in 8 columns."""
    rng = np.random.default_rng(0)
    truth = rng.random(1000) < 0.4
    names = [f"gradient_boosting_depth_{number}_learning_rate_0.05_final" for number in range(10)]
    scores = {name: 1 / (1 + np.exp(rng.normal(0.5 - truth))) for name in names}
    columns = {f"column{number}": rng.integers(0, 50, 1000) for number in range(8)}
    metrics = "roc_auc ks average_precision accuracy precision recall f1 brier".split()
    return evaluate(truth, score=scores, by=columns, cutoff="f1", metrics=metrics).report


def multilabel():
    truth, flipped = np.random.default_rng(0).random((2, 200, 4)) < 0.3
    return evaluate(truth.astype(int), (truth ^ flipped).astype(int)).report


def several_outputs():
    truth, errors = np.random.default_rng(0).normal(size=(2, 200, 3))
    return evaluate(truth, truth + errors, weight=np.linspace(1, 2, 200)).report


def one_class():
    return evaluate([0] * 20, score=np.linspace(0, 1, 20)).report


CASES = [
    *(binary, credit, animals, chinese, thousand_classes, hostile),
    *(regression, stores, multilabel, several_outputs, one_class, crowded, searched),
]
