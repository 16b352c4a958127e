"""Metrics of predicted labels."""

from functools import partial

from tallymark.catalogue import reasons
from tallymark.catalogue.record import BINARY, NON_NEGATIVE, ONE_LABEL, SIGNED, UNIT, CountMetric, Domain, Family
from tallymark.formulas import rates as f
from tallymark.messages.message import Message

# fmt: off
ACCURACY = CountMetric(
    "accuracy", "accuracy_score", "higher", UNIT, ("Accuracy", "准确率"),
    ("The share of rows predicted right.", "预测正确的样本占比。"),
    formula=f.accuracy, is_proportion=True, counts_rows=True, of_matches=f.accuracy,
)
PRECISION = CountMetric(
    "precision", "precision_score", "higher", UNIT, ("Precision", "精确率"),
    ("Of the rows flagged, the share that are positive.", "预测为正的样本中，实际为正的比例。"),
    formula=f.precision, needs_positive=True, situations=BINARY, is_proportion=True, aliases=("ppv",),
    undefined=reasons.NONE_FLAGGED,
)
RECALL = CountMetric(
    "recall", "recall_score", "higher", UNIT, ("Recall", "召回率"),
    ("Of the positives, the share that are flagged.", "实际为正的样本中，被找出的比例。"),
    formula=f.recall, needs_positive=True, situations=BINARY, is_proportion=True, aliases=("sensitivity", "tpr"),
    undefined=reasons.NO_POSITIVES,
)
SPECIFICITY = CountMetric(
    "specificity", "specificity_score", "higher", UNIT, ("Specificity", "特异度"),
    ("Of the negatives, the share that are left alone.", "实际为负的样本中，被判为负的比例。"),
    formula=f.specificity, needs_positive=True, situations=BINARY, is_proportion=True, aliases=("tnr",),
    reads_negatives=True, undefined=reasons.NO_NEGATIVES,
)
NPV = CountMetric(
    "npv", "npv_score", "higher", UNIT, ("NPV", "阴性预测值"),
    ("Of the rows left alone, the share that are negative.", "预测为负的样本中，实际为负的比例。"),
    formula=f.npv, needs_positive=True, situations=BINARY, is_proportion=True,
    reads_negatives=True, undefined=reasons.ALL_FLAGGED,
)
FPR = CountMetric(
    "fpr", "fpr_score", "lower", UNIT, ("False positive rate", "假阳性率"),
    ("Of the negatives, the share that are flagged.", "实际为负的样本中，被误判为正的比例。"),
    formula=f.fpr, needs_positive=True, situations=BINARY, is_proportion=True,
    reads_negatives=True, undefined=reasons.NO_NEGATIVES,
)
FNR = CountMetric(
    "fnr", "fnr_score", "lower", UNIT, ("False negative rate", "假阴性率"),
    ("Of the positives, the share that are missed.", "实际为正的样本中，被漏掉的比例。"),
    formula=f.fnr, needs_positive=True, situations=BINARY, is_proportion=True, undefined=reasons.NO_POSITIVES,
)
F1 = CountMetric(
    "f1", "f1_score", "higher", UNIT, ("F1", "F1"),
    ("The harmonic mean of precision and recall.", "精确率与召回率的调和平均数。"),
    formula=f.fbeta, needs_positive=True, situations=BINARY, undefined=reasons.NO_POSITIVES,
)
JACCARD = CountMetric(
    "jaccard", "jaccard_score", "higher", UNIT, ("Jaccard index", "杰卡德系数"),
    ("The overlap of actual and predicted positives over their union.", "实际正例与预测正例的交集除以并集。"),
    formula=f.jaccard, needs_positive=True, situations=BINARY, aliases=("iou",), undefined=reasons.NO_POSITIVES,
)
KAPPA = CountMetric(
    "kappa", "cohen_kappa_score", "higher", SIGNED, ("Kappa", "Kappa 系数"),
    ("Agreement beyond what chance would give.", "扣除偶然一致之后的一致程度。"),
    formula=f.kappa, situations=ONE_LABEL, at_chance=0.0, aliases=("cohen_kappa",), undefined=reasons.CONSTANT,
)
METRICS = (
    ACCURACY,
    CountMetric(
        "balanced_accuracy", "balanced_accuracy_score", "higher", UNIT, ("Balanced accuracy", "平衡准确率"),
        ("The mean recall of the classes, however rare each is.", "各类别召回率的平均值，不受类别大小影响。"),
        formula=f.balanced_accuracy, per_class=f.recall, if_balanced=ACCURACY, situations=ONE_LABEL,
    ),
    PRECISION,
    RECALL,
    SPECIFICITY,
    NPV,
    FPR,
    FNR,
    F1,
    JACCARD,
    CountMetric(
        "min_class_recall", None, "higher", UNIT, ("Lowest class recall", "最低类别召回率"),
        ("The recall of the class that is found least often.", "表现最差的类别的召回率。"),
        formula=f.min_class_recall, is_extreme=True, undefined=reasons.NO_POSITIVES,
    ),
    CountMetric(
        "mcc", "matthews_corrcoef", "higher", SIGNED, ("MCC", "马修斯相关系数"),
        ("The correlation of truth and prediction; guessing scores 0.",
         "真实值与预测值的相关系数；随机猜测为 0。"),
        formula=f.mcc, situations=ONE_LABEL, at_chance=0.0, undefined=reasons.CONSTANT,
    ),
    KAPPA,
    CountMetric(
        "zero_one_loss", "zero_one_loss", "lower", UNIT, ("Zero-one loss", "0-1 损失"),
        ("The share of rows predicted wrong.", "预测错误的样本占比。"),
        formula=f.error_rate, is_proportion=True, counts_rows=True, of_matches=f.error_rate,
    ),
    CountMetric(
        "hamming_loss", "hamming_loss", "lower", UNIT, ("Hamming loss", "汉明损失"),
        ("The share of single labels predicted wrong.", "预测错误的单个标签占比。"),
        formula=f.error_rate, is_proportion=True, counts_rows=True, of_tags=partial(f.micro, f.disagreement),
    ),
    CountMetric(
        "positive_likelihood_ratio", None, "higher", NON_NEGATIVE, ("LR+", "阳性似然比"),
        ("How many times likelier a positive is flagged than a negative.", "正例被判为正的概率是负例的多少倍。"),
        formula=f.positive_likelihood_ratio, needs_positive=True, situations=BINARY, at_chance=1.0,
        reads_negatives=True, undefined=reasons.NO_FALSE_ALARMS,
    ),
    CountMetric(
        "negative_likelihood_ratio", None, "lower", NON_NEGATIVE, ("LR-", "阴性似然比"),
        ("How many times likelier a positive is left alone than a negative.", "正例被判为负的概率是负例的多少倍。"),
        formula=f.negative_likelihood_ratio, needs_positive=True, situations=BINARY, at_chance=1.0,
        reads_negatives=True, undefined=reasons.NO_TRUE_NEGATIVES,
    ),
)
# fmt: on


def f_beta(beta: float) -> CountMetric:
    name = f"f{beta:.12g}"
    meaning = (
        f"Like F1, with recall {beta:g} times as important as precision.",
        f"类似 F1，但召回率的重要性是精确率的 {beta:g} 倍。",
    )
    return CountMetric(
        name, "fbeta_score", "higher", UNIT, (name.upper(), name.upper()), meaning, arguments={"beta": beta},
        formula=partial(f.fbeta, beta=beta), needs_positive=True, situations=BINARY, undefined=reasons.NO_POSITIVES,
    )  # fmt: skip


BETA = Domain(Message("a number from 0 up", "不小于 0 的数"), lambda beta: beta >= 0)
FAMILIES = (Family("fbeta", f_beta, BETA, example=2),)
