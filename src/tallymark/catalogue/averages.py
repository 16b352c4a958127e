"""Macro, weighted and micro averages of a metric of one class."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from tallymark.catalogue import reasons
from tallymark.catalogue.of_labels import ACCURACY, F1, JACCARD, PRECISION, RECALL
from tallymark.catalogue.record import UNIT, CountMetric
from tallymark.formulas import rates as f
from tallymark.tallies.counts import Counts

# For each: the formula, and patterns of the title and the meaning in both languages.
AVERAGES: dict[str, tuple[Callable[[f.Formula, Counts], f.Ratio], tuple[str, str], tuple[str, str]]] = {
    "macro": (
        f.macro,
        ("Macro {}", "宏平均{}"),
        ("The mean {} of the classes, however rare each is.", "各类别{}的平均值，大小类别同等重要。"),
    ),
    "weighted": (
        f.weighted,
        ("Weighted {}", "加权{}"),
        ("The mean {} of the classes, weighted by their size.", "按类别大小加权的{}平均值。"),
    ),
    "micro": (
        f.micro,
        ("Micro {}", "微平均{}"),
        ("{} of the counts pooled over all classes.", "汇总所有类别的计数后得到的{}。"),
    ),
}
MACRO_MEANINGS = {
    PRECISION: (
        "The mean precision of the classes; one that is never predicted counts as 0.",
        "各类别精确率的平均值；从未被预测的类别记为 0。",
    ),
    RECALL: ("The mean recall of the classes.", "各类别召回率的平均值。"),
}


def can_be_averaged(metric: CountMetric) -> bool:
    return metric in (PRECISION, RECALL, JACCARD) or metric.function in ("f1_score", "fbeta_score")


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def averaged(average: str, rate: CountMetric) -> CountMetric:
    combine, titles, meanings = AVERAGES[average]
    english, chinese = rate.title
    names = (
        english.lower() if rate in (PRECISION, RECALL) else english,
        f" {chinese} " if chinese.isascii() else chinese,
    )
    title, meaning = (
        [_capitalised(text.format(name)).strip().replace(" 。", "。") for text, name in zip(texts, names, strict=True)]
        for texts in (titles, meanings)
    )
    is_accuracy = (average == "micro" and rate != JACCARD) or (average == "weighted" and rate == RECALL)
    return CountMetric(
        f"{average}_{rate.name}",
        rate.function,
        "higher",
        UNIT,
        (title[0], title[1]),
        MACRO_MEANINGS[rate] if average == "macro" and rate in MACRO_MEANINGS else (meaning[0], meaning[1]),
        formula=partial(combine, rate.formula),
        per_class=rate.formula if average == "macro" else None,
        same_as=ACCURACY if is_accuracy else None,
        if_balanced=ACCURACY if average == "macro" and rate == RECALL else None,
        arguments={**rate.arguments, "average": average},
        undefined=reasons.NO_POSITIVES,
    )


MACRO_F1 = averaged("macro", F1)
