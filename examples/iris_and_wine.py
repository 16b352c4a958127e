"""A classifier on iris and on wine, judged on cross-validated predictions."""

from sklearn.datasets import load_iris, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import tallymark

models = {
    "tree": DecisionTreeClassifier(max_depth=2, random_state=0),
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
}
for name, data in (("iris", load_iris()), ("wine", load_wine())):
    truth = data.target_names[data.target]
    probabilities = {
        kind: cross_val_predict(model, data.data, truth, method="predict_proba") for kind, model in models.items()
    }
    print(tallymark.evaluate(truth, class_scores=probabilities), end="\n\n")
    tallymark.plot.roc(truth, probabilities["logistic"]).figure.savefig(f"{name}_roc.png")
