"""One slice or cluster that holds much of a regression's error."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tallymark.analyses.findings import likewise
from tallymark.analyses.slices.records import Slice, by_column
from tallymark.analyses.slices.sentences import say
from tallymark.display import formats
from tallymark.engine.data import TalliedData
from tallymark.engine.groups import Condition, Group, group_name
from tallymark.inference.row_variance import cluster_codes
from tallymark.inputs.rows import CLUSTER
from tallymark.measuring.measurements import Measurements
from tallymark.records import Array, Finding, Label
from tallymark.tallies.errors import Terms
from tallymark.tallies.losses import absolute_errors
from tallymark.tasks.regression import targets

DOMINANT_SHARE, DOMINANT_RATIO = 0.3, 3
DOMINANT_EXCESS = 2.33  # standard errors: a group that owes its share to two or three huge errors falls short of this


class ErrorsByValue(NamedTuple):
    """For one way to group the rows, an entry for each value."""

    column: str
    values: Sequence[Label | None] | Array
    rows: Array
    weights: Array
    errors: Array  # Σw·|error|
    squares: Array  # Σ(w·error)²


class Dominance(NamedTuple):
    share: float  # of the error
    size: float  # its share of the rows
    model: str
    group: Group


def dominant_group(measured: Measurements, slices: list[Slice], told: set[Group], least_rows: int) -> Iterator[Finding]:
    """Told once, of the group with the largest share, and first of the model that it has this share of."""
    cases = []
    for model in (model.name for model in measured.models if len(model.tallies.errors) == 1):
        for column, values, rows, weights, errors, squares in _errors_by_value(measured.data, slices, model):
            at = int(errors.argmax())
            share, size = errors[at] / (errors.sum() or 1), weights[at] / weights.sum()
            is_clear = errors[at] - size * errors.sum() > DOMINANT_EXCESS * math.sqrt(squares[at]) * (1 - size)
            if share >= max(DOMINANT_SHARE, DOMINANT_RATIO * size) and rows[at] >= least_rows and is_clear:
                cases.append(Dominance(share, size, model, (Condition(column, values[at]),)))
    if cases:
        first, *rest = sorted(cases, key=lambda case: -case.share)
        told.add(first.group)
        alike = [f"{case.model} ({case.share:.0%})" for case in rest if case.group == first.group]
        message = say(
            "finding.dominant_group",
            slice=group_name(first.group),
            model=first.model,
            share=f"{first.share:.0%}",
            size=formats.percent(first.size),
        )
        yield Finding("dominant_group", likewise(message, alike))


def _errors_by_value(data: TalliedData, slices: list[Slice], model: str) -> Iterator[ErrorsByValue]:
    for parts in by_column(slices):
        groups = [data.tallies.groups[part.group] for part in parts]
        counts, weights = np.array([group.size[:2] for group in groups]).T
        moments = [group.models[model].errors[0].moments for group in groups]
        totals = Terms(*np.array([each.sums for each in moments]).T).absolute_error
        squares = Terms(*np.array([each.products.diagonal() for each in moments]).T).absolute_error
        yield ErrorsByValue(parts[0].column, [part.value for part in parts], counts, weights, totals, squares)
    if CLUSTER in data.schema.titles and (rows := data.rows_in_memory()) is not None:
        (codes, values), names = cluster_codes(rows), rows.columns[CLUSTER].names
        errors = absolute_errors(*targets(("pred", model), 0, rows)[:3])
        weighted = errors if rows.weight is None else errors * rows.weight
        sums = (np.bincount(codes, each) for each in (None, rows.weight, weighted, weighted**2))
        yield ErrorsByValue(data.schema.cluster_name, values if names is None else names[values], *sums)
