"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "stability": ("Against development", "与开发样本对比"),
        "page.stability": (
            "The development rows count nowhere else. "
            "They give the score bands, the base of PSI and any tuned cut-off.",
            "开发样本不计入其他各项结果，仅用于确定分数段、PSI 的基准和阈值。",
        ),
        "sample": ("Sample", "样本"),
        "development": ("Development", "开发样本"),
        "evaluated": ("Evaluated", "验证样本"),
        "no_sample": ("(missing)", "（缺失）"),
        "pending": ("Pending", "未到表现期"),
        "gap": ("Gap", "变化"),
        "samples.by": ("{metric} by sample", "各样本的 {metric}"),
        "samples.caption": ("Each sample", "各样本的表现"),
        "gaps.caption": ("From development to the evaluated rows", "验证样本相对开发样本的变化"),
        "sample_bands": ("Score bands of each sample", "各样本的分数段表现"),
        "plot.band_shares": ("Share of rows in each band", "各分数段的样本占比"),
        "shares.note": ("Like PSI, these count the pending rows too.", "与 PSI 一致，此表包含未到表现期的样本。"),
        "finding.none_known": (
            "None of the {rows} rows has an outcome yet, so only their scores are judged.",
            "全部 {rows} 条样本都尚未到表现期，因此仅评估分数本身。",
        ),
        "plot.trend": ("{metric} by {column}", "各 {column} 的 {metric}"),
        "plot.psi_of": ("PSI ({model})", "PSI（{model}）"),
        "finding.overfitted": (
            "{model} does clearly worse than on its development rows: {metric} {value} against {reference}.",
            "{model} 的效果较开发样本明显下降：{metric} 由 {reference} 变为 {value}。",
        ),
        "finding.score_shift": (
            "The scores of {model} have moved from development{where}: PSI {psi}.{others}",
            "{model} 的分数分布{where}较开发样本发生偏移：PSI 为 {psi}。{others}",
        ),
        "finding.shift_in": (" in {slice}", "在“{slice}”中"),
        "finding.shift_also": (" See also {slices}.", "{slices} 也存在偏移。"),
        "finding.pending": (
            "{rows} rows have no outcome yet, and are left out.{where}",
            "{rows} 条样本尚未到表现期，未参与评估。{where}",
        ),
        "finding.pending_scored": (
            "{rows} rows have no outcome yet, and count only in PSI, the mean score and the share flagged.{where}",
            "{rows} 条样本尚未到表现期，仅计入 PSI、平均分和命中比例。{where}",
        ),
        "finding.pending_in": (" They are most or all of {slices}.", "其中 {slices} 的样本全部或大部分尚无表现。"),
    }
)
