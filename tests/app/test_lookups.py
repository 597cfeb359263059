"""`inspect --fed` on planted faults, and `conditions show` for a module or a FED."""

import json

import h5py
import numpy as np
import pytest
from helpers.monitoring import read_toy, write_toy
from helpers.planted import sealed, unlocked, with_groups


@pytest.fixture
def faults_of(stripunpack, tmp_path):
    """The faults that `inspect` finds in a sound buffer after `change`, and that buffer."""
    stripunpack("generate", "sound.bin", "--events", 1, "--feds", 1, "--mode", "zs8")

    def run(change, *flags):
        buffer = change(read_toy(tmp_path / "sound.bin")[0][50])
        write_toy(tmp_path / "bad.bin", [{50: buffer}])
        [event] = json.loads(stripunpack("inspect", "bad.bin", "--fed", 50, "--json", *flags).stdout)["events"]
        return [fault for fault in event["faults"] if (fault["channel"] or 0) < 83], buffer  # the others have no fibre

    return run


@pytest.mark.parametrize(
    ("groups", "reason", "shown"),
    [
        ([20, 1, 40, 10, 1, 50], "unordered", "14 01 28 [0a] 01 32"),
        ([20, 1, 40, 255, 2, 50, 50], "overrun", "28 [ff] 02"),
    ],
)
def test_a_wrong_group_is_shown(stripunpack, faults_of, groups, reason, shown):
    [fault], buffer = faults_of(lambda buffer: with_groups(buffer, 17, bytes(groups)))
    assert (fault["reason"], fault["channel"], fault["byte_of_channel"]) == (reason, 17, 10)
    assert buffer[fault["byte"]] == groups[3]
    assert shown in fault["bytes"]
    text = stripunpack("inspect", "bad.bin", "--fed", 50).stdout
    assert f"{reason} in channel 17, at byte {fault['byte']} of the buffer and 10 of the channel\n" in text
    assert f"in stream order: {fault['bytes']}\n" in text


def test_a_wrong_length_names_its_channel(faults_of):
    [group], _ = faults_of(lambda buffer: with_groups(buffer, 17, bytes([20, 1, 40, 10, 1, 50])))
    start = (group["byte"] ^ 7) - 10

    def too_long(buffer):
        buffer = with_groups(buffer, 17, bytes([20, 1, 40]))
        buffer[(start + 1) ^ 7] = 0xF0
        return sealed(buffer)

    [fault], _ = faults_of(too_long)
    assert (fault["reason"], fault["channel"], fault["byte"]) == ("channel_ends_past_end", 17, start ^ 7)
    assert "[0a] f0 ea" in fault["bytes"]


def test_channels_are_checked_behind_a_wrong_crc(faults_of):
    _, sound = faults_of(lambda buffer: buffer)
    faults, buffer = faults_of(lambda buffer: unlocked(buffer, 30)[:-8] + sound[-8:])
    [changed] = [i for i in range(len(sound)) if sound[i] != buffer[i]]
    found = [(fault["reason"], fault["channel"], fault["byte"]) for fault in faults]
    assert found == [("bad_crc", None, len(sound) - 6), ("unlocked", 30, changed)]


@pytest.mark.parametrize("flags", [[], ["--full-checks", "--apve-check"], ["--legacy", "--no-crc"]])
def test_inspect_finds_the_faults_of_the_dump_and_shows_their_bytes(stripunpack, tmp_path, flags):
    mixed = ["--mode", "mixed", "--header", "mixed", "--buffer-format", "mixed"]
    stripunpack("generate", "a.bin", "--events", 400, "--feds", 1, "--damage", 1, *mixed)
    listed = json.loads(stripunpack("inspect", "a.bin", "--fed", 50, "--select", "0-", "--json", *flags).stdout)
    found = set()
    for event, feds in zip(listed["events"], read_toy(tmp_path / "a.bin"), strict=True):
        for fault in event.get("faults", []):
            marked = f"[{feds[50][fault['byte']]:02x}]" if "[end]" not in fault["bytes"] else "[end]"
            assert marked in fault["bytes"]
        verdict = event.get("headers", {}).get("verdict", "ok")
        own = [(fault["channel"], fault["reason"]) for fault in event.get("faults", [])]
        assert verdict == "ok" or own[0][1] == verdict
        found |= {(event["index"], *fault) for fault in (own if verdict == "ok" else [(-1, verdict)])}
    lines = [line.split() for line in stripunpack("dump", "status", "a.bin", "--fed", 50, *flags).stdout.splitlines()]
    assert found == {(int(line[0]), int(line[2]), line[4]) for line in lines if line[4] != "unknown_mode_as_scope"}
    assert len({reason for _, _, reason in found}) > 15


def test_a_module_is_looked_up(stripunpack, generated):
    with h5py.File(generated / "conditions.h5") as file:
        tables = {name: file[name][:400] for name in file}
    detid = tables["detid"][np.flatnonzero(tables["bad"].any(axis=1))[0]]
    rows = sorted(np.flatnonzero(tables["detid"] == detid), key=lambda row: tables["pair"][row])
    show = ["conditions", "show", generated / "conditions.h5", "--detid", detid]
    lines = [line.split() for line in stripunpack(*show).stdout.splitlines()[1:]]
    assert [[int(word) for word in line[:4]] for line in lines] == [
        [tables[name][row] for name in ("fed", "channel", "detid", "pair")] for row in rows
    ]
    assert np.allclose([[float(word) for word in line[-3:-1]] for line in lines], tables["gain"][rows])
    runs = [run.split("-") for line in lines if line[-1] != "-" for run in line[-1].split(",")]
    bad = [strip for run in runs for strip in range(int(run[0]), int(run[-1]) + 1)]
    assert bad == np.flatnonzero(tables["bad"][rows]).tolist()

    strips = np.loadtxt(stripunpack(*show, "--strips").stdout.splitlines()[1:])
    assert strips[:, 3].tolist() == list(range(256 * len(rows)))
    for column, name in ((4, "pedestal"), (5, "noise"), (7, "bad")):
        assert np.allclose(strips[:, column], tables[name][rows].ravel(), rtol=1e-3)


def test_a_fed_is_looked_up_in_a_cabling_table(stripunpack, tmp_path):
    (tmp_path / "c.txt").write_text("51 3 369121342 1\n50 0 436232326 0\n51 2 369121342 0\n")
    lines = stripunpack("conditions", "show", "c.txt", "--fed", 51).stdout.splitlines()
    assert [" ".join(line.split()) for line in lines[1:]] == [
        "51 2 369121342 0 TIB layer 1 - - - - -",
        "51 3 369121342 1 TIB layer 1 - - - - -",
    ]
    assert "detid 7 is not in the cabling" in stripunpack("conditions", "show", "c.txt", "--detid", 7, status=2).stderr
