"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "confusion_matrix": ("Confusion matrix", "混淆矩阵"),
        "classes": ("Classes", "各类别表现"),
        "class": ("Class", "类别"),
        "support": ("Support", "样本数"),
        "truth_by_pred": ("True \\ predicted", "真实 \\ 预测"),
        "true_class": ("True class", "真实类别"),
        "predicted_as": ("Predicted as", "预测类别"),
        "count": ("Count", "数量"),
        "of_class": ("Of class", "占该类"),
        "no_class": ("(no class)", "（非已知类别）"),
        "classes.all": ("Per class", "各类别指标"),
        "classes.weakest": ("The weakest {shown} of {total} classes by F1", "{total} 个类别中 F1 最低的 {shown} 个"),
        "confusions.by_count": ("Top confusions by count", "主要混淆：按数量"),
        "confusions.by_share": ("Top confusions by share of the class", "主要混淆：按占该类的比例"),
        "plot.most_confused": ("The {shown} most confused of {total} classes", "{total} 个类别中最易混淆的 {shown} 个"),
        "plot.true_class_share": ("Share of the true class", "占真实类别的比例"),
        "finding.never_predicted": ("{model} never predicts {labels}.", "{model} 从未预测 {labels}。"),
        "finding.unknown_labels": (
            "In {amount}, {model} predicts a label that is no class ({labels}); these count as errors.",
            "{model} 有 {amount} 预测了不存在的类别（{labels}），均计为错误。",
        ),
        "finding.unknown_labels_f1": (
            "In {amount}, {model} predicts a label that is no class ({labels}). These count as errors; scikit-learn "
            "counts them as classes, for a macro F1 of {theirs}.",
            "{model} 有 {amount} 预测了不存在的类别（{labels}），均计为错误；"
            "scikit-learn 将其视为类别，宏平均 F1 为 {theirs}。",
        ),
    }
)
