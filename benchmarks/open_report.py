"""Prints how long headless Chromium takes to draw a report: python benchmarks/open_report.py REPORT.html"""

import shutil
import statistics
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

REPEATS = 5
AFTER_NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def seconds_to_open(report: Path) -> float:
    """In a new browser, so that nothing is cached."""
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium-headless-shell")).new_page()
        page.goto(report.absolute().as_uri())
        page.wait_for_function("() => document.body.dataset.drawn")
        return float(page.evaluate(AFTER_NEXT_FRAME)) / 1000


if __name__ == "__main__":
    path = Path(sys.argv[1])
    seconds = statistics.median(seconds_to_open(path) for _ in range(REPEATS))
    print(f"{path}: {path.stat().st_size / 1e6:.2f} MB, drawn in {seconds:.2f} s (median of {REPEATS})")
