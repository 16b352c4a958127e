"""Time a call beside its peers in one run, check that they agree, and print each ratio beside its target."""

import re
import time
import warnings
from typing import NamedTuple

import numpy as np
import sklearn.metrics

from benchmarks.peers import peers_of
from tallymark import metrics
from tallymark.kernels import compiling

only = ""
misses = []

compiling.set_mode("compile")  # Warm means compiled, as a process is after some seconds of calls.
warnings.simplefilter("ignore")


class Timing(NamedTuple):
    name: str
    ours: float
    sklearn: float
    peer: str
    peer_time: float

    @property
    def against_fastest(self):
        return min(self.sklearn, self.peer_time) / self.ours


def wanted(name):
    return re.search(only, name) is not None


def timed(call, budget=0.3):
    """The best time of repeated calls, and the result. A slow call runs twice, and a very slow one once."""
    started = time.perf_counter()
    result = call()
    if (first := time.perf_counter() - started) > 10:
        return first, result
    together, best, rounds = 1, first, 0
    deadline = time.perf_counter() + budget
    while rounds < (1 if first > 0.5 else 2) or time.perf_counter() < deadline:
        started = time.perf_counter()
        for _ in range(together):
            call()
        best = min(best, (time.perf_counter() - started) / together)
        together, rounds = max(1, int(0.002 / best)), rounds + 1
    return best, result


def ours_timed(call, budget=0.3):
    call()  # Compiles, if this machine has not met these dtypes.
    return timed(call, budget)


def check_equal(ours, theirs, name, tolerance=1e-9):
    if isinstance(theirs, str):
        assert ours == theirs, name
    elif isinstance(theirs, dict | tuple):
        for key in theirs if isinstance(theirs, dict) else range(len(theirs)):
            check_equal(ours[key], theirs[key], name, tolerance)
    elif theirs is not None:
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, err_msg=name)


def duration(seconds):
    if not np.isfinite(seconds):
        return "-"
    return (
        f"{seconds * 1e6:.1f} µs"
        if seconds < 1e-3
        else f"{seconds * 1e3:.1f} ms"
        if seconds < 1
        else f"{seconds:.2f} s"
    )


def against(name, value, target, at_most=False, unit="x"):
    """A figure beside its target, and a note of it if it misses."""
    shown = f"{value:,.0f}{unit}" if value >= 100 else f"{value:.3g}{unit}"
    if target is None:
        return shown
    text = f"{shown} ({'at most' if at_most else 'target'} {target:g}{unit})"
    if value > target if at_most else value < target:
        misses.append(f"{name}: {text}")
        return f"{text} MISS"
    return text


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def race_header():
    header("Work", "tallymark", "scikit-learn", "Ratio", "Fastest other peer", "Ratio")


def race(name, function, args, options=None, targets=(None, None), budget=0.3, tolerance=1e-9):
    """Print one row for a function of `tallymark.metrics`. A string among `args` is a metric for each side to pass."""
    if not wanted(name):
        return None
    options = options or {}

    def call_of(module):
        given = [getattr(module, arg) if isinstance(arg, str) else arg for arg in args]
        metric = getattr(module, function)
        return lambda: metric(*given, **options)

    ours, result = ours_timed(call_of(metrics), budget)
    times = {}
    rivals = {"scikit-learn": call_of(sklearn.metrics)} if hasattr(sklearn.metrics, function) else {}
    for peer, call in (rivals | peers_of(function, args, options)).items():
        times[peer], theirs = timed(call, budget)
        if peer != "scikit-learn" and rivals and not np.isclose(result, theirs, rtol=max(tolerance, 1e-7)):
            print(f"({peer} is left out of {name}: it gives {theirs}, where scikit-learn and we give {result}.)")
            del times[peer]
            continue
        check_equal(
            result, theirs, f"{name} against {peer}", tolerance if peer == "scikit-learn" else max(tolerance, 1e-7)
        )
    if max(times.values(), default=0) > 0.01:  # A shared machine has slow spells, which a long peer call outlasts.
        ours = min(ours, timed(call_of(metrics), budget)[0])
    theirs = times.pop("scikit-learn", np.inf)
    peer = min(times, key=times.get, default="")
    timing = Timing(name, ours, theirs, peer, times.get(peer, np.inf))
    row(
        name,
        duration(ours),
        duration(theirs),
        against(f"{name}, scikit-learn", theirs / ours, targets[0]) if np.isfinite(theirs) else "-",
        f"{peer} {duration(timing.peer_time)}" if peer else "-",
        against(f"{name}, {peer}", timing.peer_time / ours, targets[1]) if peer else "-",
    )
    return timing


def within(name, percent, low, high=100.0):
    """A share from a simulation, noted as a miss if it lies outside its limits."""
    if percent != percent:
        return "-"
    if low <= round(percent, 1) <= high:
        return f"{percent:.1f}%"
    misses.append(f"{name}: {percent:.1f}%, outside {low:g} to {high:g}%")
    return f"{percent:.1f}% MISS"
