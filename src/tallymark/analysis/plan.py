"""Infer the task and the positive class and say so, or stop and name the option that settles it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from tallymark.analysis.cleaning import Titles
from tallymark.analysis.cutoff_rules import number_or_nan
from tallymark.analysis.options import Options
from tallymark.analysis.survey import FEW_VALUES, Seen, Survey
from tallymark.inputs.complaints import listed
from tallymark.inputs.rows import AMOUNT, CLUSTER, TRUTH, Key, models_of
from tallymark.messages import say
from tallymark.records import Label, Task


class Shape(NamedTuple):
    """The columns of an evaluation, which are the same in every batch."""

    titles: Titles
    widths: dict[Key, int]  # of those that are tables
    column_names: dict[Key, tuple[str, ...]]  # of tables whose columns have names
    cluster_name: str = "cluster"

    def having(self, role: str) -> list[str]:
        return [name for own, name in self.titles if own == role]

    @property
    def models(self) -> list[str]:
        return models_of(self.titles)


class Plan(NamedTuple):
    """How rows are to be tallied. Tallies made under different plans do not merge."""

    task: Task
    positive: Label | None = None  # only where scores need it
    scoring_preds: tuple[str, ...] = ()  # models whose `pred` is really a score
    score_classes: tuple[tuple[str, tuple[Label, ...]], ...] = ()  # the class of each column of `class_scores`


def make_plan(survey: Survey, shape: Shape, options: Options) -> Plan:
    truth = survey.columns[TRUTH]
    task = options.task or infer_task(survey, shape, options)[0]
    _check_shapes(task, shape)
    preds = {model: survey.columns["pred", model] for model in shape.having("pred")}
    scoring = tuple(
        m for m, seen in preds.items() if task == "binary" and seen.fractions and m not in shape.having("score")
    )
    has_scores = bool(scoring or shape.having("score") or shape.having("class_scores"))
    _check_options(task, shape, options, [*scoring, *shape.having("score")], has_scores)
    _check_kinds(task, survey, shape, scoring, options)
    if task in ("regression", "multilabel"):
        return Plan(task)
    positive = positive_class(truth, options) if task == "binary" else None
    if task == "binary" and has_scores and positive is None:
        raise ValueError(
            f"It is not clear which class a high score stands for: {shape.titles[TRUTH]} has "
            f"{listed(truth.sorted_values)}. Pass positive= with that class"
            + (", or task='regression'." if truth.fractions else ".")
        )
    columns = tuple((model, _score_classes(model, truth, shape, options)) for model in shape.having("class_scores"))
    return Plan(task, positive if has_scores else None, scoring, columns)


def infer_task(survey: Survey, shape: Shape, options: Options) -> tuple[Task, str]:
    """The task, by the first rule that fits, and the reason."""
    truth = survey.columns[TRUTH]
    preds = [seen for key, seen in survey.columns.items() if key != TRUTH]
    if TRUTH in shape.widths:
        tables = [truth, *preds]
        indicators = all(not seen.many and seen.values <= {0, 1} for seen in tables)
        return ("multilabel", say("because.indicators")) if indicators else ("regression", say("because.outputs"))
    classes = [len(options.labels)] if options.labels else list(shape.widths.values())
    if classes:
        return "binary" if classes[0] == 2 else "multiclass", say("because.classes", count=classes[0])
    everything = truth.values.union(*(seen.values for seen in preds))
    if len(truth.values) == 2:
        return "binary", say("because.two_values")
    if len(truth.values) == 1 and (
        options.positive is not None or not preds or everything <= {0, 1} or everything == {-1, 1}
    ):
        return "binary", say("because.one_value")
    if truth.text:
        return "multiclass", say("because.text")
    if any(seen.fractions for seen in (truth, *preds)):
        return "regression", say("because.fractions")
    if len(everything) > FEW_VALUES or any(seen.many for seen in (truth, *preds)):
        raise ValueError(
            f"The truth and predictions are whole numbers with over {FEW_VALUES} distinct values, so they could be "
            "classes or counts. Pass task='multiclass' or task='regression'."
        )
    return "multiclass", say("because.few_values")


def like_truth(label: Label, truth: Seen) -> Label:
    """A label as the truth spells it. The command can only give text, and a file may hold 1 or TRUE."""
    if truth.text:
        return label if isinstance(label, str) else str(label)
    if isinstance(label, str):
        number = {"true": 1.0, "false": 0.0}.get(label.strip().lower(), number_or_nan(label))
        label = int(label) if re.fullmatch(r"-?\d+", label) else label if number != number else number
    example = next(iter(truth.values))
    if not isinstance(label, str) and label % 1 == 0 and (label in (0, 1) or not isinstance(example, bool)):
        return type(example)(label) if not truth.fractions else label
    return label


def declared_labels(truth: Seen, options: Options) -> list[Label] | None:
    return None if options.labels is None else [like_truth(label, truth) for label in options.labels]


def positive_class(truth: Seen, options: Options) -> Label | None:
    classes = set(declared_labels(truth, options) or truth.values)
    if options.positive is None:
        return like_truth(1, truth) if classes <= {0, 1} or classes <= {-1, 1} else None
    positive = like_truth(options.positive, truth)
    if positive not in classes and (len(classes) > 1 or isinstance(positive, str) != truth.text):
        raise ValueError(
            f"positive={options.positive!r} is not a class of the truth. Choose from {listed(sorted(classes))}."
        )
    return positive


def _check_shapes(task: Task, shape: Shape) -> None:
    titles, widths = shape.titles, shape.widths
    if (TRUTH in widths) != (task == "multilabel") and task != "regression":
        need = "a 0/1 column for each label" if task == "multilabel" else "a single column"
        raise ValueError(f"With task={task!r}, {titles[TRUTH]} must be {need}.")
    for key in titles:
        role, width = key[0], widths.get(key)
        as_truth = role == "pred" or (role == "class_scores" and task == "multilabel")
        if as_truth and width != widths.get(TRUTH):
            raise ValueError(
                f"{titles[key]} has {width or 1} columns but {titles[TRUTH]} has {widths.get(TRUTH, 1)}. "
                "Pass as many of each; scores with a column per class go in class_scores=."
            )
        if role == "class_scores" and (width is None or task == "regression" or (task == "binary" and width != 2)):
            raise ValueError(
                f"class_scores= needs one column for each class, but has {width or 1} and the task is {task}."
            )
        if role == "score" and task != "binary" and ("pred", key[1]) not in titles:
            advice = "Pass it as pred=." if task == "regression" else "Pass pred= with it, or class_scores= instead."
            raise ValueError(f"The task is {task}, so {titles[key]} alone does not say what was predicted. {advice}")


def _check_options(task: Task, shape: Shape, options: Options, scored: list[str], has_scores: bool) -> None:
    rule = options.rule
    if options.positive is not None and task != "binary":
        raise ValueError(f"positive= is for two classes, but the task is {task}. Leave it out.")
    if options.labels is not None and (task == "regression" or (task == "binary" and len(options.labels) != 2)):
        raise ValueError(f"labels= lists {len(options.labels)} classes, which does not fit task={task!r}.")
    fixed_for_labels = task == "multilabel" and rule is not None and not (rule.tuned or rule.has_costs)
    if rule is not None and not (has_scores and (task == "binary" or fixed_for_labels)):
        raise ValueError(
            f"A cut-off needs two classes and a score; here the task is {task}. Pass score=, or leave it out."
        )
    if AMOUNT in shape.titles and not (rule and rule.has_costs):
        raise ValueError("amount= multiplies the cost of each row. Pass cost_fp= and cost_fn= with it.")
    if CLUSTER in shape.titles and (options.interval == "bootstrap" or (rule and rule.with_margin)):
        option = "interval='bootstrap'" if options.interval == "bootstrap" else "A cut-off constraint on an interval"
        raise ValueError(f"{option} treats rows as independent, so it does not go with cluster=. Leave one out.")
    named = scored if options.lower_is_positive is True else options.lower_is_positive
    if options.lower_is_positive and (task != "binary" or not scored or not set(named) <= set(scored)):
        choices = f"Choose from {listed(scored)}." if scored and task == "binary" else "There is none here."
        raise ValueError(f"lower_is_positive= must name models with a score for two classes. {choices}")


def _check_kinds(task: Task, survey: Survey, shape: Shape, scoring: tuple[str, ...], options: Options) -> None:
    truth = survey.columns[TRUTH]
    for key, seen in survey.columns.items():
        title, examples = shape.titles[key], listed(seen.sorted_values, 4)
        if key != TRUTH and key[1] in scoring:
            continue
        if task == "regression" and seen.text:
            raise ValueError(f"{title} holds text ({examples}), but regression needs numbers.")
        if task == "multilabel" and (seen.many or not seen.values <= {0, 1}):
            raise ValueError(f"{title} must hold only 0 and 1, but has {examples}. Scores go in class_scores=.")
        if (
            task in ("binary", "multiclass")
            and seen.fractions
            and (key != TRUTH or len(survey.columns) > 1 + len(scoring))
        ):
            raise ValueError(f"{title} has fractions, so it does not hold classes. Use score=, or task='regression'.")
        if seen.text != truth.text:
            raise ValueError(
                f"{shape.titles[TRUTH]} ({listed(truth.sorted_values, 4)}) and {title} ({examples}) have no label in "
                "common. Recode one of them, or pass scores as score=."
            )
    if task == "binary" and len(truth.values) > 2:
        raise ValueError(
            f"task='binary' needs two classes, but {shape.titles[TRUTH]} has {listed(truth.sorted_values)}."
        )
    if task != "multilabel" and options.labels:
        unlisted = truth.values - set(declared_labels(truth, options) or ())
        if unlisted or truth.many:
            raise ValueError(
                f"The truth has {listed(sorted(unlisted)) or 'a class'}, which labels= lacks. List every class."
            )


def _score_classes(model: str, truth: Seen, shape: Shape, options: Options) -> tuple[Label, ...]:
    key: Any = "class_scores", model
    width, declared = shape.widths[key], declared_labels(truth, options)
    if names := shape.column_names.get(key):
        for spelling in _spellings(names):
            classes = [like_truth(name, truth) for name in spelling]
            same_kind = all(isinstance(label, str) == truth.text for label in classes)
            if same_kind and len(set(classes)) == width and truth.values.union(declared or ()) <= set(classes):
                return tuple(classes)
        raise ValueError(
            f"The columns of class_scores= ({listed(names)}) do not match the classes ({listed(truth.sorted_values)}). "
            "Name each column after its class, as in cat or prob_cat."
        )
    if declared is None and len(truth.values) < width and truth.values <= set(range(width)):
        declared = [like_truth(number, truth) for number in range(width)]
    if len(classes := declared or truth.sorted_values) != width or truth.many:
        raise ValueError(
            f"class_scores= has {width} columns, but the classes are {listed(classes)}. "
            "Pass labels= with the class of each column."
        )
    return tuple(classes)


def _spellings(names: tuple[str, ...]) -> list[list[str]]:
    """The names as they are, and without the beginning or ending that they share."""
    start, end = _shared_start(names), _shared_start([name[::-1] for name in names])[::-1]
    to_separator = len(re.sub(r"[^\W_]*$", "", start)), len(re.sub(r"^[^\W_]*", "", end))
    cuts = [(0, 0), (to_separator[0], 0), (0, to_separator[1]), to_separator, (len(start.rstrip("0123456789")), 0)]
    return [[name[front : len(name) - back] for name in names] for front, back in cuts]


def _shared_start(names: Sequence[str]) -> str:
    alike = itertools.takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in alike)
