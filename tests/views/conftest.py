import matplotlib
import pytest
from matplotlib import pyplot


@pytest.fixture(autouse=True)
def no_windows():
    matplotlib.use("agg")
    yield
    pyplot.close("all")
