"""Files of raw events."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core

StrPath = str | PathLike[str]
Files = StrPath | Iterable[StrPath]
Parameter = bool | int | float | str | Iterable[str | Sequence[int]] | None
"""A list is for `select`."""

_READING_KEYS = "format", "label", "select", "max_event_mib"


class EventId(NamedTuple):
    position: int
    """The place in the input, from 0."""
    run: int
    lumi: int
    event: int


@dataclass(frozen=True, eq=False)
class Event:
    id: EventId
    feds: dict[int, NDArray[np.uint8]] = field(repr=False)
    """The bytes of each FED, of any detector."""


class Events(Iterator[Event]):
    """Unlike a generator, it can go on after it has raised."""

    def __init__(self, reader: _core.Reader) -> None:
        self._reader = reader
        self._lock = threading.Lock()

    def __next__(self) -> Event:
        with self._lock:
            found = self._reader.next()
        if found is None:
            raise StopIteration
        return Event(EventId(*found[0]), found[1])


def list_files(files: Files) -> list[StrPath]:
    return [files] if isinstance(files, str | PathLike) else list(files)


def split_reading(parameters: Mapping[str, Parameter]) -> tuple[dict[str, str], dict[str, Any]]:
    """The settings of the `replay` source, and the other parameters."""

    def text(value: Parameter) -> str:
        if isinstance(value, str) or not isinstance(value, Iterable):
            return str(value)
        # An `EventId` has the position before the run, lumi and event.
        ids = (one[1:] if isinstance(one, EventId) else one for one in value)
        return ",".join(one if isinstance(one, str) else ":".join(map(str, one)) for one in ids)

    reading = {key: text(parameters[key]) for key in _READING_KEYS if parameters.get(key) is not None}
    return reading, {key: value for key, value in parameters.items() if key not in _READING_KEYS}


def open(path: Files, **parameters: Parameter) -> Iterator[Event]:
    """The events of a file, or of a list of them, in any format that the `replay` source reads.

    `parameters` are that source's, such as `label`. `select` may be a list, of texts or of `(run, lumi, event)`.
    A damaged event raises `FileError`. Iterating further goes on behind it, if the file allows.
    """
    reading, unknown = split_reading(parameters)
    return Events(_core.Reader(list_files(path), reading | {key: str(value) for key, value in unknown.items()}))
