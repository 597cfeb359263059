"""The `stripunpack` command, which is the compiled program inside this package."""

import os
import signal
import sys
from pathlib import Path

PROGRAM = Path(__file__).parent / "bin/stripunpack"


def main() -> None:
    # Python ignores these two, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execve(PROGRAM, ["stripunpack", *sys.argv[1:]], {"STRIPUNPACK_PYTHON": sys.executable, **os.environ})


if __name__ == "__main__":
    main()
