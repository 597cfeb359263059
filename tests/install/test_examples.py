"""The two examples, compiled against the installed package."""

import collections
import os
import re
import shutil
import subprocess

import pytest
from helpers.installed import check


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
        ("heavy.input=source", "'source' makes neither Digis nor Clusters"),
    ],
)
def test_the_keys_of_a_plugin_are_checked(run_with_plugins, setting, message):
    assert message in run_with_plugins("--set", setting, status=2).stderr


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
    [(1, "the plugins odd and cluster both have a type 'cluster'"), (7, "built for plugin interface 7")],
)
def test_a_built_in_type_or_another_interface_is_refused(run_with_plugins, installed, tmp_path, version, message):
    headers = shutil.copytree(installed / "include/stripunpack", tmp_path / "stripunpack")
    entry = headers / "plugin_entry.hpp"
    entry.write_text(entry.read_text().replace("plugin_interface_version = 1", f"plugin_interface_version = {version}"))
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
