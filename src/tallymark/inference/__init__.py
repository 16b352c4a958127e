"""Intervals and paired tests.

One idea serves them all: a metric's influence ψ, how much it moves per unit of weight on a row. Its variance is
Σ w²ψ², which a tally can give by itself. Clusters add ψ within each cluster first, and a paired test subtracts two
models' ψ row by row, so those two need the rows.
"""
