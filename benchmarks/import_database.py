"""Times the import of a made-up database of the whole detector: python -m benchmarks.import_database PROGRAM"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import h5py
import numpy as np

from tests.helpers import databases

REPEATS = 5


def write_detector(path: Path, rows: list[tuple[int, int, int, int]]) -> None:
    random = np.random.default_rng(1)
    pairs = Counter(sorted(row[2] for row in rows))
    payloads = {
        "SiStripFedCablingRcd": databases.cabling(rows),
        "SiStripNoisesRcd": databases.strips({d: random.integers(20, 90, 256 * n) for d, n in pairs.items()}, 9),
        "SiStripPedestalsRcd": databases.strips({d: random.integers(100, 400, 256 * n) for d, n in pairs.items()}, 10),
        "SiStripDetVOffRcd": databases.voltages(list(pairs)[::100]),
        "RunInfoRcd": databases.run_info(range(51, 490)),
    }
    for record, kind in databases.CLASSES.items():
        if kind == "SiStripApvGain":
            payloads[record] = databases.gains({d: random.uniform(0.8, 1.2, 2 * n).tolist() for d, n in pairs.items()})
        elif kind == "SiStripBadStrip":
            payloads[record] = databases.bad_strips({d: [(int(random.integers(500)), 3)] for d in pairs})
    databases.write_database(path, {record: {1: payload} for record, payload in payloads.items()})


def measure(command: list[str], folder: Path) -> tuple[float, int]:
    """Seconds, and peak resident KiB. A child inherits its parent's peak, so a small Python starts it."""
    starter = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); print(r.getrusage(-1)[2])"
    start = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", starter, *command], cwd=folder)
    return time.perf_counter() - start, int(printed.split()[-1])


def main(program: str, folder: Path) -> None:
    generate = [program, "generate", "e.raw", "--events", "1", "--feds", "1", "--conditions", "simulated.h5"]
    subprocess.run(generate, cwd=folder, check=True, capture_output=True)
    with h5py.File(folder / "simulated.h5") as file:
        rows = list(zip(*(file[name][:].tolist() for name in ["fed", "channel", "detid", "pair"]), strict=True))
    write_detector(folder / "all.db", rows)
    arguments = ["conditions", "import", "all.db", "--run", "1", "--time", "2024-06-01T12:00Z", "-o", "c.h5", "--force"]
    seconds, peaks = zip(*(measure([program, *arguments], folder) for _ in range(REPEATS)), strict=True)
    print(f"{len(rows)} channels, {(folder / 'all.db').stat().st_size / 1e6:.0f} MB:", end=" ")
    print(f"{statistics.median(seconds):.2f} s (median of {REPEATS}), at most {max(peaks) / 1024:.0f} MiB resident")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).absolute()), Path(scratch))
