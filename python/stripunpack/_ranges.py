"""One range of events, from the pipeline that it runs to the folder that holds its outputs."""

import copy
import json
import shutil
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _core
from ._errors import ConfigError
from ._pipeline import Summary, checked, load, run_unchecked

SUMMARY = "summary.json"
UNFINISHED = ".unfinished-"

_OUTPUT_KEYS = {"hdf5": ["file"], "root": ["file"], "record": ["file"], "monitor": ["file", "report"]}


def outputs_of(config: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each module that writes a file, with the key that names it."""
    for module in config["modules"]:
        yield from ((module, key) for key in _OUTPUT_KEYS.get(module["type"], []) if key in module)


def check_outputs(config: dict[str, Any], reserved: list[str]) -> None:
    names = list(reserved)
    for module, key in outputs_of(config):
        name = Path(module[key]).name
        if name in names:
            raise ConfigError(f"{module['name']}: all outputs go to one folder, where the name {name} is taken")
        names.append(name)


def count_events(file: str, source: dict[str, Any]) -> int:
    keys = source.keys() - {"type", "files", "all_feds"}
    reader = _core.Reader(file, {k: ",".join(source[k]) if isinstance(source[k], list) else source[k] for k in keys})
    events = 0
    while step := reader.skip(4096):
        events += step
    return events


@dataclass(frozen=True)
class Range:
    file: str
    first: int
    events: int
    folder: Path
    """It appears, with all its files, at the moment when the range is finished."""
    events_before: int
    """In the files before this one."""

    def run(self, config: dict[str, Any]) -> None:
        """Any number of workers may do this, even at once: the first to finish counts."""
        if self.folder.exists():
            return
        working = self.folder.with_name(UNFINISHED + uuid.uuid4().hex)
        working.mkdir()
        try:
            summary = run_unchecked(self._configure(config, working))
            # Damaged events and differences would only be found again, so with those the range is finished.
            if summary["error"]:
                checked(summary | {"error": f"{self.file}, from event {self.first}: {summary['error']}"})
            (working / SUMMARY).write_text(json.dumps(summary, indent=2))
            working.rename(self.folder)
        except OSError:
            if not self.folder.exists():
                raise
        finally:
            shutil.rmtree(working, ignore_errors=True)

    def summary(self) -> Summary:
        return Summary(json.loads((self.folder / SUMMARY).read_text()))

    def _configure(self, config: dict[str, Any], folder: Path) -> _core.Config:
        config = copy.deepcopy(config)
        for module, key in list(outputs_of(config)):
            module[key] = folder / Path(module[key]).name
            if key == "report":  # only the merged results get a page
                del module[key]
        for module in config["modules"]:
            if module["type"] == "monitor":
                module["events_before"] = self.events_before
        return load(config, self.file, {"options.skip": self.first, "options.events": self.events})
