"""The code in the README and the manual, as it stands there."""

import shutil
import sys

import pytest
from helpers.installed import build_project, check, code_blocks


@pytest.mark.usefixtures("su")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/dask.md"])
def test_the_python_examples_run(page, generated, tmp_path):
    shutil.copytree(generated, tmp_path, dirs_exist_ok=True)
    (tmp_path / "example.py").write_text("".join(code_blocks(page, "python")))
    assert check(sys.executable, "example.py", cwd=tmp_path).stdout != ""


def test_the_cpp_example_counts_the_clusters(installed, generated, dumped, tmp_path):
    (source,) = code_blocks("README.md", "cpp")
    (lines,) = code_blocks("docs/install.md", "cmake")
    (tmp_path / "mine.cpp").write_text(source)
    start = "cmake_minimum_required(VERSION 3.25)\nproject(mine CXX)\nadd_executable(mine mine.cpp)\n"
    (tmp_path / "CMakeLists.txt").write_text(start + lines)
    printed = check(build_project(tmp_path, tmp_path / "build", installed) / "mine", cwd=generated).stdout
    expected = [
        line.split()[0] for line in dumped("clusters", "--conditions", "conditions.h5", "--preset", "hlt").splitlines()
    ]
    assert printed.splitlines() == [f"{expected.count(event)} clusters" for event in "012"]
