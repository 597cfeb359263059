"""Generators side by side, forks, daemon threads, and the memory that arrays keep."""

import sys
import textwrap

import pytest
from helpers.installed import check

pytestmark = pytest.mark.usefixtures("su")

PRELUDE = """
import multiprocessing, os, threading, time
import stripunpack

def config(events, **options):
    source = {"type": "generate", "events": events, "feds": 1}
    return {"options": options, "source": source, "modules": [{"type": "unpack"}]}

def count(backend):
    return sum(result.digis.adc.size for result in stripunpack.results(config(20, backend=backend), "unpack"))
"""


def python(script, **options):
    return check(sys.executable, "-c", PRELUDE + textwrap.dedent(script), **options)


@pytest.mark.parametrize("options", ["threads=1", "streams=1", ""])
def test_generators_advance_side_by_side(options):
    done = python(f"""
        generators = [stripunpack.results(config(40, {options}), "unpack") for _ in range(5)]
        print([{{result.id.event for result in results}} for results in zip(*generators, strict=True)])
    """)
    assert done.stdout.strip() == str([{event} for event in range(1, 41)])


def test_a_child_of_fork_runs_pipelines_beside_that_of_its_parent():
    done = python("""
        expected = count("cpu")
        running = stripunpack.results(config(100, backend="cpu"), "unpack")
        next(running)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(count, ["cpu", "reference", "auto"]) == 3 * [expected]
        if os.fork() == 0:
            try:
                next(running)
            except stripunpack.ConfigError as error:
                print(error)
        else:
            assert os.wait()[1] == 0
            assert len(list(running)) == 99
    """)
    assert "only in the parent" in done.stdout


@pytest.mark.usefixtures("gpu")
def test_a_child_of_fork_is_told_that_it_cannot_use_cuda(generated):
    done = python(
        """
        conditions = stripunpack.Conditions("conditions.h5")
        event = next(stripunpack.open("events.raw"))
        stripunpack.cluster(event, conditions)
        expected = count("cuda")
        if os.fork() == 0:
            for call in lambda: count("cuda"), lambda: stripunpack.cluster(event, conditions):
                try:
                    call()
                except stripunpack.DeviceError as error:
                    print(error)
            assert count("auto") == expected
            assert stripunpack.Conditions("conditions.h5").backend == "cpu"
        else:
            assert os.wait()[1] == 0
        """,
        cwd=generated,
    )
    assert done.stdout.count("child of fork") == 2


@pytest.mark.parametrize(
    "loop",
    [
        'stripunpack.results(config(10**12, backend=backend), "unpack")',
        "iter(lambda: stripunpack.unpack({}, backend=backend), None)",
    ],
)
def test_the_interpreter_ends_quietly_while_a_daemon_thread_iterates(loop, backend):
    done = python(f"""
        backend = {backend!r}
        started = threading.Event()
        def iterate():
            for result in {loop}:
                result.digis
                started.set()
        threading.Thread(target=iterate, daemon=True).start()
        started.wait()
    """)
    assert [line for line in done.stderr.splitlines() if "from here on this is only counted" not in line] == []


def test_an_array_keeps_only_its_own_memory(backend):
    """Under this limit, the blocks of a few events at most can be alive."""
    python(f"""
        limited = config(300, backend={backend!r}, streams=1, host_memory_mib=16, device_memory_mib=16)
        kept = [result.digis.adc for result in stripunpack.results(limited, "unpack")]
        assert len(kept) == 300 and all(adc.max() > 0 for adc in kept)
    """)
