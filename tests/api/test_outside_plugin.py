"""What a plugin can do through the installed interface, on the host and on the GPU."""

import json
import os

import h5py
import numpy as np
import pytest
from helpers.monitoring import read_toy
from helpers.paths import BUILD


@pytest.fixture
def run(stripunpack, tmp_path, generated):
    stripunpack("convert", generated / "events.raw", "events.bin")
    (tmp_path / "p.yaml").write_text(f"""
        options: {{events_per_launch: 2, summary: s.json}}
        source: {{type: replay, files: [events.bin]}}
        conditions: {{file: {generated / "conditions.h5"}}}
        modules:
          - {{name: ours, type: cluster}}
          - {{name: copy, type: copy_clusters, input: ours}}
          - {{type: validate, input: copy, against: ours}}
    """)
    environment = os.environ | {"STRIPUNPACK_PLUGIN_PATH": str(BUILD / "lib/test-plugins")}
    return lambda *flags, status=0: stripunpack("run", "p.yaml", *flags, env=environment, status=status)


def test_a_plugin_reads_bytes_and_conditions_and_puts_clusters(run, tmp_path, generated, backend):
    run("--backend", backend)
    counts = json.loads((tmp_path / "s.json").read_text())["counts"]
    assert counts["validate"]["clusters compared"] > 0
    assert counts["copy"]["sum of bytes"] == sum(
        sum(data) for feds in read_toy(tmp_path / "events.bin") for data in feds.values()
    )
    with h5py.File(generated / "conditions.h5") as file:
        first = np.lexsort((file["pair"][:], file["detid"][:]))[0]
        assert counts["copy"]["first noise, times 1000"] == round(1000 * float(file["noise"][first, 0]))


@pytest.mark.parametrize(("setting", "message"), [("extra=1", "offsets do not rise"), ("puts=false", "has put none")])
def test_unsound_clusters_are_refused(run, setting, message):
    assert message in run("--backend", "cpu", "--set", f"copy.{setting}", status=2).stderr
