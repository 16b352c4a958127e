"""Timings beside the peers, and the simulation of interval coverage. Run `python -m benchmarks --help`."""
