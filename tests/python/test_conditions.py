"""Conditions as arrays, files and pickles."""

import itertools
import pickle

import h5py
import numpy as np
import pytest
from helpers.arrays import cluster_lines
from helpers.paths import FORMATS


@pytest.fixture(scope="module")
def conditions(su, generated):
    """Those of the FEDs that the events have."""
    whole = su.Conditions(generated / "conditions.h5", backend="cpu")
    return su.Conditions.from_arrays(**whole.only(feds=range(50, 62)).tables, backend="cpu")


def assert_equal(tables, expected):
    assert set(tables) == set(expected)
    assert all(np.array_equal(tables[name], expected[name]) for name in expected)


def test_the_tables_are_those_of_the_file(su, generated):
    tables = su.Conditions(generated / "conditions.h5", backend="cpu").tables
    with h5py.File(generated / "conditions.h5") as file:
        assert_equal(tables, {"bad_modules": []} | {name: values[:] for name, values in file.items()})
    assert not any(values.flags.writeable for values in tables.values())


def test_arrays_files_and_pickles_give_the_same_clusters(su, generated, dumped, conditions, tmp_path):
    conditions.save(tmp_path / "saved.h5")
    reversed_rows = {name: values[::-1].astype(float) for name, values in conditions.tables.items()}
    saved, unpickled = su.Conditions(tmp_path / "saved.h5"), pickle.loads(pickle.dumps(conditions))
    for copy in saved, unpickled, su.Conditions.from_arrays(**reversed_rows):
        lines = cluster_lines(su.cluster(generated / "events.raw", copy))
        assert lines == dumped("clusters", "--conditions", "conditions.h5").splitlines()
    assert_equal(saved.tables, conditions.tables)
    assert_equal(unpickled.tables, conditions.tables)


def test_a_cabling_alone_will_do(su):
    cabling = su.Conditions.from_arrays(fed=[50], channel=[3], detid=[369120277], pair=[1])
    assert list(cabling.tables) == ["fed", "channel", "detid", "pair", "bad_modules"]
    assert su.unpack({}, cabling).digis.channel.tolist() == [3]


def test_a_dead_region_is_still_a_region_after_pickling(su, generated, conditions):
    tables = dict(conditions.tables)
    detid = tables["detid"][0]
    tables["noise"] = tables["noise"] * (tables["detid"] != detid)[:, None]
    region = pickle.loads(pickle.dumps(su.Conditions.from_arrays(**tables).only(detids=[detid])))
    assert [result.clusters.detid.tolist() for result in su.cluster(generated / "events.raw", region)] == [[detid]] * 3


def test_wrong_arrays_are_refused(su, conditions):
    tables = conditions.tables
    for name, values, message in [
        ("noise", tables["noise"] * 0, "the noise is 0"),
        ("noise", -tables["noise"], "not negative"),
        ("noise", tables["noise"].T, "shape"),
        ("noise", [], "shape"),
        ("gain", tables["gain"] * 640, "gain"),
        ("bad", tables["bad"].astype("U1"), "numbers"),
        ("pedestal", tables["pedestal"] + 0.5, "whole number"),
        ("pedestal", tables["pedestal"].astype(int) + 65536, "whole number"),
        ("channel", tables["channel"] * 0, "row"),
        ("pair", tables["pair"][1:], "shape"),
        ("bad_modules", [-1], "whole number"),
    ]:
        with pytest.raises(su.ConfigError, match=message):
            su.Conditions.from_arrays(**tables | {name: values})


def test_saving_follows_the_rules_for_outputs(su, conditions, tmp_path):
    path = tmp_path / "saved.h5"
    path.write_text("mine")
    with pytest.raises(su.ConfigError, match="exists"):
        conditions.save(path)
    assert path.read_text() == "mine"
    conditions.save(path, force=True)
    with pytest.raises(su.ConfigError, match="an input"):
        su.Conditions(path).only(feds=[50]).save(path, force=True)
    with pytest.raises(su.ConfigError, match=r"\.root"):
        conditions.save(tmp_path / "saved.root")
    with pytest.raises(su.FileError):
        conditions.save(tmp_path / "missing/saved.h5")
    assert list(tmp_path.iterdir()) == [path]


def test_events_of_other_runs_are_refused_after_any_copy(su, stripunpack, tmp_path):
    for run in 19, 20:
        stripunpack("generate", f"{run}.raw", "--feds", 1, "--events", 1, "--run", run)
    loaded = su.Conditions(FORMATS / "conditions-2.h5")
    loaded.save(tmp_path / "saved.h5")
    shown = [stripunpack("conditions", "show", file).stdout for file in ("saved.h5", FORMATS / "conditions-2.h5")]
    assert shown[0] == shown[1]

    copies = loaded, loaded.only(feds=[50]), pickle.loads(pickle.dumps(loaded)), su.Conditions(tmp_path / "saved.h5")
    jobs = [*itertools.product((su.cluster, su.unpack, su.batches), copies), (su.batches, tmp_path / "saved.h5")]
    for job, conditions in jobs:
        assert len(list(job(tmp_path / "19.raw", conditions))) == 1
        assert len(list(job(tmp_path / "20.raw", conditions, other_runs=True))) == 1
        with pytest.raises(su.ConfigError, match="is for runs 5 to 19, but there are events of run 20"):
            list(job(tmp_path / "20.raw", conditions))
