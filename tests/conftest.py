"""Fixtures for the tests that run the program as a user does."""

import os
import subprocess
import sys

import pytest
from helpers.paths import BUILD, PROGRAM, ROOT, SHARED

pytest_plugins = ["helpers.installed", "helpers.pages"]

# For the debug preset. GCC 12's leak check crashes on the thread-local data of ROOT, which is loaded late.
os.environ.setdefault("ASAN_OPTIONS", "intercept_tls_get_addr=0")
os.environ.setdefault("LSAN_OPTIONS", f"print_suppressions=0:suppressions='{ROOT / 'tests/known_leaks.txt'}'")


@pytest.fixture
def stripunpack(tmp_path):
    """Runs the program in a scratch folder, and checks its exit status."""

    def run(*arguments, status=0, **options):
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def has_gpu():
    return "back end cuda: usable" in subprocess.check_output([PROGRAM, "info"], text=True)


@pytest.fixture
def gpu(has_gpu):
    if not has_gpu:
        assert os.environ.get("STRIPUNPACK_REQUIRE_GPU") != "1", "a GPU is required, and none is usable"
        pytest.skip("no GPU is usable")


@pytest.fixture(params=["reference", "cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def shared():
    """The folder with real events and goldens, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is not there")
    return SHARED


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    """A folder with events.raw, three events of 12 FEDs, and conditions.h5 for the whole simulated detector."""
    folder = tmp_path_factory.mktemp("generated")
    arguments = ["events.raw", "--events", "3", "--feds", "12", "--conditions", "conditions.h5"]
    subprocess.run([PROGRAM, "generate", *arguments], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def root():
    if not (BUILD / "lib/stripunpack/root_io.so").exists():
        assert os.environ.get("STRIPUNPACK_REQUIRE_ROOT") != "1", "ROOT is required, and this build is without"
        pytest.skip("this build is without ROOT")


@pytest.fixture
def without_root(tmp_path_factory, monkeypatch):
    """Hides ROOT from the program, which looks for it from the folder of one library."""
    folder = tmp_path_factory.mktemp("without-root")
    (folder / "stripunpack").mkdir()
    for name in "libstripunpack-io-root.so", "stripunpack/uproot_server.py":
        (folder / name).symlink_to(BUILD / "lib" / name)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("STRIPUNPACK_PYTHON", sys.executable)


@pytest.fixture(params=["ROOT", "uproot"])
def root_reader(request):
    """Each of the two ways to read ROOT files."""
    request.getfixturevalue("root" if request.param == "ROOT" else "without_root")
    return request.param
