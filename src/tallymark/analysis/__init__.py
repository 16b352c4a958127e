"""From rows to the whole answer: the task, tallies, cut-offs, comparisons, slices, findings and the verdict."""
