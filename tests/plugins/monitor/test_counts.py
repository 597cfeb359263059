"""The monitor's counts: against a recount of the dumps, between back ends, and on real events."""

import json
from collections import Counter, defaultdict

import h5py
import numpy as np
import pytest
from helpers.monitoring import load, read_toy, table

CHAINS = {
    "trigger": [
        {"name": "clusters", "type": "cluster", "medians": True, "max_holes": 2, "max_adjacent_bad": 1},
        {"name": "monitor", "type": "monitor", "input": "clusters"},
    ],
    "offline": [
        {"name": "digis", "type": "unpack", "medians": True},
        {"name": "clusters", "type": "cluster", "input": "digis", "remove_apv_shots": True},
        {"name": "monitor", "type": "monitor", "input": "digis", "clusters": "clusters"},
    ],
    "uncabled": [
        {"name": "digis", "type": "unpack", "medians": True, "cabling": False},
        {"name": "monitor", "type": "monitor", "input": "digis"},
    ],
}
SOURCES = {
    "whole detector": {"events": 3, "mode": "zs8", "occupancy": 0.05, "damage": 0.02},
    "many events": {"events": 600, "feds": 2, "mode": "mixed", "header": "mixed", "occupancy": 0.5, "damage": 0.3},
    "no FEDs": {"events": 2, "feds": 0},
}


@pytest.fixture
def monitored(stripunpack, tmp_path):
    """The result of a chain on simulated events."""

    def run(chain, source, *flags):
        config = {"source": {"type": "generate", **source}, "conditions": {"type": "simulated"}, "modules": chain}
        (tmp_path / "job.yaml").write_text(json.dumps(config))
        stripunpack("run", "job.yaml", "--set", "monitor.file=result.json", "--set", "monitor.force=true", *flags)
        return load(tmp_path / "result.json")

    return run


def differing(result, expected):
    return [name for name in expected if result[name] != expected[name]]


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize(
    ("chain", "source"),
    [(chain, source) for chain in CHAINS for source in SOURCES if source != "no FEDs" or chain == "trigger"],
)
def test_back_ends_count_alike(monitored, backend, chain, source):
    expected = monitored(CHAINS[chain], SOURCES[source], "--backend", "reference")
    assert expected["events"] == SOURCES[source]["events"]
    # More events than one launch of the kernel takes, and more on a stream than come back together.
    flags = ["--streams", 2, "--events-per-launch", 35 if source == "many events" else 2, "--poison", 255]
    assert differing(monitored(CHAINS[chain], SOURCES[source], "--backend", backend, *flags), expected) == []


@pytest.mark.parametrize(("clusterizer", "monitor"), [("cuda", "cpu"), ("cpu", "cuda"), ("reference", "cuda")])
def test_the_monitor_may_run_elsewhere_than_its_input(monitored, gpu, clusterizer, monitor):
    source = SOURCES["many events"] | {"events": 20}
    expected = monitored(CHAINS["trigger"], source, "--backend", "reference")
    flags = ["--backend", "cuda", "--set", f"clusters.backend={clusterizer}", "--set", f"monitor.backend={monitor}"]
    assert differing(monitored(CHAINS["trigger"], source, *flags), expected) == []


def layer_of(detid):
    part = {3: "TIB", 4: "TID", 5: "TOB", 6: "TEC"}[detid >> 25 & 7]
    if part in ("TIB", "TOB"):
        return f"{part} layer {detid >> 14 & 7}"
    side, wheel = (detid >> 13 & 3, detid >> 11 & 3) if part == "TID" else (detid >> 18 & 3, detid >> 14 & 15)
    return f"{part}{'-+'[side - 1]} wheel {wheel}"


def recount_clusters(lines, conditions):
    """The histograms of clusters, with the same float operations as the manual gives."""
    noise = conditions["noise"][:] * np.repeat(np.float32(1) / conditions["gain"][:], 128, axis=1)
    row_of = {key: row for row, key in enumerate(zip(conditions["detid"][:], conditions["pair"][:], strict=True))}
    bins = Counter()
    for _, detid, first, amplitudes in lines:
        detid, amplitudes = int(detid), [int(amplitude) for amplitude in amplitudes.split(",")]
        strips = [strip for strip, amplitude in enumerate(amplitudes, int(first)) if amplitude]
        noises = [noise[row_of[detid, strip // 256], strip % 256] for strip in strips]
        variance = sum((value * value for value in noises), np.float32(0))
        ratio = int(np.float32(sum(amplitudes)) / np.sqrt(variance / np.float32(len(strips)))) if strips else 0
        bins["charge", layer_of(detid), min(sum(amplitudes) // 8, 127) * 8] += 1
        bins["width", layer_of(detid), min(len(amplitudes), 63)] += 1
        bins["signal_to_noise", layer_of(detid), min(ratio, 127)] += 1
    return bins


@pytest.mark.parametrize(("chain", "mode"), [("--via-digis", "zs8"), ("--no-via-digis", "zs10")])
def test_counts_are_those_of_the_dumps(stripunpack, tmp_path, generated, backend, chain, mode):
    stripunpack("generate", "a.bin", "--events", 5, "--feds", 4, "--mode", mode, "--occupancy", 0.5, "--damage", 0.5)
    job = ["a.bin", "--conditions", generated / "conditions.h5"]
    stripunpack("report", *job, chain, "--backend", backend, "-o", "result.json")
    result = load(tmp_path / "result.json")

    def dump(kind):
        flags = ["--via-digis"] if chain == "--via-digis" else ["--reader", "cluster"]
        return [line.split() for line in stripunpack("dump", kind, *job, *flags).stdout.splitlines()]

    status = dump("status")
    faults = defaultdict(list)
    for event, fed, channel, _, reason in status:
        faults[int(fed), int(channel), reason].append(int(event))
    assert {channel == -1 for _, channel, _ in faults} == {True, False}
    assert {
        (row["fed"], row.get("channel", -1), row["reason"]): (row["count"], row["first_event"], row["last_event"])
        for row in table(result, "fed_faults") + table(result, "channel_faults")
        if row["reason"] != "fed_missing"
    } == {key: (len(events), events[0], events[-1]) for key, events in faults.items()}

    dropped = {tuple(line[:3]) for line in status if line[3] == "drop"}
    digis = [tuple(map(int, line)) for line in dump("digis") if tuple(line[:3]) not in dropped]
    apvs = Counter((event, fed, channel, strip // 128) for event, fed, channel, strip, _ in digis)
    medians = [(int(line[1]), int(line[2]), int(value)) for line in dump("medians") for value in line[3:]]
    channels = [row for row in table(result, "channels") if row["fed"] < 54]

    def column(name):
        return +Counter({(row["fed"], row["channel"]): row[name] for row in channels})

    assert column("digis") == Counter(digi[1:3] for digi in digis)
    assert column("shots") == Counter(apv[1:3] for apv, count in apvs.items() if count > 64) != Counter()
    assert column("medians") == Counter(median[:2] for median in medians)
    assert column("median_sum").total() == sum(median[2] for median in medians)
    assert column("missed") == Counter(
        (fed, channel)
        for fed, channel in column("events")
        for event in range(5)
        if dropped & {(str(event), str(fed), str(channel)), (str(event), str(fed), "-1")}
    )

    clusters = dump("clusters")
    assert dict(result["clusters"]["rows"]) == Counter(int(line[1]) for line in clusters)
    sizes = [(fed, len(data)) for feds in read_toy(tmp_path / "a.bin") for fed, data in feds.items()]
    of_fed = {fed: [size for other, size in sizes if other == fed] for fed, _ in sizes}
    assert result["feds"]["rows"] == [[fed, len(own), sum(own), max(own)] for fed, own in of_fed.items()]

    detid_of = {(row["fed"], row["channel"]): row["detid"] for row in channels}
    with h5py.File(generated / "conditions.h5") as conditions:
        bins = recount_clusters(clusters, conditions)
    bins.update(("median", layer_of(detid_of[fed, channel]), value // 2 * 2) for fed, channel, value in medians)
    bins.update(("fed_size", "", size // 64 * 64) for _, size in sizes)
    assert {tuple(row[:3]): row[3] for row in result["histograms"]["rows"]} == bins

    trend = table(result, "trend")
    assert {row["event"]: row["digis"] for row in trend} == Counter(digi[0] for digi in digis)
    assert {row["event"]: row["clusters"] for row in trend} == Counter(int(line[0]) for line in clusters)
    assert sum(row["channel_faults"] for row in trend) == sum(channel != "-1" for _, _, channel in dropped)
    assert sum(row["live_channels"] for row in trend) == column("events").total() - column("missed").total()


def test_raw_modes_give_clusters_and_no_occupancy(monitored, backend):
    result = monitored(CHAINS["trigger"], {"events": 2, "feds": 1, "mode": "virgin_raw"}, "--backend", backend)
    rows = [row for row in table(result, "channels") if row["fed"] == 50]
    assert {(row["unsuppressed"], row["digis"], row["shots"]) for row in rows} == {(2, 0, 0)}
    assert result["clusters"]["rows"]


def test_the_collision_event_has_339_cabled_faults(stripunpack, tmp_path, shared, backend):
    job = [shared / "data/real/collision-event.bin", "--conditions", shared / "data/conditions/cabling_table.txt.gz"]
    stripunpack("report", *job, "--backend", backend, "-o", "result.json")
    result = load(tmp_path / "result.json")
    assert result["fed_faults"]["rows"] == []
    assert Counter(row["reason"] for row in table(result, "channel_faults")) == {
        "unlocked": 205,
        "fe_absent": 111,
        "apv_address_error": 14,
        "out_of_sync": 7,
        "apv_error": 2,
    }


def test_the_ttbar_event_has_119_shots(stripunpack, tmp_path, shared, backend):
    stripunpack("report", shared / "data/real/ttbar-pu70.bin", "--backend", backend, "-o", "result.json")
    [totals] = table(load(tmp_path / "result.json"), "trend")
    assert (totals["shots"], totals["digis"], totals["bytes"]) == (119, 517941, 1126056)
