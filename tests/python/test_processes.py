"""Generators side by side, forks, daemon threads, and the memory that arrays keep."""

import sys
import textwrap

import pytest
from helpers.installed import check
from helpers.paths import PROGRAM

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


@pytest.fixture(scope="module")
def large_batches(generated, tmp_path_factory):
    """The start of a script, for distinct events whose columns are large enough to stay in pinned memory."""
    folder = tmp_path_factory.mktemp("large")
    check(PROGRAM, "generate", "events.raw", "--events", 12, "--occupancy", 0.05, cwd=folder)
    return f"""
        import gc, zlib
        def columns(backend, **options):
            files = [{str(folder / "events.raw")!r}] * 10
            options |= dict(backend=backend, events_per_launch=5, streams=2)
            for batch in stripunpack.batches(files, {str(generated / "conditions.h5")!r}, options=options):
                yield batch.clusters.first_strip, batch.clusters.detid, batch.clusters.barycenter, batch.amplitudes.adc
        def sums(arrays):
            assert all(not array.flags.writeable for array in arrays)
            return [(array.dtype, zlib.crc32(array)) for array in arrays]
        def are_pinned(arrays):
            return all(array.ctypes.data % (2 << 20) == 0 for array in arrays)  # they begin at a huge page
        expected = [sums(arrays) for arrays in columns("cpu")]
    """


def test_large_columns_stay_as_they_are_while_others_come_and_go(large_batches, backend):
    python(f"""{large_batches}
        kept = {{}}
        for i, arrays in enumerate(columns({backend!r})):
            assert sums(arrays) == expected[i]
            if i % 3 == 0:
                kept[i] = arrays
        gc.collect()
        assert [sums(arrays) for arrays in kept.values()] == expected[::3]
        assert are_pinned(kept[21]) == {backend == "cuda"}
        *_, last = columns({backend!r}, host_memory_mib=1000)
        assert sums(last) == expected[-1] and not are_pinned(last)
    """)


def test_a_child_of_fork_keeps_its_columns_while_the_parent_goes_on(large_batches, backend):
    python(f"""{large_batches}
        wait, go = os.pipe()
        for i, arrays in enumerate(columns({backend!r})):
            assert sums(arrays) == expected[i]
            if i in (12, 13, 20) and os.fork() == 0:
                os.close(go)
                os.read(wait, 1)
                is_right = sums(arrays) == expected[i] and are_pinned(arrays) == {backend == "cuda"}
                del arrays
                os._exit(0 if is_right else 1)
        os.close(go)
        assert [os.wait()[1] for _ in range(3)] == [0, 0, 0]
    """)


def test_a_child_of_fork_is_the_first_to_read_results_and_batches(generated, backend):
    python(
        f"""
        import pickle
        job = "events.raw", stripunpack.Conditions("conditions.h5", backend={backend!r})
        pipeline = dict(options=dict(backend={backend!r}), source=dict(type="replay"))
        pipeline |= dict(conditions=dict(file="conditions.h5"), modules=[dict(type="cluster")])
        def make():
            results = [*stripunpack.cluster(*job, unpack={{}}), *stripunpack.results(pipeline, "cluster", job[0])]
            return results, list(stripunpack.batches(*job))
        def read(results, batches):
            ratios = [one.clusters.signal_to_noise.tolist() for one in results + batches]
            return ratios, results[0].digis.adc.tolist(), [result.lost_modules() for result in results]
        expected, unread = read(*make()), make()
        assert all(expected[0])
        if os.fork() == 0:
            os._exit(0 if read(*unread) == expected == read(*pickle.loads(pickle.dumps(unread))) else 1)
        assert os.wait()[1] == 0
        assert read(*unread) == expected
        """,
        cwd=generated,
    )
