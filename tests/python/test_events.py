"""Opening files, and unpacking and clustering without a pipeline."""

import gc
import struct
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers.arrays import cluster_lines, digi_lines
from helpers.installed import check


@pytest.fixture(scope="module")
def conditions(su, generated):
    return su.Conditions(generated / "conditions.h5", backend="cpu")


@pytest.fixture
def event(su, generated):
    return next(su.open(generated / "events.raw"))


def test_a_file_gives_its_events(su, generated):
    events = list(su.open(str(generated / "events.raw")))
    assert [event.id for event in events] == [(0, 1, 1, 1), (1, 1, 1, 2), (2, 1, 1, 3)]
    assert sorted(events[0].feds) == list(range(50, 62))
    assert [event.id.position for event in su.open(generated / "events.raw", select="1:*:3")] == [2]
    assert events[2].feds[61].tobytes() in (generated / "events.raw").read_bytes()


def test_lists_selections_and_iterators_are_inputs(su, generated, conditions):
    path = generated / "events.raw"
    events = list(su.open(path))
    once = cluster_lines(su.cluster(path, conditions))
    for source in [path], iter([str(path)]), events, su.open(path), (event for event in events):
        assert cluster_lines(su.cluster(source, conditions)) == once
    assert [result.id.position for result in su.unpack([path, path])] == list(range(6))
    for select in "1:1:1,1:*:3", ["1:1:1", "1:*:3"], [(1, 1, 1), events[2].id], np.array([[1, 1, 1], [1, 1, 3]]):
        assert [result.id.position for result in su.cluster([path, path], conditions, select=select)] == [0, 2, 3, 5]
    assert list(su.unpack(iter([]))) == []
    for error, message, call in [
        (su.ConfigError, "no file", lambda: su.unpack([])),
        (su.ConfigError, "select", lambda: su.unpack(path, select=[])),
        (su.ConfigError, "pass it to `open`", lambda: su.unpack(events, select="1:1:1")),
        (su.ConfigError, "pass it to `open`", lambda: su.unpack(events[0], label="raw")),
        (su.FileError, "missing.raw", lambda: su.unpack([path, "missing.raw"])),
        (TypeError, "one of several is int", lambda: next(su.unpack([1]))),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_the_cabling_is_checked_for_every_kind_of_input(su, stripunpack, tmp_path, conditions):
    path = tmp_path / "busy.raw"
    stripunpack("generate", path, "--events", 2, "--feds", 30, "--occupancy", 0.1)
    part = su.Conditions.from_arrays(**conditions.only(feds=[50]).tables, backend="cpu")
    for call in (
        lambda **more: su.cluster([path], part, **more),
        lambda **more: su.cluster(path, part, select=["1:1:2"], **more),
        lambda **more: su.unpack(su.open(path), part, **more),
        lambda **more: su.batches(path, part, **more),
    ):
        with pytest.raises(su.ConfigError, match="not cabled"):
            next(call())
        assert list(call(partial_cabling=True))


def test_reading_goes_on_behind_a_damaged_event_and_ends_at_a_cut(su, generated, tmp_path):
    data = bytearray((generated / "events.raw").read_bytes()[:-8])
    data[500] ^= 1
    (tmp_path / "bad.raw").write_bytes(data)
    events = su.open(tmp_path / "bad.raw")
    with pytest.raises(su.FileError, match="checksum"):
        next(events)
    assert next(events).id.event == 2
    with pytest.raises(su.FileError, match="cut short"):
        next(events)
    assert list(events) == []
    results = su.unpack(su.open(tmp_path / "bad.raw"))
    with pytest.raises(su.FileError, match="checksum"):
        next(results)
    assert next(results).id.event == 2


def test_unpack_gives_what_dump_prints(su, generated, dumped, backend):
    assert digi_lines(su.unpack(generated / "events.raw", backend=backend)) == dumped("digis").splitlines()


def test_both_chains_give_what_dump_prints(su, generated, dumped, backend):
    events, conditions = generated / "events.raw", su.Conditions(generated / "conditions.h5", backend=backend)
    flags = ["--conditions", "conditions.h5", "--max-holes", "1", "--seed-threshold", "4.5"]
    got = su.cluster(events, conditions, max_holes=1, seed_threshold=4.5)
    assert cluster_lines(got) == dumped("clusters", *flags).splitlines()
    got = su.cluster(events, conditions, unpack={}, max_holes=1, seed_threshold=4.5, remove_apv_shots=True)
    assert cluster_lines(got) == dumped("clusters", *flags, "--via-digis", "--remove-apv-shots").splitlines()


def test_medians_and_suppressed_digis_are_products_like_the_others(su, stripunpack, tmp_path, generated, backend):
    stripunpack("generate", "mixed.bin", "--events", 1, "--feds", 30, "--mode", "mixed")
    flags = ["mixed.bin", "--conditions", generated / "conditions.h5", "--via-digis"]
    conditions = su.Conditions(generated / "conditions.h5", backend=backend)
    (result,) = su.unpack(tmp_path / "mixed.bin", conditions, medians=True, suppress={})
    assert result.products == ["digis", "status", "medians", "suppressed"]
    apv0, apv1 = result.medians.apv0, result.medians.apv1
    medians = [
        f"0 {fed + 50} {channel} {apv0[fed, channel]} {apv1[fed, channel]}"
        for fed, channel in np.argwhere(apv0 != 65535)
    ]
    assert medians == stripunpack("dump", "medians", *flags).stdout.splitlines() != []
    kept = [int(line.split()[-1]) for line in stripunpack("dump", "suppressed", *flags).stdout.splitlines()]
    assert sorted(result.suppressed.adc.tolist()) == sorted(kept) != []
    assert isinstance(result.suppressed, su.Digis)
    assert not hasattr(su.unpack({}), "medians")


def test_the_golden_clusters_are_reproduced(su, golden, backend):
    events, conditions, lines = golden
    assert cluster_lines(su.cluster(events, su.Conditions(conditions, backend=backend), preset="hlt")) == (
        lines.splitlines()
    )


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, lambda array: array.view(np.uint64)])
def test_any_buffer_is_taken_as_its_bytes(su, event, conditions, kind):
    result = su.cluster({fed: kind(buffer) for fed, buffer in event.feds.items()} | {1024: b""}, conditions)
    assert result.id is None
    assert cluster_lines([result]) == cluster_lines([su.cluster(event, conditions)])


def test_damage_is_a_result(su, event, conditions):
    region = conditions.only(feds=[51])
    result = su.unpack(event.feds | {51: b"12345678"}, region)
    assert su.REASONS[result.status.feds[1]] == "too_short"
    assert result.status.channels.shape == (440, 96)
    lost = result.lost_modules()
    assert {detid for detid in lost if lost[detid] == "too_short"} == set(result.digis.detid[result.digis.fed == 51])


def test_a_reason_is_found_by_its_name(su, shared):
    assert len(set(su.REASONS)) == len(su.REASONS)
    for name, channel in [("virgin-raw-even-length", 4), ("channel-4096-bytes", 20)]:
        [result] = su.unpack(shared / f"data/damaged/{name}.bin")
        assert np.nonzero(result.status.channels == su.REASONS.index("bad_channel_length"))[1].tolist() == [channel]


def test_a_region_gives_its_modules_alone(su, event, conditions):
    whole = cluster_lines([su.cluster(event, conditions)])
    detids = {line.split()[1] for line in whole[::50]}
    part = su.cluster(event, conditions.only(detids=map(int, detids)))
    assert len(part.clusters.detid) == len(detids)
    assert cluster_lines([part]) == [line for line in whole if line.split()[1] in detids]


def test_arrays_are_no_copies_and_outlive_all_else(su, generated):
    conditions = su.Conditions(generated / "conditions.h5", backend="cpu")
    results = su.cluster(generated / "events.raw", conditions)
    amplitudes = next(results).clusters.amplitudes
    assert not amplitudes.flags.owndata
    before = amplitudes.copy()
    list(results)
    del conditions, results
    gc.collect()
    assert np.array_equal(amplitudes, before)


def test_awkward_arrays_hold_the_same(su, event, conditions):
    ak = pytest.importorskip("awkward")
    result = su.cluster(event, conditions, unpack={})
    modules = result.clusters.to_awkward()
    lines = [
        f"0 {module['detid']} {cluster['first_strip']} {','.join(map(str, cluster['amplitudes']))}"
        for module in modules.to_list()
        for cluster in module["clusters"]
    ]
    assert lines == cluster_lines([result])
    assert np.shares_memory(modules.clusters.amplitudes.layout.content.content.data, result.clusters.amplitudes)
    assert ak.sum(result.digis.to_awkward().digis.adc) == result.digis.adc.sum()


def test_threads_share_conditions(su, event, conditions):
    with ThreadPoolExecutor(4) as pool:
        got = list(pool.map(lambda _: cluster_lines([su.cluster(event, conditions)]), range(8)))
    assert got == [cluster_lines([su.cluster(event, conditions)])] * 8


def test_errors_are_exceptions(su, event, conditions, tmp_path):
    (tmp_path / "no-noise.bin").write_bytes(struct.pack("<HxxI1028x256f256x", 50, 369120277, *[1] * 256))
    for error, message, call in [
        (su.FileError, "the noise is 0", lambda: su.Conditions(tmp_path / "no-noise.bin")),
        (su.FileError, "missing.raw", lambda: su.open(tmp_path / "missing.raw")),
        (OSError, "missing.h5", lambda: su.Conditions(tmp_path / "missing.h5")),
        (su.ConfigError, "max_holes", lambda: su.cluster(event, conditions, max_hole=1)),
        (ValueError, "255", lambda: su.cluster(event, conditions, max_holes=256)),
        (su.ConfigError, "reference", lambda: su.unpack(event, backend="fast")),
        (su.ConfigError, "loaded for cpu", lambda: su.unpack(event, conditions, backend="reference")),
        (su.ConfigError, "no clusters", lambda: su.unpack(event).clusters),
        (su.ConfigError, "region", lambda: conditions.only(feds=[7])),
        (su.DeviceError, "on_gpu", lambda: su.cluster(event, conditions, on_gpu=True)),
        (su.DeviceError, "GPU", lambda: su.Conditions("any", backend="cuda", device=99)),
        (TypeError, "FED id to bytes", lambda: su.unpack(b"12345678")),
        (TypeError, "Conditions", lambda: su.cluster(event, "conditions.h5")),
    ]:
        with pytest.raises(error, match=message):
            call()


@pytest.mark.usefixtures("su")
def test_python_ends_quietly_holding_arrays_and_a_running_pipeline(generated, backend):
    script = f"""
import stripunpack as su
held = next(su.cluster("events.raw", su.Conditions("conditions.h5", backend="{backend}"))).clusters
config = dict(options=dict(backend="{backend}"), source=dict(type="generate", events=10**9, feds=2))
running = su.results(config | dict(modules=[dict(type="unpack")]), "unpack")
adc = next(running).digis.adc
"""
    messages = check(sys.executable, "-c", script, cwd=generated).stderr.splitlines()
    assert [line for line in messages if "warning: event" not in line] == []


@pytest.mark.usefixtures("su")
def test_the_package_has_the_command(generated, dumped):
    done = check(sys.executable, "-m", "stripunpack", "dump", "digis", "events.raw", cwd=generated)
    assert done.stdout == dumped("digis")
