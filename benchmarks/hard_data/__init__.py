"""Coverage and false alarms of the default intervals, verdicts and findings, on the data that users really have.

Each regime has its own stream of random numbers, so `--only` repeats the figures of a full run.
"""

import os
import re
import zlib
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import tallymark
from benchmarks.hard_data import designs, many, named, rare, search, validation, verdicts  # noqa: F401 (They register their regimes.)
from benchmarks.hard_data.judging import REGIMES, Tally, standard
from benchmarks.harness import header, row, wanted, within

RUNS, SEED = int(os.environ.get("RUNS", "1000")), int(os.environ.get("SEED", "0"))
HARDEST = re.compile(r"skewed_\w+\(.*, (rmse|r2)$|\(g=5\)")  # Here 90% is enough.


def limits_of(title):
    if title.startswith("rows_needed"):
        return 75, 85
    if title.endswith("first and once"):
        return 95, 100
    return 93 if title.startswith("best_") else 90 if HARDEST.search(title) else 92, 100


def simulate(name):
    draw, truth, *rest = REGIMES[name]()
    judge, share = (rest + [standard, 1][len(rest) :])[:2]  # The slowest regimes take a share of the runs.
    rng, tally = np.random.default_rng([SEED, zlib.crc32(name.encode())]), Tally()
    for _ in range(max(1, round(RUNS * share))):
        arguments = draw(rng)
        try:
            result = tallymark.evaluate(**arguments, metrics=list(truth))
        except ValueError as error:
            if "No cut-off" not in str(error):  # A constraint that no threshold meets is refused, as documented.
                raise
            continue
        judge(result, arguments, truth, tally)
    return list(tally.lines())


def run():
    header("Regime", "Line", "Coverage", "Withheld", "Median width", "False alarms")
    names = list(filter(wanted, REGIMES))
    with ProcessPoolExecutor() as pool:
        for name, lines in zip(names, pool.map(simulate, names), strict=True):
            for line, cover, withheld, width, alarms in lines:
                title = f"{name}, {line}"
                covers = within(title, cover, *limits_of(title))
                width = "-" if np.isnan(width) else f"{width:.3g}"
                row(
                    name,
                    line,
                    covers,
                    within(title, withheld, 0),
                    width,
                    within(title, alarms, 0, 2 if name.startswith("no_") else 7.5),
                )
