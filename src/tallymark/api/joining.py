"""With `id=`, the first file holds the truth and each later file is a model named after it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tallymark import sources
from tallymark.engine.selection import (
    LONE_COLUMNS,
    Arguments,
    columns_note,
    find_conventional,
    inferred,
    names_in,
    no_column,
)
from tallymark.inputs.rows import PREDICTIONS
from tallymark.messages.errors import InputError, OptionError
from tallymark.messages.message import Message, Option, Text
from tallymark.sources.columns import find_column, fold

if TYPE_CHECKING:
    from tallymark.sources import Layout, Table

OnePlace = str | os.PathLike[str]
Location = OnePlace | Sequence[OnePlace]


def join_on_id(
    data: Location, open_table: Callable[[OnePlace], Table], on: str, given: Arguments, keep_unmatched: bool
) -> tuple[Table, Arguments, list[Text]]:
    """The joined table, the arguments in terms of its columns, and notes on what was inferred."""
    listing = [data] if isinstance(data, str | os.PathLike) else data
    locations = [file for item in listing for file in ([item] if os.path.isdir(item) else sources.expand(item))]
    tables = [open_table(location) for location in locations]
    if len(tables) == 1:  # Nothing to join, but ids must still be unique.
        given, notes = inferred(given, tables[0].columns, tables[0].name)
        names = [
            find_column(name, tables[0].columns, Option(role))
            for role in given._fields
            for name in names_in(getattr(given, role))
        ]
        return sources.join_tables(tables, on, [{name: name for name in names}], keep_unmatched=False), given, notes
    if any(isinstance(getattr(given, role), Mapping) for role in PREDICTIONS):
        raise OptionError(
            "With {option.id}, models are named after their files. Pass column names, not a dict.",
            "使用 {option.id} 时，模型以文件名命名。请传入列名，而不是字典。",
        )
    found = []
    if given.truth is None:
        if (truth := find_conventional("truth", tables[0].columns)) is None:
            raise no_column("truth", tables[0].columns, tables[0].name)
        given, found = given._replace(truth=truth), [("truth", truth)]
    shared = _shared_columns(tables, given)
    renames: list[dict[str, str]] = [dict(columns) for columns in shared]
    models: dict[str, dict[str, list[str]]] = {role: {} for role in PREDICTIONS}
    for at, (table, name) in enumerate(zip(tables, _model_names(locations), strict=True)):
        columns = _predictions(table, given, list(shared[at]), required=at > 0)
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
    table = sources.join_tables(tables, on, renames, keep_unmatched=keep_unmatched)
    for truth, copy, file in copies:
        _require_equal(table, find_column(truth, table.columns, Option("truth")), copy, file)
    return table, given._replace(**{role: each or None for role, each in models.items()}), columns_note(found)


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


def _require_equal(table: Table, truth: str, copy: str, file: Text) -> None:
    def compare(layout: Layout) -> None:
        for batch in table.batches(layout):
            first, second = batch.labels[truth], batch.labels[copy]
            if first.dtype.is_float() or second.dtype.is_float():  # Files round differently.
                differs = ~first.cast(float).is_close(second.cast(float), rel_tol=1e-5)
            else:
                differs = first != second
            if differs.any():
                raise InputError(
                    "{file} has another {truth!r} than the first file, at {place}. "
                    "Check that the ids mean the same rows, or remove that column.",
                    "{file} 的 {truth!r} 与第一个文件不一致，见 {place}。请确认 ID 指向相同的行，或删除该列。",
                    file=file,
                    truth=truth,
                    place=batch.locate(differs.arg_true()[0]),
                )

    sources.with_settled_layout(compare, table.layout(sources.Wanted(labels=(truth, copy))))


def _option_in(role: str, table: Table) -> Message:
    return Message("{role} in {file}", "{file} 中的 {role}", role=Option(role), file=table.name)


def _has(table: Table, name: str) -> bool:
    return fold(name) in map(fold, table.columns)


def _shared_columns(tables: list[Table], given: Arguments) -> list[dict[str, str]]:
    """The truth comes from the first file; weights, slices and the like from the first that has them."""
    shared: list[dict[str, str]] = [{} for _ in tables]
    for role in ("truth", "weight", "by", "cluster", "amount"):
        for name in names_in(getattr(given, role)):
            at = 0 if role == "truth" else next((at for at, table in enumerate(tables) if _has(table, name)), 0)
            column = find_column(name, tables[at].columns, _option_in(role, tables[at]))
            shared[at][column] = column
    return shared


def _predictions(table: Table, given: Arguments, taken: list[str], required: bool) -> dict[str, list[str]]:
    """A file's prediction columns by role. The first file is a model too if it has them."""
    named: dict[str, list[str]] = {role: names for role in PREDICTIONS if (names := names_in(getattr(given, role)))}
    if not named:
        found: dict[str, list[str]] = {
            role: [name] for role in LONE_COLUMNS if (name := find_conventional(role, table.columns, taken))
        }
        if required and not found:
            raise no_column("pred", table.columns, table.name)
        return found
    wanted = [name for names in named.values() for name in names]
    if not required and not all(_has(table, name) and fold(name) not in map(fold, taken) for name in wanted):
        return {}
    return {
        role: [find_column(name, table.columns, _option_in(role, table)) for name in names]
        for role, names in named.items()
    }


def _model_names(locations: Sequence[OnePlace]) -> list[str]:
    """File names without their suffix, or with as much of the path as it takes to tell them apart."""
    paths = [Path("stdin" if location == "-" else os.path.abspath(location)) for location in locations]
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    for names in (
        stems,
        [path.name for path in paths],
        [f"{path.parent.name}/{stem}" for path, stem in zip(paths, stems, strict=True)],
    ):
        if len(set(names)) == len(names):
            return names
    return [os.fspath(location) for location in locations]
