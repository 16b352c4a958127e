"""How badly a model did on each row, for the search for weak groups and for the worst rows."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from tallymark.catalogue import METRICS, Metric
from tallymark.catalogue.record import MeanMetric
from tallymark.inputs.rows import Rows
from tallymark.kernels.compiling import Array
from tallymark.tasks.base import PairReader
from tallymark.tasks.model import Model
from tallymark.tasks.multilabel import MultilabelModel
from tallymark.tasks.one_label import OneLabelModel, class_numbers
from tallymark.tasks.regression import Regressor
from tallymark.tasks.scoring_model import ScoringModel, positives
from tallymark.tasks.values import Scored

OfRows = Callable[[Rows], Array]


def mean_loss(model: Model, headline: Metric) -> tuple[Metric, OfRows] | None:
    """A metric that is a mean over the rows, and each row's part in it, of which more is worse."""
    if isinstance(model, Scored) and isinstance(headline, MeanMetric):
        return headline, partial(_signed, 1 if headline.better == "lower" else -1, model.mean_reader(headline, 0))
    if isinstance(model, Regressor):
        return METRICS["mae"], partial(_absolute_errors, model.name)
    if isinstance(model, MultilabelModel) and model.has_labels:
        return METRICS["hamming_loss"], partial(_share_of_wrong_labels, model.name)
    if isinstance(model, ScoringModel) and model.threshold is not None:
        return METRICS["accuracy"], partial(
            _wrong_side, model.flags(held_out=False), partial(positives, model.positive)
        )
    if isinstance(model, OneLabelModel) and model.tallies.labels is not None:
        return METRICS["accuracy"], partial(_wrong_label, model.labels, model.name)
    return None


def _signed(sign: int, read: PairReader, rows: Rows) -> Array:
    return sign * read(rows)[1]


def _absolute_errors(model: str, rows: Rows) -> Array:
    errors = np.abs(np.subtract(rows["pred", model], rows.truth.values, dtype=np.float64))
    return errors if errors.ndim == 1 else errors.mean(axis=1)


def _share_of_wrong_labels(model: str, rows: Rows) -> Array:
    return ((rows.truth.values == 1) != (rows["pred", model] == 1)).mean(axis=1)


def _wrong_side(flags: OfRows, truth: OfRows, rows: Rows) -> Array:
    return (flags(rows) != truth(rows)).astype(np.float64)


def _wrong_label(labels: Array, model: str, rows: Rows) -> Array:
    return np.not_equal(*class_numbers(labels, model, rows)).astype(np.float64)
