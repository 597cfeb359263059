"""`compare`, on clusters in which known ones are lost, gained and changed."""

import gzip
import json
import random
import shutil

import h5py
import pytest
from helpers.containers import frd, read_toy
from helpers.paths import ROOT

TIB, TOB = 369121342, 436232326  # both in layer 1


@pytest.fixture
def compare(stripunpack):
    return lambda a, b, status=1, **options: json.loads(
        stripunpack("compare", a, b, "--json", status=status, **options).stdout
    )


@pytest.fixture
def write(stripunpack, generated):
    def run(name, *flags, events=generated / "events.raw"):
        kind = "root" if name.endswith(".root") else "hdf5"
        flags += ("--conditions", generated / "conditions.h5", "--set", f"out.file={name}", "--set", f"out.type={kind}")
        stripunpack("run", ROOT / "config/clusters-to-file.yaml", events, *flags)
        return name

    return run


@pytest.fixture
def dumped(stripunpack, generated):
    return stripunpack("dump", "clusters", generated / "events.raw", "--conditions", generated / "conditions.h5").stdout


def totals(found):
    return found["lost"], found["gained"], found["changed"]


def test_clusters_pair_by_module_and_overlap(stripunpack, compare, tmp_path):
    (tmp_path / "a").write_text(f"0 {TIB} 5 9,9\n0 {TIB} 20 9,9,9\n0 {TIB} 40 9\n0 {TOB} 7 9,9\n2 {TOB} 1 9\n")
    (tmp_path / "b").write_text(f"0 {TOB} 9 9\n0 {TIB} 20 9\n0 {TIB} 22 9\n0 {TIB} 40 9 9 42220000\n1 {TOB} 1 9\n")
    found = compare("a", "b")
    assert totals(found) == (3, 3, 1)
    assert {name: totals(row) for name, row in found["layers"].items()} == {
        "TIB layer 1": (1, 1, 1),
        "TOB layer 1": (2, 2, 0),
    }
    lines = stripunpack("compare", "a", "b", "--show", 1, status=1).stdout.splitlines()
    assert lines[:2] == [f"lost in event 0, detid {TIB}: A has first_strip 5 amplitudes 9,9, B has none", ""]
    assert "all 5 5 3 3 1" in [" ".join(line.split()) for line in lines]


@pytest.mark.parametrize("name", ["a.h5", "a.root"])
def test_planted_differences_are_found_exactly(request, compare, write, dumped, tmp_path, name):
    if name.endswith(".root"):
        request.getfixturevalue("root")
    assert compare(write(name), "-", status=0, input=dumped)["clusters_a"] == dumped.count("\n")
    rows = [line.split() for line in dumped.splitlines()]
    chosen = random.Random(1).sample(rows, 12)
    for row in chosen[:3]:
        rows.remove(row)
    for row in chosen[3:7]:
        rows.insert(rows.index(row), [*row[:2], "1000", "50"])
    for row in chosen[7:]:
        row[3] += ",1"
    (tmp_path / "b.gz").write_bytes(gzip.compress("".join(" ".join(row) + "\r\n" for row in rows).encode()))
    assert totals(compare(name, "b.gz")) == (3, 4, 5)
    assert totals(compare("b.gz", name)) == (4, 3, 5)


def test_events_of_result_files_match_by_id(stripunpack, compare, write, dumped, tmp_path):
    write("all.h5")
    write("first.h5", "--events", 1)
    write("rest.h5", "--skip", 1)
    stripunpack("merge", "rest.h5", "first.h5", "turned.h5")
    assert compare("all.h5", "turned.h5", status=0)["events"] == 3
    in_first = sum(line.startswith("0 ") for line in dumped.splitlines())
    found = compare("turned.h5", "rest.h5")
    assert (totals(found), found["events_only_in_a"]) == ((in_first, 0, 0), 1)
    shutil.copy(tmp_path / "all.h5", tmp_path / "other.h5")
    with h5py.File(tmp_path / "other.h5", "r+") as file:
        file["events/run"][0] += 1
    found = compare("all.h5", "other.h5")
    assert (totals(found), found["events_only_in_a"], found["events_only_in_b"]) == ((in_first, in_first, 0), 1, 1)


@pytest.mark.parametrize("kind", ["h5", "root"])
def test_shuffled_events_find_their_partners(request, stripunpack, compare, write, tmp_path, kind):
    if kind == "root":
        request.getfixturevalue("root")
    stripunpack("generate", "toy.bin", "--events", 40, "--feds", 1)
    events = [(7, 1, 1 + number, feds) for number, feds in enumerate(read_toy((tmp_path / "toy.bin").read_bytes()))]
    (tmp_path / "a.raw").write_bytes(frd(events[:-1], 3))
    (tmp_path / "b.raw").write_bytes(frd(events[30:] + random.Random(1).sample(events[2:30], 28), 3))
    found = compare(write(f"a.{kind}", events="a.raw"), write(f"b.{kind}", events="b.raw"))
    assert (found["events"], found["events_only_in_a"], found["events_only_in_b"], found["changed"]) == (40, 2, 1, 0)
    write("ab.h5", "--select", "7:1:3-39", events="a.raw")
    assert compare("ab.h5", f"b.{kind}")["lost"] == 0
    assert found["examples"][0].startswith("lost in event 7:1:1, detid")


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("0 50 1 5 20\n", 3, "line 1: this is neither a result file nor the text of `dump clusters`"),
        (f"1 {TIB} 5 9\n0 {TIB} 5 9\n", 3, "line 2: event 0 follows event 1"),
        (f"0 {TIB} 5 9,256\n", 3, "the amplitude '256' is not a number from 0 to 255"),
        ("", 2, "no event to compare"),
    ],
)
def test_other_text_is_refused(stripunpack, tmp_path, text, status, message):
    (tmp_path / "a").write_text(text)
    assert message in stripunpack("compare", "a", "a", status=status).stderr


def test_validate_finds_the_same_pairs(stripunpack, compare, generated, tmp_path):
    (tmp_path / "p.yaml").write_text("""
        modules:
          - {name: loose, type: cluster}
          - {name: tight, type: cluster, seed_threshold: 12, channel_threshold: 4}
          - {type: validate, input: tight, against: loose, show: 1000000}
          - {name: a, type: hdf5, file: a.h5, products: [loose]}
          - {name: b, type: hdf5, file: b.h5, products: [tight]}
        source: {type: replay}
    """)
    inputs = generated / "events.raw", "--conditions", generated / "conditions.h5"
    lines = stripunpack("run", "p.yaml", *inputs, status=1).stdout.splitlines()
    lost, gained, changed = totals(compare("a.h5", "b.h5"))
    assert lost > 0
    assert changed > 0
    assert sum("got none" in line for line in lines) == lost
    assert sum("expected none" in line for line in lines) == gained
    assert len(lines) == lost + gained + changed
