"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "slices": ("Slices", "分组表现"),
        "positive_share": ("Positive", "正例率"),
        "slice": ("Slice", "分组"),
        "slices.all": ("{metric} by {column}", "按 {column} 分组：{metric}"),
        "slices.no_value": ("Undefined in a slice", "分组内无定义"),
        "slices.no_interval": ("No interval in a slice", "部分分组无置信区间"),
        "slices.too_small": ("Slices too small to judge: {count}.", "{count} 个分组样本太少，无法判断。"),
        "slices.two_models": (
            "Slices show the baseline and the best of the rest.",
            "分组表现仅列出基线和其余模型中最好的一个。",
        ),
        "slices.largest": (
            "{metric} in the largest {shown} of {total} slices",
            "样本最多的 {shown} 个分组的 {metric}（共 {total} 个）",
        ),
        "slices.weakest": (
            "{metric} in the weakest {shown} of {total} slices",
            "{total} 个分组中最弱的 {shown} 个：{metric}",
        ),
        "page.slices": (
            "Among many slices a few differ by chance. The findings allow for that; these intervals do not.",
            "分组较多时，个别分组的差异可能出于偶然。“主要发现”已对此校正，此处的区间未作校正。",
        ),
        "plot.all_rows": ("All rows", "全部样本"),
        "finding.worse_in_slice": (
            "In {slice}, {model} is worse than {baseline} by {difference} in {metric}.{others}",
            "在 {slice} 中，{model} 的 {metric} 比 {baseline} 差 {difference}。{others}",
        ),
        "finding.weak_slice": (
            "In {slice}, {model} does worse than elsewhere: {metric} {value} against {rest}.{others}",
            "在 {slice} 中，{model} 的表现差于其他分组：{metric} {value}，其他为 {rest}。{others}",
        ),
        "finding.unusual_rate": (
            "In {slice}, {rate} are positive, against {rest} elsewhere.{others}",
            "在 {slice} 中，正例率为 {rate}，其他为 {rest}。{others}",
        ),
        "finding.also_in": (" See also {slices}.", "另见 {slices}。"),
        "finding.dominant_group": (
            "{slice} is {size} of the rows but {share} of the absolute error of {model}.",
            "{slice} 仅占样本的 {size}，却占 {model} 绝对误差的 {share}。",
        ),
    }
)
