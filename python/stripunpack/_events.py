"""Files of raw events."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core

StrPath = str | PathLike[str]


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


class _Events(Iterator[Event]):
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


def open(path: StrPath, **parameters: str | int) -> Iterator[Event]:
    """The events of any file that the `replay` source reads. `parameters` are that source's, such as `label`.

    A damaged event raises `FileError`. Iterating further goes on behind it, if the file allows.
    """
    return _Events(_core.Reader(path, {key: str(value) for key, value in parameters.items()}))
