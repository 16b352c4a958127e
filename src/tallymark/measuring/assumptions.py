"""Everything that was inferred or left out, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tallymark.catalogue.custom import RowMetric
from tallymark.engine.data import TalliedData
from tallymark.engine.selection import without_noun
from tallymark.inputs.rows import CLUSTER, FOLD
from tallymark.messages.errors import listed
from tallymark.messages.message import Message, Option, Text, joined, series, with_relative_paths
from tallymark.tasks.inferring import infer_task
from tallymark.tasks.model import Model


def assumptions(data: TalliedData, models: Sequence[Model]) -> list[Text]:
    return [
        *map(with_relative_paths, data.notes),
        *data.schema.notes,
        *_of_task(data),
        *data.task.assumptions(data, models),
        *_of_own_metrics(data, models[-1]),
        *_of_rows(data),
    ]


def _of_own_metrics(data: TalliedData, model: Model) -> Iterator[Message]:
    for metric in data.options.asked:
        if isinstance(metric, RowMetric) and metric.takes is None and "scores" in model.inputs:
            given = Message("labels", "标签") if model.takes_labels(metric) else Message("scores", "分数")
            yield Message("{metric} is of the {given}.", "{metric} 按{given}计算。", metric=metric.name, given=given)


def _of_task(data: TalliedData) -> Iterator[Message]:
    if data.options.task is None and (because := infer_task(data.values, data.schema, data.options)[1]):
        yield Message(
            "The task is {task}: {because}.", "任务为{task}：{because}。", task=data.task.title, because=because
        )


def _of_rows(data: TalliedData) -> Iterator[Message]:
    dropped, missing_in, weightless, unmet, missing_words, _ = data.left_out
    if data.schema.conditions or unmet.rows:
        yield Message(
            "Only rows that meet {conditions} are used; {count:,} others were left out.",
            "仅使用满足 {conditions} 的行，已略去其余 {count:,} 行。",
            conditions=joined(data.schema.conditions, " and ", " 且 ") if data.schema.conditions else Option("where"),
            count=unmet.rows,
        )
    if FOLD in data.schema.titles:
        yield Message("Each metric is the mean over the folds.", "各指标均为各折的平均值。")
    if data.schema.counted_by is not None:
        yield Message(
            "Each row of the table stands for as many rows as {column} says.",
            "表中每行代表的样本数由 {column} 给出。",
            column=data.schema.counted_by,
        )
    if missing_words:
        yield Message("{words} is read as missing.", "{words} 按缺失值处理。", words=listed(sorted(missing_words)))
    if dropped:
        columns = [
            Message("{count:,} in {column}", "{column} 缺 {count:,} 个", column=without_noun(title), count=count)
            for title, count in missing_in
        ]
        yield Message(
            "{count:,} rows with missing values were dropped: {columns}.",
            "已剔除 {count:,} 行含缺失值的数据：{columns}。",
            count=dropped,
            columns=series(columns),
        )
    if weightless:
        yield Message(
            "{count:,} rows of zero weight were left out.", "已略去 {count:,} 行权重为零的数据。", count=weightless
        )
    if CLUSTER in data.schema.titles and data.rows_in_memory() is None:
        yield Message(
            "Clustered intervals and tests were not computed, since they need all rows on one machine.",
            "按群组的区间与检验需要把所有样本放在同一台机器上，因此未计算。",
        )
