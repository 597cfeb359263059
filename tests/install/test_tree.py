"""The installed tree, away from where it was built and installed."""

import re

import pytest
from helpers.installed import check
from helpers.paths import BUILD, ROOT


@pytest.mark.usefixtures("installed")
def test_the_archive_runs_the_demo(tmp_path):
    check("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (archive,) = tmp_path.glob("stripunpack-*.tar.gz")
    (tmp_path / "some where").mkdir()
    check("tar", "-xf", archive, "-C", tmp_path / "some where")
    (tree,) = (tmp_path / "some where").iterdir()
    assert {path.name for path in tree.iterdir()} == {"bin", "include", "lib", "share"}
    demo = tree / "share/stripunpack/config/demo.yaml"
    done = check(tree / "bin/stripunpack", "run", demo, "--events", "2", cwd=tmp_path)
    assert re.search(r"clusters compared +[1-9]", done.stderr)


@pytest.mark.usefixtures("installed")
def test_the_build_of_the_demo_makes_all_that_is_installed():
    (target,) = re.findall(r"\$\{@:-(\w+)\}", (ROOT / "scripts/build").read_text())
    commands = check("ninja", "-C", BUILD, "-t", "commands", target).stdout
    binaries = re.findall(
        r'TYPE (?:EXECUTABLE|\w+_LIBRARY|MODULE) FILES ".*?/((?:bin|lib)/[^"]+)"',
        (BUILD / "cmake_install.cmake").read_text(),
    )
    assert {"bin/stripunpack", "lib/libstripunpack-api.so"} <= set(binaries)
    assert [name for name in binaries if f"-o {name} " not in commands] == []


def test_every_library_of_ours_is_found_inside_the_tree(installed):
    binaries = [installed / "bin/stripunpack", *installed.rglob("*.so")]
    found = re.findall(r"(?:libstripunpack|libcudart)\S* => (\S+)", check("ldd", *binaries).stdout)
    assert found
    assert [path for path in found if not path.startswith(str(installed))] == []


def test_no_installed_text_names_the_checkout(installed):
    texts = [*installed.rglob("*.cmake"), *installed.rglob("*.hpp")]
    assert [path for path in texts if str(ROOT) in path.read_text()] == []


def test_the_promised_headers_need_nothing_else(installed):
    headers = sorted((installed / "include/stripunpack").iterdir())
    assert [header.stem for header in headers] == [
        "cmssw",
        "embed",
        "errors",
        "plugin",
        "plugin_entry",
        "reader",
        "result",
    ]
    for header in headers:
        check(
            "c++",
            "-std=c++20",
            "-fsyntax-only",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-include",
            header,
            "-xc++",
            "/dev/null",
        )
