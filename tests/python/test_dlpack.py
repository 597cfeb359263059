"""Results that stay on the GPU, handed to CuPy and PyTorch."""

import gc

import pytest
from helpers.arrays import cluster_lines, digi_lines

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.fixture(params=["cupy", "torch"])
def to_numpy(request, gpu):
    """Takes an array over on a stream of the consumer's own, and copies it from there."""
    library = pytest.importorskip(request.param)
    stream = library.cuda.Stream(non_blocking=True) if request.param == "cupy" else library.cuda.Stream()

    def convert(array):
        assert array.__dlpack_device__() == (2, 0)
        with stream if request.param == "cupy" else library.cuda.stream(stream):
            taken = library.from_dlpack(array)
            return taken.get() if request.param == "cupy" else taken.cpu().numpy()

    return convert


def test_the_golden_clusters_are_handed_over(su, golden, to_numpy):
    events, conditions, lines = golden
    results = su.cluster(events, su.Conditions(conditions, backend="cuda"), preset="hlt", on_gpu=True)
    assert cluster_lines(results, to_numpy) == lines.splitlines()


def test_digis_are_handed_over_after_their_pipeline_has_gone(su, generated, dumped, to_numpy):
    config = {"source": {"type": "replay"}, "modules": [{"type": "unpack"}]}
    results = list(su.results(config, "unpack", generated / "events.raw", on_gpu=True))
    gc.collect()
    assert digi_lines(results, to_numpy) == dumped("digis").splitlines()
    assert to_numpy(results[0].status.channels).shape == (440, 96)


def test_an_event_without_digis_is_handed_over(su, to_numpy):
    assert to_numpy(su.unpack({}, backend="cuda", on_gpu=True).digis.adc).size == 0


def test_memory_is_not_reused_under_a_consumer_that_is_still_queued(su, generated):
    torch = pytest.importorskip("torch")
    conditions = su.Conditions(generated / "conditions.h5", backend="cuda")
    expected = next(su.cluster(generated / "events.raw", conditions)).clusters.amplitudes
    results = su.cluster(generated / "events.raw", conditions, on_gpu=True)
    with torch.cuda.stream(torch.cuda.Stream()):
        amplitudes = torch.from_dlpack(next(results).clusters.amplitudes)
        copy = torch.empty_like(amplitudes)
        torch.cuda._sleep(500_000_000)
        copy.copy_(amplitudes)
        del amplitudes
        for result in results:
            del result
        assert (copy.cpu().numpy() == expected).all()
