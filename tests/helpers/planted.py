"""Simulated events with four known problems."""

import subprocess
from types import SimpleNamespace

import h5py
from helpers.monitoring import read_toy, write_toy
from helpers.paths import PROGRAM

PAYLOAD = 144  # where it begins, behind a full-debug header
CRC_TABLE = []
for byte in range(256):
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    CRC_TABLE.append(crc)


def words_reversed(data):
    return bytearray(b"".join(data[i : i + 8][::-1] for i in range(0, len(data), 8)))


def sealed(buffer):
    """The buffer with the right length and CRC in its trailer."""
    buffer[-4:-1] = (len(buffer) // 8).to_bytes(3, "little")
    buffer[-6:-4] = bytes(2)
    crc = 0xFFFF
    for byte in words_reversed(buffer):
        crc = (crc << 8 & 0xFFFF) ^ CRC_TABLE[crc >> 8 ^ byte]
    buffer[-6:-4] = crc.to_bytes(2, "little")
    return buffer


def unlocked(buffer, channel):
    bit = 6 * (11 - channel % 12) + 5
    buffer[16 + 16 * (channel // 12) + bit // 8] &= ~(1 << bit % 8)
    return sealed(buffer)


def restamped(buffer, trigger=0, crossing=0):
    """Adds to the two numbers in the DAQ header."""
    buffer[:8] = (int.from_bytes(buffer[:8], "little") + (trigger << 32) + (crossing << 20)).to_bytes(8, "little")
    return sealed(buffer)


def with_groups(buffer, channel, groups):
    """Replaces the strips of a channel, in the mode zs8."""
    stream = words_reversed(buffer[PAYLOAD:-8])
    length_at = [slice(30 + 16 * unit, 32 + 16 * unit) for unit in range(8)]
    lengths = [int.from_bytes(buffer[place], "little") for place in length_at]
    unit = channel // 12
    start = position = sum(length + -length % 8 for length in lengths[:unit])
    for _ in range(channel % 12):
        position += int.from_bytes(stream[position : position + 2], "little")
    end = position + int.from_bytes(stream[position : position + 2], "little")
    replacement = (7 + len(groups)).to_bytes(2, "little") + stream[position + 2 : position + 7] + groups
    data = stream[start:position] + replacement + stream[end : start + lengths[unit]]
    stream[start : start + lengths[unit] + -lengths[unit] % 8] = data + bytes(-len(data) % 8)
    buffer[length_at[unit]] = len(data).to_bytes(2, "little")
    return sealed(buffer[:PAYLOAD] + words_reversed(stream) + buffer[-8:])


def plant(folder, events=40):
    """Writes run.bin and conditions.h5 for the whole detector, and says what is wrong where."""
    arguments = ["run.bin", "--events", str(events), "--mode", "zs8", "--conditions", "conditions.h5"]
    subprocess.run([PROGRAM, "generate", *arguments], cwd=folder, check=True, capture_output=True)
    with h5py.File(folder / "conditions.h5") as file:
        cabling = list(zip(*(file[name][:].tolist() for name in ("fed", "channel", "detid")), strict=True))
    detid_of = {(fed, channel): detid for fed, channel, detid in cabling}
    found = SimpleNamespace(
        crc_fed=123,
        crc_from=events // 2,
        unlocked=(301, 17),
        unlocked_detid=detid_of[301, 17],
        dead=detid_of[207, 40],
        hot=detid_of[415, 30],
        channels_of=lambda module: [(fed, channel) for fed, channel, detid in cabling if detid == module],
    )
    busy = b"".join(bytes([first, 4, 40, 90, 80, 30]) for first in range(0, 256, 16))
    changes = [(place, b"") for place in found.channels_of(found.dead)]
    changes += [(place, busy) for place in found.channels_of(found.hot)]

    run = read_toy(folder / "run.bin")
    for number, feds in enumerate(run):
        if number >= found.crc_from:
            feds[found.crc_fed][-6] ^= 1
        feds[found.unlocked[0]] = unlocked(feds[found.unlocked[0]], found.unlocked[1])
        for (fed, channel), groups in changes:
            feds[fed] = with_groups(feds[fed], channel, groups)
    write_toy(folder / "run.bin", run)
    return found
