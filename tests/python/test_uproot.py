"""The package that pip installs has no ROOT, and reads ROOT files through uproot."""

import shutil
import sys

import numpy as np
import pytest
from helpers.containers import auxiliary, collection, listed, sizes, some_events
from helpers.installed import check

ak = pytest.importorskip("awkward")
uproot = pytest.importorskip("uproot")

EVENTS = some_events(6)


@pytest.fixture
def python(installed, tmp_path):
    """Runs Python beside a package without ROOT, and a file edm.root. No other Python is on the PATH."""
    shutil.copytree(installed, tmp_path / "stripunpack", ignore=shutil.ignore_patterns("root_io.so"))
    columns = {
        "FEDRawDataCollection_rawDataCollector__LHC.obj": [collection(event[3]) for event in EVENTS],
        "EventAuxiliary": [auxiliary(event) for event in EVENTS],
    }
    with uproot.recreate(tmp_path / "edm.root") as file:
        tree = file.mktree("Events", dict.fromkeys(columns, "var * uint8"))
        for i in range(len(EVENTS)):
            tree.extend(
                {
                    name: ak.unflatten(np.frombuffer(entries[i], np.uint8), [len(entries[i])])
                    for name, entries in columns.items()
                }
            )
    return lambda *arguments: check(sys.executable, *arguments, cwd=tmp_path, env={"PATH": "/nowhere"})


def test_the_command_reads_them(python):
    assert listed(python("-m", "stripunpack", "inspect", "edm.root", "--json")) == sizes(EVENTS)


def test_an_open_file_goes_on_after_a_fork_and_after_the_end_of_uproot(python):
    script = """if True:
        import os, pathlib, signal, stripunpack
        def rest(events):
            print([(one.id.event, {id: bytes(fed) for id, fed in one.feds.items()}) for one in events], flush=True)
        events = stripunpack.open("edm.root")
        next(events)
        if os.fork() == 0:
            rest(events)
            os._exit(0)
        os.wait()
        rest(events)
        (server,) = map(int, pathlib.Path(f"/proc/self/task/{os.getpid()}/children").read_text().split())
        os.kill(server, signal.SIGKILL)
        try:
            stripunpack.open("edm.root").__next__()
        except stripunpack.FileError as error:
            print(error)
        rest(stripunpack.open("edm.root"))
    """
    child, parent, error, again = python("-c", script).stdout.splitlines()
    assert child == parent == str([(event[2], dict(sorted(event[3].items()))) for event in EVENTS[1:]])
    assert "which runs uproot for us, has ended" in error
    assert again.endswith(parent[1:])
