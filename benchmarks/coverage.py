"""On friendly data: how often intervals cover the truth, how wide they are, and how often tests err or succeed.

The truth is the metric on four million rows of the same scenario. Coverage and false alarms are of two equally good
models, and power is against a gain that is about as large as the noise.
"""

import itertools
import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

import tallymark
from benchmarks.harness import header, row, wanted, within
from tallymark.catalogue import metric_named

RUNS = int(os.environ.get("RUNS", "1000"))
POPULATION = 4_000_000
DESIGNS = ("plain", "weighted", "clustered")
CLUSTER_ROWS = 6


class Scenario(NamedTuple):
    task: str
    rows: int
    shape: float  # the positive rate; the number of classes, labels or outputs
    skill: float
    design: str


def _scenarios():
    for design in DESIGNS:
        least = 50 * CLUSTER_ROWS if design == "clustered" else 0
        for rows, rate, skill in ((120, 0.5, 1.0), (600, 0.1, 1.5), (1500, 0.3, 0.6)):
            yield Scenario("binary", max(rows, least), rate, skill, design)
        for rows, classes, skill in ((180, 3, 1.5), (1200, 10, 2.2)):
            yield Scenario("multiclass", max(rows, least), classes, skill, design)
        for rows in (100, 1000):
            yield Scenario("regression", max(rows, least), 1, 0.6, design)
        yield Scenario("multilabel", 400, 4, 1.5, design)


def gain_of(scenario):
    if scenario.task == "regression":
        return 2.5 / scenario.rows**0.5
    rarity = scenario.shape * (1 - scenario.shape) if scenario.task == "binary" else 0.6
    return 2.7 / (scenario.rows * rarity) ** 0.5 / scenario.skill


def draw(scenario, random, rows, gain=0.0):
    """The arguments of `evaluate`. Model b has `gain` more skill than a, as a share."""
    task, _, shape, skill, design = scenario
    cluster = np.arange(rows) // CLUSTER_ROWS

    def noise(*columns):
        """Standard normal. In a cluster a fifth of its variance is shared."""
        own = random.normal(size=(rows, *columns))
        return (
            own if design != "clustered" else 0.8**0.5 * own + 0.2**0.5 * random.normal(size=(rows, *columns))[cluster]
        )

    def two_models(*columns):
        common = noise(*columns)
        return {name: 0.7 * common + 0.51**0.5 * noise(*columns) for name in "ab"}

    skills = {"a": skill, "b": skill * (1 + gain)}
    given = {"task": task, "weight": random.uniform(0.2, 2, rows) if design == "weighted" else None}
    given["cluster"] = cluster if design == "clustered" else None
    if task == "regression":
        level = 20 + 2 * noise()
        return given | {
            "truth": level,
            "pred": {name: level + 2 * skill * skill / skills[name] * e + 0.2 for name, e in two_models().items()},
        }
    if task == "multiclass":
        truth = random.integers(0, shape, rows)
        odds = {
            name: np.exp(skill * (e + skills[name] * np.eye(shape)[truth])) for name, e in two_models(shape).items()
        }
        return given | {"truth": truth, "class_scores": {name: o / o.sum(1, keepdims=True) for name, o in odds.items()}}
    columns, rate = ((shape,), 0.3) if task == "multilabel" else ((), shape)
    truth = random.random((rows, *columns)) < rate
    logits = {
        name: skill * (e + skills[name] * (truth - 0.5)) + np.log(rate / (1 - rate))
        for name, e in two_models(*columns).items()
    }
    given |= {
        "truth": truth,
        "class_scores" if columns else "score": {name: 1 / (1 + np.exp(-z)) for name, z in logits.items()},
    }
    return given if columns else given | {"cutoff": rate}


def simulate(scenario):
    """For each kind of figure, its mean over the runs by metric."""
    random = np.random.default_rng(int(scenario.rows + 7 * len(scenario.design)))
    population = draw(scenario, random, POPULATION // (10 if scenario.task == "multiclass" else 1)) | {"cluster": None}
    models = tallymark.evaluate(**population, confidence=None).report.models
    truth = {name: np.mean([model.metrics[name].value for model in models]) for name in models[0].metrics}
    seen = {kind: defaultdict(list) for kind in ("covers", "width", "alarms", "power", "findings")}
    for run in range(RUNS):
        slices = {"by": random.integers(0, 5, scenario.rows)} if run % 4 == 0 else {}
        report = tallymark.evaluate(**draw(scenario, random, scenario.rows), **slices).report
        for model, name in itertools.product(report.models, truth):
            if not np.isnan((estimate := model.metrics[name]).low):
                seen["covers"][name].append(100 * (estimate.low <= truth[name] <= estimate.high))
                seen["width"][name].append(estimate.high - estimate.low)
        for test in report.comparisons:
            seen["alarms"][test.metric].append(100 * (test.outcome != "unclear"))
        if slices:
            seen["findings"]["any"].append(100 * bool(report.findings))
        if run % 2 == 0:
            unequal = draw(scenario, random, scenario.rows, gain_of(scenario))
            for test in tallymark.evaluate(**unequal).report.comparisons:
                seen["power"][test.metric].append(100 * (test.outcome == "better"))
    return {kind: {name: np.mean(runs) for name, runs in by_name.items()} for kind, by_name in seen.items()}


def run():
    scenarios = [scenario for scenario in _scenarios() if wanted(f"{scenario.task} {scenario.design}")]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(simulate, scenarios))
    header("Metric", "Scenarios", "Mean coverage", "Lowest", "Mean width", "Mean false alarms", "Highest", "Mean power")
    for name in dict.fromkeys(name for result in results for name in result["covers"]):
        covers, widths, alarms, power = (
            [result[kind][name] for result in results if name in result["covers"]]
            for kind in ("covers", "width", "alarms", "power")
        )
        is_bound = metric_named(name).is_extreme
        row(
            name,
            len(covers),
            within(f"{name}, mean coverage", np.mean(covers), 93, 100 if is_bound else 97),
            within(f"{name}, lowest coverage", min(covers), 92),
            f"{np.mean(widths):.3g}",
            within(f"{name}, mean false alarms", np.mean(alarms), 0, 6),
            within(f"{name}, most false alarms", max(alarms), 0, 7.5),
            f"{np.mean(power):.1f}%",
        )
    if shares := [result["findings"]["any"] for result in results]:
        worst = within("findings", max(shares), 0, 10)
        print(f"\nRuns with any finding, with five slices: {np.mean(shares):.1f}% on average, at most {worst}.")
