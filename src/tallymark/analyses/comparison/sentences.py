"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "metrics": ("Metrics", "评估指标"),
        "baseline": ("baseline", "基线"),
        "tied_with_best": ("Lead", "领先"),
        "best": ("best", "最佳"),
        "tied": ("tied", "并列"),
        "corrected": (
            "Marks and p values allow for the number of models, and so do the limits of those tied for the lead.",
            "标记与 p 值已作多重比较校正；并列领先的模型，其区间也已考虑择优带来的偏差。",
        ),
        "page.cross_fitted": (
            "{mark} Cross-fitted: the cut-off is chosen on some rows and judged on others, so this is what to expect "
            "on new data. So are the confusion matrix and the figures per class and per slice.",
            "{mark} 交叉拟合值：在一部分样本上选择阈值，在其余样本上评估，反映在新数据上的预期表现。"
            "混淆矩阵以及各类别、各分组的指标同样如此。",
        ),
        "page.intervals": (
            "The small figures are {level} confidence intervals.",
            "数值下方的小字为 {level} 置信区间。",
        ),
        "page.differences": (
            "Each model is compared with {baseline} on the same rows; "
            "only clear differences are called better or worse.",
            "各模型均在相同样本上与 {baseline} 比较；仅在差异显著时标注“更好”或“更差”。",
        ),
        "page.some_models": (
            "Tables and plots of a single model are given for {models}.",
            "单个模型的图表仅列出 {models}。",
        ),
        "finding.auc_below_half": (
            "{model} ranks the classes backwards (AUC {auc}). Check {option.positive} and {option.lower_is_positive}.",
            "{model} 的排序方向相反（AUC {auc}）。请检查 {option.positive} 和 {option.lower_is_positive}。",
        ),
        "finding.no_better_than_trivial": (
            "On {metric}, {models} did not clearly beat {trivial}.",
            "以 {metric} 衡量，{models} 并不明显优于“{trivial}”。",
        ),
        "finding.worse_than_trivial": (
            "On {metric}, {models} did clearly worse than {trivial}.",
            "以 {metric} 衡量，{models} 明显差于“{trivial}”。",
        ),
        "finding.behind_trivial": (
            "On {metric}, {models} did worse than {trivial}.",
            "以 {metric} 衡量，{models} 差于“{trivial}”。",
        ),
        "finding.chance": (
            "The labels of {models} do not clearly agree with the truth more than guesses would.",
            "{models} 的预测与真实值的一致程度并不明显高于随机猜测。",
        ),
    }
)
