"""Turns the raw data of the CMS silicon strip tracker into digis and clusters."""

from . import detid
from ._batches import batches
from ._conditions import Conditions
from ._errors import ConfigError, DeviceError, Error, FileError
from ._events import Event, EventId, open
from ._pipeline import Summary, results, run
from ._processing import cluster, unpack
from ._result_files import load
from ._results import REASONS, Clusters, Digis, Result, Status
from ._tables import Batch, Table

__all__ = [
    "REASONS",
    "Batch",
    "Clusters",
    "Conditions",
    "ConfigError",
    "DeviceError",
    "Digis",
    "Error",
    "Event",
    "EventId",
    "FileError",
    "Result",
    "Status",
    "Summary",
    "Table",
    "batches",
    "cluster",
    "detid",
    "load",
    "open",
    "results",
    "run",
    "unpack",
]
