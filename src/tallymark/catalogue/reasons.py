"""Why a metric can have no value, or never has an interval."""

from tallymark.messages.message import Message

ONE_CLASS = Message("the truth has only one class", "真实标签只有一个类别")
NO_POSITIVES = Message("the truth has no positives", "真实标签中没有正例")
NO_NEGATIVES = Message("the truth has no negatives", "真实标签中没有负例")
NONE_FLAGGED = Message("no row is predicted positive", "没有样本被预测为正")
ALL_FLAGGED = Message("no row is predicted negative", "没有样本被预测为负")
CONSTANT = Message("the truth or the prediction never varies", "真实值或预测值始终不变")
CONSTANT_TRUTH = Message("the truth never varies", "真实值始终不变")
ALL_ZERO = Message("the truth is zero throughout", "真实值全为零")
SOME_ZERO = Message("the truth has zeros; use WAPE", "真实值中有零，请改用 WAPE")
NO_FALSE_ALARMS = Message("no negative is flagged, or there is no positive", "没有负例被判为正，或没有正例")
NO_TRUE_NEGATIVES = Message("every negative is flagged, or there is no positive", "所有负例均被判为正，或没有正例")
BY_FORMULA = Message("its formula gives no number on these rows", "其公式在这些样本上没有数值")
PENDING = Message("no outcome is known yet", "尚未到表现期")
NOISE_ONLY_ADDS = Message(
    "no interval, since sampling noise only ever adds to it", "抽样误差只会使其偏大，因此不给出区间"
)
ONE_ROW = Message("no interval, since it rests on a single row", "仅取决于单个样本，因此不给出区间")

# Why a model cannot give a metric, by what that reads.
LACKS = {
    "errors": Message("it needs numeric predictions", "需要数值型预测"),
    "rows": Message("it needs a score for each label", "需要每个标签的分数"),
    "labels": Message("it needs predicted labels or a cut-off", "需要预测标签或阈值"),
    "score_alone": Message("it needs scores, or for the share flagged a cut-off", "需要预测分数；命中比例还需要阈值"),
    "scores": Message("it needs scores", "需要预测分数"),
    "probabilities": Message("it needs probabilities, all within 0 and 1", "需要介于 0 与 1 之间的预测概率"),
}
