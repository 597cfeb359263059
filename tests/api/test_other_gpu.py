"""A context touches no GPU but its own."""

import os
import re

import pytest
from helpers.installed import check
from helpers.paths import BUILD


@pytest.mark.usefixtures("gpu")
def test_no_call_reaches_the_gpu_that_threads_begin_on():
    environment = os.environ | {"LD_PRELOAD": str(BUILD / "lib/libother_gpu.so")}
    done = check(BUILD / "bin/stripunpack_tests", "--gtest_filter=*EachStepMayComeFromANewThread", env=environment)
    assert re.search(r"^[1-9]\d+ calls were checked", done.stderr, re.MULTILINE)
