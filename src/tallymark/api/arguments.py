"""Sort `evaluate`'s data arguments into columns by role, naming the models on the way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tallymark.analysis.wording import series
from tallymark.inputs.complaints import OptionError, listed
from tallymark.inputs.rows import AMOUNT, CLUSTER, PREDICTIONS, TRUTH, WEIGHT, Key, Role
from tallymark.messages import say
from tallymark.sources.columns import conventional, find_column

LONE_MODEL = "model"
NOUNS = {"truth": "the truth", "pred": "the predictions", "score": "the scores"}


class Arguments(NamedTuple):
    truth: Any = None
    pred: Any = None
    score: Any = None
    class_scores: Any = None
    weight: Any = None
    by: Any = None
    cluster: Any = None
    amount: Any = None


class Named(tuple[str, ...]):
    """Columns of `data`, by their exact names. Several make a table."""


Selection = dict[Key, Any]  # each is `Named`, or whatever array the user passed


def title_of(key: Key, source: Any) -> str:
    if isinstance(source, Named):
        return f"column {source[0]!r}" if len(source) == 1 else f"the table of {listed(source, 4)}"
    role, name = key
    return role if name in ("", LONE_MODEL) else f"{role} {name!r}"


def is_names(given: Any) -> bool:
    return isinstance(given, str) or (
        isinstance(given, list | tuple) and bool(given) and all(isinstance(name, str) for name in given)
    )


def column_names(source: Any) -> list[Any]:
    """Of a frame; nothing for anything else."""
    return list(getattr(source, "column_names", None) or getattr(source, "columns", ()))


def _source(given: Any, columns: Sequence[str] | None, role: str) -> Any:
    if columns is not None and is_names(given):
        return Named(find_column(name, columns, f"{role}=") for name in ([given] if isinstance(given, str) else given))
    if isinstance(given, str):
        raise OptionError(
            f"{role}={given!r} is a column name, but there is no data= to find it in. Pass data=, or an array."
        )
    return given


def _each(
    given: Any, columns: Sequence[str] | None, role: Role, together: bool, lone: str = LONE_MODEL
) -> dict[str, Any]:
    """By model or slice name. A list of names is one for each, unless they belong `together` as a table."""
    if given is None:
        return {}
    if isinstance(given, Mapping):
        each = {str(name): _source(source, columns, role) for name, source in given.items()}
        if len(each) < max(len(given), 1) or "" in each:
            raise ValueError(f"{role}= needs at least one entry, each with a name of its own.")
        return each
    source = _source(given, columns, role)
    if not isinstance(source, Named) or together:
        return {lone: source}
    if len(set(source)) < len(source):
        raise ValueError(f"{role}= names a column twice ({listed(source)}). Name each once.")
    return {name: Named([name]) for name in source}


def select(given: Arguments, columns: Sequence[str] | None) -> Selection:
    """`columns` is None without `data`."""
    if given.truth is None:
        raise OptionError("There is no truth. Pass it as the first argument, or pass data= with a column for it.")
    selection = {TRUTH: (truth := _source(given.truth, columns, "truth"))}
    is_table = isinstance(truth, Named) and len(truth) > 1
    roles: dict[Role, dict[str, Any]] = {
        "score": _each(given.score, columns, "score", is_table),
        "pred": _each(given.pred, columns, "pred", is_table),
        "class_scores": _each(given.class_scores, columns, "class_scores", True),
    }
    roles = {role: models for role, models in roles.items() if models}
    if not roles:
        raise OptionError("There are no predictions. Pass pred=, score= or class_scores=.")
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


def _paired(roles: dict[Role, dict[str, Any]], keyed: list[Role]) -> dict[Role, dict[str, Any]]:
    """Dicts pair up by key. Anything else pairs up in order, under the names of a dict or else of the scores."""
    if len(keyed) == len(roles):
        return {role: roles[role] for role in PREDICTIONS if role in roles}
    if len({len(models) for models in roles.values()}) > 1:
        counts = " but ".join(f"{role}= has {len(models)}" for role, models in roles.items())
        raise ValueError(f"Models pair up in order, and {counts}. Pass as many of each.")
    names = list(roles[keyed[0]] if keyed else next((m for m in roles.values() if LONE_MODEL not in m), [LONE_MODEL]))
    return {
        role: dict(zip(names, models.values(), strict=True)) if role not in keyed else models
        for role, models in roles.items()
    }


def find_conventional(role: Any, columns: Sequence[str], taken: Sequence[str] = ()) -> str | None:
    """The one column that conventionally has this role. Several are an error: position never decides."""
    matches = [column for column in conventional(role, columns) if column not in taken]
    if len(matches) > 1:
        raise ValueError(f"Several columns could be {NOUNS[role]}: {listed(matches)}. Choose with {role}=.")
    return matches[0] if matches else None


def no_column(role: str, columns: Sequence[str], where: str) -> ValueError:
    option = "truth=" if role == "truth" else "pred= or score="
    return ValueError(
        f"No column of {where} looks like {NOUNS[role]}. Name it with {option}. The columns are {listed(columns, 30)}."
    )


def names_in(given: Any) -> list[str]:
    if isinstance(given, Mapping):
        return [name for source in given.values() for name in names_in(source)]
    return [] if not is_names(given) else [given] if isinstance(given, str) else list(given)


def inferred(given: Arguments, columns: Sequence[str], where: str) -> tuple[Arguments, list[str]]:
    """Fill in the truth and predictions from conventional column names, and say which were found."""
    roles = [role for role in given._fields if role not in ("by", "cluster")]  # Any column can also group the rows.
    taken = [find_column(name, columns, f"{role}=") for role in roles for name in names_in(getattr(given, role))]
    found = {}
    if given.truth is None:
        if (truth := find_conventional("truth", columns, taken)) is None:
            raise no_column("truth", columns, where)
        found["truth"] = truth
    if given.pred is None and given.score is None and given.class_scores is None:
        predictions = {role: name for role in ("pred", "score") if (name := find_conventional(role, columns, taken))}
        if not predictions:
            raise no_column("pred", columns, where)
        found |= predictions
    return given._replace(**found), columns_note(found.items())


def columns_note(found: Any) -> list[str]:
    parts = [say(f"column.{role}", column=name) for role, name in dict.fromkeys(found)]
    return [say("assumed.columns", columns=series(parts, 6))] if parts else []
