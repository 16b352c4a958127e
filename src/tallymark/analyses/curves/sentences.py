"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "deciles": ("Deciles", "十分位表"),
        "captured": ("Captured", "累计捕获率"),
        "deciles.caption": ("Bands of score, most positive first", "按分数分段，最可能为正类的在前"),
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
        "plot.flagged": ("Share of rows flagged", "判为正类的样本比例"),
        "plot.captured": ("Share of positives captured", "捕获的正例比例"),
        "plot.class_flagged": ("Share of the class flagged", "各类被判为正类的比例"),
        "plot.class_share": ("Share of the class", "占该类的比例"),
        "plot.chance": ("Chance", "随机猜测"),
        "plot.prevalence": ("Prevalence {rate}", "正例率 {rate}"),
        "plot.positives": ("Positives", "正例"),
        "plot.negatives": ("Negatives", "负例"),
        "plot.ks_at": ("{model}: KS {value} at {score}", "{model}：KS {value}，位于 {score}"),
    }
)
