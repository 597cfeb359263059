"""What the id of a module says about its place and its sensor."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._columns import integers

__all__ = ["SUBDETECTORS", "TEC", "TIB", "TID", "TOB", "Modules", "decode"]

TIB, TID, TOB, TEC = 3, 4, 5, 6
SUBDETECTORS = {TIB: "TIB", TID: "TID", TOB: "TOB", TEC: "TEC"}

# The lowest bit and the width of the layer or wheel, the side and the ring.
_FIELDS = {
    TIB: ((14, 3), (12, 2), (0, 0)),
    TID: ((11, 2), (13, 2), (9, 2)),
    TOB: ((14, 3), (12, 2), (0, 0)),
    TEC: ((14, 4), (18, 2), (5, 3)),
}
_TRACKER = 1


class Modules(NamedTuple):
    """Each array has the shape of the detids. All are 0 for an id that is not of the strip tracker."""

    subdetector: NDArray[np.uint8]
    """`TIB`, `TID`, `TOB` or `TEC`."""
    layer: NDArray[np.uint8]
    """From 1; in the end caps the wheel."""
    side: NDArray[np.uint8]
    """1 for z < 0, and 2 for z > 0."""
    ring: NDArray[np.uint8]
    """From 1; 0 in the barrel."""
    stereo: NDArray[np.bool_]
    """Whether it is the stereo half of a double-sided module."""
    strips: NDArray[np.uint16]
    thickness_cm: NDArray[np.float32]
    """The active thickness, which `charge_cut` goes by."""


def decode(detids: ArrayLike) -> Modules:
    """Takes one detid, or an array of any shape."""
    given = integers("detids", detids, np.uint32)
    ids = given.ravel()
    subdetector, layer, side, ring = (np.zeros(ids.size, np.uint8) for _ in range(4))
    for part, fields in _FIELDS.items():
        rows = np.flatnonzero(ids >> 25 == _TRACKER << 3 | part)
        subdetector[rows] = part
        for column, (low, width) in zip((layer, side, ring), fields, strict=True):
            column[rows] = ids[rows] >> low & (1 << width) - 1
    known = subdetector != 0
    sensor = known * _core.strips_of_module(ids), known * _core.thickness_cm(ids)
    columns = subdetector, layer, side, ring, known & (ids & 3 == 1), *sensor
    return Modules._make(column.reshape(given.shape) for column in columns)
