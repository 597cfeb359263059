"""uproot_server.py FIRST COUNT

Finds and decompresses the baskets of ROOT files for a stripunpack that has no ROOT. It serves COUNT sockets, which are
its descriptors from FIRST on, each with a thread, and ends when one is closed.

A message is a number of parts, and for each its size and its bytes; the numbers have 64 bits. A request names a
function of this file, and its arguments follow. The answer is what that returns, and then an error, which may be empty.
"""

import functools
import os
import socket
import struct
import sys
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

NUMBER = struct.Struct("=Q")
VERBS: dict[str, Callable[..., list[Any]]] = {}

try:
    import numpy as np
    import uproot
except ImportError as error:
    MISSING = f"{sys.executable} has no {error.name}: `pip install 'stripunpack[root]'`, or uproot itself, adds it"
else:
    MISSING = ""


class RefusalError(Exception):
    """Its text is the whole message."""


def verb(function: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
    VERBS[function.__name__] = function
    return function


@functools.lru_cache(maxsize=8)
def open_file(_opening: bytes, location: bytes) -> Any:
    # uproot would take a colon in a name for the start of an object's path.
    name = os.fsdecode(location)
    source = Path(name).open("rb") if name.startswith("/") else {name: None}  # noqa: SIM115
    return uproot.open(source, use_threads=False, array_cache=None)


def innermost_branches(tree: Any) -> dict[str, Any]:
    return {branch.name: branch for branch in tree.itervalues(recursive=True) if not branch.branches}


def find_branch(opening: bytes, location: bytes, tree: bytes, name: bytes) -> Any:
    found = innermost_branches(open_file(opening, location)[tree.decode()]).get(name.decode())
    if found is None:
        raise RefusalError(f"the tree {tree.decode()} has no branch {name.decode()}")
    return found


@verb
def start() -> list[Any]:
    if MISSING:
        raise RefusalError(MISSING)
    return []


@verb
def find_tree(opening: bytes, location: bytes, *names: bytes) -> list[Any]:
    """The first of the names that is a tree, its number of entries, and the names of its innermost branches."""
    file = open_file(opening, location)
    classes = file.classnames(cycle=False)
    for name in map(bytes.decode, names):
        if classes.get(name, "").endswith("RNTuple"):
            raise RefusalError(f"{name} is an RNTuple, which this program does not read")
        if classes.get(name) == "TTree":
            return [text.encode() for text in (name, str(file[name].num_entries), *innermost_branches(file[name]))]
    raise RefusalError("this ROOT file has no tree " + b" or ".join(names).decode())


@verb
def list_baskets(opening: bytes, location: bytes, tree: bytes, name: bytes) -> list[Any]:
    """The offset, size, first entry and end of each. The offset is 0 for one that is stored within the tree."""
    branch = find_branch(opening, location, tree, name)
    records = np.zeros((branch.num_baskets, 4), np.int64)
    apart = branch.num_baskets - len(branch.embedded_baskets)
    records[:apart, 0] = branch.member("fBasketSeek")[:apart]
    records[:apart, 1] = branch.member("fBasketBytes")[:apart]
    records[:, 2], records[:, 3] = branch.entry_offsets[:-1], branch.entry_offsets[1:]
    return [records.tobytes()]


@verb
def held_basket(opening: bytes, location: bytes, tree: bytes, name: bytes, index: bytes) -> list[Any]:
    """The bytes of its entries, and where each begins."""
    basket = find_branch(opening, location, tree, name).basket(int(index))
    return [basket.data.tobytes(), basket.byte_offsets.astype(np.uint32).tobytes()]


@verb
def read(opening: bytes, location: bytes, offset: bytes, count: bytes) -> list[Any]:
    source = open_file(opening, location).file.source
    return [source.chunk(int(offset), int(offset) + int(count)).raw_data.tobytes()]


@verb
def inflate(stored: bytes, size: bytes) -> list[Any]:
    """Damaged blocks give no bytes."""
    chunk = uproot.source.chunk.Chunk.wrap(None, np.frombuffer(stored, np.uint8))
    try:
        return [uproot.compression.decompress(chunk, uproot.Cursor(0), {}, len(stored), int(size)).raw_data.data]
    except (ImportError, MemoryError):
        raise
    except Exception:  # each algorithm has its own
        return [b""]


@verb
def rows(opening: bytes, location: bytes, tree: bytes, first: bytes, end: bytes, *names: bytes) -> list[Any]:
    """For each of these entries, the values of the branches as doubles."""
    columns = []
    for name in names:
        branch = find_branch(opening, location, tree, name)
        kind = branch.interpretation
        if not isinstance(kind, uproot.AsDtype) or kind.from_dtype.kind not in "biuf":
            raise RefusalError(f"the branch {name.decode()} is not one number for each entry")
        columns.append(branch.array(entry_start=int(first), entry_stop=int(end), library="np"))
    return [np.stack(columns, axis=1, dtype=np.float64).tobytes()]


def answer(name: bytes, *arguments: bytes) -> list[Any]:
    try:
        return [*VERBS[name.decode()](*arguments), b""]
    except RefusalError as refusal:
        return [os.fsencode(str(refusal))]
    except Exception as error:  # a damaged file can make uproot raise anything
        return [os.fsencode(f"uproot cannot read it: {type(error).__name__}: {' '.join(str(error).split())[:300]}")]


def serve(descriptor: int) -> None:
    try:
        with socket.socket(fileno=descriptor) as connection, connection.makefile("rb") as incoming:

            def number() -> int:
                return int(NUMBER.unpack(incoming.read(NUMBER.size))[0])

            while True:
                parts = answer(*[incoming.read(number()) for _ in range(number())])
                connection.sendall(NUMBER.pack(len(parts)))
                for part in parts:
                    connection.sendall(NUMBER.pack(len(part)))
                    if len(part):
                        connection.sendall(part)
    finally:
        os._exit(0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    first, count = map(int, sys.argv[1:])
    for descriptor in range(first + 1, first + count):
        threading.Thread(target=serve, args=[descriptor]).start()
    serve(first)
