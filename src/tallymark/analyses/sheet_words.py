"""The Chinese names of a workbook's sheets, columns and set values. In English they are those of the tables."""

from __future__ import annotations

from tallymark.analyses.report import Report
from tallymark.catalogue import METRICS
from tallymark.messages.message import LONE_MODEL, render


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


SHEETS = _pairs(
    """summary=概要 found_slices=薄弱群体 group_gaps=组间差距 band_shares=各样本分数分布
    charts=图表 chart_data=图表数据 leaderboard=模型排名 metrics=评估指标 comparisons=模型比较
    folds=各折表现 samples=各样本表现 gaps=较开发样本的变化 bands=各样本分数段 cutoffs=阈值 swaps=换入换出
    classes=各类别表现 confusions=易混类别 deciles=分数段 outputs=各输出表现 slices=分组表现
    calibration=概率校准 slice_calibration=分组校准 thresholds=各阈值表现"""
)
COLUMNS = _pairs(
    """conditions=条件 kind=类型 rest=其余样本 highest=最高的分组 lowest=最低的分组 roc_auc=AUC
    highest_value=最高值 lowest_value=最低值 average_precision=平均精确率
    model=模型 baseline=基线模型 metric=指标 value=数值 se=标准误 low=置信下限 high=置信上限 method=方法
    reason=说明 trivial=无模型基准 difference=差值 difference_low=差值下限 difference_high=差值上限
    p_value=p值 outcome=结论 rows_needed=所需样本数 rank=名次 tied_with_best=并列领先 fold=折 sample=样本
    rows=样本数 pending=未到表现期 positives=正例数 negatives=负例数 positive_rate=正例率 rate=正例率
    cumulative_rate=累计正例率 share=占比 lift=提升度 capture=累计捕获率 ks=KS值 score_from=高风险端
    score_to=低风险端 reference=开发样本 gap=变化 rule=规则 threshold=阈值 lower_is_positive=低分为正类
    flagged=命中比例 cost=总成本 cost_flagging_none=均不命中的成本 held_out_cost=交叉拟合的成本
    held_out_reason=交叉拟合说明 flagged_by=命中情况 label=类别 tp=真阳性 fp=假阳性 fn=假阴性 tn=真阴性
    support=样本数 precision=精确率 recall=召回率 specificity=特异度 npv=阴性预测值 accuracy=准确率 f1=F1
    truth=真实类别 pred=预测类别 count=样本数 column=分组变量 predicted=预测概率 observed=实际正例率
    net_benefit=净获益 net_benefit_of_all=全部干预的净获益 output=输出
    precision_at_prevalence=校正后的精确率 npv_at_prevalence=校正后的阴性预测值
    net_benefit_at_prevalence=校正后的净获益"""
)
VALUES = {
    "outcome": _pairs("better=更好 worse=更差 unclear=无明显差异"),
    "kind": _pairs("weak=表现薄弱 worse=差于基线"),
    "flagged_by": _pairs(
        "both=两者均命中 baseline=仅基线模型命中（换入） model=仅该模型命中（换出） neither=两者均未命中"
    ),
    "method": _pairs(
        """wilson=Wilson区间 delong=DeLong法 obuchowski=Obuchowski法 mcnemar=McNemar检验 woodruff=Woodruff区间
        delta=Delta法 clustered=按群组估计 conservative=保守区间 bootstrap=自助法 paired=配对检验
        unpaired=非配对检验 sign=符号检验"""
    ),
}
PREFIXES = _pairs("held_out_=（交叉拟合） in_sample_=（样本内）")


class SheetWords:
    def __init__(self, report: Report, lang: str) -> None:
        self.is_english = lang == "en"
        self.metrics = {metric.name: render(metric.title, lang) for metric in report.metrics}
        self.values = VALUES | {
            "metric": {name: metric.title[1] for name, metric in METRICS.items()} | self.metrics,
            "model": {LONE_MODEL: COLUMNS["model"]},
        }
        self.of_slices = self.metrics[report.slice_metric]

    def sheet(self, name: str) -> str:
        return name if self.is_english else SHEETS.get(name, name)

    def column(self, name: str, others: list[str]) -> str:
        if self.is_english:
            return name
        if "column" in others and name == "value":
            return "分组"
        if "difference_low" in others and name in ("low", "high", "difference", "difference_low", "difference_high"):
            return self.of_slices + COLUMNS[name]
        for prefix, suffix in PREFIXES.items():
            if name.startswith(prefix) and name not in COLUMNS:
                return self.column(name.removeprefix(prefix), others) + suffix
        return self.metrics.get(name) or COLUMNS.get(name, name)

    def value(self, column: str, value: object) -> object:
        if self.is_english:
            return value
        if isinstance(value, bool) and column in ("tied_with_best", "lower_is_positive"):
            return "是" if value else "否"
        return self.values.get(column, {}).get(value, value) if isinstance(value, str) else value
