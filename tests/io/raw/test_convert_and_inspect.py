import json
import os

import pytest
from helpers.containers import fragment, frd, frd_event, listed, some_events, streamer, tcds, toy
from helpers.limits import small_disk

EVENTS = some_events(3)


@pytest.fixture
def convert(stripunpack, tmp_path):
    """Converts bytes, and gives the bytes that were written or else the messages."""

    def run(data, *flags, status=0, **options):
        (tmp_path / "in").write_bytes(data)
        done = stripunpack("convert", "in", "out.raw", *flags, status=status, **options)
        return (tmp_path / "out.raw").read_bytes() if status == 0 else done.stderr

    return run


def test_convert_writes_frd_6_with_the_same_fragments(convert):
    assert convert(streamer(EVENTS)) == frd(EVENTS)
    strips = [(*event[:3], {fed: event[3][fed] for fed in (50, 489)}) for event in EVENTS]
    assert convert(frd(EVENTS, 2), "--strips-only", "--force") == frd(strips)
    assert convert(frd(EVENTS, flags=1), "--force") == frd(EVENTS, flags=1)


def test_events_without_ids_are_numbered_from_1(convert):
    assert convert(toy(EVENTS)) == frd([(1, 1, 1 + i, event[3]) for i, event in enumerate(EVENTS)])


def test_a_long_event_number_is_kept_in_a_tcds_fragment(convert):
    number = 1 << 32 | 9
    added = fragment(1024, tcds(1, 2, number)[8:-8].ljust(1008, b"\0"))
    assert convert(frd_event((1, 2, number, {}), 4)) == frd([(1, 2, 9, {1024: added})])


def test_an_event_that_its_tcds_fragment_would_renumber_is_refused(convert):
    data = streamer([(7, 1, 5, {1024: tcds(7, 1, 99)})])
    assert "it would be read as 99" in convert(data, status=2)
    assert convert(data, "--strips-only") == frd([(7, 1, 5, {})])


@pytest.mark.parametrize("data", [bytes(8), bytes(24), fragment(51)])
def test_a_fragment_without_a_valid_trailer_is_named(convert, tmp_path, data):
    log = convert(toy([EVENTS[0], (0, 0, 0, {50: data})]), status=2)
    assert "cannot store FED 50 of event 1:1:2, which has no valid trailer" in log
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_an_existing_file_needs_force_and_an_input_is_never_replaced(stripunpack, convert, tmp_path):
    (tmp_path / "out.raw").write_text("precious")
    assert "--force" in convert(frd(EVENTS, 3), status=2)
    assert "not a file of raw events" in convert(b"junk", "--force", status=3)
    assert (tmp_path / "out.raw").read_text() == "precious"

    (tmp_path / "in").write_bytes(frd(EVENTS, 3))
    (tmp_path / "list").write_text("in\n")
    (tmp_path / "soft").symlink_to("in")
    os.link(tmp_path / "in", tmp_path / "hard")
    for arguments in ["in ./in", "in soft", "in hard", "@list in", "@list list"]:
        assert "is also an input" in stripunpack("convert", *arguments.split(), "--force", status=2).stderr
    assert "is no summary" in stripunpack("convert", "in", "new", "--summary", "in", "--force", status=2).stderr
    assert "is also an input" in stripunpack("report", "in", "-o", "in", "--force", status=2).stderr
    assert (tmp_path / "in").read_bytes() == frd(EVENTS, 3)


def test_a_full_disk_is_an_error_and_leaves_nothing(convert, tmp_path):
    log = convert(frd(EVENTS) * 300, "--streams", 8, status=3, preexec_fn=small_disk(20_000))
    assert "out.raw: cannot write" in log
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_inspect_tells_people_the_format_events_and_modes(stripunpack, generated):
    text = stripunpack("inspect", generated / "events.raw").stdout
    assert "format    FRD version 6, no file header\nevents    3," in text
    assert "readout   lite8, full-debug header: 36 FEDs" in text
    assert stripunpack("inspect", generated / "events.raw", "--event", 2).stdout.count("  FED ") == 12
    assert "has no event 3" in stripunpack("inspect", generated / "events.raw", "--event", 3, status=2).stderr


def test_inspect_decodes_one_buffer(stripunpack, generated):
    arguments = ["inspect", generated / "events.raw", "--event", 1, "--fed"]
    done = stripunpack(*arguments, 51, "--json")
    size = listed(done)[0][3][51]
    headers = json.loads(done.stdout)["events"][0]["headers"]
    assert (headers["source_id"], headers["words"], headers["verdict"]) == ("51", str(size // 8), "ok")
    assert f"words {size // 8}" in " ".join(stripunpack(*arguments, 51).stdout.split())
    assert "event 1:1:2 has no FED 700" in stripunpack(*arguments, 700, status=2).stderr
