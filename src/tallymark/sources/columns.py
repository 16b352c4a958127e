"""Finding columns by name, however the name was typed."""

from __future__ import annotations

import difflib
import fnmatch
import functools
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from tallymark.messages.errors import InputError, listed, quoted
from tallymark.messages.message import Message, Text
from tallymark.sources.wording import MOST_NAMES

Role = Literal["truth", "pred", "score"]

COLUMN = Message("column", "列")

_SPACING = re.compile(r"[\s_\u200b\ufeff]+|(?<=[^\W\d])[.-](?=[^\W\d])")

# Patterns over folded names. Bare `class` and `category` are left out: they are as often features or slices.
_TRUE = "(true|truth|actual|real|observed|gold|groundtruth|gt|expected|reference|target)"
_PREDICTED = "(pred|preds|predict|predicted|prediction|predictions)"
_OUTCOME = "(y|labels?|class|category|values?|target|outcome)"
_SCORE = "(scores?|prob|probs|proba|probas|probability|probabilities|confidence)"
_OUTCOME_ZH = "(标签|標籤|值|类别|類別|分类|结果)"
_CONVENTIONS: dict[Role, str] = {
    "truth": (
        f"{_TRUE}{_OUTCOME}|{_OUTCOME}{_TRUE}|y|ytest|true|truth|actuals?|observed|obs|gold|groundtruth|gt|labels?"
        f"|targets?|outcome|relevance|relevant|(真实|真實|实际|實際|正确|标注){_OUTCOME_ZH}?|标签|標籤|真值"
    ),
    "pred": f"{_PREDICTED}{_OUTCOME}?|{_OUTCOME}{_PREDICTED}|yhat|forecast|(模型)?(预测|預測){_OUTCOME_ZH}?",
    "score": (
        f"y?({_PREDICTED}|model|positive|pos)?{_SCORE}|confidencescore"
        "|(预测|預測|模型)?(概率|機率|分数|分數|得分|评分|置信度)"
    ),
}
_HINTS = (
    "true|truth|actual|gold|label|target|outcome|class|pred|prob|score|logit|oof|forecast|(^|[ _.])(y|p|pd|hat)($|[ "
    "_.\\d])"
    "|真实|实际|标签|是否|预测|概率|分数|评分"
)


@functools.lru_cache(maxsize=1 << 16)
def fold(name: str) -> str:
    """Reduce a name to what is left when case, spacing and Unicode composition are ignored."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", name)).casefold()


def find_name(name: str, names: Sequence[str], option: Text, noun: Message) -> str:
    """Find the column or sheet that the user means by `name`."""
    if name in names:
        return name
    by_fold = {fold(candidate): candidate for candidate in names}
    matches = list(dict.fromkeys(candidate for candidate in names if fold(candidate) == fold(name)))
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(
            "{argument} {name} could be any of the {noun}s {matches}. Spell it exactly.",
            "{argument} {name} 能匹配多个 {noun}：{matches}。请写出准确的名称。",
            argument=option,
            name=quoted(name),
            noun=noun,
            matches=listed(matches, MOST_NAMES),
        )
    close = difflib.get_close_matches(fold(name), by_fold, n=1)
    hint = Message(" Did you mean {name}?", "是不是指 {name}？", name=quoted(by_fold[close[0]])) if close else ""
    raise InputError(
        "{argument}: there is no {noun} {name}.{hint} The {noun}s are {names}.",
        "{argument}：没有名为 {name} 的 {noun}。{hint}现有的 {noun}：{names}。",
        argument=option,
        noun=noun,
        name=quoted(name),
        hint=hint,
        names=listed(likeliest_first(names), MOST_NAMES),
    )


def find_column(name: str, columns: Sequence[str], option: Text) -> str:
    """Find the exact match, else the one match ignoring case, spacing and Unicode composition."""
    return find_name(name, columns, option, COLUMN)


def is_pattern(name: str, columns: Collection[str]) -> bool:
    return ("*" in name or "?" in name) and name not in columns


def matching(pattern: str, columns: Iterable[str]) -> list[str]:
    """Those that `*` and `?` match, in the table's order: by case if any do."""
    columns, expression = list(columns), fnmatch.translate(pattern.replace("[", "[[]"))
    exact = [column for column in columns if re.match(expression, column)]
    return exact or [column for column in columns if re.match(expression, column, re.IGNORECASE)]


def likeliest_first(columns: Sequence[str]) -> list[str]:
    """Names that hint at a truth or a prediction; then the last few, as predictions tend to be appended."""
    hinting = [column for column in columns if re.search(_HINTS, column, re.IGNORECASE)]
    return list(dict.fromkeys([*hinting, *(columns[-5:] if len(columns) > MOST_NAMES else ()), *columns]))


def conventional(role: Role, columns: Iterable[str]) -> list[str]:
    """List the columns whose names conventionally mean `role`."""
    return [column for column in columns if re.fullmatch(_CONVENTIONS[role], fold(column).lstrip("."))]


def count_roles(columns: Sequence[str]) -> int:
    """Count the roles that have a conventionally named column."""
    return sum(bool(conventional(role, columns)) for role in _CONVENTIONS)
