"""Metrics of regression."""

from functools import partial

from tallymark.catalogue import reasons
from tallymark.catalogue.record import (
    ANY,
    NON_NEGATIVE,
    SHARE,
    UP_TO_ONE,
    Domain,
    ErrorMetric,
    Family,
    MeanMetric,
    MedianMetric,
)
from tallymark.formulas import constants
from tallymark.formulas import regression as f
from tallymark.messages.message import Message

# fmt: off
MAE = ErrorMetric(
    "mae", "mean_absolute_error", "lower", NON_NEGATIVE, ("MAE", "平均绝对误差"),
    ("The mean size of an error.", "误差绝对值的平均值。"),
    formula=f.mae, loss="absolute_error", trivial=constants.for_mae, in_target_units=True,
)
MSE = ErrorMetric(
    "mse", "mean_squared_error", "lower", NON_NEGATIVE, ("MSE", "均方误差"),
    ("The mean squared error.", "误差平方的平均值。"),
    formula=f.mse, loss="squared_error", trivial=constants.for_mse, is_square=True, in_target_units=True,
)
MEDIAN_AE = MedianMetric(
    "median_ae", "median_absolute_error", "lower", NON_NEGATIVE, ("Median error", "绝对误差中位数"),
    ("Half of the errors are smaller than this.", "一半样本的误差小于此值。"),
    trivial=constants.for_median_error, in_target_units=True,
)
METRICS = (
    MAE,
    ErrorMetric(
        "rmse", "root_mean_squared_error", "lower", NON_NEGATIVE, ("RMSE", "均方根误差"),
        ("The root of the mean squared error; large errors count most.", "误差平方的平均值再开方；大误差影响最大。"),
        formula=f.rmse, loss="squared_error", trivial=constants.for_rmse, ordered_as=MSE, in_target_units=True,
    ),
    MSE,
    ErrorMetric(
        "r2", "r2_score", "higher", UP_TO_ONE, ("R²", "决定系数 R²"),
        ("The share of squared error removed, against predicting the mean.",
         "相对于总是预测均值，平方误差减少的比例。"),
        formula=f.r2, loss="squared_error", trivial=constants.for_share_explained, ordered_as=MSE,
        undefined=reasons.CONSTANT_TRUTH,
    ),
    ErrorMetric(
        "explained_variance", "explained_variance_score", "higher", UP_TO_ONE, ("Explained variance", "解释方差"),
        ("Like R², but blind to a constant bias.", "类似 R²，但不计固定偏差。"),
        formula=f.explained_variance, loss="squared_error", trivial=constants.for_share_explained,
        undefined=reasons.CONSTANT_TRUTH,
    ),
    MEDIAN_AE,
    ErrorMetric(
        "wape", "weighted_absolute_percentage_error", "lower", NON_NEGATIVE, ("WAPE", "加权绝对百分比误差"),
        ("Total error as a share of total truth.", "误差绝对值之和占真实值之和的比例。"),
        formula=f.wape, loss="absolute_error", trivial=constants.for_wape, ordered_as=MAE, undefined=reasons.ALL_ZERO,
    ),
    ErrorMetric(
        "mape", "mean_absolute_percentage_error", "lower", NON_NEGATIVE, ("MAPE", "平均绝对百分比误差"),
        ("The mean of each error as a share of its truth.", "各样本误差占其真实值比例的平均值。"),
        formula=f.mape, loss="share", trivial=constants.for_mape, undefined=reasons.SOME_ZERO,
    ),
    ErrorMetric(
        "bias", "mean_error", "zero", ANY, ("Bias", "平均偏差"),
        ("The mean of prediction minus truth; positive means too high.",
         "预测值减真实值的平均值；为正表示预测偏高。"),
        formula=f.bias, loss="absolute_error", trivial=constants.for_bias, in_target_units=True,
    ),
    ErrorMetric(
        "max_error", "max_error", "lower", NON_NEGATIVE, ("Largest error", "最大误差"),
        ("The size of the worst error.", "误差绝对值的最大值。"),
        formula=f.largest_error, loss=None, trivial=constants.for_largest_error, no_interval=reasons.ONE_ROW,
        in_target_units=True,
    ),
    MeanMetric(
        "msle", "mean_squared_log_error", "lower", NON_NEGATIVE, ("MSLE", "均方对数误差"),
        ("The mean squared error of ln(1 + value).", "对 ln(1 + 值) 计算的均方误差。"),
        per_row=f.squared_log_errors, trivial=constants.mean_in_logs,
    ),
    MeanMetric(
        "rmsle", "root_mean_squared_log_error", "lower", NON_NEGATIVE, ("RMSLE", "均方根对数误差"),
        ("The root of MSLE.", "均方对数误差的平方根。"),
        per_row=f.squared_log_errors, trivial=constants.mean_in_logs, finish=f.root,
    ),
    MeanMetric(
        "poisson", "mean_poisson_deviance", "lower", NON_NEGATIVE, ("Poisson deviance", "泊松偏差"),
        ("Tweedie deviance of power 1, for counts.", "幂为 1 的 Tweedie 偏差，用于计数。"),
        per_row=partial(f.deviances, 1), trivial=constants.mean,
    ),
    MeanMetric(
        "gamma", "mean_gamma_deviance", "lower", NON_NEGATIVE, ("Gamma deviance", "伽马偏差"),
        ("Tweedie deviance of power 2, for positive amounts.", "幂为 2 的 Tweedie 偏差，用于正的金额。"),
        per_row=partial(f.deviances, 2), trivial=constants.mean,
    ),
    MeanMetric(
        "d2_absolute", "d2_absolute_error_score", "higher", UP_TO_ONE, ("D² of absolute error", "绝对误差 D²"),
        ("The share of absolute error removed, against the median.", "相对于中位数，绝对误差减少的比例。"),
        per_row=partial(f.pinball_losses, 0.5), best_constant=partial(constants.row_quantile, 0.5),
        is_relative=True, at_chance=0.0, undefined=reasons.CONSTANT_TRUTH,
    ),
)


def pinball(alpha: float) -> MeanMetric:
    return MeanMetric(
        "pinball", "mean_pinball_loss", "lower", NON_NEGATIVE, ("Pinball loss", "分位数损失"),
        ("Absolute error with different prices for too low and too high.", "对偏低与偏高赋予不同代价的绝对误差。"),
        per_row=partial(f.pinball_losses, alpha), trivial=partial(constants.quantile, alpha),
        arguments={"alpha": alpha}, in_target_units=True,
    )


def d2_pinball(alpha: float) -> MeanMetric:
    return MeanMetric(
        "d2_pinball", "d2_pinball_score", "higher", UP_TO_ONE, ("D² of pinball loss", "分位数损失 D²"),
        ("The share of pinball loss removed, against the quantile.", "相对于分位数，分位数损失减少的比例。"),
        per_row=partial(f.pinball_losses, alpha), best_constant=partial(constants.row_quantile, alpha),
        arguments={"alpha": alpha}, is_relative=True, at_chance=0.0, undefined=reasons.CONSTANT_TRUTH,
    )


def tweedie(power: float) -> MeanMetric:
    return MeanMetric(
        "tweedie", "mean_tweedie_deviance", "lower", NON_NEGATIVE, ("Tweedie deviance", "Tweedie 偏差"),
        ("The deviance when variance grows as a power of the mean.", "方差随均值的幂增长时的平均偏差。"),
        per_row=partial(f.deviances, power), trivial=constants.mean, arguments={"power": power},
    )


def d2_tweedie(power: float) -> MeanMetric:
    return MeanMetric(
        "d2_tweedie", "d2_tweedie_score", "higher", UP_TO_ONE, ("D² of deviance", "Tweedie D²"),
        ("The share of deviance removed, against the mean.", "相对于均值，偏差减少的比例。"),
        per_row=partial(f.deviances, power), best_constant=constants.row_mean, arguments={"power": power},
        is_relative=True, at_chance=0.0, undefined=reasons.CONSTANT_TRUTH,
    )
# fmt: on


POWER = Domain(Message("a power up to 0, or from 1 on", "不大于 0 或不小于 1 的幂"), lambda power: not 0 < power < 1)
FAMILIES = (
    Family("pinball", pinball, SHARE, example=0.9, default=0.5),
    Family("d2_pinball", d2_pinball, SHARE, example=0.9, default=0.5),
    Family("tweedie", tweedie, POWER, example=1.5, default=0),
    Family("d2_tweedie", d2_tweedie, POWER, example=1.5, default=0),
)
