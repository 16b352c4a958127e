"""How often each default interval covers the truth, and how often tests and findings raise a false alarm.

The truth is the metric on four million rows of the same scenario. Every scenario has two equally good models.
"""

import itertools
import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

import tallymark
from benchmarks.harness import header, misses, row, wanted
from tallymark.formulas.catalogue import offered

RUNS = int(os.environ.get("RUNS", "1000"))
POPULATION = 4_000_000
DESIGNS = ("plain", "weighted", "clustered")
CLUSTER_ROWS = 6


class Scenario(NamedTuple):
    task: str
    rows: int
    shape: float  # the positive rate; the number of classes; the degrees of freedom of the errors
    skill: float
    design: str
    cluster_rows: int = CLUSTER_ROWS


def _scenarios():
    for design in DESIGNS:
        least = 50 * CLUSTER_ROWS if design == "clustered" else 0
        for rows, rate, skill in ((120, 0.5, 1.0), (600, 0.1, 1.5), (1500, 0.3, 0.6)):
            yield Scenario("binary", max(rows, least), rate, skill, design)
        for rows, classes, skill in ((180, 3, 1.5), (1200, 10, 2.2)):
            yield Scenario("multiclass", max(rows, least), classes, skill, design)
        for rows in (100, 1000):
            yield Scenario("regression", max(rows, least), np.inf, 0.6, design)
        yield Scenario("multilabel", 400, 4, 1.5, design)


HARD = {
    "AUC, 20 positives of 200, AUC 0.76": Scenario("binary", 200, 0.1, 1.0, "stratified"),
    "AUC, 20 positives of 200, AUC 0.92": Scenario("binary", 200, 0.1, 2.0, "stratified"),
    "AUC, 20 positives of 40, AUC 0.86": Scenario("binary", 40, 0.5, 1.5, "stratified"),
    "Heavy-tailed errors (t, 3 degrees), 300 rows": Scenario("regression", 300, 3, 0.6, "plain"),
    "Regression, 8 clusters of 40": Scenario("regression", 320, np.inf, 0.6, "clustered", 40),
    "Scores, 8 clusters of 40": Scenario("binary", 320, 0.4, 1.0, "clustered", 40),
}


def draw(scenario, random, rows):
    """The arguments of `evaluate`."""
    task, _, shape, skill, design, cluster_rows = scenario
    cluster = np.arange(rows) // cluster_rows

    def noise(*columns):
        """Standard normal. In a cluster a fifth of its variance is shared."""
        own = random.normal(size=(rows, *columns))
        return (
            own if design != "clustered" else 0.8**0.5 * own + 0.2**0.5 * random.normal(size=(rows, *columns))[cluster]
        )

    def two_models(*columns):
        common = noise(*columns)
        return {name: 0.7 * common + 0.51**0.5 * noise(*columns) for name in "ab"}

    given = {"task": task, "weight": random.uniform(0.2, 2, rows) if design == "weighted" else None}
    given["cluster"] = cluster if design == "clustered" else None
    if task == "regression":
        level = 20 + 2 * noise()
        tails = 1 if shape == np.inf else np.sqrt(shape / random.chisquare(shape, rows))
        return given | {
            "truth": level,
            "pred": {name: level + 2 * skill * tails * e + 0.2 for name, e in two_models().items()},
        }
    if task == "multiclass":
        truth = random.integers(0, shape, rows)
        odds = {name: np.exp(skill * (e + skill * np.eye(shape)[truth])) for name, e in two_models(shape).items()}
        return given | {"truth": truth, "class_scores": {name: o / o.sum(1, keepdims=True) for name, o in odds.items()}}
    columns, rate = ((shape,), 0.3) if task == "multilabel" else ((), shape)
    truth = np.arange(rows) < rate * rows if design == "stratified" else random.random((rows, *columns)) < rate
    logits = {
        name: skill * (e + skill * (truth - 0.5)) + np.log(rate / (1 - rate))
        for name, e in two_models(*columns).items()
    }
    given |= {
        "truth": truth,
        "class_scores" if columns else "score": {name: 1 / (1 + np.exp(-z)) for name, z in logits.items()},
    }
    return given if columns else given | {"cutoff": rate}


def simulate(scenario):
    """The share of runs that cover, and that raise a false alarm, by metric; and the share with any finding."""
    random = np.random.default_rng(int(scenario.rows + 7 * len(scenario.design)))
    population = draw(scenario, random, POPULATION // (10 if scenario.task == "multiclass" else 1)) | {"cluster": None}
    models = tallymark.evaluate(**population, confidence=None).report.models
    truth = {name: np.mean([model.metrics[name].value for model in models]) for name in models[0].metrics}
    covered, alarms, findings = defaultdict(list), defaultdict(list), []
    for run in range(RUNS):
        slices = {"by": random.integers(0, 5, scenario.rows)} if run % 4 == 0 else {}
        report = tallymark.evaluate(**draw(scenario, random, scenario.rows), **slices).report
        for model, name in itertools.product(report.models, truth):
            if (estimate := model.metrics[name]).method:
                covered[name].append(estimate.low <= truth[name] <= estimate.high)
        for test in report.comparisons:
            if test.method:
                alarms[test.metric].append(
                    test.outcome != "unclear" if test.method == "obuchowski" else test.p_value < 0.05
                )
        findings += [bool(report.findings)] if slices else []
    covered, alarms = ({name: 100 * np.mean(runs) for name, runs in shares.items()} for shares in (covered, alarms))
    return covered, alarms, 100 * np.mean(findings)


def _judged(name, value, low, high=100.0):
    if not low <= value <= high:
        misses.append(f"{name}: {value:.1f}%, outside {low:g} to {high:g}%")
    return f"{value:.1f}%" + ("" if low <= value <= high else " MISS")


def run():
    scenarios = [scenario for scenario in _scenarios() if wanted(f"{scenario.task} {scenario.design}")]
    hard = {name: scenario for name, scenario in HARD.items() if wanted(name)}
    with ProcessPoolExecutor() as pool:
        results = dict(zip(everything := [*scenarios, *hard.values()], pool.map(simulate, everything), strict=True))
    header("Metric", "Scenarios", "Mean coverage", "Lowest", "Mean false alarms", "Highest")
    for name in dict.fromkeys(name for scenario in scenarios for name in results[scenario][0]):
        covered, alarms = ([results[s][at][name] for s in scenarios if name in results[s][at]] for at in (0, 1))
        is_bound = offered(name).interval == "bounds"
        row(
            name,
            len(covered),
            _judged(f"{name}, mean coverage", np.mean(covered), *((95,) if is_bound else (93, 97))),
            _judged(f"{name}, lowest coverage", min(covered), 95 if is_bound else 90),
            _judged(f"{name}, false alarms", np.mean(alarms), 0 if name == "accuracy" else 3.5, 6.5),
            f"{max(alarms):.1f}%",
        )
    if shares := [results[scenario][2] for scenario in scenarios]:
        worst = _judged("findings", max(shares), 0, 10)
        print(f"\nRuns with any finding, with five slices: {np.mean(shares):.1f}% on average, at most {worst}.\n")
    header("Hard scenario", "Coverage", "False alarms")
    for title, scenario in hard.items():
        covered, alarms, _ = results[scenario]
        names = (
            ["roc_auc"]
            if title.startswith("AUC")
            else [n for n in ("roc_auc", "f1", "mae", "rmse", "r2", "median_ae") if n in covered]
        )
        floor = 90 if title.startswith("AUC") else 0
        row(
            title,
            ", ".join(f"{n} {_judged(title, covered[n], floor)}" for n in names),
            ", ".join(f"{n} {alarms[n]:.1f}%" for n in names),
        )
