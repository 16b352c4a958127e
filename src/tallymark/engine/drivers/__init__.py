"""The sources of rows other than memory. Each says how to run a function on every batch, and nothing else."""
