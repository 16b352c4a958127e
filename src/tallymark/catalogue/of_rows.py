"""Means over the rows of what each row's scores or probabilities say of its truth."""

from functools import partial

from tallymark.catalogue import reasons
from tallymark.catalogue.record import (
    ANY,
    BINARY,
    CLASSES,
    NON_NEGATIVE,
    ONE_LABEL,
    TAGS,
    UNIT,
    UP_TO_ONE,
    VALUES,
    Domain,
    Family,
    MeanMetric,
    ProbabilityLoss,
)
from tallymark.formulas import probabilities, row_ranking
from tallymark.messages.message import Message
from tallymark.tallies.means import as_given

# fmt: off
MEAN = MeanMetric(
    "mean", None, "higher", ANY, ("Mean", "均值"),
    ("The mean of the results given for each row.", "各行结果的平均值。"),
    per_row=as_given, reads="values", situations=VALUES, in_target_units=True,
)
METRICS = (
    MEAN,
    ProbabilityLoss(
        "log_loss", "log_loss", "lower", NON_NEGATIVE, ("Log loss", "对数损失"),
        ("The mean of -ln(the probability given to the truth); confident mistakes cost most.",
         "真实类别概率的负对数的平均值；越自信的错误代价越大。"),
        per_row=probabilities.log_losses, worst=probabilities.log_loss, of_shares=probabilities.log_loss_of_shares,
        aliases=("logloss", "cross_entropy"),
    ),
    ProbabilityLoss(
        "brier", "brier_score_loss", "lower", (0.0, 2.0), ("Brier score", "Brier 分数"),
        ("The mean squared gap between probability and outcome.", "预测概率与实际结果之差的平方的平均值。"),
        per_row=probabilities.brier_losses, worst=probabilities.worst_brier, of_shares=probabilities.brier_of_shares,
    ),
    MeanMetric(
        "d2_log_loss", "d2_log_loss_score", "higher", UP_TO_ONE, ("D² of log loss", "对数损失 D²"),
        ("The share of log loss removed, against the class shares.", "相对于类别占比，对数损失减少的比例。"),
        per_row=probabilities.log_losses, best_constant=probabilities.class_shares, is_relative=True,
        reads="probabilities", situations=ONE_LABEL, at_chance=0.0, undefined=reasons.ONE_CLASS,
    ),
    MeanMetric(
        "d2_brier", "d2_brier_score", "higher", UP_TO_ONE, ("D² of Brier score", "Brier 技巧分数"),
        ("The share of Brier loss removed, against the class shares.",
         "相对于类别占比，Brier 分数减少的比例。"),
        per_row=probabilities.brier_losses, best_constant=probabilities.class_shares, is_relative=True,
        reads="probabilities", situations=ONE_LABEL, at_chance=0.0, undefined=reasons.ONE_CLASS,
    ),
    MeanMetric(
        "hinge_loss", "hinge_loss", "lower", NON_NEGATIVE, ("Hinge loss", "合页损失"),
        ("The mean shortfall of the margin from 1.", "间隔不足 1 的部分的平均值。"),
        per_row=row_ranking.hinge, reads="scores", situations=ONE_LABEL, aliases=("hinge",),
    ),
    MeanMetric(
        "coverage_error", "coverage_error", "lower", NON_NEGATIVE, ("Coverage error", "覆盖误差"),
        ("How many top labels it takes to include all true ones.", "涵盖全部真实标签平均需要取前多少个标签。"),
        per_row=row_ranking.coverage, reads="rows", situations=TAGS,
    ),
    MeanMetric(
        "label_ranking_loss", "label_ranking_loss", "lower", UNIT, ("Ranking loss", "排序损失"),
        ("The share of (true, false) label pairs out of order.", "顺序错误的真假标签对的占比。"),
        per_row=row_ranking.ranking_loss, reads="rows", situations=TAGS,
    ),
    MeanMetric(
        "lrap", "label_ranking_average_precision_score", "higher", UNIT, ("LRAP", "标签排序平均精确率"),
        ("The average precision of the labels within each row.", "每个样本内标签排序的平均精确率。"),
        per_row=partial(row_ranking.average_precision, undefined=1.0), reads="rows", situations=TAGS,
    ),
)


def top_k(k: float) -> MeanMetric:
    return MeanMetric(
        "top_k", "top_k_accuracy_score", "higher", UNIT, ("Top-k accuracy", "Top-k 准确率"),
        ("The share of rows whose class is among the k highest scores.", "真实类别位于得分前 k 名的样本占比。"),
        per_row=partial(row_ranking.in_top, int(k)), arguments={"k": int(k)}, reads="scores", situations=CLASSES,
        of_shares=partial(row_ranking.commonest_share, int(k)), is_proportion=True,
    )


def net_benefit(threshold: float) -> MeanMetric:
    return MeanMetric(
        "net_benefit", None, "higher", (-threshold / (1 - threshold), 1.0), ("Net benefit", "净获益"),
        ("True positives per row, less false ones weighed by the odds of the threshold; acting on no one scores 0.",
         "每个样本的真阳性数，减去按阈值几率折算的假阳性数；全部不干预为 0。"),
        per_row=partial(probabilities.net_benefits, threshold), reads="probabilities", situations=BINARY,
        of_shares=partial(probabilities.net_benefit_of_shares, threshold), compares_groups=False,
    )


# fmt: on


RANK = Domain(Message("a whole number from 1 up", "不小于 1 的整数"), lambda k: k >= 1 and k.is_integer())
RISK = Domain(Message("a probability between 0 and 1", "大于 0 且小于 1 的概率"), lambda risk: 0 < risk < 1)
FAMILIES = (
    Family("net_benefit", net_benefit, RISK, example=0.1),
    Family("top_k", top_k, RANK, example=5, default=2),
)
