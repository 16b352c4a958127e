"""From tallies to estimates, paired comparisons and the verdict: the part that every evaluation has."""
