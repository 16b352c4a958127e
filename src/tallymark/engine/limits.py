"""Stated limits. They are set above what users bring, to stop an id column from eating the machine."""

from tallymark.messages.errors import InputError
from tallymark.messages.message import Text

MOST_CLASSES = 250_000
MOST_SLICES = 10_000  # per column
MOST_LABELS_IN_SETS = 50_000
MOST_CLASSES_TIMES_SLICES = 50_000_000
MOST_UNPACKED_BYTES = 1_000_000_000  # of counted rows or label sets, where they must be spelt out in memory
MOST_MODELS = 1000  # in a model column
MOST_FOLDS = 10_000  # also of folds times slices
MOST_THRESHOLDS = 1000  # in a table, or as edges of bands
MOST_COUNT = 10**12  # of one row
MOST_RESAMPLES = 100_000
MOST_MATRIX_CLASSES = 10_000  # for a dense `confusion_matrix`
WEIGHT_RANGE = (1e-120, 1e120)  # Their squares must fit in float64.


def check_classes(count: int, title: Text) -> None:
    if count > MOST_CLASSES:
        raise InputError(
            "{title} has more than {most:,} distinct labels, which is the limit. "
            "If it is an id or free text, choose another column; if it is a quantity, pass {option.task:regression}.",
            "{title} 的不同标签超过 {most:,} 个的上限。"
            "如果它是 ID 或自由文本，请换一列；如果它是数值，请传入 {option.task:regression}。",
            title=title,
            most=MOST_CLASSES,
        )


def check_slices(count: int, column: str) -> None:
    if count > MOST_SLICES:
        raise InputError(
            "Slicing by {column!r} would make more than {most:,} slices, which is the limit. "
            "Group its values into bands, or pass it as {option.cluster} if its rows belong together.",
            "按 {column!r} 分组会超过 {most:,} 个分组的上限。"
            "请先将其取值分段；如果取值相同的行彼此相关，请改用 {option.cluster}。",
            column=column,
            most=MOST_SLICES,
        )


def check_classes_in_slices(classes: int, slices: int) -> None:
    if classes * slices > MOST_CLASSES_TIMES_SLICES:
        raise InputError(
            "{classes:,} classes in each of {slices:,} slices are over the limit of {most:,} in all. "
            "Slice by fewer values, or take some at a time with {option.where}.",
            "{classes:,} 个类别乘以 {slices:,} 个分组，超过了 {most:,} 的上限。"
            "请减少分组，或用 {option.where} 分批评估。",
            classes=classes,
            slices=slices,
            most=MOST_CLASSES_TIMES_SLICES,
        )


def check_folds_in_slices(folds: int, slices: int) -> None:
    if folds * slices > MOST_FOLDS:
        raise InputError(
            "{folds:,} folds in each of {slices:,} slices are over the limit of {most:,} in all. "
            "Slice by fewer values.",
            "{folds:,} 折乘以 {slices:,} 个分组，超过了 {most:,} 的上限。请减少分组。",
            folds=folds,
            slices=slices,
            most=MOST_FOLDS,
        )
