"""What was assumed about scores, where several tasks assume the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tallymark.engine.data import TalliedData
from tallymark.messages.message import Message, Phrasebook, series
from tallymark.tasks.model import Model

OF_MODELS = Phrasebook(
    {
        "pred_is_score": ("{models}: fractional predictions are scores.", "{models} 的预测值含小数，视为分数。"),
        "higher_is_positive": ("{models}: higher scores mean positive.", "{models}：取值越高，越可能是正类。"),
        "lower_is_positive": ("{models}: lower scores mean positive.", "{models}：取值越低，越可能是正类。"),
        "default_cutoff": (
            "{models}: scores lie within 0 and 1, so the cut-off is 0.5.",
            "{models}：取值介于 0 与 1 之间，默认阈值为 0.5。",
        ),
        "not_probabilities": ("{models}: scores are not probabilities.", "{models}：取值不是概率。"),
        "certain": (
            "{models}: probabilities of exactly 0 or 1 are left out of the calibration slope and intercept.",
            "{models}：恰好为 0 或 1 的概率不参与校准斜率和校准截距的计算。",
        ),
        "complement": ("{models}: the probability of positive is 1 - score.", "{models} 的正类概率为 1 - 分数。"),
        "confidence": (
            "{models}: the score is the predicted class's confidence.",
            "{models} 的分数视为预测类别的置信度。",
        ),
        "score_unused": ("{models}: this task has no use for a single score.", "{models} 的单列分数在此任务中未使用。"),
        "logits": ("{models}: logits were turned into probabilities.", "{models} 的 logit 已转换为概率。"),
    }
)


def about_models(**models: Sequence[str]) -> Iterator[Message]:
    """Takes the names of the models that each of `OF_MODELS` holds for."""
    return (OF_MODELS(key, models=series(names)) for key, names in models.items() if names)


def with_scores(data: TalliedData, models: Sequence[Model]) -> list[Model]:
    names = {*data.schema.having("score"), *data.schema.having("class_scores"), *data.task.scoring_preds}
    return [model for model in models if model.name in names]


def order_of_columns(data: TalliedData) -> Iterator[Message]:
    """Said once, if columns of class scores were matched to classes by their place alone."""
    for model, classes in data.task.score_classes:
        if data.options.labels is None and ("class_scores", model) not in data.schema.column_names:
            order = series(classes, 4)
            yield Message("The score columns are {labels}, in that order.", "分数各列依次对应 {labels}。", labels=order)
            return
