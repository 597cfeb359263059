"""Fixtures for what is installed. They install the existing build, and compile only what a user would."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.paths import BUILD, PROGRAM, ROOT

# A folder with `stripunpack` and `examples`, as these fixtures made them, for a machine that cannot build.
PREBUILT = os.environ.get("STRIPUNPACK_PREBUILT")


def check(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def build_project(source, build, installed):
    check("cmake", "-S", source, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={installed}")
    check("cmake", "--build", build, "--parallel", "2")
    return build


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The installed tree with the Python package over it, as in a wheel, moved after its installation."""
    if PREBUILT:
        return Path(PREBUILT, "stripunpack")
    if "STRIPUNPACK_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("programs without sanitizers cannot load this build")
    first = tmp_path_factory.mktemp("first") / "prefix"
    check("cmake", "--install", BUILD, "--prefix", first)
    check("cmake", "--install", BUILD, "--prefix", first, "--component", "python")
    return Path(shutil.move(first, tmp_path_factory.mktemp("site") / "stripunpack"))


@pytest.fixture(scope="session")
def examples(installed, tmp_path_factory):
    """A folder with the build folders `host` and `plugin`."""
    if PREBUILT:
        return Path(PREBUILT, "examples")
    folder = tmp_path_factory.mktemp("examples")
    for name in "host", "plugin":
        build_project(installed / "share/stripunpack/examples" / name, folder / name, installed)
    return folder


@pytest.fixture(scope="session")
def su(installed):
    """The Python package, which child processes find too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(installed.parent)
        patch.setenv("PYTHONPATH", str(installed.parent), prepend=os.pathsep)
        yield __import__("stripunpack")


@pytest.fixture(scope="session")
def dumped(generated):
    """What the reference prints for the generated events."""

    def dump(kind, *flags):
        return check(PROGRAM, "dump", kind, "events.raw", "--backend", "reference", *flags, cwd=generated).stdout

    return dump


@pytest.fixture
def golden(shared, tmp_path_factory):
    """The recorded event, conditions on the real cabling, and the lines of CMSSW's clusters with the hlt preset."""
    data = shared / "data"
    conditions = tmp_path_factory.getbasetemp() / "real-cabling.bin"
    if not conditions.exists():
        recipe = ["--seed", "1", "--cabling", data / "conditions/cabling_table.txt.gz"]
        check(sys.executable, shared / "tools/make_conditions.py", conditions, *recipe)
    lines = gzip.decompress((data / "clusters/collision-event-real-cabling.clusters.txt.gz").read_bytes()).decode()
    return data / "real/collision-event.bin", conditions, lines
