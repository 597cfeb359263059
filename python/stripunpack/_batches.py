"""Many events at a time, from a pipeline."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Mapping
from functools import partial
from typing import Any
from weakref import WeakSet

import numpy as np

from . import _core
from ._columns import read_only
from ._conditions import Conditions
from ._errors import ConfigError
from ._events import Files, Parameter, StrPath, list_files, split_reading
from ._pipeline import deliveries, load
from ._processing import Value, to_settings
from ._tables import Batch, Columns, GpuBatch, Table

_EVENT_COLUMNS = {"index": np.uint64, "run": np.uint32, "lumi": np.uint32, "event": np.uint64}

_unfinished: WeakSet[Table] = WeakSet()
"""The tables that may still hold a product, to lay out columns from."""


def _finish(tables: Iterable[Table]) -> None:
    """Lays out the other columns. That frees the products, which are large, and pinned if they come from a GPU."""
    for table in list(tables):
        table._compute_all()
        _unfinished.discard(table)


os.register_at_fork(before=partial(_finish, _unfinished))


def _host_batch(events: Columns, tables: list[_core.BatchTable], noise: _core.Calibrations | None) -> Batch:
    columns = {table.name(): {name: partial(table.take, name) for name in table.columns()} for table in tables}
    return Batch({"events": events} | columns, noise)


def batches(
    files: Files,
    conditions: Conditions | StrPath | None = None,
    *,
    unpack: Mapping[str, Value] | None = None,
    approximate: bool = False,
    on_gpu: bool = False,
    partial_cabling: bool = False,
    other_runs: bool = False,
    options: Mapping[str, Any] | None = None,
    **parameters: Parameter,
) -> Generator[Batch, None, None]:
    """What `cluster` gives, or without conditions `unpack`, as flat tables of many events, in input order.

    It runs a pipeline, which has the `options`: `{"events_per_launch": 100}` sets the size of a batch. `parameters` are
    those of the module, and those of `open`.
    """
    if not (paths := list_files(files)):
        raise ConfigError("no file is given")
    reading, own = split_reading(parameters)
    options = dict(options or {})
    pipeline: dict[str, Any] = {"options": options, "source": {"type": "replay", **reading}}
    loaded = None
    if isinstance(conditions, Conditions):
        options = {"backend": conditions.backend, "device": conditions._device} | options
        pipeline |= {"options": options, "conditions": {"partial_cabling": partial_cabling}}
        loaded = conditions._loaded
    elif conditions is not None:
        pipeline["conditions"] = {"file": conditions, "partial_cabling": partial_cabling, "other_runs": other_runs}
    elif unpack is not None:
        raise ConfigError("`unpack` selects the offline chain, which needs conditions")
    elif approximate:
        raise ConfigError("`approximate` is for clusters, which need conditions")
    config = load(pipeline, paths, origin="the call")
    first, second = (own, None) if conditions is None else (unpack, own)
    config.set_chain(to_settings(first), to_settings(second), {} if approximate else None)

    running = _core.Running(config, None, True, on_gpu, loaded)
    recent: deque[WeakSet[Table]] = deque()
    for ids, products, noise in deliveries(running):
        columns = zip(_EVENT_COLUMNS.items(), zip(*ids, strict=True), strict=True)
        events = {name: read_only(np.array(values, dtype)) for (name, dtype), values in columns}
        if isinstance(conditions, Conditions) and not other_runs:
            conditions._require_run(int(events["run"][0]))  # a batch is of one run
        if not isinstance(products, list):
            yield GpuBatch(events, products, noise)
            continue
        # The caller's loop still holds the batch before this one. What is left of an older one is being kept.
        if len(recent) > 1:
            _finish(recent.popleft())
        batch = _host_batch(events, products, noise)
        recent.append(WeakSet(batch[table.name()] for table in products))
        _unfinished.update(recent[-1])
        yield batch
    for tables in recent:
        _finish(tables)
