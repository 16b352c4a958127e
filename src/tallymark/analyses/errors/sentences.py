"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "errors": ("Errors", "误差分析"),
        "output": ("Output", "输出"),
        "outputs.all": ("Per output", "各输出的指标"),
        "outputs.first": ("The first {shown} of {total} outputs", "{total} 个输出中的前 {shown} 个"),
        "plot.residuals": ("Residuals", "残差图"),
        "plot.predicted_vs_actual": ("Predicted and actual", "预测值与实际值"),
        "plot.outputs": ("All {count} outputs together", "{count} 个输出合并显示"),
        "plot.predicted": ("Predicted", "预测值"),
        "plot.actual": ("Actual", "实际值"),
        "plot.residual": ("Actual minus predicted", "实际值 - 预测值"),
        "plot.points": ("Points per cell", "每格样本数"),
        "plot.sample": ("A sample of {shown} of {total} points", "从 {total} 个点中抽取 {shown} 个"),
    }
)
