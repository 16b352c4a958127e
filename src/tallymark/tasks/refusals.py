"""Columns and options that do not fit a task, where several tasks refuse the same. Each names cause and remedy."""

from __future__ import annotations

from tallymark.engine.options import Options
from tallymark.engine.schema import Schema
from tallymark.engine.values import ColumnValues, ValueSummary
from tallymark.inputs.rows import AMOUNT, CLUSTER, TRUTH, Key, Role
from tallymark.messages.errors import InputError, listed
from tallymark.messages.message import Message, Option, Text
from tallymark.records import TaskName


def wrong_truth(task: TaskName, schema: Schema, need: Message) -> InputError:
    return InputError(
        "With {task}, {truth} must be {need}.",
        "{task} 要求 {truth} 是{need}。",
        task=Option("task", task),
        truth=schema.titles[TRUTH],
        need=need,
    )


def require_width_of_truth(schema: Schema, *roles: Role) -> None:
    for key, title in schema.titles.items():
        if key[0] in roles and schema.widths.get(key) != schema.widths.get(TRUTH):
            raise InputError(
                "{title} has {width} columns but {truth} has {wanted}. "
                "Pass as many of each; scores with a column per class go in {option.class_scores}.",
                "{title} 有 {width} 列，而 {truth} 有 {wanted} 列。"
                "两者列数应相同；每个类别一列的分数请用 {option.class_scores}。",
                title=title,
                width=schema.widths.get(key, 1),
                truth=schema.titles[TRUTH],
                wanted=schema.widths.get(TRUTH, 1),
            )


def wrong_class_scores(task: Message, width: int) -> InputError:
    return InputError(
        "{option.class_scores} needs one column for each class, but has {width} and the task is {task}.",
        "{option.class_scores} 需要每个类别一列，但实际有 {width} 列，而任务是{task}。",
        width=width,
        task=task,
    )


PRED_OR_CLASS_SCORES = Message(
    "Pass {option.pred} with it, or {option.class_scores} instead.",
    "请同时传入 {option.pred}，或改用 {option.class_scores}。",
)


def refuse_lone_score(task: Message, schema: Schema, advice: Message = PRED_OR_CLASS_SCORES) -> None:
    for model in schema.having("score"):
        if ("pred", model) not in schema.titles:
            raise InputError(
                "The task is {task}, so {title} alone does not say what was predicted. {advice}",
                "任务是{task}，仅凭 {title} 无法得知预测结果。{advice}",
                task=task,
                title=schema.titles["score", model],
                advice=advice,
            )


def refuse_options_of_two_classes(task: Message, options: Options, takes_rule: bool = False) -> None:
    if options.positive is not None:
        raise InputError(
            "{option.positive} is for two classes, but the task is {task}. Leave it out.",
            "{option.positive} 仅适用于二分类，而任务是{task}。请去掉该选项。",
            task=task,
        )
    if options.rule is not None and not takes_rule:
        raise no_cutoff(Message("the task is {task}", "任务是{task}", task=task))
    require_scored([], options)


def no_cutoff(cause: Message) -> InputError:
    return InputError(
        "Cut-offs and costs are for the scores of two classes, and {cause}. Leave them out.",
        "阈值和成本仅适用于二分类的分数，而{cause}。请去掉这些选项。",
        cause=cause,
    )


def wrong_labels(task: TaskName, count: int) -> InputError:
    return InputError(
        "{option.labels} lists {count} classes, which does not fit {task}.",
        "{option.labels} 列出了 {count} 个类别，与 {task} 不符。",
        count=count,
        task=Option("task", task),
    )


def require_scored(scored: list[str], options: Options) -> None:
    """`scored` are the models that have a score for two classes."""
    named = scored if options.lower_is_positive is True else options.lower_is_positive
    if options.lower_is_positive and not (scored and set(named) <= set(scored)):
        choices = Message("Choose from {names}.", "可选：{names}。", names=listed(scored))
        raise InputError(
            "{option.lower_is_positive} must name models with a score for two classes. {choices}",
            "{option.lower_is_positive} 必须指向给出二分类分数的模型。{choices}",
            choices=choices if scored else Message("There is none here.", "这里没有这样的模型。"),
        )


def check_any_task(schema: Schema, options: Options) -> None:
    rule = options.rule
    if AMOUNT in schema.titles and not (rule and rule.has_costs):
        raise InputError(
            "{option.amount} multiplies the cost of each row. Pass {option.cost_fp} and {option.cost_fn} with it.",
            "{option.amount} 用于乘以每行的成本。请同时传入 {option.cost_fp} 和 {option.cost_fn}。",
        )
    if rule and (unknown := [model for model, _ in rule.by_model if model not in schema.models]):
        raise InputError(
            "{option.cutoff} names {unknown}, but the models are {models}.",
            "{option.cutoff} 指定了 {unknown}，但模型为 {models}。",
            unknown=listed(unknown),
            models=listed(schema.models),
        )
    is_bootstrap = options.interval == "bootstrap"
    if CLUSTER in schema.titles and (is_bootstrap or (rule and rule.with_margin)):
        constraint = Message("A cut-off constraint on an interval", "针对区间的阈值约束")
        raise InputError(
            "{given} treats rows as independent, but {option.cluster} or repeated ids tie them together. Leave it out.",
            "{given} 假定各行相互独立，而 {option.cluster} 或重复的 ID 使各行相关。请去掉该选项。",
            given=Option("interval", options.interval) if is_bootstrap else constraint,
        )


def label_columns(values: ValueSummary, scoring_preds: tuple[str, ...]) -> dict[Key, ColumnValues]:
    """The truth, and the predictions that are not scores."""
    return {key: column for key, column in values.columns.items() if key == TRUTH or key[1] not in scoring_preds}


def examples(column: ColumnValues) -> Message:
    return listed(column.sorted_values, 4)


def no_common_label(schema: Schema, truth: Message, title: Text, predicted: Message) -> InputError:
    return InputError(
        "{truth_title} ({truth}) and {title} ({predicted}) have no label in common. "
        "Recode one of them, or pass scores as {option.score}.",
        "{truth_title}（{truth}）与 {title}（{predicted}）没有相同的标签。"
        "请统一编码；如果是分数，请用 {option.score}。",
        truth_title=schema.titles[TRUTH],
        truth=truth,
        title=title,
        predicted=predicted,
    )
