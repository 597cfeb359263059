"""Saved results: merging them, their format, and what the report command refuses."""

import json

import pytest
from helpers.monitoring import load, table
from helpers.paths import FORMATS

SAVED = FORMATS / "monitor-1.json"


def test_ranges_merge_to_the_serial_result(stripunpack, tmp_path, generated, backend):
    for run, events in ((7, 450), (8, 30)):
        stripunpack("generate", f"{run}.raw", "--run", run, "--events", events, "--feds", 2, "--damage", 0.1)
    job = ["report", "--conditions", generated / "conditions.h5", "--backend", backend]
    stripunpack(*job, "7.raw", "8.raw", "--streams", 1, "-o", "serial.json")
    stripunpack(*job, "7.raw", "--events", 37, "-o", "a.json")
    stripunpack(*job, "7.raw", "--skip", 37, "-o", "b.json")
    stripunpack(*job, "8.raw", "-o", "c.json")
    stripunpack("report", "8.raw", "--skip", 30, "-o", "none.json")

    stripunpack("report", "c.json", "none.json", "a.json", "-o", "ca.json")
    stripunpack("report", "ca.json", "b.json", "-o", "merged.json", "-o", "merged.html")
    is_same_text = (tmp_path / "merged.json").read_text() == (tmp_path / "serial.json").read_text()
    assert is_same_text
    result = load(tmp_path / "merged.json")
    assert (result["first"], result["last"]) == ({"run": 7, "event": 1}, {"run": 8, "event": 30})
    assert (result["trend_shift"], len(result["trend"]["rows"])) == (2, 121)
    assert sum(row["events"] for row in table(result, "trend")) == result["events"] == 480
    assert (tmp_path / "merged.html").exists()


def test_files_without_event_numbers_merge_in_their_order(stripunpack, tmp_path):
    for seed, name in enumerate("ab"):
        stripunpack("generate", f"{name}.bin", "--seed", seed, "--events", 3, "--feds", 2, "--damage", 0.5)
    (tmp_path / "job.yaml").write_text(stripunpack("report", "a.bin", "-o", "a.json", "--print-config").stdout)
    stripunpack("run", "job.yaml")
    stripunpack("run", "job.yaml", "b.bin", "--set", "monitor.file=b.json", "--set", "monitor.events_before=3")
    stripunpack("report", "b.json", "a.json", "-o", "merged.json")
    stripunpack("report", "a.bin", "b.bin", "-o", "serial.json")
    assert load(tmp_path / "merged.json") == load(tmp_path / "serial.json")


def test_runs_may_have_different_cablings(stripunpack, tmp_path, backend):
    for run, detid in ((1, 369120277), (2, 369120278)):
        stripunpack("generate", f"{run}.raw", "--run", run, "--events", run + 2, "--feds", 1)
        (tmp_path / f"{run}.txt").write_text(f"# fed channel detid pair npairs\n50 0 {detid} 0 3\n")
    config = {
        "source": {"type": "replay", "files": ["1.raw", "2.raw"]},
        "conditions": {"by_run": {"1": "1.txt", "2": "2.txt"}},
        "modules": [{"name": "digis", "type": "unpack"}, {"type": "monitor", "input": "digis", "file": "result.json"}],
    }
    (tmp_path / "job.yaml").write_text(json.dumps(config))
    assert "give digis `medians: true`" in stripunpack("run", "job.yaml", "--backend", backend).stderr
    result = load(tmp_path / "result.json")
    assert [(row["detid"], row["events"]) for row in table(result, "channels")] == [(369120277, 3), (369120278, 4)]
    assert result["conditions"] == ["1.txt", "2.txt"]


def test_the_trend_stays_bounded_over_many_runs(stripunpack, tmp_path):
    saved = load(SAVED)
    saved["trend"]["rows"] = [[run, 5, 1, 0, 0, 0, 0, 0, 0, 0] for run in range(1000)]
    (tmp_path / "runs.json").write_text(json.dumps(saved))
    stripunpack("report", "runs.json", "-o", "merged.json")
    trend = table(load(tmp_path / "merged.json"), "trend")
    assert [(row["run"], row["events"]) for row in trend] == [(run, 8) for run in range(0, 1000, 8)]


def test_a_result_of_version_1_opens_also_as_an_editor_saves_it(stripunpack, tmp_path):
    (tmp_path / "edited.txt").write_text(json.dumps(load(SAVED), indent=2), encoding="utf-8-sig", newline="\r\n")
    for number, path in enumerate([SAVED, "edited.txt"]):
        stripunpack("report", path, "-o", f"{number}.json")
        opened = load(tmp_path / f"{number}.json")
        assert opened.pop("verdict")["headline"] == "1 failing FED and 1 failing channel."
        assert [opened.pop(name)["rows"] for name in ("lumis", "strips", "restored")] == [[], [], []]
        assert opened == load(SAVED) | {"version": 2, "triggers_compared": 0}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version":1', '"version":3', "has version 3"),
        ("stripunpack monitor", "stripunpack summary", "not the result of a monitor"),
        ('"events":4', '"events":-4', "events cannot be -4"),
        ('"events":4', '"events":4.5', "events cannot be 4.5"),
        ('"trend_shift":0', '"trend_shift":96', "trend_shift cannot be 96"),
        ("[[50,", "[[49,", "fed cannot be 49"),
        ("[[50,", "[[", "has 3 values, not 4"),
        ('"largest"', '"most"', "feds has other columns"),
        ('"channels"', '"inputs"', "key 'channels' not found"),
        ("]]}}", "]]", "unexpected end of input"),
        pytest.param(SAVED.read_text(), "", "unexpected end of input", id="empty"),
    ],
)
def test_a_damaged_result_is_refused(stripunpack, tmp_path, old, new, message):
    (tmp_path / "bad.json").write_text(SAVED.read_text().replace(old, new, 1))
    errors = stripunpack("report", "bad.json", status=3).stderr
    assert "bad.json: " in errors
    assert message in errors
    assert [path.name for path in tmp_path.iterdir()] == ["bad.json"]


def test_what_cannot_be_merged_is_refused(stripunpack, tmp_path, generated):
    events = generated / "events.raw"
    stripunpack("report", events, "-o", "uncabled.json")
    (tmp_path / "clustered.json").write_text(json.dumps(load(SAVED) | {"clustered": True}))
    for arguments, message in [
        (["uncabled.json"], "uncabled.json: results with and without cabling"),
        (["clustered.json"], "clustered.json: results with and without clusters"),
        ([events], "save raw events first"),
        (["--conditions", generated / "conditions.h5"], "no flag of a job applies"),
        (["--select", "1:1:1"], "with all their events"),
        (["-o", "uncabled.json"], "uncabled.json exists"),
        (["-o", "a.html", "-o", "b.html"], "give one"),
    ]:
        assert message in stripunpack("report", SAVED, *arguments, status=2).stderr


def test_the_events_before_a_cut_are_reported(stripunpack, tmp_path, generated):
    (tmp_path / "cut.raw").write_bytes((generated / "events.raw").read_bytes()[:-100])
    stripunpack("report", "cut.raw", "-o", "result.json", status=3)
    result = load(tmp_path / "result.json")
    assert (result["events"], result["complete"]) == (2, False)
