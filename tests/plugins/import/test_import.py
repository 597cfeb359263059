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


@pytest.mark.parametrize("title", ["Ticks, 2024/06/01", "Exported 2024-06-01 12:30", "# detid strip flag, counted"])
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
        (["--bad", f"Defects\n{BIG} 1 1\nn/a 5 1\n"], 3, "line 3: the line begins with 'n'"),
        (["--bad", f"detid,flag,strip\n{BIG},1,5\n"], 3, "the columns must be"),
        (["--bad", f"detid,first,count\n{BIG},128,128\n"], 3, "a line for each bad strip"),
        (["--bad", f"# DetId apv bad\n{BIG} 1 1\n"], 3, "a line for each bad strip"),
        (["--g1", f"detid,apv,gain\n{BIG},0,1.05\n"], 3, "none is above 1.05"),
        ([short_form(52, 0, SMALL + 4, 0)[:-4] + "\n"], 3, "the detid 0x1a006 is cut short"),
        (["--g1", f"{SMALL} 2 640\n"], 3, "has the APVs 0, 1, 4 and 5"),
        ([short_form(50, 0, SMALL, 0)], 3, f"but pair 2 of detid {BIG} at 0.txt: line 1"),
        ([short_form(50, 9, SMALL, 0)], 3, "two channels are on pair 0"),
        ([short_form(50, 96, SMALL + 4, 0)], 3, "1.txt: line 1: channel 96 is outside"),
        ([long_form(*CABLING[0]).partition(" LldChan")[0]], 3, "lacks its DetId or its pairNumber"),
    ],
    ids=range(19),
)
def test_bad_input_is_named_and_nothing_is_written(run_import, tmp_path, parts, status, message):
    assert message in run_import(*parts, status=status)
    assert not list(tmp_path.glob("out*"))


def test_the_output_follows_the_rules_of_all_outputs(run_import, stripunpack, tmp_path):
    assert "none of the files has a cabling" in run_import("--noise", reader_log(noise), cabling=False, status=2)
    assert "out.h5: cannot write" in run_import("--noise", reader_log(noise), status=3, preexec_fn=small_disk(5000))
    assert not list(tmp_path.glob("out*"))
    assert "--force" in stripunpack("conditions", "import", "0.txt", "-o", "2.txt", status=2).stderr
    assert "also an input" in stripunpack("conditions", "import", "0.txt", "-o", "0.txt", "--force", status=2).stderr


@pytest.mark.usefixtures("root")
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
