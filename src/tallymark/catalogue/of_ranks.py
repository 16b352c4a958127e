"""Metrics that rank rows by one score."""

from functools import partial
from typing import Any

from tallymark.catalogue import reasons
from tallymark.catalogue.record import (
    BINARY,
    CLASSIFYING,
    SHARE,
    SIGNED,
    UNIT,
    CalibrationMetric,
    Domain,
    Family,
    GapMetric,
    RankMetric,
)
from tallymark.formulas import ranking, rates
from tallymark.formulas.best_threshold import best_rate
from tallymark.formulas.rates import Formula
from tallymark.inference import constrained_rates, few_positives, ranking_influence
from tallymark.kernels.ranking import precision_sum, twice_area
from tallymark.messages.message import Message

# fmt: off
ROC_AUC = RankMetric(
    "roc_auc", "roc_auc_score", "higher", UNIT, ("AUC", "AUC"),
    ("The chance that a positive outscores a negative; guessing scores 0.5.",
     "ROC 曲线下面积：正例得分高于负例的概率；随机猜测为 0.5。"),
    scan=ranking.ROC_AUC, influence=ranking_influence.OF_AUC, caution=few_positives.of_auc, unseen_step=0.05,
    is_two_sample=True, step_sum=twice_area, situations=CLASSIFYING, at_chance=0.5,
    aliases=("auc", "auroc", "c_statistic", "roc_auc_ovr"),
)
AVERAGE_PRECISION = RankMetric(
    "average_precision", "average_precision_score", "higher", UNIT, ("Average precision", "平均精确率"),
    ("The mean precision at the rank of each positive; guessing scores the positive rate.",
     "各正例所在位置的精确率的平均值；随机猜测等于正例率。"),
    scan=ranking.AVERAGE_PRECISION, influence=ranking_influence.OF_AVERAGE_PRECISION, step_sum=precision_sum,
    situations=CLASSIFYING, of_shares=ranking.precision_of_guessing, aliases=("ap", "pr_auc", "auprc"),
    undefined=reasons.NO_POSITIVES,
)
ECE = CalibrationMetric(
    "ece", "calibration_error", "lower", UNIT, ("Calibration error", "校准误差"),
    ("The mean gap between predicted and observed rates, over ten equal-width bins.",
     "十个等宽分箱中，预测概率与实际比例之差的平均值。"),
    no_interval=reasons.NOISE_ONLY_ADDS, at_chance=0.0,
)
METRICS = (
    ROC_AUC,
    AVERAGE_PRECISION,
    ROC_AUC.rescaled(
        "gini", "gini_score", "higher", SIGNED, ("Gini", "基尼系数"),
        ("2 AUC - 1; guessing scores 0.", "2 × AUC - 1；随机猜测为 0。"),
        slope=2.0, shift=-1.0, situations=BINARY,
    ),
    GapMetric(
        "ks", "ks_score", "higher", UNIT, ("KS", "KS 值"),
        ("The widest gap between the shares of positives and of negatives flagged.",
         "正例与负例累计占比之差的最大值。"),
        at_threshold=rates.informedness, situations=BINARY, at_chance=0.0, is_extreme=True,
    ),
    ECE,
)


def partial_auc(max_fpr: float) -> RankMetric:
    return RankMetric(
        "partial_auc", "roc_auc_score", "higher", UNIT, ("Partial AUC", "部分 AUC"),
        ("The area up to a false positive rate, scaled so that guessing scores 0.5.",
         "假阳性率不超过给定值时的曲线下面积，经标准化后随机猜测为 0.5。"),
        scan=partial(ranking.partial_auc, max_fpr), influence=partial(ranking_influence.of_partial_auc, max_fpr),
        arguments={"max_fpr": max_fpr}, at_chance=0.5,
    )


def _best(goal: Formula, limited: Formula, least: float) -> dict[str, Any]:
    """The arithmetic of the best value of one rate, where another is at least so much."""
    return {
        "scan": partial(best_rate, goal, limited, least),
        "influence": partial(constrained_rates.influence, goal, limited, least),
        "reach": partial(constrained_rates.limits, goal, limited, least),
    }


def precision_at_recall(least: float) -> RankMetric:
    return RankMetric(
        "precision_at_recall", "precision_at_recall", "higher", UNIT, ("Precision at recall", "给定召回率的精确率"),
        ("The best precision with at least a given recall.", "召回率不低于给定值时的最高精确率。"),
        **_best(rates.precision, rates.recall, least),
        arguments={"min_recall": least}, of_shares=ranking.precision_of_guessing, undefined=reasons.NO_POSITIVES,
    )


def recall_at_precision(least: float) -> RankMetric:
    return RankMetric(
        "recall_at_precision", "recall_at_precision", "higher", UNIT, ("Recall at precision", "给定精确率的召回率"),
        ("The best recall with at least a given precision.", "精确率不低于给定值时的最高召回率。"),
        **_best(rates.recall, rates.precision, least),
        arguments={"min_precision": least}, undefined=reasons.NO_POSITIVES,
    )


def recall_at_specificity(least: float) -> RankMetric:
    return RankMetric(
        "recall_at_specificity", None, "higher", UNIT, ("Recall at specificity", "给定特异度的召回率"),
        ("The best recall with at least a given specificity.", "特异度不低于给定值时的最高召回率（灵敏度）。"),
        **_best(rates.recall, rates.specificity, least), at_chance=1 - least, aliases=("sensitivity_at_specificity",),
    )


def specificity_at_recall(least: float) -> RankMetric:
    return RankMetric(
        "specificity_at_recall", None, "higher", UNIT, ("Specificity at recall", "给定召回率的特异度"),
        ("The best specificity with at least a given recall.", "召回率（灵敏度）不低于给定值时的最高特异度。"),
        **_best(rates.specificity, rates.recall, least), at_chance=1 - least, aliases=("specificity_at_sensitivity",),
    )
# fmt: on


RATE = Domain(Message("a rate above 0 and up to 1", "大于 0 且不超过 1 的比率"), lambda rate: 0 < rate <= 1)
FAMILIES = (
    Family("partial_auc", partial_auc, RATE, example=0.1),
    Family("precision_at_recall", precision_at_recall, SHARE, example=0.9),
    Family("recall_at_precision", recall_at_precision, SHARE, example=0.9),
    Family("recall_at_specificity", recall_at_specificity, SHARE, example=0.9),
    Family("specificity_at_recall", specificity_at_recall, SHARE, example=0.9),
)
