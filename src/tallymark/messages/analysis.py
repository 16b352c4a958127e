"""Sentences of the analysis layer, as (English, Chinese)."""

_PAIR = "{metric} {value} against {baseline_value}, a difference of {difference}{interval}."
_PAIR_ZH = "{metric} 为 {value} 对 {baseline_value}，差值 {difference}{interval}。"

MESSAGES: dict[str, tuple[str, str]] = {
    # Fragments
    "and_more": ("{items} and {count:,} more", "{items} 等（另有 {count:,} 个）"),
    "rows": ("{count:,} rows", "{count:,} 行"),
    "slice": ("{column} = {value}", "{column} = {value}"),
    "missing_value": ("(missing)", "（缺失）"),
    "missing_in": ("{count:,} in {column}", "{column} 缺 {count:,} 个"),
    "not_the_positive": ("not {label}", "非 {label}"),
    "interval": (" ({level} interval {low} to {high})", "（{level} 置信区间 {low} 至 {high}）"),
    "because": ("{clause} ({reason})", "{clause}（{reason}）"),
    "cross_fitted": ("cross-fitted {metric}", "交叉拟合的 {metric}"),
    "of_model": ("{metric} of {model}", "{model} 的 {metric}"),
    "task.binary": ("binary", "二分类"),
    "task.multiclass": ("multiclass", "多分类"),
    "task.multilabel": ("multilabel", "多标签分类"),
    "task.regression": ("regression", "回归"),
    "trivial.each": ("the best constant for each metric", "各指标下最优的常数预测"),
    "trivial.label": ("always predicting {label}", "总是预测 {label}"),
    "trivial.shares": ("giving every row the same score", "对所有样本给出相同的分数"),
    "trivial.every_label": ("always predicting every label", "总是预测全部标签"),
    "trivial.commonest_labels": ("always predicting the commonest labels", "总是预测最常见的几个标签"),
    "trivial.median": ("always predicting the median", "总是预测中位数"),
    "trivial.best_number": ("always predicting the one best number", "总是预测同一个最优数值"),
    "trivial.mean": ("always predicting the mean", "总是预测均值"),
    "rule.default": ("the default for probabilities", "概率的默认阈值"),
    "rule.fixed": ("as given", "指定阈值"),
    "rule.cost": ("least cost, at {fp} per false alarm and {fn} per miss", "成本最低（误报 {fp}，漏报 {fn}）"),
    "rule.best": ("highest {metric}", "{metric} 最高"),
    "rule.constrained": ("highest {metric} with {constraint}", "在 {constraint} 的条件下 {metric} 最高"),
    # Verdicts
    "verdict.better": ("{model} is better than {baseline}: " + _PAIR, "{model} 优于 {baseline}：" + _PAIR_ZH),
    "verdict.worse": ("{model} is worse than {baseline}: " + _PAIR, "{model} 差于 {baseline}：" + _PAIR_ZH),
    "verdict.unclear": (
        "There is no clear difference between {model} and {baseline}: " + _PAIR,
        "{model} 与 {baseline} 没有明显差异：" + _PAIR_ZH,
    ),
    "verdict.untested": (
        "{model} was not tested against {baseline}: " + _PAIR,
        "未检验 {model} 与 {baseline} 的差异：" + _PAIR_ZH,
    ),
    "verdict.untested_because": (
        "{model} was not tested against {baseline} ({reason}): " + _PAIR,
        "未检验 {model} 与 {baseline} 的差异（{reason}）：" + _PAIR_ZH,
    ),
    "verdict.undecided": (
        "There is no verdict on {model} against {baseline} ({reason}): " + _PAIR,
        "无法判断 {model} 与 {baseline} 的优劣（{reason}）：" + _PAIR_ZH,
    ),
    "verdict.alike": (
        "{model} and {baseline} differ by too little to show: {metric} {value} against {baseline_value}.",
        "{model} 与 {baseline} 的差异小于所显示的精度：{metric} 为 {value} 对 {baseline_value}。",
    ),
    "verdict.setback": ("But {model} is clearly worse on {metrics}.", "但 {model} 在以下指标上明显更差：{metrics}。"),
    "verdict.setback.metric": (
        "{metric} ({value} against {baseline_value})",
        "{metric}（{value} 对 {baseline_value}）",
    ),
    "verdict.many": (
        "Compared with {baseline} on {metric}, {clauses}.",
        "以 {metric} 衡量，与 {baseline} 相比：{clauses}。",
    ),
    "verdict.many.better": ("{models} did better", "{models} 更好"),
    "verdict.many.worse": ("{models} did worse", "{models} 更差"),
    "verdict.many.unclear": ("{models} showed no clear difference", "{models} 没有明显差异"),
    "verdict.many.untested": ("{models} went untested", "{models} 未经检验"),
    "verdict.undefined": ("{metric} is undefined: {reason}.", "{metric} 无定义：{reason}。"),
    "verdict.alone": ("{metric} is {value}{interval}.", "{metric} 为 {value}{interval}。"),
    "verdict.unjudged": (
        "{metric} is {value}, with no verdict ({reason}).",
        "{metric} 为 {value}，无法作出结论（{reason}）。",
    ),
    "verdict.chance": (
        "{metric} is {value}{interval}, but the predictions are not clearly better than guessing.",
        "{metric} 为 {value}{interval}，但预测并不明显优于随机猜测。",
    ),
    "verdict.trivial.untested": (
        "{metric} is {value}, against the trivial predictor's {trivial}.",
        "{metric} 为 {value}，朴素基准为 {trivial}。",
    ),
    "verdict.trivial.better": (
        "{metric} is {value}{interval}, clearly ahead of the trivial predictor's {trivial}.",
        "{metric} 为 {value}{interval}，明显优于朴素基准的 {trivial}。",
    ),
    "verdict.trivial.worse": (
        "{metric} is {value}{interval}, clearly worse than the trivial predictor's {trivial}.",
        "{metric} 为 {value}{interval}，明显差于朴素基准的 {trivial}。",
    ),
    "verdict.trivial.unclear": (
        "{metric} is {value}{interval}, not clearly ahead of the trivial predictor's {trivial}.",
        "{metric} 为 {value}{interval}，并不明显优于朴素基准的 {trivial}。",
    ),
    # Why a value or an interval is missing
    "undefined.one_class": ("the truth has only one class", "真实标签只有一个类别"),
    "undefined.no_positives": ("the truth has no positives", "真实标签中没有正例"),
    "undefined.no_negatives": ("the truth has no negatives", "真实标签中没有负例"),
    "undefined.none_flagged": ("no row is predicted positive", "没有样本被预测为正"),
    "undefined.all_flagged": ("no row is predicted negative", "没有样本被预测为负"),
    "undefined.constant": ("the truth or the prediction never varies", "真实值或预测值始终不变"),
    "undefined.constant_truth": ("the truth never varies", "真实值始终不变"),
    "undefined.all_zero": ("the truth is zero throughout", "真实值全为零"),
    "undefined.some_zero": ("the truth has zeros; use WAPE", "真实值中有零，请改用 WAPE"),
    "undefined.no_false_alarms": ("no negative is flagged, or there is no positive", "没有负例被判为正，或没有正例"),
    "undefined.no_true_negatives": (
        "every negative is flagged, or there is no positive",
        "所有负例均被判为正，或没有正例",
    ),
    "undefined.by_formula": ("its formula gives no number on these rows", "其公式在这些样本上没有数值"),
    "lacks.errors": ("it needs numeric predictions", "需要数值型预测"),
    "lacks.rows": ("it needs a score for each label", "需要每个标签的分数"),
    "lacks.labels": ("it needs predicted labels or a cut-off", "需要预测标签或阈值"),
    "lacks.scores": ("it needs scores", "需要预测分数"),
    "lacks.probabilities": ("it needs probabilities, all within 0 and 1", "需要介于 0 与 1 之间的预测概率"),
    "no_interval.ece": (
        "no interval, since sampling noise only ever adds to it",
        "抽样误差只会使其偏大，因此不给出区间",
    ),
    "no_interval.max_error": ("no interval, since it rests on a single row", "仅取决于单个样本，因此不给出区间"),
    "no_interval.no_spread": ("no interval, since the rows show no spread", "各样本之间没有差异，因此不给出区间"),
    "no_interval.one_cluster": (
        "a single cluster allows no interval, test or cross-fitting",
        "只有一个群组，无法计算区间、检验或交叉拟合",
    ),
    "no_interval.needs_rows": (
        "not computed: this interval, test or cross-fitting needs all rows on one machine",
        "该区间、检验或交叉拟合需要把所有样本放在同一台机器上，因此未计算",
    ),
    "too_few.rows": ("too few rows: {count}, where {least} are needed", "样本太少：仅 {count} 行，至少需要 {least} 行"),
    "too_few.positives": (
        "too few positives: {count}, where {least} are needed",
        "正例太少：仅 {count} 个，至少需要 {least} 个",
    ),
    "too_few.negatives": (
        "too few negatives: {count}, where {least} are needed",
        "负例太少：仅 {count} 个，至少需要 {least} 个",
    ),
    "too_few.rarer": (
        "too few rows outside the largest class: {count}, where {least} are needed",
        "最大类别之外的样本太少：仅 {count} 个，至少需要 {least} 个",
    ),
    "too_few.clusters": (
        "too few clusters: {count}, where {least} are needed",
        "群组太少：仅 {count} 个，至少需要 {least} 个",
    ),
    "too_few.clusters_of_class": (
        "too few clusters hold the rarer rows: {count}, where {least} are needed",
        "含少数类样本的群组太少：仅 {count} 个，至少需要 {least} 个",
    ),
    "too_few.effective": (
        "the weights are so uneven that they amount to {count} rows, where {least} are needed",
        "权重过于悬殊，仅相当于 {count} 行样本，至少需要 {least} 行",
    ),
    "too_small_to_show": ("the difference is too small to show in the figures", "差异小于所显示的精度"),
    "no_interval.skipped": ("intervals were turned off", "未计算置信区间"),
    "check.result": ("{check}: {model} has {value}", "{check}：{model} 为 {value}"),
    "check.no_interval": ("{check}: no interval ({reason})", "{check}：无置信区间（{reason}）"),
    "check.undefined": ("{check}: undefined ({reason})", "{check}：无定义（{reason}）"),
    # Findings
    "finding.auc_below_half": (
        "{model} ranks the classes backwards (AUC {auc}). Check the positive class and lower_is_positive.",
        "{model} 的排序方向相反（AUC {auc}）。请检查正类以及 lower_is_positive。",
    ),
    "finding.no_better_than_trivial": (
        "On {metric}, {models} did not clearly beat {trivial}.",
        "以 {metric} 衡量，{models} 并不明显优于“{trivial}”。",
    ),
    "finding.worse_than_trivial": (
        "On {metric}, {models} did clearly worse than {trivial}.",
        "以 {metric} 衡量，{models} 明显差于“{trivial}”。",
    ),
    "finding.behind_trivial": (
        "On {metric}, {models} did worse than {trivial}.",
        "以 {metric} 衡量，{models} 差于“{trivial}”。",
    ),
    "finding.chance": (
        "The labels of {models} do not clearly agree with the truth more than guesses would.",
        "{models} 的预测与真实值的一致程度并不明显高于随机猜测。",
    ),
    "finding.never_predicted": ("{model} never predicts {labels}.", "{model} 从未预测 {labels}。"),
    "finding.unknown_labels": (
        "In {amount}, {model} predicts a label that is no class ({labels}); these count as errors.",
        "{model} 有 {amount} 预测了不存在的类别（{labels}），均计为错误。",
    ),
    "finding.unknown_labels_f1": (
        "In {amount}, {model} predicts a label that is no class ({labels}). These count as errors; scikit-learn "
        "counts them as classes, for a macro F1 of {theirs}.",
        "{model} 有 {amount} 预测了不存在的类别（{labels}），均计为错误；"
        "scikit-learn 将其视为类别，宏平均 F1 为 {theirs}。",
    ),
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
    "finding.and_likewise": ("{message} The same holds for {models}.", "{message}{models} 同样如此。"),
    "finding.dropped_rate": (
        "The {count:,} dropped rows differ: {dropped} are positive, against {kept}.",
        "被剔除的 {count:,} 行与其余不同：正例率 {dropped}，其余为 {kept}。",
    ),
    "finding.dropped_mean": (
        "The {count:,} dropped rows differ: their mean is {dropped}, against {kept}.",
        "被剔除的 {count:,} 行与其余不同：均值 {dropped}，其余为 {kept}。",
    ),
    "finding.dropped_classes": (
        "The {count:,} dropped rows differ: {dropped} are {label}, against {kept}.",
        "被剔除的 {count:,} 行与其余不同：{label} 占 {dropped}，其余为 {kept}。",
    ),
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
    # Assumptions
    "assumed.columns": ("Columns: {columns}.", "使用的列：{columns}。"),
    "column.truth": ("truth {column}", "真实值 {column}"),
    "column.pred": ("prediction {column}", "预测值 {column}"),
    "column.score": ("score {column}", "分数 {column}"),
    "assumed.task": ("The task is {task}: {because}.", "任务为{task}：{because}。"),
    "because.two_values": ("the truth has two values", "真实值只有两种"),
    "because.one_value": ("the truth has a single value, taken as one of two classes", "真实值只出现了两类中的一类"),
    "because.text": ("the truth is text", "真实值为文本"),
    "because.fractions": ("some values are not whole numbers", "数据含小数"),
    "because.few_values": ("the values are a few whole numbers", "数据为少数几种整数"),
    "because.classes": ("{count} classes were given", "给定了 {count} 个类别"),
    "because.indicators": ("the truth is a table of 0 and 1", "真实值为 0/1 表格"),
    "because.outputs": ("the truth is a table of numbers", "真实值为数值表格"),
    "assumed.positive": ("Positive is {label}.", "正类为 {label}。"),
    "assumed.no_positive": (
        "No positive class was named, so both are reported and averaged.",
        "未指定正类，因此同时报告两个类别及其平均值。",
    ),
    "assumed.macro": ("Macro averages run over the true classes.", "宏平均仅针对真实出现的类别。"),
    "assumed.multilabel": (
        "Macro averages run over the labels that occur; accuracy needs a whole row right.",
        "宏平均仅针对真实出现的标签；准确率要求一行的标签全部正确。",
    ),
    "assumed.outputs": ("Metrics are plain means over {count} outputs.", "指标为 {count} 个输出的简单平均。"),
    "assumed.column_order": ("The score columns are {labels}, in that order.", "分数各列依次对应 {labels}。"),
    "assumed.pred_is_score": ("{models}: fractional predictions are scores.", "{models} 的预测值含小数，视为分数。"),
    "assumed.higher_is_positive": ("{models}: higher scores mean positive.", "{models} 的分数越高越可能为正。"),
    "assumed.lower_is_positive": ("{models}: lower scores mean positive.", "{models} 的分数越低越可能为正。"),
    "assumed.default_cutoff": (
        "{models}: scores lie within 0 and 1, so the cut-off is 0.5.",
        "{models} 的分数介于 0 与 1 之间，阈值取 0.5。",
    ),
    "assumed.not_probabilities": ("{models}: scores are not probabilities.", "{models} 的分数不是概率。"),
    "assumed.complement": ("{models}: the probability of positive is 1 - score.", "{models} 的正类概率为 1 - 分数。"),
    "assumed.confidence": (
        "{models}: the score is the predicted class's confidence.",
        "{models} 的分数视为预测类别的置信度。",
    ),
    "assumed.score_unused": (
        "{models}: this task has no use for a single score.",
        "{models} 的单列分数在此任务中未使用。",
    ),
    "assumed.sums": (
        "{models}: class scores do not sum to 1, and are used as given.",
        "{models} 的各类别分数之和不为 1，按原值使用。",
    ),
    "assumed.dropped": (
        "{count:,} rows with missing values were dropped: {columns}.",
        "已剔除 {count:,} 行含缺失值的数据：{columns}。",
    ),
    "assumed.weightless": ("{count:,} rows of zero weight were left out.", "已略去 {count:,} 行权重为零的数据。"),
    "assumed.clusters_not_computed": (
        "Clustered intervals and tests were not computed, since they need all rows on one machine.",
        "按群组的区间与检验需要把所有样本放在同一台机器上，因此未计算。",
    ),
}
