"""CMSSW's results for real and made-up events, where the shared folder with them is present."""

import subprocess
import sys

import pytest
from helpers.paths import PROGRAM


@pytest.mark.parametrize("data", ["data", "data/faults", "data/heavy-ion"])
def test_every_golden_is_reproduced(shared, backend, data):
    command = [sys.executable, shared / "tools/conformance.py", PROGRAM, "--backend", backend, "--data", shared / data]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
