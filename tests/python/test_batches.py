"""Many events as flat tables, from raw files and from result files."""

import gc
import json
import pickle
import random
import shutil
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from helpers.installed import check, code_blocks
from helpers.paths import FORMATS, PROGRAM
from helpers.results import read_results

MODULES = [
    {"name": "digis", "type": "unpack", "medians": True},
    {"name": "clusters", "type": "cluster", "input": "digis", "max_holes": 1},
]


@pytest.fixture(scope="module")
def job(su, generated, tmp_path_factory):
    """Events with damaged FEDs, their conditions, a pipeline that writes out.h5, and that file."""
    folder = tmp_path_factory.mktemp("batches")
    check(PROGRAM, "generate", "events.raw", "--events", 7, "--feds", 8, "--mode", "zs8", "--damage", 0.3, cwd=folder)
    su.Conditions(generated / "conditions.h5").only(feds=range(50, 60)).save(folder / "conditions.h5")
    modules = [*MODULES, {"name": "out", "type": "hdf5", "file": str(folder / "out.h5")}]
    pipeline = {"source": {"type": "replay"}, "conditions": {"file": str(folder / "conditions.h5")}, "modules": modules}
    su.run(pipeline, folder / "events.raw")
    return folder / "events.raw", folder / "conditions.h5", pipeline, folder / "out.h5"


def assert_holds(batches, path):
    """The batches have all that the result file has, in the same types."""
    stored = read_results(path)
    for name, columns in (stored.tables | {"events": stored.events}).items():
        tables = [batch[name] for batch in batches]
        assert set(tables[0].columns) - {"signal_to_noise"} == set(columns) - {"offsets"}
        for key, expected in columns.items():
            assert not any(table[key].flags.writeable for table in tables)
            if key == "offsets":
                assert np.concatenate([np.diff(one.offsets) for one in tables]).tolist() == np.diff(expected).tolist()
            else:
                assert np.concatenate([table[key] for table in tables]).tobytes() == expected.tobytes()
    assert set(batches[0].tables) == {"events", *stored.tables}


def test_batches_hold_what_a_result_file_does(su, job, backend):
    events, conditions, _, stored = job
    for given, options, sizes in [
        (conditions, {"backend": backend, "events_per_launch": 3}, [3, 3, 1]),
        (su.Conditions(conditions, backend=backend), None, [1, 6]),
    ]:
        batches = list(su.batches([events], given, unpack={"medians": True}, max_holes=1, options=options))
        gc.collect()
        assert [len(batch) for batch in batches] == sizes
        assert_holds(batches, stored)
        assert all(sum(batch[name].offsets[-1] for batch in batches) for name in batches[0].tables[1:])
        results = su.cluster(events, su.Conditions(conditions), unpack={}, max_holes=1)
        expected = np.concatenate([result.clusters.signal_to_noise for result in results])
        for copies in pickle.loads(pickle.dumps(batches)), batches:
            assert np.array_equal(np.concatenate([batch.clusters.signal_to_noise for batch in copies]), expected)


def test_columns_are_the_same_whenever_they_are_first_read(su, job, backend):
    arguments = [job[0]] * 9, job[1]
    options = {"backend": backend, "events_per_launch": 1, "streams": 2}
    whole = pickle.loads(pickle.dumps(list(su.batches(*arguments, unpack={}, options=options))))
    names = [(table, name) for table in whole[0].tables[1:] for name in ("offsets", *whole[0][table].columns)]
    choose = random.Random(4).sample
    kept = []
    for expected, batch in zip(whole, su.batches(*arguments, unpack={}, options=options), strict=True):
        for table, name in choose(names, 3):
            assert batch[table][name].tobytes() == expected[table][name].tobytes()
        kept.append(batch.clusters.first_strip)  # unlike the others, its memory must not be used again
    assert [strips.tolist() for strips in kept] == [batch.clusters.first_strip.tolist() for batch in whole]


def test_events_may_grow_and_shrink_within_a_loop(su, stripunpack, generated, tmp_path, backend):
    for name, occupancy in ("none", 0), ("few", 0.002), ("many", 0.05):
        stripunpack("generate", f"{name}.raw", "--events", 12, "--feds", 3, "--occupancy", occupancy)
    files = [tmp_path / f"{name}.raw" for name in ("none", "few", "many", "few", "none")]

    def read(chosen):
        options = {"backend": chosen, "events_per_launch": 2, "streams": 2}
        for batch in su.batches(files, generated / "conditions.h5", options=options):
            tables = batch.clusters, batch.amplitudes
            yield [table[name].tobytes() for table in tables for name in ("offsets", *table.columns)]

    expected = list(read("reference"))
    assert list(read(backend)) == expected
    assert len(expected[14][1]) > 10 * len(expected[8][1]) > 0


def test_batches_have_the_golden_clusters(su, golden, backend):
    events, conditions, lines = golden
    (batch,) = su.batches(events, conditions, preset="hlt", options={"backend": backend})
    clusters = batch.clusters
    amplitudes = np.split(batch.amplitudes.adc, np.cumsum(clusters.size)[:-1])
    rows = zip(clusters.detid, clusters.first_strip, amplitudes, strict=True)
    assert [f"0 {detid} {strip} {','.join(map(str, adc))}" for detid, strip, adc in rows] == lines.splitlines()


def test_batches_of_digis_selections_and_regions(su, job):
    events, conditions, *_ = job
    (batch,) = su.batches(events, select=[(1, 1, 2), "1:1:5"], options={"events_per_launch": 9})
    assert (batch.tables, batch.events.event.tolist()) == (["events", "digis", "status"], [2, 5])
    assert batch.digis.columns == ["fed", "channel", "strip", "adc"]
    with pytest.raises(AttributeError, match="no clusters, only events, digis"):
        _ = batch.clusters
    region = su.Conditions(conditions).only(feds=[51])
    strips = [strip for batch in su.batches(events, region) for strip in batch.clusters.first_strip]
    assert strips == [strip for result in su.cluster(events, region) for strip in result.clusters.first_strip] != []


def test_batches_raise_what_a_pipeline_does(su, job, tmp_path):
    events, conditions, *_ = job
    for error, message, keywords in [
        (su.ConfigError, "max_holes", {"max_hole": 1}),
        (su.ConfigError, "select", {"select": []}),
        (su.DeviceError, "on_gpu", {"on_gpu": True, "options": {"backend": "cpu"}}),
    ]:
        with pytest.raises(error, match=message):
            next(su.batches(events, conditions, **keywords))
    with pytest.raises(su.ConfigError, match="no file is given"):
        next(su.batches([], conditions))
    (tmp_path / "cut.raw").write_bytes(events.read_bytes()[:-8])
    sizes = []
    with pytest.raises(su.FileError, match="cut short"):
        sizes.extend(map(len, su.batches(tmp_path / "cut.raw", conditions)))
    assert sum(sizes) == 6


def test_tables_become_data_frames_and_awkward_arrays(su, job):
    ak = pytest.importorskip("awkward")
    pytest.importorskip("pandas")
    (batch,) = su.batches(*job[:2], options={"events_per_launch": 7})
    frame = batch.clusters.to_pandas()
    assert list(frame) == ["run", "lumi", "event", *batch.clusters.columns]
    charges = [sorted(frame["charge"][frame["event"] == event]) for event in range(1, 8)]
    assert ak.sort(batch.clusters.to_awkward().charge).to_list() == charges
    assert batch.events.to_pandas()["index"].tolist() == batch.events.to_awkward()["index"].to_list() == list(range(7))


def test_the_plot_of_the_manual_is_short_and_has_clusters(su, generated, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(shutil.copytree(generated, tmp_path / "work"))
    code, names = code_blocks("docs/python.md", "python")[0], {}
    exec(code, names)
    assert len(code.splitlines()) <= 15
    assert sum(map(sum, names["counts"].values())) > 0
    assert (tmp_path / "work/charge.png").stat().st_size > 0


def test_a_result_file_is_loaded(su, job):
    assert_holds([su.load(job[3])], job[3])
    assert su.load(job[3], tables=["clusters"]).tables == ["events", "clusters"]
    with pytest.raises(su.ConfigError, match="no table cluster, only"):
        su.load(job[3], tables=["cluster"])


@pytest.mark.parametrize("name", ["results-v1.h5", "results-v1.root"])
def test_the_files_of_version_1_are_loaded(su, name):
    batch = su.load(FORMATS / name)
    assert_holds([batch], FORMATS / "results-v1.h5")
    assert {su.REASONS[code] for code in batch.bad_modules.reason} >= {"fed_missing"}


def test_reasons_are_numbered_as_today(su, job, tmp_path):
    with h5py.File(shutil.copy(job[3], tmp_path / "other.h5"), "r+") as file:
        names = file.attrs["reasons"].split()[::-1]
        file.attrs["reasons"] = " ".join(names)
        expected = [names[code] for code in file["status/reason"]]
    assert [su.REASONS[code] for code in su.load(tmp_path / "other.h5").status.reason] == expected != []


@pytest.mark.parametrize("kind", ["hdf5", "root"])
def test_an_incomplete_file_is_loaded_only_when_asked(su, job, stripunpack, tmp_path, request, kind):
    if kind == "root":
        request.getfixturevalue("root")
    out = tmp_path / ("cut.root" if kind == "root" else "cut.h5")
    (tmp_path / "cut.raw").write_bytes(job[0].read_bytes()[:-8])
    modules = [*MODULES, {"name": "hlt", "type": "cluster"}, {"type": kind, "file": out.name}]
    (tmp_path / "job.yaml").write_text(json.dumps(job[2] | {"modules": modules}))
    stripunpack("run", "job.yaml", "cut.raw", status=3)
    with pytest.raises(su.FileError, match="incomplete=True"):
        su.load(out)
    batch = su.load(out, incomplete=True)
    assert (len(batch), "hlt_clusters" in batch) == (6, True)
    assert_holds([batch], out)


def test_other_files_are_refused(su, job, tmp_path):
    (tmp_path / "cut.h5").write_bytes(job[3].read_bytes()[:5000])
    (tmp_path / "cut.root").write_bytes((FORMATS / "results-v1.root").read_bytes()[:5000])
    with h5py.File(shutil.copy(job[3], tmp_path / "newer.h5"), "r+") as file:
        file.attrs["version"] = 2
    with h5py.File(shutil.copy(job[3], tmp_path / "short.h5"), "r+") as file:
        file["clusters/offsets"][-1] += 1
    for path, message in [
        (job[0], "neither"),
        (job[1], "not a result file"),
        (tmp_path / "missing.h5", "No such file"),
        (tmp_path / "cut.h5", "cannot be read"),
        (tmp_path / "cut.root", "cannot be read"),
        (tmp_path / "newer.h5", "newer stripunpack"),
        (tmp_path / "short.h5", "do not fit"),
        (tmp_path, "not the folder of a Dask run"),
        (FORMATS / "job-v1", "no hdf5 or root module"),
        (FORMATS / "job-v2", "no hdf5 or root module"),
    ]:
        with pytest.raises(su.FileError, match=message):
            su.load(path)


def test_the_folder_of_a_dask_run_is_loaded(su, job, tmp_path):
    pytest.importorskip("distributed")
    import stripunpack.dask

    events, _, pipeline, stored = job
    pipeline = pipeline | {"modules": [*pipeline["modules"], {"type": "hdf5", "file": "b.h5", "products": ["status"]}]}
    folder = tmp_path / "run"
    in_this_thread = SimpleNamespace(
        map=lambda work, items, pure, **shared: [work(item, **shared) for item in items], gather=list, cancel=list
    )
    stripunpack.dask.run(in_this_thread, pipeline, events, folder, events_per_range=3)
    with pytest.raises(su.ConfigError, match=r"out\.h5, b\.h5; name one"):
        su.load(folder)
    assert_holds([su.load(folder, file="out.h5")], stored)
    shutil.rmtree(folder / "000000-0000000003")
    for message in "is missing", "has not finished":
        with pytest.raises(su.FileError, match=message):
            su.load(folder, file="b.h5")
        assert su.load(folder, file="b.h5", incomplete=True).events.event.tolist() == [1, 2, 3, 7]
        (folder / "summary.json").unlink(missing_ok=True)
