import json

import pytest
from helpers.paths import FORMATS, ROOT

SOURCE = "source: {type: generate, events: 1, feds: 2}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SOURCE + "moduls: []", "p.yaml:2: unknown key 'moduls'; did you mean 'modules'"),
        (
            SOURCE + "modules:\n  - {type: unpak}",
            "has the type 'unpak'; did you mean 'unpack'",
        ),
        (
            SOURCE + "modules:\n  - type: unpack\n    crx: true",
            "p.yaml:4: unpack: unknown key 'crx'; did you mean 'crc'",
        ),
        (SOURCE + "modules: [{type: unpack, crc: maybe}]", "'maybe' is not true or false"),
        (SOURCE + "options: {streams: 0}", "p.yaml:2: options: streams: '0' is not a whole number of 1..256"),
        (SOURCE + "options: {streams: 1, streams: 2}", "streams is given twice"),
        (SOURCE + "modules: [{type: unpack}, {type: unpack}]", "this name is taken"),
        (SOURCE + "modules: [{type: unpack}, {type: dump, input: unpak}]", "did you mean 'unpack'"),
        (SOURCE + "modules: [{type: unpack}, {type: dump, input: unpack, what: clusters}]", "makes no Clusters"),
        (SOURCE + "modules: [{type: cluster}]", "cabling and noise are needed"),
        (SOURCE + "modules: [{type: cluster, remove_apv_shots: true}]", "needs digis as input"),
        (SOURCE + "modules: [", "not valid YAML"),
        ("source:\n\ttype: generate", "indent with spaces, not with tabs"),
        ("source:\r  type: generate\rmoduls: []\r", "p.yaml:3: unknown key 'moduls'"),
        ("source:\n\u00a0\u00a0type: generate", "p.yaml:2: a no-break space"),
        ("source: {type:\u00a0generate}", "p.yaml:1: a no-break space"),
        ("source: {type: a\u00a0b}  #\u00a0c", "has the type 'a\u00a0b'"),
        (SOURCE + "version: 2", "version is '2'; this program reads 1"),
        ("source: {type: unpack}", "'unpack' is not a source"),
        ("", "a pipeline must be a map"),
    ],
)
def test_a_wrong_pipeline_is_refused_with_its_place(stripunpack, tmp_path, text, message):
    (tmp_path / "p.yaml").write_text(text)
    assert message in stripunpack("run", "p.yaml", status=2).stderr


def test_set_and_files_change_the_pipeline(stripunpack, tmp_path, generated):
    (tmp_path / "p.yaml").write_text(SOURCE + "modules: [{type: unpack}, {type: dump, input: unpack, what: status}]")
    done = stripunpack("run", "p.yaml", "--set", "dump.what=digis", generated / "events.raw", "--set", "options.skip=1")
    assert done.stdout == stripunpack("dump", "digis", generated / "events.raw", "--skip", 1).stdout != ""
    assert "did you mean 'dump'" in stripunpack("run", "p.yaml", "--set", "dum.what=digis", status=2).stderr


def test_a_printed_pipeline_does_what_its_command_does(stripunpack, tmp_path, generated):
    (tmp_path / "true: [#1].raw").symlink_to(generated / "events.raw")
    command = ["dump", "clusters", "true: [#1].raw", "--conditions", generated / "conditions.h5", "--via-digis"]
    command += ["--max-size", 2, "--no-crc"]
    (tmp_path / "p.yaml").write_text(stripunpack(*command, "--print-config").stdout)
    assert stripunpack("run", "p.yaml").stdout == stripunpack(*command).stdout != ""


@pytest.mark.parametrize("path", sorted((ROOT / "config").glob("*.yaml")), ids=lambda path: path.stem)
def test_every_ready_pipeline_runs(stripunpack, tmp_path, generated, backend, path):
    if path.stem == "demo":
        arguments = ["--events", 2]
    else:
        mode = "virgin_raw" if path.stem == "virgin-raw" else "lite8"
        stripunpack("generate", "in.raw", "--events", 2, "--feds", 3, "--mode", mode)
        arguments = ["in.raw", "--conditions", generated / "conditions.h5"]
    stripunpack("run", path, *arguments, "--backend", backend, "--summary", "summary.json")
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["events"], summary["backend"]) == (2, backend)


def test_a_pipeline_of_version_1_runs_and_its_summary_keeps_its_keys(stripunpack, tmp_path):
    as_then = ["--set", "clusters.saturate=false", "--set", "expected.saturate=false"]
    stripunpack("run", FORMATS / "pipeline-1.yaml", "--summary", "summary.json", *as_then)
    now, stored = (json.loads(path.read_text()) for path in (tmp_path / "summary.json", FORMATS / "summary-1.json"))
    assert now.keys() >= stored.keys()
    assert now["version"] == 1
    assert now["counts"].keys() == stored["counts"].keys()
    # The simulated values of the raw modes are not those of version 1.
    stored["counts"]["validate"]["clusters compared"] = now["counts"]["clusters"]["clusters"]
    assert all(now["counts"][module].items() >= counted.items() for module, counted in stored["counts"].items())


def test_the_manual_lists_the_parameters_as_they_are_declared(stripunpack):
    manual = (ROOT / "docs/parameters.md").read_text()
    for section in stripunpack("info", "--parameters").stdout.split("\n## "):
        assert section in manual, "run `stripunpack info --parameters > docs/parameters.md`"


def test_events_in_place_of_the_pipeline_are_named(stripunpack, generated):
    assert "the pipeline, a YAML file, comes before" in stripunpack("run", generated / "events.raw", status=2).stderr


def test_the_manual_lists_the_columns_of_all_products(stripunpack):
    assert (ROOT / "docs/products.md").read_text() == stripunpack("info", "--products").stdout
