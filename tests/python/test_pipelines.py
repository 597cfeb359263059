"""Pipelines, run from Python."""

import gc
import json
import signal
import sys
import threading

import numpy as np
import pytest
from helpers.arrays import cluster_lines
from helpers.installed import check
from helpers.results import read_hdf5

ENDLESS = {
    "source": {"type": "generate", "events": 10**12, "feds": 2},
    "modules": [{"type": "unpack"}],
}


@pytest.fixture
def config(generated):
    return {
        "source": {"type": "replay", "files": [generated / "events.raw"]},
        "conditions": {"file": generated / "conditions.h5"},
        "modules": [{"name": "clusters", "type": "cluster", "max_holes": np.int64(1), "saturate": False}],
    }


def test_a_yaml_file_runs_with_other_files_and_settings(su, installed, generated, tmp_path):
    demo = installed / "share/stripunpack/config/demo.yaml"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        summary = su.run(demo, generated / "events.raw", set={"options.events": 2, "options.summary": 'ü: "a".json'})
    assert summary["events"] == 2
    assert summary["counts"]["validate_clusters"]["clusters compared"] > 0
    assert "Python" not in summary["counts"]
    assert json.loads((tmp_path / 'ü: "a".json').read_text()) == summary


def test_a_summary_replaces_only_a_summary(su, config, generated, tmp_path):
    data = (generated / "events.raw").read_bytes()
    (tmp_path / "other.raw").write_bytes(data)
    settings = {"options.summary": tmp_path / "other.raw"}
    for run in su.run, lambda *arguments, **options: next(su.results(*arguments, "clusters", **options)):
        with pytest.raises(su.ConfigError, match="is no summary") as raised:
            run(config, set=settings)
        assert raised.value.summary is None
    assert (tmp_path / "other.raw").read_bytes() == data

    settings = {"options.summary": tmp_path / "s.json"}
    su.run(config, set=settings)
    with pytest.raises(su.FileError, match=r"missing\.raw"):
        su.run(config, "missing.raw", set=settings)
    assert json.loads((tmp_path / "s.json").read_text())["exit_status"] == 3


def test_of_two_threads_that_write_one_name_the_later_fails(su, tmp_path):
    """Each pipeline has a thread, and waits there for its reader."""
    config = ENDLESS | {"modules": [{"type": "unpack"}, {"type": "hdf5", "file": tmp_path / "out.h5"}]}
    first, later = (su.results(config, "unpack", set={"options.events": events}) for events in (10, 12))
    next(first), next(later)
    assert len(list(tmp_path.glob("*.part"))) == 2
    list(first)
    with pytest.raises(su.ConfigError, match="exists now"):
        list(later)
    assert len(read_hdf5(tmp_path / "out.h5").events["event"]) == 10
    assert [path.name for path in tmp_path.iterdir()] == ["out.h5"]


@pytest.mark.usefixtures("su")
def test_the_log_never_goes_to_an_output_when_standard_error_is_closed(tmp_path):
    config = {"source": {"type": "generate", "events": 3, "feds": 4, "damage": 0.5, "frame_damage": False}}
    for name, prelude in ("open.raw", "pass"), ("closed.raw", "os.close(2)"):
        config["modules"] = [{"type": "record", "file": name}, {"type": "unpack"}]
        done = check(
            sys.executable, "-c", f"import os, stripunpack; {prelude}; stripunpack.run({config})", cwd=tmp_path
        )
        assert ("FED" in done.stderr) == (name == "open.raw")
    assert (tmp_path / "closed.raw").read_bytes() == (tmp_path / "open.raw").read_bytes()


def test_results_come_in_order_and_outlive_their_pipeline(su, config, dumped, backend):
    results = list(su.results(config, "clusters", set={"options.backend": backend}))
    gc.collect()
    assert [result.id.event for result in results] == [1, 2, 3]
    expected = dumped("clusters", "--conditions", "conditions.h5", "--max-holes", "1")
    assert cluster_lines(results) == expected.splitlines()


def test_wrong_configurations_are_named(su, config, tmp_path):
    with pytest.raises(su.ConfigError, match="clusters"):
        next(su.results(config, "clustres"))
    with pytest.raises(su.DeviceError, match="on_gpu"):
        next(su.results(config, "clusters", set={"options.backend": "cpu"}, on_gpu=True))
    (tmp_path / "bad.yaml").write_text("source: {type: generate}\nmodules:\n  - {type: unpack, crcs: true}\n")
    with pytest.raises(su.ConfigError, match=r"bad.yaml:3.*crc"):
        su.run(tmp_path / "bad.yaml")


def test_a_cut_file_delivers_its_whole_events_and_then_raises(su, config, generated, tmp_path):
    (tmp_path / "cut.raw").write_bytes((generated / "events.raw").read_bytes()[:-8])
    results = su.results(config, "clusters", [tmp_path / "cut.raw"])
    assert [next(results).id.event, next(results).id.event] == [1, 2]
    with pytest.raises(su.FileError, match="cut short") as raised:
        next(results)
    assert raised.value.summary["events"] == 2


def test_a_difference_raises(su, config):
    config["modules"] += [{"type": "cluster", "max_size": 1}, {"type": "validate", "input": "cluster"}]
    with pytest.raises(su.Error, match="difference"):
        su.run(config, set={"validate.against": "clusters"})


def test_ctrl_c_from_another_thread_stops_an_endless_job(su):
    """The timer could not run if the job held the GIL."""
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            su.run(ENDLESS)
    finally:
        signal.signal(signal.SIGINT, former)


def test_closing_the_generator_stops_an_endless_job(su):
    results = su.results(ENDLESS, "unpack")
    first = next(results)
    results.close()
    assert first.digis.adc.size == first.digis.channel_offsets[-1] > 0
