"""`conditions import`, on dumps that are written here as CMSSW's print statements would."""

import gzip

import h5py
import numpy as np
import pytest
from helpers.limits import small_disk

BIG, SMALL = 369121342, 436232326  # TIB layer 1 has six APVs, TOB layer 1 four
CABLING = [(50, 0, BIG, 2), (50, 1, BIG, 1), (50, 2, BIG, 0), (51, 94, SMALL, 0), (51, 95, SMALL, 1)]
STRIPS = [(detid, strip) for detid, count in [(BIG, 768), (SMALL, 512)] for strip in range(count)]
APVS = [(detid, strip // 128) for detid, strip in STRIPS[::128]]


def tenths(detid, strip):
    return (detid + 7 * strip) % 512


def pedestal(detid, strip):
    return (detid + 3 * strip) % 1024


def g1(detid, apv):
    return np.float32(0.9 + apv / 50 + detid % 5 / 100)


def g2(detid, apv):
    return np.float32(1.1 - apv / 25)


def by_row(value, width=256):
    return [[value(detid, pair * width + i) for i in range(width)] for _, _, detid, pair in CABLING]


NOISE = by_row(lambda *strip: np.float32(0.1) * np.float32(tenths(*strip)))


def long_form(fed, channel, detid, pair):
    return (
        f" FedCrate/FedSlot/FedId/FeUnit/FeChan/FedCh : 1/2/{fed}/8/12/{channel}\n"
        " FecCrate/FecSlot/FecRing/CcuAddr/CcuChan   : 1/13/6/125/30\n"
        f" DcuId/DetId                                : 0x0031fbab/0x{detid:08x}\n"
        " LldChan/APV0/APV1                          : 3/36/37\n"
        f" pairNumber/nPairs/nStrips                  : {pair}/3/768\n"
        " DCU/MUX/PLL/LLD found                      : true/true/true/true\n"
    )


def short_form(fed, channel, detid, pair):
    return (
        f" FED:cr/sl/id/fe/ch/chan=1/2/{fed}/8/12/{channel}, FEC:cr/sl/ring/ccu/mod=1/13/6/125/30, apvs=36/37,"
        f" pair={pair + 1} (from 3), dcu/detid=0x0031fbab/0x{detid:08x}\n"
    )


def fed_key(fed, channel, detid, pair):
    unit, place = divmod(95 - channel, 12)
    address = 32 + (2 if detid == BIG else 4) * pair
    return (
        f" FedKey {fed << 10 | unit + 1 << 6 | place + 1 << 2} DetId {detid} APV {address} {address + 1} /FecCrate4\n"
    )


def lines(form, rows=CABLING):
    return "".join(form(*row) for row in rows)


def reader_log(value, analyzer=None):
    start, end = (f"%MSG-i {analyzer}:  {analyzer}:reader 01-Jan-2025 Run: 1\n", "%MSG\n") if analyzer else ("", "")
    return "".join(f"{start}detid {d} \t strip {s} \t{value(d, s):g} \t\n{end}" for d, s in STRIPS)


def printer_log(value, heading):
    rows = (
        f"{heading}\n{d:>10} {s:>5} {value(d, s):g}\n" if s == 0 else f"{s:>16} {value(d, s):g}\n" for d, s in STRIPS
    )
    return "Summary\n1 2 3\nPrintDebug\n" + "".join(rows) + "%MSG\n 1 DummyCondObjContent -i 1 1\n"


def noise(*strip):
    return tenths(*strip) / 10


@pytest.fixture
def run_import(stripunpack, tmp_path):
    """Imports texts, each with the flag that precedes it. Gives the report and the tables, or else the messages."""

    def run(*parts, cabling=True, status=0, **options):
        arguments = []
        for i, part in enumerate([lines(short_form)] * cabling + list(parts)):
            if isinstance(part, str) and "\n" in part:
                (tmp_path / f"{i}.txt").write_text(part)
                part = f"{i}.txt"
            arguments.append(part)
        done = stripunpack("conditions", "import", *arguments, "-o", "out.h5", "--force", status=status, **options)
        if status != 0:
            return done.stderr
        with h5py.File(tmp_path / "out.h5") as file:
            return {name: dataset[:].tolist() for name, dataset in file.items()} | {"report": done.stdout}

    return run


def cabling_of(tables):
    return list(zip(tables["fed"], tables["channel"], tables["detid"], tables["pair"], strict=True))


def bad_strips(tables):
    rows = zip(CABLING, tables["bad"], strict=True)
    return {(detid, 256 * pair + i) for (_, _, detid, pair), flags in rows for i, flag in enumerate(flags) if flag}


UNCONNECTED = [(52, 0, 0, 0), (52, 1, 0xFFFFFFFF, 0), (65535, 2, BIG, 0), (52, 3, BIG, 65535)]


@pytest.mark.parametrize(
    "text",
    [
        "%MSG-i SiStripFedCablingReader\n" + lines(long_form, CABLING + UNCONNECTED) + "%MSG\n",
        lines(short_form, UNCONNECTED + CABLING[::-1]),
        (lines(long_form) + f"Printing DetId {BIG}\n" + lines(short_form)).upper().replace("\n", "\r\n"),
        "\n" + lines(fed_key).replace(" DetId ", "\N{NO-BREAK SPACE}DetId "),
        "Cabling of 2012\ndetid;pair;fed;channel\n" + lines(lambda f, c, d, p: f"{d};{p};{f};{c}\n"),
    ],
    ids=["long", "short", "both", "fedkeys", "table"],
)
def test_every_form_of_cabling(run_import, text):
    tables = run_import(text, cabling=False)
    assert cabling_of(tables) == CABLING
    assert "noise        missing: these conditions serve for digis only" in tables["report"]


@pytest.mark.parametrize(
    "parts",
    [
        ["--noise", reader_log(noise), "--pedestals", reader_log(pedestal)],
        [reader_log(noise, "SiStripNoisesReader") + reader_log(pedestal, "SiStripPedestalsReader")],
        [printer_log(noise, "detid strip noise"), printer_log(pedestal, "detid\tstrip\tpedestal")],
        [
            "--noise",
            reader_log(noise),
            "--pedestals",
            "".join(
                f"{f} {c} {','.join(map(str, row))}\n"
                for (f, c, *_), row in zip(CABLING, by_row(pedestal), strict=True)
            ),
        ],
    ],
    ids=["flags", "logger", "printers", "table"],
)
def test_every_form_of_noise_and_pedestals(run_import, parts):
    tables = run_import(*parts)
    assert (tables["noise"], tables["pedestal"]) == (NOISE, by_row(pedestal))
    assert "noise        all 1280 strips\npedestals    all 5 channels\nG1           missing" in tables["report"]


def test_every_form_of_gain(run_import):
    def gain_file(value):
        return "".join(f"{d} {' '.join(f'{value(d, a):.6f}' for a in range(n))}\n" for d, n in [(BIG, 6), (SMALL, 4)])

    product = by_row(lambda *apv: g1(*apv) * g2(*apv), 2)
    assert run_import("--g2", gain_file(g2), "--g1", gain_file(g1))["gain"] == product
    printed = "".join(f"detid {d} \t apv {a} \t{g1(d, a):g} \t\n" for d, a in APVS)
    assert run_import(printed)["gain"] == by_row(g1, 2)
    assert "G1 × G2 already" in run_import(printed, "--g2", gain_file(g2), status=2)  # noqa: RUF001
    ticks = "".join(f"{d} {a + 2 * (d == SMALL and a > 1)} {600 + 10 * a}\n" for d, a in APVS)
    assert run_import("--g1", ticks)["gain"] == by_row(lambda _, apv: np.float32(600 + 10 * apv) / 640, 2)


def table(heading, rows, separator):
    """With the columns in reverse order, and further ones on both sides."""
    note = "checked" if separator == " " else "checked by eye"
    rows = [["note", *heading[::-1], "run"], *([note, *row[::-1], 381594] for row in rows)]
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
def test_tables_are_read_by_their_headings(run_import, separator):
    def text(value):
        return f"{value:.9e}".replace(".", "," if separator == ";" else ".")

    def by_channel(value, prefix):
        rows = [[f, c, *map(text, row)] for (f, c, *_), row in zip(CABLING, by_row(value), strict=True)]
        return table(["FED", "Channel", *(f"{prefix}{strip}" for strip in range(256))], rows, separator)

    def by_index(heading, value, keys):
        return table(heading, [[*key, text(value(*key))] for key in keys], separator)

    gains = [[d, *(text(g2(d, apv)) for apv in range(6))] for d in (BIG, SMALL)]
    for parts in [
        [
            *("--noise", by_channel(noise, "n"), "--pedestals", by_channel(pedestal, "")),
            *("--g2", table(["detid", *(f"g{apv}" for apv in range(6))], gains, separator)),
            *("--bad", table(["detid", "strip"], [[BIG, 301], [SMALL, 301]], separator)),
        ],
        [
            *("--noise", by_index(["det_id", "strip", "noise(ADC)"], noise, STRIPS)),
            by_index(["detid", "strip", "pedestal"], pedestal, STRIPS),
            *("--g2", by_index(["DetId", "APVId", "Gain"], g2, APVS)),
            *("--bad", table(["detId", "istrip", "isBad"], [[*key, key[1] == 300] for key in STRIPS], separator)),
        ],
    ]:
        tables = run_import(*parts, "--g1", by_index(["detid", "apv", "g1"], g1, APVS))
        assert (tables["noise"], tables["pedestal"]) == (NOISE, by_row(pedestal))
        assert tables["gain"] == by_row(lambda *apv: g1(*apv) * g2(*apv), 2)
        assert bad_strips(tables) == {(BIG, 300), (SMALL, 300)}


def test_noise_takes_the_table_that_pedestals_takes(run_import):
    rows = zip(CABLING, by_row(noise), strict=True)
    text = "".join(f"{f} {c} {','.join(map(str, row))}\n" for (f, c, *_), row in rows)
    assert run_import("--noise", text)["noise"] == NOISE
    assert "is not a whole number" in run_import("--pedestals", text, status=3)


def test_a_table_of_strips_as_pandas_writes_it(run_import):
    rows = "".join(f"{i}\t{d}.0\t{s}.0\t{noise(d, s)}\n" for i, (d, s) in enumerate(STRIPS))
    assert run_import("\tdetid\tstrip\tnoise\n" + rows)["noise"] == NOISE


def test_conditions_that_cannot_be_meant_can_be_mended(run_import, tmp_path):
    run_import("--noise", reader_log(noise))
    with h5py.File((tmp_path / "out.h5").rename(tmp_path / "old.h5"), "a") as file:
        file["noise"][:] = 0
    assert "the noise is 0" in run_import("old.h5", status=3)
    assert run_import("old.h5", "--noise", reader_log(noise))["noise"] == NOISE


@pytest.mark.parametrize("title", ["Ticks, 2024/06/01", "Exported 2024-06-01 12:30", "# detid and more, as counted"])
def test_a_title_above_bare_numbers_is_passed_over(run_import, title):
    tables = run_import("--g1", f"{title}\n{BIG} 0 320\n", "--bad", f"{title}\n{BIG} 1 0\n")
    assert (tables["gain"][2], bad_strips(tables)) == ([0.5, 1], {(BIG, 0)})


def test_bad_strips_add_up(run_import):
    tables = run_import(
        f"detid {BIG} \t firstBadStrip 254\t NconsecutiveBadStrips 3\t flag 0\t packed integer 3f803000\n",
        f"DetId={SMALL} Strip=510:2 flag=1\n",
        "--bad",
        f"{BIG}\t768\t64\n{SMALL}\t1\t2\n",
    )
    assert bad_strips(tables) == {
        (BIG, 254),
        (BIG, 255),
        (BIG, 256),
        (BIG, 767),
        (SMALL, 0),
        (SMALL, 510),
        (SMALL, 511),
    }


def test_a_quality_report_gives_the_block_of_the_run(run_import):
    report = (
        f"New IOV starting from run 5\nTracker:\t\t0\t2\t4\t512\n\t\t {BIG} \t 1 \t 1 1 1 \t 1 1 1 1 1 1 \n"
        f"New IOV starting from run 9\nTOB Layer 1 :\n\t\t {SMALL} \t 0 \t 0 x 0 \t 0 0 x x 1 0\n"
    )
    assert run_import(report, "--run", 8)["bad_modules"] == [BIG]
    later = run_import(report, "--run", 9)
    assert "bad_modules" not in later
    assert bad_strips(later) == {(SMALL, strip) for strip in range(256, 384)}
    assert "choose one with --run" in run_import(report, status=2)
    assert "begins after run 4" in run_import(report, "--run", 4, status=2)


def test_what_is_missing_is_reported_and_strips_without_noise_are_bad(run_import):
    tables = run_import("--noise", reader_log(noise).replace(str(SMALL), str(SMALL + 4)))
    assert bad_strips(tables) == set(STRIPS[768:])
    assert f"768 of 1280 strips; missing in 1 modules, such as {SMALL}" in tables["report"]
    assert "left out     1 modules" in tables["report"]


def test_a_conditions_file_can_be_added_to(run_import, tmp_path):
    run_import("--noise", reader_log(noise), "--g1", f"{BIG} 0 320\n")
    (tmp_path / "out.h5").rename(tmp_path / "old.h5")
    tables = run_import("old.h5", "--bad", f"{BIG} 1 0\n", cabling=False)
    assert (tables["noise"], tables["gain"][2], bad_strips(tables)) == (NOISE, [0.5, 1], {(BIG, 0)})


@pytest.mark.parametrize(
    ("parts", "status", "message"),
    [
        ([reader_log(noise)], 2, "give it with --noise or --pedestals"),
        ([f"{BIG} 1 64\n"], 2, "give it with --g1, --g2 or --bad"),
        (["--noise", f"detid {BIG} strip 0 3,5\n"], 3, "2.txt: line 1: '5' follows the value"),
        (["--noise", f"detid {BIG} strip 0 300\n"], 3, "the noise 300 is outside"),
        (["--noise", f"\ndetid {BIG} strip 768 3\n"], 3, "line 2: the strip 768 is outside 0..767"),
        (["--noise", f"detid {BIG} strip 1\n"], 3, "the value is missing"),
        (["--noise", "no numbers\n"], 3, "no cabling and no calibration has been found"),
        (["--bad", f"{BIG} 0 1\n"], 3, "counts them from 1"),
        (["--bad", f"Defects\n{BIG} 1 1\nn/a 5 1\n"], 3, "line 3: the detid 'n/a' is not a number"),
        (["--bad", f"n/a 5 1\n{BIG} 1 1\n"], 3, "'n/a 5 1', is neither a title nor a row"),
        (["--bad", f"detid,flag,place\n{BIG},1,5\n"], 3, "the heading has no column 'strip'"),
        (["--g1", f"{BIG} 640 650 660 670 680 690\n"], 3, "the median G1 is 670"),
        (["--g1", f"{BIG} 0 640 50 7\n"], 3, "needs 6 gains"),
        (["--g1", f"detid,apv,height\n{BIG},0,640,5\n"], 3, "decimals need a point"),
        (["--g2", f"{BIG} 0 640\n"], 3, "the median G2 is 640"),
        (["--g2", f"detid,apv,g1\n{BIG},0,1\n"], 3, "the heading has no column 'gain'"),
        (["--g2", f"{SMALL};1;1;0,95;1,02\n"], 3, "needs 4 gains"),
        (["--pedestals", reader_log(noise)], 3, "as noise has"),
        (["--noise", f"detid strip pedestal\n{BIG} 0 30\n"], 3, "stands for noise values, but it has 1 pedestals"),
        (["--noise", f"50 0 {'200,' * 256}\n"], 3, "line 1: the noise 200 is outside"),
        (["--bad", f"detid,first,count\n{BIG},128,128\n"], 3, "a line for each bad strip"),
        (["--bad", f"# DetId apv bad\n{BIG} 1 1\n"], 3, "a line for each bad strip"),
        (["--g1", f"{BIG},0,1.05\n"], 3, "the median G1 is 0.0016"),
        ([short_form(52, 0, SMALL + 4, 0)[:-4] + "\n"], 3, "the detid 0x1a006 is cut short"),
        (["--g1", f"{SMALL} 2 640\n"], 3, "has the APVs 0, 1, 4 and 5"),
        ([short_form(50, 0, SMALL, 0)], 3, f"but pair 2 of detid {BIG} at 0.txt: line 1"),
        ([short_form(50, 9, SMALL, 0)], 3, "two channels are on pair 0"),
        ([short_form(50, 96, SMALL + 4, 0)], 3, "1.txt: line 1: channel 96 is outside"),
        ([long_form(*CABLING[0]).partition(" LldChan")[0]], 3, "lacks its DetId or its pairNumber"),
    ],
    ids=range(29),
)
def test_bad_input_is_named_and_nothing_is_written(run_import, tmp_path, parts, status, message):
    assert message in run_import(*parts, status=status)
    assert not list(tmp_path.glob("out*"))


def test_the_output_follows_the_rules_of_all_outputs(run_import, stripunpack, tmp_path):
    assert "none of the files has a cabling" in run_import("--noise", reader_log(noise), cabling=False, status=2)
    assert "out.h5: cannot write" in run_import("--noise", reader_log(noise), status=3, preexec_fn=small_disk(5000))
    assert not list(tmp_path.glob("out*"))
    (tmp_path / "cabling").write_text((tmp_path / "0.txt").read_text())
    assert "--force" in stripunpack("conditions", "import", "0.txt", "-o", "cabling", status=2).stderr
    assert (
        "also an input" in stripunpack("conditions", "import", "cabling", "-o", "cabling", "--force", status=2).stderr
    )


@pytest.mark.usefixtures("root_reader")
def test_the_tree_of_the_database(run_import, tmp_path):
    import uproot

    def column(value, kind):
        return np.array([value(*strip) for strip in STRIPS], kind)

    columns = {
        "detId": column(lambda detid, _: detid, "u4"),
        "istrip": column(lambda _, strip: strip, "u4"),
        "noise": column(noise, "f4"),
        "pedestal": column(pedestal, "f4"),
        "g1": column(lambda detid, strip: g1(detid, strip // 128), "f4"),
        "g2": column(lambda detid, strip: g2(detid, strip // 128), "f4"),
        "isBad": column(lambda _, strip: strip == 300, "?"),
    }
    with uproot.recreate(tmp_path / "db.root") as file:
        file.mktree("treeDump/StripDBTree", {name: values.dtype for name, values in columns.items()}).extend(columns)
    tables = run_import("db.root")
    assert (tables["noise"], tables["pedestal"]) == (NOISE, by_row(pedestal))
    assert tables["gain"] == by_row(lambda *apv: g1(*apv) * g2(*apv), 2)
    assert bad_strips(tables) == {(BIG, 300), (SMALL, 300)}
    assert "missing" not in tables["report"]


@pytest.mark.usefixtures("root_reader")
def test_the_gain_tree(run_import, tmp_path):
    import uproot

    apvs = [*APVS, (302055684, 15)]  # the last is a chip of the pixel detector
    columns = {
        "DetId": np.array([detid for detid, _ in apvs], "u4"),
        "APVId": np.array([apv for _, apv in apvs], "u1"),
        "SubDet": np.array([detid >> 25 & 7 for detid, _ in apvs], "u1"),
        "Gain": np.array([g2(*apv) for apv in apvs], "f8"),
        "PrevGainTick": np.array([g1(*apv) for apv in apvs], "f8"),
    }
    with uproot.recreate(tmp_path / "gains.root") as file:
        file.mktree("SiStripCalib/APVGain", {name: values.dtype for name, values in columns.items()}).extend(columns)
    assert run_import("gains.root")["gain"] == by_row(lambda *apv: g1(*apv) * g2(*apv), 2)
    assert run_import("gains.root", "--g2", f"{BIG} 0 1\n")["gain"][2][0] == g1(BIG, 0)


def test_the_shared_tick_marks_with_further_columns(run_import, shared):
    folder = shared / "data/faults"
    gains = run_import(folder / "ticks.cabling.txt", "--g1", folder / "ticks-extra-columns.csv", cabling=False)["gain"]
    assert (np.min(gains), np.max(gains)) == pytest.approx((0.86, 1.29), abs=0.005)


@pytest.mark.usefixtures("root_reader")
def test_the_shared_gain_tree(run_import, shared):
    folder = shared / "data/faults"
    tables = run_import(folder / "gains.cabling.txt", folder / "gains.root", cabling=False)
    assert tables["gain"] == [[np.float32(1.1) * np.float32(0.9)] * 2]


@pytest.mark.parametrize(("name", "channels"), [("fedkeys.txt.gz", 35523), ("readoutMap.root", 35319)])
def test_the_real_cablings(run_import, shared, request, name, channels):
    if name.endswith(".root"):
        request.getfixturevalue("root")
    folder = shared / "data/conditions"
    table = gzip.decompress((folder / "cabling_table.txt.gz").read_bytes()).decode().splitlines()[1:]
    found = cabling_of(run_import(folder / name, cabling=False))
    assert len(set(found)) == channels
    assert set(found) <= {tuple(map(int, line.split()[:4])) for line in table}


def test_the_real_tick_marks_defects_and_report(run_import, shared):
    folder = shared / "data/conditions"
    report = run_import(
        *(folder / "fedkeys.txt.gz", folder / "VenturiList_v2.txt.gz", "--run", 1),
        *("--g1", folder / "tickheight.txt.gz", "--bad", folder / "DefectsFromConstructionDB.dat.gz"),
        cabling=False,
    )["report"]
    for part in ["tickheight.txt.gz: 70998 G1 values", "DB.dat.gz: 11064 bad strips", "v2.txt.gz: 512 bad strips"]:
        assert part in report
