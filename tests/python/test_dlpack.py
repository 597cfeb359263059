"""Results that stay on the GPU, handed to CuPy and PyTorch."""

import gc
import pickle

import numpy as np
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


def test_batches_are_handed_over(su, generated, to_numpy):
    job = generated / "events.raw", generated / "conditions.h5"
    options = {"backend": "cuda", "events_per_launch": 3}
    (host,), (batch,) = (su.batches(*job, unpack={}, options=options, on_gpu=on_gpu) for on_gpu in (False, True))
    clusters, digis = batch.clusters, batch.digis
    assert clusters.offsets.tolist() == host.clusters.offsets.tolist()
    assert digis.offsets.tolist() == host.digis.offsets.tolist()
    detids = np.tile(clusters.module_detid, 3).repeat(np.diff(to_numpy(clusters.module_offsets)))
    assert np.array_equal(detids, host.clusters.detid)
    for name in host.clusters.columns:
        column = to_numpy(clusters[name])
        assert (column.dtype, column.tobytes()) == (host.clusters[name].dtype, host.clusters[name].tobytes())
    assert np.array_equal(np.diff(to_numpy(clusters.amplitude_offsets)), host.clusters.size)
    assert np.array_equal(to_numpy(clusters.amplitudes), host.amplitudes.adc)
    assert np.array_equal(to_numpy(digis.adc), host.digis.adc)
    assert to_numpy(batch.status.channels).shape == (3 * 440, 96)


def test_what_needs_the_host_is_refused(su, generated):
    job = generated / "events.raw", su.Conditions(generated / "conditions.h5", backend="cuda")
    result, batch = next(su.cluster(*job, on_gpu=True)), next(su.batches(*job, on_gpu=True))
    for name in "size", "charge", "barycenter", "signal_to_noise":
        with pytest.raises(su.ConfigError, match="leave out on_gpu"):
            getattr(result.clusters, name)
    for holder in result, batch:
        with pytest.raises(su.ConfigError, match="leave out on_gpu"):
            pickle.dumps(holder)
