"""A linear regression on the diabetes data, with slices."""

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict

import tallymark

inputs, progression = load_diabetes(return_X_y=True, scaled=False)
predicted = cross_val_predict(LinearRegression(), inputs, progression)
age = np.where(inputs[:, 0] < 50, "under 50", "50 or over")

result = tallymark.evaluate(progression, predicted, by={"age": age})
print(result)
print(f"R² is {result['r2'].value:.2f}, and could be as low as {result['r2'].low:.2f}")
