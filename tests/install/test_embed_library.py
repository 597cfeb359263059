"""The library for hosts that only embed."""

import re

from helpers.installed import build_project, check, code_blocks

HOST = """
#include <iostream>
#include <stripunpack/cmssw.hpp>
#include <vector>

int main() {
  using namespace stripunpack::api;
  const Context context;
  const std::vector<Tables::Connection> connections{{50, 0, 369120277, 0}};
  const std::vector<float> noise(256, 4);
  const Conditions conditions = Conditions(context, {connections, noise}).with_quality({});
  Processor processor(context, {.cluster = settings_from_cmssw({{"SeedThreshold", 4.0}})});
  const std::vector<std::uint8_t> bytes(8);
  const std::vector<Fed> feds{{50, bytes}};
  const Result result = processor.process(feds, {.conditions = conditions, .copy_to_host = true});
  std::cout << result.cluster_count() << ' ' << result.lost_modules().at(0).detid << '\\n';
  try {
    processor.produce();
  } catch (const stripunpack::ConfigError& error) {
    std::cout << error.what();
  }
}
"""


def test_it_exports_only_the_interface(installed):
    symbols = check("nm", "-DC", "--defined-only", installed / "lib/libstripunpack-embed.so").stdout.splitlines()
    assert any("Processor::acquire" in symbol for symbol in symbols)
    assert [symbol for symbol in symbols if not re.match(r"\w+ \w stripunpack::api::", symbol)] == []


def test_it_needs_only_fmt_highway_and_the_runtime_of_the_language(installed):
    needed = set(re.findall(r"lib([\w+-]+)\.so\S* =>", check("ldd", installed / "lib/libstripunpack-embed.so").stdout))
    assert "c" in needed
    assert needed <= {"fmt", "hwy", "stdc++", "gcc_s", "c", "m", "dl", "pthread", "rt"}


def test_a_host_needs_no_other_library_of_ours(installed, tmp_path):
    (lines,) = code_blocks("docs/embedding.md", "cmake")
    (tmp_path / "mine.cpp").write_text(HOST)
    start = "cmake_minimum_required(VERSION 3.25)\nproject(mine CXX)\nadd_executable(mine mine.cpp)\n"
    (tmp_path / "CMakeLists.txt").write_text(start + lines)
    program = build_project(tmp_path, tmp_path / "build", installed) / "mine"
    assert re.findall(r"(libstripunpack\S*) =>", check("ldd", program).stdout) == ["libstripunpack-embed.so"]
    printed = check(program)
    assert printed.stdout.startswith("0 369120277\nthere is nothing to produce")
    assert printed.stderr == ""
