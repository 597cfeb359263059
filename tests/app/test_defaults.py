"""Data that would give wrong or partial results are refused by default."""

import json
import re

import pytest


def write_cabling(path, inputs):
    path.write_text("".join(f"{50 + i // 96} {i % 96} {369098756 + 4 * i} 0\n" for i in inputs))


@pytest.fixture
def busy(stripunpack):
    """Writes no hits for two events and then hits on nearly all channels. Returns the inputs that have any."""

    def make(feds):
        stripunpack("generate", "quiet.raw", "--events", 2, "--feds", 0)
        stripunpack("generate", "busy.raw", "--events", 2, "--feds", feds, "--occupancy", 0.03)
        lines = stripunpack("dump", "digis", "busy.raw", "--events", 1).stdout.splitlines()
        return sorted({96 * (int(fed) - 50) + int(channel) for _, fed, channel, *_ in map(str.split, lines)})

    return make


@pytest.mark.parametrize(
    ("feds", "uncabled", "status"), [(20, 0, 0), (20, 1000, 0), (20, 1001, 2), (440, 1500, 0), (440, 2000, 2)]
)
def test_a_cabling_must_cover_the_first_event_with_hits(stripunpack, tmp_path, busy, backend, feds, uncabled, status):
    inputs = busy(feds)
    write_cabling(tmp_path / "cabling.txt", inputs[uncabled:])
    job = [
        "dump",
        "status",
        "quiet.raw",
        "busy.raw",
        "--conditions",
        "cabling.txt",
        "--backend",
        backend,
        "--summary",
        "s.json",
    ]
    message = f"{uncabled} of the {len(inputs)} channels with hits"
    assert stripunpack(*job, status=status).stderr.count(message) == (uncabled != 0)
    assert stripunpack(*job, "--partial-cabling").stderr.count(message) == (uncabled != 0)
    counts = json.loads((tmp_path / "s.json").read_text())["counts"]["digis"]
    assert counts.get("channels with hits not cabled", 0) == uncabled


def test_each_set_of_conditions_is_checked_and_a_refusal_leaves_no_output(stripunpack, tmp_path, busy):
    inputs = busy(20)
    stripunpack("generate", "later.raw", "--run", 2, "--events", 1, "--feds", 20, "--occupancy", 0.03)
    write_cabling(tmp_path / "whole.txt", inputs)
    write_cabling(tmp_path / "part.txt", inputs[:100])
    (tmp_path / "p.yaml").write_text("""
        source: {type: replay, files: [busy.raw, later.raw]}
        conditions: {by_run: {1: whole.txt, 2: part.txt}}
        modules: [{type: unpack}, {type: hdf5, file: out.h5}, {type: monitor, input: unpack, file: out.json}]
    """)
    assert "not cabled in part.txt" in stripunpack("run", "p.yaml", status=2).stderr
    assert not list(tmp_path.glob("out.*"))
    stripunpack("run", "p.yaml", "--set", "conditions.partial_cabling=true")
    stripunpack("bench", "busy.raw", "--conditions", "part.txt", "--cases", "cpu-unpack", status=2)


def test_python_checks_files_but_not_events_or_regions(su, tmp_path, busy, capfd):
    inputs = busy(20)
    write_cabling(tmp_path / "part.txt", inputs[:100])
    conditions = su.Conditions(tmp_path / "part.txt")
    with pytest.raises(su.ConfigError, match=f"{len(inputs) - 100} of the {len(inputs)} channels"):
        next(su.unpack(tmp_path / "busy.raw", conditions))
    assert len(list(su.unpack(tmp_path / "busy.raw", conditions, partial_cabling=True))) == 2
    assert capfd.readouterr().err.count("not cabled") == 1
    assert len(list(su.unpack(tmp_path / "busy.raw", conditions.only(feds=[50])))) == 2
    assert su.unpack(next(su.open(tmp_path / "busy.raw")), conditions).digis.adc.size > 0


def test_the_simulation_does_not_fit_the_real_cabling(stripunpack, shared, backend):
    job = ["dump", "status", shared / "data/real/ttbar-pu70.bin", "--backend", backend, "--conditions"]
    assert (
        "5774 of the 31905 channels"
        in stripunpack(*job, shared / "data/conditions/cabling_table.txt.gz", status=2).stderr
    )
    assert "not cabled" not in stripunpack(*job, shared / "data/real/ttbar-pu70.cabling.txt.gz").stderr


@pytest.mark.parametrize("chain", [[], ["--via-digis"]])
def test_a_lead_collision_is_refused_as_hybrid_data(stripunpack, shared, golden, backend, chain):
    job = [
        "dump",
        "clusters",
        shared / "data/heavy-ion/central.bin",
        "--conditions",
        golden[1],
        "--backend",
        backend,
        *chain,
    ]
    job.append("--partial-cabling")
    done = stripunpack(*job, status=2)
    assert re.search(
        r"event 0: FED \d+ channel \d+ .* hybrid data.*--hybrid .*heavy-ion.yaml.*--hybrid=false", done.stderr
    )
    assert done.stdout == "" != stripunpack(*job, "--hybrid=false").stdout


def test_the_reference_is_not_validated_against_itself(stripunpack, tmp_path, generated):
    for chain in [], ["--via-digis"]:
        job = ["validate", generated / "events.raw", "--conditions", generated / "conditions.h5", *chain]
        assert "with itself" in stripunpack(*job, "--backend", "reference", status=2).stderr
    (tmp_path / "p.yaml").write_text("""
        options: {backend: reference}
        source: {type: generate, events: 1, feds: 2}
        modules:
          - {name: a, type: unpack}
          - {name: b, type: unpack, backend: reference}
          - {type: validate, input: a, against: b}
    """)
    assert "with itself" in stripunpack("run", "p.yaml", status=2).stderr
    stripunpack("run", "p.yaml", "--set", "a.reader=cluster")
