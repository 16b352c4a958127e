"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "flag_when": ("Flag when", "命中条件"),
        "flag_none": ("never", "均不命中"),
        "cutoff.rule": ("Rule: {rule}.", "规则：{rule}。"),
        "cutoff.none_costs": ("Flagging none costs {cost}.", "不设阈值（均不命中）时的成本为 {cost}。"),
        "cutoff.cross_fitted": (
            "{mark} Judged on rows that did not choose the cut-off; without {mark}, on those that did.",
            "{mark} 交叉拟合值：在未参与选择阈值的样本上评估；本表其余数值来自选择阈值的样本。",
        ),
        "plot.cutoff": ("Choice of cut-off", "阈值选择"),
        "plot.cutoff_at": ("Cut-off: {condition}", "阈值：{condition}"),
        "rule.default": ("the default for probabilities", "概率的默认阈值"),
        "rule.fixed": ("as given", "指定阈值"),
        "rule.cost": ("least cost, at {fp} per false alarm and {fn} per miss", "成本最低（误报 {fp}，漏报 {fn}）"),
        "rule.best": ("highest {metric}", "{metric} 最高"),
        "rule.constrained": ("highest {metric} with {constraint}", "{constraint} 时 {metric} 最高"),
        "rule.carried": ("{rule}, on the development rows", "按开发样本确定，{rule}"),
        "cutoff.idle": (
            "The default cut-off of 0.5 flags nobody, so its metrics are not shown. Choose one with {option.cutoff}.",
            "默认阈值 0.5 未命中任何样本，因此不列出基于阈值的指标。请用 {option.cutoff} 指定阈值。",
        ),
    }
)
