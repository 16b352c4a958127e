import matplotlib
import pytest

from tallymark.kernels import compiling

matplotlib.use("Agg")


@pytest.fixture(params=["interpret", "compile"])
def kernel_mode(request):
    previous = compiling.set_mode(request.param)
    yield request.param
    compiling.set_mode(previous)
    assert compiling.numba_failure is None  # Or the loops were not what ran.
