"""The rules that all outputs share: their names, jobs that meet on one, and standard streams that fail."""

import json
import os
import shutil
import subprocess

import pytest
from helpers.installed import check
from helpers.paths import PROGRAM, ROOT
from helpers.results import read_results


def names_in(folder):
    return {path.name for path in folder.iterdir()}


@pytest.fixture(scope="module")
def lacking(tmp_path_factory):
    """The environment in which the program's file system seems to lack some calls."""
    folder = tmp_path_factory.mktemp("lacking")

    def environment(calls):
        if not calls:
            return os.environ
        library = folder / f"{'-'.join(calls)}.so"
        if not library.exists():
            source = "".join(f"int {call}() {{ errno = EOPNOTSUPP; return -1; }}\n" for call in calls)
            check("cc", "-shared", "-fPIC", "-include", "errno.h", "-xc", "-", "-o", library, input=source)
        asan = os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0"
        return {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": asan}

    return environment


@pytest.fixture
def overtaken(stripunpack, tmp_path):
    """Starts a job of 20 events and holds it at its standard output, while the same job runs with one event."""

    def run(writer, *flags, **options):
        modules = f"[{{type: unpack}}, {{type: dump, input: unpack, what: digis}}, {writer}]"
        (tmp_path / "p.yaml").write_text(f"{{source: {{type: generate, feds: 4, events: 20}}, modules: {modules}}}")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([PROGRAM, "run", "p.yaml", *flags], cwd=tmp_path, text=True, **pipes, **options) as slow:
            assert slow.stdout.readline()
            stripunpack("run", "p.yaml", *flags, "--events", 1, **options)
            first = {path: path.read_bytes() for path in tmp_path.glob("out.*") if path.suffix != ".part"}
            log = slow.communicate(timeout=60)[1]
        return slow.returncode, log, first

    return run


WRITERS = {
    "out.raw": "{type: record, file: out.raw}",
    "out.h5": "{type: hdf5, file: out.h5}",
    "out.root": "{type: root, file: out.root}",
    "out.json": "{type: monitor, input: unpack, file: out.json}",
    "out.html": "{type: monitor, input: unpack, report: out.html}",
}


@pytest.mark.parametrize(
    ("name", "calls"), [*((name, []) for name in WRITERS), ("out.h5", ["renameat2"]), ("out.h5", ["renameat2", "link"])]
)
def test_the_later_of_two_jobs_fails_and_replaces_nothing(overtaken, lacking, tmp_path, request, name, calls):
    if name == "out.root":
        request.getfixturevalue("root")
    status, log, first = overtaken(WRITERS[name], env=lacking(calls))
    assert status == 2
    assert f"{name} exists now" in log
    assert first == {tmp_path / name: (tmp_path / name).read_bytes()}
    assert names_in(tmp_path) == {"p.yaml", name}


def test_with_force_the_later_job_wins(overtaken, tmp_path):
    assert overtaken(WRITERS["out.h5"], "--force")[0] == 0
    assert len(read_results(tmp_path / "out.h5").events["event"]) == 20


@pytest.mark.parametrize("has_earlier", [False, True])
def test_the_summary_of_a_job_running_beside_is_kept(stripunpack, overtaken, tmp_path, has_earlier):
    if has_earlier:
        stripunpack("generate", "/dev/null", "--events", 0, "--summary", "out.json")
    status, log, _ = overtaken("{name: other, type: unpack}", "--summary", "out.json")
    assert status == 2
    assert "out.json exists now" in log
    assert json.loads((tmp_path / "out.json").read_text())["events"] == 1


def test_a_link_stays_and_its_file_is_written(stripunpack, tmp_path):
    (tmp_path / "store").mkdir()
    for name in "a.raw", "s.json":
        (tmp_path / name).symlink_to(f"store/{name}")
    for flags in [], ["--force"]:
        stripunpack("generate", "a.raw", "--events", 1, "--feds", 1, "--summary", "s.json", *flags)
        assert names_in(tmp_path / "store") == {"a.raw", "s.json"}
        assert all((tmp_path / name).is_symlink() for name in ("a.raw", "s.json"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("convert in.raw out.root", "out.root would be written as FRD, but .root stands for ROOT"),
        ("convert in.raw out.DAT", "stands for a streamer file"),
        ("convert in.raw out.raw.gz", "stands for gzip"),
        ("convert in.raw -", "cannot be named -"),
        ("generate out.h5", "stands for HDF5"),
        ("generate -", "cannot be named -"),
        ("generate out.raw --conditions c.bin", "c.bin would be written as HDF5"),
        ("report in.raw -o out.h5", "out.h5 would be written as HTML"),
        ("report in.raw -o -", "cannot be named -"),
        ("conditions import cabling.txt -o c.root", "c.root would be written as HDF5"),
        ("conditions import cabling.txt -o -", "cannot be named -"),
        ("dump digis in.raw --summary s.h5", "s.h5 would be written as JSON"),
        ("dump digis in.raw --summary -", "cannot be named -"),
        ("run p.yaml in.raw --set monitor.file=m.html", "m.html would be written as JSON"),
    ],
)
def test_a_name_that_does_not_fit_is_refused_before_any_work(stripunpack, tmp_path, generated, command, message):
    (tmp_path / "in.raw").symlink_to(generated / "events.raw")
    (tmp_path / "cabling.txt").write_text("50 0 369121342 0\n")
    (tmp_path / "p.yaml").write_text(
        "{source: {type: replay}, modules: [{type: unpack}, {type: monitor, input: unpack}]}"
    )
    done = stripunpack(*command.split(), status=2)
    assert message in done.stderr
    assert (done.stdout, names_in(tmp_path)) == ("", {"in.raw", "cabling.txt", "p.yaml"})


def lose_reader():
    reader, writer = os.pipe()
    os.dup2(writer, 2)
    os.close(reader)


@pytest.mark.parametrize("is_cut", [False, True])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda: os.close(2),
        lambda: os.closerange(0, 3),
        lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 2),
        lose_reader,
    ],
    ids=["closed", "all closed", "full", "no reader"],
)
def test_a_standard_error_that_cannot_be_written_changes_nothing(stripunpack, tmp_path, spoil, is_cut):
    stripunpack("generate", "in.raw", "--events", 3, "--feds", 4, "--damage", 0.5)
    os.truncate(tmp_path / "in.raw", (tmp_path / "in.raw").stat().st_size - is_cut)
    modules = ", ".join(["{type: unpack}", WRITERS["out.raw"], WRITERS["out.h5"], WRITERS["out.json"]])
    (tmp_path / "p.yaml").write_text(f"{{source: {{type: replay, files: in.raw}}, modules: [{modules}]}}")

    def outcome(**options):
        stripunpack("run", "p.yaml", "--force", "--summary", "s.json", status=3 if is_cut else 0, **options)
        summary = json.loads((tmp_path / "s.json").read_text())
        outputs = [path.read_bytes() for path in sorted(tmp_path.glob("out.*"))]
        for path in [tmp_path / "s.json", *tmp_path.glob("out.*")]:
            path.unlink()
        return outputs, [summary[key] for key in ("exit_status", "error", "events", "counts")]

    assert outcome(preexec_fn=spoil) == outcome()


def test_what_is_printed_never_goes_to_a_file_when_standard_output_is_closed(stripunpack, tmp_path, generated):
    command = ["dump", "digis", generated / "events.raw", "--summary", "s.json"]
    assert "standard output: cannot write" in stripunpack(*command, status=3, preexec_fn=lambda: os.close(1)).stderr
    assert json.loads((tmp_path / "s.json").read_text())["exit_status"] == 3


@pytest.mark.usefixtures("root")
def test_hadd_gives_a_complete_file_only_from_complete_ones(stripunpack, tmp_path, generated):
    hadd = shutil.which("hadd", path=f"{ROOT / '.root/bin'}{os.pathsep}{os.environ['PATH']}")
    if hadd is None:
        pytest.skip("hadd is not found")
    data = (generated / "events.raw").read_bytes()
    (tmp_path / "p.yaml").write_text("{source: {type: replay}, modules: [{type: unpack}, {type: root}]}")
    for name, content, status in ("whole", data, 0), ("cut", data[:-1], 3):
        (tmp_path / "in.raw").write_bytes(content)
        stripunpack("run", "p.yaml", "in.raw", "--set", f"root.file={name}.root", status=status)
    for merged, parts, complete, events in [
        ("a", ["whole", "cut"], 0, 5),
        ("b", ["cut", "whole"], 0, 5),
        ("c", ["whole", "whole"], 1, 6),
        ("d", ["c", "a", "whole"], 0, 14),
    ]:
        check(hadd, *(f"{name}.root" for name in [merged, *parts]), cwd=tmp_path)
        results = read_results(tmp_path / f"{merged}.root")
        found = results.notes["version"], results.notes["complete"], len(results.events["event"])
        assert found == (1, complete, events)
