"""A dump that is empty says so if the readout mode is the cause."""

import pytest


@pytest.mark.parametrize(
    ("mode", "kinds", "cause"),
    [
        ("lite8", ["medians"], "only the full zero-suppressed readout mode has medians"),
        ("virgin_raw", ["medians"], "only the full zero-suppressed readout mode has medians"),
        ("zs8", ["suppressed"], "no FED is in a raw readout mode"),
        ("scope", ["digis", "module-digis", "clusters"], "all FEDs are in the readout mode scope"),
    ],
)
def test_the_mode_is_named_as_the_cause(stripunpack, backend, mode, kinds, cause):
    stripunpack("generate", "e.raw", "--events", 2, "--feds", 2, "--mode", mode, "--conditions", "c.h5")
    for kind in kinds:
        done = stripunpack("dump", kind, "e.raw", "--conditions", "c.h5", "--backend", backend)
        assert done.stdout == ""
        assert done.stderr.count(cause) == 1


def test_other_dumps_do_not_blame_the_mode(stripunpack):
    for mode in ["scope", "zs8"]:
        stripunpack("generate", f"{mode}.raw", "--events", 1, "--feds", 2, "--mode", mode, "--conditions", f"{mode}.h5")
    for is_empty, *arguments in [
        (False, "digis", "scope.raw"),
        (False, "medians", "scope.raw", "zs8.raw"),
        (True, "medians", "scope.raw", "--skip", 1),
        (True, "clusters", "scope.raw", "zs8.raw", "--conditions", "zs8.h5", "--seed-threshold", 1000),
    ]:
        done = stripunpack("dump", *arguments)
        assert (done.stdout == "") == is_empty
        assert "readout mode" not in done.stderr
