"""Columns and options that do not fit the task. Each message names the cause and the remedy."""

from __future__ import annotations

from tallymark.analysis.class_names import declared_labels
from tallymark.analysis.options import Options
from tallymark.analysis.shape import Shape
from tallymark.analysis.survey import Survey
from tallymark.inputs.complaints import listed
from tallymark.inputs.rows import AMOUNT, CLUSTER, TRUTH
from tallymark.records import Task

MOST_STRAY_NUMBERS = 2  # such as -1 for "no answer"


def check_shapes(task: Task, shape: Shape) -> None:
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
        if role == "score" and task == "binary" and ("class_scores", key[1]) in titles:
            raise ValueError("With two classes, score= and class_scores= say the same thing. Pass one of them.")
        if role == "score" and task != "binary" and ("pred", key[1]) not in titles:
            advice = "Pass it as pred=." if task == "regression" else "Pass pred= with it, or class_scores= instead."
            raise ValueError(f"The task is {task}, so {titles[key]} alone does not say what was predicted. {advice}")


def check_options(task: Task, shape: Shape, options: Options, scored: list[str], has_scores: bool) -> None:
    rule = options.rule
    if options.positive is not None and task != "binary":
        raise ValueError(f"positive= is for two classes, but the task is {task}. Leave it out.")
    if options.labels is not None and (task == "regression" or (task == "binary" and len(options.labels) != 2)):
        raise ValueError(f"labels= lists {len(options.labels)} classes, which does not fit task={task!r}.")
    fixed_for_labels = task == "multilabel" and rule is not None and not (rule.tuned or rule.has_costs)
    if rule is not None and not (has_scores and (task == "binary" or fixed_for_labels)):
        kind = "only a fixed one applies to multilabel scores" if has_scores and task == "multilabel" else ""
        cause = kind or (
            f"the task is {task}" if task != "binary" else "these predictions are labels, not score= values"
        )
        raise ValueError(f"Cut-offs and costs are for the scores of two classes, and {cause}. Leave them out.")
    if AMOUNT in shape.titles and not (rule and rule.has_costs):
        raise ValueError("amount= multiplies the cost of each row. Pass cost_fp= and cost_fn= with it.")
    if CLUSTER in shape.titles and (options.interval == "bootstrap" or (rule and rule.with_margin)):
        option = "interval='bootstrap'" if options.interval == "bootstrap" else "A cut-off constraint on an interval"
        raise ValueError(f"{option} treats rows as independent, so it does not go with cluster=. Leave one out.")
    named = scored if options.lower_is_positive is True else options.lower_is_positive
    if options.lower_is_positive and (task != "binary" or not scored or not set(named) <= set(scored)):
        choices = f"Choose from {listed(scored)}." if scored and task == "binary" else "There is none here."
        raise ValueError(f"lower_is_positive= must name models with a score for two classes. {choices}")


def check_kinds(task: Task, survey: Survey, shape: Shape, scoring: tuple[str, ...], options: Options) -> None:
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
        if task == "binary" and key != TRUTH and not seen.text and len(seen.values - truth.values) > MOST_STRAY_NUMBERS:
            raise ValueError(f"{title} has many values ({examples}) for two classes. If they are scores, pass score=.")
    if task != "multilabel" and options.labels:
        unlisted = truth.values - set(declared_labels(truth, options) or ())
        if unlisted:
            raise ValueError(f"The truth has {listed(sorted(unlisted))}, which labels= lacks. List every class.")
    if task == "binary" and len(truth.values) > 2:
        raise ValueError(
            f"task='binary' needs two classes, but {shape.titles[TRUTH]} has {listed(truth.sorted_values)}."
        )
