"""The register of regimes, and what is counted in each run."""

from collections import defaultdict
from functools import partial

import numpy as np

REGIMES = {}


def regime(*settings):
    """Registers a function once for each setting. It returns (draw, truth) or (draw, truth, judge).

    draw(rng) gives the arguments of `evaluate`; truth maps a metric to its true value, and names the metrics.
    """

    def register(function):
        for setting in settings or [{}]:
            label = ",".join(f"{key}={value}" for key, value in setting.items())
            REGIMES[f"{function.__name__}({label})"] = partial(function, **setting)
        return function

    return register


class Tally:
    def __init__(self):
        self.intervals, self.events = defaultdict(list), defaultdict(list)
        self.order = {}

    def interval(self, name, low, high, truth):
        self.order[name] = None
        self.intervals[name].append((low, high, truth))

    def estimate(self, name, estimate, truth):
        self.interval(name, estimate.low, estimate.high, truth)

    def success(self, name, happened):
        """Counted as coverage."""
        self.interval(name, 0, 0, int(not happened))

    def event(self, name, happened):
        self.order[name] = None
        self.events[name].append(bool(happened))

    def lines(self):
        """Each name, its coverage, the share withheld, the median width, and its false alarms. NaN where none."""
        for name in self.order:
            cover = withheld = width = np.nan
            if name in self.intervals:
                low, high, truth = np.array(self.intervals[name], float).T
                given = ~np.isnan(low)
                withheld = 100 * (1 - given.mean())
                if given.any():
                    cover = 100 * ((low - 1e-12 <= truth) & (truth <= high + 1e-12))[given].mean()
                    width = np.median((high - low)[given])
            yield name, cover, withheld, width, 100 * np.mean(self.events.get(name, np.nan))


def models_of(arguments):
    return list(arguments.get("score") or arguments.get("class_scores") or arguments.get("value") or arguments["pred"])


def standard(result, arguments, truth, tally):
    """Every model has the same true values."""
    for metric, value in truth.items():
        for model in models_of(arguments):
            tally.estimate(metric, result[metric, model], value)
    if len(models_of(arguments)) > 1:
        for test in result.comparisons.iter_rows(named=True):
            tally.event(test["metric"], test["outcome"] in ("better", "worse"))


def each_model(result, arguments, truth, tally):
    """The models are equally good but not alike, so their intervals are counted apart."""
    for metric, value in truth.items():
        for model in models_of(arguments):
            tally.estimate(f"{metric}[{model}]", result[metric, model], value)
    for test in result.comparisons.iter_rows(named=True):
        tally.event(test["metric"], test["outcome"] in ("better", "worse"))


def findings(*kinds):
    def judge(result, arguments, truth, tally):
        found = {finding.kind for finding in result.findings}
        for kind in kinds:
            tally.event(kind, kind in found)

    return judge
