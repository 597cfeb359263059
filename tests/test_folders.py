"""The build keeps the order of the folders."""

import json
import shlex
import subprocess

import pytest
from helpers.paths import BUILD, ROOT


@pytest.mark.parametrize(
    ("source", "allowed", "refused"),
    [
        ("support/log.cpp", "support/text.hpp", "cuda_utils/column.hpp"),
        ("dataformats/cabling.cpp", "cuda_utils/column.hpp", "engine/backend.hpp"),
        ("engine/job.cpp", "dataformats/detid.hpp", "io/raw/frd.hpp"),
        ("io/raw/frd.cpp", "engine/backend.hpp", "pipeline/progress.hpp"),
        ("pipeline/yaml.cpp", "engine/backend.hpp", "plugins/unpack/unpack_config.hpp"),
        ("plugins/cluster/module.cpp", "plugins/unpack/unpack_config.hpp", "io/raw/frd.hpp"),
        ("plugins/cluster/module.cpp", "engine/backend.hpp", "pipeline/progress.hpp"),
    ],
)
def test_an_include_against_the_order_does_not_compile(source, allowed, refused):
    (entry,) = (
        e for e in json.loads((BUILD / "compile_commands.json").read_text()) if e["file"].endswith("/" + source)
    )
    flags = [word for word in shlex.split(entry["command"]) if word.startswith(("-I", "-D", "-std"))]

    def is_found(header):
        assert (ROOT / header).exists()
        done = subprocess.run(
            ["c++", *flags, "-E", "-xc++", "-"], input=f'#include "{header}"', text=True, capture_output=True, cwd=BUILD
        )
        return done.returncode == 0

    assert is_found(allowed)
    assert not is_found(refused)
