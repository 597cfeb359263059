"""Whole pipelines, which use all cores and keep the GPU busy."""

import json
import os
from collections.abc import Generator, Mapping
from typing import Any

import numpy as np

from . import _core
from ._errors import ConfigError, DeviceError, Error, FileError
from ._events import EventId, Files, StrPath, list_files
from ._results import Result

Config = StrPath | Mapping[str, Any]
Summary = dict[str, Any]
"""What `--summary` writes."""

_ERRORS = {1: Error, 2: ConfigError, 3: FileError, 4: DeviceError}
_FINDINGS = {1: "a difference was found", 3: "the input has damaged events"}


def _to_yaml(value: object) -> str:
    """JSON is YAML too."""

    def plain(other: Any) -> object:
        return other.tolist() if isinstance(other, np.generic | np.ndarray) else os.fspath(other)

    return json.dumps(value, default=plain, ensure_ascii=False)


def load(
    config: Config, files: Files | None = None, settings: Mapping[str, Any] | None = None, origin: str = "the dict"
) -> _core.Config:
    if isinstance(config, Mapping):
        loaded = _core.Config.parse(_to_yaml(dict(config)), origin)
    else:
        loaded = _core.Config.read(config)
    if files is not None:
        loaded.replay(list_files(files))
    for key, value in (settings or {}).items():
        loaded.assign(f"{key}={_to_yaml(value)}")
    return loaded


def checked(summary: Summary) -> Summary:
    """Raises for every outcome that the command would not end with 0 for."""
    if status := summary["exit_status"]:
        error = _ERRORS[status](summary["error"] or f"{_FINDINGS.get(status, 'failed')}: {summary['counts']}")
        has_started = summary.get("backend") != ""
        error.summary = summary if has_started else None
        raise error
    return summary


def run_unchecked(config: _core.Config) -> Summary:
    running = _core.Running(config, None, False, False, None)
    try:
        running.next()
    finally:
        running.stop()
    return Summary(json.loads(running.summary()))


def deliveries(running: _core.Running) -> Generator[Any, None, None]:
    """What `running.next` gives. The pipeline stops when the generator is closed or dropped."""
    try:
        while delivery := running.next():
            yield delivery
    finally:
        running.stop()
    checked(json.loads(running.summary()))


def run(config: Config, files: Files | None = None, *, set: Mapping[str, Any] | None = None) -> Summary:
    """Runs a pipeline, from a YAML file or a dict of the same shape, as `stripunpack run` does.

    `files` replace the source's, and `set` changes settings: `{"options.streams": 4}`.
    """
    return checked(run_unchecked(load(config, files, set)))


def results(
    config: Config,
    module: str,
    files: Files | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    on_gpu: bool = False,
) -> Generator[Result, None, None]:
    """Runs a pipeline like `run`, and yields what `module` makes of each event, in input order.

    Closing the generator early stops the pipeline, whose writers then treat the job as failed.
    """
    running = _core.Running(load(config, files, set), module, False, on_gpu, None)
    for (id,), arrays, noise in deliveries(running):
        yield Result(EventId(*id), arrays, noise)
