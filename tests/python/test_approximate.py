"""The products of the heavy-ion chain, in Python and so through the embedding interface."""

import numpy as np


def test_events_and_batches_have_what_dump_prints(su, stripunpack, tmp_path, generated, backend):
    stripunpack("generate", "in.raw", "--hybrid", "--events", 1, "--feds", 4)
    dump = ["dump", "clusters", "in.raw", "--conditions", generated / "conditions.h5", "--hybrid"]
    expected = np.array(stripunpack(*dump, "--approximate").stdout.split(), int).reshape(-1, 6)[:, 2:].T
    first_strips = [int(line.split()[2]) for line in stripunpack(*dump, "--from-approximate").stdout.splitlines()]

    conditions = su.Conditions(generated / "conditions.h5", backend=backend)
    for function in su.cluster, su.batches:
        (result,) = function(tmp_path / "in.raw", conditions, hybrid=True, approximate=True)
        stored = result.approximate_clusters
        np.testing.assert_array_equal([stored.position, stored.width, stored.mean_charge, stored.saturated], expected)
        assert result.rebuilt_clusters.first_strip.tolist() == first_strips != []

    (result,) = su.unpack(tmp_path / "in.raw", conditions, suppress={"hybrid": True})
    digis = result.digis
    is_whole = digis.strip[127:] == digis.strip[:-127] + 127
    assert (
        np.unpackbits(result.restored_apvs.apvs).sum() >= 0.9 * (is_whole & (digis.strip[:-127] % 128 == 0)).sum() > 0
    )
