"""The columns that are computed from clusters and from detids, and the forms that they are given in."""

import dataclasses
import gzip
import pickle
import re
from collections import Counter

import numpy as np
import pytest
from helpers.arrays import cluster_lines
from helpers.monitoring import load, table
from helpers.results import read_hdf5


@pytest.fixture(scope="module")
def conditions(su, generated):
    return su.Conditions(generated / "conditions.h5", backend="cpu")


@pytest.fixture
def result(su, generated, conditions):
    return next(su.cluster(generated / "events.raw", conditions, unpack={"medians": True}, max_holes=2))


def test_clusters_have_the_values_of_files_and_of_the_monitor(su, generated, tmp_path, backend):
    files = generated / "events.raw", generated / "conditions.h5"
    modules = [
        {"name": "clusters", "type": "cluster", "max_holes": 2},
        {"type": "hdf5", "file": tmp_path / "out.h5"},
        {"type": "monitor", "input": "clusters", "file": tmp_path / "out.json"},
    ]
    pipeline = {"source": {"type": "replay"}, "conditions": {"file": files[1]}, "modules": modules}
    piped = list(su.results(pipeline, "clusters", files[0], set={"options.backend": backend}))
    stored = read_hdf5(tmp_path / "out.h5").tables["clusters"]
    monitored = Counter()
    for row in table(load(tmp_path / "out.json"), "histograms"):
        if row["quantity"] == "signal_to_noise":
            monitored[row["from"]] += row["count"]
    for results in piped, list(su.cluster(files[0], su.Conditions(files[1], backend=backend), max_holes=2)):
        for name in "size", "charge", "barycenter":
            values = np.concatenate([getattr(result.clusters, name) for result in results])
            assert values.tobytes() == stored[name].tobytes() != b""
        ratios = np.concatenate([result.clusters.signal_to_noise for result in results])
        assert Counter(np.minimum(ratios, 127).astype(int).tolist()) == monitored


def test_signal_to_noise_is_charge_over_the_mean_noise(result, conditions):
    tables = conditions.tables
    noise = tables["noise"] / tables["gain"].repeat(128, axis=1)
    rows = {key: row for row, key in enumerate(zip(tables["detid"].tolist(), tables["pair"].tolist(), strict=True))}
    expected = []
    for _, detid, first, amplitudes in map(str.split, cluster_lines([result])):
        hits = {strip: adc for strip, adc in enumerate(map(int, amplitudes.split(",")), int(first)) if adc}
        noises = [noise[rows[int(detid), strip // 256], strip % 256] for strip in hits]
        expected.append(sum(hits.values()) / np.sqrt(np.mean(np.square(noises))))
    np.testing.assert_allclose(result.clusters.signal_to_noise, expected, rtol=1e-5)


def test_an_event_without_clusters_has_empty_columns(su, conditions):
    clusters = su.cluster({}, conditions).clusters
    for column in clusters.size, clusters.charge, clusters.barycenter, clusters.signal_to_noise:
        assert column.shape == (0,)
        assert not column.flags.writeable


def test_clusters_of_arrays_that_do_not_fit_are_refused(su, result):
    clusters = result.clusters
    offsets = clusters.amplitude_offsets
    for wrong in offsets[:-1], offsets[::-1], offsets + 1, offsets * 0:
        with pytest.raises(su.ConfigError, match="does not fit"):
            _ = dataclasses.replace(clusters, amplitude_offsets=wrong).charge
    with pytest.raises(su.ConfigError, match="needs the conditions"):
        _ = dataclasses.replace(clusters).signal_to_noise


def test_awkward_arrays_can_be_sorted_and_padded(result):
    ak = pytest.importorskip("awkward")
    clusters, digis = result.clusters.to_awkward().clusters, result.digis.to_awkward().digis
    for values in clusters.charge, clusters.signal_to_noise, clusters.amplitudes[ak.num(clusters) > 0][0], digis.adc:
        assert ak.sort(values).to_list() == [sorted(one) for one in values.to_list()]
        assert ak.pad_none(values, 2, clip=True).to_list() == [[*one, None, None][:2] for one in values.to_list()]


def test_data_frames_are_flat(result):
    pytest.importorskip("pandas")
    frame = result.clusters.to_pandas()
    assert list(frame) == ["detid", "first_strip", "size", "charge", "barycenter", "signal_to_noise"]
    lines = map(str.split, cluster_lines([result]))
    expected = [[int(detid), int(first), sum(map(int, adc.split(",")))] for _, detid, first, adc in lines]
    assert frame[["detid", "first_strip", "charge"]].to_numpy().tolist() == expected
    digis = result.digis.to_pandas()
    assert digis["adc"].tolist() == result.digis.adc.tolist()
    assert set(digis["detid"]) >= set(frame["detid"])


def test_a_result_is_pickled_whole_and_without_its_conditions(su, result, conditions):
    pickled = pickle.dumps(result)
    assert len(pickled) < conditions.tables["noise"].nbytes / 10
    copy = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    assert (copy.id, copy.products, copy.lost_modules()) == (result.id, result.products, result.lost_modules())
    for product in result.products:
        for name, column in vars(getattr(copy, product)).items():
            assert np.array_equal(column, getattr(getattr(result, product), name))
    assert np.array_equal(copy.clusters.charge, result.clusters.charge)
    assert np.array_equal(copy.clusters.signal_to_noise, result.clusters.signal_to_noise)
    with pytest.raises(su.ConfigError, match="no clusters"):
        _ = pickle.loads(pickle.dumps(su.unpack({}))).clusters


def test_detids_are_decoded(su):
    tib, tid, tob, tec = (1 << 28 | part << 25 for part in (3, 4, 5, 6))
    for detid, *expected in [
        (tib | 2 << 14 | 1 << 12 | 1, 3, 2, 1, 0, True, 768, 0.029),
        (tid | 2 << 13 | 1 << 11 | 3 << 9, 4, 1, 2, 3, False, 512, 0.029),
        (tob | 2 << 14 | 2 << 12 | 2, 5, 2, 2, 0, False, 512, 0.047),
        (tec | 1 << 18 | 9 << 14 | 5 << 5 | 1, 6, 9, 1, 5, True, 768, 0.047),
        (302055685, 0, 0, 0, 0, False, 0, 0),
    ]:
        assert [column.item() for column in su.detid.decode(detid)] == pytest.approx(expected)
    assert su.detid.decode([[tib, tec]]).subdetector.tolist() == [[su.detid.TIB, su.detid.TEC]]
    assert su.detid.decode([]).layer.shape == (0,)
    for wrong in -1, 2**32 + tib, 0.5, "TIB":
        with pytest.raises(su.ConfigError, match="detids"):
            su.detid.decode([wrong])


def test_the_real_modules_are_where_their_detids_say(su, shared):
    lines = gzip.decompress((shared / "data/conditions/tracker.dat.gz").read_bytes()).decode().splitlines()
    places = [(line.split(), name) for line, name in zip(lines[::2], lines[1::2], strict=True)]
    places = [(numbers, name) for numbers, name in places if numbers[1] == "2"]
    modules = su.detid.decode([int(numbers[-1]) for numbers, _ in places])
    assert Counter(modules.subdetector.tolist()) == {3: 2724, 4: 816, 5: 5208, 6: 6400}
    assert modules.strips.sum() == 9_316_352
    assert modules.stereo.sum() == (672 + 864 + 288 + 288 + 1008 + 1152 + 288 + 576 + 1440) // 2
    assert modules.side.tolist() == [1 if float(numbers[8]) < 0 else 2 for numbers, _ in places]
    is_off = ~np.isclose(modules.thickness_cm, [float(numbers[11]) * 100 for numbers, _ in places])
    assert [places[i][0][-1] for i in np.flatnonzero(is_off)] == ["369120522"]  # the map differs from the rule there
    assert modules.ring.tolist() == [int(name.partition("Ring ")[2][:1] or 0) for _, name in places]
    assert modules.layer.tolist() == [int(re.search(r"(Layer|Disk|Wheel) (\d)", name)[2]) for _, name in places]
