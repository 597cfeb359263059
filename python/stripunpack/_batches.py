"""Many events at a time, from a pipeline."""

from collections.abc import Generator, Mapping
from typing import Any

import numpy as np

from . import _core
from ._columns import read_only
from ._conditions import Conditions
from ._errors import ConfigError
from ._events import Files, Parameter, StrPath, list_files, split_reading
from ._pipeline import deliveries, load
from ._processing import Value, to_settings
from ._tables import Batch, GpuBatch

_EVENT_COLUMNS = {"index": np.uint64, "run": np.uint32, "lumi": np.uint32, "event": np.uint64}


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

    for ids, products, noise in deliveries(_core.Running(config, None, True, on_gpu, loaded)):
        columns = zip(_EVENT_COLUMNS.items(), zip(*ids, strict=True), strict=True)
        events = {name: read_only(np.array(values, dtype)) for (name, dtype), values in columns}
        if isinstance(conditions, Conditions) and not other_runs:
            conditions._require_run(int(events["run"][0]))  # a batch is of one run
        if isinstance(products, dict):
            yield Batch({"events": events} | products, noise)
        else:
            yield GpuBatch(events, products, noise)
