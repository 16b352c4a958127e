"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "plot.calibration": ("Calibration", "校准曲线"),
        "plot.mean_prediction": ("Predicted probability", "预测概率"),
        "plot.observed_rate": ("Observed rate", "实际正例率"),
        "plot.confidence": ("Confidence in the predicted class", "预测类别的置信度"),
        "plot.share_right": ("Share predicted right", "实际准确率"),
        "finding.miscalibrated": (
            "{model} is miscalibrated: it predicts {predicted} where {observed} are positive.",
            "{model} 的概率未校准：平均预测 {predicted}，实际正例率 {observed}。",
        ),
        "finding.overconfident": (
            "{model} is miscalibrated: its mean confidence is {predicted} but {observed} are right.",
            "{model} 的概率未校准：平均置信度 {predicted}，实际正确率 {observed}。",
        ),
        "finding.miscalibrated_shape": (
            "{model} is miscalibrated: its probabilities are {error} points off on average.",
            "{model} 的概率未校准：与实际比例平均相差 {error} 个百分点。",
        ),
    }
)
