"""A simulated pedestal run as arrays that a test can read and change."""

import numpy as np

STRIP = np.arange(256)
READOUT_POSITION = 2 * (16 * (STRIP % 8) + 4 * (STRIP // 8 % 4) + STRIP % 128 // 32) + STRIP // 128


class PedestalRun:
    """The first FED of a .bin file in the mode virgin_raw, changed in place. A change spoils the CRC."""

    def __init__(self, path, events):
        self.bytes = np.memmap(path, np.uint8, "r+").reshape(events, -1)

    @staticmethod
    def places(channel):
        """Of the low and the high byte of each strip."""
        unit_bytes = 12 * 515 + 4
        position = channel // 12 * unit_bytes + channel % 12 * 515 + 3 + 2 * READOUT_POSITION
        before = 8 + 12 + 144  # the event's marker, the FED's size and id, and its headers
        return before + (position ^ 7), before + ((position + 1) ^ 7)

    def read(self, channel):
        """By event and strip."""
        low, high = self.places(channel)
        return self.bytes[:, low] + 256.0 * self.bytes[:, high]

    def write(self, channel, values):
        low, high = self.places(channel)
        self.bytes[:, high], self.bytes[:, low] = np.divmod(values.round().clip(0, 1023).astype(int), 256)

    def unlock(self, channel, events):
        bit = 6 * (11 - channel % 12) + 5
        self.bytes[events, 8 + 12 + 16 + 16 * (channel // 12) + bit // 8] &= 255 - (1 << bit % 8)
