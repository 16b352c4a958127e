"""Records of the metrics of scores and probabilities."""

from tallymark.formulas.catalogue.record import ANY, NON_NEGATIVE, SIGNED, UNIT, UP_TO_ONE, Metric

# fmt: off
METRICS = (
    Metric(
        "roc_auc", "roc_auc_score", "scores", "higher", UNIT, ("AUC", "AUC"),
        ("The chance that a positive outscores a negative; guessing scores 0.5.",
         "ROC 曲线下面积：正例得分高于负例的概率；随机猜测为 0.5。"),
        interval="delta",
    ),
    Metric(
        "average_precision", "average_precision_score", "scores", "higher", UNIT, ("Average precision", "平均精确率"),
        ("The mean precision at the rank of each positive; guessing scores the positive rate.",
         "各正例所在位置的精确率的平均值；随机猜测等于正例率。"),
        interval="delta", undefined="no_positives",
    ),
    Metric(
        "gini", "gini_score", "scores", "higher", SIGNED, ("Gini", "基尼系数"),
        ("2 AUC - 1; guessing scores 0.", "2 × AUC - 1；随机猜测为 0。"),
        interval="delta", needs_positive=True,
    ),
    Metric(
        "ks", "ks_score", "scores", "higher", UNIT, ("KS", "KS 值"),
        ("The widest gap between the shares of positives and of negatives flagged.",
         "正例与负例累计占比之差的最大值。"),
        interval="bounds", needs_positive=True,
    ),
    Metric(
        "precision_at_recall", "precision_at_recall", "scores", "higher", UNIT,
        ("Precision at recall", "给定召回率的精确率"),
        ("The best precision with at least a given recall.", "召回率不低于给定值时的最高精确率。"),
    ),
    Metric(
        "recall_at_precision", "recall_at_precision", "scores", "higher", UNIT,
        ("Recall at precision", "给定精确率的召回率"),
        ("The best recall with at least a given precision.", "精确率不低于给定值时的最高召回率。"),
    ),
    Metric(
        "log_loss", "log_loss", "probabilities", "lower", NON_NEGATIVE, ("Log loss", "对数损失"),
        ("The mean of -ln(the probability given to the truth); confident mistakes cost most.",
         "真实类别概率的负对数的平均值；越自信的错误代价越大。"),
        interval="delta",
    ),
    Metric(
        "brier", "brier_score_loss", "probabilities", "lower", (0.0, 2.0), ("Brier score", "Brier 分数"),
        ("The mean squared gap between probability and outcome.", "预测概率与实际结果之差的平方的平均值。"),
        interval="delta",
    ),
    Metric(
        "ece", "calibration_error", "probabilities", "lower", UNIT, ("Calibration error", "校准误差"),
        ("The mean gap between predicted and observed rates, over ten equal-width bins.",
         "十个等宽分箱中，预测概率与实际比例之差的平均值。"),
        interval="none",
    ),
    Metric(
        "d2_log_loss", "d2_log_loss_score", "probabilities", "higher", UP_TO_ONE, ("D² of log loss", "对数损失 D²"),
        ("The share of log loss removed, against the class shares.", "相对于类别占比，对数损失减少的比例。"),
    ),
    Metric(
        "d2_brier", "d2_brier_score", "probabilities", "higher", UP_TO_ONE, ("D² of Brier score", "Brier 技巧分数"),
        ("The share of Brier loss removed, against the class shares.", "相对于类别占比，Brier 分数减少的比例。"),
    ),
    Metric(
        "calibration_curve", "calibration_curve", "probabilities", None, UNIT, ("Calibration curve", "校准曲线"),
        ("The observed rate against the mean probability, by bin.", "各分箱的实际比例与平均预测概率。"),
    ),
    Metric(
        "top_k_accuracy", "top_k_accuracy_score", "scores", "higher", UNIT, ("Top-k accuracy", "Top-k 准确率"),
        ("The share of rows whose class is among the k highest scores.", "真实类别位于得分前 k 名的样本占比。"),
    ),
    Metric(
        "hinge_loss", "hinge_loss", "scores", "lower", NON_NEGATIVE, ("Hinge loss", "合页损失"),
        ("The mean shortfall of the margin from 1.", "间隔不足 1 的部分的平均值。"),
    ),
    Metric(
        "coverage_error", "coverage_error", "rows", "lower", NON_NEGATIVE, ("Coverage error", "覆盖误差"),
        ("How many top labels it takes to include all true ones.", "涵盖全部真实标签平均需要取前多少个标签。"),
    ),
    Metric(
        "label_ranking_loss", "label_ranking_loss", "rows", "lower", UNIT, ("Ranking loss", "排序损失"),
        ("The share of (true, false) label pairs out of order.", "顺序错误的真假标签对的占比。"),
    ),
    Metric(
        "lrap", "label_ranking_average_precision_score", "rows", "higher", UNIT, ("LRAP", "标签排序平均精确率"),
        ("The average precision of the labels within each row.", "每个样本内标签排序的平均精确率。"),
    ),
    Metric(
        "dcg", "dcg_score", "rows", "higher", ANY, ("DCG", "折损累计增益"),
        ("Relevance summed in ranked order, discounted by log rank.", "按名次的对数折损后的相关度之和。"),
    ),
    Metric(
        "ndcg", "ndcg_score", "rows", "higher", UNIT, ("NDCG", "归一化折损累计增益"),
        ("DCG as a share of the best possible.", "DCG 与最优 DCG 之比。"),
    ),
    Metric(
        "roc_curve", "roc_curve", "scores", None, UNIT, ("ROC curve", "ROC 曲线"),
        ("True against false positive rate, by threshold.", "各阈值下的真阳性率与假阳性率。"),
    ),
    Metric(
        "pr_curve", "precision_recall_curve", "scores", None, UNIT, ("Precision-recall curve", "PR 曲线"),
        ("Precision against recall, by threshold.", "各阈值下的精确率与召回率。"),
    ),
    Metric(
        "det_curve", "det_curve", "scores", None, UNIT, ("DET curve", "DET 曲线"),
        ("False negative against false positive rate, by threshold.", "各阈值下的假阴性率与假阳性率。"),
    ),
    Metric(
        "ks_curve", "ks_curve", "scores", None, UNIT, ("KS curve", "KS 曲线"),
        ("The shares of negatives and positives flagged, by threshold.", "各阈值下负例与正例的累计占比。"),
    ),
    Metric(
        "gain_curve", "gain_curve", "scores", None, UNIT, ("Gain curve", "累计增益曲线"),
        ("Positives captured against rows flagged.", "标记样本占比与捕获正例占比。"),
    ),
    Metric(
        "lift_curve", "lift_curve", "scores", None, NON_NEGATIVE, ("Lift curve", "提升曲线"),
        ("The positive rate of flagged rows over the overall rate.", "被标记样本的正例率与整体正例率之比。"),
    ),
    Metric(
        "threshold_counts", "confusion_matrix_at_thresholds", "scores", None, NON_NEGATIVE,
        ("Counts by threshold", "各阈值的混淆矩阵"),
        ("The four outcomes at each threshold.", "每个阈值下的四种结果计数。"),
    ),
    Metric(
        "threshold_metric", "metric_at_thresholds", "scores", None, ANY, ("Metric by threshold", "各阈值的指标"),
        ("Any label metric at each threshold.", "任一标签指标在每个阈值下的取值。"),
    ),
    Metric(
        "area", "auc", "curve", None, ANY, ("Area under a curve", "曲线下面积"),
        ("The area under given points, by trapezoids.", "用梯形法求给定各点下方的面积。"),
    ),
)
# fmt: on
