"""Unpacking and clustering, event by event and without a pipeline."""

import atexit
import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Self, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import ConfigError, DeviceError
from ._events import Event, StrPath, open
from ._results import Result

Buffers = Mapping[int, bytes | bytearray | memoryview | NDArray[np.uint8]]
Value = bool | int | float | str

_context = cache(_core.Context)
atexit.register(_context.cache_clear)
os.register_at_fork(after_in_child=_context.cache_clear)  # `auto` chooses again there


class Conditions:
    """Cabling and calibrations from any file that `--conditions` takes, loaded for one back end."""

    def __init__(self, path: StrPath, *, backend: str = "auto", device: int = 0) -> None:
        self._context = _context(backend, device)
        self._device = device
        self._loaded = _core.Conditions(self._context, path)

    @property
    def backend(self) -> str:
        """Never "auto"."""
        return self._context.backend()

    def only(self, *, feds: Iterable[int] = (), detids: Iterable[int] = ()) -> Self:
        """The conditions of a region: the listed modules, and all that have a channel on a listed FED."""
        region = copy.copy(self)
        region._loaded = self._loaded.only(list(feds), list(detids))
        return region


def _settings(values: Mapping[str, Value] | None) -> dict[str, str] | None:
    return None if values is None else {key: str(value).lower() for key, value in values.items()}


def _check_cabling(events: Iterator[Event], conditions: Conditions, partial: bool, legacy: bool) -> Iterator[Event]:
    """Checks the first event with hits. Unlike a generator, it can go on after a damaged event."""
    is_checked = False

    def check(event: Event) -> Event:
        nonlocal is_checked
        if not is_checked and (finding := conditions._loaded.check_cabling(event.feds, partial, legacy)) is not None:
            is_checked = True
            if finding:
                _core.warn(finding)
        return event

    return map(check, events)


def _process(
    source: Event | Buffers | StrPath,
    context: _core.Context,
    conditions: Conditions | None,
    device: int | None,
    partial_cabling: bool,
    *steps: Mapping[str, Value] | None,
) -> Result | Iterator[Result]:
    """`steps` are unpack, cluster and suppress. The results stay on `device`, if one is given."""
    if device is not None and context.backend() != "cuda":
        raise DeviceError(f"on_gpu needs the cuda back end, and this is {context.backend()}")
    settings = [_settings(step) for step in steps]
    processor = _core.Processor(context, *settings)
    loaded = conditions._loaded if conditions else None

    def process(event: Event) -> Result:
        return Result(event.id, processor.process(event.feds, loaded, device))

    if isinstance(source, Event):
        return process(source)
    if isinstance(source, str | os.PathLike):
        legacy = any(step.get("legacy") in ("true", "yes", "on") for step in settings if step)
        events = open(source)
        return map(process, _check_cabling(events, conditions, partial_cabling, legacy) if conditions else events)
    if not isinstance(source, Mapping):
        raise TypeError(f"expected an Event, a path, or a dict from FED id to bytes, not {type(source).__name__}")
    buffers = {fed: np.frombuffer(buffer, np.uint8) for fed, buffer in source.items()}
    return Result(None, processor.process(buffers, loaded, device))


@overload
def unpack(
    source: Event | Buffers,
    conditions: Conditions | None = None,
    *,
    suppress: Mapping[str, Value] | None = None,
    backend: str | None = None,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    **parameters: Value,
) -> Result: ...
@overload
def unpack(
    source: StrPath,
    conditions: Conditions | None = None,
    *,
    suppress: Mapping[str, Value] | None = None,
    backend: str | None = None,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    **parameters: Value,
) -> Iterator[Result]: ...
def unpack(
    source: Event | Buffers | StrPath,
    conditions: Conditions | None = None,
    *,
    suppress: Mapping[str, Value] | None = None,
    backend: str | None = None,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    **parameters: Value,
) -> Result | Iterator[Result]:
    """Digis and status: of an event, of a dict from FED id to bytes, or of each event of a file.

    `parameters` are those of the `unpack` module. `suppress`, the parameters of that module or `{}`, adds the product
    `suppressed`. With `conditions`, the back end is theirs.
    """
    steps = parameters, None, suppress
    if conditions is None:
        return _process(source, _context(backend or "auto", 0), None, 0 if on_gpu else None, partial_cabling, *steps)
    if backend not in (None, conditions.backend):
        raise ConfigError(f"the conditions were loaded for {conditions.backend}, not for {backend}")
    return _process(
        source, conditions._context, conditions, conditions._device if on_gpu else None, partial_cabling, *steps
    )


@overload
def cluster(
    source: Event | Buffers,
    conditions: Conditions,
    *,
    unpack: Mapping[str, Value] | None = None,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    **parameters: Value,
) -> Result: ...
@overload
def cluster(
    source: StrPath,
    conditions: Conditions,
    *,
    unpack: Mapping[str, Value] | None = None,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    **parameters: Value,
) -> Iterator[Result]: ...
def cluster(
    source: Event | Buffers | StrPath,
    conditions: Conditions,
    *,
    unpack: Mapping[str, Value] | None = None,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    **parameters: Value,
) -> Result | Iterator[Result]:
    """Clusters and status: of an event, of a dict from FED id to bytes, or of each event of a file.

    `parameters` are those of the `cluster` module. `unpack`, the parameters of that module or `{}`, selects the offline
    chain, whose result has digis too.
    """
    if not isinstance(conditions, Conditions):
        raise TypeError(f"expected stripunpack.Conditions(path), not {type(conditions).__name__}")
    device = conditions._device if on_gpu else None
    return _process(source, conditions._context, conditions, device, partial_cabling, unpack, parameters, None)
