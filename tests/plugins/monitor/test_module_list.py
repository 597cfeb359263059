"""The report's list of modules, and its way back into the conditions."""

import csv
import json

import h5py
import pytest
from helpers.monitoring import load, table
from helpers.paths import FORMATS
from helpers.planted import plant

TIB, TOB = 369121342, 436232326


def read_rows(path):
    with path.open(newline="") as file:
        return {int(row["detid"]): row for row in csv.DictReader(file)}


def bad_modules(path):
    with h5py.File(path) as file:
        return set(file["bad_modules"][:].tolist()) if "bad_modules" in file else set()


def test_planted_modules_are_listed_and_become_bad(stripunpack, tmp_path):
    planted = plant(tmp_path)
    stripunpack("report", "run.bin", "--conditions", "conditions.h5", "-o", "bad.csv", "-o", "saved.json")
    channels = table(load(tmp_path / "saved.json"), "channels")
    expected = {row["detid"]: ("failing", "bad_crc") for row in channels if row["fed"] == planted.crc_fed}
    expected[planted.unlocked_detid] = ("failing", "unlocked")
    rows = read_rows(tmp_path / "bad.csv")
    assert set(rows) == {*expected, planted.dead, planted.hot}
    assert {detid: (rows[detid]["state"], rows[detid]["reason"]) for detid in expected} == expected
    assert (rows[planted.dead]["state"], rows[planted.hot]["state"]) == ("dead", "hot")
    assert rows[planted.dead]["reason"].startswith("0 digis where")
    links = {f"{fed}/{channel}" for fed, channel in planted.channels_of(planted.hot)}
    assert set(rows[planted.hot]["fed_channels"].split()) == links

    stripunpack("report", "saved.json", "-o", "again.csv")
    assert read_rows(tmp_path / "again.csv") == rows
    stripunpack("conditions", "import", "conditions.h5", "--bad", "bad.csv", "-o", "new.h5")
    assert bad_modules(tmp_path / "new.h5") == bad_modules(tmp_path / "conditions.h5") | set(rows)


def test_a_reason_stays_text(stripunpack, tmp_path):
    saved = load(FORMATS / "monitor-1.json") | {"events": 10}
    saved["channels"]["rows"] = [[50, 0, TIB, 0, 10, 10, 0, 0, 0, 0, 0]]
    saved["channel_faults"]["rows"] = []
    saved["fed_faults"]["rows"] = [[50, '=A1,"x";\n=B1', 10, 1, 1, 1, 10]]
    (tmp_path / "saved.json").write_text(json.dumps(saved))
    stripunpack("report", "saved.json", "-o", "bad.csv")
    (row,) = read_rows(tmp_path / "bad.csv").values()
    assert list(row.values()) == [str(TIB), "failing", '\'=A1,"x"  =B1', "TIB layer 1", "50/0"]


def test_the_list_needs_a_cabling(stripunpack, generated, tmp_path):
    assert "cabling" in stripunpack("report", generated / "events.raw", "-o", "bad.csv", status=2).stderr
    stripunpack("report", generated / "events.raw", "-o", "saved.json")
    assert "cabling" in stripunpack("report", "saved.json", "-o", "bad.csv", status=2).stderr
    assert not (tmp_path / "bad.csv").exists()


@pytest.fixture
def import_list(stripunpack, tmp_path):
    def run(text, status=0):
        (tmp_path / "cabling.txt").write_text(f"50 0 {TIB} 0\n50 1 {TOB} 0\n50 2 {TOB + 4} 0\n")
        (tmp_path / "bad.txt").write_text(text)
        done = stripunpack("conditions", "import", "cabling.txt", "--bad", "bad.txt", "-o", "out.h5", status=status)
        return done.stderr if status else bad_modules(tmp_path / "out.h5")

    return run


@pytest.mark.parametrize(
    "text",
    [
        f"{TIB}\n{TOB}",
        f"{TIB}, {TOB:#x}\n",
        f"\ufeffModules of run 5\r\n\r\nDetId\r\n{TIB}.0 noisy\r\n\r\n{TOB} # since run 4\r\n",
        f"State;DetId;digis\ndead;{TIB};0\nhot;{TOB};9000\n",
    ],
)
def test_lists_as_users_write_them(import_list, text):
    assert import_list(text) == {TIB, TOB}


def test_the_list_of_a_sound_run_marks_nothing(import_list):
    assert import_list("detid,state,reason,position,fed_channels\n") == set()


@pytest.mark.parametrize(
    "text",
    [
        f"3.69E+08\n{TOB}\n",
        f"{TIB}\n{TOB} 5 1\n",
        f"{TIB}\n#N/A\n",
        f"{TIB} APV 3\n",
        f"detid\nn/a\n{TOB}\n",
        "detid;state\n369 121 342;dead\n",
    ],
)
def test_what_is_no_detid_is_refused(import_list, text):
    assert "is not the detid of a strip module" in import_list(text, status=3)
