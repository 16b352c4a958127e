"""A pytest plugin that runs the installed scikit-learn's own metric tests against our functions.

Nothing is copied: the tests are collected from that package, with its 52 functions swapped for ours. Exception types
and warning categories are checked. `match=` patterns are not, because our messages are our own.
"""

import functools
import json
import sys
from pathlib import Path

import pytest
import sklearn.metrics
from sklearn.utils._param_validation import InvalidParameterError

from tallymark import metrics

SUITES = ("test_classification.py", "test_ranking.py", "test_regression.py", "test_common.py")


class Swap:
    """Counts only the tests that reach a swapped function."""

    def __init__(self):
        self.reached, self.outcomes = False, {"passed": [], "failed": [], "skipped": []}
        for name in set(metrics.__all__) & set(sklearn.metrics.__all__):
            theirs = getattr(sklearn.metrics, name)
            for module in (sklearn.metrics, sys.modules[theirs.__module__]):
                setattr(module, name, vars(self).setdefault(name, self._watched(theirs, getattr(metrics, name))))

    def _watched(self, theirs, ours):
        @functools.wraps(theirs)
        def call(*args, **kwargs):
            self.reached = True
            return ours(*args, **kwargs)

        return call

    def pytest_runtest_setup(self):
        self.reached = False

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and self.reached:
            self.outcomes[report.outcome].append(report.nodeid.partition("::")[2])


def by_type_alone(context):
    def relaxed(expected=Warning, *args, match=None, **kwargs):
        return context(ValueError if expected is InvalidParameterError else expected, *args, **kwargs)

    return relaxed


if __name__ == "__main__":
    swap, root = Swap(), Path(sklearn.__file__).parent
    pytest.raises, pytest.warns = by_type_alone(pytest.raises), by_type_alone(pytest.warns)
    options = ["-q", "--tb=line", "--disable-warnings", "-p", "no:cacheprovider", "-c", "/dev/null"]
    suites = [str(root / "metrics" / "tests" / suite) for suite in SUITES]
    pytest.main([*suites, *options, f"--rootdir={root}", f"--confcutdir={root}"], plugins=[swap])
    Path(sys.argv[1]).write_text(json.dumps(swap.outcomes))
