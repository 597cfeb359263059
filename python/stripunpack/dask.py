"""One pipeline over many files, on the workers of a Dask cluster that share a file system."""

import hashlib
import os
import shutil
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import yaml
from distributed import Client

from . import __main__ as command
from . import _core
from ._errors import ConfigError, FileError
from ._events import Files, list_files
from ._inputs import Input, is_url, survey
from ._job_folder import JOB, LOCK, JobFolder, locked, write_json
from ._pipeline import Config, Summary, checked, load
from ._ranges import SUMMARY, UNFINISHED, Range, check_outputs

__all__ = ["run"]

_T = TypeVar("_T")


def run(
    client: Client,
    config: Config,
    files: Files,
    folder: str | os.PathLike[str],
    *,
    events_per_range: int = 10_000,
    set: Mapping[str, Any] | None = None,
) -> Summary:
    """Runs the pipeline once for each range of events, and returns the summaries merged in input order.

    Each range gets a folder in `folder` for the files of the pipeline's writers, and the results of monitors are merged
    in `folder` itself. Running again with the same arguments does only the ranges that are not finished, or whose
    input or outputs have changed since.
    """
    if events_per_range < 1:
        raise ConfigError(f"events_per_range is {events_per_range}; it must be 1 or more")
    paths = [_locate(file) for file in list_files(files)]
    if not paths:
        raise ConfigError("no file is given")
    pipeline = _read_pipeline(config, set)
    target = Path(folder).absolute()
    job = _describe_job(pipeline, paths, events_per_range)
    empty = [path for path, size in job["files"] if size == 0]
    if len(empty) == len(paths):
        raise FileError(f"{empty[0]}: the input has not a single byte")
    for path in empty:
        _core.warn(f"{path} is empty")

    with locked(target):
        home = JobFolder(target, job, pipeline)
        ranges = _cut(_map(client, survey, paths, source=pipeline["source"]), events_per_range, home)
        _map(client, Range.run, home.clear_for(ranges), config=home.pipeline)
        if changed := [part.folder for part in ranges if not home.holds(part)]:
            raise ConfigError(f"{changed[0]} was changed by something else during this run; run again")

        for leftover in target.glob(UNFINISHED + "*"):
            shutil.rmtree(leftover, ignore_errors=True)
        _merge_monitors(pipeline, ranges, target)
        summary = _merge_summaries(ranges)
        write_json(target / SUMMARY, summary)
    return checked(summary)


def _cut(inputs: list[Input], most_events: int, home: JobFolder) -> list[Range]:
    befores = accumulate([0, *(file.events for file in inputs[:-1])])
    return [
        Range(
            home.digest, file, first, min(most_events, file.events - first), home.path / f"{n:06}-{first:010}", before
        )
        for n, (file, before) in enumerate(zip(inputs, befores, strict=True))
        for first in range(0, file.events, most_events)
    ]


def _map(client: Any, work: Callable[..., _T], items: Sequence[object], **shared: object) -> list[_T]:
    futures = client.map(work, items, pure=False, **shared)
    try:
        return list(client.gather(futures))
    finally:
        client.cancel(futures)


def _locate(path: str | os.PathLike[str]) -> str:
    """The workers have another working folder."""
    return str(path) if is_url(str(path)) else str(Path(str(path).removeprefix("file:")).absolute())


def _read_pipeline(config: Config, settings: Mapping[str, Any] | None) -> dict[str, Any]:
    pipeline: dict[str, Any] = yaml.load(load(config, [], settings).to_yaml(), yaml.BaseLoader)
    for key in "skip", "events", "summary":
        if key in pipeline.get("options", {}):
            raise ConfigError(f"options.{key} is set for each range; leave it out")
    for module in pipeline["modules"]:
        if module["type"] == "monitor":
            module["file"] = Path(module.get("file", module["name"] + ".json")).name
            if paths := module.get("reference"):
                module["reference"] = [_locate(path) for path in ([paths] if isinstance(paths, str) else paths)]
        elif module["type"] in ("calibrate", "plot"):
            raise ConfigError(f"the files of {module['type']} cannot be merged from ranges; run it as one job")
    check_outputs(pipeline, [SUMMARY, JOB, LOCK])
    conditions = pipeline.get("conditions", {})
    for holder, key in _conditions_files(conditions):
        holder[key] = _locate(holder[key])
    return pipeline


def _conditions_files(section: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    by_run = section.get("by_run", {})
    return [(section, key) for key in ("file", "pedestals") if key in section] + [(by_run, runs) for runs in by_run]


def _describe_job(pipeline: dict[str, Any], paths: list[str], events_per_range: int) -> dict[str, Any]:
    """What makes two jobs the same. The options are not part of it, as they never change a result."""

    def digest(path: str) -> str:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    try:
        return {
            "pipeline": {key: value for key, value in pipeline.items() if key != "options"},
            "conditions": [digest(holder[key]) for holder, key in _conditions_files(pipeline.get("conditions", {}))],
            "files": [[path, None if is_url(path) else Path(path).stat().st_size] for path in paths],
            "events_per_range": events_per_range,
        }
    except OSError as error:
        raise FileError(f"{error.filename}: {error.strerror}") from None


def _merge_monitors(pipeline: dict[str, Any], ranges: list[Range], folder: Path) -> None:
    for module in pipeline["modules"]:
        if module["type"] != "monitor" or not ranges:
            continue
        parts = [f"{part.folder.name}/{module['file']}" for part in ranges]
        outputs = [f"--output={Path(module[key]).name}" for key in ("file", "report", "csv") if key in module]
        outputs += [f"--reference={path}" for path in module.get("reference", [])]
        title = module.get("title") or folder.name
        arguments = [str(command.PROGRAM), "report", *parts, *outputs, f"--title={title}", "--force"]
        done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            raise FileError(f"the results of {module['name']} cannot be merged: {done.stderr.strip()}")


def _merge_summaries(ranges: list[Range]) -> Summary:
    summaries = [part.summary() for part in ranges]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for summary in summaries:
        for module, counted in summary["counts"].items():
            counts[module].update(counted)
    # Ranges that version 0.1 has finished lack these counts, so their sums would be too small.
    for module, counted in counts.items():
        for name in "digis", "clusters":
            if any(name not in summary["counts"].get(module, {}) for summary in summaries):
                del counted[name]
    return {
        "format": "stripunpack job summary",
        "version": 1,
        "exit_status": max((summary["exit_status"] for summary in summaries), default=0),
        "error": "",
        "events": sum(summary["events"] for summary in summaries),
        "seconds": sum(summary["seconds"] for summary in summaries),
        "counts": {module: dict(counted) for module, counted in counts.items()},
        "ranges": [
            {"folder": part.folder.name, "file": part.input.path, "first": part.first, "events": summary["events"]}
            for part, summary in zip(ranges, summaries, strict=True)
        ],
    }
