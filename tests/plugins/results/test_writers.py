"""The `hdf5` and `root` writers, read back with h5py and uproot."""

import gzip
import hashlib
import re
import subprocess
import sys

import numpy as np
import pytest
from helpers.installed import check
from helpers.limits import small_disk
from helpers.paths import FORMATS, PROGRAM, ROOT
from helpers.results import read_results

UNPACK = "{name: digis, type: unpack}"
OFFLINE = UNPACK + ", {name: clusters, type: cluster, input: digis}"


@pytest.fixture(params=["hdf5", "root"])
def out(request, tmp_path):
    if request.param == "root":
        request.getfixturevalue("root")
    return tmp_path / {"hdf5": "out.h5", "root": "out.root"}[request.param]


@pytest.fixture
def write(stripunpack, tmp_path, out):
    """Runs `modules` and then the writer, which has the further `keys`."""

    def run(modules, *arguments, keys="", **options):
        writer = f"{{name: out, type: {'root' if out.suffix == '.root' else 'hdf5'}, file: {out.name}, {keys}}}"
        (tmp_path / "job.yaml").write_text(f"source: {{type: replay}}\nmodules: [{modules}, {writer}]\n")
        return stripunpack("run", "job.yaml", *arguments, **options)

    return run


@pytest.fixture(scope="module")
def damaged(tmp_path_factory, generated):
    """The arguments for events with dropped FEDs and channels, and for their conditions."""
    path = tmp_path_factory.mktemp("damaged") / "events.raw"
    subprocess.run([PROGRAM, "generate", path, "--events", "4", "--feds", "12", "--damage", "0.5"], check=True)
    return [path, "--conditions", generated / "conditions.h5"]


def test_each_reason_is_named_once_and_as_dump_prints_it(stripunpack, write, out):
    stripunpack("generate", "raw.raw", "--mode", "virgin_raw", "--events", 40, "--feds", 4, "--damage", 1)
    write(UNPACK, "raw.raw", "--set", "digis.crc=false", keys="products: [status]")
    results = read_results(out)
    names = results.notes["reasons"].split()
    assert len(set(names)) == len(names)
    assert " drop bad_channel_length\n" in results.dump("status")
    assert results.dump("status") == stripunpack("dump", "status", "raw.raw", "--no-crc").stdout


def test_all_tables_hold_what_dump_prints(stripunpack, write, out, damaged, backend):
    write(OFFLINE, *damaged, "--skip", 1, "--events-per-launch", 2, "--backend", backend)
    results = read_results(out)
    for kind in ["module-digis", "status", "bad-modules", "clusters"]:
        flags = ["--via-digis", "--barycenter"] if kind == "clusters" else []
        expected = stripunpack("dump", kind, *damaged, "--skip", 1, "--backend", "cpu", *flags).stdout
        assert expected != ""
        assert results.dump(kind) == expected
    assert results.events["event"].tolist() == [2, 3, 4]
    assert (results.notes["format"], results.notes["version"]) == ("stripunpack results", 1)
    assert results.notes["complete"] == 1
    assert (
        results.notes["configuration"]
        == write(
            OFFLINE, *damaged, "--skip", 1, "--events-per-launch", 2, "--backend", backend, "--print-config"
        ).stdout
    )


@pytest.mark.parametrize("compression", [0, 1])
def test_digis_without_cabling_over_several_blocks(stripunpack, write, out, compression):
    stripunpack("generate", "raw.raw", "--events", 7, "--feds", 8, "--mode", "virgin_raw")
    write(UNPACK, "raw.raw", keys=f"compression: {compression}")
    results = read_results(out)
    digis = results.tables["digis"]
    assert digis["offsets"][-1] == len(digis["adc"]) > 1 << 20
    last = slice(digis["offsets"][-2], None)
    results.tables["digis"] = {name: column[last] for name, column in digis.items()}
    results.tables["digis"]["offsets"] = digis["offsets"][-2:] - digis["offsets"][-2]
    results.events["index"] = results.events["index"][-1:]
    assert results.dump("digis") == stripunpack("dump", "digis", "raw.raw", "--skip", 6).stdout


def test_the_values_depend_on_neither_compression_nor_threads_nor_batches(stripunpack, write, out):
    stripunpack("generate", "large.raw", "--events", 12, "--feds", 16, "--mode", "virgin_raw", "--damage", 0.2)
    stripunpack("generate", "small.raw", "--events", 60, "--feds", 8)
    found = []
    for compression, threads, batch in [(0, 1, 1), (0, 4, 7), (1, 4, 1), (2, 1, 100), (3, 3, 2), (4, 4, 3)]:
        flags = ["--threads", threads, "--events-per-launch", batch, "--force"]
        write(UNPACK, "small.raw", "large.raw", "small.raw", *flags, keys=f"compression: {compression}")
        found.append((read_results(out), out.stat().st_size))
    (first, plain_size), *others = found
    assert first.events["index"].tolist() == list(range(132))
    assert len(first.tables["digis"]["adc"]) > 1 << 21
    for results, _ in others:
        np.testing.assert_equal((results.events, results.tables), (first.events, first.tables))
    assert all(size < plain_size / 2 for _, size in found[2:])


def test_a_large_hdf5_file_keeps_no_room_past_its_end(stripunpack, tmp_path):
    stripunpack("generate", "raw.raw", "--mode", "virgin_raw", "--events", 30, "--feds", 8)
    (tmp_path / "job.yaml").write_text(f"source: {{type: replay}}\nmodules: [{UNPACK}, {{type: hdf5, file: out.h5}}]\n")
    stripunpack("run", "job.yaml", "raw.raw")
    facts = (tmp_path / "out.h5").stat()
    assert 35e6 < facts.st_size < 60e6
    assert facts.st_blocks * 512 < facts.st_size + 2e6
    assert read_results(tmp_path / "out.h5").tables["digis"]["offsets"][-1] > 4e6


def test_root_knows_the_longest_array_of_any_part(stripunpack, tmp_path, root):
    """ROOT sizes a reader's buffers by it."""
    import uproot

    stripunpack("generate", "first.raw", "--events", 14, "--feds", 8, "--mode", "virgin_raw")
    stripunpack("generate", "last.raw", "--events", 1, "--feds", 16, "--mode", "virgin_raw")
    (tmp_path / "p.yaml").write_text("{source: {type: replay}, modules: [{type: unpack}, {type: root, file: o.root}]}")
    stripunpack("run", "p.yaml", "first.raw", "last.raw")
    with uproot.open(tmp_path / "o.root") as file:
        counter = file["Events/nDigi"]
        assert counter.num_baskets > 1
        assert counter.member("fLeaves")[0].member("fMaximum") == counter.array(library="np")[-1]


@pytest.mark.usefixtures("su")
def test_a_child_of_fork_compresses_after_its_parent_has(tmp_path):
    script = """if True:
        import os, stripunpack
        def write(name):
            writer = dict(type="hdf5", file=name + ".h5", compression=1)
            source = dict(type="generate", events=3, feds=2)
            stripunpack.run(dict(options=dict(backend="cpu"), source=source, modules=[dict(type="unpack"), writer]))
        write("parent")
        if os.fork() == 0:
            write("child")
        else:
            assert os.wait()[1] == 0
    """
    check(sys.executable, "-c", script, cwd=tmp_path)
    parent, child = (read_results(tmp_path / f"{name}.h5") for name in ("parent", "child"))
    assert child.dump("digis") == parent.dump("digis") != ""


def test_products_choose_the_tables_and_the_status_is_always_there(write, out, damaged):
    write(OFFLINE, *damaged, keys="products: [clusters]")
    assert set(read_results(out).tables) == {"clusters", "amplitudes", "status", "bad_modules"}
    write(OFFLINE, *damaged, keys="products: [status], force: true")
    assert set(read_results(out).tables) == {"status", "bad_modules"}
    assert "did you mean 'digis'" in write(UNPACK, damaged[0], keys="products: [digi]", status=2).stderr


def test_a_second_table_of_a_kind_has_the_name_of_its_module(stripunpack, write, out, damaged):
    write(OFFLINE + ", {name: narrow, type: cluster, max_size: 2}", *damaged)
    expected = stripunpack("dump", "clusters", *damaged, "--max-size", 2, "--barycenter").stdout
    assert read_results(out).dump("clusters", "narrow_") == expected


def test_no_events_make_a_file_with_all_columns(write, out, damaged):
    write(OFFLINE, *damaged, "--skip", 10)
    results = read_results(out)
    assert results.notes["complete"] == 1
    assert results.dump("module-digis") == results.dump("clusters") == ""


@pytest.mark.parametrize("damage", ["cut", "checksum"])
def test_damaged_input_leaves_the_whole_events_marked_as_partial(write, out, tmp_path, generated, damage):
    data = (generated / "events.raw").read_bytes()
    (tmp_path / "in.raw").write_bytes(data[:-1] + (b"" if damage == "cut" else b"?"))
    assert "marked as not complete" in write(UNPACK, "in.raw", status=3).stderr
    results = read_results(out)
    assert (results.notes["complete"], results.events["index"].tolist()) == (0, [0, 1])


def test_another_failure_leaves_no_file(write, tmp_path, generated):
    (tmp_path / "job.yaml").touch()
    before = set(tmp_path.iterdir())
    by_run = f"conditions.by_run={{999999: {generated / 'conditions.h5'}}}"
    assert "has no conditions" in write(UNPACK, generated / "events.raw", "--set", by_run, status=2).stderr
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(("room", "compression"), [(100, 0), (50_000, 0), (3_000_000, 0), (50_000, 1), (1_000_000, 1)])
def test_a_full_disk_is_one_error_and_leaves_no_file(stripunpack, write, out, tmp_path, room, compression):
    stripunpack("generate", "raw.raw", "--events", 12, "--feds", 8, "--mode", "virgin_raw")
    keys = f"compression: {compression}"
    done = write(UNPACK, "raw.raw", "--streams", 8, keys=keys, status=3, preexec_fn=small_disk(room))
    (error,) = [line for line in done.stderr.splitlines() if "error" in line.lower()]
    assert f"{out.name}: cannot write" in error
    assert sorted(path.name for path in tmp_path.iterdir()) == ["job.yaml", "raw.raw"]


def test_an_existing_file_needs_force_and_an_input_is_never_replaced(write, out, generated):
    data = (generated / "events.raw").read_bytes()
    out.write_bytes(data)
    assert "force: true" in write(UNPACK, generated / "events.raw", status=2).stderr
    assert "is also an input" in write(UNPACK, out, keys="force: true", status=2).stderr
    assert out.read_bytes() == data
    out.write_text("50 0 369121342 0\n")
    done = write(UNPACK, generated / "events.raw", "--conditions", out, keys="force: true", status=2)
    assert "is also an input" in done.stderr


@pytest.mark.parametrize("scheme", ["file:", "file://", "FILE://"])
def test_an_input_with_a_scheme_is_read_and_never_replaced(write, out, generated, scheme):
    out.write_bytes((generated / "events.raw").read_bytes())
    assert "is also an input" in write(UNPACK, f"{scheme}{out}", "--force", status=2).stderr
    write(UNPACK, f"{scheme}{generated / 'events.raw'}", "--force")
    assert read_results(out).events["index"].tolist() == [0, 1, 2]


def test_the_pipeline_file_is_never_replaced(write, generated):
    done = write(UNPACK, generated / "events.raw", "--set", "out.file=job.yaml", "--force", status=2)
    assert "job.yaml is also an input" in done.stderr


def test_an_old_output_outlives_a_job_whose_only_event_is_damaged(write, out, tmp_path, generated):
    (tmp_path / "in.raw").write_bytes((generated / "events.raw").read_bytes()[:-1] + b"?")
    out.write_text("old")
    assert "wrong checksum" in write(UNPACK, "in.raw", "--skip", 2, "--force", status=3).stderr
    assert out.read_text() == "old"


def test_a_name_of_the_other_format_is_refused(write, out, generated):
    name, other = ("x.H5", "HDF5") if out.suffix == ".root" else ("x.root", "ROOT")
    done = write(UNPACK, generated / "events.raw", "--set", f"out.file={name}", status=2)
    assert f"stands for {other}; give this output a name in {out.suffix}" in done.stderr


def test_version_1_still_reads_as_the_manual_says(write, out, damaged):
    old = read_results(FORMATS / f"results-v1{out.suffix}")
    assert old.dump("clusters").startswith("0 369158872 453 38,74,91,23,106,43,22,66,37 500 43e49aa0\n")
    assert old.dump("status") == "1 51 -1 drop bad_crc\n"
    write(OFFLINE, *damaged)

    def types(results):
        return {(name, key, column.dtype) for name, table in results.tables.items() for key, column in table.items()}

    assert types(old) <= types(read_results(out))


def test_the_manuals_examples_run(stripunpack, out, damaged, monkeypatch, capsys):
    kind = "root" if out.suffix == ".root" else "hdf5"
    settings = ["--set", f"out.type={kind}", "--set", f"out.file=clusters{out.suffix}"]
    stripunpack("run", ROOT / "config/clusters-to-file.yaml", *damaged, *settings)
    examples = re.findall("```python\n(.*?)```", (ROOT / "docs/results.md").read_text(), re.DOTALL)
    monkeypatch.chdir(out.parent)
    exec(examples[kind == "root"])
    assert str(read_results(out.with_stem("clusters")).tables["clusters"]["detid"][0]) in capsys.readouterr().out


def test_the_recorded_event_keeps_its_golden_digis_and_clusters(stripunpack, write, out, tmp_path, shared):
    subprocess.run([sys.executable, shared / "tools/make_conditions.py", tmp_path / "c.bin", "--seed", "1"], check=True)
    stripunpack("convert", shared / "data/real/collision-event.bin", "event.raw")
    write("{type: unpack, cabling: false}, {type: cluster}", "event.raw", "--conditions", "c.bin")
    results = read_results(out)
    for kind, golden in {"digis": "real/collision-event", "clusters": "clusters/collision-event-barycenter"}.items():
        expected = gzip.decompress((shared / f"data/{golden}.{kind}.txt.gz").read_bytes())
        assert hashlib.sha256(results.dump(kind).encode()).digest() == hashlib.sha256(expected).digest()


def test_medians_and_suppressed_digis_are_written(stripunpack, tmp_path, generated, backend):
    stripunpack("generate", "mixed.bin", "--events", 2, "--feds", 30, "--mode", "mixed")
    flags = ["mixed.bin", "--conditions", generated / "conditions.h5", "--backend", backend]
    (tmp_path / "p.yaml").write_text("""
        source: {type: replay}
        modules: [{type: unpack, medians: true}, {name: kept, type: suppress, input: unpack},
                  {type: hdf5, file: out.h5}]
    """)
    stripunpack("run", "p.yaml", *flags)
    results = read_results(tmp_path / "out.h5")
    medians = [list(map(int, line.split())) for line in stripunpack("dump", "medians", *flags).stdout.splitlines()]
    assert results.rows("medians", "fed", "channel", "apv0", "apv1") == medians != []
    kept = [line.split() for line in stripunpack("dump", "suppressed", *flags, "--via-digis").stdout.splitlines()]
    assert sorted(results.rows("kept_digis", "adc")) == sorted([int(words[0]), int(words[-1])] for words in kept) != []
