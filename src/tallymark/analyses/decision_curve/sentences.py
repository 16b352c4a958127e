"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "thresholds": ("Thresholds", "各阈值的表现"),
        "thresholds.caption": ("At each threshold", "各阈值下的指标"),
        "thresholds.at": ("At a prevalence of {share}", "正例率为 {share} 时"),
        "npv": ("NPV", "阴性预测值"),
        "net_benefit": ("Net benefit", "净获益"),
        "net_benefit_of_all": ("Flagging all", "全部干预的净获益"),
        "plot.decision_curve": ("Decision curve", "决策曲线"),
        "plot.risk": ("Threshold probability", "阈值概率"),
        "plot.act_on_all": ("Flag all", "全部干预"),
        "plot.act_on_none": ("Flag none", "均不干预"),
    }
)
