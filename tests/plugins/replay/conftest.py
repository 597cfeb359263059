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
