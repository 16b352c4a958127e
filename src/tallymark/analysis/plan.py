"""Infer the task and the positive class and say so, or stop and name the option that settles it."""

from __future__ import annotations

from tallymark.analysis.class_names import Undecided, positive_class, score_classes
from tallymark.analysis.options import Options
from tallymark.analysis.refusals import check_kinds, check_options, check_shapes
from tallymark.analysis.shape import Plan, Shape
from tallymark.analysis.survey import FEW_VALUES, Survey
from tallymark.inputs.complaints import listed
from tallymark.inputs.rows import TRUTH
from tallymark.messages import say
from tallymark.records import Task


def make_plan(survey: Survey, shape: Shape, options: Options) -> Plan:
    truth = survey.columns[TRUTH]
    task = options.task or infer_task(survey, shape, options)[0]
    check_shapes(task, shape)
    preds = {model: survey.columns["pred", model] for model in shape.having("pred")}
    scored = shape.having("score" if task == "binary" else "class_scores")
    takes_scores = task in ("binary", "multilabel")
    scoring = tuple(model for model, seen in preds.items() if takes_scores and seen.fractions and model not in scored)
    has_scores = bool(scoring or shape.having("score") or shape.having("class_scores"))
    check_options(task, shape, options, [*scoring, *shape.having("score")], has_scores)
    check_kinds(task, survey, shape, scoring, options)
    if task in ("regression", "multilabel"):
        return Plan(task, None, scoring)
    positive = positive_class(truth, options) if task == "binary" else None
    if task == "binary" and has_scores and positive is None:
        raise ValueError(
            f"It is not clear which class a high score stands for: {shape.titles[TRUTH]} has "
            f"{listed(truth.sorted_values)}. Pass positive= with that class"
            + (", or task='regression'." if truth.fractions else ".")
        )
    columns = tuple((model, score_classes(model, truth, shape, options)) for model in shape.having("class_scores"))
    return Plan(task, positive if has_scores else None, scoring, columns)


def infer_task(survey: Survey, shape: Shape, options: Options) -> tuple[Task, str]:
    """The task, by the first rule that fits, and the reason."""
    truth = survey.columns[TRUTH]
    preds = [seen for key, seen in survey.columns.items() if key != TRUTH]
    if TRUTH in shape.widths:
        indicators = truth.values <= {0, 1} and all(seen.fractions or seen.values <= {0, 1} for seen in preds)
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
        raise Undecided(
            f"The truth and predictions are whole numbers with over {FEW_VALUES} distinct values, so they could be "
            "classes or counts. Pass task='multiclass' or task='regression'."
        )
    return "multiclass", say("because.few_values")
