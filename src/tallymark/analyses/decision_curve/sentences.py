"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "thresholds": ("Thresholds", "各阈值的表现"),
        "thresholds.caption": ("At each threshold", "各阈值下的指标"),
        "net_benefit": ("Net benefit", "净获益"),
        "net_benefit_of_all": ("Flagging all", "全部判正的净获益"),
        "plot.decision_curve": ("Decision curve", "决策曲线"),
        "plot.risk": ("Threshold probability", "阈值概率"),
        "plot.act_on_all": ("Flag all", "全部判正"),
        "plot.act_on_none": ("Flag none", "全部判负"),
    }
)
