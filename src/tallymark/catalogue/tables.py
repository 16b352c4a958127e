"""The functions that give a table or a curve, and so cannot be named in `evaluate`."""

from tallymark.catalogue.record import ANY, NON_NEGATIVE, UNIT, Entry

# fmt: off
ENTRIES = (
    Entry(
        "likelihood_ratios", "class_likelihood_ratios", None, NON_NEGATIVE, ("Likelihood ratios", "似然比"),
        ("How a positive and a negative result multiply the odds.", "阳性与阴性结果使几率变为原来的多少倍。"),
        reads="labels",
    ),
    Entry(
        "confusion_matrix", "confusion_matrix", None, NON_NEGATIVE, ("Confusion matrix", "混淆矩阵"),
        ("Rows counted by true and predicted class.", "按真实类别与预测类别统计的样本数。"),
        reads="labels",
    ),
    Entry(
        "class_matrices", "multilabel_confusion_matrix", None, NON_NEGATIVE, ("Class matrices", "逐类混淆矩阵"),
        ("The four outcomes of each class against the rest.", "每个类别相对其余类别的四种结果计数。"),
        reads="labels",
    ),
    Entry(
        "class_rates", "precision_recall_fscore_support", None, NON_NEGATIVE, ("Class rates", "逐类指标"),
        ("Precision, recall, F-score and support together.", "同时给出精确率、召回率、F 值与样本数。"),
        reads="labels",
    ),
    Entry(
        "report", "classification_report", None, NON_NEGATIVE, ("Classification report", "分类报告"),
        ("A table of the class rates and their averages.", "各类别指标及其平均值的表格。"),
        reads="labels",
    ),
    Entry(
        "calibration_curve", "calibration_curve", None, UNIT, ("Calibration curve", "校准曲线"),
        ("The observed rate against the mean probability, by bin.", "各分箱的实际比例与平均预测概率。"),
        reads="probabilities",
    ),
    Entry(
        "roc_curve", "roc_curve", None, UNIT, ("ROC curve", "ROC 曲线"),
        ("True against false positive rate, by threshold.", "各阈值下的真阳性率与假阳性率。"),
        reads="scores",
    ),
    Entry(
        "pr_curve", "precision_recall_curve", None, UNIT, ("Precision-recall curve", "PR 曲线"),
        ("Precision against recall, by threshold.", "各阈值下的精确率与召回率。"),
        reads="scores",
    ),
    Entry(
        "det_curve", "det_curve", None, UNIT, ("DET curve", "DET 曲线"),
        ("False negative against false positive rate, by threshold.", "各阈值下的假阴性率与假阳性率。"),
        reads="scores",
    ),
    Entry(
        "ks_curve", "ks_curve", None, UNIT, ("KS curve", "KS 曲线"),
        ("The shares of negatives and positives flagged, by threshold.", "各阈值下负例与正例的累计占比。"),
        reads="scores",
    ),
    Entry(
        "gain_curve", "gain_curve", None, UNIT, ("Gain curve", "累计增益曲线"),
        ("Positives captured against rows flagged.", "标记样本占比与捕获正例占比。"),
        reads="scores",
    ),
    Entry(
        "lift_curve", "lift_curve", None, NON_NEGATIVE, ("Lift curve", "提升曲线"),
        ("The positive rate of flagged rows over the overall rate.", "被标记样本的正例率与整体正例率之比。"),
        reads="scores",
    ),
    Entry(
        "threshold_counts", "confusion_matrix_at_thresholds", None, NON_NEGATIVE,
        ("Counts by threshold", "各阈值的混淆矩阵"),
        ("The four outcomes at each threshold.", "每个阈值下的四种结果计数。"),
        reads="scores",
    ),
    Entry(
        "threshold_metric", "metric_at_thresholds", None, ANY, ("Metric by threshold", "各阈值的指标"),
        ("Any label metric at each threshold.", "任一标签指标在每个阈值下的取值。"),
        reads="scores",
    ),
    Entry(
        "area", "auc", None, ANY, ("Area under a curve", "曲线下面积"),
        ("The area under given points, by trapezoids.", "用梯形法求给定各点下方的面积。"),
        reads="curve",
    ),
)
# fmt: on
