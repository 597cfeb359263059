"""Reads the results of monitors, and reads and writes events that a test can then change."""

import json
import struct

MARKER = b"\xff" * 8


def table(result, name):
    """The rows of a table, as dictionaries."""
    return [dict(zip(result[name]["columns"], row, strict=True)) for row in result[name]["rows"]]


def load(path):
    return json.loads(path.read_text())


def read_toy(path):
    """For each event of a .bin file, its buffers by FED."""
    data, offset, events = path.read_bytes(), 0, []
    while offset < len(data):
        if data[offset : offset + 8] == MARKER:
            events.append({})
            offset += 8
        else:
            size, fed = struct.unpack_from("<Qi", data, offset)
            events[-1][fed] = bytearray(data[offset + 12 : offset + 12 + size])
            offset += 12 + size
    return events


def write_toy(path, events):
    with path.open("wb") as file:
        for feds in events:
            file.write(MARKER + b"".join(struct.pack("<Qi", len(data), fed) + data for fed, data in feds.items()))
