"""Records of the regression metrics."""

from tallymark.formulas import regression as f
from tallymark.formulas.catalogue.record import ANY, NON_NEGATIVE, UP_TO_ONE, Metric

# fmt: off
METRICS = (
    Metric(
        "mae", "mean_absolute_error", "errors", "lower", NON_NEGATIVE, ("MAE", "平均绝对误差"),
        ("The mean size of an error.", "误差绝对值的平均值。"),
        interval="delta", formula=f.mae, loss="absolute_error", in_target_units=True,
    ),
    Metric(
        "rmse", "root_mean_squared_error", "errors", "lower", NON_NEGATIVE, ("RMSE", "均方根误差"),
        ("The root of the mean squared error; large errors count most.", "误差平方的平均值再开方；大误差影响最大。"),
        interval="delta", formula=f.rmse, loss="squared_error", ordered_as="mse", in_target_units=True,
    ),
    Metric(
        "mse", "mean_squared_error", "errors", "lower", NON_NEGATIVE, ("MSE", "均方误差"),
        ("The mean squared error.", "误差平方的平均值。"),
        interval="delta", formula=f.mse, loss="squared_error", in_target_units=True,
    ),
    Metric(
        "r2", "r2_score", "errors", "higher", UP_TO_ONE, ("R²", "决定系数 R²"),
        ("The share of squared error removed, against predicting the mean.",
         "相对于总是预测均值，平方误差减少的比例。"),
        interval="delta", formula=f.r2, loss="squared_error", ordered_as="mse", undefined="constant_truth",
    ),
    Metric(
        "explained_variance", "explained_variance_score", "errors", "higher", UP_TO_ONE,
        ("Explained variance", "解释方差"),
        ("Like R², but blind to a constant bias.", "类似 R²，但不计固定偏差。"),
        interval="delta", formula=f.explained_variance, loss="squared_error", undefined="constant_truth",
    ),
    Metric(
        "median_ae", "median_absolute_error", "errors", "lower", NON_NEGATIVE, ("Median error", "绝对误差中位数"),
        ("Half of the errors are smaller than this.", "一半样本的误差小于此值。"),
        interval="quantile", in_target_units=True,
    ),
    Metric(
        "wape", "weighted_absolute_percentage_error", "errors", "lower", NON_NEGATIVE, ("WAPE", "加权绝对百分比误差"),
        ("Total error as a share of total truth.", "误差绝对值之和占真实值之和的比例。"),
        interval="delta", formula=f.wape, loss="absolute_error", ordered_as="mae", undefined="all_zero",
    ),
    Metric(
        "mape", "mean_absolute_percentage_error", "errors", "lower", NON_NEGATIVE, ("MAPE", "平均绝对百分比误差"),
        ("The mean of each error as a share of its truth.", "各样本误差占其真实值比例的平均值。"),
        interval="delta", formula=f.mape, loss="share", undefined="some_zero",
    ),
    Metric(
        "bias", "mean_error", "errors", "zero", ANY, ("Bias", "平均偏差"),
        ("The mean of prediction minus truth; positive means too high.",
         "预测值减真实值的平均值；为正表示预测偏高。"),
        interval="delta", formula=f.bias, loss="absolute_error", in_target_units=True,
    ),
    Metric(
        "max_error", "max_error", "errors", "lower", NON_NEGATIVE, ("Largest error", "最大误差"),
        ("The size of the worst error.", "误差绝对值的最大值。"),
        interval="none", in_target_units=True,
    ),
    Metric(
        "msle", "mean_squared_log_error", "errors", "lower", NON_NEGATIVE, ("MSLE", "均方对数误差"),
        ("The mean squared error of ln(1 + value).", "对 ln(1 + 值) 计算的均方误差。"),
    ),
    Metric(
        "rmsle", "root_mean_squared_log_error", "errors", "lower", NON_NEGATIVE, ("RMSLE", "均方根对数误差"),
        ("The root of MSLE.", "均方对数误差的平方根。"),
    ),
    Metric(
        "pinball", "mean_pinball_loss", "errors", "lower", NON_NEGATIVE, ("Pinball loss", "分位数损失"),
        ("Absolute error with different prices for too low and too high.", "对偏低与偏高赋予不同代价的绝对误差。"),
    ),
    Metric(
        "tweedie", "mean_tweedie_deviance", "errors", "lower", NON_NEGATIVE, ("Tweedie deviance", "Tweedie 偏差"),
        ("The deviance when variance grows as a power of the mean.", "方差随均值的幂增长时的平均偏差。"),
    ),
    Metric(
        "poisson", "mean_poisson_deviance", "errors", "lower", NON_NEGATIVE, ("Poisson deviance", "泊松偏差"),
        ("Tweedie deviance of power 1, for counts.", "幂为 1 的 Tweedie 偏差，用于计数。"),
    ),
    Metric(
        "gamma", "mean_gamma_deviance", "errors", "lower", NON_NEGATIVE, ("Gamma deviance", "伽马偏差"),
        ("Tweedie deviance of power 2, for positive amounts.", "幂为 2 的 Tweedie 偏差，用于正的金额。"),
    ),
    Metric(
        "d2_tweedie", "d2_tweedie_score", "errors", "higher", UP_TO_ONE, ("D² of deviance", "Tweedie D²"),
        ("The share of deviance removed, against the mean.", "相对于均值，偏差减少的比例。"),
    ),
    Metric(
        "d2_pinball", "d2_pinball_score", "errors", "higher", UP_TO_ONE, ("D² of pinball loss", "分位数损失 D²"),
        ("The share of pinball loss removed, against the quantile.", "相对于分位数，分位数损失减少的比例。"),
    ),
    Metric(
        "d2_absolute", "d2_absolute_error_score", "errors", "higher", UP_TO_ONE,
        ("D² of absolute error", "绝对误差 D²"),
        ("The share of absolute error removed, against the median.", "相对于中位数，绝对误差减少的比例。"),
    ),
)
# fmt: on
