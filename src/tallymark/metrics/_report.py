"""The per-class text report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from tallymark.messages.errors import ArgumentError, listed, warn
from tallymark.metrics import _options as options
from tallymark.metrics._pairs import Pair, read_pair
from tallymark.metrics._rates import precision_recall_fscore_support

if TYPE_CHECKING:
    from tallymark.inputs.aliases import ArrayLike
    from tallymark.metrics._keywords import ReportKeywords
    from tallymark.metrics._options import Average, ZeroDivision

COLUMNS = ("precision", "recall", "f1-score", "support")
Line = tuple[str, float, float, float, float]  # a name and a value for each column


@overload
def classification_report(
    y_true: ArrayLike, y_pred: ArrayLike, *, output_dict: Literal[False] = ..., **rest: Unpack[ReportKeywords]
) -> str: ...
@overload
def classification_report(
    y_true: ArrayLike, y_pred: ArrayLike, *, output_dict: Literal[True], **rest: Unpack[ReportKeywords]
) -> dict[str, Any]: ...
@overload
def classification_report(
    y_true: ArrayLike, y_pred: ArrayLike, *, output_dict: bool, **rest: Unpack[ReportKeywords]
) -> str | dict[str, Any]: ...
def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    target_names: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> str | dict[str, Any]:
    """Precision, recall, F1 and support for each class, with their averages, as text or as a dict.

    `target_names` renames the classes, in the order of `labels` (sorted by default).

    >>> classification_report(["a", "b", "b"], ["a", "b", "a"], output_dict=True)["b"]["recall"]
    0.5
    """
    options.whole("digits", digits, 0)
    options.flag("output_dict", output_dict)
    pair = read_pair(y_true, y_pred, sample_weight)
    present, counts = pair.classes()
    chosen = pair.chosen(labels)[0]
    if labels is None and pair.truth.names is None and not pair.multilabel and counts.support.all():
        chosen = chosen.astype(pair.truth.values.dtype)  # The truth's 1 is not renamed by a prediction's 1.0.
    names = _names([str(label) for label in chosen], target_names, labels is not None)

    def scores(average: Average) -> tuple[float, float, float, None]:
        return precision_recall_fscore_support(pair, None, labels=labels, average=average, zero_division=zero_division)

    *rates, support = precision_recall_fscore_support(pair, None, labels=labels, zero_division=zero_division)
    if not (pair.multilabel or counts.tp.any()):
        support = support * 1.0  # scikit-learn's layout shows decimals when no prediction is right.
    classes = list(zip(names, *(values.tolist() for values in (*rates, support)), strict=False))
    has_accuracy = not pair.multilabel and set(present.tolist()) <= set(chosen.tolist())
    averages = [
        ("accuracy" if has_accuracy and average == "micro" else f"{average} avg", *scores(average)[:3], support.sum())
        for average in _averages_of(pair)
    ]
    return _as_dict(classes, averages) if output_dict else _as_text(classes, averages, names, digits)


def _averages_of(pair: Pair) -> tuple[Average, ...]:
    return ("micro", "macro", "weighted", "samples") if pair.multilabel else ("micro", "macro", "weighted")


def _names(labels: list[str], target_names: ArrayLike | None, labels_given: bool) -> list[str]:
    if target_names is None:
        return labels
    if isinstance(target_names, str) or not hasattr(target_names, "__len__"):
        raise ArgumentError(f"target_names={target_names!r} is not a list. Pass one name per class.")
    names = list(target_names)
    if len(names) != len(labels):
        mismatch = f"target_names has {len(names)} names for {len(labels)} classes ({listed(labels)})."
        if not labels_given:
            raise ValueError(f"{mismatch} Pass labels= to say which classes they name.")
        warn(f"{mismatch} The report stops at the shorter list.")
    elif (spelled := [str(name) for name in names]) != labels and sorted(spelled) == sorted(labels):
        warn(
            f"target_names holds the labels in another order than {listed(labels)}, so lines carry the wrong names. "
            "To reorder the report, pass that list as labels= instead."
        )
    return names


def _as_dict(classes: list[Line], averages: list[Line]) -> dict[str, dict[str, float] | float]:
    report: dict[str, dict[str, float] | float] = {
        name: dict(zip(COLUMNS, map(float, values), strict=True)) for name, *values in classes + averages
    }
    if len(report) < len(classes) + len(averages):
        raise ValueError(
            "Two lines of the report have the same name, so a dict would lose one. Pass distinct target_names."
        )
    if averages[0][0] == "accuracy":
        report["accuracy"] = averages[0][1]
    return report


def _as_text(classes: list[Line], averages: list[Line], names: list[str], digits: int) -> str:
    width = max(len("weighted avg"), digits, *(len(str(name)) for name in names))

    def line(name: str, *cells: str | float) -> str:
        return f"{name!s:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def lines(rows: list[Line], blank_for: str | None = None) -> str:
        text = []
        for name, *rates, support in rows:
            cells = [f"{rate:.{digits}f}" for rate in rates]
            text.append(line(name, *(["", "", cells[2]] if name == blank_for else cells), support))
        return "".join(text)

    return "\n".join([line("", *COLUMNS), lines(classes), lines(averages, "accuracy")])
