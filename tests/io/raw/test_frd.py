import struct

import pytest
from helpers.containers import crc32c, fragment, frd, frd_event, listed, sizes, some_events, tcds

EVENTS = some_events(3)


def test_the_checksum_of_these_tests_is_castagnolis():
    assert crc32c(b"123456789") == 0xE3069283


@pytest.mark.parametrize("file_header", [0, 1, 2])
@pytest.mark.parametrize("version", [2, 3, 4, 5, 6])
def test_every_version_is_read(expect, version, file_header):
    expect(frd(EVENTS, version, file_header, padding=12), EVENTS)


def test_the_first_event_is_at_the_stated_header_size_and_low_counts_do_no_harm(expect):
    expect(struct.pack("<8sHHIQ16x", b"RAW_0001", 40, 0, 0, 0) + frd(EVENTS), EVENTS)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (frd(EVENTS, 7), "offset 0: the FRD event header has version 7"),
        (frd(EVENTS, 5, flags=1), "has version 65541"),
        (b"RAW_0003" + bytes(40), "offset 4: the FRD file header is neither version 1 nor 2"),
        (b"RAW_0002\x08" + bytes(40), "offset 8: the file header cannot have 8 bytes"),
        (b"RAW_0002", "cut short, inside its header"),
        (b"some text\n", "not a file of raw events"),
    ],
    ids=range(6),
)
def test_a_bad_first_header_ends_eight_streams_with_its_cause(stripunpack, tmp_path, data, message):
    (tmp_path / "bad").write_bytes(data)
    assert message in stripunpack("dump", "digis", "bad", "--streams", 8, status=3).stderr


@pytest.mark.parametrize("version", [3, 4, 5, 6])
def test_one_flipped_bit_skips_its_event_and_is_counted(expect, version):
    data = bytearray(frd(EVENTS, version))
    start = len(frd_event(EVENTS[0], version))
    data[start + 45] ^= 4
    log = expect(bytes(data), EVENTS[::2], status=3)
    assert f"offset {start}: event 7:1:101 has a wrong checksum" in log
    assert "damaged events skipped 1" in " ".join(log.split())


@pytest.mark.parametrize("kept", [1, 5, 23, 24, 60])
@pytest.mark.parametrize("version", [2, 4, 6])
def test_a_cut_file_delivers_its_whole_events(expect, version, kept):
    start = len(frd(EVENTS[:2], version))
    log = expect(frd(EVENTS, version)[: start + kept], EVENTS[:2], status=3)
    assert f"offset {start}: the file is cut short" in log


def test_the_file_header_shows_a_cut_between_events(expect):
    log = expect(frd(EVENTS, file_header=2)[: -len(frd_event(EVENTS[2]))], EVENTS[:2], status=3)
    assert "cut short, after 2 of its 3 events" in log


def test_event_sizes_0_and_ffffffff(expect):
    events = [(1, 1, 1, {}), EVENTS[0]]
    log = expect(frd(events) + struct.pack("<6I", 6, 1, 1, 2, 0xFFFFFFFF, 0), events, status=3)
    assert "an event of 4294967295 bytes is past the limit of 256 MiB" in log


def test_the_limit_can_be_moved(expect):
    events = [(1, 1, 1, {50: fragment(50, bytes(1 << 20))})]
    assert "past the limit of 1 MiB" in expect(frd(events, 3), [], "--max-event-mib", 1, status=3)
    expect(frd(events, 3), events, "--max-event-mib", 2)


def test_an_event_past_4_gib(expect, tmp_path):
    with (tmp_path / "sparse.raw").open("wb") as file:
        for number in range(15):
            file.write(struct.pack("<6I", 6, 1, 1, number, 300 << 20, 0))
            file.seek(300 << 20, 1)
        assert file.tell() > 1 << 32
        file.write(frd(EVENTS))
    expect("sparse.raw", EVENTS, "--skip", 15, "--max-event-mib", 300)


@pytest.mark.parametrize("words", [0, 1, 0xFFFFFF])
def test_the_fragments_after_an_impossible_trailer_are_kept(expect, words):
    broken = fragment(50)[:8] + struct.pack("<Q", 10 << 60 | words << 32)
    log = expect(frd([(1, 1, 1, {50: broken, 51: fragment(51)})]), [(1, 1, 1, {51: fragment(51)})], status=3)
    assert "the FEDs in its first 16 bytes are lost" in log


def test_long_event_numbers_come_from_version_4_or_the_tcds_fragment(expect):
    number = 5 << 32 | 9
    plain = (1, 1, number, {50: fragment(50)})
    expect(frd([plain], 4), [plain])
    feds = {1024: fragment(1024, bytes(88) + struct.pack("<Q", number))}
    expect(frd([(1, 1, 9, feds), (1, 1, 10, feds)]), [(1, 1, number, feds)], "--select", f"1:1:{number}")


# The DAQ's headers have the level-1 id, which starts again at each resync.
DAQ_IDS = [(1, 1000, 1000), (2, 5, 16777221), (2, 1000, 123456789), (2, 7, 9 << 32 | 8)]
DAQ_EVENTS = [(7, lumi, number, {50: fragment(50), 1024: tcds(7, lumi, number)}) for lumi, _, number in DAQ_IDS]
DAQ_STORED = [(7, lumi, level1, event[3]) for (lumi, level1, _), event in zip(DAQ_IDS, DAQ_EVENTS, strict=True)]


@pytest.mark.parametrize("version", [3, 4, 5, 6])
def test_the_numbers_of_daq_files_come_from_the_tcds_fragment(expect, version):
    expect(frd(DAQ_STORED, version), DAQ_EVENTS)
    expect("input", DAQ_EVENTS[:1], "--select", "*:*:1000,7:2:5,7:2:8")
    expect("input", DAQ_EVENTS[2:], "--select", f"7:2:16777221,7:*:123456789,*:2:{9 << 32 | 8}", "--skip", 1)


def test_a_short_tcds_fragment_or_one_of_another_run_is_ignored(expect):
    events = [(7, 1, 5, {1024: tcds(8, 1, 99)}), (7, 1, 6, {1024: fragment(1024, tcds(7, 1, 99)[8:88])})]
    expect(frd(events), events)


def test_a_number_of_which_32_bits_are_kept_is_selected_by_them(expect):
    expect(frd(EVENTS), EVENTS[1:2], "--select", f"7:1:{1 << 32 | 101}")


def test_a_damaged_daq_event_is_selected_and_named_by_its_true_number(expect):
    data = bytearray(frd(DAQ_STORED[1:]))
    data[24] ^= 1
    assert "event 7:2:16777221 has a wrong checksum" in expect(bytes(data), [], "--select", "7:2:16777221", status=3)
    expect("input", DAQ_EVENTS[2:3], "--select", "7:2:123456789")


@pytest.mark.parametrize("flags", [[], ["--strips-only"]])
def test_convert_keeps_the_numbers_of_daq_files(stripunpack, tmp_path, flags):
    (tmp_path / "daq.raw").write_bytes(frd(DAQ_STORED, 5))
    stripunpack("convert", "daq.raw", "out.raw", *flags)
    found = listed(stripunpack("inspect", "out.raw", "--json"))
    assert [event[:3] for event in found] == [event[:3] for event in DAQ_EVENTS]
    assert [1024 in event[3] for event in found] == [not flags] * 3 + [True]


def test_standard_input(stripunpack, tmp_path):
    (tmp_path / "cut.raw").write_bytes(frd(EVENTS, file_header=1)[:-1])
    with (tmp_path / "cut.raw").open("rb") as file:
        done = stripunpack("inspect", "-", "--json", stdin=file, status=3)
    assert listed(done) == sizes(EVENTS[:2])
    assert f"standard input: offset {24 + len(frd(EVENTS[:2]))}: the file is cut short" in done.stderr
