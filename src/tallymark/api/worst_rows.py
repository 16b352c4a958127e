"""The rows on which a model did worst, and those that it broke or mended. They are read again when asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tallymark.engine.cleaning import Batch
from tallymark.engine.data import TalliedData
from tallymark.engine.tallies import present
from tallymark.inputs.column import Column
from tallymark.inputs.rows import ROW, TRUTH, Rows
from tallymark.inputs.words import spelled
from tallymark.kernels.compiling import Array
from tallymark.measuring.measurements import Measurements
from tallymark.messages.errors import InputError
from tallymark.tasks.model import Model
from tallymark.tasks.row_losses import mean_loss
from tallymark.tasks.scoring_model import ScoringModel, positives

if TYPE_CHECKING:
    import polars as pl

SAVED_ROWS = 1000

OfRows = Callable[[Rows], Array]
Top = list[tuple[Array, Rows]]  # some rows, and how far each stands out. It has one entry, or none.


def errors(measured: Measurements, count: int, name: str | None) -> pl.DataFrame:
    model = measured.in_focus if name is None else next(each for each in measured.models if each.name == name)
    rows = _highest(measured.data, count, _badness(model, measured))
    return _frame(measured, rows, [model])


def changes(measured: Measurements, count: int) -> pl.DataFrame:
    """Half of the places go to each kind, unless one has too few."""
    import polars as pl

    baseline, *others = measured.models
    if not others:
        raise InputError(
            "Changes are between two models, and there is one. Pass two.",
            "需要两个模型才能比较变化，但只有一个。请传入两个模型。",
        )
    model = measured.in_focus if measured.in_focus is not baseline else min(others, key=measured.rank_of)
    pair = [
        (mean_loss(each, measured.of_slices), _badness(each, measured, by_decision=False)) for each in (model, baseline)
    ]
    losses = [loss[1] for loss, _ in pair if loss]
    change = partial(_change, [badness for _, badness in pair], losses if len(losses) == 2 else [])
    broken, mended = (
        _frame(measured, _highest(measured.data, count, partial(change, sign)), [baseline, model]) for sign in (1, -1)
    )
    share = max(count - len(mended), (count + 1) // 2)
    kinds = (("broke", broken[:share]), ("mended", mended[: count - min(share, len(broken))]))
    return pl.concat(
        [rows.with_columns(pl.lit(kind).alias(_free("change", rows.columns))) for kind, rows in kinds],
        how="vertical_relaxed",
    )


def saver(path: str, inputs: Sequence[Path], reports: Sequence[str]) -> Callable[[Measurements], None]:
    """For the command. A workbook has the changes too."""
    from tallymark.views import row_files

    row_files.check_target(path, inputs, reports)

    def save(measured: Measurements) -> None:
        frames = {"errors": errors(measured, SAVED_ROWS, None)}
        if measured.models[1:] and path.lower().endswith(".xlsx"):
            frames["changes"] = changes(measured, SAVED_ROWS)
        row_files.save(frames, path, measured.data.options.lang)

    return save


def _change(badness: list[OfRows], losses: list[OfRows], sign: int, rows: Rows) -> Array:
    """Where both models decide, only a changed decision counts."""
    by_how_much = sign * (badness[0](rows) - badness[1](rows))
    if not losses:
        return np.where(by_how_much > 0, by_how_much, np.nan)
    return np.where(sign * (losses[0](rows) - losses[1](rows)) > 0, by_how_much, np.nan)


def _badness(model: Model, measured: Measurements, by_decision: bool = True) -> OfRows:
    """With `by_decision`, NaN where there is nothing wrong."""
    found = mean_loss(model, measured.of_slices)
    if isinstance(model, ScoringModel):
        sureness: OfRows | None = partial(_misplaced, model.name, partial(positives, model.positive), _scale(model))
    elif found is None:
        raise InputError(
            "The worst rows need a truth, and labels or probabilities. Pass {option.cutoff} for other scores.",
            "列出错误最大的样本需要真实值，以及预测标签或概率。其他分数请传入 {option.cutoff}。",
        )
    else:
        sureness = (
            partial(_sureness, model.name, found[1])
            if found[0].reads == "labels" and model.tallies.confidence
            else None
        )
    return partial(_of_both, found and found[1], sureness, by_decision and not model.data.schema.having("value"))


def _of_both(loss: OfRows | None, sureness: OfRows | None, only_wrong: bool, rows: Rows) -> Array:
    if loss is None:
        return present(sureness)(rows)
    own = loss(rows)
    values = own if sureness is None else sureness(rows)
    return np.where(own > 0, values, np.nan) if only_wrong else values


def _scale(model: ScoringModel) -> tuple[float, float]:
    return (
        (-float(model.is_lower), 1.0)
        if model.has_probabilities
        else (model.ends[0], model.ends[1] - model.ends[0] or 1.0)
    )


def _misplaced(model: str, truth: OfRows, scale: tuple[float, float], rows: Rows) -> Array:
    """How far the score is from its own class's end of the scale."""
    return np.abs(truth(rows) - (rows["score", model].astype(np.float64) - scale[0]) / scale[1])


def _sureness(model: str, loss: OfRows, rows: Rows) -> Array:
    """A wrong label is the worse, the surer the model was of it."""
    scores = rows.get(("class_scores", model))
    confidence = rows["score", model] if scores is None else scores.max(axis=1)
    return np.where(loss(rows) > 0, confidence, -confidence)


def _highest(data: TalliedData, count: int, measure: OfRows) -> Rows | None:
    found = present(data.source).map_reduce(
        partial(_top_of_batch, data.arranged, measure, count), partial(_top_of_parts, count)
    )
    return found[0][1] if found else None


def _top_of_batch(arrange: Callable[[Rows], Rows], measure: OfRows, count: int, batch: Batch) -> Top:
    return _top(count, measure(rows := arrange(batch.kept)), rows) if len(batch.kept) else []


def _top_of_parts(count: int, parts: Sequence[Top]) -> Top:
    if not (each := [entry for part in parts for entry in part]):
        return []
    return _top(count, np.concatenate([values for values, _ in each]), Rows.concatenate([rows for _, rows in each]))


def _top(count: int, values: Array, rows: Rows) -> Top:
    """Of equals, the earlier comes first. A counted row comes once."""
    places = np.flatnonzero(~np.isnan(values))
    if len(numbers := rows[ROW][places]) and not (numbers[1:] > numbers[:-1]).all():
        places = places[np.unique(numbers, return_index=True)[1]]
    if len(places) > count:
        places = places[values[places] >= np.partition(values[places], -count)[-count]]
    places = places[(-values[places]).argsort(kind="stable")[:count]]
    return [(values[places], rows.take(places))] if len(places) else []


def _frame(measured: Measurements, rows: Rows | None, models: list[Model]) -> pl.DataFrame:
    import polars as pl

    data = measured.data
    is_empty = rows is None
    rows = (
        rows
        or present(
            present(data.source).map_reduce(
                partial(_top_of_batch, data.arranged, _places, 1), partial(_top_of_parts, 1)
            )
        )[0][1]
    )
    columns: dict[str, list[object]] = {"row": rows[ROW].tolist()}
    named = [(name, column) for (role, name), column in rows.columns.items() if role == "shown"]
    named += [("truth", rows.truth)] if TRUTH in rows.columns else []
    for model in models:
        score, pred = rows.get(("score", model.name)), rows.columns.get(("pred", model.name))
        if pred is not None and (score is None or data.gave_labels(model.name)):
            named.append((model.name if score is None else f"{model.name}_pred", pred))
        if score is not None:
            named.append((model.name, Column(0 - score if model.is_lower else score)))
        if (values := rows.get(("value", model.name))) is not None:
            named.append(
                (
                    model.name,
                    Column(present(mean_loss(model, measured.of_slices))[1](rows) * _sign(measured))
                    if values.ndim > 1
                    else Column(values),
                )
            )
    for name, column in named:
        columns[_free(name, list(columns))] = _cells(column, data)
    return pl.DataFrame(columns, strict=False).head(0 if is_empty else len(rows))


def _places(rows: Rows) -> Array:
    return np.zeros(len(rows))


def _sign(measured: Measurements) -> int:
    return 1 if measured.of_slices.better == "lower" else -1


def _free(name: str, taken: list[str]) -> str:
    return _free(f"{name}_", taken) if name in taken else name


def _cells(column: Column, data: TalliedData) -> list[object]:
    """A row of several labels is their names, and one of several outputs is a list."""
    values = column.decoded()
    if values.ndim > 1 and data.classes:
        return [[str(data.classes[at]) for at in np.flatnonzero(own == 1)] for own in values]
    cells = (
        list(map(spelled, values))
        if values.dtype.kind in "Mm" or (values.dtype == np.float32 and values.ndim == 1)
        else values.tolist()
    )
    return (
        cells
        if column.missing is None or values.ndim > 1
        else [None if gap else cell for cell, gap in zip(cells, column.missing, strict=True)]
    )
