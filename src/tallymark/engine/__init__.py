"""From a user's columns to tallies: what to read, how to clean it, and one collector for memory, files and Dask."""
