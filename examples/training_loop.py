"""Exact AUC and F1 for each epoch of a training loop, gathered batch by batch. CPU tensors work as arrays do."""

import numpy as np

import tallymark

random = np.random.default_rng(0)
inputs = random.normal(size=(10_240, 20))
truth = (inputs @ random.normal(size=20) + random.logistic(size=10_240) > 0).astype(int)
coefficients = random.normal(size=20)

running = tallymark.Accumulator(task="binary", metrics=["roc_auc", "f1"])
for epoch in range(3):
    running.reset()
    for batch, actual in zip(np.split(inputs, 40), np.split(truth, 40), strict=True):
        probability = 1 / (1 + np.exp(-batch @ coefficients))
        coefficients -= 0.5 * batch.T @ (probability - actual) / len(batch)
        running.update(actual, score=probability)
    print(f"Epoch {epoch}: {running.result().verdict}")
