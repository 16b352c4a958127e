"""Metrics that a validation adds: of calibration, of stability, and of decisions."""

import dataclasses
from functools import partial

from tallymark.catalogue import reasons
from tallymark.catalogue.record import (
    ANY,
    BINARY,
    NON_NEGATIVE,
    ONE_LABEL,
    SCORED,
    SIGNED,
    UNIT,
    CountMetric,
    Family,
    FitMetric,
    LateMean,
    Metric,
    ShiftMetric,
)
from tallymark.formulas import calibration_fit, rates
from tallymark.messages.message import Message
from tallymark.tallies.means import as_given

# fmt: off
OE_RATIO = FitMetric(
    "oe_ratio", None, "zero", NON_NEGATIVE, ("O/E ratio", "实际/预期比"),
    ("The positives observed, over those that the probabilities expect.",
     "实际正例数与按预测概率计算的预期正例数之比。"),
    fit=calibration_fit.observed_over_expected, ideal=1.0, aliases=("oe",),
    undefined=Message("every probability is zero", "预测概率全为零"),
)
CALIBRATION_SLOPE = FitMetric(
    "calibration_slope", None, "zero", ANY, ("Calibration slope", "校准斜率"),
    ("The slope of the outcome on the predicted log-odds; under 1, the probabilities are too extreme.",
     "实际结果对预测对数几率的回归斜率；小于 1 表示概率过于极端。"),
    fit=calibration_fit.slope, ideal=1.0,
    undefined=Message("the scores never vary, or wholly part the classes", "分数始终不变，或完全分开了两类样本"),
)
CALIBRATION_INTERCEPT = FitMetric(
    "calibration_intercept", None, "zero", ANY, ("Calibration intercept", "校准截距"),
    ("What must be added to the predicted log-odds to give the observed rate.",
     "斜率固定为 1 时，为使预测与实际正例率一致，对数几率需平移的量。"),
    fit=calibration_fit.intercept,
)
PSI = ShiftMetric(
    "psi", None, "lower", NON_NEGATIVE, ("PSI", "PSI"),
    ("The population stability index: how far the shares of the score bands are from those of development.",
     "群体稳定性指标：各分数段的样本占比相对开发样本的偏移程度。"),
    no_interval=reasons.NOISE_ONLY_ADDS, compares_groups=False,
)
MEAN_SCORE = LateMean(
    "mean_score", None, None, ANY, ("Mean score", "平均分"),
    ("The mean of the scores.", "分数的平均值。"),
    per_row=as_given, of="scores", reads="score_alone", situations=SCORED, in_target_units=True, compares_groups=False,
)
FLAGGED = LateMean(
    "flagged", None, None, UNIT, ("Flagged", "命中比例"),
    ("The share of rows that are predicted positive.", "被预测为正类的样本占比。"),
    per_row=as_given, of="flags", reads="score_alone", situations=SCORED, is_proportion=True, compares_groups=False,
)
COST = LateMean(
    "cost", None, "lower", NON_NEGATIVE, ("Cost", "总成本"),
    ("The total cost of the false alarms and the misses.", "误报与漏报的成本之和。"),
    per_row=as_given, of="costs", reads="labels", situations=BINARY, is_total=True, needs="cost_fp",
    in_target_units=True, compares_groups=False,
)
AT_PREVALENCE = (
    CountMetric(
        "precision_at_prevalence", None, "higher", UNIT, ("Adjusted precision", "校正后的精确率"),
        ("The precision at the prevalence that was given.", "按给定的正例率（患病率）折算的精确率。"),
        formula=rates.precision, needs_positive=True, situations=BINARY, reads_negatives=True, needs="prevalence",
        undefined=reasons.NONE_FLAGGED,
    ),
    CountMetric(
        "npv_at_prevalence", None, "higher", UNIT, ("Adjusted NPV", "校正后的阴性预测值"),
        ("The NPV at the prevalence that was given.", "按给定的正例率（患病率）折算的阴性预测值。"),
        formula=rates.npv, needs_positive=True, situations=BINARY, reads_negatives=True, needs="prevalence",
        undefined=reasons.ALL_FLAGGED,
    ),
)
METRICS = (
    OE_RATIO,
    CALIBRATION_SLOPE,
    CALIBRATION_INTERCEPT,
    PSI,
    MEAN_SCORE,
    FLAGGED,
    COST,
    *AT_PREVALENCE,
    LateMean(
        "quadratic_kappa", "cohen_kappa_score", "higher", SIGNED, ("Quadratic kappa", "二次加权 Kappa"),
        ("Kappa for ordered classes, where a miss counts by the square of its distance.",
         "有序类别的 Kappa 系数：误差按类别间距离的平方计。"),
        per_row=rates.places_and_squares, of_means=rates.quadratic_kappa, of="places", reads="labels",
        situations=ONE_LABEL, arguments={"weights": "quadratic"}, at_chance=0.0, aliases=("qwk",),
        undefined=reasons.CONSTANT,
    ),
)
# fmt: on
FAMILIES: tuple[Family, ...] = ()


def with_options(metric: Metric, costs: tuple[float, float], prevalence: float | None) -> Metric:
    """The record, with the numbers that it needs."""
    if isinstance(metric, LateMean) and metric.of == "costs":
        return dataclasses.replace(metric, costs=costs)
    if isinstance(metric, CountMetric) and metric in AT_PREVALENCE and prevalence:
        return dataclasses.replace(metric, formula=partial(rates.at_prevalence, metric.formula, prevalence))
    return metric
