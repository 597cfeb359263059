"""Results of the Python package as the lines that `dump` prints."""

import numpy as np


def cluster_lines(results, to_numpy=np.asarray):
    lines = []
    for event, result in enumerate(results):
        clusters = result.clusters
        detids = np.repeat(clusters.detid, np.diff(to_numpy(clusters.module_offsets)))
        offsets, amplitudes = to_numpy(clusters.amplitude_offsets).tolist(), to_numpy(clusters.amplitudes).tolist()
        rows = zip(detids, to_numpy(clusters.first_strip), offsets[:-1], offsets[1:], strict=True)
        lines += [f"{event} {d} {s} {','.join(map(str, amplitudes[a:b]))}" for d, s, a, b in rows]
    assert lines
    return lines


def digi_lines(results, to_numpy=np.asarray):
    lines = []
    for event, result in enumerate(results):
        digis = result.digis
        counts = np.diff(to_numpy(digis.channel_offsets))
        columns = digis.fed.repeat(counts), digis.channel.repeat(counts), to_numpy(digis.strip), to_numpy(digis.adc)
        lines += [" ".join(map(str, (event, *row))) for row in zip(*columns, strict=True)]
    assert lines
    return lines
