"""A table with a row for each model and id becomes one with a column for each model."""

from __future__ import annotations

from functools import partial

import numpy as np

from tallymark.engine.cleaning import Batch, LeftOut, clean, missing_cells
from tallymark.engine.limits import MOST_MODELS
from tallymark.engine.options import Options
from tallymark.engine.row_keys import cell, dense, described, differing, not_searched, numbered
from tallymark.engine.schema import Schema
from tallymark.inputs.column import Column
from tallymark.inputs.rows import MODEL, PREDICTIONS, QUERY, TRUTH, Key, Rows
from tallymark.kernels.compiling import Array
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Text

MOST_CELLS_PER_ROW = 20  # A table of models by ids that is emptier than this pairs nothing.
OF_ONE_ROW = ("row", "shown", "search")  # They need not be the same for every model.
RUNS_AVERAGED = Message(
    "The models have unequal numbers of runs, so each id's runs are averaged first.",
    "各模型的运行次数不同，因此先对每个 ID 的多次运行取平均。",
)


def side_by_side(batch: Batch, options: Options) -> Batch:
    schema, rows = batch.schema, batch.kept
    keys = [key for key in schema.titles if key[0] in ("id", "fold", "query")]
    for key in (MODEL, *keys):
        if (gaps := rows.columns[key].missing) is not None and gaps.any():
            raise InputError(
                "{title} is empty in {count:,} rows, which cannot be paired. "
                "Fill it in, or leave them out with {option.where}.",
                "{title} 有 {count:,} 行为空，这些行无法配对。请补全，或用 {option.where} 排除。",
                title=schema.titles[key],
                count=int(gaps.sum()),
            )
    if len(schema.having("value")) > 1:
        raise InputError(
            "With {option.model_column}, {option.value} names the one result to compare. Evaluate one at a time.",
            "使用 {option.model_column} 时，{option.value} 只能指定一项要比较的结果。请逐项评估。",
        )
    models, names = _models(rows, schema)
    pairs, count = numbered(rows, keys)
    if count * len(names) > MOST_CELLS_PER_ROW * len(rows):
        raise _nothing_in_common()
    runs = np.bincount(cells := models * count + pairs, minlength=len(names) * count).reshape(len(names), count)
    if runs.max() > 1:
        rows, schema, pairs = _with_runs_paired(rows, schema, keys, cells, runs)
        count = int(pairs.max()) + 1
    places = np.full((len(names), count), -1)
    places[models, pairs] = np.arange(len(rows))
    firsts = np.where(places < 0, len(rows), places).min(axis=0)
    order = firsts.argsort()  # Rows stay in the order in which they first come.
    places, firsts = places[:, order], firsts[order]
    _require_every_id(rows, keys, names, places, firsts, options)
    wide, wide_schema = _widened(rows, schema, names, places, firsts, options)
    cleaned = clean(wide, wide_schema, options, partial(described, wide, keys))
    pending = tuple((group, count // len(names)) for group, count in batch.left_out.without_truth)
    return cleaned._replace(left_out=LeftOut.merge([batch.left_out._replace(without_truth=pending), cleaned.left_out]))


def _models(rows: Rows, schema: Schema) -> tuple[Array, list[str]]:
    """Numbered in the order in which they first come."""
    codes, count = dense(rows[MODEL])
    if count > MOST_MODELS:
        raise InputError(
            "{title} names {count:,} models, over the limit of {most:,}. Check {option.model_column}.",
            "{title} 中有 {count:,} 个模型，超过 {most:,} 个的上限。请检查 {option.model_column}。",
            title=schema.titles[MODEL],
            count=count,
            most=MOST_MODELS,
        )
    firsts = np.empty(count, np.intp)
    firsts[codes[::-1]] = np.arange(len(codes))[::-1]
    return firsts.argsort().argsort().take(codes), [cell(rows.columns[MODEL], row) for row in np.sort(firsts)]


def _nothing_in_common() -> InputError:
    return InputError(
        "The models have hardly an id in common. Check {option.id}, and that all used the same {option.fold}.",
        "各模型几乎没有相同的 ID。请检查 {option.id}，并确认它们使用了相同的 {option.fold}。",
    )


def _with_runs_paired(
    rows: Rows, schema: Schema, keys: list[Key], cells: Array, runs: Array
) -> tuple[Rows, Schema, Array]:
    """The runs of one id will be one cluster, so any pairing within it gives the same. Also gives each row's pair."""
    if not schema.having("value"):
        row = int((runs.ravel() > 1)[cells].argmax())
        raise InputError(
            "{model} has several rows for {example}. "
            "Keep one, or name what tells them apart: {option.fold} for repeats, or a further {option.id} column.",
            "{model} 有多行的 ID 都是 {example}。"
            "请只保留一行，或指明区分它们的列：重复的交叉验证用 {option.fold}，也可再加一列 {option.id}。",
            model=cell(rows.columns[MODEL], row),
            example=described(rows, keys, row),
        )
    pairs, most = cells % runs.shape[1], runs.max(axis=0)
    others = [key for key in rows.columns if key[0] not in (*PREDICTIONS, MODEL[0], *OF_ONE_ROW) and key not in keys]
    if ((runs == most) | (runs == 0)).all():
        order, ends = np.lexsort([*(rows[key] for key in others), cells]), runs.ravel().cumsum()
        run = np.empty(len(cells), np.intp)
        run[order] = np.arange(len(cells)) - (ends - runs.ravel()).take(cells[order])
        return rows, schema, (most.cumsum() - most).take(pairs) + run
    one_of_cell = np.empty(runs.size, np.intp)
    one_of_cell[cells] = np.arange(len(cells))
    for key in others:
        if (differs := differing(rows.columns[key], np.arange(len(cells)), one_of_cell[cells])).any():
            raise InputError(
                "The models have unequal numbers of runs, which cannot be averaged, "
                "as {title} varies within {example}. "
                "Name the column that numbers the runs as a further {option.id}.",
                "各模型的运行次数不同，而 {title} 在 {example} 内取值不同，无法取平均。"
                "请把运行序号所在的列也加入 {option.id}。",
                title=schema.titles[key],
                example=described(rows, keys, int(differs.argmax())),
            )
    means = {}
    for key in (key for key in rows.columns if key[0] == "value"):
        gaps = missing_cells(column := rows.columns[key])
        values = column.values if gaps is None else np.where(gaps, np.nan, column.values)
        means[key] = Column(np.bincount(cells, values)[cells] / runs.ravel()[cells])
    return Rows(rows.columns | means), schema._replace(notes=(*schema.notes, RUNS_AVERAGED)), pairs


def _require_every_id(
    rows: Rows, keys: list[Key], names: list[str], places: Array, firsts: Array, options: Options
) -> None:
    if not (is_absent := places < 0).any():
        return
    ids = [key for key in keys if key[0] != "fold"]
    codes, count = numbered(rows, ids)
    has_every_id = all(len(np.unique(codes[own[own >= 0]])) == count for own in places)
    if is_absent.any(axis=0).all() or (has_every_id and is_absent.any(axis=1).all()):
        raise (
            _nothing_in_common()
            if not has_every_id
            else InputError(
                "The models put the same ids in different folds. "
                "Compare them on one split, or leave out {option.fold}.",
                "各模型把相同的 ID 分到了不同的折。请在同一种划分上比较，或去掉 {option.fold}。",
            )
        )
    if options.missing == "error":
        model, pair = np.argwhere(is_absent)[0]
        of_rankings = Message(
            "Give each model every item of a query, with its lowest score for those that it did not retrieve.",
            "请让每个模型都包含查询的全部结果；未召回的结果给最低分。",
        )
        otherwise = Message(
            "Add them, or pass {option.missing:drop} to leave them out for every model.",
            "请补全，或传入 {option.missing:drop}，对所有模型剔除这些行。",
        )
        raise InputError(
            "{model} lacks {count:,} of the {total:,} rows, such as {example}. {remedy}",
            "{model} 缺少 {total:,} 行中的 {count:,} 行，如 {example}。{remedy}",
            remedy=of_rankings if QUERY in keys else otherwise,
            model=names[model],
            count=int(is_absent[model].sum()),
            total=places.shape[1],
            example=described(rows, keys, firsts[pair]),
        )


def _widened(
    rows: Rows, schema: Schema, names: list[str], places: Array, firsts: Array, options: Options
) -> tuple[Rows, Schema]:
    """What a model lacks is missing, and so is a truth on which the models disagree."""
    columns: dict[Key, Column] = {}
    titles: dict[Key, Text] = {}
    origins: dict[Key, Key] = {}
    keys, filled = (
        [key for key in rows.columns if key[0] in ("id", "fold", "query")],
        np.where(places < 0, firsts, places),
    )
    for key, column in rows.columns.items():
        if key == MODEL or key[0] in PREDICTIONS:
            continue
        columns[key], titles[key], origins[key] = column.take(firsts), schema.titles[key], key
        if (
            key not in keys
            and key[0] not in OF_ONE_ROW[:2]
            and (differs := np.logical_or.reduce([differing(column, firsts, own) for own in filled])).any()
        ):
            if key[0] == "search":  # It describes an answer, and not the row.
                del columns[key], titles[key], origins[key]
                schema = schema._replace(notes=(*schema.notes, not_searched(key[1])))
                continue
            if key != TRUTH or options.missing == "error":
                raise _disagreement(titles[key], described(rows, keys, firsts[differs.argmax()]), key == TRUTH)
            columns[key] = _with_missing(columns[key], differs)
            titles[key] = Message("{title}, which differs between models", "各模型不一致的 {title}", title=titles[key])
    for name, own, is_absent in zip(names, filled, places < 0, strict=True):
        for role, part in (key for key in rows.columns if key[0] in PREDICTIONS):
            wide: Key = role, name if len(schema.models) == 1 else f"{name}: {part}"
            columns[wide], origins[wide] = _with_missing(rows.columns[role, part].take(own), is_absent), (role, part)
            titles[wide] = Message(
                "{title} of {model}", "{model} 的 {title}", title=schema.titles[role, part], model=name
            )
    return Rows(columns), schema._replace(
        titles=titles,
        widths={key: schema.widths[origin] for key, origin in origins.items() if origin in schema.widths},
        column_names={
            key: schema.column_names[origin] for key, origin in origins.items() if origin in schema.column_names
        },
        was_long=True,
    )


def _with_missing(column: Column, rows: Array) -> Column:
    if not rows.any():
        return column
    gaps = np.broadcast_to(rows.reshape(-1, *[1] * (column.values.ndim - 1)), column.values.shape)
    return column._replace(missing=gaps if column.missing is None else gaps | column.missing)


def _disagreement(title: Text, example: str, is_truth: bool) -> InputError:
    dropping = Message(
        ", or pass {option.missing:drop} to leave such rows out", "，或传入 {option.missing:drop} 剔除这些行"
    )
    return InputError(
        "{title} differs between the models for {example}. Check that the ids mean the same rows{dropping}.",
        "对于 {example}，各模型的 {title} 不一致。请确认 ID 指向相同的样本{dropping}。",
        title=title,
        example=example,
        dropping=dropping if is_truth else "",
    )
