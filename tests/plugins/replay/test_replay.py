"""What all formats share: the toy layout, lists, pipes and the choice of events."""

import subprocess

import pytest
from helpers.containers import frd, read_toy, some_events, streamer, toy

EVENTS = some_events(6)
WITHOUT_IDS = [(0, 0, 0, event[3]) for event in EVENTS]


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize("make", [frd, streamer])
def test_eight_streams_end_on_a_short_file(expect, make, count):
    assert f"{count} event" in expect(make(EVENTS[:count]), EVENTS[:count])


@pytest.mark.parametrize("kept", [1, 7, 9, 16, 30])
def test_a_cut_toy_file_delivers_its_whole_events(expect, kept):
    assert "cut short" in expect(toy(EVENTS)[: len(toy(EVENTS[:2])) + kept], WITHOUT_IDS[:2], status=3)


def test_a_toy_size_past_the_limit_is_refused(expect):
    log = expect(toy(EVENTS[:1]) + b"\xff" * 8 + b"\xfe" + b"\xff" * 20, WITHOUT_IDS[:1], status=3)
    assert "past the limit" in log


@pytest.mark.parametrize("make", [toy, streamer, lambda events: frd(events, 2)], ids=["toy", "streamer", "frd2"])
def test_fragments_of_odd_sizes_reach_the_strip_block_unharmed(stripunpack, tmp_path, make):
    events = [(1, 1, n, {fed: bytes([fed % 251]) * (1 + 8 * n) for fed in range(50, 490)}) for n in (1, 2)]
    (tmp_path / "odd").write_bytes(make(events))
    (tmp_path / "job.yaml").write_text("{source: {type: replay}, modules: [{type: record, file: out.bin}]}")
    stripunpack("run", "job.yaml", "odd", "--events-per-launch", 2)
    assert (tmp_path / "out.bin").read_bytes() == toy(events)


@pytest.mark.parametrize("make", [frd, toy, streamer])
def test_a_pipe_is_read(stripunpack, tmp_path, make):
    (tmp_path / "events").write_bytes(make(EVENTS))
    with subprocess.Popen(["cat", tmp_path / "events"], stdout=subprocess.PIPE) as cat:
        stripunpack("convert", "-", "out.bin", "--skip", 1, stdin=cat.stdout)
    assert (tmp_path / "out.bin").read_bytes() == toy(EVENTS[1:])


def test_the_format_goes_by_content_unless_it_is_named(stripunpack, tmp_path):
    (tmp_path / "misnamed.bin").write_bytes(frd(EVENTS))
    assert "FRD version 6" in stripunpack("inspect", "misnamed.bin").stdout
    assert "marker is missing" in stripunpack("dump", "digis", "misnamed.bin", "--format", "toy", status=3).stderr
    assert "INIT" in stripunpack("dump", "digis", "misnamed.bin", "--format", "streamer", status=3).stderr


def test_files_and_lists_of_them_follow_each_other(stripunpack, tmp_path):
    for name, data in {"a b.raw": frd(EVENTS[:2], 3), "empty": b"", "c.dat": streamer(EVENTS[2:5])}.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "d.raw").write_bytes(frd(EVENTS[5:]))
    (tmp_path / "list.txt").write_bytes(b'\xef\xbb\xbf# run 7\r\n"a b.raw"\r\n\r\n empty \r\nc.dat')
    stripunpack("convert", "@list.txt", "d.raw", "out.raw", "--skip", 1, "--events", 5)
    assert (tmp_path / "out.raw").read_bytes() == frd(EVENTS[1:])


def test_a_missing_file_shows_before_the_first_event(stripunpack, tmp_path):
    (tmp_path / "a.raw").write_bytes(frd(EVENTS))
    done = stripunpack("dump", "status", "a.raw", "missing.raw", status=3)
    assert done.stdout == ""
    assert "missing.raw: cannot open" in done.stderr


def test_events_are_selected_by_their_ids(stripunpack, tmp_path, expect):
    log = expect(frd(EVENTS), [EVENTS[1], EVENTS[4]], "--select", "7:3:104, 7:1:101", "--select", "8:1:101")
    assert "selected, but not in the input: 8:1:101\n" in log
    expect("input", EVENTS[3:5], "--select", "7:2:*,*:3:*", "--skip", 1, "--events", 2)
    stripunpack("convert", "input", "none.bin", "--select", "9:*:*")
    assert read_toy((tmp_path / "none.bin").read_bytes()) == []
    assert "'7:101' is not RUN:LUMI:EVENT" in stripunpack("inspect", "input", "--select", "7:101", status=2).stderr
