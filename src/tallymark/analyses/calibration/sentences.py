"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "calibration": ("Calibration", "概率校准"),
        "predicted": ("Predicted", "预测概率"),
        "observed": ("Observed", "实际正例率"),
        "calibration.slices": ("Predicted and observed in each slice", "各分组的预测与实际"),
        "calibration.some_slices": (
            "Predicted and observed in the {shown} of {total} slices where they differ most clearly",
            "{total} 个分组中预测与实际差异最显著的 {shown} 个",
        ),
        "calibration.test": (
            "p is from a two-sided binomial test of each slice by itself.",
            "p 值来自对各分组单独进行的双侧二项检验。",
        ),
        "finding.miscalibrated_range": (
            "{model} is miscalibrated: in the {rows} rows where it predicts about {predicted}, {observed} come true.",
            "“{model}”的预测与实际不符：预测概率约为 {predicted} 的 {rows} 条样本中，实际比例为 {observed}。",
        ),
        "finding.miscalibrated_slice": (
            "In {slice}, {model} predicts {predicted} where {observed} are positive.{others}",
            "在 {slice} 中，{model} 的平均预测概率为 {predicted}，实际正例率为 {observed}。{others}",
        ),
        "finding.off_also_in": (" It is also off in {slices}.", "{slices} 同样存在偏差。"),
        "plot.calibration": ("Calibration", "校准曲线"),
        "plot.mean_prediction": ("Predicted probability", "预测概率"),
        "plot.observed_rate": ("Observed rate", "实际正例率"),
        "plot.confidence": ("Confidence in the predicted class", "预测类别的置信度"),
        "plot.share_right": ("Share predicted right", "实际准确率"),
        "finding.miscalibrated": (
            "{model} is miscalibrated: it predicts {predicted} where {observed} are positive.",
            "“{model}”的预测与实际不符：平均预测 {predicted}，实际正例率 {observed}。",
        ),
        "finding.overconfident": (
            "{model} is miscalibrated: its mean confidence is {predicted} but {observed} are right.",
            "“{model}”的预测与实际不符：平均置信度 {predicted}，实际正确率 {observed}。",
        ),
        "finding.miscalibrated_shape": (
            "{model} is miscalibrated: its probabilities are {error} points off on average.",
            "“{model}”的预测与实际不符：与实际比例平均相差 {error} 个百分点。",
        ),
    }
)
