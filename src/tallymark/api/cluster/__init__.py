"""Evaluate on Dask. Workers tally their partitions with the code that one machine uses; rows never reach the client."""

try:
    from tallymark.api.cluster.driver import study_on_cluster
except ModuleNotFoundError as error:
    raise ValueError(f"Evaluating on a cluster needs {error.name}. Install tallymark with its [dask] extra.") from None

__all__ = ["study_on_cluster"]
