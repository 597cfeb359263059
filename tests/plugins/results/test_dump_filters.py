"""`dump --detid`, `--fed` and `--channel`, against the lines of a whole dump."""

import h5py
import pytest


@pytest.fixture
def dump(stripunpack, generated):
    stripunpack("generate", "e.raw", "--events", 6, "--feds", 3, "--mode", "zs8", "--occupancy", 0.2, "--damage", 0.6)

    def run(kind, *flags):
        done = stripunpack("dump", kind, "e.raw", "--conditions", generated / "conditions.h5", *flags)
        return [line.split() for line in done.stdout.splitlines()]

    return run


@pytest.fixture(scope="module")
def cabling(generated):
    with h5py.File(generated / "conditions.h5") as file:
        return list(zip(*(file[name][:].tolist() for name in ("fed", "channel", "detid", "pair")), strict=True))


@pytest.mark.parametrize("kind", ["digis", "status", "medians", "clusters", "module-digis", "bad-modules"])
def test_only_the_chosen_lines_are_printed(dump, cabling, kind):
    def concerns(line, chosen):
        a, b = int(line[1]), int(line[2])
        if kind in ("digis", "status", "medians"):
            return any(a == fed and b in (channel, -1) for fed, channel, _, _ in chosen)
        last = b + line[3].count(",")
        pairs = {b} if kind == "bad-modules" else {b // 256, last // 256}
        return any(a == detid and pair in pairs for _, _, detid, pair in chosen)

    lines = dump(kind)
    detids = [cabling[5][2], cabling[100][2], cabling[200][2]]
    for flags, passes in [
        (["--detid", f"{detids[0]}, {detids[1]:#x}", "--detid", detids[2]], lambda row: row[2] in detids),
        (["--fed", "50,52", "--channel", "3-4"], lambda row: row[0] in (50, 52) and row[1] in (3, 4)),
    ]:
        chosen = [row for row in cabling if passes(row)]
        assert dump(kind, *flags) == [line for line in lines if concerns(line, chosen)] != []


def test_feds_and_channels_need_no_cabling(stripunpack, generated):
    lines = stripunpack("dump", "digis", generated / "events.raw").stdout.splitlines()
    chosen = stripunpack("dump", "digis", generated / "events.raw", "--fed", "60-", "--channel", 7).stdout.splitlines()
    assert chosen == [line for line in lines if line.split()[1:3] in (["60", "7"], ["61", "7"])] != []
    assert "need a cabling" in stripunpack("dump", "digis", generated / "events.raw", "--detid", 5, status=2).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--fed", 49], "fed: '49' is not a number or a range from 50 to 489"),
        (["--channel", "5-96"], "channel: '5-96' is not"),
        (["--channel", ","], "channel: no number"),
        (["--detid", "3.69E+08"], "detid: '3.69E+08' is not a number"),
        (["--detid", 5], "detid 5 is not in the cabling"),
        (["--fed", 50, "--channel", 95], "no cabled channel fits"),
    ],
)
def test_a_choice_of_nothing_is_refused(stripunpack, generated, flags, message):
    job = [generated / "events.raw", "--conditions", generated / "conditions.h5"]
    assert message in stripunpack("dump", "digis", *job, *flags, status=2).stderr
