"""With `id=`, the first file holds the truth and each later file is a model named after it."""

from __future__ import annotations

import contextlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tallymark import sources
from tallymark.engine.conventions import (
    GLANCED_ROWS,
    HEAD_ROWS,
    LONE_COLUMNS,
    Outline,
    class_columns,
    columns_note,
    find_conventional,
    no_columns,
)
from tallymark.engine.drivers.memory import PIECE_ROWS
from tallymark.engine.further_columns import with_further_columns
from tallymark.engine.options import Options
from tallymark.engine.patterns import conditions_in, reference_in, with_patterns_matched
from tallymark.engine.selection import OF_COLUMNS, Arguments, names_in, slicing_of
from tallymark.engine.training_rows import with_reference
from tallymark.inputs.column import Column
from tallymark.inputs.containers import read_column
from tallymark.inputs.rows import PREDICTIONS
from tallymark.messages.errors import InputError, OptionError
from tallymark.messages.message import Message, Option, Text
from tallymark.sources.columns import find_column, fold

if TYPE_CHECKING:
    from tallymark.sources import Layout, Table

OnePlace = str | os.PathLike[str]
Location = OnePlace | Sequence[OnePlace]


def outline_of(table: Table) -> Outline:
    def head(columns: Sequence[str]) -> list[list[object]]:
        if (frame := table.head(columns, HEAD_ROWS)) is None:
            raise table.without_rows()
        return [frame.get_column(column).head(HEAD_ROWS).to_list() for column in columns]

    def pieces(columns: Sequence[str]) -> Iterator[list[Column]]:
        for chunk in (chunk for part in table.parts for chunk in part.chunks(columns, rows=PIECE_ROWS)):
            yield [read_column(chunk.frame.get_column(column), column) for column in columns]

    def first_rows(columns: Sequence[str]) -> dict[str, list[object]]:
        own = Counter(table.parts[0].reader.columns)
        readable = [
            name for name in columns if name and name[0] != "^" and own[table.parts[0].own_names.get(name, "")] < 2
        ]
        with contextlib.suppress(InputError):  # Columns that are not in use may hold anything.
            if readable and (frame := table.head(readable, GLANCED_ROWS)) is not None:
                return frame.head(GLANCED_ROWS).to_dict(as_series=False)
        return {}

    return Outline(table.name, table.columns, head, pieces, first_rows, len(table.paths) > 1, table.path_columns)


def places_to_join(data: Location) -> list[OnePlace]:
    """A folder is one table, and each file of a glob is one."""
    listing = [data] if isinstance(data, str | os.PathLike) else data
    return [file for item in listing for file in ([item] if os.path.isdir(item) else sources.expand(item))]


def join_on_id(
    locations: list[OnePlace], open_table: Callable[[OnePlace], Table], given: Arguments, options: Options
) -> tuple[Table, Arguments, list[Text]]:
    """The joined table, the arguments in terms of its columns, and notes on what was inferred."""
    tables = [open_table(location) for location in locations]
    on = [name for role in ("query", "id") for name in names_in(getattr(given, role))]
    on += [name for name in names_in(given.fold) if all(_has(table, name) for table in tables)]
    if not names_in(given.id):
        raise OptionError("With files, {option.id} must name a column.", "读取文件时，{option.id} 必须是列名。")
    given = given._replace(shown=given.query or given.id) if options.numbers_rows else given
    if given.fold is None and len(names_in(given.id)) == 1:
        given = given._replace(id=None)  # The join makes sure that none comes twice.
    if any(isinstance(getattr(given, role), Mapping) for role in PREDICTIONS):
        raise OptionError(
            "With {option.id}, models are named after their files. Pass column names, not a dict.",
            "使用 {option.id} 时，模型以文件名命名。请传入列名，而不是字典。",
        )
    found: list[tuple[str, Text]] = []
    given = with_patterns_matched(given, tables[0].columns, [role for role in OF_COLUMNS if role not in PREDICTIONS])
    if given.truth is None and given.value is None:
        if (truth := find_conventional("truth", tables[0].columns)) is None:
            raise no_columns(["truth"], tables[0].columns, outline_of(tables[0]))
        given, found = given._replace(truth=truth), [("truth", truth)]
    notes: list[Text] = []
    for table in tables:
        given, notes = with_reference(given, outline_of(table), notes)
    if given.find_slices is True:  # The first file describes the rows.
        searched, notes = with_further_columns(given._replace(id=on), outline_of(tables[0]), options, notes)
        given = given._replace(find_slices=searched.find_slices)
    shared = _shared_columns(tables, given)
    renames: list[dict[str, str]] = [dict(columns) for columns in shared]
    models: dict[str, dict[str, list[str]]] = {role: {} for role in PREDICTIONS}
    for at, (table, name) in enumerate(zip(tables, _model_names(locations), strict=True)):
        columns = _predictions(
            table, tables[0], options, given, [*shared[at], *on], required=at > 0 or given.value is not None
        )
        if not any(getattr(given, role) for role in PREDICTIONS):
            found += [(role, names[0]) for role, names in columns.items()]
        together = len(names_in(given.truth)) > 1
        for role, names in columns.items():
            # Class scores are matched to classes by how their names end.
            joined = [renames[at].setdefault(column, f"{name}: {column}") for column in names]
            if role == "class_scores" or together or len(names) == 1:
                models[role][name] = joined
            else:
                labels = columns.get("score") or names
                models[role] |= {f"{name}: {label}": [column] for label, column in zip(labels, joined, strict=False)}
    copies = _copies_of_truth(tables, renames, names_in(given.truth))
    given = given._replace(**{role: each or None for role, each in models.items()})
    joined_names = [name for own in renames for name in own.values()]
    labels = [find_column(name, joined_names, Option("truth")) for name in names_in(given.truth)] + names_in(given.pred)
    table = sources.join_tables(
        tables, on, renames, keep_unmatched=options.missing == "drop", label_sets=labels if options.tags else ()
    )
    for truth, copy, file in copies:
        _require_equal(table, find_column(truth, table.columns, Option("truth")), copy, file)
    for own, later in zip(renames[1:], tables[1:], strict=True):
        for truth in names_in(given.truth)[:1]:
            namesakes = [name for column, name in own.items() if fold(column) == fold(truth)]
            for name in set(namesakes).intersection(names_in(given.pred) + names_in(given.score)):
                _require_other_than_truth(table, find_column(truth, table.columns, Option("truth")), name, later.name)
    return table, given, columns_note(found) + notes


def _copies_of_truth(
    tables: list[Table], renames: list[dict[str, str]], truths: list[str]
) -> list[tuple[str, str, Text]]:
    """Join later files' own truth columns too. Gives each one's original, its name in the join, and its file."""
    copies = []
    for table, own in zip(tables[1:], renames[1:], strict=True):
        for truth in truths:
            if _has(table, truth) and (column := find_column(truth, table.columns, Option("truth"))) not in own:
                own[column] = f"{table.name}: {column}"
                copies.append((truth, own[column], table.name))
    return copies


def _first_difference(table: Table, truth: str, other: str) -> Text | None:
    def compare(layout: Layout) -> Text | None:
        for batch in table.batches(layout):
            first, second = batch.labels[truth], batch.labels[other]
            if first.dtype.is_float() or second.dtype.is_float():  # Files round differently.
                differs = ~first.cast(float, strict=False).is_close(second.cast(float, strict=False), rel_tol=1e-5)
                differs = differs.fill_null(first.is_not_null() & second.is_not_null())
            else:
                differs = first != second
            if differs.any():
                return batch.locate(differs.arg_true()[0])
        return None

    return sources.with_settled_layout(compare, table.layout(sources.Wanted(labels=(truth, other))))[0]


def _require_equal(table: Table, truth: str, copy: str, file: Text) -> None:
    if place := _first_difference(table, truth, copy):
        raise InputError(
            "{file} has another {truth!r} than the first file, at {place}. "
            "Check that the ids mean the same rows, or remove that column.",
            "{file} 的 {truth!r} 与第一个文件不一致，见 {place}。请确认 ID 指向相同的行，或删除该列。",
            file=file,
            truth=truth,
            place=place,
        )


def _require_other_than_truth(table: Table, truth: str, namesake: str, file: Text) -> None:
    if _first_difference(table, truth, namesake) is None:
        raise InputError(
            "Column {truth!r} of {file} is a copy of the truth. "
            "Name its predictions with {option.pred} or {option.score}.",
            "{file} 的 {truth!r} 列只是真实值的副本。请用 {option.pred} 或 {option.score} 指定其中的预测值。",
            truth=truth,
            file=file,
        )


def _option_in(role: str, table: Table) -> Message:
    return Message("{role} in {file}", "{file} 中的 {role}", role=Option(role), file=table.name)


def _has(table: Table, name: str) -> bool:
    return fold(name) in map(fold, table.columns)


def _shared_columns(tables: list[Table], given: Arguments) -> list[dict[str, str]]:
    """The truth comes from the first file; weights, slices and the like from the first that has them."""
    shared: list[dict[str, str]] = [{} for _ in tables]
    named: dict[str, list[str]] = {
        role: names_in(getattr(given, role)) for role in OF_COLUMNS if role not in PREDICTIONS
    }
    every_column = list(dict.fromkeys(column for table in tables for column in table.columns))
    named["where"] = [condition.column for condition in conditions_in(given.where, every_column)]
    slicings = {name: slicing_of(name, every_column) for name in named["by"]}
    named["by"] = [
        each for name, own in slicings.items() for each in ([cut.column for cut in own.cuts] if own else [name])
    ]
    named["shown"] = names_in(given.shown)
    named["reference"] = [condition.column for condition in reference_in(given.reference, every_column)]
    for role, names in named.items():
        for name in names:
            at = 0 if role == "truth" else next((at for at, table in enumerate(tables) if _has(table, name)), 0)
            column = find_column(name, tables[at].columns, _option_in(role, tables[at]))
            shared[at][column] = column
    return shared


def _predictions(
    table: Table, first: Table, options: Options, given: Arguments, taken: list[str], required: bool
) -> dict[str, list[str]]:
    """A file's prediction columns by role. The first file is a model too if it has them."""
    folded = set(map(fold, taken))
    free = [column for column in table.columns if fold(column) not in folded and column not in table.path_columns]
    truths = set(map(fold, names_in(given.truth)))
    others = [column for column in free if fold(column) not in truths]
    if all(getattr(given, role) is None for role in PREDICTIONS):
        found: dict[str, list[str]] = {role: [name] for role in LONE_COLUMNS if (name := find_conventional(role, free))}
        if required and not found and list(map(fold, free)) == list(map(fold, names_in(given.truth))):
            return {"pred": free}  # A submission names its one column after the truth.
        if (
            not found
            and len(tables := class_columns(given, outline_of(first), others, outline_of(table), options)) == 1
        ):
            return {"class_scores": next(iter(tables.values()))}
        if required and not found:
            raise no_columns(["pred"], free, outline_of(table))
        return found
    try:
        given = with_patterns_matched(given._replace(truth=()), others or free, PREDICTIONS)
        return {
            role: [find_column(name, table.columns if required else free, _option_in(role, table)) for name in names]
            for role in PREDICTIONS
            if (names := names_in(getattr(given, role)))
        }
    except InputError:
        if required:
            raise
        return {}


def _model_names(locations: Sequence[OnePlace]) -> list[str]:
    """File names without their suffix, or with as much of the path as it takes to tell them apart."""
    paths = [Path("stdin" if location == "-" else os.path.abspath(location)) for location in locations]
    stems = [Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name)).stem for path in paths]
    for names in (
        stems,
        [path.name for path in paths],
        [f"{path.parent.name}/{stem}" for path, stem in zip(paths, stems, strict=True)],
    ):
        if len(set(names)) == len(names):
            return names
    return [os.fspath(location) for location in locations]
