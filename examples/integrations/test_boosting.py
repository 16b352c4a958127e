"""Any metric for early stopping in LightGBM and XGBoost."""

import lightgbm
import pytest
import xgboost
from sklearn.datasets import make_classification

from tallymark import metrics

FEATURES, TRUTH = make_classification(4000, weights=[0.9], random_state=0)
TRAIN, VALID = (FEATURES[:3000], TRUTH[:3000]), (FEATURES[3000:], TRUTH[3000:])


def test_lightgbm():
    def fast_auc(score, data):
        return "fast_auc", metrics.roc_auc_score(data.get_label(), score, sample_weight=data.get_weight()), True

    settings = {"objective": "binary", "metric": "auc", "verbose": -1}  # "None" leaves its own metric out
    model = lightgbm.train(settings, lightgbm.Dataset(*TRAIN), 20, [lightgbm.Dataset(*VALID)], feval=fast_auc)

    found = model.best_score["valid_0"]
    assert found["fast_auc"] == pytest.approx(found["auc"])


def test_xgboost():
    stopping = xgboost.callback.EarlyStopping(rounds=5, maximize=True)  # It takes a function for a loss otherwise.
    model = xgboost.XGBClassifier(eval_metric=metrics.roc_auc_score, callbacks=[stopping])
    model.fit(*TRAIN, eval_set=[VALID], verbose=False)

    own = xgboost.XGBClassifier(eval_metric="auc", early_stopping_rounds=5).fit(*TRAIN, eval_set=[VALID], verbose=False)
    assert model.best_score == pytest.approx(own.best_score, abs=1e-5)
