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
from ._inputs import Input
from ._pipeline import Summary, checked, load, run_unchecked

SUMMARY = "summary.json"
UNFINISHED = ".unfinished-"

_OUTPUT_KEYS = {"hdf5": ["file"], "root": ["file"], "record": ["file"], "monitor": ["file", "report", "csv"]}


def outputs_of(config: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each module that writes a file, with the key that names it."""
    for module in config["modules"]:
        yield from ((module, key) for key in _OUTPUT_KEYS.get(module["type"], []) if key in module)


def output_names(config: dict[str, Any]) -> list[str]:
    """The files of a range, beside its summary."""
    return [Path(module[key]).name for module, key in outputs_of(config) if key != "report"]


def check_outputs(config: dict[str, Any], reserved: list[str]) -> None:
    names = list(reserved)
    for module, key in outputs_of(config):
        name = Path(module[key]).name
        if name in names:
            raise ConfigError(f"{module['name']}: all outputs go to one folder, where the name {name} is taken")
        names.append(name)
        if key == "report":  # no range writes it, so a wrong name would show only at the end
            _core.require_page_name(name)


def unfinished_beside(path: Path) -> Path:
    """A name that no one else has."""
    return path.with_name(UNFINISHED + uuid.uuid4().hex)


@dataclass(frozen=True)
class Range:
    job: str
    """A digest of its pipeline and conditions."""
    input: Input
    first: int
    events: int
    folder: Path
    """It appears, with all its files, at the moment when the range is finished."""
    events_before: int
    """In the files before this one."""

    def origin(self) -> dict[str, Any]:
        """What the results are made from, beside the place in the file, which the folder's name gives."""
        return {
            "job": self.job,
            "file": self.input.path,
            "first_event": self.input.first_event,
            "times": list(self.input.times or []),
            "events": self.events,
            "events_before": self.events_before,
        }

    def run(self, config: dict[str, Any]) -> None:
        """Any number of workers may do this, even at once: the first to finish counts."""
        if self.folder.exists():
            return
        working = unfinished_beside(self.folder)
        working.mkdir()
        try:
            summary = run_unchecked(self._configure(config, working))
            # Damaged events and differences would only be found again, so with those the range is finished.
            if summary["error"]:
                checked(summary | {"error": f"{self.input.path}, from event {self.first}: {summary['error']}"})
            outputs = {file.name: file.stat().st_size for file in working.iterdir()}
            summary |= {"origin": self.origin(), "outputs": outputs}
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
            if key in ("report", "csv"):  # only the merged results get a page and a list
                del module[key]
        for module in config["modules"]:
            if module["type"] == "monitor":
                module["events_before"] = self.events_before
                module.pop("reference", None)
        return load(config, self.input.path, {"options.skip": self.first, "options.events": self.events})
