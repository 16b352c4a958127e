"""Plots of a report on Matplotlib. The page draws with the same functions."""

from tallymark.views.plots.kinds import KINDS, draw

__all__ = ["KINDS", "draw"]
