import argparse
import importlib
import sys

from benchmarks import harness

SUITES = {
    "targets": "the headline rows, memory and growth",
    "functions": "each of the 52 functions at 1,000 and 1M rows",
    "cold": "first calls and the command, in fresh processes with an empty compile cache (about 15 minutes)",
    "evaluation": "intervals, slices, the bootstrap, plots and streaming",
    "jobs": "queries, leaderboards and other whole jobs, against the tools made for them",
    "processes": "import time and the command",
    "wide": "every function and option on many kinds of input, from 100 to 10M rows (about 30 minutes)",
    "scale": "memory at 100M rows, on one machine and on Dask (writes 2 GB to a temporary folder)",
    "coverage": "coverage, width, false alarms and power on friendly data (about 10 minutes)",
    "hard_data": "coverage and false alarms with few positives, long tails, weights and clusters (about 5 minutes)",
}
DEFAULT = ["cold", "targets", "functions", "evaluation", "jobs", "processes"]

if __name__ == "__main__":
    listing = "\n".join(f"  {name:11}{meaning}" for name, meaning in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", epilog=f"suites:\n{listing}", formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suites", nargs="*", default=DEFAULT, help=f"default: {' '.join(DEFAULT)}")
    parser.add_argument("--only", default="", help="run only the rows whose name matches this regular expression")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite is called {', '.join(unknown)}")
    harness.only = arguments.only
    for suite in arguments.suites:
        print(f"\n## {suite}: {SUITES[suite]}\n")
        importlib.import_module(f"benchmarks.{suite}").run()
    print(f"\n{len(harness.misses)} missed" + "".join(f"\n  {miss}" for miss in harness.misses))
    sys.exit(bool(harness.misses))
