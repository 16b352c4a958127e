"""The cheapest cut-off for a credit score, where a default costs 60% of the loan and a refusal 8%."""

import numpy as np

import tallymark

random = np.random.default_rng(0)
points = random.normal(650, 60, 20_000).round()
status = np.where(random.random(20_000) < 1 / (1 + np.exp((points - 500) / 45)), "bad", "good")
amount = random.lognormal(9, 0.6, 20_000)

result = tallymark.evaluate(
    status, score={"points": points}, positive="bad", lower_is_positive=True, cost_fp=0.08, cost_fn=0.6, amount=amount
)
cutoff = result.cutoffs["points"]
print(f"Refuse at {cutoff.threshold:.0f} points or fewer, which is {cutoff.flagged:.0%} of applicants.")
print(f"On new loans, expect to save about {1 - cutoff.held_out_cost / cutoff.cost_flagging_none:.0%}.")
print(result.deciles)
