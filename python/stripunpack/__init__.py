"""Turns the raw data of the CMS silicon strip tracker into digis and clusters."""

from ._errors import ConfigError, DeviceError, Error, FileError
from ._events import Event, EventId, open
from ._pipeline import Summary, results, run
from ._processing import Conditions, cluster, unpack
from ._results import REASONS, Clusters, Digis, Result, Status

__all__ = [
    "REASONS",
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
    "cluster",
    "open",
    "results",
    "run",
    "unpack",
]
