"""The sentences of the verdict."""

from tallymark.messages.message import Phrasebook

_PAIR = "{metric} {value} against {baseline_value}, a difference of {difference}{interval}."
_PAIR_ZH = "{metric} 分别为 {value} 和 {baseline_value}，差值 {difference}{interval}。"

say = Phrasebook(
    {
        "interval": (" ({level} interval {low} to {high})", "（{level} 置信区间 {low} 至 {high}）"),
        "because": ("{clause} ({reason})", "{clause}（{reason}）"),
        "cross_fitted": ("cross-fitted {metric}", "交叉拟合的 {metric}"),
        "of_model": ("{metric} of {model}", "{model} 的 {metric}"),
        "better": ("{model} is better than {baseline}: " + _PAIR, "“{model}”的表现优于“{baseline}”：" + _PAIR_ZH),
        "worse": ("{model} is worse than {baseline}: " + _PAIR, "“{model}”的表现不如“{baseline}”：" + _PAIR_ZH),
        "unclear": (
            "There is no clear difference between {model} and {baseline}: " + _PAIR,
            "“{model}”与“{baseline}”没有明显差异：" + _PAIR_ZH,
        ),
        "untested": (
            "{model} was not tested against {baseline}: " + _PAIR,
            "未检验 {model} 与 {baseline} 的差异：" + _PAIR_ZH,
        ),
        "untested_because": (
            "{model} was not tested against {baseline} ({reason}): " + _PAIR,
            "未检验 {model} 与 {baseline} 的差异（{reason}）：" + _PAIR_ZH,
        ),
        "undecided": (
            "There is no verdict on {model} against {baseline} ({reason}): " + _PAIR,
            "无法判断 {model} 与 {baseline} 的优劣（{reason}）：" + _PAIR_ZH,
        ),
        "alike": (
            "{model} and {baseline} differ by too little to show: {metric} {value} against {baseline_value}.",
            "{model} 与 {baseline} 的差异小于所显示的精度：{metric} 分别为 {value} 和 {baseline_value}。",
        ),
        "setback": ("But {model} is clearly worse on {metrics}.", "但 {model} 在以下指标上明显更差：{metrics}。"),
        "setback.metric": ("{metric} ({value} against {baseline_value})", "{metric}（{value} 对 {baseline_value}）"),
        "rows_needed": ("About {rows} would settle it.", "约需 {rows}才能分出高下。"),
        "rows": ("{count} rows", "{count} 条样本"),
        "ids": ("{count} different ids", "{count} 个不同的 ID "),
        "queries": ("{count} queries", "{count} 个查询"),
        "no_number": ("No practical number of rows would settle it.", "差异太小，现实的样本量都难以分出高下。"),
        "many.clear": (
            "{model} is clearly the best of {count} models: {metric} {value}{interval}.",
            "{model} 明显是 {count} 个模型中最好的：{metric} 为 {value}{interval}。",
        ),
        "many.tied": (
            "{model} is the best of {count} models on these rows: {metric} {value}{interval}.",
            "在这些样本上，{model} 是 {count} 个模型中最好的：{metric} 为 {value}{interval}。",
        ),
        "many.ties": ("Tied with it: {models}.", "与它没有明显差异的有：{models}。"),
        "many.rows_needed": (
            "About {rows} would settle its lead over {model}.",
            "约需 {rows}才能确认它优于 {model}。",
        ),
        "many.no_number": (
            "No practical number of rows would settle its lead over {model}.",
            "现实的样本量都难以确认它优于 {model}。",
        ),
        "many.untested": (
            "{model} is the best of {count} models on these rows, untested: {metric} {value}.",
            "在这些样本上，{model} 是 {count} 个模型中最好的（未作检验）：{metric} 为 {value}。",
        ),
        "many.undecided": (
            "{model} is the best of {count} models on these rows, with no verdict ({reason}): {metric} {value}.",
            "在这些样本上，{model} 是 {count} 个模型中最好的，但无法作出结论（{reason}）：{metric} 为 {value}。",
        ),
        "backwards": (
            "There is no verdict on {metric}: the scores of {models} rank the classes backwards. "
            "Check {option.positive} and {option.lower_is_positive}.",
            "{models} 的排序方向相反，{metric} 没有意义。请检查 {option.positive} 和 {option.lower_is_positive}。",
        ),
        "undefined": ("{metric} is undefined: {reason}.", "{metric} 无定义：{reason}。"),
        "alone": ("{metric} is {value}{interval}.", "{metric} 为 {value}{interval}。"),
        "unjudged": (
            "{metric} is {value}, with no verdict ({reason}).",
            "{metric} 为 {value}，无法作出结论（{reason}）。",
        ),
        "chance": (
            "{metric} is {value}{interval}, but the predictions are not clearly better than guessing.",
            "{metric} 为 {value}{interval}，但预测并不明显优于随机猜测。",
        ),
        "trivial.untested": (
            "{metric} is {value}, against the trivial predictor's {trivial}.",
            "{metric} 为 {value}，无模型基准为 {trivial}。",
        ),
        "trivial.better": (
            "{metric} is {value}{interval}, clearly ahead of the trivial predictor's {trivial}.",
            "{metric} 为 {value}{interval}，明显优于无模型基准的 {trivial}。",
        ),
        "trivial.worse": (
            "{metric} is {value}{interval}, clearly worse than the trivial predictor's {trivial}.",
            "{metric} 为 {value}{interval}，明显差于无模型基准的 {trivial}。",
        ),
        "trivial.unclear": (
            "{metric} is {value}{interval}, not clearly ahead of the trivial predictor's {trivial}.",
            "{metric} 为 {value}{interval}，并不明显优于无模型基准的 {trivial}。",
        ),
    }
)
