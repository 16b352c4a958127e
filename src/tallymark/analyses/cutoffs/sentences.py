"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "flag_when": ("Flag when", "判正条件"),
        "flag_none": ("never", "全部判负"),
        "cutoff.rule": ("Rule: {rule}.", "规则：{rule}。"),
        "cutoff.none_costs": ("Flagging none costs {cost}.", "全部判负的成本为 {cost}。"),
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
        "rule.constrained": ("highest {metric} with {constraint}", "在 {constraint} 的条件下 {metric} 最高"),
    }
)
