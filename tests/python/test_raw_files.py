"""Python reads raw files by the same rules as the commands."""

import pytest
from helpers.containers import frd, tcds

UNPACK = {"source": {"type": "replay"}, "modules": [{"type": "unpack"}]}


def test_events_have_the_numbers_of_their_tcds_fragments(su, tmp_path):
    (tmp_path / "daq.raw").write_bytes(frd([(7, 1, 5, {1024: tcds(7, 1, number)}) for number in (5, 99)]))
    assert [event.id.event for event in su.open(tmp_path / "daq.raw")] == [5, 99]
    assert [event.id.position for event in su.open(tmp_path / "daq.raw", select="7:1:99")] == [1]


def test_a_file_without_a_byte_is_an_error(su, tmp_path):
    (tmp_path / "a.raw").touch()
    with pytest.raises(su.FileError, match=r"a\.raw: is empty"):
        list(su.open(tmp_path / "a.raw"))
    with pytest.raises(su.FileError, match=r"a\.raw: is empty"):
        su.run(UNPACK, tmp_path / "a.raw")
