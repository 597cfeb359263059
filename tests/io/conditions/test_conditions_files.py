import gzip
import re
import struct
import subprocess

import h5py
import numpy as np
import pytest
from helpers.paths import FORMATS, PROGRAM, ROOT

CABLING = [(50, channel, 0x16000004 + 4 * (channel // 2), channel % 2) for channel in range(20)]
CLEAN = "".join(f"{fed} {channel} {detid} {pair}\n" for fed, channel, detid, pair in CABLING)


def write_hdf5(path, **changes):
    tables = dict(zip(["fed", "channel", "detid", "pair"], np.array(CABLING).T, strict=True))
    tables |= {"noise": np.full((20, 256), 4.0), "format": "stripunpack conditions", "version": 1} | changes
    with h5py.File(path, "w") as file:
        for name, value in tables.items():
            if value is not None:
                (file.attrs if name in ("format", "version") else file)[name] = value


def toy_records(noise=4.0, gains=(1.0,) * 256):
    layout = "<HxxIBxH256f256f256x"
    return b"".join(struct.pack(layout, f, d, c, p, *[noise] * 256, *gains) for f, c, d, p in CABLING)


@pytest.fixture
def dump(stripunpack, generated):
    def run(kind, conditions, *flags, status=0):
        return stripunpack("dump", kind, generated / "events.raw", "--conditions", conditions, *flags, status=status)

    return run


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", ", ").replace("\n", "\r\n"),
        "\ufeffCabling of run 1;;;\n;;;\nFED;Channel;DetId;Pair\n" + CLEAN.replace(" ", ";") + "\n\n",
        "# a comment\n" + CLEAN.replace("\n", " 2 more # words\n\n"),
        "".join(f'"{f}","{c}","{d:#x}","{p}"\n' for f, c, d, p in reversed(CABLING)),
        "Run 381594 2024\nFED id,FED channel,det id,APV pair\n" + CLEAN.replace(" ", ".0,"),
        ",fed,channel,detid,pair\n" + "".join(f"{c},{f},{c},{d},{p}\n" for f, c, d, p in CABLING),
        ";fed;channel;detid;pair\n" + "".join(f";{f};{c};{d};{p}\n" for f, c, d, p in CABLING),
        "detid pair fed_id channel\n" + "".join(f"{d} {p} {f} {c}\n" for f, c, d, p in CABLING),
        "# fed pair detid channel\n" + "".join(f"{f} {p} {d} {c}\n" for f, c, d, p in CABLING),
        "note,pair,detid,channel,fed\n" + "".join(f"new fibre; 2 m,{p},{d},{c},{f}\n" for f, c, d, p in CABLING),
        "note\tfed\tchannel\tdetid\tpair\n" + "".join(f"\t{f}\t{c}\t{d}\t{p}\n" for f, c, d, p in CABLING),
        "".join(" ".join(f"{value:.18e}" for value in row) + "\n" for row in CABLING),
        "Cabling of FED 50\n" + CLEAN,
        "# gives detid pair for fed channel\n" + CLEAN,
        "Cabling of run 381594, 2024-06-01 12:00\n01.06.2024 1/6/24 9:30\n" + CLEAN,
    ],
)
def test_a_cabling_table_reads_the_same_however_it_was_saved(dump, tmp_path, text):
    (tmp_path / "clean.txt").write_text(CLEAN)
    (tmp_path / "saved.csv.gz").write_bytes(gzip.compress(text.encode()))
    assert dump("module-digis", "saved.csv.gz").stdout == dump("module-digis", "clean.txt").stdout != ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("50 3 999 0", "FED 50 channel 3 is a duplicate of c.txt: line 4"),
        (f"51 0 {CABLING[0][2]} 1", "two channels are on pair 1"),
        ("49 0 999 0", "FED 49 is outside 50..489"),
        ("51 96 999 0", "channel 96 is outside 0..95"),
        ("51 0 999 3", "pair 3 is outside 0..2"),
        ("#REF! 0 999 0", "the FED '#REF!' is not a number"),
        (",51,0,999,0", "a cell is empty"),
        ("51 0 999", "the pair is missing"),
        ("51,,999,0", "the channel is missing"),
        ("51 0 3.69E+08 0", "the detid '3.69E+08' has lost its last digits"),
        ("51 0.5 999 0", "the channel '0.5' is not a whole number"),
        ("channel fed detid pair", "this heading is not the one above the first row"),
    ],
)
def test_a_wrong_line_is_named(dump, tmp_path, line, message):
    (tmp_path / "c.txt").write_text(CLEAN + line)
    assert f"c.txt: line 21: {message}" in dump("digis", "c.txt", status=3).stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.bin", toy_records()[:-1], "record 19 is cut short"),
        ("c.bin", toy_records(noise=float("nan")), "record 0: the noise of strip 0 is nan"),
        ("c.bin", toy_records(noise=-1), "record 0: the noise of strip 0 is -1"),
        ("c.bin", toy_records(gains=range(256)), "record 0: the gain varies"),
        ("c.bin", b"", "no cabled channel"),
        ("c.gz", gzip.compress(CLEAN.encode())[:-12], "cut short"),
        ("c.h5", (FORMATS / "conditions-1.h5").read_bytes()[:3000], "cut short"),
        ("c.txt", b"5O O 369120277 0\n50 1 999 0", "line 1: the FED '5O'"),
        ("c.txt", b"fed\tchannel\tdetid\tpair\tlength\n50\t0\t999\t\t1", "line 2: the pair is missing"),
        ("c.txt", b"channel,fed,module,pair\n60,50,999,0", "the heading has no column 'detid'"),
        ("c.txt", b"fed,channel,detid,pair,ch\n50,0,999,0,1", "several columns for 'channel'"),
        ("c.bin", toy_records(noise=0), "the noise is 0 on 5120 of the 5120 live strips"),
        ("c.txt", b"nothing of use\n", "no line of `fed channel detid pair`"),
        ("c.txt", b" FedKey 51236 DetId 369121342 APV 32 33\n", "FED keys go through `conditions import`"),
        ("c.root", b"root\0\0\xf7\x1a", "ROOT files go through `conditions import`"),
    ],
    ids=range(15),
)
def test_a_damaged_file_is_refused(dump, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in dump("digis", name, status=3).stderr


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "the format version is 3"),
        ({"format": None}, "no attribute format"),
        ({"pair": None}, "the dataset 'pair' is missing"),
        ({"gains": np.ones((20, 2))}, "did you mean 'gain'"),
        ({"gain": np.ones((2, 20))}, "gain has the shape (2, 20), not (20, 2)"),
        ({"pedestal": np.full((20, 256), -3)}, "pedestal has a value that is negative"),
        ({"pedestal": np.full((20, 256), 3.5, ">f8")}, "not a whole number"),
        ({"pedestal": np.full((20, 256), 65536, ">f4")}, "too large"),
        ({"noise": np.repeat([0, 4], [11, 9])[:, None] * np.ones(256)}, "the noise is 0 on 2816 of the 5120 live"),
        ({"gain": np.full((20, 2), 640)}, "the median gain is 640"),
        ({"gain": np.full((20, 2), 0.24)}, "the median gain is 0.24"),
        ({"gain": np.zeros((20, 2))}, "the median gain is 0;"),
        ({"noise": np.where(np.arange(20 * 256).reshape(20, 256) == 777, np.nan, 4)}, "row 3: the noise of strip 9"),
    ],
)
def test_wrong_hdf5_is_refused(stripunpack, dump, tmp_path, changes, message):
    write_hdf5(tmp_path / "c.h5", **changes)
    assert message in dump("digis", "c.h5", status=3).stderr
    assert message in stripunpack("conditions", "show", "c.h5", status=3).stderr
    assert message in stripunpack("conditions", "import", "c.h5", "-o", "out.h5", status=3).stderr


def test_what_is_marked_as_bad_needs_no_noise_and_no_gain(stripunpack, tmp_path):
    live = (np.arange(20) >= 16)[:, None]
    for marks in [{"bad": ~live * np.ones(256)}, {"bad_modules": [detid for _, _, detid, _ in CABLING[:16:2]]}]:
        for values in [{"noise": live * np.full(256, 4)}, {"gain": live * np.full(2, 4)}]:
            write_hdf5(tmp_path / "c.h5", **marks, **values)
            assert "20 on 1 FEDs" in stripunpack("conditions", "show", "c.h5").stdout


@pytest.mark.parametrize("kind", [">f8", "<f8", ">i8"])
def test_hdf5_may_have_any_numeric_type(stripunpack, tmp_path, kind):
    tables = dict(zip(["fed", "channel", "detid", "pair"], np.array(CABLING).T, strict=True))
    tables |= {"pedestal": np.arange(5120).reshape(20, 256) % 1024, "bad": np.eye(20, 256, dtype=int)}
    write_hdf5(tmp_path / "c.h5", **{name: values.astype(kind) for name, values in tables.items()})
    stripunpack("conditions", "import", "c.h5", "-o", "out.h5")
    with h5py.File(tmp_path / "out.h5") as file:
        assert all(np.array_equal(file[name], values) for name, values in tables.items())


def assert_read_or_refused_for(cause, path):
    """Which sound files the HDF5 library can read depends on its version and its plugins."""
    done = subprocess.run([PROGRAM, "conditions", "show", path], capture_output=True, text=True)
    assert "on 1 FEDs" in done.stdout or (done.returncode == 3 and cause in done.stderr), done.stderr


@pytest.mark.parametrize(
    ("libver", "compression", "cause"), [(None, "lzf", "write it with gzip"), ("latest", "gzip", "libver='latest'")]
)
def test_sound_hdf5_is_not_called_damaged(tmp_path, libver, compression, cause):
    write_hdf5(tmp_path / "c.h5", noise=None)
    with h5py.File(tmp_path / "c.h5", "a", libver=libver) as file:
        file.create_dataset("noise", data=np.full((20, 256), 4.0), compression=compression)
        file.flush()
        assert_read_or_refused_for("open for writing", tmp_path / "c.h5")
    assert_read_or_refused_for(cause, tmp_path / "c.h5")


def test_the_shared_hdf5_files(stripunpack, shared):
    folder = shared / "data/faults"
    assert "the noise is 0" in stripunpack("conditions", "show", folder / "noise-unwritten.h5", status=3).stderr
    assert "the median gain" in stripunpack("conditions", "show", folder / "gain-times-640.h5", status=3).stderr
    assert "12 on 1 FEDs" in stripunpack("conditions", "show", folder / "big-endian-floats.h5").stdout
    assert_read_or_refused_for("write it with gzip", folder / "lzf.h5")
    assert_read_or_refused_for("libver='latest'", folder / "libver-latest.h5")


def test_a_detid_of_no_strip_module_gets_a_warning(dump, tmp_path):
    (tmp_path / "c.txt").write_text(CLEAN)
    assert "strip module" not in dump("digis", "c.txt").stderr
    (tmp_path / "c.txt").write_text(CLEAN + "51 0 36912134 0\n")
    assert "c.txt: line 21: 36912134 is not the detid of a strip module" in dump("digis", "c.txt").stderr


def test_hdf5_and_the_toy_layout_give_the_same_clusters(dump, tmp_path):
    write_hdf5(tmp_path / "c.h5", gain=np.tile([0.9, 0], (20, 1)), bad=np.zeros((20, 256), bool))
    (tmp_path / "c.bin").write_bytes(toy_records(gains=[0.9] * 128 + [0] * 128))
    done = dump("clusters", "c.h5")
    assert done.stdout == dump("clusters", "c.bin").stdout != ""
    assert done.stderr.count("their gain is 0, negative or not finite: 20") == 1


def test_the_manuals_example_writes_a_file_that_we_read(stripunpack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/conditions.md").read_text(), re.S)[1])
    assert "2 on 1 FEDs" in stripunpack("conditions", "show", "conditions.h5").stdout


def test_version_1_opens_whole(stripunpack):
    assert stripunpack("conditions", "show", FORMATS / "conditions-1.h5").stdout.splitlines() == [
        "channels     2 on 1 FEDs",
        "modules      1: TIB 1, TID 0, TOB 0, TEC 0; 0 on more than one FED",
        "noise        4.5 to 4.5, median 4.5",
        "gain         0.9 to 1.2, median 1.1; 0 APVs unusable",
        "bad strips   3 of 512",
        "bad modules  1",
        "pedestals    200 to 200, median 200; for 1 channels",
    ]


def test_what_is_missing_for_clusters_is_named(stripunpack, dump, tmp_path, backend):
    (tmp_path / "c.txt").write_text(CLEAN)
    assert "has a cabling but no noise" in dump("clusters", "c.txt", status=2).stderr

    write_hdf5(tmp_path / "c.h5")
    stripunpack("generate", "raw.bin", "--feds", 1, "--events", 1, "--mode", "virgin_raw")
    command = ["dump", "clusters", "raw.bin", "--conditions", "c.h5", "--backend", backend]
    done = stripunpack(*command, status=2)
    assert "has no pedestals for it" in done.stderr
    assert done.stdout == ""

    (tmp_path / "p.txt").write_text("".join(f"50 {channel} {','.join(['120'] * 256)}\n" for channel in range(30)))
    clusters = stripunpack(*command, "--pedestals", "p.txt").stdout
    heading = ",".join(["run", *(f"p{strip}" for strip in range(256)), "channel", "fed"])
    (tmp_path / "p.txt").write_text(heading + "".join(f"\n7,{'1.2e2,' * 256}{channel},50" for channel in range(30)))
    assert stripunpack(*command, "--pedestals", "p.txt").stdout == clusters != ""
    (tmp_path / "p.txt").write_text("50 0 1,2,3")
    assert "line 1: FED 50 channel 0 has 3 values" in stripunpack(*command, "--pedestals", "p.txt", status=3).stderr


def test_each_run_gets_the_file_of_its_range(stripunpack, tmp_path, backend):
    write_hdf5(tmp_path / "quiet.h5")
    write_hdf5(tmp_path / "noisy.h5", noise=np.full((20, 256), 50.0))
    for run in [5, 12, 10]:
        stripunpack("generate", f"{run}.raw", "--run", run, "--events", 2, "--feds", 1)
    (tmp_path / "p.yaml").write_text("""
        source: {type: replay}
        conditions: {by_run: {1-9: quiet.h5, 11-: noisy.h5}}
        modules: [{type: unpack}, {type: cluster, input: unpack}, {type: dump, input: cluster, what: clusters}]
    """)
    done = stripunpack("run", "p.yaml", "5.raw", "12.raw", "10.raw", "--backend", backend, status=2)
    assert "run 10 has no conditions" in done.stderr

    def alone(conditions, *flags):
        return stripunpack("dump", "clusters", "5.raw", "12.raw", "--conditions", conditions, *flags).stdout

    assert done.stdout == alone("quiet.h5", "--events", 2) + alone("noisy.h5", "--skip", 2) != alone("quiet.h5")
    overlap = "conditions.by_run={1-9: quiet.h5, 9: noisy.h5}"
    assert "run 9 has two files" in stripunpack("run", "p.yaml", "5.raw", "--set", overlap, status=2).stderr


@pytest.mark.parametrize(("cache_mib", "loads"), [(512, 2), (0, 6)])
def test_the_conditions_of_interleaved_runs_are_kept_within_a_bound(stripunpack, tmp_path, cache_mib, loads):
    gain = np.ones((20, 2))
    gain[0, 0] = 0  # each load logs that
    for run in 1, 2:
        write_hdf5(tmp_path / f"{run}.h5", gain=gain)
        stripunpack("generate", f"{run}.raw", "--run", run, "--events", 1, "--feds", 1)
    (tmp_path / "p.yaml").write_text(f"""
        source: {{type: replay}}
        conditions: {{by_run: {{1: 1.h5, 2: 2.h5}}, cache_mib: {cache_mib}}}
        modules: [{{type: cluster}}]
    """)
    done = stripunpack("run", "p.yaml", *3 * ["1.raw", "2.raw"], "--streams", 1)
    assert done.stderr.count("their gain is 0") == loads
