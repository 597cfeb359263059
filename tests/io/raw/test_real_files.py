"""Files that CMS software has written, where the shared folder with them is present."""

import csv
import hashlib

import pytest
from helpers.containers import listed, read_toy

OF_2011 = "rawData_old_format_CMSSW_4_2_8.root"
FILES = [
    "ls000001_1.raw",
    "ls000002_2.raw",
    "run392642_ls0174_streamDQMOnlineScouting_pid1152594.dat",
]
EDM_FILES = [OF_2011, "run284928.root", "testFEDRawDataCollection_CMSSW_13_0_0.root"]
RECOMPRESSED = {"recompressed/run180250_lzma.root": OF_2011, "recompressed/run284928_lzma.root": "run284928.root"}


@pytest.mark.parametrize("name", FILES)
def test_ids_sizes_and_bytes_are_those_of_the_table(stripunpack, tmp_path, shared, name):
    compare_with_table(stripunpack, tmp_path, shared, name)


@pytest.mark.usefixtures("root_reader")
@pytest.mark.parametrize("name", [*EDM_FILES, *RECOMPRESSED])
def test_so_are_those_of_root_files(stripunpack, tmp_path, shared, name):
    compare_with_table(stripunpack, tmp_path, shared, name)


def compare_with_table(stripunpack, tmp_path, shared, name):
    folder = shared / "data/containers"
    with (folder / f"expected/{RECOMPRESSED.get(name, name)}.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    done = stripunpack("inspect", folder / name, "--json")
    assert done.stderr == ""
    assert [(*map(str, event[:3]), ",".join(f"{k}:{v}" for k, v in event[3].items())) for event in listed(done)] == [
        (row["run"], row["lumi"], row["event"], row["id:size"]) for row in rows
    ]
    stripunpack("convert", folder / name, "out.bin")
    events = read_toy((tmp_path / "out.bin").read_bytes())
    hashes = [hashlib.sha256(b"".join(feds[fed] for fed in sorted(feds))).hexdigest() for feds in events]
    assert hashes == [row["sha256_all"] for row in rows]


def test_a_stream_without_raw_data(stripunpack, shared):
    path = shared / "data/containers/run346373_ls0029_streamDQMOnlineBeamspot_sm-c2a11-43-01.dat"
    assert "no FEDRawDataCollection in this file" in stripunpack("dump", "digis", path, status=3).stderr


def test_dummy_fragments_are_reported_and_survived(stripunpack, shared):
    assert stripunpack("dump", "status", shared / "data/containers/ls000001_1.raw").stdout.count(" -1 drop ") == 440


@pytest.mark.usefixtures("root_reader")
def test_the_event_of_2011_has_437_strip_feds_and_no_digis(stripunpack, tmp_path, shared):
    path = shared / "data/containers" / OF_2011
    assert "437 strip FEDs with 97728" in stripunpack("inspect", path).stdout
    assert stripunpack("dump", "digis", path).stdout == ""
    stripunpack("convert", path, "out.raw")
    header = "06 00 00 00 1a c0 02 00 01 00 00 00 9d 29 01 00 68 8a 05 00 78 a8 4f 45"
    assert (tmp_path / "out.raw").read_bytes()[:24].hex(" ") == header


def test_the_daq_file_has_the_numbers_of_its_tcds_fragments(stripunpack, shared):
    arguments = ["inspect", shared / "data/faults/daq.raw", "--json"]
    assert [event[2] for event in listed(stripunpack(*arguments))] == [1000, 16777221, 123456789]
    assert [event[2] for event in listed(stripunpack(*arguments, "--select", "*:*:1000,*:*:16777221"))] == [
        1000,
        16777221,
    ]


@pytest.mark.parametrize("where", ["after-init", "between", "at-end"])
def test_padded_files_have_the_digis_of_the_plain_one(stripunpack, shared, where):
    plain = stripunpack("dump", "digis", shared / "data/faults/plain.dat").stdout
    assert plain.count("\n") == 9
    assert stripunpack("dump", "digis", shared / f"data/faults/padded-{where}.dat").stdout == plain


@pytest.mark.usefixtures("root_reader")
def test_the_file_of_2009_is_read(stripunpack, shared):
    done = stripunpack("inspect", shared / "data/faults/edm-2009.root", "--json")
    assert [event[:3] for event in listed(done)] == [(66000, 3, 12)]
