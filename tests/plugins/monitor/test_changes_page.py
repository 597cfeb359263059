"""The report with a reference, lumi sections and strips, as headless Chromium shows it."""

import re

import numpy as np
import pytest
from helpers.containers import frd
from helpers.monitoring import read_toy
from helpers.pages import column, point_at, texts
from helpers.planted import restamped, unlocked, with_groups

CHARTS = "Object.fromEntries(Object.values(Chart.instances).map(({ canvas, data }) => [canvas.ariaLabel, data]))"


@pytest.fixture
def report(stripunpack, tmp_path, generated):
    """Run 8 against run 7, which is twice as long. Gives the module on channel 10 of each FED."""
    stripunpack("generate", "made.bin", "--events", 180, "--feds", 4, "--mode", "zs8")
    made = read_toy(tmp_path / "made.bin")
    shown = stripunpack("conditions", "show", generated / "conditions.h5", "--fed", "50-53").stdout.splitlines()[1:]
    cabling = {(int(line.split()[0]), int(line.split()[1])): int(line.split()[2]) for line in shown}
    (tmp_path / "cabling.txt").write_text("\n".join(" ".join(line.split()[:4]) for line in shown))

    def empty_module_on(fed, feds):
        for (own, channel), detid in cabling.items():
            if detid == cabling[fed, 10]:
                feds[own] = with_groups(feds[own], channel, b"")

    before, now = made[:120], made[120:]
    for feds in before:
        unlocked(feds[50], 30)
        empty_module_on(53, feds)
    for number, feds in enumerate(now):
        unlocked(feds[51], 40)
        empty_module_on(52, feds)
        feds[50] = with_groups(feds[50], 10, bytes([77, 1, 50]))
        if 25 <= number < 30:
            restamped(feds[53], trigger=1)
    for run, events in ((7, before), (8, now)):
        (tmp_path / f"{run}.raw").write_bytes(
            frd([(run, 1 + i // 20, 100 + i, feds) for i, feds in enumerate(events)], 3)
        )
    stripunpack("report", "8.raw", "--conditions", "cabling.txt", "--strips", "--reference", "7.raw")
    return {fed: cabling[fed, 10] for fed in range(50, 54)}


def test_planted_changes_come_first_and_nothing_else(show, stripunpack, tmp_path, report):
    page = show(tmp_path / "report.html")
    assert texts(page, ".headline strong")[0] == (
        "New since the reference: 1 failing channel, 1 out-of-step FED, 1 dead module and 1 hot strip. "
        "Recovered: 1 failing channel and 1 dead module."
    )
    channel, fed, module, strip = texts(page, "#new-problems li")
    assert channel.startswith("FED 51 channel 40: unlocked in every event.")
    assert fed.startswith("FED 53: other_trigger in 5 events (8.33%), from event 8:2:125 to 8:2:129.")
    assert module.startswith(f"Module {report[52]}: dead, with 0 digis")
    hot = int(re.match(rf"Strip (\d+) of module {report[50]}: hot, with 60 digis", strip)[1])
    assert hot % 256 == 77
    channel, module = texts(page, "#recovered-problems li")
    assert channel.startswith("FED 50 channel 30, in the reference: unlocked in every event.")
    assert module.startswith(f"Module {report[53]}, in the reference: dead")
    assert column(page, "change-table", "Change") == ["new"] * 4 + ["recovered"] * 2
    assert [text.split(":")[0] for text in texts(page, "#out-of-step-feds li")] == ["FED 53"]

    first, last = re.search(r"from event (\S+) to (\S+)\.", fed).groups()
    assert "5 events in" in stripunpack("dump", "status", "8.raw", "--select", f"{first}-{last}").stderr

    assert page.evaluate("maps.tracker.quantity.name") == "Digis per event, over the reference"
    assert re.search(r"Over the reference\s+0\b", point_at(page, "tracker", f"cell.detid === {report[52]}"))
    assert "it had no digis" in point_at(page, "tracker", f"cell.detid === {report[53]}")
    ratios = page.evaluate("maps.tracker.layout.cells.filter((cell) => cell.item).map((cell) => cell.item.digiRatio)")
    assert np.median(ratios) == pytest.approx(1, abs=0.05)

    charts = page.evaluate(CHARTS)
    assert charts["Failing channels"]["labels"] == [1, 2, 3]
    sums = {
        one["label"]: sum(point["y"] for point in one["data"])
        for one in charts["FED sizes, whole detector"]["datasets"]
    }
    assert sums == {"this run": 240, "reference": 240}
    page.select_option("#trends select", "event number")
    assert page.evaluate(CHARTS)["Occupancy"]["labels"] == list(range(100, 160))
    assert column(page, "lumi-table", "Section") == ["8:1:*", "8:2:*", "8:3:*"]

    page.locator("#strip-chart [data-name='hot strip']").hover(force=True)
    assert re.match(rf"Strip {hot}\s+Digis\s+60\s+Occupancy\s+100%", page.inner_text("#tooltip"))
