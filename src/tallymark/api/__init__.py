"""What users call: `evaluate` and its result, `Accumulator`, `scorer`, and the drivers for files and Dask."""
