"""Sort `evaluate`'s data arguments into columns by role, naming the models on the way."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from tallymark.inputs.aliases import ArrayLike
from tallymark.inputs.rows import AMOUNT, CLUSTER, PREDICTIONS, TRUTH, WEIGHT, Key, Role
from tallymark.messages.errors import InputError, OptionError, listed
from tallymark.messages.message import Message, Option, Text, joined, series
from tallymark.sources.columns import conventional, find_column

LONE_MODEL = "model"
NOUNS = {
    "truth": Message("the truth", "真实值"),
    "pred": Message("the predictions", "预测值"),
    "score": Message("the scores", "分数"),
}
FOUND_AS = {
    "truth": ("truth {column}", "真实值 {column}"),
    "pred": ("prediction {column}", "预测值 {column}"),
    "score": ("score {column}", "分数 {column}"),
}

Given: TypeAlias = ArrayLike  # or a column's name, a list of names, or a dict of any of these by model
Conventional = Literal["truth", "pred", "score"]
LONE_COLUMNS: tuple[Conventional, ...] = ("pred", "score")


class Arguments(NamedTuple):
    truth: Given = None
    pred: Given = None
    score: Given = None
    class_scores: Given = None
    weight: Given = None
    by: Given = None
    cluster: Given = None
    amount: Given = None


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


def column_names(source: Given) -> list[Hashable]:
    """Of a frame; nothing for anything else."""
    return list(getattr(source, "column_names", None) or getattr(source, "columns", ()))


def _source(given: Given, columns: Sequence[str] | None, role: str) -> Given:
    if columns is not None and is_names(given):
        return Named(
            find_column(name, columns, Option(role)) for name in ([given] if isinstance(given, str) else given)
        )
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


def select(given: Arguments, columns: Sequence[str] | None) -> Selection:
    """`columns` is None without `data`."""
    if given.truth is None:
        raise OptionError(
            "There is no truth. Pass it as the first argument, or pass data= with a column for it.",
            "缺少真实值。请作为第一个参数传入，或传入含有该列的 data=。",
        )
    selection = {TRUTH: (truth := _source(given.truth, columns, "truth"))}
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
    for key, source in ((WEIGHT, given.weight), (AMOUNT, given.amount), (CLUSTER, given.cluster)):
        if source is not None:
            selection[key] = _source(source, columns, key[0])
    if given.by is not None:
        by = {name: given.by[name] for name in names} if (names := column_names(given.by)) else given.by
        lone = str(getattr(by, "name", None) or "slice")
        slices = {} if isinstance(by, list | tuple) and not by else _each(by, columns, "by", False, lone)
        selection.update({("by", name): source for name, source in slices.items()})
    return selection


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


def find_conventional(role: Conventional, columns: Sequence[str], taken: Sequence[str] = ()) -> str | None:
    """The one column that conventionally has this role. Several are an error: position never decides."""
    matches = [column for column in conventional(role, columns) if column not in taken]
    if len(matches) > 1:
        raise InputError(
            "Several columns could be {noun}: {matches}. Choose with {role}.",
            "有多列都可能是{noun}：{matches}。请用 {role} 指定。",
            noun=NOUNS[role],
            matches=listed(matches),
            role=Option(role),
        )
    return matches[0] if matches else None


def no_column(role: Conventional, columns: Sequence[str], where: Text) -> InputError:
    options = joined(map(Option, [role] if role == "truth" else LONE_COLUMNS), " or ", " 或 ")
    return InputError(
        "No column of {where} looks like {noun}. Name it with {options}. The columns are {columns}.",
        "{where} 中没有看起来像{noun}的列。请用 {options} 指定。现有的列为 {columns}。",
        where=where,
        noun=NOUNS[role],
        options=options,
        columns=listed(columns, 30),
    )


def names_in(given: Given) -> list[str]:
    if isinstance(given, Mapping):
        return [name for source in given.values() for name in names_in(source)]
    return [] if not is_names(given) else [given] if isinstance(given, str) else list(given)


def inferred(given: Arguments, columns: Sequence[str], where: Text) -> tuple[Arguments, list[Text]]:
    """Fill in the truth and predictions from conventional column names, and say which were found."""
    roles = [role for role in given._fields if role not in ("by", "cluster")]  # Any column can also group the rows.
    taken = [find_column(name, columns, Option(role)) for role in roles for name in names_in(getattr(given, role))]
    found: dict[str, str] = {}
    if given.truth is None:
        if (truth := find_conventional("truth", columns, taken)) is None:
            raise no_column("truth", columns, where)
        found["truth"] = truth
    if given.pred is None and given.score is None and given.class_scores is None:
        predictions = {role: name for role in LONE_COLUMNS if (name := find_conventional(role, columns, taken))}
        if not predictions:
            raise no_column("pred", columns, where)
        found.update(predictions.items())
    return given._replace(**found), columns_note(found.items())


def columns_note(found: Iterable[tuple[str, str]]) -> list[Text]:
    """`found` has the role and name of each column that was taken by its name."""
    parts = [Message(*FOUND_AS[role], column=name) for role, name in dict.fromkeys(found)]
    return [Message("Columns: {columns}.", "使用的列：{columns}。", columns=series(parts, 6))] if parts else []
