"""`calibrate`, against the conditions that made the events, and against the definition in NumPy."""

import json
import re
import subprocess
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from helpers.pages import column, point_at, texts
from helpers.paths import PROGRAM
from helpers.pedestal_run import PedestalRun

PEDESTAL_RUN = ["--mode", "virgin_raw", "--occupancy", "0"]


def tables_of(path):
    """In the order of FED and channel."""
    with h5py.File(path) as file:
        order = np.lexsort((file["channel"][:], file["fed"][:]))
        return {name: file[name][:] if name == "bad_modules" else file[name][:][order] for name in file}


@pytest.fixture(scope="module")
def truth(tmp_path_factory, generated):
    """The conditions of the first two FEDs, and a cabling table for the first and for both."""
    folder = tmp_path_factory.mktemp("truth")
    tables = {name: values[:166] for name, values in tables_of(generated / "conditions.h5").items()}
    cabling = np.transpose([tables[name] for name in ("fed", "channel", "detid", "pair")])
    np.savetxt(folder / "one.txt", cabling[:83], "%d")
    np.savetxt(folder / "two.txt", cabling, "%d")
    noise, bad = (tables[name][:83].reshape(-1, 128) for name in ("noise", "bad"))
    planted = bad.astype(bool) & ~bad.all(axis=1, keepdims=True)  # a whole APV has no strip that stands out
    is_quiet = noise < np.median(noise, axis=1, keepdims=True)
    quiet, noisy = (bad_strips({"bad": (planted & which).reshape(83, 256)}) for which in (is_quiet, ~is_quiet))
    assert min(len(quiet), len(noisy)) > 20
    return SimpleNamespace(tables=tables, one=folder / "one.txt", two=folder / "two.txt", quiet=quiet, noisy=noisy)


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    path = tmp_path_factory.mktemp("pedestals") / "run.bin"
    command = [PROGRAM, "generate", path, "--events", "2000", "--feds", "1", *PEDESTAL_RUN]
    subprocess.run(command, check=True, capture_output=True)
    yield SimpleNamespace(path=path, run=PedestalRun(path, 2000))
    path.unlink()


@pytest.fixture
def calibrate(stripunpack, tmp_path):
    def run(*arguments):
        stripunpack("calibrate", *arguments, "-o", "out.h5", "--force")
        return tables_of(tmp_path / "out.h5")

    return run


def bad_strips(tables):
    return sorted(map(tuple, np.argwhere(tables["bad"]).tolist()))


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_the_planted_values_are_recovered(calibrate, long_run, truth, backend):
    found = calibrate(long_run.path, "--conditions", truth.one, "--backend", backend)
    assert np.abs(found["pedestal"].astype(int) - truth.tables["pedestal"][:83]).max() <= 1
    medians = [np.median(noise.reshape(-1, 128), axis=1) for noise in (found["noise"], truth.tables["noise"][:83])]
    assert medians[0] == pytest.approx(medians[1], rel=0.03)
    assert bad_strips(found) == sorted(truth.quiet + truth.noisy)


@pytest.mark.parametrize("events", [100, 2000])
def test_the_values_follow_the_definition(calibrate, long_run, truth, events):
    found = calibrate(long_run.path, "--conditions", truth.one, "--events", events)
    for channel in (1, 40, 81):
        values = long_run.run.read(channel)[:events]
        assert found["pedestal"][channel].tolist() == np.floor(values.mean(axis=0) + 0.5).tolist()
        levels = (values - values.mean(axis=0)).reshape(events, 2, 128)
        noise = (levels - np.median(levels, axis=2, keepdims=True)).std(axis=0, ddof=1).ravel()
        # The medians come from provisional pedestals. That adds far less than the statistical error.
        assert found["noise"][channel] == pytest.approx(noise, rel=0.35 / np.sqrt(events))


def test_the_limits_are_parameters(calibrate, long_run, truth):
    job = [long_run.path, "--conditions", truth.one, "--events", 1000]
    assert bad_strips(calibrate(*job, "--low-noise", 0.1)) == truth.noisy
    assert bad_strips(calibrate(*job, "--high-noise", 4)) == truth.quiet


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize("mode", ["virgin_raw", "virgin_raw10", "virgin_raw8_topbot", "virgin_raw8_botbot"])
def test_back_ends_agree(stripunpack, calibrate, truth, backend, mode):
    mixed = ["--header", "mixed", "--buffer-format", "mixed", "--occupancy", 0.1]
    stripunpack("generate", "a.bin", "--events", 20, "--feds", 1, "--mode", mode, *mixed)
    stripunpack("generate", "b.bin", "--events", 30, "--feds", 2, "--mode", mode, "--seed", 2, *mixed)
    job = ["a.bin", "b.bin", "--conditions", truth.two, "--min-events", 20]
    expected = calibrate(*job, "--backend", "reference")
    assert expected["noise"].min() > 0
    for batch, threads in ((1, 3), (7, 1), (50, 2)):
        found = calibrate(
            *job,
            "--backend",
            backend,
            "--events-per-launch",
            batch,
            "--threads",
            threads,
            "--streams",
            3,
            "--poison",
            255,
        )
        assert [name for name in expected if not np.array_equal(found[name], expected[name])] == []


def test_a_channel_counts_only_the_events_that_it_delivers(stripunpack, truth, tmp_path, backend):
    stripunpack("generate", "a.bin", "--events", 140, "--feds", 1, *PEDESTAL_RUN)
    run = PedestalRun(tmp_path / "a.bin", 140)
    run.unlock(3, slice(0, 40))
    run.unlock(4, slice(0, 41))
    saturated = run.read(5)
    saturated[:, 9] += 800
    run.write(5, saturated)
    job = ["a.bin", "--conditions", truth.one, "--no-crc", "--backend", backend, "--summary", "s.json"]
    log = stripunpack("calibrate", *job, "-o", "out.h5").stderr
    assert "1 of the 83 cabled channels have data in fewer than 100 events, and are marked as bad" in log
    found = tables_of(tmp_path / "out.h5")
    assert found["pedestal"][3].tolist() == np.floor(run.read(3)[40:].mean(axis=0) + 0.5).tolist()
    assert found["bad"][4].all()
    assert [place for place in bad_strips(found) if place[0] != 4 and not truth.tables["bad"][place]] == [(5, 9)]
    assert json.loads((tmp_path / "s.json").read_text())["counts"]["calibrate"]["channels unlocked"] == 81


def test_the_result_serves_for_clustering_and_keeps_the_gains(stripunpack, calibrate, truth, long_run, tmp_path):
    with h5py.File(tmp_path / "old.h5", "w") as file:
        file.attrs.update(format="stripunpack conditions", version=1)
        file.update({name: values[:83][::-1] for name, values in truth.tables.items()} | {"bad_modules": [369121342]})
    found = calibrate(long_run.path, "--conditions", "old.h5", "--events", 1000)
    assert np.array_equal(found["gain"], truth.tables["gain"][:83])
    assert (found["bad_modules"].tolist(), bad_strips(found)) == ([369121342], sorted(truth.quiet + truth.noisy))
    assert "calibrated from 1000 events, 0 to 999" in stripunpack("conditions", "show", "out.h5").stdout

    stripunpack("generate", "hits.raw", "--events", 5, "--feds", 1, "--mode", "virgin_raw")
    counts = [
        stripunpack("dump", "clusters", "hits.raw", "--conditions", name).stdout.count("\n")
        for name in ("old.h5", "out.h5")
    ]
    assert counts[1] == pytest.approx(counts[0], rel=0.05)
    assert counts[0] > 100


@pytest.mark.parametrize(
    ("made", "flags", "message"),
    [
        (["--events", 99, *PEDESTAL_RUN], [], "too few events for a calibration: there are 99, and min_events is 100"),
        (["--events", 0], ["--events", 0], "too few events"),
        (["--events", 20, "--feds", 0], ["--min-events", 16], "no cabled channel has data in more than 0"),
        (["--mode", "zs8"], [], "FED 50 has another readout mode than virgin raw"),
        (["--occupancy", 0], [], "another readout mode"),
        (["--mode", "processed_raw"], [], "another readout mode"),
        (["--mode", "scope"], [], "another readout mode"),
    ],
)
def test_other_runs_are_refused(stripunpack, truth, tmp_path, backend, made, flags, message):
    stripunpack("generate", "a.raw", "--feds", 1, *made)
    job = ["a.raw", "--conditions", truth.one, "--backend", backend, *flags]
    assert message in stripunpack("calibrate", *job, "-o", "out.h5", status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.raw"]


def test_the_report_maps_pedestals_and_noise(show, stripunpack, long_run, truth, tmp_path):
    name = "<img src=x onerror=console.log(1)>.h5"
    job = [long_run.path, "--conditions", truth.two, "--events", 1000]
    stripunpack("calibrate", *job, "-o", name, "-o", "page.html")
    found = tables_of(tmp_path / name)
    page = show(tmp_path / "page.html")
    assert page.inner_text("h1") == f"Pedestals and noise: {name}"
    counts = f"{len(truth.noisy + truth.quiet)} bad strips: {len(truth.noisy)} noisy, {len(truth.quiet)} quiet"
    assert texts(page, ".headline strong") == [f"83 channels calibrated, with {counts}."]
    while page.locator("#strip-table >> text=Show more").count():
        page.click("#strip-table >> text=Show more")
    assert "fewer than 100 events: 83 channels" in page.inner_text(".headline")
    listed = zip(
        *(column(page, "strip-table", name) for name in ("Channel", "Strip in the module", "Verdict")), strict=True
    )
    assert {(int(channel), int(strip) % 256): verdict for channel, strip, verdict in listed} == (
        dict.fromkeys(truth.quiet, "quiet") | dict.fromkeys(truth.noisy, "noisy")
    )
    shown = re.search(
        r"Pedestal\s+(\S+) ADC\s+Noise\s+(\S+) ADC", point_at(page, "tracker", f"cell.detid === {found['detid'][9]}")
    )
    own = found["detid"] == found["detid"][9]
    expected = [np.median(found[name][own], axis=1).mean() for name in ("pedestal", "noise")]
    assert [float(value) for value in shown.groups()] == pytest.approx(expected, rel=0.01)
    assert "too few events" in point_at(page, "feds", "cell.id === 51 && cell.number === 5")
    for section in ("tracker", "feds"):
        pictures = set()
        for index in range(3):
            page.select_option(f"#{section} select", index=index)
            pictures.add(page.locator(f"#{section} canvas").evaluate("canvas => canvas.toDataURL()"))
        assert len(pictures) == 3


def test_wrong_usage_is_refused(stripunpack, generated):
    events, conditions = generated / "events.raw", generated / "conditions.h5"
    assert "needs a cabling" in stripunpack("calibrate", events, "-o", "out.h5", status=2).stderr
    assert "-o FILE.h5" in stripunpack("calibrate", events, "--conditions", conditions, status=2).stderr
    job = [events, "--conditions", conditions, "-o", conditions, "--force"]
    assert "is also an input" in stripunpack("calibrate", *job, status=2).stderr
