"""`conditions import` and `conditions show`, on conditions databases."""

import gzip
import re

import h5py
import numpy as np
import pytest
from helpers import databases as db

BIG, SMALL = 369121342, 436232326
CABLING = [(50, 0, BIG, 2), (50, 1, BIG, 1), (50, 2, BIG, 0), (52, 94, SMALL, 0), (52, 95, SMALL, 1)]
TENTHS = {BIG: np.arange(768) * 7 % 512, SMALL: np.arange(512)[::-1]}
PEDESTALS = {BIG: np.arange(768) * 3 % 1024, SMALL: 1023 - np.arange(512)}
G1 = {BIG: [0.9, 1.0, 1.1, 1.2, 1.3, 0.8], SMALL: [1.05, 0.95, 1.15, 0.85]}
G2 = {detid: values[::-1] for detid, values in G1.items()}
NOON = 1717243200  # 2024-06-01T12:00:00Z
TAGS = {
    "SiStripFedCablingRcd": {1: db.cabling(CABLING)},
    "SiStripNoisesRcd": {5: db.strips(TENTHS, 9), 20: db.strips({BIG: [40] * 768, SMALL: [40] * 512}, 9)},
    "SiStripPedestalsRcd": {1: db.strips(PEDESTALS, 10)},
    "SiStripApvGainRcd": {1: db.gains(G1)},
    "SiStripApvGain2Rcd": {1: db.gains(G2)},
    "SiStripBadChannelRcd": {1: db.bad_strips({BIG: [(0, 2), (766, 9), (900, 3)]})},
    "SiStripBadFiberRcd": {1: db.bad_strips({BIG: [(1, 2)]})},
    "SiStripBadModuleRcd": {1: db.bad_strips({SMALL: [(7, 1)]})},
    "SiStripBadStripRcd": {1: db.bad_strips({BIG: [(300, 1)]})},
    "RunInfoRcd": {1: db.run_info([]), 30: db.run_info([50, 700]), 40: db.run_info([700])},
}
VOLTAGES = {"SiStripDetVOffRcd": {1: db.voltages([BIG, SMALL]), NOON << 32 | 500: db.voltages([SMALL])}}
NO_GLOBAL_TAG = "DROP TABLE GLOBAL_TAG; DROP TABLE GLOBAL_TAG_MAP;"
BY_LUMI = """UPDATE TAG SET TIME_TYPE = 'Lumi' WHERE NAME = 'SiStripNoises';
    UPDATE IOV SET SINCE = (10 << 32) + SINCE - 4 WHERE TAG_NAME = 'SiStripNoises';"""
TWO_GLOBAL_TAGS = "INSERT INTO GLOBAL_TAG_MAP VALUES('BARE', 'SiStripFedCablingRcd', '-', 'SiStripFedCabling')"


def by_row(modules, width=256):
    return np.array([modules[detid][pair * width : (pair + 1) * width] for _, _, detid, pair in CABLING], np.float32)


def bad_of(tables):
    return {(CABLING[row][2], CABLING[row][3] * 256 + strip) for row, strip in np.argwhere(tables["bad"])}


@pytest.fixture
def imported(stripunpack, tmp_path):
    """Returns the datasets and the report, or the error."""

    def run(*flags, tags=TAGS, sql="", status=0):
        db.write_database(tmp_path / "c.db", tags, sql)
        (tmp_path / "c.h5").unlink(missing_ok=True)
        done = stripunpack("conditions", "import", "c.db", "--run", 10, *flags, "-o", "c.h5", status=status)
        if status != 0:
            assert not (tmp_path / "c.h5").exists()
            return done.stderr
        with h5py.File(tmp_path / "c.h5") as file:
            return {name: file[name][:] for name in file} | {"report": done.stdout}

    return run


def test_each_record_is_read(imported):
    tables = imported()
    assert list(zip(*(tables[name] for name in ["fed", "channel", "detid", "pair"]), strict=True)) == CABLING
    assert np.array_equal(tables["noise"], np.float32(0.1) * by_row(TENTHS))
    assert np.array_equal(tables["pedestal"], by_row(PEDESTALS))
    assert np.array_equal(tables["gain"], by_row(G1, 2) * by_row(G2, 2))
    assert bad_of(tables) == {(BIG, strip) for strip in [0, 1, 2, 300, 766, 767]} | {(SMALL, 7)}


def test_run_info_turns_off_the_feds_that_it_lacks_but_not_for_the_hlt(imported):
    assert imported("--run", 30)["bad"].all(axis=1).tolist() == [False] * 3 + [True] * 2
    assert imported("--run", 40)["bad"].all()
    assert bad_of(imported("--run", 40, "--quality", "hlt")) == bad_of(imported()) - {(BIG, 300)}


@pytest.mark.parametrize(
    ("time", "off"),
    [
        ("2024-06-01T12:00Z", [BIG, SMALL]),
        ("2024-06-01T12:00:00.000499Z", [BIG, SMALL]),
        ("2024-06-01T12:00:00.0005Z", [SMALL]),
        ("2024-06-01 13:59:59+02:00", [BIG, SMALL]),
        ("2040-06-01t12:00:01z", [SMALL]),
    ],
)
def test_voltages_go_by_time(imported, time, off):
    tables = imported("--time", time, tags=TAGS | VOLTAGES)
    assert tables["bad_modules"].tolist() == off
    assert ("was the tracker off" in tables["report"]) == (BIG in off)


@pytest.mark.parametrize(
    ("flags", "sql", "is_later"),
    [
        (["--run", 19], "", False),
        (["--run", 20], "", True),
        (["--lumi", 15], BY_LUMI, False),
        (["--lumi", 16], BY_LUMI, True),
        (["--run", 11], BY_LUMI, True),
        ([], "UPDATE IOV SET SINCE = 5, INSERTION_TIME = '2024-07-02' WHERE SINCE = 20", False),
        (["--no-snapshot"], "UPDATE IOV SET SINCE = 5, INSERTION_TIME = '2024-07-02' WHERE SINCE = 20", True),
    ],
)
def test_the_interval_is_the_last_that_has_begun(imported, flags, sql, is_later):
    assert (imported(*flags, sql=sql)["noise"] == 4).all() == is_later


def test_tags_are_chosen_replaced_and_left_out(imported):
    assert "noise" not in imported("--global-tag", "BARE", sql=TWO_GLOBAL_TAGS)
    assert "noise" in imported("--global-tag", "GT", sql=TWO_GLOBAL_TAGS)
    assert np.array_equal(imported("--tag", "sistripapvgain2rcd=SiStripApvGain")["gain"], by_row(G1, 2) ** 2)
    assert "bad_modules" not in imported("--tag", "SiStripDetVOffRcd=", tags=TAGS | VOLTAGES)
    named = [f"--tag={record}={record[:-3]}" for record in TAGS if "Gain" in record or "Bad" in record]
    assert imported(*named, sql=NO_GLOBAL_TAG)["report"] == imported()["report"]


def test_other_sources_are_merged_in(imported, tmp_path):
    fibers = {"SiStripBadFiberRcd": {1: db.bad_strips({SMALL: [(9, 1)]})}}
    rename = "UPDATE TAG SET NAME = 'mine'; UPDATE IOV SET TAG_NAME = 'mine';"
    db.write_database(tmp_path / "mine.db", fibers, NO_GLOBAL_TAG + rename)
    assert bad_of(imported("mine.db", "--tag", "SiStripBadFiberRcd=mine")) ^ bad_of(imported()) == {
        (BIG, 2),
        (SMALL, 9),
    }

    (tmp_path / "cabling.txt").write_text("".join("{} {} {} {}\n".format(*row) for row in CABLING))
    tables = imported("cabling.txt", "--tag", "SiStripFedCablingRcd=", "--run", 30)
    assert bad_of(tables) == bad_of(imported("--run", 30))


@pytest.mark.parametrize(
    ("flags", "sql", "message"),
    [
        ([], NO_GLOBAL_TAG, "could be for SiStripApvGainRcd or SiStripApvGain2Rcd; add --tag RECORD=SiStripApvGain"),
        ([], NO_GLOBAL_TAG + "INSERT INTO TAG VALUES('b', 'Run', 'SiStripNoises', -1)", "--tag SiStripNoisesRcd=TAG"),
        ([], TWO_GLOBAL_TAGS, "BARE, GT; choose one with --global-tag"),
        ([], BY_LUMI, "changes within run 10; add --lumi"),
        ([], "UPDATE TAG SET TIME_TYPE = 'Time'", "goes by time; add a moment of the run, like --time"),
        ([], "UPDATE GLOBAL_TAG SET SNAPSHOT_TIME = '2020-01-01'", "add --no-snapshot"),
        ([], "UPDATE TAG SET END_OF_VALIDITY = 9", "nothing for run 10: it ends at run 9"),
        ([], "DELETE FROM TAG WHERE NAME = 'RunInfo'", "the tag RunInfo of RunInfoRcd is missing"),
        (["--run", 4], "", "SiStripNoisesRcd has nothing for run 4: it begins at run 5"),
        (["--global-tag", "X"], "", "no file has the global tag 'X'"),
        (["--tag", "RunInfoRcd=X"], "", "no file has the tag 'X'"),
        (["--tag", "RunInfoRcd=SiStripNoises"], "", "RunInfoRcd needs RunInfo"),
        (["--tag", "SiStripNoiseRcd=X"], "", "unknown record 'SiStripNoiseRcd'"),
        (["--tag", "RunInfo"], "", "is not RECORD=TAG"),
        (["--time", "2024-06-01T12:00:00"], "", "has no time zone"),
        (["--time", "2023-02-29T12:00Z"], "", "is not in the calendar"),
        (["--time", "noon"], "", "is not a time"),
        (["--noise", "c.db"], "", "is a database; give it without a flag"),
    ],
)
def test_nothing_is_guessed(imported, flags, sql, message):
    assert message in imported(*flags, sql=sql, status=2)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("UPDATE PAYLOAD SET DATA = substr(DATA, 2)", "is damaged: its hash is"),
        ("DELETE FROM PAYLOAD", "of class SiStripFedCabling is missing"),
        ("DROP TABLE IOV", "no such table: IOV"),
        ("ALTER TABLE IOV RENAME TO T; CREATE VIEW IOV AS SELECT * FROM T", "view"),
        ("DROP TABLE PAYLOAD", "is not a conditions database"),
        ("DROP TABLE PAYLOAD; CREATE TABLE ORA_DB(A)", "the old ORA format"),
        ("DROP TABLE PAYLOAD; CREATE TABLE POOL_RSS_DB(A)", "the old POOL format"),
        ("DROP TABLE PAYLOAD; CREATE TABLE TAGINVENTORY_TABLE(A)", "an old global tag"),
        ("UPDATE TAG SET OBJECT_TYPE = 'Alignments'", "has no strip conditions"),
    ],
)
def test_other_and_damaged_databases_are_named(imported, sql, message):
    assert message in imported(sql=sql, status=3)


@pytest.mark.parametrize(
    ("payload", "message"),
    [
        (db.START + db.integers(2**60, 0), f"{2**60} elements cannot be in the 1 bytes"),
        (db.strips(TENTHS, 9)[:-1], "cut short"),
        (db.strips(TENTHS, 9) + b"\0", "1 bytes follow the last member"),
        (db.strips(PEDESTALS, 10), "does not fit"),
        (db.strips({BIG: [40] * 1024}, 9), "has 1024 strips"),
        (db.START + db.numbers([1]) + db.objects([(BIG, 0, 2)]), "the values 0 to 2 of 1"),
        (db.START + db.numbers([1]) + db.objects([(BIG, 0, 1), (SMALL, 0, 1)]), "overlap"),
        (db.START[:-1] + db.integers(1), "a version that we do not know"),
        (b"", "not a portable binary archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_payload_is_refused(imported, payload, message):
    error = imported(tags=TAGS | {"SiStripNoisesRcd": {1: payload}}, status=3)
    assert "c.db: tag SiStripNoises: payload" in error
    assert message in error


def test_short_and_absent_modules_are_reported(imported):
    noise, gains = db.strips({BIG: TENTHS[BIG][:512], SMALL: TENTHS[SMALL]}, 9), db.gains({BIG: G2[BIG]})
    tables = imported(tags=TAGS | {"SiStripNoisesRcd": {1: noise}, "SiStripApvGain2Rcd": {1: gains}})
    assert f"1024 of 1280 strips; missing in 1 modules, such as {BIG}: there the strips count" in tables["report"]
    assert f"6 of 10 APVs; missing in 1 modules, such as {SMALL}" in tables["report"]
    assert tables["bad"].all(axis=1).tolist() == [True] + [False] * 4
    assert np.array_equal(tables["noise"][1:], np.float32(0.1) * by_row(TENTHS)[1:])


def test_show_lists_a_database_and_other_commands_say_what_it_needs(stripunpack, tmp_path, generated):
    db.write_database(tmp_path / "c.db", VOLTAGES)
    assert re.sub("[0-9a-f]{40}", "HASH", stripunpack("conditions", "show", "c.db").stdout).splitlines() == [
        "global tag GT, snapshot 2024-07-01 08:00:00",
        "  SiStripDetVOffRcd     SiStripDetVOff",
        "tag SiStripDetVOff, class SiStripDetVOff",
        f"  since 1970-01-01T00:00:00Z: payload HASH, inserted {db.INSERTED}",
        f"  since 2024-06-01T12:00:00Z: payload HASH, inserted {db.INSERTED}",
    ]
    assert "add --run" in stripunpack("conditions", "import", "c.db", "-o", "c.h5", status=2).stderr
    done = stripunpack("dump", "clusters", generated / "events.raw", "--conditions", "c.db", status=3)
    assert "goes through `conditions import`" in done.stderr
    (tmp_path / "cut.db").write_bytes((tmp_path / "c.db").read_bytes()[:5000])
    assert "SQLite cannot read it" in stripunpack("conditions", "show", "cut.db", status=3).stderr


@pytest.mark.parametrize("run", [1999, 2000, 3000])
def test_the_made_up_database_gives_its_clusters(stripunpack, shared, run, backend):
    folder = shared / "data/conditions-db"
    flags = ["--run", run, "--time", "2024-06-01T12:00:01Z", "-o", "c.h5"]
    stripunpack("conditions", "import", folder / "made-up.db", *flags)
    done = stripunpack("dump", "clusters", folder / "made-up.bin", "--conditions", "c.h5", "--backend", backend)
    assert done.stdout == gzip.decompress((folder / f"made-up-{run}.clusters.txt.gz").read_bytes()).decode()


def test_real_databases(stripunpack, shared, tmp_path):
    folder = shared / "data/conditions-db"
    (tmp_path / "old.db").write_bytes(gzip.decompress((folder / "old-cabling-2009.db.gz").read_bytes()))
    assert "the old POOL format" in stripunpack("conditions", "show", "old.db", status=3).stderr
    listing = stripunpack("conditions", "show", folder / "alignment-2015.db").stdout
    assert "tag testTag, class Alignments" in listing
    assert "has no strip conditions" in listing

    flags = ["--run", 290198, "--tag", "SiStripBadFiberRcd=SiStripBadStrip_pcl", "-o", "c.h5"]
    cabling = shared / "data/real/ttbar-pu70.cabling.txt.gz"
    report = stripunpack("conditions", "import", folder / "bad-strips-run290198.db", cabling, *flags).stdout
    assert ": 17136 bad strips\n" in report
    assert "ce4add5e96fbf27e32a121d01f726e2daff1d978: 769 modules\n" in report
    with h5py.File(tmp_path / "c.h5") as file:
        (row,) = np.flatnonzero((file["detid"][:] == 369120366) & (file["pair"][:] == 0))
        assert file["bad"][row, 187:192].tolist() == [0, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("flags", "tags", "sql", "runs"),
    [
        ([], TAGS, "", "runs 5 to 19"),
        (["--run", 25], TAGS, "", "runs 20 to 29"),
        (["--run", 25, "--quality", "hlt"], TAGS, "", "runs from 20 on"),
        ([], TAGS, "UPDATE TAG SET END_OF_VALIDITY = 12", "runs 5 to 12"),
        (["--lumi", 2], TAGS, BY_LUMI, "run 10"),
        (["--lumi", 16], TAGS, BY_LUMI, "runs 10 to 29"),
        (["--run", 12], TAGS, BY_LUMI, "runs 11 to 29"),
        (["--time", "2025-01-01T00:00Z"], TAGS | VOLTAGES, "", "run 10"),
    ],
)
def test_the_file_records_its_sources_and_runs(imported, stripunpack, flags, tags, sql, runs):
    report = imported(*flags, tags=tags, sql=sql)["report"]
    shown = stripunpack("conditions", "show", "c.h5").stdout
    assert shown.endswith(f"holds for    {runs}\nmade of\n" + report[: report.index("cabling   ")])


def test_a_later_import_keeps_the_record(imported, stripunpack, tmp_path):
    imported("--run", 25)
    (tmp_path / "c.h5").rename(tmp_path / "later.h5")
    imported()
    report = stripunpack("conditions", "import", "c.h5", "-o", "d.h5").stdout
    assert "\n    SiStripNoisesRcd      SiStripNoises, since run 5" in report
    assert report.endswith("runs 5 to 19\n")
    done = stripunpack("conditions", "import", "c.h5", "later.h5", "-o", "e.h5", status=2)
    assert "later.h5 is for runs 20 to 29, but what comes before it is for runs 5 to 19" in done.stderr
    assert "later.h5 is for runs 20 to 29, not for run 10" in imported("later.h5", status=2)
