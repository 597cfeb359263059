"""Unpacking and clustering, event by event and without a pipeline."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._conditions import Conditions, context_of
from ._errors import ConfigError, DeviceError
from ._events import Event, Events, Files, Parameter, open, split_reading
from ._results import Result

Buffers = Mapping[int, bytes | bytearray | memoryview | NDArray[np.uint8]]
Many = Files | Iterable[Event]
Value = bool | int | float | str

_EXPECTED = "an Event, a dict from FED id to bytes, a path, or several events or paths"


def to_settings(values: Mapping[str, Value] | None) -> dict[str, str] | None:
    return None if values is None else {key: str(value).lower() for key, value in values.items()}


def _refuse_reading(reading: Mapping[str, str]) -> None:
    if reading:
        raise ConfigError(f"{' and '.join(reading)}: this is for files, and events are given; pass it to `open`")


def _require_event(item: object) -> Event:
    if not isinstance(item, Event):
        raise TypeError(f"expected {_EXPECTED}, but one of several is {type(item).__name__}")
    return item


def _events_of(source: Any, reading: Mapping[str, str]) -> Iterator[Event]:
    """The first item tells files from events."""
    if isinstance(source, str | os.PathLike) or (isinstance(source, list | tuple) and not source):
        return open(source, **reading)
    if isinstance(source, bytes | bytearray | memoryview) or not isinstance(source, Iterable):
        raise TypeError(f"expected {_EXPECTED}, not {type(source).__name__}")
    rest = iter(source)
    first = [] if isinstance(source, Events) else list(islice(rest, 1))  # a damaged one must not raise yet
    if first and isinstance(first[0], str | os.PathLike):
        return open(chain(first, rest), **reading)
    _refuse_reading(reading)
    return map(_require_event, chain(first, rest))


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
    source: Event | Buffers | Many,
    reading: Mapping[str, str],
    context: _core.Context,
    conditions: Conditions | None,
    device: int | None,
    partial_cabling: bool,
    other_runs: bool,
    *steps: Mapping[str, Value] | None,
) -> Result | Iterator[Result]:
    """`steps` are unpack, cluster, suppress and approximate. The results stay on `device`, if one is given."""
    if device is not None and context.backend() != "cuda":
        raise DeviceError(f"on_gpu needs the cuda back end, and this is {context.backend()}")
    settings = [to_settings(step) for step in steps]
    processor = _core.Processor(context, *settings)
    loaded = conditions._loaded if conditions else None
    noise = loaded.calibrations() if loaded else None

    def process(event: Event) -> Result:
        if conditions and not other_runs:
            conditions._require_run(event.id.run)
        return Result(event.id, processor.process(event.feds, loaded, device), noise)

    if not isinstance(source, Event | Mapping):
        legacy = any(step.get("legacy") in ("true", "yes", "on") for step in settings if step)
        events = _events_of(source, reading)
        return map(process, _check_cabling(events, conditions, partial_cabling, legacy) if conditions else events)
    _refuse_reading(reading)
    if isinstance(source, Event):
        return process(source)
    buffers = {fed: np.frombuffer(buffer, np.uint8) for fed, buffer in source.items()}
    return Result(None, processor.process(buffers, loaded, device), noise)


@overload
def unpack(
    source: Event | Buffers,
    conditions: Conditions | None = None,
    *,
    suppress: Mapping[str, Value] | None = None,
    backend: str | None = None,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    other_runs: bool = False,
    **parameters: Parameter,
) -> Result: ...
@overload
def unpack(
    source: Many,
    conditions: Conditions | None = None,
    *,
    suppress: Mapping[str, Value] | None = None,
    backend: str | None = None,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    other_runs: bool = False,
    **parameters: Parameter,
) -> Iterator[Result]: ...
def unpack(
    source: Event | Buffers | Many,
    conditions: Conditions | None = None,
    *,
    suppress: Mapping[str, Value] | None = None,
    backend: str | None = None,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    other_runs: bool = False,
    **parameters: Parameter,
) -> Result | Iterator[Result]:
    """Digis and status: of an event, of a dict from FED id to bytes, or of each event of files or an iterator.

    `parameters` are those of the `unpack` module, and for files those of `open`. `suppress`, the parameters of that
    module or `{}`, adds the product `suppressed`. With `conditions`, the back end is theirs.
    """
    reading, own = split_reading(parameters)
    if conditions and backend not in (None, conditions.backend):
        raise ConfigError(f"the conditions were loaded for {conditions.backend}, not for {backend}")
    context, device = (conditions._context, conditions._device) if conditions else (context_of(backend or "auto", 0), 0)
    place = device if on_gpu else None
    return _process(source, reading, context, conditions, place, partial_cabling, other_runs, own, None, suppress, None)


@overload
def cluster(
    source: Event | Buffers,
    conditions: Conditions,
    *,
    unpack: Mapping[str, Value] | None = None,
    approximate: bool = False,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    other_runs: bool = False,
    **parameters: Parameter,
) -> Result: ...
@overload
def cluster(
    source: Many,
    conditions: Conditions,
    *,
    unpack: Mapping[str, Value] | None = None,
    approximate: bool = False,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    other_runs: bool = False,
    **parameters: Parameter,
) -> Iterator[Result]: ...
def cluster(
    source: Event | Buffers | Many,
    conditions: Conditions,
    *,
    unpack: Mapping[str, Value] | None = None,
    approximate: bool = False,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    other_runs: bool = False,
    **parameters: Parameter,
) -> Result | Iterator[Result]:
    """Clusters and status: of an event, of a dict from FED id to bytes, or of each event of files or an iterator.

    `parameters` are those of the `cluster` module, and for files those of `open`. `unpack`, the parameters of that
    module or `{}`, selects the offline chain, whose result has digis too. `approximate` adds the products
    `approximate_clusters` and `rebuilt_clusters`.
    """
    if not isinstance(conditions, Conditions):
        raise TypeError(f"expected stripunpack.Conditions(path), not {type(conditions).__name__}")
    device = conditions._device if on_gpu else None
    reading, own = split_reading(parameters)
    context = conditions._context
    steps: list[Mapping[str, Value] | None] = [unpack, own, None, {} if approximate else None]
    return _process(source, reading, context, conditions, device, partial_cabling, other_runs, *steps)
