"""Jobs on a real scheduler and two worker processes, on loopback."""

import contextlib
import json
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers.installed import check, code_blocks
from helpers.paths import FORMATS, PROGRAM
from helpers.results import read_hdf5

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(su, tmp_path_factory):
    """A client, and the workers. They have another working folder than the client."""
    folder = tmp_path_factory.mktemp("cluster")
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "s.json",
    ]
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(distributed.Client(scheduler_file=str(folder / "s.json"), timeout=120))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


@pytest.fixture
def run(cluster, tmp_path, monkeypatch):
    import stripunpack.dask

    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **options: stripunpack.dask.run(cluster[0], *arguments, **options)


def end_a_worker_inside_a_range(workers, folder, job):
    while not job.done():
        for worker in workers:
            unfinished = f".unfinished-*/*.{worker.pid}.part"
            if any(folder.glob("0*")) and any(folder.glob(unfinished)):
                worker.send_signal(signal.SIGSTOP)
                if any(folder.glob(unfinished)):
                    return worker.kill()
                worker.send_signal(signal.SIGCONT)
        time.sleep(0.002)
    job.result()
    pytest.fail("the job has ended before a worker could be")


def test_each_event_is_written_once_although_a_worker_dies(su, cluster, run, tmp_path):
    files = ["a.raw", "empty.raw", "b.raw"]
    flags = ["--feds", "100", "--damage", "0.02"]
    check(PROGRAM, "generate", "a.raw", "--events", "14", *flags, "--conditions", "conditions.h5")
    check(PROGRAM, "generate", "b.raw", "--events", "9", *flags, "--seed", "2", "--run", "2")
    (tmp_path / "empty.raw").touch()
    config = {
        "options": {"backend": "reference", "threads": 1},
        "source": {"type": "replay"},
        "conditions": {"file": "conditions.h5"},
        "modules": [
            {"name": "clusters", "type": "cluster"},
            {"type": "hdf5", "file": "clusters.h5"},
            {"type": "monitor", "input": "clusters", "file": "monitor.json", "report": "report.html"},
        ],
    }
    serial = su.run(config, files)

    out = tmp_path / "out"
    with ThreadPoolExecutor() as pool:
        job = pool.submit(run, config, files, "out", events_per_range=4)
        end_a_worker_inside_a_range(cluster[1], out, job)
        summary = job.result(timeout=300)

    assert (summary["events"], summary["counts"]) == (23, serial["counts"])
    assert [part["events"] for part in summary["ranges"]] == [4, 4, 4, 2, 4, 4, 1]
    outputs = sorted(out.glob("*/clusters.h5"))
    assert [path.parent.name for path in outputs] == [part["folder"] for part in summary["ranges"]]
    parts, whole = list(map(read_hdf5, outputs)), read_hdf5("clusters.h5")
    for column in "run", "event":
        assert [value for part in parts for value in part.events[column].tolist()] == whole.events[column].tolist()
    for table, column in (
        ("clusters", "detid"),
        ("clusters", "first_strip"),
        ("amplitudes", "adc"),
        ("status", "reason"),
    ):
        assert b"".join(part.tables[table][column].tobytes() for part in parts) == whole.tables[table][column].tobytes()
    merged, single = (json.loads((folder / "monitor.json").read_text()) for folder in (out, tmp_path))
    assert [key for key in single if merged[key] != single[key]] == ["conditions"]  # whose path is now absolute
    assert (out / "report.html").stat().st_size > 0

    # Running again does the missing range, and only that.
    shutil.rmtree(outputs[2].parent)
    written = {path: path.stat().st_mtime_ns for path in out.glob("*/clusters.h5")}
    again = run(config, files, "out", events_per_range=4, set={"options.backend": "cpu"})
    assert (again["ranges"], again["counts"]) == (summary["ranges"], summary["counts"])
    assert outputs[2].exists()
    assert written == {path: path.stat().st_mtime_ns for path in written}
    with pytest.raises(su.ConfigError, match="another job, which differs in pipeline"):
        run(config, files, "out", events_per_range=4, set={"clusters.preset": "hlt"})


UNPACK = {"source": {"type": "replay"}, "modules": [{"type": "unpack"}]}


def test_monitors_of_files_without_event_numbers_merge_in_order(su, run, tmp_path):
    for seed, name in enumerate(["a.bin", "b.bin"]):
        check(PROGRAM, "generate", name, "--events", "3", "--feds", "2", "--damage", "0.5", "--seed", str(seed))
    config = UNPACK | {"modules": [{"type": "unpack"}, {"type": "monitor", "input": "unpack", "file": "monitor.json"}]}
    su.run(config, ["a.bin", "b.bin"])
    run(config, ["a.bin", "b.bin"], "out", events_per_range=2)
    assert json.loads((tmp_path / "out/monitor.json").read_text()) == json.loads(
        (tmp_path / "monitor.json").read_text()
    )


def test_a_damaged_event_is_reported_when_the_rest_is_done(su, run, generated, tmp_path):
    data = bytearray((generated / "events.raw").read_bytes())
    data[500] ^= 1
    (tmp_path / "bad.raw").write_bytes(data)
    with pytest.raises(su.FileError, match="damaged events") as raised:
        run(UNPACK, "bad.raw", "out", events_per_range=2)
    assert [part["events"] for part in raised.value.summary["ranges"]] == [1, 1]


def test_wrong_jobs_are_refused_and_leave_the_folder_usable(su, run, generated):
    events = generated / "events.raw"
    two_writers = [{"type": "record", "file": "a/x.raw"}, {"name": "other", "type": "record", "file": "b/x.raw"}]
    for error, message, files, options in [
        (su.FileError, "missing.raw", ["missing.raw"], {}),
        (su.ConfigError, "no file", [], {}),
        (su.ConfigError, "1 or more", events, {"events_per_range": 0}),
        (su.ConfigError, "options.skip", events, {"set": {"options.skip": 1}}),
        (su.ConfigError, "crc", events, {"set": {"unpack.crcs": True}}),
    ]:
        with pytest.raises(error, match=message):
            run(UNPACK, files, "out", **options)
    with pytest.raises(su.ConfigError, match=r"x\.raw is taken"):
        run(UNPACK | {"modules": two_writers}, events, "out")
    with pytest.raises(su.ConfigError, match="not a job's"):
        run(UNPACK, events, generated)
    summary = run(UNPACK, events, "out", events_per_range=1, set={"source.select": ["1:1:1", "1:1:3"]})
    assert [part["events"] for part in summary["ranges"]] == [1, 1]


def test_a_job_of_format_version_1_is_resumed(run, tmp_path):
    """The job has two events without FEDs, and the first is finished."""
    (tmp_path / "events.bin").write_bytes(b"\xff" * 16)
    out = shutil.copytree(FORMATS / "job-v1", tmp_path / "out")
    (out / "job.json").write_text((out / "job.json").read_text().replace("/data", str(tmp_path)))
    stored = json.loads((out / "summary.json").read_text())
    first = (out / "000000-0000000000/summary.json").read_text()
    summary = run(UNPACK, "events.bin", "out", events_per_range=1)
    assert (summary.keys(), summary["events"]) == (stored.keys(), stored["events"])
    assert (out / "000000-0000000000/summary.json").read_text() == first


@pytest.mark.parametrize(
    ("block", "wanted"), [(0, ["request_gpus = 1", "RequestCpus = 8"]), (1, ["--gpus=1", "task=8"])]
)
def test_the_manuals_batch_jobs_ask_for_a_gpu_and_one_dask_thread(block, wanted):
    """Only the job is made. A cluster would open its scheduler to the network."""
    jobqueue = pytest.importorskip("dask_jobqueue")
    imports, _, code = code_blocks("docs/dask.md", "py")[block].partition("\n")
    name = imports.split()[-1]
    names = {name: getattr(jobqueue, name).job_cls}
    exec(code, names)
    script = names["cluster"].job_script()
    assert [text for text in [*wanted, "--nthreads 1"] if text not in script] == []
