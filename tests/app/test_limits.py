"""Each stated limit, reached and passed, under a cap on memory and on CPU time."""

import gzip
import json
import resource
import struct
import subprocess

import pytest
from helpers.paths import PROGRAM

MIB = 1 << 20
CABLING = "50 0 1000 0\n"
PIPELINE = "source: {type: generate, feds: 1}\n"
DUMP = ["dump", "status", "--backend", "cpu", "--threads", 1]


@pytest.fixture
def capped(stripunpack):
    # ASan reserves terabytes, which would count.
    has_asan = "libasan" in subprocess.check_output(["ldd", PROGRAM], text=True)

    def run(*arguments, mib=256, **options):
        def cap():
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
            if not has_asan:
                resource.setrlimit(resource.RLIMIT_DATA, (mib * MIB, mib * MIB))

        return stripunpack(*arguments, preexec_fn=cap, **options)

    return run


def write_toy(path, sizes):
    """A sparse file with an event for each size, of one FED that is all zeros."""
    with path.open("wb") as file:
        for size in sizes:
            file.write(b"\xff" * 8 + struct.pack("<QI", size, 50))
            file.seek(size, 1)
        file.truncate()


def batches(folder):
    return json.loads((folder / "s.json").read_text())["batches"]


@pytest.mark.parametrize(("flags", "mib"), [([], 256), (["--max-event-mib", 1000], 1000)])
def test_the_size_of_an_event(capped, tmp_path, flags, mib):
    write_toy(tmp_path / "in.bin", [mib * MIB - 1024])
    assert capped(*DUMP, "in.bin", *flags, mib=2 * mib).stdout.startswith("0 50 ")
    write_toy(tmp_path / "in.bin", [mib * MIB + 8])
    assert f"{mib} MiB" in capped(*DUMP, "in.bin", *flags, status=3).stderr


def test_a_batch_is_split_at_1_gib(capped, tmp_path):
    write_toy(tmp_path / "in.bin", [250 * MIB] * 5)
    done = capped(*DUMP, "in.bin", "--events-per-launch", 5, "--summary", "s.json", mib=1536)
    assert (len(done.stdout.splitlines()), batches(tmp_path)) == (5, 2)


def test_a_default_batch_stays_within_8_mb_when_events_grow(stripunpack, tmp_path, gpu):
    write_toy(tmp_path / "in.bin", [8] * 30 + [3_000_000] * 6)
    done = stripunpack("dump", "status", "in.bin", "--backend", "cuda", "--summary", "s.json")
    # The first event, 24 more, and then three batches with two large ones each.
    assert (len(done.stdout.splitlines()), batches(tmp_path)) == (36, 5)


def test_the_events_of_a_batch(capped, tmp_path):
    write_toy(tmp_path / "in.bin", [8] * 4096)
    (tmp_path / "c.txt").write_text(CABLING)
    command = [*DUMP, "in.bin", "--conditions", "c.txt", "--summary", "s.json", "--events-per-launch"]
    assert (len(capped(*command, 4096, mib=512).stdout.splitlines()), batches(tmp_path)) == (4096, 1)
    assert "1..4096" in capped(*command, 4097, status=2).stderr


def test_streams_and_threads(capped, tmp_path):
    write_toy(tmp_path / "in.bin", [8] * 300)
    command = ["dump", "status", "in.bin", "--backend", "cpu"]
    assert len(capped(*command, "--streams", 256, "--threads", 1024, mib=2048).stdout.splitlines()) == 300
    assert "1..256" in capped(*command, "--streams", 257, status=2).stderr
    assert "1..1024" in capped(*command, "--threads", 1025, status=2).stderr


def test_the_size_of_a_pipeline(capped, tmp_path):
    (tmp_path / "p.yaml").write_text(PIPELINE.ljust(16 * MIB, "#"))
    capped("run", "p.yaml", "--backend", "cpu", "--threads", 1)
    (tmp_path / "p.yaml").write_text(PIPELINE.ljust(16 * MIB + 1, "#"))
    assert "over 16 MiB" in capped("run", "p.yaml", status=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        "source: " + "[" * 1_000_000,
        "source:\n  a0: &a0 x\n" + "".join(f"  a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60)),
    ],
    ids=["nested", "aliases"],
)
def test_a_small_pipeline_that_unfolds_to_a_huge_one(capped, tmp_path, text):
    (tmp_path / "p.yaml").write_text(text)
    assert "p.yaml:" in capped("run", "p.yaml", status=2).stderr


def test_the_size_of_a_list_of_files(capped, tmp_path):
    write_toy(tmp_path / "in.bin", [8])
    (tmp_path / "list").write_text("in.bin\n".ljust(64 * MIB, "#"))
    capped(*DUMP, "@list", mib=512)
    (tmp_path / "list").write_text("in.bin\n".ljust(64 * MIB + 1, "#"))
    assert "over 64 MiB" in capped(*DUMP, "@list", status=3).stderr


def test_the_length_of_a_line_in_a_table(capped, tmp_path):
    (tmp_path / "c.txt").write_text(CABLING + "#" * 65536)
    capped("conditions", "show", "c.txt")
    (tmp_path / "c.gz").write_bytes(gzip.compress(b"#" * MIB) * 4096)
    assert "longer than 65536 bytes" in capped("conditions", "show", "c.gz", status=3).stderr


def test_the_headings_of_a_table(capped, tmp_path):
    (tmp_path / "c.txt").write_text("a title\n" * 100 + CABLING)
    capped("conditions", "show", "c.txt")
    (tmp_path / "c.txt").write_text("a title\n" * 101 + CABLING)
    assert "line 101" in capped("conditions", "show", "c.txt", status=3).stderr


def test_a_table_with_more_rows_than_the_detector_has_channels(capped, tmp_path):
    (tmp_path / "c.gz").write_bytes(gzip.compress(CABLING.encode() * 100_000) * 4096)
    assert "42240 FED channels" in capped("conditions", "show", "c.gz", status=3).stderr
