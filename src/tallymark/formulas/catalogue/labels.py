"""Records of the metrics of predicted labels."""

from functools import partial

from tallymark.formulas import labels as f
from tallymark.formulas.catalogue.record import NON_NEGATIVE, SIGNED, UNIT, Metric

# fmt: off
METRICS = (
    Metric(
        "accuracy", "accuracy_score", "labels", "higher", UNIT, ("Accuracy", "准确率"),
        ("The share of rows predicted right.", "预测正确的样本占比。"),
        interval="proportion", formula=f.accuracy,
    ),
    Metric(
        "balanced_accuracy", "balanced_accuracy_score", "labels", "higher", UNIT, ("Balanced accuracy", "平衡准确率"),
        ("The mean recall of the classes, however rare each is.", "各类别召回率的平均值，不受类别大小影响。"),
        interval="delta", formula=f.balanced_accuracy, per_class=f.recall,
    ),
    Metric(
        "precision", "precision_score", "labels", "higher", UNIT, ("Precision", "精确率"),
        ("Of the rows flagged, the share that are positive.", "预测为正的样本中，实际为正的比例。"),
        interval="proportion", formula=f.precision, needs_positive=True, undefined="none_flagged",
    ),
    Metric(
        "recall", "recall_score", "labels", "higher", UNIT, ("Recall", "召回率"),
        ("Of the positives, the share that are flagged.", "实际为正的样本中，被找出的比例。"),
        interval="proportion", formula=f.recall, needs_positive=True, undefined="no_positives",
    ),
    Metric(
        "specificity", "specificity_score", "labels", "higher", UNIT, ("Specificity", "特异度"),
        ("Of the negatives, the share that are left alone.", "实际为负的样本中，被判为负的比例。"),
        interval="proportion", formula=f.specificity, needs_positive=True, undefined="no_negatives",
    ),
    Metric(
        "npv", "npv_score", "labels", "higher", UNIT, ("NPV", "阴性预测值"),
        ("Of the rows left alone, the share that are negative.", "预测为负的样本中，实际为负的比例。"),
        interval="proportion", formula=f.npv, needs_positive=True, undefined="all_flagged",
    ),
    Metric(
        "fpr", "fpr_score", "labels", "lower", UNIT, ("False positive rate", "假阳性率"),
        ("Of the negatives, the share that are flagged.", "实际为负的样本中，被误判为正的比例。"),
        interval="proportion", formula=f.fpr, needs_positive=True, undefined="no_negatives",
    ),
    Metric(
        "fnr", "fnr_score", "labels", "lower", UNIT, ("False negative rate", "假阴性率"),
        ("Of the positives, the share that are missed.", "实际为正的样本中，被漏掉的比例。"),
        interval="proportion", formula=f.fnr, needs_positive=True, undefined="no_positives",
    ),
    Metric(
        "f1", "f1_score", "labels", "higher", UNIT, ("F1", "F1"),
        ("The harmonic mean of precision and recall.", "精确率与召回率的调和平均数。"),
        interval="delta", formula=f.fbeta, needs_positive=True, undefined="no_positives",
    ),
    Metric(
        "macro_precision", None, "labels", "higher", UNIT, ("Macro precision", "宏平均精确率"),
        ("The mean precision of the classes; one that is never predicted counts as 0.",
         "各类别精确率的平均值；从未被预测的类别记为 0。"),
        interval="delta", formula=partial(f.macro, f.precision), per_class=f.precision, undefined="no_positives",
    ),
    Metric(
        "macro_recall", None, "labels", "higher", UNIT, ("Macro recall", "宏平均召回率"),
        ("The mean recall of the classes.", "各类别召回率的平均值。"),
        interval="delta", formula=f.balanced_accuracy, per_class=f.recall, undefined="no_positives",
    ),
    Metric(
        "macro_f1", None, "labels", "higher", UNIT, ("Macro F1", "宏平均 F1"),
        ("The mean F1 of the classes, however rare each is.", "各类别 F1 的平均值，大小类别同等重要。"),
        interval="delta", formula=partial(f.macro, f.fbeta), per_class=f.fbeta, undefined="no_positives",
    ),
    Metric(
        "weighted_f1", None, "labels", "higher", UNIT, ("Weighted F1", "加权 F1"),
        ("The mean F1 of the classes, weighted by their size.", "按类别大小加权的 F1 平均值。"),
        interval="delta", formula=partial(f.weighted, f.fbeta), undefined="no_positives",
    ),
    Metric(
        "micro_f1", None, "labels", "higher", UNIT, ("Micro F1", "微平均 F1"),
        ("F1 of the counts pooled over all classes.", "汇总所有类别的计数后得到的 F1。"),
        interval="delta", formula=f.micro_f1, undefined="no_positives",
    ),
    Metric(
        "min_class_recall", None, "labels", "higher", UNIT, ("Lowest class recall", "最低类别召回率"),
        ("The recall of the class that is found least often.", "表现最差的类别的召回率。"),
        interval="bounds", formula=f.min_class_recall, undefined="no_positives",
    ),
    Metric(
        "mcc", "matthews_corrcoef", "labels", "higher", SIGNED, ("MCC", "马修斯相关系数"),
        ("The correlation of truth and prediction; guessing scores 0.", "真实值与预测值的相关系数；随机猜测为 0。"),
        interval="delta", formula=f.mcc, undefined="constant",
    ),
    Metric(
        "kappa", "cohen_kappa_score", "labels", "higher", SIGNED, ("Kappa", "Kappa 系数"),
        ("Agreement beyond what chance would give.", "扣除偶然一致之后的一致程度。"),
        interval="delta", formula=f.kappa, undefined="constant",
    ),
    Metric(
        "fbeta", "fbeta_score", "labels", "higher", UNIT, ("F-beta", "F-beta"),
        ("Like F1, with recall beta times as important as precision.",
         "类似 F1，但召回率的重要性是精确率的 beta 倍。"),
    ),
    Metric(
        "jaccard", "jaccard_score", "labels", "higher", UNIT, ("Jaccard index", "杰卡德系数"),
        ("The overlap of actual and predicted positives over their union.", "实际正例与预测正例的交集除以并集。"),
    ),
    Metric(
        "zero_one_loss", "zero_one_loss", "labels", "lower", UNIT, ("Zero-one loss", "0-1 损失"),
        ("The share of rows predicted wrong.", "预测错误的样本占比。"),
    ),
    Metric(
        "hamming_loss", "hamming_loss", "labels", "lower", UNIT, ("Hamming loss", "汉明损失"),
        ("The share of single labels predicted wrong.", "预测错误的单个标签占比。"),
    ),
    Metric(
        "likelihood_ratios", "class_likelihood_ratios", "labels", None, NON_NEGATIVE, ("Likelihood ratios", "似然比"),
        ("How a positive and a negative result multiply the odds.", "阳性与阴性结果使几率变为原来的多少倍。"),
    ),
    Metric(
        "confusion_matrix", "confusion_matrix", "labels", None, NON_NEGATIVE, ("Confusion matrix", "混淆矩阵"),
        ("Rows counted by true and predicted class.", "按真实类别与预测类别统计的样本数。"),
    ),
    Metric(
        "class_matrices", "multilabel_confusion_matrix", "labels", None, NON_NEGATIVE,
        ("Class matrices", "逐类混淆矩阵"),
        ("The four outcomes of each class against the rest.", "每个类别相对其余类别的四种结果计数。"),
    ),
    Metric(
        "class_rates", "precision_recall_fscore_support", "labels", None, NON_NEGATIVE, ("Class rates", "逐类指标"),
        ("Precision, recall, F-score and support together.", "同时给出精确率、召回率、F 值与样本数。"),
    ),
    Metric(
        "report", "classification_report", "labels", None, NON_NEGATIVE, ("Classification report", "分类报告"),
        ("A table of the class rates and their averages.", "各类别指标及其平均值的表格。"),
    ),
)
# fmt: on


def f_beta(name: str) -> Metric:
    """The record of a name such as f2 or f0.5."""
    beta = float(name[1:])
    meaning = (
        f"Like F1, with recall {beta:g} times as important as precision.",
        f"类似 F1，但召回率的重要性是精确率的 {beta:g} 倍。",
    )
    f1 = next(metric for metric in METRICS if metric.name == "f1")
    return f1._replace(
        name=name, title=(name.upper(), name.upper()), meaning=meaning, formula=partial(f.fbeta, beta=beta)
    )
