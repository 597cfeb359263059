import json
import os
import re

import pytest
from helpers.paths import BUILD


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.mark.parametrize(
    ("module", "product", "place"),
    [
        ("unpack", "digis", r"FED \d+ channel \d+ \(detid \d+\): got strip (\d+) adc \d+, expected strip \1 adc \d+"),
        (
            "cluster",
            "clusters",
            r"detid \d+: got first_strip (\d+) amplitudes [\d,]+, expected first_strip \1 amplitudes [\d,]+",
        ),
    ],
)
def test_a_planted_value_is_located(stripunpack, tmp_path, backend, module, product, place):
    (tmp_path / "p.yaml").write_text(f"""
        options: {{backend: {backend}, events_per_launch: 1}}
        source: {{type: generate, events: 3, feds: 4}}
        conditions: {{type: simulated}}
        modules:
          - {{name: tested, type: {module}}}
          - {{name: right, type: {module}, backend: reference}}
          - {{name: wrong, type: tamper_{product}, input: tested}}
          - {{type: validate, input: wrong, against: right}}
    """)
    done = stripunpack(
        "run", "p.yaml", status=1, env={**os.environ, "STRIPUNPACK_PLUGIN_PATH": BUILD / "lib/test-plugins"}
    )
    assert re.fullmatch(f"event 1:1:2 {product} differ at {place}\n", done.stdout)


def test_the_command_compares_clusters_when_the_conditions_have_noise(stripunpack, tmp_path, generated, backend):
    def counts(*flags):
        stripunpack("validate", generated / "events.raw", "--backend", backend, "--summary", "s.json", *flags)
        return json.loads((tmp_path / "s.json").read_text())["counts"]

    digis = len(stripunpack("dump", "digis", generated / "events.raw").stdout.splitlines())
    assert counts()["validate_digis"]["digis compared"] == digis
    assert counts("--conditions", generated / "conditions.h5")["validate_clusters"]["clusters compared"] > 0
    (tmp_path / "cabling.txt").write_text("50 0 1000 0")
    assert "validate_clusters" not in counts("--conditions", "cabling.txt")


@pytest.mark.parametrize(("name", "digis"), [("collision-event.bin", 150_956), ("ttbar-pu70.bin", 517_941)])
def test_real_events_have_no_difference(stripunpack, shared, backend, name, digis):
    done = stripunpack("validate", shared / "data/real" / name, "--backend", backend)
    assert re.search(rf"digis compared +{digis}\n", done.stderr)
