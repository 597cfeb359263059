"""Files of raw events, made from the descriptions of their formats. An event is (run, lumi, event, {FED id: bytes})."""

import json
import lzma
import random
import struct
import zlib

import zstandard

CRC_TABLE = list(range(256))
for _ in range(8):
    CRC_TABLE = [value >> 1 ^ (0x82F63B78 if value & 1 else 0) for value in CRC_TABLE]


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = crc >> 8 ^ CRC_TABLE[(crc ^ byte) & 0xFF]
    return crc ^ 0xFFFFFFFF


def fragment(fed, inner=b""):
    return struct.pack("<Q", 5 << 60 | fed << 8) + inner + struct.pack("<Q", 10 << 60 | (len(inner) // 8 + 2) << 32)


def tcds(run, lumi, number):
    return fragment(1024, struct.pack("<32xI24xI24xQ", run, lumi, number))


def some_events(count, first=0):
    rng = random.Random(first)
    return [
        (7, 1 + i // 2, 100 + i, {fed: fragment(fed, rng.randbytes(8 * rng.randrange(9))) for fed in (3, 50, 489, 900)})
        for i in range(first, first + count)
    ]


def frd_event(event, version=6, padding=0, flags=0):
    run, lumi, number, feds = event
    payload = b"".join(feds.values())
    header = struct.pack("<HHII" + "IQ"[version == 4], version, flags, run, lumi, number)
    if version == 2:
        return header + struct.pack("<1024I", *(len(feds.get(fed, b"")) for fed in range(1024))) + payload
    if version in (3, 4):
        return header + struct.pack("<III", len(payload), padding, zlib.adler32(payload)) + payload + bytes(padding)
    return header + struct.pack("<II", len(payload), crc32c(payload)) + payload


def frd(events, version=6, file_header=0, **options):
    body = b"".join(frd_event(event, version, **options) for event in events)
    headers = {
        0: b"",
        1: struct.pack("<8sHHIQ", b"RAW_0001", 24, len(events), 1, 24 + len(body)),
        2: struct.pack("<8sHHIIIQ", b"RAW_0002", 32, 0, len(events), 7, 1, 32 + len(body)),
    }
    return headers[file_header] + body


def toy(events):
    return b"".join(
        b"\xff" * 8 + b"".join(struct.pack("<Qi", len(data), fed) + data for fed, data in event[3].items())
        for event in events
    )


def read_toy(data):
    """The FEDs of each event."""
    events, offset = [], 0
    while offset < len(data):
        if data[offset : offset + 8] == b"\xff" * 8:
            events.append({})
            offset += 8
        else:
            size, fed = struct.unpack_from("<Qi", data, offset)
            events[-1][fed] = data[offset + 12 : offset + 12 + size]
            offset += 12 + size
    return events


def counted(data):
    return struct.pack(">I", 0x40000000 | len(data)) + data


def framed(version, data=b""):
    """An object in ROOT's framing. Version 0 stands for the old form, with a checksum."""
    return counted(struct.pack(">H", version) + (b"" if version else b"sum!") + data)


def collection(feds, old=False):
    slots = 1024 if old else 4097
    column = b"".join(struct.pack(">I", len(feds.get(fed, b""))) + feds.get(fed, b"") for fed in range(slots))
    vector = (b"\0\0sum!" if old else b"\0\x0a") + struct.pack(">I", slots) + framed(9, column)
    return framed(0 if old else 11, framed(0) + framed(0x4009, vector))


def renumbered(data, offset, version):
    return data[:offset] + struct.pack(">H", version) + data[offset + 2 :]


def object_wise_collection(feds):
    slots = [framed(10, framed(9, struct.pack(">I", len(data)) + data)) for data in feds.values()]
    return framed(11, framed(0) + framed(9, struct.pack(">I", len(slots)) + b"".join(slots)))


# Sound objects that the program does not read, by what it says of them: {the function to replace: its stand-in}.
UNKNOWN_LAYOUTS = {
    "FEDRawDataCollection is stored in a version, 12,": {
        "collection": lambda feds: renumbered(collection(feds), 4, 12)
    },
    "FEDRawData is stored in a version, 11,": {"collection": lambda feds: renumbered(collection(feds), 22, 11)},
    "FEDRawDataCollection is stored in a layout": {"collection": object_wise_collection},
    "edm::EventID is stored in a version, 13,": {"auxiliary": lambda event: renumbered(auxiliary(event), 33, 13)},
    "edm::EventAuxiliary is stored in a layout": {"auxiliary": lambda event: auxiliary(event) + bytes(4)},
}


def auxiliary(event, old=False, real=True):
    numbers = framed(10, struct.pack(">III" if old else ">IIQ", *event[:3]))
    return framed(11, bytes(23)) + numbers + framed(9, b"\0") + framed(10, bytes(8)) + struct.pack(">IB16x", 0, real)


def auxiliary_of_2009(event):
    """The id has no lumi section."""
    run, lumi, number = event[:3]
    members = framed(0, bytes(23)) + framed(0, struct.pack(">II", run, number)) + framed(8, b"\0") + framed(0, bytes(8))
    return members + struct.pack(">IB16x", lumi, 1)


def streamer_body(event, products, version=11, collection=collection, auxiliary=auxiliary, objects=None):
    """`products` maps labels to FEDs, or to None for a product that the event lacks."""
    start = b"\xff" * 4 + b"edm::SendEvent\0"
    members = framed(11, auxiliary(event)) + framed(9) * (objects or (3 if version == 10 else 5))
    first_product = 4 + len(start) + 6 + len(members) + 12
    pointers, descriptions, tag = b"", b"", None
    for label, feds in products.items():
        names = b"".join(
            framed(9, bytes([len(name)]) + name.encode()) for name in (label, "HLT", "FEDRawDataCollection")
        )
        descriptions += counted(b"\xff" * 4 + b"edm::BranchDescription\0" + framed(13, bytes(4) + names))
        if feds is None:
            pointers += bytes(4)
            continue
        name = tag or b"\xff" * 4 + b"edm::Wrapper<FEDRawDataCollection>\0"
        tag = tag or struct.pack(">I", 0x80000000 | first_product + len(pointers) + 4 + 2)
        data = b"\1" + collection(feds) if version == 10 else collection(feds) + b"\1"
        pointers += counted(name + framed(3 if version == 10 else 4, framed(4) + data))
    listed = framed(0x4009, struct.pack(">HI", 13, len(products)) + pointers + descriptions + b"\1" * len(products))
    return counted(start + framed(version, members + listed + bytes(4 * (version - 10))))


COMPRESSIONS = {
    "zlib": zlib.compress,
    "zstd": lambda body: b"ZS\0\0" + zstandard.compress(body),
    "xz": lambda body: b"XZ\0\0" + lzma.compress(body, preset=1),
    "none": bytes,
}
STREAMER_INIT = struct.pack("<BIB34x", 1, 40, 11)


def streamer_message(event, body, compression="zlib", stated=None):
    run, lumi, number = event[:3]
    stored = COMPRESSIONS[compression](body)
    size = stated or (0 if compression == "none" else len(body))
    rest = struct.pack("<BIQII8xI2xI2xI", 11, run, number, lumi, size, 9, 5, zlib.adler32(stored))
    rest += b"\4host" + struct.pack("<I", len(stored)) + stored
    return struct.pack("<BI", 2, 5 + len(rest)) + rest


def streamer(events, compression="zlib", version=11):
    bodies = [streamer_body(event, {"rawDataCollector": event[3]}, version) for event in events]
    messages = [streamer_message(event, body, compression) for event, body in zip(events, bodies, strict=True)]
    return STREAMER_INIT + streamer_message((0, 0, 0), b"metadata", compression) + b"".join(messages)


def sizes(events):
    """What `listed` gives for these events."""
    return [(*event[:3], {fed: len(data) for fed, data in event[3].items()}) for event in events]


def listed(done):
    """The events in the output of `inspect --json`."""
    return [
        (event["run"], event["lumi"], event["event"], {int(fed): size for fed, size in event["feds"].items()})
        for event in json.loads(done.stdout)["events"]
    ]
