"""What a job knows of its input files, to cut them into ranges and to notice when they change."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _core
from ._errors import FileError


@dataclass(frozen=True)
class Input:
    path: str
    events: int
    first_event: str
    """A digest. It tells files apart whose times are equal or unknown."""
    times: tuple[int, int] | None
    """Of the last write, and of the last change of any kind, which `cp -p` cannot set back. A URL has none."""


def is_url(path: str) -> bool:
    return "://" in path


def survey(path: str, source: dict[str, Any]) -> Input:
    """`source` is that section of the pipeline."""
    times = None
    if not is_url(path):
        with Path(path).open("rb") as file:  # which makes NFS ask its server
            facts = os.fstat(file.fileno())
        times = facts.st_mtime_ns, facts.st_ctime_ns
        if facts.st_size == 0:
            return Input(path, 0, "", times)
    keys = source.keys() - {"type", "files", "all_feds"}
    settings = {key: ",".join(source[key]) if isinstance(source[key], list) else source[key] for key in keys}
    reader = _core.Reader([path], settings)
    events = 0
    while step := reader.skip(4096):
        events += step
    settings.pop("select", None)
    return Input(path, events, _digest_next_event(_core.Reader([path], settings)), times)


def _digest_next_event(reader: _core.Reader) -> str:
    try:
        event = reader.next()
    except FileError:  # its range reports the damage
        event = None
    return "" if event is None else hashlib.sha256(b"".join(fed.tobytes() for fed in event[1].values())).hexdigest()
