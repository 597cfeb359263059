"""The report, as headless Chromium shows it."""

import csv
import gzip
import json
import math
import re
import subprocess
from collections import defaultdict

import pytest
from helpers.monitoring import load
from helpers.pages import column, point_at, texts
from helpers.paths import FORMATS, PROGRAM, ROOT
from helpers.planted import plant


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    found = plant(folder)
    command = [PROGRAM, "report", "run.bin", "--conditions", "conditions.h5", "-o", "report.html"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    found.report = folder / "report.html"
    return found


def test_the_four_planted_problems_are_found_and_nothing_else(show, planted):
    page = show(planted.report)
    [headline] = texts(page, ".headline strong")
    assert headline == "1 failing FED, 1 failing channel, 1 dead module and 1 hot module."
    fed, channel, dead, hot = texts(page, "#verdict li")
    assert fed.startswith(f"FED {planted.crc_fed}: bad_crc in 20 events (50%), from event 20 to the end.")
    assert channel.startswith(f"Module {planted.unlocked_detid}: FED 301 channel 17 unlocked in every event.")
    assert dead.startswith(f"Module {planted.dead}: 0 digis")
    assert hot.startswith(f"Module {planted.hot}: {40 * 64 * len(planted.channels_of(planted.hot)):,} digis")
    assert (texts(page, "#dead-modules li"), texts(page, "#hot-modules li")) == ([dead], [hot])
    assert column(page, "fault-table", "Reason") == ["unlocked", "bad_crc"]
    assert planted.report.stat().st_size < 5e6

    charts = page.evaluate("""Object.values(Chart.instances).map(({ canvas, data, options: { scales } }) =>
        [canvas.ariaLabel, { data: data.datasets[0].data, axes: [scales.x.title.text, scales.y.title.text] }])""")
    assert dict(charts)["Failing FEDs"]["data"] == [0] * 20 + [1] * 20
    assert len(charts) == 11
    assert all(all(chart["axes"]) for _, chart in charts)

    with page.expect_download() as download:
        page.click("text=Save as CSV")
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert {(int(row["detid"]), row["state"]) for row in rows} == {(planted.dead, "dead"), (planted.hot, "hot")}


def test_without_chart_js_the_page_says_that_the_charts_are_left_out(show, planted, tmp_path):
    stand_in = (ROOT / "plugins/monitor/no_charts.js").read_text()
    parts = planted.report.read_text().split("<script>")
    parts[1] = stand_in + "</script>"  # the first script is Chart.js
    (tmp_path / "plain.html").write_text("<script>".join(parts))
    page = show(tmp_path / "plain.html")
    assert sum("built without Chart.js" in note for note in texts(page, "figure .note")) == 11
    assert len(texts(page, "#verdict li")) == 4


def test_pointing_searching_and_sorting(show, planted):
    page = show(planted.report)
    tooltip = point_at(page, "tracker", f"cell.detid === {planted.hot}")
    assert re.match(rf"Module {planted.hot}\s+Position\s+TEC\+ wheel 9, ring 4,\s+back petal 6, module 1", tooltip)
    assert all(f"FED {fed} channel {channel}" in tooltip for fed, channel in planted.channels_of(planted.hot))
    assert re.search(r"Digis\s+5,120\s+Occupancy\s+25%", tooltip)
    assert "unlocked in every event" in point_at(page, "feds", "cell.id === 301 && cell.number === 17")

    for text in (str(planted.dead), f" {planted.dead:#x} "):
        page.fill("#search", text)
        assert re.match(rf"Module {planted.dead}\s+Position\s+TOB layer 6", page.inner_text("#selection"))
        assert column(page, "module-table", "Detid") == [str(planted.dead)]
    page.fill("#search", "fed 123")
    assert "bad_crc in 20 events" in page.inner_text("#selection")
    assert column(page, "fed-table", "FED") == ["123"]
    page.fill("#search", "<b>7</b>")
    assert page.inner_text("#selection") == "This report has no FED or module “<b>7</b>”."

    page.click("#module-table th:has-text('Digis') button")
    assert column(page, "module-table", "Detid")[0] == str(planted.hot)
    page.click("#module-table th:has-text('Digis') button")
    assert column(page, "module-table", "Detid")[0] == str(planted.dead)
    page.click("#module-table >> text=Show more")
    assert len(column(page, "module-table", "Detid")) == 48


def test_each_choice_draws_another_picture(show, planted):
    page = show(planted.report)
    for section, count in (("feds", 4), ("tracker", 7), ("histograms", 3)):
        pictures = set()
        for index in range(count):
            page.select_option(f"#{section} select", index=index)
            pictures.add(page.locator(f"#{section} canvas").first.evaluate("canvas => canvas.toDataURL()"))
        assert len(pictures) == count
    assert len(texts(page, "#histograms option")) == 1 + 34
    page.check("#histograms input")
    assert page.evaluate("Object.values(Chart.instances).at(-1).scales.y.type") == "logarithmic"


def test_few_events_give_no_dead_or_hot_module(show, stripunpack, tmp_path, planted):
    folder = planted.report.parent
    stripunpack("report", folder / "run.bin", "--conditions", folder / "conditions.h5", "--events", 3)
    page = show(tmp_path / "report.html")
    assert texts(page, ".headline strong") == ["1 failing channel."]
    assert "Too few digis to tell dead from quiet in 15,148 of 15,148 modules" in page.inner_text("#verdict")


def test_without_conditions_the_feds_are_shown_and_cabling_is_explained(show, stripunpack, tmp_path, planted):
    stripunpack("report", planted.report.parent / "run.bin", "--skip", 18, "--events", 4)
    page = show(tmp_path / "report.html")
    assert "Cabling (--conditions) would" in page.inner_text("#verdict")
    assert texts(page, "#verdict li")[0].startswith("FED 123: bad_crc in 2 events (50%), from event 20 to the end")
    assert "unlocked" in point_at(page, "feds", "cell.id === 301 && cell.number === 17")
    assert page.locator("#tracker canvas").count() == 0


@pytest.mark.parametrize(
    ("flags", "headline"),
    [
        ([], "There are no strip data to judge."),
        (["--mode", "virgin_raw", "--feds", 1], "439 failing FEDs."),
        (["--occupancy", 0], "The whole tracker is silent: its channels deliver data, but next to no digis."),
    ],
)
def test_unusual_runs(show, stripunpack, tmp_path, generated, flags, headline):
    stripunpack("generate", "run.raw", "--events", 2, *flags)
    stripunpack("report", "run.raw", "--conditions", generated / "conditions.h5", "--events", 2 if flags else 0)
    assert texts(show(tmp_path / "report.html"), ".headline strong") == [headline]


@pytest.mark.parametrize(
    ("events", "headline"),
    [(4000, "1 failing FED and 1 failing channel."), (4001, "Only rare faults were found.")],
)
def test_rare_faults_do_not_count_as_failing(show, stripunpack, tmp_path, events, headline):
    (tmp_path / "long.json").write_text(json.dumps(load(FORMATS / "monitor-1.json") | {"events": events}))
    stripunpack("report", "long.json")
    page = show(tmp_path / "report.html")
    assert texts(page, ".headline strong") == [headline]
    assert ("fewer than 5 events: 1 FED and 1 channel." in page.inner_text("#verdict")) == (events == 4001)
    assert column(page, "fault-table", "Events") == ["4", "4"]


def test_an_outage_is_named_under_the_headline(show, stripunpack, tmp_path, shared):
    faults = shared / "data/faults"
    done = stripunpack("report", faults / "layer-mostly-silent.bin", "--conditions", faults / "layer.cabling.txt")
    page = show(tmp_path / "report.html")
    assert texts(page, ".alarm strong") == ["81 dead modules."]
    assert texts(page, ".alarm p") == ["81 of the 108 modules of TIB layer 2 are dead."]
    assert "81 of the 108 modules of TIB layer 2 are dead." in done.stderr


def test_names_stay_text(show, stripunpack, tmp_path):
    markup = """<img src=x onerror="console.log('ran')"><!--&amp;%RESULT%"""
    saved = load(FORMATS / "monitor-1.json") | {"conditions": ["</script>" + markup], "complete": False}
    saved["fed_faults"]["rows"][0][1] = markup
    (tmp_path / markup).write_text(json.dumps(saved))
    stripunpack("report", markup)
    page = show(tmp_path / "report.html")
    assert page.inner_text("h1") == page.title() == f"Strip tracker report: {markup}"
    assert "</script>" + markup in page.inner_text("#scope")
    assert markup in column(page, "reason-table", "Reason")
    assert "The job ended early" in page.inner_text("#verdict")
    assert page.locator("img").count() == 0


def test_every_reason_is_explained(show, planted):
    names = set(re.findall(r'"([a-z0-9_]+)"[,}]', (ROOT / "dataformats/reason.cpp").read_text()))
    assert set(show(planted.report).evaluate("[...MEANINGS.keys()]")) == names - {"ok"} | {
        "other_trigger",
        "other_crossing",
    }


def test_the_demo_writes_a_report(show, stripunpack, tmp_path):
    errors = stripunpack("run", ROOT / "config/demo.yaml", "--events", 2).stderr
    assert f"the report is {tmp_path / 'demo-report.html'}\n" in errors
    assert show(tmp_path / "demo-report.html").inner_text("#scope").startswith("2 events of run 1")


def test_the_collision_event(show, stripunpack, tmp_path, shared):
    cabling = shared / "data/conditions/cabling_table.txt.gz"
    stripunpack("report", shared / "data/real/collision-event.bin", "--conditions", cabling)
    page = show(tmp_path / "report.html")
    assert texts(page, ".headline strong") == ["339 failing channels."]
    assert texts(page, "#fault-totals p") == [
        "339 channel faults: 205 unlocked, 111 fe_absent, 14 apv_address_error, 7 out_of_sync, 2 apv_error."
    ]


def test_the_map_follows_the_real_geometry(show, planted, shared):
    lines = gzip.decompress((shared / "data/conditions/tracker.dat.gz").read_bytes()).decode().splitlines()
    rows = [line.split() for line in lines[::2]]
    centres = {int(row[13]): tuple(map(float, row[6:9])) for row in rows if row[1] == "2"}
    places = dict(
        json.loads(
            show(planted.report).evaluate(
                "JSON.stringify([...trackerSites()].map(([detid, site]) => [detid, site.place]))"
            )
        )
    )
    assert places.keys() == centres.keys()

    along = defaultdict(lambda: defaultdict(list))
    for detid, (x, y, z) in centres.items():
        place = places[detid]
        off = (math.atan2(y, x) / math.tau - place["phi"] + 0.5) % 1 - 0.5
        assert abs(off) < 0.6 * place["width"], detid
        along[place["layer"]][place["row"]].append(math.hypot(x, y) if "ring" in place else z)
    for layer, by_row in along.items():
        means = [sum(values) / len(values) for _, values in sorted(by_row.items())]
        assert means == sorted(means), layer
