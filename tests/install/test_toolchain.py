"""The presets, and what the build says of tools that will not do."""

import json
import subprocess

import pytest
from helpers.installed import check
from helpers.paths import ROOT

PRESETS = [preset["name"] for preset in json.loads((ROOT / "CMakePresets.json").read_text())["configurePresets"]]


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_configures(tmp_path, preset):
    check("cmake", "-S", ROOT, "-B", tmp_path, "--preset", preset, "-DCMAKE_CXX_COMPILER=c++")  # clang may be absent
    assert (tmp_path / "build.ninja").exists()


def test_an_old_nvcc_is_refused_by_its_version(tmp_path):
    nvcc = tmp_path / "nvcc"
    nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.89'\n")
    nvcc.chmod(0o755)
    command = ["cmake", "-S", ROOT, "-B", tmp_path / "build", "-G", "Ninja", f"-DCMAKE_CUDA_COMPILER={nvcc}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert "is of CUDA 11.8, and stripunpack needs 12.4 or later" in " ".join(done.stderr.split())
