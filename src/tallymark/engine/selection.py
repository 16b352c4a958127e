"""Sort `evaluate`'s data arguments into columns by role, naming the models on the way."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from tallymark.evidence.columns import refuse_truth_as_prediction
from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.column_names import column_names
from tallymark.inputs.rows import AMOUNT, CLUSTER, COUNT, MODEL, PREDICTIONS, QUERY, TRUTH, WEIGHT, Key, Role
from tallymark.inputs.slicings import Slicing, slicing_in
from tallymark.messages.errors import InputError, OptionError, listed
from tallymark.messages.message import LONE_MODEL, Message, Option, Text, joined
from tallymark.sources.columns import find_column, fold

Given: TypeAlias = ArrayLike  # or a column's name, a list of names, or a dict of any of these by model
# The arguments that name columns, and those of them whose columns have no other role.
EXCLUSIVE = ("truth", *PREDICTIONS, "weight", "amount", "count")
OF_COLUMNS = (*EXCLUSIVE, "by", "cluster", "id", "model_column", "fold", "query", "find_slices")
POOLED = "none"  # as a model column, or as the reference


class Arguments(NamedTuple):
    truth: Given = None
    pred: Given = None
    score: Given = None
    class_scores: Given = None
    weight: Given = None
    by: Given = None
    cluster: Given = None
    amount: Given = None
    count: Given = None
    where: Given = None
    value: Given = None
    id: Given = None
    model_column: Given = None
    fold: Given = None
    query: Given = None
    reference: Given = None
    find_slices: Given = None
    shown: Given = None  # not an argument: the columns that name a row among the worst


class Named(tuple[str, ...]):
    """Columns of `data`, by their exact names. Several make a table."""


Selection = dict[Key, Given]  # each is `Named`, or whatever array the user passed


def title_of(key: Key, source: Given) -> Text:
    if isinstance(source, Named) and len(source) == 1:
        return Message("column {name!r}", "列 {name!r}", name=source[0])
    if isinstance(source, Named):
        return Message("the table of {names}", "由 {names} 组成的表", names=listed(source, 4))
    role, name = key
    return role if name in ("", LONE_MODEL) else f"{role} {name!r}"


def without_noun(title: Text) -> Text:
    """That of a single column, without the word "column"."""
    return repr(title.values["name"]) if isinstance(title, Message) and "name" in title.values else title


def is_names(given: Given) -> bool:
    return isinstance(given, str) or (
        isinstance(given, list | tuple) and bool(given) and all(isinstance(name, str) for name in given)
    )


def _source(given: Given, columns: Sequence[str] | None, role: str) -> Given:
    if columns is not None and is_names(given):
        exact = set(columns)
        return Named(name if name in exact else find_column(name, columns, Option(role)) for name in names_in(given))
    if isinstance(given, str):
        raise OptionError(
            "{given} is a column name, but there is no data= to find it in. Pass data=, or an array.",
            "{given} 是列名，但没有可供查找的 data=。请传入 data=，或直接传入数组。",
            given=Option(role, given),
        )
    return given


def _each(
    given: Given, columns: Sequence[str] | None, role: Role, together: bool, lone: str = LONE_MODEL
) -> dict[str, Given]:
    """By model or slice name. A list of names is one for each, unless they belong `together` as a table."""
    if given is None:
        return {}
    if isinstance(given, Mapping):
        each = {str(name): _source(source, columns, role) for name, source in given.items()}
        if len(each) < max(len(given), 1) or "" in each:
            raise InputError(
                "{role} needs at least one entry, each with a name of its own.",
                "{role} 至少需要一项，且每项的名称各不相同。",
                role=Option(role),
            )
        return each
    source = _source(given, columns, role)
    if not isinstance(source, Named) or together:
        return {lone: source}
    if len(set(source)) < len(source):
        raise InputError(
            "{role} names a column twice ({names}). Name each once.",
            "{role} 中有重复的列（{names}）。每列只需指定一次。",
            role=Option(role),
            names=listed(source),
        )
    return {name: Named([name]) for name in source}


def select(given: Arguments, columns: Sequence[str] | None, needs_truth: bool = True) -> Selection:
    """`columns` is None without `data`."""
    if given.value is not None:
        return _with_other_columns(_values(given, columns), given, columns)
    if given.truth is None and needs_truth:
        raise OptionError(
            "There is no truth. Pass it as the first argument, or pass data= with a column for it.",
            "缺少真实值。请作为第一个参数传入，或传入含有该列的 data=。",
        )
    truth = _source(given.truth, columns, "truth")
    selection = {} if truth is None else {TRUTH: truth}
    is_table = isinstance(truth, Named) and len(truth) > 1
    roles: dict[Role, dict[str, Given]] = {
        "score": _each(given.score, columns, "score", is_table),
        "pred": _each(given.pred, columns, "pred", is_table),
        "class_scores": _each(given.class_scores, columns, "class_scores", True),
    }
    roles = {role: models for role, models in roles.items() if models}
    if not roles:
        raise OptionError(
            "There are no predictions. Pass {option.pred}, {option.score} or {option.class_scores}.",
            "缺少预测值。请传入 {option.pred}、{option.score} 或 {option.class_scores}。",
        )
    if len(roles) > 1:
        roles = _paired(roles, [role for role in roles if isinstance(getattr(given, role), Mapping)])
    for model in {model: None for models in roles.values() for model in models}:
        selection.update({(role, model): models[model] for role, models in roles.items() if model in models})
    refuse_truth_as_prediction({key: names for key, names in selection.items() if isinstance(names, Named)})
    return _with_other_columns(selection, given, columns)


def _values(given: Arguments, columns: Sequence[str] | None) -> Selection:
    for role in ("truth", "pred", "score", "class_scores", "query"):
        if getattr(given, role) is not None:
            raise OptionError(
                "{option.value} holds results that are already scored, so it does not go with {role}. Leave one out.",
                "{option.value} 是已经评好分的结果，不能与 {role} 同时使用。请去掉其中之一。",
                role=Option(role),
            )
    return {("value", name): source for name, source in _each(_by_column(given.value), columns, "value", False).items()}


def _by_column(given: Given) -> Given:
    return {name: given[name] for name in names} if (names := column_names(given)) else given


def _with_other_columns(selection: Selection, given: Arguments, columns: Sequence[str] | None) -> Selection:
    for key in (WEIGHT, COUNT, AMOUNT, CLUSTER, MODEL, QUERY):
        source = getattr(given, key[0])
        if source is not None and not (key == MODEL and isinstance(source, str) and source == POOLED):
            selection[key] = _source(source, columns, key[0])
    selection |= _of_slices(given.by, columns)[0]
    several: dict[Role, Given] = {"id": given.id, "fold": given.fold, "search": given.find_slices, "shown": given.shown}
    for role, source in ((role, _by_column(source)) for role, source in several.items()):
        if source is not None and not (isinstance(source, list | tuple) and not source):
            lone = str(getattr(source, "name", None) or role)
            selection.update({(role, name): each for name, each in _each(source, columns, role, False, lone).items()})
    if MODEL in selection and given.id is None:
        raise OptionError(
            "{option.model_column} needs {option.id}, the column that pairs the models' rows. "
            "Rows are never paired by their order.",
            "{option.model_column} 需要同时传入 {option.id}，即用于配对各模型样本的列。样本不会按顺序配对。",
        )
    return selection


def _of_slices(by: Given, columns: Sequence[str] | None) -> tuple[Selection, list[Slicing]]:
    """The key of a dict can say how to cut its array, as a name does."""
    if (by := _by_column(by)) is None or (isinstance(by, list | tuple) and not by):
        return {}, []
    is_named = columns is not None and is_names(by)
    sources = (
        {name: name for name in names_in(by)}
        if is_named
        else _each(by, columns, "by", False, str(getattr(by, "name", None) or "slice"))
    )
    selection: Selection = {}
    slicings: dict[str, Slicing] = {}
    for text, source in sources.items():
        slicing = slicing_of(text, columns or ()) if is_named else _slicing_of_key(text)
        if slicing is None:
            named = _source(source, columns, "by") if is_named else source
            selection["by", named[0] if is_named else text] = named
            continue
        is_taken = slicing.name in slicings or slicing.name in sources
        slicings[text if is_taken else slicing.name] = slicing
        selection |= {("cut", cut.column): Named([cut.column]) if is_named else source for cut in slicing.cuts}
    return selection, [each._replace(name=name) for name, each in slicings.items()]


def slicing_of(text: str, columns: Sequence[str]) -> Slicing | None:
    known = set(map(fold, columns)) if "*" in text or ":" in text or "：" in text else set()
    if (slicing := slicing_in(text, lambda name: fold(name) in known) if known else None) is None:
        return None
    cuts = tuple(cut._replace(column=find_column(cut.column, columns, Option("by"))) for cut in slicing.cuts)
    return Slicing("*".join(cut.column for cut in cuts), cuts)


def _slicing_of_key(text: str) -> Slicing | None:
    with contextlib.suppress(InputError):  # Any other colon is part of the name.
        return (
            slicing_in(text, lambda name: name == text.rpartition(":")[0]) if ":" in text and "*" not in text else None
        )
    return None


def slicings_in(by: Given, columns: Sequence[str] | None) -> tuple[Slicing, ...]:
    return tuple(_of_slices(by, columns)[1])


def _paired(roles: dict[Role, dict[str, Given]], keyed: list[Role]) -> dict[Role, dict[str, Given]]:
    """Dicts pair up by key. Anything else pairs up in order, under the names of a dict or else of the scores."""
    if len(keyed) == len(roles):
        return {role: roles[role] for role in PREDICTIONS if role in roles}
    if len({len(models) for models in roles.values()}) > 1:
        counts = [
            Message("{role} has {count}", "{role} 有 {count} 个", role=Option(role), count=len(models))
            for role, models in roles.items()
        ]
        raise InputError(
            "Models pair up in order, and {counts}. Pass as many of each.",
            "模型按顺序配对，但 {counts}。请让两者数量相同。",
            counts=joined(counts, " but ", "，而 "),
        )
    names = list(roles[keyed[0]] if keyed else next((m for m in roles.values() if LONE_MODEL not in m), [LONE_MODEL]))
    return {
        role: dict(zip(names, models.values(), strict=True)) if role not in keyed else models
        for role, models in roles.items()
    }


def names_in(given: Given) -> list[str]:
    if isinstance(given, Mapping):
        return [name for source in given.values() for name in names_in(source)]
    return [] if not is_names(given) else [given] if isinstance(given, str) else list(given)
