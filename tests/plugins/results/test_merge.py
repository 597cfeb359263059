"""`stripunpack merge`, read back with h5py and uproot."""

import shutil

import h5py
import numpy as np
import pytest
from helpers.limits import small_disk
from helpers.paths import FORMATS
from helpers.results import read_results


@pytest.fixture(params=[".h5", ".root"])
def suffix(request):
    if request.param == ".root":
        request.getfixturevalue("root")
    return request.param


@pytest.fixture
def make(stripunpack, tmp_path):
    """Writes the results of `unpack`, or of `modules`, to the file `name`."""

    def run(name, *arguments, modules="{type: unpack}", **options):
        writer = f"{{name: out, type: {'root' if name.endswith('.root') else 'hdf5'}, file: {name}}}"
        (tmp_path / "job.yaml").write_text(f"source: {{type: replay}}\nmodules: [{modules}, {writer}]\n")
        stripunpack("run", "job.yaml", *arguments, **options)
        return tmp_path / name

    return run


@pytest.mark.parametrize("events", [(14, "--feds", 8, "--mode", "virgin_raw"), (4200, "--feds", 1)])
def test_parts_give_what_one_job_writes(stripunpack, make, tmp_path, suffix, events):
    stripunpack("generate", "e.raw", "--events", *events, "--damage", 0.1)
    whole = read_results(make("whole" + suffix, "e.raw"))
    flags = [["--events", 1], ["--skip", 9999], ["--skip", 1, "--set", "out.compression=1"]]
    parts = [make(f"{i}{suffix}", "e.raw", *own) for i, own in enumerate(flags)]
    assert f"has {events[0]} events" in stripunpack("merge", *parts, "all" + suffix).stderr
    merged = read_results(tmp_path / f"all{suffix}")
    assert len(whole.tables["status"]["reason"]) > 0
    np.testing.assert_equal((merged.events, merged.tables), (whole.events, whole.tables))
    configurations = merged.notes.pop("configuration").split("---\n")
    assert configurations == [read_results(part).notes["configuration"] for part in parts]
    assert merged.notes.items() <= whole.notes.items()


def test_version_1_merges(stripunpack, tmp_path, suffix):
    old = FORMATS / f"results-v1{suffix}"
    stripunpack("merge", old, shutil.copy(old, tmp_path), "all" + suffix)
    part, merged = read_results(old), read_results(tmp_path / f"all{suffix}")
    for kind in ["clusters", "status", "bad-modules"]:
        assert merged.dump(kind) == 2 * part.dump(kind) != ""
    assert merged.notes["complete"] == 1


def test_reasons_follow_the_names_of_each_file(stripunpack, make, tmp_path):
    stripunpack("generate", "e.raw", "--events", 20, "--feds", 4, "--damage", 1)
    plain, turned = make("plain.h5", "e.raw"), make("turned.h5", "e.raw")
    with h5py.File(turned, "r+") as file:
        names = file.attrs["reasons"].split()
        file.attrs["reasons"] = " ".join([*reversed(names), "bad_crc"])
        file["status/reason"][:] = len(names) - 1 - file["status/reason"][:]
    stripunpack("merge", turned, plain, "all.h5")
    assert read_results(tmp_path / "all.h5").dump("status") == 2 * read_results(plain).dump("status") != ""


def test_a_partial_part_makes_the_whole_partial(stripunpack, make, tmp_path, generated, suffix):
    (tmp_path / "cut.raw").write_bytes((generated / "events.raw").read_bytes()[:-1])
    parts = make("a" + suffix, generated / "events.raw"), make("b" + suffix, "cut.raw", status=3)
    assert f"b{suffix} is not complete" in stripunpack("merge", *parts, "all" + suffix).stderr
    merged = read_results(tmp_path / f"all{suffix}")
    assert (merged.notes["complete"], merged.events["index"].tolist()) == (0, [0, 1, 2, 0, 1])


def test_refusals_name_their_cause_and_leave_no_file(stripunpack, make, tmp_path, generated, suffix):
    events, out = generated / "events.raw", "all" + suffix
    a, b = make("a" + suffix, events), make("b" + suffix, events)
    more = make("more" + suffix, events, modules="{type: unpack, medians: true}")
    (tmp_path / "cut").write_bytes(a.read_bytes()[:-2000])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for arguments, status, cause in [
        ([a, more, out], 2, f"the tables differ: {a} lacks"),
        ([more, a, out], 2, f"the tables differ: {a} lacks"),
        ([a, a.name, out], 2, "is given twice"),
        ([a, b], 2, "--force"),
        ([a, b, b, "--force"], 2, "is also an input"),
        ([a, "all.json"], 2, "stands for JSON"),
        ([a], 2, "the file to write"),
        ([a, events, out], 3, "is no result file"),
        ([a, "cut", out], 3, "cut short"),
        ([a, "absent", out], 3, "No such file"),
    ]:
        assert cause in stripunpack("merge", *arguments, status=status).stderr
    assert "cannot write" in stripunpack("merge", a, b, out, status=3, preexec_fn=small_disk(9000)).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.usefixtures("root")
@pytest.mark.parametrize(("first", "second"), [(".h5", ".root"), (".root", ".h5")])
def test_two_formats_are_not_mixed(stripunpack, tmp_path, first, second):
    parts = FORMATS / f"results-v1{first}", FORMATS / f"results-v1{second}"
    assert "is HDF5 and the other ROOT" in stripunpack("merge", *parts, "all" + first, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda file: file.attrs.modify("version", 2), "has version 2"),
        (lambda file: file.attrs.modify("format", "other"), "has the format 'other'"),
        (lambda file: file.attrs.pop("complete"), "lacks the note `complete`"),
        (lambda file: file.attrs.modify("reasons", "ok"), "has no name for the number"),
        (lambda file: file.attrs.modify("reasons", "ok novel"), "does not know the reason 'novel'"),
        (lambda file: file["clusters/size"].resize((1,)), "the length of clusters/size is damaged"),
        (lambda file: file["clusters/offsets"].write_direct(np.array([1 << 40]), None, 1), "offsets is damaged"),
        (lambda file: file.create_dataset("clusters/mine", data=[1.5]), "clusters/mine is damaged, or not as"),
    ],
)
def test_a_changed_file_is_refused(stripunpack, tmp_path, change, cause):
    with h5py.File(shutil.copyfile(FORMATS / "results-v1.h5", tmp_path / "in.h5"), "r+") as file:
        change(file)
    assert cause in stripunpack("merge", "in.h5", "out.h5", status=3).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.h5"]
