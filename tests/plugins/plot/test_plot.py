"""The page of `plot`, in headless Chromium, against the dumps."""

import re
import shutil
from collections import Counter

import h5py
import numpy as np
import pytest
from helpers.monitoring import read_toy, write_toy
from helpers.pages import column, texts


@pytest.fixture
def job(stripunpack, generated):
    def make(*flags):
        stripunpack("generate", "a.raw", "--events", 25, "--feds", 1, "--occupancy", 0.05, *flags)
        return ["a.raw", "--conditions", generated / "conditions.h5"]

    return make


@pytest.fixture(scope="module")
def module(generated):
    """One with bad strips on the first FED: its detid, and its calibrations by strip."""
    with h5py.File(generated / "conditions.h5") as file:
        tables = {name: file[name][:80] for name in file}
    detid = tables["detid"][np.flatnonzero(tables["bad"].any(axis=1))[0]]
    rows = sorted(np.flatnonzero(tables["detid"] == detid), key=lambda row: tables["pair"][row])
    return {name: values[rows].ravel() for name, values in tables.items()} | {"detid": detid}


def facts_at(page, strip, strips):
    picture = page.locator("svg.bins").first
    width = picture.bounding_box()["width"]
    picture.hover(position={"x": (62 + (strip + 0.5) / strips * 1124) * width / 1200, "y": 100})
    assert re.match(rf"Strip {strip}\b", page.inner_text("#tooltip"))
    return dict(zip(texts(page, "#tooltip dt"), texts(page, "#tooltip dd"), strict=True))


def drawn(page):
    return Counter(page.eval_on_selector_all("[data-name]", "all => all.map((one) => one.dataset.name)"))


@pytest.mark.parametrize("mode", ["zs8", "virgin_raw"])
def test_the_page_shows_what_the_dumps_have(show, stripunpack, tmp_path, job, module, backend, mode):
    chosen = [*job("--mode", mode), "--detid", module["detid"], "--seed-threshold", 4]
    stripunpack("plot", *chosen, "--select", "1:1:3-4", "--backend", backend, "-o", "module.html")
    page = show(tmp_path / "module.html")
    assert [text.split()[0] for text in texts(page, "#controls label:first-child option")] == ["1:1:3", "1:1:4"]
    page.click("text=Next")

    def dump(kind):
        return [line.split() for line in stripunpack("dump", kind, *chosen, "--select", "1:1:4").stdout.splitlines()]

    clusters = dump("clusters")
    assert (
        [re.match(r"\d+", text)[0] for text in column(page, "cluster-table", "Strips")]
        == [line[2] for line in clusters]
        != []
    )
    assert column(page, "cluster-table", "Amplitudes, after the gain") == [
        line[3].replace(",", ", ") for line in clusters
    ]
    names = drawn(page)
    assert names["cluster"] == len(clusters)
    assert names["bad strip"] == 2 * np.count_nonzero(np.diff(module["bad"], prepend=0) == 1)
    assert {"digi", "pedestal", "channel threshold, 2", "seed threshold, 4"} <= {
        name.split(" \u00d7")[0] for name in names
    }

    strip = int(clusters[0][2])
    values = {int(line[2]): int(line[3]) for line in dump("module-digis")}
    facts = facts_at(page, strip, len(module["noise"]))
    assert int(facts["Pedestal"]) == module["pedestal"][strip]
    assert float(facts["Noise"]) == pytest.approx(module["noise"][strip])
    if mode == "zs8":
        [medians] = [line[3:] for line in dump("medians") if int(line[2]) == module["channel"][strip // 256]]
        assert (facts["Common mode"], int(facts["Digi"])) == (medians[strip // 128 % 2], values[strip])
    else:
        apv = range(strip // 128 * 128, strip // 128 * 128 + 128)
        median = np.median([values[one] - int(module["pedestal"][one]) for one in apv])
        assert (float(facts["Common mode"]), int(facts["ADC value as sent"])) == (median, values[strip])
        assert {"ADC value", "pedestal and common mode"} <= set(names)

    page.click("#cluster-table a >> nth=0")
    assert drawn(page)["cluster"] < len(clusters)


def test_a_cabling_alone_and_a_dropped_fed_are_explained(show, stripunpack, tmp_path):
    stripunpack("generate", "a.bin", "--events", 25, "--feds", 1, "--mode", "virgin_raw")
    events = read_toy(tmp_path / "a.bin")
    events[1][50][-6] ^= 1
    write_toy(tmp_path / "a.bin", events)
    name = "<img src=x onerror=console.log(1)>"
    (tmp_path / name).write_text("50 3 7 1\n")
    stripunpack("plot", "a.bin", "--conditions", name, "--detid", 7)
    page = show(tmp_path / "plot.html")
    assert page.inner_text("#scope").startswith(f"No known place. 20 events. Conditions: {name}.")
    assert "only a cabling" in page.inner_text(".notice")
    assert {"ADC value", "not cabled"} <= set(drawn(page))
    page.click("text=Next")
    assert (column(page, "channel-table", "Status"), drawn(page)["no data: dropped"]) == (["bad_crc"], 1)


def test_wrong_usage_is_refused(stripunpack, tmp_path, job, module):
    events, *conditions = job()
    shutil.copy(tmp_path / events, tmp_path / "b.raw")
    detid = ["--detid", module["detid"]]
    for arguments, message in [
        (conditions, "use --detid"),
        (detid, "needs a cabling"),
        ([*conditions, "--detid", 5], "detid 5 is not in the cabling"),
        ([*conditions, *detid, "--select", "9:*:*"], "no event to draw"),
        (["b.raw"] * 40 + [*conditions, *detid, "--select", "*:*:*"], "1000 events at most"),
    ]:
        assert message in stripunpack("plot", events, *arguments, status=2).stderr
    assert not (tmp_path / "plot.html").exists()
