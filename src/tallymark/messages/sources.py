"""Sentences of the sources layer, as (English, Chinese)."""

MESSAGES: dict[str, tuple[str, str]] = {
    "source.title": (
        "Skipped {count} title row(s) above the header of {file}, starting with {first}.",
        "已跳过 {file} 表头上方的 {count} 行标题（以 {first} 开头）。",
    ),
    "source.sheet": (
        "Read sheet {sheet} of {file}, the only one with data.",
        "已读取 {file} 中唯一有数据的工作表 {sheet}。",
    ),
    "source.empty": (
        "Skipped {file}, which is empty.",
        "已跳过空文件 {file}。",
    ),
    "source.decimal_comma": (
        "Commas in {columns} are read as decimal marks.",
        "{columns} 列中的逗号按小数点读取。",
    ),
    "source.thousands": (
        "Numbers in {columns} are read as having thousands separators.",
        "{columns} 列中的数字按带千位分隔符读取。",
    ),
    "source.percent": (
        "Percentages in {columns} are read as fractions: 45% is 0.45.",
        "{columns} 列中的百分数已换算为小数，如 45% 即 0.45。",
    ),
    "source.word_among_numbers": (
        "Labels are read as text, and {word} as a class: it stands among the numbers of {column}.",
        "{column} 列的数字中混有 {word}，因此标签按文本读取，{word} 计为一个类别。",
    ),
    "source.case_folded": (
        "Labels are compared and shown in lower case, half-width and without a final full stop.",
        "标签不区分大小写和全半角，并忽略末尾句号。",
    ),
    "source.unmatched": (
        "{file} lacks {count:,} of the {total:,} ids.",
        "共 {total:,} 个 ID，{file} 缺少其中 {count:,} 个。",
    ),
}
