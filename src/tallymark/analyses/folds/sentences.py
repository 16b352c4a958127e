"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "folds": ("Folds", "各折的表现"),
        "folds.caption": ("{metric} over {count} folds", "{count} 折的 {metric}"),
        "folds.mean": ("Mean", "均值"),
        "folds.spread": ("SD", "标准差"),
        "folds.lowest": ("Lowest", "最低"),
        "folds.highest": ("Highest", "最高"),
        "page.folds": (
            "Every metric is the mean of the folds' own. Curves take the same share from the top of each fold, and the "
            "confusion matrix counts all rows.",
            "各指标均为各折指标的平均值。曲线按每折相同的比例取最高分样本；混淆矩阵统计全部样本。",
        ),
        "finding.undefined_fold": (
            "There is no {metrics} in {folds}, so the mean is over the other folds.",
            "{metrics} 在 {folds} 中无定义，其均值仅根据其余各折计算。",
        ),
    }
)
