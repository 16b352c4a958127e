"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "deciles": ("Deciles", "十分位表"),
        "bands": ("Score bands", "分数段表现"),
        "share": ("Share", "样本占比"),
        "negatives": ("Negatives", "负例数"),
        "cumulative_rate": ("Cumulative rate", "累计正例率"),
        "plot.tradeoff": ("Acceptance and risk", "通过率与风险"),
        "plot.accepted": ("Share of rows accepted", "通过率"),
        "plot.rate_accepted": ("Positive rate among them", "通过样本的正例率"),
        "captured": ("Captured", "累计捕获率"),
        "deciles.caption": ("Bands of score, most positive first", "各分数段（风险从高到低）"),
        "plot.roc": ("ROC curve", "ROC 曲线"),
        "plot.precision_recall": ("Precision and recall", "精确率-召回率曲线"),
        "plot.ks": ("KS curve", "KS 曲线"),
        "plot.det": ("DET curve", "DET 曲线"),
        "plot.gain": ("Cumulative gain", "累计增益曲线"),
        "plot.lift": ("Cumulative lift", "累计提升曲线"),
        "plot.scores": ("Scores by class", "各类别的分数分布"),
        "plot.fpr": ("False positive rate", "假阳性率"),
        "plot.tpr": ("True positive rate", "真阳性率"),
        "plot.fnr": ("False negative rate", "假阴性率"),
        "plot.flagged": ("Share of rows flagged", "命中比例"),
        "plot.captured": ("Share of positives captured", "捕获的正例比例"),
        "plot.class_flagged": ("Share of the class flagged", "各类样本的累计占比"),
        "plot.class_share": ("Share of the class", "占该类的比例"),
        "plot.chance": ("Chance", "随机猜测"),
        "plot.prevalence": ("Prevalence {rate}", "正例率 {rate}"),
        "plot.positives": ("Positives", "正例"),
        "plot.negatives": ("Negatives", "负例"),
        "plot.ks_at": ("{model}: KS {value} at {score}", "{model}：KS {value}，位于 {score}"),
    }
)
