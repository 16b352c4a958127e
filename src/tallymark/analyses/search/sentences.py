"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "found_slices": ("Where it fails", "薄弱群体"),
        "found.group": ("Group", "群体"),
        "found.inside": ("In it", "群体内"),
        "found.rest": ("Elsewhere", "其余样本"),
        "found.weak": ("{metric} of {model} in the groups where it is weak", "{model} 表现薄弱的群体：{metric}"),
        "found.worse": (
            "{metric} of {model} minus {baseline}, in the groups where it is worse",
            "{model} 差于 {baseline} 的群体：{metric} 之差",
        ),
        "found.method": (
            "The groups were chosen on some rows and measured on others, so the search does not flatter these figures.",
            "群体在一部分样本上选出，在其余样本上评估，因此数值不受搜索过程的影响。",
        ),
        "found.none": ("No weak group was found in {columns}.", "在 {columns} 中未发现薄弱群体。"),
        "found.and": (" and ", " 且 "),
        "found.missing": ("{column} missing", "{column} 缺失"),
        "finding.found_weak": (
            "Where {group}, {model} is weak: {metric} {value} against {rest} elsewhere.{others}",
            "在 {group} 的样本中，{model} 表现薄弱：{metric} 为 {value}，其余为 {rest}。{others}",
        ),
        "finding.found_worse": (
            "Where {group}, {model} is worse than {baseline} by {value} in {metric}.{others}",
            "在 {group} 的样本中，{model} 的 {metric} 比 {baseline} 差 {value}。{others}",
        ),
        "finding.found_more": (" Further groups found: {count}.", "另发现 {count} 个群体。"),
    }
)
