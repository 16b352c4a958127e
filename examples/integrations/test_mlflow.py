"""Log the values and the report to MLflow, here in a local folder."""

import numpy as np
import pytest

import tallymark


def test_mlflow(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    import mlflow

    random = np.random.default_rng(0)
    truth = random.random(1000) < 0.3
    scores = {"champion": truth + random.normal(size=1000), "challenger": 2 * truth + random.normal(size=1000)}
    result = tallymark.evaluate(truth, score=scores, metrics=["roc_auc", "partial_auc@0.1"])

    mlflow.set_tracking_uri((tmp_path / "mlruns").as_uri())
    with mlflow.start_run() as run:
        # MLflow allows no @ in a name.
        mlflow.log_metrics({name.replace("@", "_at_"): value for name, value in result.flat("test/").items()})
        result.save(tmp_path / "report.html")
        mlflow.log_artifact(tmp_path / "report.html")

    logged = mlflow.get_run(run.info.run_id).data.metrics
    assert logged["test/challenger/roc_auc"] == pytest.approx(result["roc_auc", "challenger"].value)
    assert len(logged) == 4 and list(tmp_path.glob("mlruns/**/report.html"))
