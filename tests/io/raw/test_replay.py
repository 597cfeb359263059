"""What all formats share: the toy layout, lists, pipes and the choice of events."""

import random
import re
import subprocess

import pytest
from helpers.containers import frd, read_toy, some_events, streamer, toy

EVENTS = some_events(6)
WITHOUT_IDS = [(0, 0, 0, event[3]) for event in EVENTS]


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize("make", [lambda events: frd(events, file_header=1), streamer], ids=["frd", "streamer"])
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
    done = stripunpack("convert", "@list.txt", "d.raw", "out.raw", "--skip", 1, "--events", 5)
    assert "empty: is empty" in done.stderr
    assert (tmp_path / "out.raw").read_bytes() == frd(EVENTS[1:])


@pytest.mark.parametrize("inputs", ["empty", "-", "empty - empty", "empty --format frd"])
@pytest.mark.parametrize("command", ["convert {} out.raw --force", "report {} -o out.html --force", "run job.yaml {}"])
def test_input_without_a_byte_is_an_error_and_replaces_nothing(stripunpack, tmp_path, command, inputs):
    (tmp_path / "empty").touch()
    (tmp_path / "job.yaml").write_text(
        "{source: {type: replay}, modules: [{type: unpack}, {type: hdf5, file: out.h5, force: true}]}"
    )
    outputs = [tmp_path / name for name in ("out.raw", "out.html", "out.h5")]
    for output in outputs:
        output.write_text("precious")
    assert ": is empty" in stripunpack(*command.format(inputs).split(), input="", status=3).stderr
    assert [output.read_text() for output in outputs] == ["precious"] * 3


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
    for text in ["7:101", "7:1:-1", "7:1:1:1", "7::1", "7:1:9-8", "7:2:1-7:1:9", "*:1:1-7:1:9", "5-3"]:
        assert f"'{text}' is not RUN:LUMI:EVENT" in stripunpack("inspect", "input", "--select", text, status=2).stderr


def test_a_random_selection_gives_what_comparing_each_entry_gives(expect):
    rng = random.Random(1)
    events = [(rng.randint(1, 3), rng.randint(1, 3), rng.randint(1, 40), {}) for _ in range(200)]
    entries = [(rng.choice("123*"), rng.choice("123*"), str(rng.randint(1, 40))) for _ in range(30)] + [("2", "2", "*")]
    wanted = [
        event
        for event in events
        if any(all(part in ("*", str(number)) for part, number in zip(entry, event, strict=False)) for entry in entries)
    ]
    expect(frd(events), wanted, "--select", ",".join(map(":".join, entries)))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("3,7-9,8,62-", lambda index, _: index in (3, 7, 8, 9, 62, 63)),
        ("2:2-3:*", lambda _, id: id[0] == 2 and id[1] in (2, 3)),
        ("2-:*:2-3", lambda _, id: id[0] >= 2 and id[2] in (2, 3)),
        ("1-2:4:3", lambda _, id: id[0] <= 2 and id[1:] == (4, 3)),
        ("2:3:2-2:3:3", lambda _, id: (2, 3, 2) <= id <= (2, 3, 3)),
        ("2:1:3-2:4:1", lambda _, id: (2, 1, 3) <= id <= (2, 4, 1)),
        ("1:2:4-4:3:2", lambda _, id: (1, 2, 4) <= id <= (4, 3, 2)),
        ("1:3:*-3:*:*", lambda _, id: id[:2] >= (1, 3) and id[0] <= 3),
        (f"1:1:{2 << 32 | 2}-{2 << 32 | 3}", lambda _, id: id in ((1, 1, 2), (1, 1, 3))),
    ],
)
def test_ranges_are_selected(expect, text, holds):
    ids = [(run, lumi, number) for run in range(1, 5) for lumi in range(1, 5) for number in range(1, 5)]
    wanted = [(*id, {}) for index, id in enumerate(ids) if holds(index, id)]
    assert "not in the input" not in expect(frd([(*id, {}) for id in ids]), wanted, "--select", text)


@pytest.mark.parametrize("name", ["run.raw", "run.bin"])
def test_the_name_in_a_message_selects_its_event(stripunpack, name):
    stripunpack("generate", name, "--events", 30, "--feds", 1, "--damage", 0.2)
    messages = re.findall(r"event (\S+) FED 50.*: (\w+); from here", stripunpack("dump", "status", name).stderr)
    assert len(messages) > 1
    for event, reason in messages:
        done = stripunpack("dump", "status", name, "--select", event)
        assert reason in done.stdout
        assert "1 event in" in done.stderr
