"""A job refuses events of other runs than its conditions file holds for."""

import shutil

import h5py
import pytest
from helpers.paths import FORMATS


@pytest.fixture
def job(stripunpack, tmp_path):
    """Clusters an event of a run, with the file of version 2 after a change of its attributes."""

    def run(number, *flags, status=0, name="e.raw", **attributes):
        stripunpack("generate", name, "--feds", 1, "--events", 1, "--run", number, "--force")
        shutil.copyfile(FORMATS / "conditions-2.h5", tmp_path / "c.h5")
        with h5py.File(tmp_path / "c.h5", "r+") as file:
            file.attrs.update(attributes)
        return stripunpack("dump", "clusters", name, "--conditions", "c.h5", *flags, status=status)

    return run


def test_version_2_opens_whole(stripunpack):
    assert stripunpack("conditions", "show", FORMATS / "conditions-2.h5").stdout.splitlines() == [
        "channels     2 on 1 FEDs",
        "modules      1: TIB 0, TID 0, TOB 1, TEC 0; 0 on more than one FED",
        "noise        4.5 to 4.5, median 4.5",
        "gain         0.9 to 1.2, median 1.1; 0 APVs unusable",
        "bad strips   3 of 512",
        "bad modules  0",
        "pedestals    200 to 200, median 200; for 2 channels",
        "holds for    runs 5 to 19",
        "made of",
        "small.db: 4 G1 values, 3 bad strips, 2 connections, 512 noise values, 512 pedestals",
        "  SiStripFedCablingRcd  SiStripFedCabling, since run 1, "
        "payload 4386d810e1b9027aa7c4a07e877b067da087e9c0: 1 FEDs",
        "  SiStripNoisesRcd      SiStripNoises, since run 5, "
        "payload 7af1f90c26bf9a5e37c46329cb0a25d236fac131: 1 modules",
        "  SiStripPedestalsRcd   SiStripPedestals, since run 1, "
        "payload 845d82b9f4b1365711666ccd8c22f821332badf7: 1 modules",
        "  SiStripApvGainRcd     SiStripApvGain, since run 1, "
        "payload b15338478304940fd4e6cfc158b3b8e20d0034e7: 1 modules",
        "  SiStripBadFiberRcd    SiStripBadFiber, since run 1, "
        "payload 940e7e13c4587b90a6b0fc19e0aee824e4535c59: 1 modules",
    ]


def test_only_events_of_other_runs_are_refused(job):
    clusters = job(5).stdout
    assert clusters != ""
    for run in [4, 20]:
        done = job(run, status=2)
        assert f"c.h5 is for runs 5 to 19, but there are events of run {run}" in done.stderr
        assert done.stdout == ""
    assert job(19).stdout == job(20, "--other-runs").stdout == job(20, version=1).stdout == clusters
    assert job(20, name="without-run.bin").stdout == clusters


def test_a_reference_of_raw_events_is_checked_too(job, stripunpack, tmp_path):
    job(5)
    job(20, name="earlier.raw", status=2)
    report = ["report", "e.raw", "--conditions", "c.h5", "--reference", "earlier.raw", "-o", "r.json"]
    refusal = stripunpack(*report, status=2).stderr
    assert "there are events of run 20" in refusal
    assert "that was the reference" in refusal
    assert not (tmp_path / "r.json").exists()
    stripunpack(*report, "--other-runs")


def test_files_by_run_are_checked_too(job, stripunpack, tmp_path):
    job(20, status=2)
    (tmp_path / "p.yaml").write_text(stripunpack("dump", "digis", "e.raw", "--print-config").stdout)
    by_run = ["run", "p.yaml", "--set", "conditions.by_run={1-: c.h5}"]
    assert "c.h5 is for runs 5 to 19" in stripunpack(*by_run, status=2).stderr
    stripunpack(*by_run, "--set", "conditions.other_runs=true")


@pytest.mark.parametrize("runs", [5, [9, 5], [-1, 5], [1, 2**32], [1.5, 9], "5-19"])
def test_wrong_runs_are_refused(job, runs):
    assert "runs must be two run numbers" in job(5, runs=runs, status=3).stderr


def test_sources_are_one_string(job):
    assert "sources must be one string" in job(5, sources=["a", "b"], status=3).stderr
