import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STRIPUNPACK_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin/stripunpack"
SHARED = Path(os.environ.get("STRIPUNPACK_SHARED", ROOT.parent / "shared"))
# A small file of each version of each of our formats. They are never rewritten.
FORMATS = ROOT / "tests/formats"
