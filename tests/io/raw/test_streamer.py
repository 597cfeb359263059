import pytest
from helpers.containers import (
    COMPRESSIONS,
    STREAMER_INIT,
    UNKNOWN_LAYOUTS,
    read_toy,
    some_events,
    streamer,
    streamer_body,
    streamer_message,
)

EVENTS = [*some_events(2), (7, 9, 1 << 40, {4096: b"odd"})]


def message(event, products=None, **options):
    return streamer_message(event, streamer_body(event, {"raw": event[3]} if products is None else products), **options)


@pytest.mark.parametrize("version", [10, 11])
@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_every_compression_is_read(expect, compression, version):
    expect(streamer(EVENTS, compression, version), EVENTS)


def test_several_collections_are_listed_and_chosen_by_label(stripunpack, expect):
    first, second = EVENTS[:2]
    data = STREAMER_INIT + message(first, {"other": None, "plain": first[3], "repacked": second[3]})
    expect(data, [first], "--label", "plain")
    expect(data, [(*first[:3], second[3])], "--label", "repacked::HLT")
    expect(data, [(*first[:3], {})], "--label", "other")
    for flags in [[], ["--label", "plain::LHC"]]:
        log = stripunpack("dump", "digis", "input", *flags, status=2).stderr
        assert "choose one with --label: other::HLT, plain::HLT, repacked::HLT" in log


@pytest.mark.parametrize("count", [1, 4, 4096, 10_000])
def test_padding_may_follow_any_message(expect, stripunpack, tmp_path, count):
    data = b"".join(part + b"\xff" * count for part in [STREAMER_INIT, *map(message, EVENTS)])
    expect(data, EVENTS)
    with (tmp_path / "input").open("rb") as file:
        stripunpack("convert", "-", "input", "twice.bin", stdin=file)
    assert read_toy((tmp_path / "twice.bin").read_bytes()) == [event[3] for event in EVENTS] * 2


LAYOUTS = UNKNOWN_LAYOUTS | {
    "edm::SendEvent is stored in a version, 12,": {"version": 12},
    "edm::SendEvent is stored in a layout": {"objects": 4},
    "SendEvent is stored in a layout": {"objects": 6},
}


@pytest.mark.parametrize("text", LAYOUTS)
def test_an_unknown_version_or_layout_is_refused_once(refusal, text):
    bodies = [streamer_body(event, {"raw": event[3]}, **LAYOUTS[text]) for event in EVENTS]
    data = STREAMER_INIT + b"".join(map(streamer_message, EVENTS, bodies))
    assert text in refusal(data)
    assert text in refusal(streamer(EVENTS) + data)


def test_a_file_without_raw_data_says_so(expect):
    assert "no FEDRawDataCollection in this file" in expect(STREAMER_INIT + message(EVENTS[0], {}), [], status=3)


def test_a_wrong_checksum_skips_its_event_even_the_first(expect):
    data = STREAMER_INIT + message(EVENTS[0])[:-1] + b"?" + message(EVENTS[1])
    assert "offset 40: the checksum is wrong; event 7:1:100 is skipped" in expect(data, EVENTS[1:2], status=3)


@pytest.mark.parametrize("compression", ["zlib", "zstd", "xz"])
def test_a_body_is_not_inflated_past_its_stated_size_or_the_limit(expect, compression):
    bomb = streamer_message(EVENTS[0], bytes(4 << 20), compression, stated=1000)
    huge = message(EVENTS[2], compression=compression, stated=0xFFFFFFFF)
    log = expect(STREAMER_INIT + bomb + message(EVENTS[1]) + huge, EVENTS[1:2], status=3)
    assert "does not inflate to its stated 1000 bytes" in log
    assert "past the limit of 256 MiB" in log


@pytest.mark.parametrize("kept", [1, 5, 30, 90])
def test_a_cut_file_delivers_its_whole_events(expect, kept):
    start = len(streamer(EVENTS[:2]))
    assert f"offset {start}: the file is cut short" in expect(streamer(EVENTS)[: start + kept], EVENTS[:2], status=3)


def test_a_message_of_no_size_and_another_protocol_are_refused(stripunpack, tmp_path, expect):
    assert "a message cannot have 0 bytes" in expect(streamer(EVENTS) + b"\2" + bytes(9), EVENTS, status=3)
    (tmp_path / "old.dat").write_bytes(STREAMER_INIT.replace(b"\x0b", b"\x0a"))
    assert "the streamer protocol is 10" in stripunpack("inspect", "old.dat", status=3).stderr


def test_no_damaged_byte_in_a_body_harms_the_next_event(stripunpack, tmp_path):
    body = streamer_body(EVENTS[0], {"raw": EVENTS[0][3]})
    places = [*range(330), *range(len(body) - 100, len(body))]
    damaged = [body[:i] + bytes([body[i] ^ 0xC1]) + body[i + 1 :] for i in places]
    messages = b"".join(streamer_message(EVENTS[0], each) for each in damaged)
    (tmp_path / "a.dat").write_bytes(STREAMER_INIT + message(EVENTS[0]) + messages + message(EVENTS[1]))
    assert "last 7:1:101" in stripunpack("inspect", "a.dat", status=3).stdout
