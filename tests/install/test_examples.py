"""The two examples, compiled against the installed package."""

import collections
import os
import re
import shutil
import subprocess

import h5py
import pytest
from helpers.installed import check
from helpers.results import read_hdf5


@pytest.fixture
def run_with_plugins(installed, examples, tmp_path):
    def run(*arguments, folders=(examples / "plugin",), status=0):
        pipeline = installed / "share/stripunpack/examples/plugin/pipeline.yaml"
        environment = os.environ | {"STRIPUNPACK_PLUGIN_PATH": ":".join(map(str, folders))}
        command = [installed / "bin/stripunpack", "run", pipeline, *arguments]
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return done

    return run


def heavy_lines(cluster_lines, least_charge):
    charges = collections.defaultdict(list)
    for event, detid, _, amplitudes in map(str.split, cluster_lines.splitlines()):
        charge = sum(map(int, amplitudes.split(",")))
        if charge >= least_charge:
            charges[int(event), int(detid) >> 25 & 7].append(charge)
    assert charges
    return [f"{event} {part} {len(found)} {sum(found)}" for (event, part), found in sorted(charges.items())]


def test_the_plugin_counts_in_input_order(run_with_plugins, generated, dumped, backend):
    flags = ["--conditions", generated / "conditions.h5"]
    done = run_with_plugins(generated / "events.raw", *flags, "--backend", backend, "--events-per-launch", "2")
    assert done.stdout.splitlines() == heavy_lines(dumped("clusters", *flags), 300)
    assert re.search(f"events on the {'GPU' if backend == 'cuda' else 'CPU'} +3", done.stderr)


def test_the_plugin_sees_the_golden_clusters(run_with_plugins, golden, backend):
    events, conditions, lines = golden
    settings = ["--set", "clusters.preset=hlt", "--set", "heavy.least_charge=0"]
    done = run_with_plugins(events, "--conditions", conditions, "--backend", backend, *settings)
    assert done.stdout.splitlines() == heavy_lines(lines, 0)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("heavy.least_charge=-1", "least_charge"),
        ("heavy.lest_charge=1", "least_charge"),
        ("heavy.input=source", "this result has no clusters; change heavy.input, which is 'source'"),
    ],
)
def test_the_keys_of_a_plugin_are_checked(run_with_plugins, setting, message):
    assert message in run_with_plugins("--set", setting, status=2).stderr


def test_the_clusters_of_a_plugin_reach_later_modules(installed, examples, generated, dumped, tmp_path, backend):
    with h5py.File(generated / "conditions.h5") as file:
        row_of = {
            place: row
            for row, place in enumerate(zip(file["detid"][:].tolist(), file["pair"][:].tolist(), strict=True))
        }
        noise, bad = file["noise"][:], file["bad"][:]
    runs = []
    for event, detid, strip, adc in (
        map(int, line.split()) for line in dumped("module-digis", "--conditions", "conditions.h5").splitlines()
    ):
        place = row_of[detid, strip // 256], strip % 256
        if bad[place] or adc < 4 * noise[place]:
            continue
        if not runs or runs[-1][:2] != [event, detid] or runs[-1][2] + len(runs[-1][3]) != strip:
            runs.append([event, detid, strip, []])
        runs[-1][3].append(str(adc))
    expected = "".join(f"{event} {detid} {strip} {','.join(adcs)}\n" for event, detid, strip, adcs in runs)

    (tmp_path / "p.yaml").write_text(f"""
        options: {{backend: {backend}, events_per_launch: 2}}
        source: {{type: replay, files: [{generated / "events.raw"}]}}
        conditions: {{file: {generated / "conditions.h5"}}}
        modules:
          - {{type: unpack}}
          - {{name: mine, type: simple_clusters, input: unpack, threshold: 4}}
          - {{name: again, type: simple_clusters, input: unpack, threshold: 4}}
          - {{type: validate, input: mine, against: again}}
          - {{type: monitor, input: unpack, clusters: mine}}
          - {{type: dump, input: mine, what: clusters}}
          - {{type: hdf5, file: out.h5, products: [mine]}}
    """)
    environment = os.environ | {"STRIPUNPACK_PLUGIN_PATH": str(examples / "plugin")}
    done = check(installed / "bin/stripunpack", "run", "p.yaml", env=environment, cwd=tmp_path)
    assert done.stdout == expected != ""
    assert re.search(rf"clusters compared +{len(runs)}\n", done.stderr)
    assert re.search(rf" clusters +{len(runs)}\n", done.stderr)
    assert read_hdf5(tmp_path / "out.h5").rows("clusters", "detid", "first_strip") == [run[:3] for run in runs]


def test_a_missing_plugin_is_explained(run_with_plugins):
    message = run_with_plugins(folders=["nowhere"], status=2).stderr
    assert "cannot look for plugins in nowhere" in message
    assert "STRIPUNPACK_PLUGIN_PATH, has the type 'heavy_clusters'" in message


@pytest.mark.parametrize(
    ("name", "message"),
    [("other", "both have a type 'heavy_clusters'"), ("heavy", "heavy exists twice"), ("dump", "dump exists twice")],
)
def test_a_duplicate_is_refused(run_with_plugins, examples, tmp_path, name, message):
    shutil.copy(examples / "plugin/libstripunpack_heavy.so", tmp_path / f"libstripunpack_{name}.so")
    assert message in run_with_plugins(folders=[examples / "plugin", tmp_path], status=2).stderr


@pytest.mark.parametrize(
    ("version", "message"),
    [(2, "the plugins odd and cluster both have a type 'cluster'"), (1, "built for plugin interface 1")],
)
def test_a_built_in_type_or_another_interface_is_refused(run_with_plugins, installed, tmp_path, version, message):
    headers = shutil.copytree(installed / "include/stripunpack", tmp_path / "stripunpack")
    entry = headers / "plugin_entry.hpp"
    entry.write_text(entry.read_text().replace("plugin_interface_version = 2", f"plugin_interface_version = {version}"))
    source = """#include <stripunpack/plugin.hpp>
        void describe(stripunpack::Plugin& plugin) { stripunpack::api::add_module(plugin, "cluster", "", {}); }
        STRIPUNPACK_PLUGIN(describe)"""
    library = installed / "lib/libstripunpack-api.so"
    command = ["c++", "-std=c++20", "-shared", "-fPIC", "-I.", "-o", "libstripunpack_odd.so", "-xc++", "-", "-xnone"]
    check(*command, library, f"-Wl,-rpath,{library.parent}", input=source, cwd=tmp_path)
    assert message in run_with_plugins(folders=[tmp_path], status=2).stderr


def test_a_file_that_is_no_plugin_is_named(run_with_plugins, tmp_path):
    (tmp_path / "libstripunpack_text.so").write_text("no library")
    assert "cannot load the plugin text" in run_with_plugins(folders=[tmp_path], status=2).stderr


def test_the_host_prints_what_the_program_does(examples, generated, dumped, backend):
    done = check(examples / "host/host", "print", "events.raw", "conditions.h5", "offline", backend, cwd=generated)
    assert done.stdout == dumped("clusters", "--conditions", "conditions.h5") != ""


def test_the_host_gives_the_golden_clusters(examples, golden, backend):
    events, conditions, lines = golden
    done = check(examples / "host/host", "print", events, conditions, "hlt", backend)
    assert done.stdout.splitlines() == lines.splitlines()


def test_the_host_times_calls_of_several_events(examples, generated):
    done = check(examples / "host/host", "time", "events.raw", "conditions.h5", "4", cwd=generated)
    assert float(done.stdout.split(" events/s")[0]) > 0
