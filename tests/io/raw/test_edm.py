"""EDM files of our own making: uproot writes branches whose entries have the bytes that CMSSW's have."""

import http.server
import re
import sys
import threading

import numpy as np
import pytest
from helpers.containers import UNKNOWN_LAYOUTS, auxiliary, auxiliary_of_2009, collection, frd, some_events

ak = pytest.importorskip("awkward")
uproot = pytest.importorskip("uproot")

EVENTS = [*some_events(9), (7, 9, 1 << 31, {0: b"odd"})]
RAW = "FEDRawDataCollection_rawDataCollector__LHC.obj"


@pytest.fixture
def edm(root_reader, tmp_path):
    def jagged(entries):
        return ak.unflatten(np.frombuffer(b"".join(entries), np.uint8), [len(entry) for entry in entries])

    def write(products, per_basket=3, compression="ZLIB", old=False, real=True, **makers):
        """`products` maps the names of branches to events."""
        make_feds = makers.get("collection", lambda feds: collection(feds, old))
        make_id = makers.get("auxiliary", lambda event: auxiliary(event, old, real))
        columns = {name: [make_feds(event[3]) for event in events] for name, events in products.items()}
        columns["EventAuxiliary"] = list(map(make_id, next(iter(products.values()))))
        with uproot.recreate(
            tmp_path / "edm.root", compression=compression and getattr(uproot, compression)(1)
        ) as file:
            tree = file.mktree("Events", dict.fromkeys(columns, "var * uint8"))
            for first in range(0, len(columns["EventAuxiliary"]), per_basket):
                tree.extend({name: jagged(entries[first : first + per_basket]) for name, entries in columns.items()})

    return write


@pytest.mark.parametrize(
    ("compression", "per_basket", "old"),
    [("LZMA", 1, False), ("ZLIB", 3, True), ("ZSTD", 4, False), ("LZ4", 5, False), (None, 99, False)],
)
def test_events_are_read_quietly(edm, expect, compression, per_basket, old):
    edm({RAW: EVENTS}, per_basket, compression, old)
    assert expect("edm.root", EVENTS, "--events", 99).startswith("10 events")


def test_events_are_skipped_within_baskets_and_simulation_stays_marked(edm, stripunpack, tmp_path):
    edm({RAW: EVENTS}, real=False)
    stripunpack("convert", "edm.root", "out.raw", "--skip", 4, "--events", 4)
    assert (tmp_path / "out.raw").read_bytes() == frd(EVENTS[4:8], flags=1)


def test_several_collections_are_listed_and_chosen_by_label(edm, expect, stripunpack):
    others = [(*event[:3], {60: b"other"}) for event in EVENTS]
    edm({RAW: EVENTS, "FEDRawDataCollection_rawDataRepacker_part_HLT.obj": others})
    log = stripunpack("dump", "digis", "edm.root", status=2).stderr
    assert "choose one with --label: rawDataCollector::LHC, rawDataRepacker:part:HLT" in log
    expect("edm.root", others, "--label", "rawDataRepacker")


def test_the_newer_product_is_named(edm, stripunpack):
    edm({"RawDataBuffer_rawDataCollector__LHC.obj": EVENTS})
    log = stripunpack("inspect", "edm.root", status=3).stderr
    assert "no FEDRawDataCollection in this file; it has a RawDataBuffer" in log


def test_the_ids_of_2009_are_read(edm, expect):
    edm({RAW: EVENTS}, old=True, auxiliary=auxiliary_of_2009)
    expect("edm.root", EVENTS)


@pytest.mark.parametrize("message", UNKNOWN_LAYOUTS)
def test_an_unknown_version_or_layout_is_refused_once(edm, refusal, message):
    edm({RAW: EVENTS}, **UNKNOWN_LAYOUTS[message])
    assert message in refusal("edm.root")


def test_a_split_collection_is_refused_as_a_layout(edm, refusal):
    edm({RAW + ".data_": EVENTS})
    assert f"it needs the unsplit branch {RAW}" in refusal("edm.root")


def baskets(path, name):
    """Where each basket of a branch is in the file."""
    with uproot.open(path) as file:
        branch = file["Events"][name]
        starts, sizes = branch.member("fBasketSeek").tolist(), branch.member("fBasketBytes").tolist()
        return [slice(starts[i], starts[i] + sizes[i]) for i in range(branch.num_baskets)]


@pytest.mark.parametrize("index", [0, 1])
def test_a_damaged_basket_loses_only_its_events(edm, expect, tmp_path, index):
    edm({RAW: EVENTS})
    basket = baskets(tmp_path / "edm.root", RAW)[index]
    data = bytearray((tmp_path / "edm.root").read_bytes())
    data[basket.stop - 20] ^= 0xFF
    log = expect(bytes(data), EVENTS[: 3 * index] + EVENTS[3 * index + 3 :], status=3)
    assert f"offset {basket.start}: a basket does not inflate" in log


def test_a_cut_file_delivers_its_whole_baskets(edm, expect, tmp_path):
    edm({RAW: EVENTS})
    path = tmp_path / "edm.root"
    data = path.read_bytes()
    # As ROOT lays a file out: the header, the baskets in the order of their events, and the tree only after them.
    pairs = zip(baskets(path, "EventAuxiliary")[:3], baskets(path, RAW)[:3], strict=True)
    cut = (data[:100] + b"".join(data[ids] + data[feds] for ids, feds in pairs))[:-1]
    assert f"offset {len(cut)}: the file is cut short" in expect(cut, EVENTS[:6], status=3)


def test_an_event_past_the_limit_is_refused(edm, expect):
    edm({RAW: [EVENTS[0], (1, 1, 1, {50: bytes(2 << 20)})]}, per_basket=1)
    assert "past the limit of 1 MiB" in expect("edm.root", EVENTS[:1], "--max-event-mib", 1, status=3)


def test_a_url_is_passed_to_root(edm, expect, tmp_path, monkeypatch):
    edm({RAW: EVENTS})
    data = (tmp_path / "edm.root").read_bytes()

    class Ranges(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()

        def do_GET(self):
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            part = data[first : last + 1]
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {first}-{first + len(part) - 1}/{len(data)}")
            self.send_header("Content-Length", str(len(part)))
            self.end_headers()
            self.wfile.write(part)

    for name in ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]:
        monkeypatch.delenv(name, raising=False)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Ranges) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        expect(f"http://127.0.0.1:{server.server_port}/edm.root", EVENTS)
        server.shutdown()


def test_a_colon_or_a_star_may_be_in_the_name(edm, expect, tmp_path):
    edm({RAW: EVENTS})
    expect((tmp_path / "edm.root").rename(tmp_path / "a.root:b* é.root"), EVENTS)


def test_a_file_without_the_tree_or_with_a_damaged_one_is_named(edm, stripunpack, tmp_path):
    with uproot.recreate(tmp_path / "other.root") as file:
        file.mktree("Runs", {"run": "int32"})
    assert "other.root: this ROOT file has no tree Events" in stripunpack("inspect", "other.root", status=3).stderr
    edm({RAW: EVENTS})
    with uproot.open(tmp_path / "edm.root") as file:
        key = file.key("Events")
    with (tmp_path / "edm.root").open("r+b") as file:
        file.seek(key.fSeekKey + key.fKeylen)
        file.write(b"\xff" * 200)
    assert "error: edm.root: " in stripunpack("inspect", "edm.root", status=3).stderr


@pytest.mark.usefixtures("without_root")
@pytest.mark.parametrize("arguments", ["dump digis a.root", "conditions import a.root -o c.h5"])
@pytest.mark.parametrize(
    ("python", "message"),
    [
        ("/nowhere", "cannot start /nowhere"),
        ("false", "false, which runs uproot"),
        (sys.executable, "stripunpack[root]"),
    ],
)
def test_without_root_and_uproot_the_message_says_how_to_get_them(
    stripunpack, tmp_path, monkeypatch, arguments, python, message
):
    (tmp_path / "a.root").write_bytes(b"root" + bytes(100))
    (tmp_path / "uproot.py").write_text("raise ImportError(name='uproot')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("STRIPUNPACK_PYTHON", python)
    log = stripunpack(*arguments.split(), status=3).stderr
    assert message in log
    assert "scripts/setup --with-root" in log


@pytest.mark.usefixtures("without_root")
def test_without_root_no_tree_is_written(stripunpack, tmp_path):
    (tmp_path / "job.yaml").write_text(
        "{source: {type: generate}, modules: [{type: unpack}, {type: root, file: b.root}]}"
    )
    assert "scripts/setup --with-root" in stripunpack("run", "job.yaml", status=3).stderr
