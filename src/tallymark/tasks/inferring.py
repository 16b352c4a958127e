"""Infer the task and say why, or stop and name the option that settles it."""

from __future__ import annotations

from tallymark.catalogue import Metric
from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.values import FEW_VALUES, ValueSummary
from tallymark.evidence.labels import refuse_false_classes
from tallymark.inputs.rows import TRUTH
from tallymark.messages.errors import InputError
from tallymark.messages.message import Message, Option
from tallymark.tasks.base import Task
from tallymark.tasks.binary import Binary
from tallymark.tasks.class_names import Undecided
from tallymark.tasks.classification import Classification
from tallymark.tasks.multiclass import Multiclass
from tallymark.tasks.multilabel import Multilabel
from tallymark.tasks.refusals import check_any_task
from tallymark.tasks.regression import Regression
from tallymark.tasks.score_kinds import check_score_kinds
from tallymark.tasks.unlabelled import Unlabelled
from tallymark.tasks.values import Queries, Values

TASKS: dict[str, type[Task]] = {
    task.name: task for task in (Binary, Multiclass, Multilabel, Regression, Values, Queries, Unlabelled)
}


def plan_task(values: ValueSummary, schema: Schema, options: Options) -> Task:
    if TRUTH in schema.titles:
        refuse_false_classes(values, schema, options)
    is_named = options.task and _without_truth(schema) is not Unlabelled
    kind = TASKS[options.task] if is_named and options.task else infer_task(values, schema, options)[0]
    if (issubclass(kind, Values | Unlabelled) or TRUTH not in schema.titles) and kind is not _without_truth(schema):
        raise InputError(
            "{given} does not fit the columns: {option.value} makes the task 'values' and {option.query} makes it "
            "'queries'. Leave it out.",
            "{given} 与所给的列不符：{option.value} 对应 'values'，{option.query} 对应 'queries'。请去掉该选项。",
            given=Option("task", options.task),
        )
    if options.lower_is_better and kind is not Values:
        raise InputError(
            "{option.lower_is_better} is for {option.value}. For scores, pass {option.lower_is_positive}.",
            "{option.lower_is_better} 仅适用于 {option.value}。分数请用 {option.lower_is_positive}。",
        )
    task = kind.planned(values, schema, options)
    check_any_task(schema, options)
    if kind is not Queries:  # No kind of score changes a ranking.
        check_score_kinds(schema, options, task.scoring_preds)
    return task


def _without_truth(schema: Schema) -> type[Task] | None:
    if TRUTH in schema.titles:
        return None
    return Queries if schema.queries else Values if schema.having("value") else Unlabelled


def expects_classes(options: Options) -> bool | None:
    """Whether the truth holds classes, if the options alone say."""
    return bool(options.labels) or (options.task and issubclass(TASKS[options.task], Classification))


def task_for(metric: Metric, has_table_of_truth: bool) -> type[Task]:
    """The one in which to read plain predictions for this metric alone."""
    if "regression" in metric.situations:
        return Regression
    if has_table_of_truth:
        return Multilabel
    return Multiclass if "classes" in metric.situations else Binary


def task_of_classes(count: int) -> type[Task]:
    return Binary if count == 2 else Multiclass


def infer_task(values: ValueSummary, schema: Schema, options: Options) -> tuple[type[Task], Message | None]:
    """The task, by the first rule that fits, and the reason if it needs one."""
    if kind := _without_truth(schema):
        return kind, None
    truth = values.columns[TRUTH]
    preds = [column for key, column in values.columns.items() if key != TRUTH]
    if TRUTH in schema.widths:
        flags = truth.values.union(*(pred.values for pred in preds if not pred.fractions))
        if flags <= {0, 1} or flags <= {-1, 1}:
            return Multilabel, Message(
                "the truth is a table of 0 and 1", "真实值为 0/1 表格"
            ) if -1 not in flags else Message("the truth is a table of -1 and 1", "真实值为 -1/1 表格")
        if flags == {-1, 0, 1}:
            raise Undecided(
                "The tables hold -1, 0 and 1, so they could be labels or numbers. "
                "Recode the labels as 0 and 1, or pass {option.task:regression}.",
                "表中的值为 -1、0 和 1，既可能是标签也可能是数值。"
                "请把标签改为 0 和 1，或传入 {option.task:regression}。",
            )
        return Regression, Message("the truth is a table of numbers", "真实值为数值表格")
    if counts := [len(options.labels)] if options.labels else list(schema.widths.values()):
        return task_of_classes(counts[0]), Message(
            "{count} classes were given", "给定了 {count} 个类别", count=counts[0]
        )
    if len(truth.values) == 2:
        return Binary, Message("the truth has two values", "真实值只有两种")
    everything = truth.values.union(*(pred.values for pred in preds))
    suggests_two = options.positive is not None or not preds or everything <= {0, 1} or everything == {-1, 1}
    if len(truth.values) == 1 and suggests_two:
        return Binary, Message(
            "the truth has a single value, taken as one of two classes", "真实值只出现了两类中的一类"
        )
    if truth.text:
        return Multiclass, Message("the truth is text", "真实值为文本")
    if any(column.fractions for column in (truth, *preds)):
        return Regression, Message("some values are not whole numbers", "数据含小数")
    if len(everything) > FEW_VALUES or any(column.many for column in (truth, *preds)):
        raise Undecided(
            "The truth and predictions are whole numbers with over {few} distinct values, so they could be "
            "classes or counts. Pass {option.task:multiclass} or {option.task:regression}.",
            "真实值和预测值都是整数，且取值超过 {few} 种，既可能是类别也可能是计数。"
            "请传入 {option.task:multiclass} 或 {option.task:regression}。",
            few=FEW_VALUES,
        )
    return Multiclass, Message("the values are a few whole numbers", "数据为少数几种整数")
