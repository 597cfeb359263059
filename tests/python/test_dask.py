"""Jobs on a real scheduler and two worker processes, on loopback."""

import contextlib
import fcntl
import json
import os
import re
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
yaml = pytest.importorskip("yaml")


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


def test_the_list_and_the_changes_of_a_monitor_cover_all_ranges(su, run, generated, tmp_path):
    check(PROGRAM, "generate", "a.raw", "--events", "4", "--feds", "11")
    conditions = {"file": str(generated / "conditions.h5")}
    check(PROGRAM, "report", generated / "events.raw", "--conditions", conditions["file"], "-o", "before.json")
    monitor = {"type": "monitor", "input": "unpack", "file": "m.json", "csv": "m.csv", "reference": "before.json"}
    config = UNPACK | {"conditions": conditions, "modules": [{"type": "unpack"}, monitor]}
    su.run(config, ["a.raw"])
    run(config, ["a.raw"], "out", events_per_range=1)
    assert (tmp_path / "out/m.csv").read_text() == (tmp_path / "m.csv").read_text()
    changes = json.loads((tmp_path / "out/m.json").read_text())["changes"]
    assert changes["headline"] == "New since the reference: 1 failing FED."
    with pytest.raises(su.ConfigError, match="run it as one job"):
        run(config | {"modules": [{"type": "calibrate", "file": "c.h5"}]}, ["a.raw"], "other")


def test_a_damaged_event_is_reported_when_the_rest_is_done(su, run, generated, tmp_path):
    data = bytearray((generated / "events.raw").read_bytes())
    data[500] ^= 1
    (tmp_path / "bad.raw").write_bytes(data)
    with pytest.raises(su.FileError, match="damaged events") as raised:
        run(UNPACK, "bad.raw", "out", events_per_range=2)
    assert [part["events"] for part in raised.value.summary["ranges"]] == [1, 1]


TO_FILE = UNPACK | {"modules": [{"type": "unpack"}, {"type": "hdf5", "file": "digis.h5"}]}


def generate(name, *flags):
    """Raw modes have the same size whatever the values."""
    check(PROGRAM, "generate", name, "--force", "--events", 3, "--feds", 1, "--mode", "virgin_raw", *flags)


def overwrite_unnoticed(path, data):
    """In place, with the same size and time, as `cp -p` does."""
    before = path.stat()
    assert len(data) == before.st_size
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def adcs(folder):
    return b"".join(read_hdf5(path).tables["digis"]["adc"].tobytes() for path in sorted(folder.glob("*/digis.h5")))


def written(folder):
    return {path.parent.name: path.stat().st_mtime_ns for path in folder.glob("*/summary.json")}


def redone(folder, before):
    return sorted(name for name, time in written(folder).items() if time != before.get(name))


def test_the_ranges_of_a_replaced_input_are_done_again(run, tmp_path):
    for seed, name in enumerate(["a.raw", "b.raw", "c.raw"]):
        generate(name, "--seed", seed)
    out = tmp_path / "out"
    run(TO_FILE, ["a.raw", "b.raw"], out, events_per_range=2)
    before, old = written(out), adcs(out)
    overwrite_unnoticed(tmp_path / "b.raw", (tmp_path / "c.raw").read_bytes())
    run(TO_FILE, ["a.raw", "b.raw"], out, events_per_range=2)
    assert redone(out, before) == ["000001-0000000000", "000001-0000000002"]
    run(TO_FILE, ["a.raw", "c.raw"], "fresh")
    assert adcs(out) == adcs(tmp_path / "fresh") != old


def test_a_repaired_input_gives_all_its_events(su, run, tmp_path):
    generate("a.raw")
    sound = (tmp_path / "a.raw").read_bytes()
    (tmp_path / "a.raw").write_bytes(sound[:-100] + bytes([sound[-100] ^ 1]) + sound[-99:])
    with pytest.raises(su.FileError, match="damaged events"):
        run(TO_FILE, "a.raw", "out", events_per_range=2)
    overwrite_unnoticed(tmp_path / "a.raw", sound)
    assert run(TO_FILE, "a.raw", "out", events_per_range=2)["events"] == 3


def test_ranges_past_the_end_of_a_replaced_input_are_removed(run, tmp_path):
    (tmp_path / "a.bin").write_bytes(b"\xff" * 56)
    assert run(UNPACK, "a.bin", "out", events_per_range=4)["events"] == 7
    fed = (8).to_bytes(8, "little") + (77).to_bytes(4, "little") + bytes(8)
    overwrite_unnoticed(tmp_path / "a.bin", (b"\xff" * 8 + fed) * 2)
    assert run(UNPACK, "a.bin", "out", events_per_range=4)["events"] == 2
    assert list(written(tmp_path / "out")) == ["000000-0000000000"]


def test_a_range_that_has_lost_a_file_is_done_again(su, run, tmp_path):
    generate("a.raw", "--seed", 1)
    out = tmp_path / "out"
    run(TO_FILE, "a.raw", out, events_per_range=1)
    whole, part = adcs(out), out / "000000-0000000001"
    for harm in (part / "digis.h5").unlink, lambda: os.truncate(part / "digis.h5", 9), (part / "summary.json").unlink:
        before = written(out)
        harm()
        run(TO_FILE, "a.raw", out, events_per_range=1)
        assert (redone(out, before), adcs(out)) == ([part.name], whole)
    (part / "digis.h5").rename(part / "mine.h5")
    with pytest.raises(su.ConfigError, match=r"mine\.h5 is not the job's"):
        run(TO_FILE, "a.raw", out, events_per_range=1)
    assert (part / "mine.h5").exists()


def test_replaced_conditions_are_refused(su, run, tmp_path):
    (tmp_path / "cabling.txt").write_text("50 0 369121342 0\n")
    config = UNPACK | {"conditions": {"file": "cabling.txt"}}
    (tmp_path / "a.bin").write_bytes(b"\xff" * 8)
    run(config, "a.bin", "out")
    overwrite_unnoticed(tmp_path / "cabling.txt", b"50 1 369121342 0\n")
    with pytest.raises(su.ConfigError, match="differs in conditions"):
        run(config, "a.bin", "out")


def test_two_runs_never_share_a_folder(su, run, generated, tmp_path):
    events = generated / "events.raw"
    run(UNPACK, events, "out", events_per_range=2)
    with (tmp_path / "out/.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(su.ConfigError, match="another run is writing"):
            run(UNPACK, events, "out", events_per_range=2)

    # Without locks, the other job's range may come first.
    run(TO_FILE, events, "other", events_per_range=2)
    shutil.copytree(tmp_path / "other/000000-0000000000", tmp_path / "out/000000-0000000000", dirs_exist_ok=True)
    with pytest.raises(su.ConfigError, match="written by another job"):
        run(UNPACK, events, "out", events_per_range=2)
    assert (tmp_path / "out/000000-0000000000/digis.h5").exists()


def test_wrong_jobs_are_refused_and_leave_the_folder_usable(su, run, generated, tmp_path):
    (tmp_path / "empty.raw").touch()
    events = generated / "events.raw"
    two_writers = [{"type": "record", "file": "a/x.raw"}, {"name": "other", "type": "record", "file": "b/x.raw"}]
    for error, message, files, options in [
        (su.FileError, "missing.raw", ["missing.raw"], {}),
        (su.ConfigError, "no file", [], {}),
        (su.FileError, "not a single byte", "empty.raw", {}),
        (su.ConfigError, "1 or more", events, {"events_per_range": 0}),
        (su.ConfigError, "options.skip", events, {"set": {"options.skip": 1}}),
        (su.ConfigError, "crc", events, {"set": {"unpack.crcs": True}}),
    ]:
        with pytest.raises(error, match=message):
            run(UNPACK, files, "out", **options)
    with pytest.raises(su.ConfigError, match=r"x\.raw is taken"):
        run(UNPACK | {"modules": two_writers}, events, "out")
    for writer in {"type": "hdf5", "file": "x.root"}, {"type": "monitor", "input": "unpack", "report": "x.h5"}:
        with pytest.raises(su.ConfigError, match="stands for"):
            run(UNPACK | {"modules": [{"type": "unpack"}, writer]}, events, "out")
    with pytest.raises(su.ConfigError, match="not a job's"):
        run(UNPACK, events, generated)
    summary = run(UNPACK, events, "out", events_per_range=1, set={"source.select": ["1:1:1", "1:1:3"]})
    assert [part["events"] for part in summary["ranges"]] == [1, 1]


def stored_job(version, folder):
    """The job has two events without FEDs, and the first is finished. Its input is made anew, in `folder`."""
    (folder / "events.bin").write_bytes(b"\xff" * 16)
    facts = (folder / "events.bin").stat()
    out = shutil.copytree(FORMATS / f"job-v{version}", folder / "out")
    for path in out.rglob("*.json"):
        text = path.read_text().replace("/data", str(folder))
        path.write_text(re.sub(r'"times": \[[^]]*', f'"times": [{facts.st_mtime_ns}, {facts.st_ctime_ns}', text))
    return out


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_job_is_resumed(run, tmp_path, version):
    out = stored_job(version, tmp_path)
    stored = json.loads((out / "summary.json").read_text())
    first = (out / "000000-0000000000/summary.json").read_text()
    summary = run(UNPACK, "events.bin", "out", events_per_range=1)
    assert (summary.keys(), summary["events"]) == (stored.keys(), stored["events"])
    assert (out / "000000-0000000000/summary.json").read_text() == first
    assert not any("digis" in counted for counted in summary["counts"].values())  # the first range has no such count


def as_version_1(folder, events):
    """Leaves of the job in `folder` what version 1 stored."""
    job = json.loads((folder / "job.json").read_text())
    (folder / "job.json").write_text(json.dumps(job | {"version": 1, "events": events}))
    for path in folder.glob("*/summary.json"):
        path.write_text(
            json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k not in ("origin", "outputs")})
        )


def test_stale_ranges_of_version_1_are_done_again(run, tmp_path):
    files, out = ["a.raw", "b.raw"], tmp_path / "out"
    for name in files:
        generate(name)
    run(TO_FILE, files, out, events_per_range=2)
    as_version_1(out, [3, 3])
    before = written(out)
    (out / "000000-0000000002/digis.h5").unlink()
    generate("b.raw", "--seed", 5)
    run(TO_FILE, files, out, events_per_range=2)
    assert redone(out, before) == ["000000-0000000002", "000001-0000000000", "000001-0000000002"]


@pytest.mark.parametrize(("reads", "keys"), [("unpack", {"saturate"}), ("source", {"saturate", "crc"})])
def test_a_job_of_version_1_is_finished_with_the_defaults_of_its_time(run, generated, tmp_path, reads, keys):
    modules = [{"type": "unpack"}, {"type": "cluster", "input": reads}, {"type": "hdf5", "file": "out.h5"}]
    config = UNPACK | {"conditions": {"file": generated / "conditions.h5"}, "modules": modules}
    out = tmp_path / "out"
    run(config, generated / "events.raw", out, events_per_range=2)
    as_version_1(out, [3])
    shutil.rmtree(out / "000000-0000000002")
    before = written(out)
    run(config, generated / "events.raw", out, events_per_range=2)
    assert redone(out, before) == ["000000-0000000002"]
    ran = yaml.safe_load(read_hdf5(out / "000000-0000000002/out.h5").notes["configuration"])["modules"]
    assert [{key for key, value in module.items() if value is False} for module in ran[:2]] == [set(), keys]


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
