"""Why an estimate has no interval, or a comparison no test."""

from tallymark.messages.message import Message, Phrasebook

NO_SPREAD = Message("no interval, since the rows show no spread", "各样本之间没有差异，因此不给出区间")
ONE_CLUSTER = Message(
    "a single cluster allows no interval, test or cross-fitting", "只有一个群组，无法计算区间、检验或交叉拟合"
)
NEEDS_ROWS = Message(
    "not computed: this interval, test or cross-fitting needs all rows on one machine",
    "该区间、检验或交叉拟合需要把所有样本放在同一台机器上，因此未计算",
)
OTHER_FOLDS = Message("the two have a value in different folds", "两者有定义的折不同")
TURNED_OFF = Message("intervals were turned off", "未计算置信区间")
TOO_SMALL_TO_SHOW = Message("the difference is too small to show in the figures", "差异小于所显示的精度")

too_few = Phrasebook(
    {
        "rows": ("too few rows: {count}, where {least} are needed", "样本太少：仅 {count} 行，至少需要 {least} 行"),
        "positives": (
            "too few positives: {count}, where {least} are needed",
            "正例太少：仅 {count} 个，至少需要 {least} 个",
        ),
        "negatives": (
            "too few negatives: {count}, where {least} are needed",
            "负例太少：仅 {count} 个，至少需要 {least} 个",
        ),
        "rarer": (
            "too few rows outside the largest class: {count}, where {least} are needed",
            "最大类别之外的样本太少：仅 {count} 个，至少需要 {least} 个",
        ),
        "clusters": (
            "too few clusters: {count}, where {least} are needed",
            "群组太少：仅 {count} 个，至少需要 {least} 个",
        ),
        "clusters_of_class": (
            "too few clusters hold the rarer rows: {count}, where {least} are needed",
            "含少数类样本的群组太少：仅 {count} 个，至少需要 {least} 个",
        ),
        "effective": (
            "the weights are so uneven that they amount to {count} rows, where {least} are needed",
            "权重过于悬殊，仅相当于 {count} 行样本，至少需要 {least} 行",
        ),
    }
)
