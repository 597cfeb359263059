"""The heavy-ion chain through the commands."""

import json
import struct
from collections import Counter

import h5py
import pytest
from helpers.monitoring import load, table
from helpers.pages import texts
from helpers.paths import ROOT
from helpers.results import read_results


@pytest.fixture
def conditions(generated):
    return ["--conditions", generated / "conditions.h5"]


@pytest.fixture
def hybrid(stripunpack, conditions):
    stripunpack("generate", "hybrid.bin", "--hybrid", "--events", 3, "--feds", 6)
    return ["hybrid.bin", *conditions]


def feds_of(path):
    """For each event of a toy file, its FEDs as (id, bytes)."""
    data, events = path.read_bytes(), []
    while data:
        if data.startswith(b"\xff" * 8):
            events.append([])
            data = data[8:]
        else:
            size, fed = struct.unpack_from("<Qi", data)
            events[-1].append((fed, data[12 : 12 + size]))
            data = data[12 + size :]
    return events


def test_generated_hybrid_events_are_refused_without_the_flag(stripunpack, hybrid, backend):
    message = stripunpack("dump", "clusters", *hybrid, "--backend", backend, status=2).stderr
    assert "--hybrid " in message
    assert "config/heavy-ion.yaml" in message


@pytest.mark.parametrize("name", ["out.bin", "out.raw"])
def test_repacked_events_have_the_suppressed_digis_and_their_clusters(stripunpack, hybrid, conditions, backend, name):
    stripunpack("repack", "hybrid.bin", name, *conditions, "--hybrid", "--backend", backend)
    suppressed = stripunpack("dump", "suppressed", *hybrid, "--hybrid").stdout.splitlines()
    kept = [line for line in suppressed if not line.endswith(" 0")]
    assert stripunpack("dump", "digis", name, *conditions, "--full-checks").stdout.splitlines() == kept != suppressed
    clusters = stripunpack("dump", "clusters", *hybrid, "--hybrid", "--backend", backend).stdout
    assert stripunpack("dump", "clusters", name, *conditions).stdout == clusters != ""


def test_result_files_have_the_derived_columns_of_the_reference(stripunpack, tmp_path, hybrid, backend):
    chain = stripunpack("dump", "clusters", *hybrid, "--hybrid", "--from-approximate", "--print-config").stdout
    (tmp_path / "p.yaml").write_text(chain + "  - {name: out, type: hdf5}\n")
    for name, chosen in ("expected.h5", "reference"), ("got.h5", backend):
        stripunpack("run", "p.yaml", "--set", f"out.file={name}", "--backend", chosen, "--events-per-launch", 2)
    expected, got = (read_results(tmp_path / name).tables for name in ("expected.h5", "got.h5"))
    for name in "clusters", "rebuilt_clusters":
        for column in "size", "charge", "barycenter":
            assert got[name][column].tobytes() == expected[name][column].tobytes() != b""


def test_repacking_sorts_the_feds_and_keeps_those_of_other_detectors(stripunpack, tmp_path, hybrid, conditions):
    (_, first), (_, second), *_ = feds_of(tmp_path / "hybrid.bin")[0]
    feds = [(1024, b"trigger"), (51, second), (52, b""), (50, first), (53, b"short"), (51, first), (12, b"other")]
    event = b"".join(struct.pack("<Qi", len(data), fed) + data for fed, data in feds)
    (tmp_path / "in.bin").write_bytes(b"\xff" * 8 + event + b"\xff" * 8)
    stripunpack("repack", "in.bin", "out.bin", *conditions, "--hybrid")
    stripunpack("repack", "hybrid.bin", "plain.bin", *conditions, "--hybrid")
    packed = feds_of(tmp_path / "plain.bin")[0][:2]
    assert feds_of(tmp_path / "out.bin") == [[(12, b"other"), *packed, (53, b"short"), (1024, b"trigger")], []]


def test_emulated_hybrid_data_give_nearly_the_clusters_of_the_virgin_raw(stripunpack, conditions, backend):
    stripunpack("generate", "virgin.raw", "--mode", "virgin_raw", "--bent", 0.2, "--events", 2, "--feds", 2)
    stripunpack("repack", "virgin.raw", "emulated.raw", *conditions, "--emulate-hybrid", "--backend", backend)
    direct, emulated = (
        len(stripunpack("dump", "clusters", name, *conditions, "--hybrid").stdout.splitlines())
        for name in ["virgin.raw", "emulated.raw"]
    )
    assert emulated == pytest.approx(direct, rel=0.1)
    assert "hybrid data" in stripunpack("dump", "clusters", "emulated.raw", *conditions, status=2).stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["repack", "hybrid.bin", "out.bin"], "needs --hybrid"),
        (["repack", "hybrid.bin", "out.bin", "--hybrid=false"], "needs --hybrid"),
        (["repack", "hybrid.bin", "out.bin", "--hybrid", "--emulate-hybrid"], "excludes"),
        (["repack", "hybrid.bin", "hybrid.bin", "--hybrid", "--force"], "an input"),
        (["dump", "digis", "hybrid.bin", "--approximate"], "only clusters"),
        (["dump", "clusters", "hybrid.bin", "--approximate", "--from-approximate"], "exclude each other"),
        (["run", ROOT / "config/heavy-ion.yaml", "hybrid.bin", "--set", "clusters.hybrid=true"], "suppressed already"),
    ],
)
@pytest.mark.usefixtures("hybrid")
def test_what_has_no_meaning_is_refused(stripunpack, tmp_path, conditions, command, message):
    assert message in stripunpack(*command, *conditions, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["hybrid.bin"]


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize("chain", [[], ["--via-digis", "--remove-apv-shots"]])
def test_validate_compares_the_whole_chain(stripunpack, tmp_path, conditions, backend, chain):
    stripunpack("generate", "in.bin", "--hybrid", "--events", 4, "--feds", 20, "--damage", 0.3)
    stripunpack("validate", "in.bin", *conditions, "--hybrid", *chain, "--backend", backend, "--summary", "s.json")
    counts = json.loads((tmp_path / "s.json").read_text())["counts"]
    assert counts["validate_suppressed"]["restored channels compared"] > 100
    assert counts["validate_packed"]["packed bytes compared"] > 10000
    assert counts["validate_approximate"]["approximate clusters compared"] > 1000
    assert counts["validate_rebuilt"]["rebuilt clusters compared"] > 1000


def test_the_ready_pipeline_writes_what_the_commands_give(stripunpack, tmp_path, hybrid, conditions, backend):
    text = (ROOT / "config/heavy-ion.yaml").read_text().replace("  # - {", "  - {")
    (tmp_path / "p.yaml").write_text(text)
    stripunpack("run", "p.yaml", *hybrid, "--backend", backend)
    stripunpack("repack", "hybrid.bin", "expected.raw", *conditions, "--hybrid")
    assert (tmp_path / "repacked.raw").read_bytes() == (tmp_path / "expected.raw").read_bytes()

    refused = stripunpack("run", "p.yaml", *hybrid, "--force", "--set", "hdf5.products=[packed]", status=2)
    assert "'packed' makes no digis" in refused.stderr

    lines = stripunpack("dump", "clusters", *hybrid, "--hybrid", "--via-digis", "--remove-apv-shots", "--approximate")
    with h5py.File(tmp_path / "approximate.h5") as file:
        names = "detid", "position", "width", "mean_charge", "saturated"
        rows = zip(*(file["approximate_clusters"][name][:].tolist() for name in names), strict=True)
    assert list(rows) == [tuple(map(int, line.split()[1:])) for line in lines.stdout.splitlines()] != []


def test_the_monitor_counts_the_restored_apvs(stripunpack, tmp_path, hybrid, backend):
    digis = (map(int, line.split()) for line in stripunpack("dump", "digis", *hybrid).stdout.splitlines())
    apvs = Counter((event, fed, channel, strip // 128) for event, fed, channel, strip, _ in digis)
    with h5py.File(hybrid[-1]) as file:
        is_bad = file["bad"][:].reshape(-1, 2, 128).all(axis=2)
        bad = {(file["fed"][row], file["channel"][row], apv) for row, apv in zip(*is_bad.nonzero(), strict=True)}
    expected = Counter(apv[1:3] for apv, count in apvs.items() if count > 64 and apv[1:] not in bad)

    stripunpack("report", *hybrid, "--hybrid", "-o", "once.json", "--backend", backend, "--summary", "s.json")
    assert load(tmp_path / "s.json")["counts"]["monitor"]["restored APVs"] == expected.total() > 100
    stripunpack("report", "once.json", "once.json", "-o", "twice.json")
    rows = table(load(tmp_path / "twice.json"), "restored")
    assert {(row["fed"], row["channel"]): row["apvs"] for row in rows} == expected + expected


def test_the_report_maps_the_restored_apvs(stripunpack, show, tmp_path, hybrid):
    stripunpack("report", *hybrid, "--hybrid")
    assert texts(show(tmp_path / "report.html"), "option").count("APVs with a restored baseline") == 2


@pytest.mark.parametrize("pipeline", ["offline", "clusters-to-file"])
def test_the_offline_pipelines_restore_baselines(stripunpack, tmp_path, conditions, backend, pipeline):
    stripunpack("generate", "virgin.raw", "--mode", "virgin_raw", "--bent", 0.2, "--events", 1, "--feds", 2)
    text = (ROOT / f"config/{pipeline}.yaml").read_text() + "  - {type: dump, input: clusters, what: clusters}\n"
    (tmp_path / "p.yaml").write_text(text)
    got = stripunpack("run", "p.yaml", "virgin.raw", *conditions, "--backend", backend).stdout
    dump = ["dump", "clusters", "virgin.raw", *conditions, "--via-digis", "--remove-apv-shots", "--backend=reference"]
    dump += ["--iterated-median", "--no-pedestal-floor"]
    assert got == stripunpack(*dump, "--restore-baseline").stdout != stripunpack(*dump).stdout
