"""Shows how time and memory grow with ten times the file, the hits in an event, and the share of damaged FEDs."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

PIPELINE = Path(__file__).parents[1] / "config/trigger.yaml"
PASSES = 40
USUAL = {"events": 500, "occupancy": 0.0165, "damage": 0.01}


def measure(program: Path, settings: dict[str, float]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--{key}={value}" for key, value in settings.items()]
        generate = [str(program), "generate", "in.raw", "--conditions", "c.h5", *flags]
        subprocess.run(generate, cwd=folder, check=True, capture_output=True)
        run = [str(program), "run", str(PIPELINE), *["in.raw"] * PASSES, "--conditions", "c.h5", "--summary", "s.json"]
        _, status, usage = os.wait4(subprocess.Popen(run, cwd=folder, stderr=subprocess.DEVNULL).pid, 0)
        summary = json.loads(Path(folder, "s.json").read_text())
        if status != 0:
            raise SystemExit(summary["error"])
        return (
            f"{Path(folder, 'in.raw').stat().st_size / 1e6:.0f} MB, {summary['seconds']:.2f} s, "
            f"{usage.ru_maxrss >> 10} MiB resident, {summary['device_memory']['peak_bytes'] >> 20} MiB on the device"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as build/bin/stripunpack")
    program = parser.parse_args().program.resolve()
    print("usual:", measure(program, USUAL))
    for key, value in USUAL.items():
        print(f"ten times the {key}:", measure(program, {**USUAL, key: 10 * value}))


if __name__ == "__main__":
    main()
