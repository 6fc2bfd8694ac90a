"""Takes an MP4's video apart and puts one together, for files that no muxer here would write."""

import dataclasses
import json
import pathlib
import struct
import subprocess

TIMESCALE = 12800
PERIOD = 512  # 25 frames a second
UPRIGHT = (1, 0, 0, 1)


@dataclasses.dataclass
class Sample:
    data: bytes
    shift: int = 0  # from its decoding to its presentation
    key: bool = False


@dataclasses.dataclass
class Track:
    entry: bytes  # the sample entry, which is a box
    samples: list[Sample]


def read(path):
    words = ["ffprobe", "-v", "error", "-select_streams", "v", "-show_packets", "-of", "json", path]
    packets = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)["packets"]
    data = pathlib.Path(path).read_bytes()
    start = data.rindex(b"stsd") + 12
    entry = data[start : start + int.from_bytes(data[start : start + 4])]
    samples = [
        Sample(data[int(p["pos"]) :][: int(p["size"])], p["pts"] - p["dts"], "K" in p["flags"])
        for p in packets
    ]
    return Track(entry, samples)


def box(kind, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), kind.encode()) + body


def words(*values):
    return struct.pack(f">{len(values)}i", *values)


def table(kind, rows):
    return box(kind, words(0, len(rows)), *(words(*row) for row in rows))


def matrix(a, b, c, d):
    return words(a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)


def sample_tables(track, offset, sync_table):
    samples = track.samples
    tables = [
        box("stsd", words(0, 1), track.entry),
        table("stts", [(len(samples), PERIOD)]),
        table("stsc", [(1, len(samples), 1)]),
        box("stsz", words(0, 0, len(samples), *(len(s.data) for s in samples))),
        table("stco", [(offset,)]),
    ]
    if sync_table:
        tables.append(table("stss", [(i + 1,) for i, s in enumerate(samples) if s.key]))
    if any(s.shift for s in samples):
        tables.append(table("ctts", [(1, s.shift) for s in samples]))
    return box("stbl", *tables)


def write(path, track, *, first_box="ftyp", sync_table=True, turn=UPRIGHT, edits=()):
    """`edits` are pairs of the first frame and the number of frames."""
    duration = len(track.samples) * PERIOD
    start = box(first_box, b"isom", words(0), b"isom")
    edit_rows = [(count * PERIOD, first * PERIOD, 1 << 16) for first, count in edits]
    media = box(
        "mdia",
        box("mdhd", words(0, 0, 0, TIMESCALE, duration, 0)),
        box("hdlr", words(0, 0), b"vide", bytes(13)),
        box("minf", sample_tables(track, len(start) + 8, sync_table)),
    )
    moov = box(
        "moov",
        box("mvhd", words(0, 0, 0, TIMESCALE, duration), bytes(16), matrix(*UPRIGHT), bytes(28)),
        box(
            "trak",
            box("tkhd", words(3, 0, 0, 1, 0, duration), bytes(16), matrix(*turn), bytes(8)),
            box("edts", table("elst", edit_rows)) if edits else b"",
            media,
        ),
    )
    pathlib.Path(path).write_bytes(start + box("mdat", *(s.data for s in track.samples)) + moov)


def resized(track, width, height):
    """With another size in the container."""
    entry = track.entry[:32] + struct.pack(">HH", width, height) + track.entry[36:]
    return Track(entry, track.samples)


def with_lengths(*units):
    return b"".join(words(len(unit)) + unit for unit in units)


def parameter_sets(track):
    """The units in avcC or hvcC, without SEI."""
    units = []

    def take(data, count):
        for _ in range(count):
            size = int.from_bytes(data[:2])
            units.append(data[2 : 2 + size])
            data = data[2 + size :]
        return data

    if b"avcC" in track.entry:
        rest = track.entry.partition(b"avcC")[2]
        rest = take(rest[6:], rest[5] & 31)
        take(rest[1:], rest[0])
        return units
    rest = track.entry.partition(b"hvcC")[2][23:]
    for _ in range(3):
        rest = take(rest[3:], int.from_bytes(rest[1:3]))
    return units


def with_sets_in_band(track, at=0):
    """Its samples from one on, the first of which now holds the parameter sets."""
    first, *others = track.samples[at:]
    data = with_lengths(*parameter_sets(track)) + first.data
    return [dataclasses.replace(first, data=data), *others]
