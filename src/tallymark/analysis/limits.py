"""Stated limits. They are set above what users bring, to stop an id column from eating the machine."""

MOST_CLASSES = 250_000
MOST_SLICES = 10_000  # per column
MOST_RESAMPLES = 100_000
MOST_MATRIX_CLASSES = 10_000  # for a dense `confusion_matrix`
WEIGHT_RANGE = (1e-120, 1e120)  # Their squares must fit in float64.


def check_classes(count: int, title: str) -> None:
    if count > MOST_CLASSES:
        raise ValueError(
            f"{title} has more than {MOST_CLASSES:,} distinct labels, which is the limit. "
            "If it is an id or free text, choose another column; if it is a quantity, pass task='regression'."
        )


def check_slices(count: int, column: str) -> None:
    if count > MOST_SLICES:
        raise ValueError(
            f"Slicing by {column!r} would make more than {MOST_SLICES:,} slices, which is the limit. "
            "Group its values into bands, or pass it as cluster= if its rows belong together."
        )
