"""Each fault ends the job with one message and the right status, and leaves no output that looks complete."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from helpers.limits import small_disk
from helpers.paths import BUILD, PROGRAM

ENDLESS = """
source: {type: generate, feds: 4, events: 1000000000}
modules:
  - {type: unpack}
  - {type: hdf5, file: out.h5, products: [unpack]}
  - {type: dump, input: unpack, what: digis}
"""


@pytest.fixture
def start(tmp_path, backend):
    """Starts a job, and returns it when it has printed its first line."""
    jobs = []

    def run(pipeline=ENDLESS, **options):
        (tmp_path / "p.yaml").write_text(pipeline)
        command = [PROGRAM, "run", "p.yaml", "--backend", backend, "--streams", "2"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        jobs.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes, **options))
        assert jobs[-1].stdout.readline()
        return jobs[-1]

    yield run
    for job in jobs:
        job.kill()


def errors_in(log):
    return [line for line in log.splitlines() if line.startswith("stripunpack: error:")]


def ending(job):
    """The exit status, the one error, and the number of the last event that was printed."""
    printed, log = job.communicate(timeout=60)
    (error,) = errors_in(log)
    return job.returncode, error, int(printed.splitlines()[-1].split()[0]) if printed else None


def wait_until_delivered(job):
    while job.poll() is None and not re.search(r"ShdPnd:\s+0+\n", Path(f"/proc/{job.pid}/status").read_text()):
        time.sleep(0.01)


def left_in(folder):
    return {path.name for path in folder.iterdir()} - {"p.yaml"}


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGXCPU])
def test_a_signal_leaves_the_events_so_far_in_a_file_marked_as_partial(start, tmp_path, number):
    job = start()
    job.send_signal(number)
    status, error, last_event = ending(job)
    assert (status, error) == (128 + number, f"stripunpack: error: interrupted by {number.name}")
    with h5py.File(tmp_path / "out.h5") as file:
        assert not file.attrs["complete"]
        assert file["events/event"][:].tolist() == list(range(1, last_event + 2))
    assert left_in(tmp_path) == {"out.h5"}


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGXCPU])
def test_a_signal_that_repeats_by_itself_does_not_kill_the_job(start, tmp_path, number):
    """The job cannot end before its output is read."""
    job = start()
    for _ in range(2):
        job.send_signal(number)
        wait_until_delivered(job)
    assert ending(job)[0] == 128 + number
    assert left_in(tmp_path) == {"out.h5"}


def test_a_hang_up_under_nohup_is_ignored(start):
    job = start(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    job.send_signal(signal.SIGHUP)
    wait_until_delivered(job)
    job.terminate()
    assert ending(job)[0] == 128 + signal.SIGTERM


def test_a_closed_pipe(start, tmp_path):
    job = start()
    job.stdout.close()
    job.stdout = None
    status, error, _ = ending(job)
    assert status == 3
    assert "standard output: cannot write: Broken pipe" in error
    assert left_in(tmp_path) == set()


def test_a_file_that_cannot_grow(start, tmp_path):
    status, error, _ = ending(start(preexec_fn=small_disk(1 << 20)))
    assert status == 3
    assert "out.h5" in error
    assert left_in(tmp_path) == set()


@pytest.mark.parametrize("name", ["in.raw", "in.bin"])
@pytest.mark.parametrize("whole_events", [100, 199])
def test_an_input_that_is_cut_while_it_is_read(stripunpack, start, tmp_path, name, whole_events):
    stripunpack("generate", f"whole-{name}", "--feds", 10, "--events", whole_events)
    stripunpack("generate", name, "--feds", 10, "--events", 200)
    job = start(ENDLESS.replace("{type: generate, feds: 4, events: 1000000000}", f"{{type: replay, files: {name}}}"))
    with (tmp_path / name).open("r+b") as file:
        file.truncate((tmp_path / f"whole-{name}").stat().st_size + 100)
    status, error, last_event = ending(job)
    assert status == 3
    assert f"{name}: offset" in error
    assert whole_events - 10 <= last_event < whole_events  # the toy layout is searched 64 KiB ahead
    with h5py.File(tmp_path / "out.h5") as file:
        assert not file.attrs["complete"]


def test_a_cuda_error_in_mid_run(stripunpack, tmp_path, gpu):
    (tmp_path / "p.yaml").write_text(ENDLESS.replace("dump, input: unpack, what: digis", "trap"))
    plugins = {**os.environ, "STRIPUNPACK_PLUGIN_PATH": BUILD / "lib/test-plugins"}
    log = stripunpack("run", "p.yaml", "--backend", "cuda", status=4, env=plugins).stderr
    (error,) = errors_in(log)
    assert "CUDA failed while" in error
    assert left_in(tmp_path) == set()
