"""Reads what the `hdf5` and `root` modules have written."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ._columns import offsets_of, read_only
from ._errors import ConfigError, Error, FileError
from ._events import StrPath
from ._job_folder import FORMAT, JOB, RANGES
from ._ranges import SUMMARY
from ._results import REASONS
from ._tables import Batch, Columns

_Tables = dict[str, Columns]
_Notes = dict[str, Any]
_Choose = Callable[[_Notes, list[str]], list[str]]
"""Checks the notes of a file, and says which of its tables are to be read."""

_VERSION = 1
_ROOT_EVENTS = {"run": "run", "lumi": "luminosityBlock", "event": "event", "index": "index"}
_ALLOW = "incomplete=True loads what there is"


def load(
    path: StrPath, *, tables: Iterable[str] | None = None, file: str | None = None, incomplete: bool = False
) -> Batch:
    """All events of a result file, or of the folder of a Dask run, as one batch.

    `tables` names those to read, beside `events`. `file` chooses among the result files of a run that has several.
    Results that lack events of their input are refused, unless `incomplete` is set.
    """
    wanted = None if tables is None else [tables] if isinstance(tables, str) else list(tables)
    path = Path(path)
    if file is not None and path.is_file():
        raise ConfigError(f"`file` is for the folder of a Dask run, and {path} is none")
    files = _files_of_run(path, file, incomplete) if path.is_dir() else [path]
    parts = [_read_file(one, wanted, incomplete) for one in files]
    for one, part in zip(files, parts, strict=True):
        if _layout(part) != _layout(parts[0]):
            raise FileError(f"{one} has other tables or columns than {files[0]}")
    return Batch({name: _join([part.pop(name) for part in parts]) for name in list(parts[0])})


def _layout(tables: _Tables) -> dict[str, set[str]]:
    return {name: set(columns) for name, columns in tables.items()}


def _join(parts: list[Columns]) -> Columns:
    def join(name: str) -> Any:
        columns = [part.pop(name) for part in parts]
        if name == "offsets":
            return offsets_of(np.concatenate([np.diff(offsets) for offsets in columns]))
        return read_only(np.concatenate(columns) if columns[1:] else columns[0])

    return {name: join(name) for name in list(parts[0])}


def _files_of_run(folder: Path, name: str | None, incomplete: bool) -> list[Path]:
    try:
        job = json.loads((folder / JOB).read_text())
        if job["format"] != FORMAT["format"] or job["version"] > FORMAT["version"]:
            raise FileError(f"{folder / JOB} is not of a job that this version can read")
        names = [Path(m["file"]).name for m in job["pipeline"]["modules"] if m["type"] in ("hdf5", "root")]
        has_ended = (folder / SUMMARY).exists()
        listed = json.loads((folder / SUMMARY).read_text())["ranges"] if has_ended else []
        ranges = [folder / part["folder"] for part in listed] if has_ended else sorted(folder.glob(RANGES))
    except Error:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FileError(f"{folder} is not the folder of a Dask run, or is damaged: {error!r}") from None
    if not names:
        raise FileError(f"{folder}: the run has no hdf5 or root module, and so no result files")
    if name not in names and (name is not None or names[1:]):
        raise ConfigError(f"{folder} has the result files {', '.join(names)}; name one as `file`")
    if not has_ended and not incomplete:
        raise FileError(f"{folder}: the run has not finished; {_ALLOW}")
    files = [part / (name or names[0]) for part in ranges]
    if not incomplete and (missing := [file for file in files if not file.exists()]):
        raise FileError(f"{missing[0]} is missing; {_ALLOW}")
    if not (files := [file for file in files if file.exists()]):
        raise FileError(f"{folder} has no finished range")
    return files


def _read_file(path: Path, wanted: list[str] | None, incomplete: bool) -> _Tables:
    def choose(notes: _Notes, names: list[str]) -> list[str]:
        if notes.get("format") != "stripunpack results":
            raise FileError(f"{path} is not a result file of stripunpack")
        if notes["version"] > _VERSION:
            raise FileError(f"{path} has version {notes['version']} of the format; it needs a newer stripunpack")
        if not notes["complete"] and not incomplete:
            raise FileError(f"{path} is not complete, since events of its input are missing; {_ALLOW}")
        if missing := [name for name in wanted or [] if name not in ("events", *names)]:
            raise ConfigError(f"{path} has no table {missing[0]}, only {', '.join(names)}")
        return [name for name in names if wanted is None or name in wanted]

    try:
        with path.open("rb") as file:
            read = {b"\x89HDF": _read_hdf5, b"root": _read_root}.get(file.read(4))
            if read is None:
                raise FileError(f"{path} is neither an HDF5 nor a ROOT file")
            notes, tables = read(file, choose)
        # A file numbers the reasons as the version did that wrote it.
        codes = np.array([REASONS.index(name) if name in REASONS else -1 for name in notes["reasons"].split()])
        for name, columns in tables.items():
            _check_lengths(name, columns, len(tables["events"]["event"]))
            if "reason" in columns:
                if ((reasons := codes[columns["reason"]]) < 0).any():
                    raise FileError(f"{path} has a reason that this version does not know")
                columns["reason"] = reasons.astype(np.uint8)
    except (Error, ImportError, MemoryError):
        raise
    except Exception as error:  # h5py, uproot and their decompressors raise all kinds
        raise FileError(f"{path} cannot be read: {error}") from error
    return tables


def _check_lengths(name: str, columns: Columns, events: int) -> None:
    offsets = np.arange(events + 1) if name == "events" else columns["offsets"]
    is_sound = len(offsets) == events + 1 and offsets[0] == 0 and (offsets[:-1] <= offsets[1:]).all()
    if not is_sound or any(len(values) != offsets[-1] for key, values in columns.items() if key != "offsets"):
        raise ValueError(f"the columns of {name} do not fit its offsets")


def _read_hdf5(opened: BinaryIO, choose: _Choose) -> tuple[_Notes, _Tables]:
    import h5py

    with h5py.File(opened.name) as file:
        notes = dict(file.attrs)
        names = ["events", *choose(notes, [name for name in file if name != "events"])]
        return notes, {name: {key: column[:] for key, column in file[name].items()} for name in names}


def _read_root(opened: BinaryIO, choose: _Choose) -> tuple[_Notes, _Tables]:
    import awkward as ak
    import uproot

    def snake_case(name: str) -> str:
        return re.sub("(?<!^)([A-Z])", r"_\1", name).lower()

    with uproot.open(opened) as file:
        notes = {name: file[name].member("fTitle") for name in ("format", "reasons") if name in file}
        notes |= {name: file[name].member("fVal") for name in ("version", "complete") if name in file}
        # With a file of the first release first, hadd has added the numbers up.
        programs = [file[key].member("fTitle") for key in file.iterkeys(filter_name="program")]
        if "stripunpack 0.1.0" in programs and notes["version"] <= len(programs):
            notes |= {"version": 1, "complete": notes["complete"] == notes["version"]}
        branches = {branch.name: branch for branch in file["Events"].branches} if "Events" in file else {}
        counters = [name for name in branches if re.match("n[A-Z]", name)]
        prefixes = {snake_case(name[1:]).removesuffix("s") + "s": name[1:] for name in counters}
        chosen = choose(notes, list(prefixes))
        tables = {"events": {name: branches[branch].array(library="np") for name, branch in _ROOT_EVENTS.items()}}
        for name in chosen:
            tables[name] = {"offsets": offsets_of(branches["n" + prefixes[name]].array(library="np"))}
            for key, branch in branches.items():
                prefix, _, column = key.partition("_")
                if prefix == prefixes[name]:
                    tables[name][snake_case(column)] = ak.to_numpy(ak.flatten(branch.array(array_cache=None)))
        return notes, tables
