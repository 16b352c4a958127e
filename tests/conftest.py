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


@pytest.fixture(autouse=True)
def same_draws_in_any_order(request):
    """A module's generator is shared, so a test's data would depend on which tests its worker ran before."""
    if generator := getattr(request.module, "RANDOM", None):
        bits = generator.bit_generator
        bits.state = type(bits)(bits.seed_seq).jumped().state
