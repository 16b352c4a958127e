"""A Spark frame is tallied on its executors, which need tallymark installed. The result is exact."""

import sys

import numpy as np
import pyarrow
import pytest
from pyspark.sql import SparkSession

import tallymark

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(20_000) < 0.2
TABLE = pyarrow.table(
    {
        "label": TRUTH.astype(int),
        "old": (TRUTH + RANDOM.normal(size=20_000)).round(1),
        "new.v2": 1.2 * TRUTH + RANDOM.normal(size=20_000),
        "region": RANDOM.choice(["north", "south"], 20_000),
    }
)


@pytest.fixture(scope="module")
def spark():
    local = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master("local[2]").config(map=local).getOrCreate() as session:
            yield session


@pytest.mark.parametrize("options", [{}, {"by": "region"}, {"reference": "region=north"}, {"find_slices": True}])
def test_spark_gives_what_one_machine_gives(spark, options):
    frame = spark.createDataFrame(TABLE).repartition(5)
    result = tallymark.evaluate("label", score=["old", "new.v2"], data=frame, **options)

    expected = tallymark.evaluate("label", score=["old", "new.v2"], data=TABLE, **options)
    assert result.verdict == expected.verdict and result.flat() == pytest.approx(expected.flat(), rel=1e-10)
    assert result.comparisons["se"].to_list() == pytest.approx(expected.comparisons["se"].to_list(), rel=1e-8)


def test_an_error_in_the_rows_arrives_as_itself(spark):
    with pytest.raises(tallymark.InputError, match="missing"):
        tallymark.evaluate("y", score="s", data=spark.createDataFrame([(0, 0.1), (1, None)], "y int, s double"))
