import re

import pytest
from helpers.containers import listed, read_toy, sizes


@pytest.fixture
def expect(stripunpack, tmp_path):
    """Checks that a file, or one with the given bytes, delivers these ids and FEDs. Returns the messages."""

    def check(source, events, *flags, status=0):
        if isinstance(source, bytes):
            (tmp_path / "input").write_bytes(source)
            source = "input"
        assert listed(stripunpack("inspect", source, "--json", *flags, status=status)) == sizes(events)
        copy = tmp_path / "copy.bin"
        copy.unlink(missing_ok=True)
        done = stripunpack("convert", source, copy, "--streams", 8, *flags, status=status)
        assert (read_toy(copy.read_bytes()) if events else []) == [event[3] for event in events]
        return done.stderr

    return check


@pytest.fixture
def refusal(stripunpack, tmp_path):
    """Gives the one message with which a sound file is refused."""

    def check(source):
        if isinstance(source, bytes):
            (tmp_path / "input").write_bytes(source)
            source = "input"
        for arguments in (["inspect"], ["dump", "digis", "--streams", 4]):
            log = stripunpack(*arguments, source, status=3).stderr
            assert log.count("this program does not read") == 1
            assert not re.search("damage|skipped|past the end", log)
        return log

    return check
