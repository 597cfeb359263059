"""The verdict, as the terminal and the JSON give it. Most tests make up the counts, and have them judged."""

import json

import h5py
import numpy as np
import pytest
from helpers.monitoring import load, read_toy, table, write_toy
from helpers.paths import FORMATS

TIB, TID, TOB, TEC = 3, 4, 5, 6
SILENT = "The whole tracker is silent"


class Tracker:
    """The modules of the simulated detector. As in collisions, inner layers are six times as busy as outer ones."""

    def __init__(self, conditions):
        with h5py.File(conditions) as file:
            self.cabling = np.array([file[name][:] for name in ("fed", "channel", "detid", "pair")], dtype=np.int64)
        self.detids, self.module_of_channel = np.unique(self.cabling[2], return_inverse=True)
        self.part = self.detids >> 25 & 7
        self.layer = np.where(np.isin(self.part, [TIB, TOB]), self.detids >> 14 & 7, 0)
        ring = np.where(self.part == TID, self.detids >> 9 & 3, self.detids >> 5 & 7)
        self.clusters_per_channel = 2.4 / np.where(self.layer > 0, self.layer, ring * 0.8)

    def digis(self, events, gain, random):
        """For each channel. `gain` scales the rate of each module."""
        return 4 * random.poisson((events * gain * self.clusters_per_channel)[self.module_of_channel])


@pytest.fixture(scope="module")
def tracker(generated):
    return Tracker(generated / "conditions.h5")


@pytest.fixture
def judge(stripunpack, tmp_path):
    """The verdict on a saved result without one, in which the events and the rows of some tables are replaced."""

    def run(events, **tables):
        saved = load(FORMATS / "monitor-1.json") | {"events": events}
        for name, rows in ({"fed_faults": [], "channel_faults": []} | tables).items():
            saved[name]["rows"] = rows
        (tmp_path / "saved.json").write_text(json.dumps(saved))
        errors = stripunpack("report", "saved.json", "-o", "judged.json", "--force").stderr
        verdict = load(tmp_path / "judged.json")["verdict"]
        assert f"{'warning' if verdict['alarm'] else 'info'}: {verdict['headline']}" in errors
        return verdict

    return run


@pytest.fixture
def judge_digis(judge, tracker):
    def run(events, digis):
        rows = np.zeros((11, len(digis)), dtype=np.int64)
        rows[:4], rows[4], rows[7] = tracker.cabling, events, digis
        return judge(events, channels=rows.T.tolist())

    return run


def modules_that_are(verdict, *states):
    return {row["detid"] for row in table(verdict, "modules") if row["state"] in states}


def growing_outage(tracker, random):
    """Masks of modules, each of which holds the one before. The quietest layer is the last to go."""
    layer = (tracker.part == TIB) & (tracker.layer == random.integers(1, 5))
    last = (tracker.part == TOB) & (tracker.layer == 6)
    turn = random.random(len(layer))
    down = np.zeros_like(layer)
    steps = [layer & (turn < share) for share in (0.02, 0.55, 0.9, 0.995, 1)]
    steps += [tracker.part == TIB, turn < 0.6, turn < 0.9, ~last, turn < 0.9, turn < 0.995, turn <= 1]
    for step in steps:
        down = down | step
        yield down


@pytest.mark.parametrize(("seed", "events"), [(1, 80), (2, 100_000)])
def test_no_dead_module_is_forgotten_as_an_outage_grows(judge_digis, tracker, seed, events):
    random = np.random.default_rng(seed)
    digis = tracker.digis(events, 1, random)
    for down in growing_outage(tracker, random):
        verdict = judge_digis(events, digis * ~down[tracker.module_of_channel])
        assert verdict["alarm"]
        assert modules_that_are(verdict, "dead", "silent") == set(tracker.detids[down].tolist())
    assert verdict["headline"].startswith(SILENT)


@pytest.mark.parametrize(("seed", "events"), [(3, 2), (7, 5)])
def test_in_a_short_file_an_outage_stays_an_alarm_as_it_grows(judge_digis, tracker, seed, events):
    random = np.random.default_rng(seed)
    digis = tracker.digis(events, 1, random)
    outages = list(growing_outage(tracker, random))[2:]  # from nine in ten modules of one layer on
    for step, down in enumerate(outages):
        assert judge_digis(events, digis * ~down[tracker.module_of_channel])["alarm"], step


@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
def test_stray_digis_do_not_hide_an_outage(judge_digis, tracker, share):
    random = np.random.default_rng(4)
    down = random.random(len(tracker.detids)) < share
    verdict = judge_digis(5000, tracker.digis(5000, np.where(down, 0.005, 1), random))
    assert modules_that_are(verdict, "dead") == set(tracker.detids[down].tolist())
    assert modules_that_are(verdict, "hot") == set()


@pytest.mark.parametrize(("gain", "hot_gain", "is_layer"), [(1, 100, True), (0.001, 10, False)])
def test_hot_modules_do_not_make_the_others_dead(judge_digis, tracker, gain, hot_gain, is_layer):
    random = np.random.default_rng(5)
    hot = (tracker.part == TOB) & (tracker.layer == 4) if is_layer else random.random(len(tracker.detids)) < 0.02
    verdict = judge_digis(200, tracker.digis(200, np.where(hot, hot_gain, gain), random))
    assert modules_that_are(verdict, "hot") == set(tracker.detids[hot].tolist())
    assert modules_that_are(verdict, "dead") == set()


@pytest.mark.parametrize("events", [0.01, 0.3, 1, 3, 10, 30, 10_000])
def test_a_healthy_tracker_is_calm_at_any_number_of_digis(judge_digis, tracker, events):
    verdict = judge_digis(int(np.ceil(events)), tracker.digis(events, 1, np.random.default_rng(6)))
    assert (verdict["alarm"], verdict["headline"]) == (False, "No problem was found.")


@pytest.mark.parametrize(
    ("events", "drops", "failing"),
    [
        (1, [1], 0),
        (1, [1, 1], 2),
        (2, [1, 1], 0),
        (10, [1, 2], 1),
        (3000, [2, 3], 1),
        (10**9, [999, 1000], 1),
    ],
)
def test_how_many_drops_make_a_fed_or_a_channel_fail(judge, events, drops, failing):
    faults = [["bad_crc", count, 1, 1, 1, 1] for count in drops]
    of_feds = judge(events, fed_faults=[[50 + i, *fault] for i, fault in enumerate(faults)])
    of_channels = judge(events, channel_faults=[[50, i, *fault] for i, fault in enumerate(faults)])
    last = range(len(drops) - failing, len(drops))
    assert of_feds["failing_feds"] == [50 + i for i in last]
    assert of_channels["failing_channels"] == [[50, i] for i in last]
    assert of_feds["alarm"] == of_channels["alarm"] == (failing > 0)


def test_a_warning_is_no_drop(judge):
    verdict = judge(4, channel_faults=[[50, 0, "zero_packet_code", 4, 1, 1, 1, 4]])
    assert verdict["headline"] == "No problem was found."


def test_a_job_logs_the_verdict_and_one_drop_is_no_failing_fed(stripunpack, tmp_path, generated):
    stripunpack("generate", "run.bin", "--events", 4)
    job = ["report", "run.bin", "--conditions", generated / "conditions.h5", "--force"]
    assert "info: No problem was found.\n" in stripunpack(*job).stderr
    events = read_toy(tmp_path / "run.bin")
    for event, line in enumerate(["info: Only rare faults were found. Faults cost", "warning: 1 failing FED. Faults"]):
        events[event][123][-6] ^= 1
        write_toy(tmp_path / "run.bin", events)
        errors = stripunpack(*job).stderr
        assert line in errors
    assert "Failing FEDs: 123.\n" in errors


def test_a_silent_tracker_is_named_without_cabling_too(stripunpack):
    stripunpack("generate", "run.raw", "--events", 2, "--feds", 3, "--occupancy", 0)
    assert f"warning: {SILENT}" in stripunpack("report", "run.raw").stderr


@pytest.mark.parametrize(
    ("event", "cabling", "headline"),
    [
        ("ttbar-pu70.bin", "real/ttbar-pu70.cabling.txt.gz", "No problem was found."),
        ("collision-event.bin", "conditions/cabling_table.txt.gz", "339 failing channels."),
    ],
)
def test_real_events_have_no_dead_or_hot_module(stripunpack, tmp_path, shared, event, cabling, headline):
    stripunpack("report", shared / "data/real" / event, "--conditions", shared / "data" / cabling, "-o", "result.json")
    assert load(tmp_path / "result.json")["verdict"]["headline"] == headline
