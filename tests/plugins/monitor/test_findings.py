"""Lumi sections, FEDs that are out of step, hot and dead strips, and changes since a reference, each planted."""

import json
import os
from collections import Counter

import numpy as np
import pytest
from helpers.containers import frd
from helpers.monitoring import load, read_toy, table, write_toy
from helpers.paths import BUILD, FORMATS
from helpers.planted import restamped, unlocked, with_groups


@pytest.fixture
def events(stripunpack, tmp_path):
    def make(count, feds, *flags):
        stripunpack("generate", "made.bin", "--events", count, "--feds", feds, "--mode", "zs8", "--force", *flags)
        return read_toy(tmp_path / "made.bin")

    return make


@pytest.fixture
def report(stripunpack, tmp_path):
    def run(*arguments, name="result.json"):
        log = stripunpack("report", *arguments, "-o", name, "--force").stderr
        return load(tmp_path / name) | {"log": log}

    return run


@pytest.fixture
def cabled(tmp_path):
    """The flags for a cabling of the first channels of five FEDs."""
    lines = [
        f"{fed} {channel} {369121342 + 4 * (fed * 4 + channel // 2)} {channel % 2}"
        for fed in range(50, 55)
        for channel in range(8)
    ]
    (tmp_path / "cabling.txt").write_text("\n".join(lines))
    return ["--conditions", "cabling.txt"]


def test_lumi_sections_are_counted_apart(stripunpack, tmp_path, events, report, backend):
    ids = [(7, 1, 5), (7, 2, 9), (7, 1, 3), (8, 1, 4), (7, 2, 8), (7, 1, 6)]
    run = events(6, 2)
    run[4][51][-6] ^= 1
    (tmp_path / "a.raw").write_bytes(frd([(*id, feds) for id, feds in zip(ids, run, strict=True)], 3))
    lumis = table(report("a.raw", "--backend", backend, "--events-per-launch", 4), "lumis")
    digis = Counter(ids[int(line.split()[0])][:2] for line in stripunpack("dump", "digis", "a.raw").stdout.splitlines())
    names = "run", "lumi", "first_event", "last_event", "events", "fed_faults", "digis"
    assert [[row[name] for name in names] for row in lumis] == [
        [7, 1, 3, 6, 3, 0, digis[7, 1]],
        [7, 2, 8, 9, 2, 1, digis[7, 2]],
        [8, 1, 4, 4, 1, 0, digis[8, 1]],
    ]
    assert report("made.bin")["lumis"]["rows"] == []


def mismatches(result):
    rows = [row for row in table(result, "fed_faults") if row["reason"].startswith("other_")]
    return [(row["fed"], row["reason"], row["count"], row["first_event"], row["last_event"]) for row in rows]


def test_feds_of_another_trigger_are_named(tmp_path, events, report, backend):
    run = events(6, 300, "--occupancy", 0)
    for event in (1, 4):
        restamped(run[event][50], trigger=1)
    restamped(run[2][349], crossing=5)
    run[3][60][4] ^= 1  # its CRC drops it, so its header does not count
    run[5] = {70: restamped(run[5][70], trigger=2), 71: run[5][71]}  # neither has the majority
    write_toy(tmp_path / "a.bin", run)
    result = report("a.bin", "--backend", backend)
    assert mismatches(result) == [
        (50, "other_trigger", 2, 1, 4),
        (70, "other_trigger", 1, 5, 5),
        (71, "other_trigger", 1, 5, 5),
        (349, "other_crossing", 1, 2, 2),
    ]
    assert (result["verdict"]["out_of_step_feds"], result["verdict"]["failing_feds"]) == ([50, 70, 71, 349], [])
    assert "than the rest of their event: 50, 70, 71 and 349." in result["log"]


def test_only_the_fed_of_another_trigger_is_named_in_real_files(report, shared, backend):
    faults = shared / "data/faults"
    result = report(
        faults / "other-trigger.bin", "--conditions", faults / "other-trigger.cabling.txt", "--backend", backend
    )
    assert (mismatches(result), result["verdict"]["headline"]) == (
        [(51, "other_trigger", 1, 0, 0)],
        "1 out-of-step FED.",
    )
    assert mismatches(report(*(shared / "data/real").glob("*.bin"), "--backend", backend)) == []


@pytest.mark.parametrize("mode", ["zs8", "lite10", "premix"])
def test_strip_counts_are_those_of_the_dump(stripunpack, report, backend, mode):
    stripunpack("generate", "a.bin", "--events", 8, "--feds", 2, "--mode", mode, "--occupancy", 0.3, "--damage", 0.3)
    rows = table(report("a.bin", "--strips", "--backend", backend), "strips")
    counted = {(row["fed"], row["channel"], strip): n for row in rows for strip, n in enumerate(row["digis"]) if n}
    lines = stripunpack("dump", "digis", "a.bin").stdout.splitlines()
    assert counted == Counter(tuple(map(int, line.split()[1:4])) for line in lines)
    assert report("a.bin")["strips"]["rows"] == []


def with_odd_strips(run, hot, dead):
    """FED 50, channel 3 gets an occupancy of 10%, but for those strips."""
    hits = np.random.default_rng(1).random((len(run), 256)) < 0.1
    hits[:, hot], hits[:, dead] = True, False
    for feds, own in zip(run, hits, strict=True):
        feds[50] = with_groups(feds[50], 3, b"".join(bytes([strip, 1, 40]) for strip in np.flatnonzero(own)))
    return run


def test_a_hot_and_a_dead_strip_are_found_and_compared(tmp_path, events, report, cabled):
    write_toy(tmp_path / "a.bin", with_odd_strips(events(800, 1), hot=[7], dead=[200]))
    before = report("a.bin", "--strips", *cabled, name="before.json")
    found = [
        (row["fed"], row["channel"], row["strip"], row["state"], row["digis"])
        for row in table(before["verdict"], "strips")
    ]
    assert found == [(50, 3, 256 + 7, "hot", 800), (50, 3, 256 + 200, "dead", 0)]
    assert "1 dead strip and 1 hot strip." in before["verdict"]["headline"]

    report("a.bin", "--strips", *cabled, "--events", 300, name="first.json")
    report("a.bin", "--strips", *cabled, "--skip", 300, name="rest.json")
    assert report("rest.json", "first.json") | {"log": ""} == before | {"log": ""}

    write_toy(tmp_path / "b.bin", with_odd_strips(events(800, 1), hot=[8], dead=[]))
    changes = report("b.bin", "--strips", *cabled, "--reference", "before.json")["changes"]
    assert changes["headline"] == "New since the reference: 1 hot strip. Recovered: 1 dead strip and 1 hot strip."


@pytest.fixture
def two_runs(tmp_path, events):
    before, now = events(20, 5), events(20, 5, "--seed", 2)
    for old, new in zip(before, now, strict=True):
        old[50][-6] ^= 1  # recovers, and hid its channels
        unlocked(new[50], 1)
        unlocked(old[51], 2), unlocked(new[51], 2)  # known
        unlocked(old[51], 3)  # recovers
        unlocked(new[51], 4)  # new
        unlocked(old[52], 5)  # hidden now
        del new[52]
        restamped(new[53], trigger=1)
    write_toy(tmp_path / "before.bin", before)
    write_toy(tmp_path / "now.bin", now)


def problems(result):
    return {tuple(row[:4]) for row in result["changes"]["problems"]["rows"]}


@pytest.mark.usefixtures("two_runs")
def test_new_and_recovered_faults_are_told_apart(report, cabled):
    result = report("now.bin", *cabled, "--reference", "before.bin")
    assert problems(result) == {
        ("recovered", "failing FED", 50, None),
        ("unclear", "failing channel", 50, 1),
        ("known", "failing channel", 51, 2),
        ("recovered", "failing channel", 51, 3),
        ("new", "failing channel", 51, 4),
        ("new", "failing FED", 52, None),
        ("new", "out-of-step FED", 53, None),
    }
    assert "warning: New since the reference: 1 failing FED, 1 failing channel and 1 out-of-step FED." in result["log"]
    assert "Recovered failing channels: 51/3." in result["log"]

    alone = report("now.bin", *cabled, name="now.json")
    assert [key for key in result if result[key] != alone.get(key)] == ["changes", "log"]
    report("before.bin", *cabled, "--events", 5, name="a.json")
    report("before.bin", *cabled, "--skip", 5, name="b.json")
    for arguments in (
        ["now.bin", *cabled, "--reference", "a.json", "--reference", "b.json"],
        ["now.json", "--reference", "b.json"],
        ["now.json", *cabled, "--reference", "before.bin"],
        ["now.bin", *cabled, "--select", "3-9", "--reference", "before.bin"],
    ):
        assert report(*arguments)["changes"] == result["changes"]
    assert report("now.json", "--reference", "now.json")["changes"]["headline"] == "Nothing is new since the reference."


@pytest.mark.usefixtures("two_runs")
def test_what_a_reference_cannot_show_is_not_called_new_or_recovered(tmp_path, report, cabled):
    old = report("before.bin", *cabled)
    (tmp_path / "old.json").write_text(json.dumps(old | {"version": 1}))
    assert ("unclear", "out-of-step FED", 53, None) in problems(report("now.bin", *cabled, "--reference", "old.json"))
    # A fault of one event in 500 need not show in 20.
    old["events"] = 10000
    for row in old["channels"]["rows"]:
        row[4] = 10000
    (tmp_path / "long.json").write_text(json.dumps(old))
    found = problems(report("now.bin", *cabled, "--reference", "long.json"))
    assert ("recovered", "failing channel", 51, 3) not in found
    assert ("new", "failing channel", 51, 4) in found


@pytest.mark.usefixtures("two_runs")
def test_a_wrong_reference_is_refused_and_never_replaced(stripunpack, tmp_path, report):
    report("before.bin", "--events", 0, name="none.json")
    for flags, status, message in [
        (["--reference", "none.json"], 2, "the reference has no events"),
        (["--reference", "missing.bin"], 3, "missing.bin"),
        (["--reference", "none.json", "-o", "none.json", "--force"], 2, "is also an input"),
        (["--reference", "before.bin", "-o", "none.json"], 2, "none.json exists"),
    ]:
        done = stripunpack("report", "now.bin", *flags, status=status, env=os.environ | {"TMPDIR": str(tmp_path)})
        assert message in done.stderr
        assert "20 events" not in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"made.bin", "before.bin", "now.bin", "none.json"}


def test_a_result_of_version_2_opens_whole_and_merges_with_version_1(report):
    saved = load(FORMATS / "monitor-2.json")
    assert all(saved[name]["rows"] for name in ("lumis", "strips"))
    opened = report(FORMATS / "monitor-2.json")
    assert [key for key in saved if key != "verdict" and opened[key] != saved[key]] == []
    merged = report(FORMATS / "monitor-1.json", FORMATS / "monitor-2.json")
    assert (merged["events"], merged["triggers_compared"]) == (saved["events"] + 4, saved["events"])
    assert (merged["lumis"], merged["strips"]) == (saved["lumis"], saved["strips"])


def test_a_cluster_past_the_end_of_its_module_counts_with_the_strips_within(stripunpack, tmp_path, backend):
    (tmp_path / "p.yaml").write_text(f"""
        options: {{backend: {backend}, caching: false}}
        source: {{type: generate, events: 1, feds: 1, occupancy: 0.2}}
        conditions: {{type: simulated}}
        modules:
          - {{name: clusters, type: cluster}}
          - {{name: moved, type: move_clusters, input: clusters}}
          - {{type: dump, input: moved, what: clusters}}
          - {{type: monitor, input: clusters, clusters: moved, file: result.json}}
    """)
    done = stripunpack("run", "p.yaml", env=os.environ | {"STRIPUNPACK_PLUGIN_PATH": str(BUILD / "lib/test-plugins")})
    amplitudes = [[int(adc) for adc in line.split()[3].split(",")] for line in done.stdout.splitlines()]
    assert max(map(len, amplitudes)) > 1
    charges = Counter()
    for row in table(load(tmp_path / "result.json"), "histograms"):
        charges[row["from"]] += row["count"] * (row["quantity"] == "charge")
    assert +charges == Counter(own[0] // 8 * 8 for own in amplitudes)
