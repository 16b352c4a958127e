"""Everything that was inferred or left out, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tallymark.catalogue.custom import RowMetric
from tallymark.engine.data import TalliedData
from tallymark.engine.selection import without_noun
from tallymark.inputs.rows import CLUSTER
from tallymark.messages.message import Message, Text, series
from tallymark.tasks.inferring import infer_task
from tallymark.tasks.model import Model


def assumptions(data: TalliedData, models: Sequence[Model]) -> list[Text]:
    return [
        *data.notes,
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
    if data.options.task is None:
        because = infer_task(data.values, data.schema, data.options)[1]
        yield Message(
            "The task is {task}: {because}.", "任务为{task}：{because}。", task=data.task.title, because=because
        )


def _of_rows(data: TalliedData) -> Iterator[Message]:
    dropped, missing_in, weightless = data.left_out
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
