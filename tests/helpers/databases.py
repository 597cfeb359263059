"""Writes conditions databases and their payloads, as CMSSW would."""

import hashlib
import sqlite3
import struct
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

START = bytes.fromhex("7f0112 0000")
HEADER = b"\0\0"
UNSET = 2**32 - 1
INSERTED = "2024-07-01 08:00:00.000000"
CLASSES = {
    "SiStripFedCablingRcd": "SiStripFedCabling",
    "SiStripNoisesRcd": "SiStripNoises",
    "SiStripPedestalsRcd": "SiStripPedestals",
    "SiStripApvGainRcd": "SiStripApvGain",
    "SiStripApvGain2Rcd": "SiStripApvGain",
    **{f"SiStripBad{kind}Rcd": "SiStripBadStrip" for kind in ["Channel", "Fiber", "Module", "Strip"]},
    "SiStripDetVOffRcd": "SiStripDetVOff",
    "RunInfoRcd": "RunInfo",
}


def integers(*values: int) -> bytes:
    def one(value: int) -> bytes:
        size = (value.bit_length() + 7) // 8 if value >= 0 else max(1, ((~value).bit_length() + 7) // 8)
        return struct.pack("b", -size if value < 0 else size) + (value % (1 << 8 * size)).to_bytes(size, "little")

    return b"".join(map(one, values))


def numbers(values: Sequence[int]) -> bytes:
    return integers(len(values), 0, *values)


def objects(rows: Sequence[Sequence[int]]) -> bytes:
    """The first vector of its class."""
    return HEADER + integers(len(rows), 0) + HEADER * bool(rows) + b"".join(integers(*row) for row in rows)


def index(sizes: Mapping[int, int]) -> list[tuple[int, int, int]]:
    return [(detid, *part) for detid, part in zip(sizes, pairwise([0, *accumulate(sizes.values())]), strict=True)]


def strips(modules: Mapping[int, ArrayLike], bits: int) -> bytes:
    """Noise has 9 bits in unsigned bytes, and pedestals have 10 in signed ones."""
    packed = {
        detid: np.packbits(np.asarray(values)[:, None] >> np.arange(bits) & 1, bitorder="little")[::-1].tobytes()
        for detid, values in modules.items()
    }
    codes = [integers(byte - 256 if bits == 10 and byte > 127 else byte) for byte in range(256)]
    sizes = {detid: len(part) for detid, part in packed.items()}
    body = b"".join(b"".join(map(codes.__getitem__, part)) for part in packed.values())
    return START + integers(sum(sizes.values()), 0) + body + objects(index(sizes))


def gains(modules: Mapping[int, Sequence[float]]) -> bytes:
    bits = np.array([gain for values in modules.values() for gain in values], np.float32).view(np.uint32)
    columns = zip(*index({detid: len(values) for detid, values in modules.items()}), strict=True)
    return START + numbers(bits.tolist()) + b"".join(map(numbers, columns))


def bad_strips(modules: Mapping[int, Sequence[tuple[int, int]]]) -> bytes:
    words = [first << 22 | count << 12 | 5 for runs in modules.values() for first, count in runs]
    return START + numbers(words) + objects(index({detid: len(runs) for detid, runs in modules.items()}))


def voltages(off: Iterable[int]) -> bytes:
    return START + numbers([detid * 4 + 2 for detid in off])


def run_info(feds: Sequence[int]) -> bytes:
    return START + integers(7, -1, 1) + b"a" + integers(0, 0) + numbers(feds) + bytes(6) + 2 * numbers([])


def cabling(rows: Sequence[tuple[int, int, int, int]], channels: int = 96) -> bytes:
    """The rows are (fed, channel, detid, pair), and have all pairs of their modules."""
    pairs = {detid: pair + 1 for _, _, detid, pair in sorted(rows, key=lambda row: row[3])}
    feds = sorted({row[0] for row in rows})
    connections = [[0xFFFF] * 7 + [UNSET] * 2 + [0xFFFF] * 6 + [0] * 4] * (channels * len(feds))
    parts = {fed: (begin, end) for fed, begin, end in index(dict.fromkeys(feds, channels))}
    for fed, channel, detid, pair in rows:
        apv = 36 if pair == pairs[detid] - 1 else 32 + 2 * pair
        members = [1, 13, 6, 125, 30, apv, apv + 1, 77, detid, pairs[detid], 1, 2, fed, channel, 0, 84, 0, 84, 84]
        connections[parts[fed][0] + channel] = members
    ranges = [parts.get(fed, (UNSET, UNSET)) for fed in range(50, feds[-1] + 1)]
    return START + numbers(feds) + objects(ranges) + objects(connections) + 2 * numbers([])


def write_database(path: Path, tags: Mapping[str, Mapping[int, bytes]], sql: str = "") -> None:
    """`tags` has the payloads of each record by their first keys. A tag is named as its record without `Rcd`, and all
    are in the global tag GT. `sql` then changes the tables."""
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            PRAGMA synchronous = OFF;
            CREATE TABLE TAG(NAME, TIME_TYPE, OBJECT_TYPE, END_OF_VALIDITY);
            CREATE TABLE IOV(TAG_NAME, SINCE, PAYLOAD_HASH, INSERTION_TIME);
            CREATE TABLE PAYLOAD(HASH PRIMARY KEY, OBJECT_TYPE, DATA);
            CREATE TABLE GLOBAL_TAG(NAME, SNAPSHOT_TIME);
            CREATE TABLE GLOBAL_TAG_MAP(GLOBAL_TAG_NAME, RECORD, LABEL, TAG_NAME);
            INSERT INTO GLOBAL_TAG VALUES('GT', '2024-07-01 08:00:00');""")
        for record, payloads in tags.items():
            tag, kind = record.removesuffix("Rcd"), CLASSES[record]
            database.execute("INSERT INTO TAG VALUES(?, ?, ?, -1)", (tag, "Time" if "VOff" in tag else "Run", kind))
            database.execute("INSERT INTO GLOBAL_TAG_MAP VALUES('GT', ?, '-', ?)", (record, tag))
            for since, data in payloads.items():
                digest = hashlib.sha1(kind.encode() + data).hexdigest()
                database.execute("INSERT INTO IOV VALUES(?, ?, ?, ?)", (tag, since, digest, INSERTED))
                database.execute("INSERT OR IGNORE INTO PAYLOAD VALUES(?, ?, ?)", (digest, kind, data))
        database.executescript(sql)
