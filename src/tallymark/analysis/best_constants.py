"""The number that is best to predict throughout, which depends on how errors are counted."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from tallymark.analysis import readers
from tallymark.analysis.study import Study
from tallymark.formulas.catalogue import Metric
from tallymark.formulas.labels import divide
from tallymark.formulas.quantiles import LONG_ROW, row_quantiles
from tallymark.formulas.ranking import all_steps, quantiles
from tallymark.inputs.numbers import extent
from tallymark.inputs.rows import TRUTH
from tallymark.kernels import sums
from tallymark.kernels.compiling import Array
from tallymark.kernels.threads import in_blocks
from tallymark.tallies.errors import Terms
from tallymark.tallies.losses import sum_losses
from tallymark.tallies.scores import Scannable, ScoreTally, Span
from tallymark.tallies.sorted_values import Sorted


class Best(NamedTuple):
    value: float  # of the metric
    kind: str
    number: float


class TruthInMemory(NamedTuple):
    values: Array
    weight: Array | None

    def ends(self) -> tuple[float, float]:
        return extent(self.values, "truth")

    def median(self, is_relative: bool) -> float:
        """With `is_relative`, each value weighs as the inverse of its size."""
        weight = _over_size(self.values, self.weight) if is_relative else self.weight
        return row_quantiles(
            self.values.astype(np.float64, copy=len(self.values) <= LONG_ROW)[None], weight, 0.5
        ).item()

    def total(self, loss: str, number: float) -> float:
        return sum_losses(getattr(sums, loss), self.values, None, None, self.weight, np.array([number])).item(1)

    def in_order(self) -> Scannable:
        return ScoreTally.of_one_class(Sorted.of(self.values.astype(np.float64), self.weight))


class TruthInTally(NamedTuple):
    """The same questions, of rows that are no longer at hand."""

    tally: Scannable

    def ends(self) -> tuple[float, float]:
        return self.tally.ends()

    def median(self, is_relative: bool) -> float:
        if not is_relative:
            return quantiles(self.tally, [0.5]).item()
        rows_above, totals = zip(*self.tally.scan(_weight_over_size), strict=True)
        running = np.cumsum([0.0, *totals])
        above = dict(zip(rows_above, running[:-1].tolist(), strict=True))
        return max(self.tally.scan(partial(_first_past, running[-1] / 2, above)))

    def total(self, loss: str, number: float) -> float:
        return sum(self.tally.scan(partial(_total_in_span, loss, number)))

    def in_order(self) -> Scannable:
        return self.tally


def _over_size(values: Array, weight: Array | None) -> Array:
    out = np.empty(len(values))

    def fill(block: slice) -> None:
        sizes = np.abs(values[block], out=out[block], dtype=np.float64)
        np.divide(1.0 if weight is None else weight[block], sizes, out=sizes)

    in_blocks(fill, len(values))
    return out


def _weight_over_size(span: Span) -> tuple[float, float]:
    """After the rows above the span, which tell it from every other."""
    return span.above["rows"][0], float(_over_size(span.positives.values, span.positives.measure("weight")).sum())


def _first_past(half: float, above: dict[float, float], span: Span) -> float:
    """The highest value with `half` of `_over_size` at or above it, or -inf if that lies in a later span."""
    values, weight = span.positives.values, span.positives.measure("weight")
    at = (_over_size(values, weight)[::-1].cumsum() + above[span.above["rows"][0]]).searchsorted(half)
    return float(values[::-1][at]) if at < len(values) else -math.inf


def _total_in_span(loss: str, number: float, span: Span) -> float:
    return TruthInMemory(span.positives.values, span.positives.measure("weight")).total(loss, number)


def best_constants(study: Study, output: int, metrics: list[Metric]) -> dict[str, Best]:
    errors, names = study.tally(study.shape.models[0], "errors", output), [metric.name for metric in metrics]
    mean, variance = errors.truth_moments()
    values = {"mse": variance, "rmse": math.sqrt(variance), "bias": 0.0}
    values |= {"r2": 0.0, "explained_variance": 0.0} if variance else {}
    found = {name: Best(value, "mean", mean) for name, value in values.items()}
    truth: TruthInMemory | TruthInTally
    if (rows := study.at_hand()) is not None:
        truth = TruthInMemory(readers.targets(TRUTH, output, rows).truth, rows.weight)
    elif tally := study.tally("", "truth", output):
        truth = TruthInTally(tally)
    else:
        return found
    if "mae" in names or "wape" in names:
        total = truth.total("absolute", median := truth.median(is_relative=False))
        found["mae"] = Best(total / study.size.weight, "median", median)
        found["wape"] = Best(divide((total, float(Terms(*errors.moments.sums).size))), "median", median)
    if "mape" in names and not errors.zero_truths:
        number = truth.median(is_relative=True)
        found["mape"] = Best(truth.total("relative", number) / study.size.weight, "best_number", number)
    if "max_error" in names:
        low, high = truth.ends()
        found["max_error"] = Best(high / 2 - low / 2, "best_number", low / 2 + high / 2)
    if names[0] == "median_ae":  # It takes a sort, so it is found only when a verdict needs it.
        found["median_ae"] = _middle_of_shortest_half(truth.in_order())
    return found


def _middle_of_shortest_half(truth: Scannable) -> Best:
    values, running, _ = all_steps(truth)
    ends = running.searchsorted(running[:-1] + running[-1] * (0.5 + 1e-12), "left")
    starts = np.flatnonzero(ends < len(running))
    highs, lows = values[starts + 1], values[ends[starts]]
    at = (highs - lows).argmin()
    number = float(highs[at] / 2 + lows[at] / 2)
    errors = np.abs(values[1:] - number)
    return Best(row_quantiles(errors[None], np.diff(running), 0.5).item(), "best_number", number)
