"""Names for the types of what users pass."""

from typing import Any, TypeAlias

# A user's array or column: a list, or a NumPy, pandas, Polars, PyArrow, torch or SciPy object.
ArrayLike: TypeAlias = Any
