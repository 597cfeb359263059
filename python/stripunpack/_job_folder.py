"""The folder of a job on a cluster: which job it belongs to, and which of its ranges still hold."""

import contextlib
import copy
import fcntl
import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import _core
from ._errors import ConfigError, FileError
from ._ranges import SUMMARY, UNFINISHED, Range, output_names, unfinished_beside

JOB = "job.json"
LOCK = ".lock"
FORMAT: dict[str, Any] = {"format": "stripunpack job", "version": 2}
RANGES = "[0-9]" * 6 + "-" + "[0-9]" * 10


def write_json(path: Path, value: object) -> None:
    working = unfinished_beside(path)
    working.write_text(json.dumps(value, indent=2) + "\n")
    working.replace(path)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other runs out of the folder. The system lets go of the lock when this process ends, in whatever way."""
    if folder.is_file() or (folder.exists() and not _is_ours({path.name for path in folder.iterdir()})):
        raise ConfigError(f"{folder} holds files that are not a job's; use a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConfigError(f"another run is writing to {folder}; wait for it, or use a new folder") from None
        except OSError:
            pass  # The file system has no locks. Each range still names its job, so no run takes another's for its own.
        yield


def _is_ours(names: set[str]) -> bool:
    return JOB in names or all(name == LOCK or name.startswith(UNFINISHED) for name in names)


class JobFolder:
    def __init__(self, path: Path, job: dict[str, Any], pipeline: dict[str, Any]) -> None:
        """Refuses a folder that has ranges of another `job`."""
        self.path = path
        self.digest = hashlib.sha256(json.dumps(job | {"files": None}, sort_keys=True).encode()).hexdigest()
        self.pipeline = pipeline
        """What the ranges are to run."""
        if not any(path.glob(RANGES)):
            write_json(path / JOB, FORMAT | job)
        try:
            self._stored = json.loads((path / JOB).read_text())
        except (OSError, ValueError) as error:
            raise FileError(f"{path} holds results, but its {JOB} cannot be read: {error}") from None
        self._is_version_1 = self._stored.get("version") == 1
        expected = job if self._is_version_1 else FORMAT | job
        if changed := [key for key, value in expected.items() if self._stored.get(key) != value]:
            raise ConfigError(f"{path} holds another job, which differs in {' and '.join(changed)}; use a new folder")
        if self._is_version_1:
            self.pipeline = _with_defaults_of_version_1(pipeline)
        if self.pipeline != pipeline:
            _core.warn(
                f"{path} was begun when values did not saturate and the trigger's chain checked no CRC. It is finished "
                "in that way, so that its ranges agree; for today's defaults, use a new folder"
            )

    def holds(self, part: Range) -> bool:
        """Whether the range is finished, whole, and made from the input as that is now. Refuses another job's."""
        try:
            summary = part.summary()
        except (FileNotFoundError, ValueError):
            return False
        if "origin" not in summary:
            return self._is_version_1 and self._holds_from_version_1(part)
        if (summary["origin"]["job"], summary["origin"]["file"]) != (part.job, part.input.path):
            raise ConfigError(f"{part.folder} was written by another job; use a new folder")
        sizes = {file.name: file.stat().st_size for file in part.folder.iterdir()}
        return bool(summary["origin"] == part.origin() and summary["outputs"].items() <= sizes.items())

    def _holds_from_version_1(self, part: Range) -> bool:
        """Such a range does not say what it was made from, but job.json was written before it."""
        number = int(part.folder.name.partition("-")[0])
        counts = self._stored["events"]
        return (
            (part.input.events, part.events_before) == (counts[number], sum(counts[:number]))
            and max(part.input.times or [0]) <= (self.path / JOB).stat().st_mtime_ns
            and all((part.folder / name).exists() for name in output_names(self.pipeline))
        )

    def clear_for(self, ranges: list[Range]) -> list[Range]:
        """Removes the ranges that no longer hold, and returns those that are to be done."""
        # Behind a URL, the repair of a damaged event would not show.
        kept = {
            part.folder
            for part in ranges
            if self.holds(part) and (part.input.times is not None or part.summary()["exit_status"] != 3)
        }
        stale = sorted(set(self.path.glob(RANGES)) - kept)
        ours = {SUMMARY, *output_names(self.pipeline)}
        if others := [file for folder in stale for file in folder.iterdir() if file.name not in ours]:
            raise ConfigError(f"{others[0]} is not the job's, and its range has to be done again; move it away")
        if stale:
            _core.warn(
                f"ranges that are done again, as an input or output has changed: {len(stale)}, from {stale[0].name}"
            )
            for name in SUMMARY, *merged_names(self.pipeline):
                (self.path / name).unlink(missing_ok=True)
        for folder in stale:
            shutil.rmtree(folder.rename(unfinished_beside(folder)))
        return [part for part in ranges if part.folder not in kept]


def merged_names(pipeline: dict[str, Any]) -> list[str]:
    monitors = [module for module in pipeline["modules"] if module["type"] == "monitor"]
    return [Path(module[key]).name for module in monitors for key in ("file", "report", "csv") if key in module]


def _with_defaults_of_version_1(pipeline: dict[str, Any]) -> dict[str, Any]:
    pipeline = copy.deepcopy(pipeline)
    for module in pipeline["modules"]:
        if module["type"] == "cluster":
            module.setdefault("saturate", "false")
        clusters_raw_events = module["type"] == "cluster" and module.get("input", "source") == "source"
        if clusters_raw_events or module.get("reader") == "cluster":
            module["crc"] = "false"
    return pipeline
