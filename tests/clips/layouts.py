"""Matroska and AVI files in layouts that no muxer here would write. Usage: layouts.py FOLDER"""

import itertools
import pathlib
import struct
import subprocess
import sys

FRAMES, WIDTH, HEIGHT, MILLISECONDS = 24, 64, 48, 40


def pictures():
    """JPEG pictures, each of another size."""
    words = f"-f lavfi -i testsrc2=s={WIDTH}x{HEIGHT} -frames:v {FRAMES} -f mjpeg -"
    data = subprocess.check_output(["ffmpeg", "-nostdin", "-v", "error", *words.split()])
    return [b"\xff\xd8" + rest for rest in data.split(b"\xff\xd8")[1:]]


def batches(frames, size):
    return [(start, frames[start : start + size]) for start in range(0, len(frames), size)]


def number(value):
    return (1 << 28 | value).to_bytes(4)


def element(name, *parts, has_size=True):
    body = b"".join(part.to_bytes(4) if isinstance(part, int) else part for part in parts)
    return bytes.fromhex(name) + (number(len(body)) if has_size else b"\xff") + body


def lace_sizes(lacing, sizes):
    if lacing == "xiph":
        return b"".join(b"\xff" * (size // 255) + bytes([size % 255]) for size in sizes)
    if lacing == "ebml":
        steps = [b - a + (1 << 27) - 1 for a, b in itertools.pairwise(sizes)]
        return b"".join(map(number, [sizes[0], *steps]))
    return b""


def block(frames, time, lacing, track):
    if lacing == "fixed":
        frames = [frame.ljust(max(map(len, frames)), b"\0") for frame in frames]
    table = bytes([len(frames) - 1]) + lace_sizes(lacing, [len(frame) for frame in frames[:-1]])
    flags = 0x80 | [None, "xiph", "fixed", "ebml"].index(lacing) << 1
    header = struct.pack(">BhB", 0x80 | track, time * MILLISECONDS, flags)
    return header + (table if lacing else b"") + b"".join(frames)


def matroska(frames, lacing=None, groups=False, has_sizes=True, stray=b"", last_track=1):
    size = element("e0", element("b0", WIDTH), element("ba", HEIGHT))
    track = [element("d7", 1), element("83", 1), element("86", b"V_MJPEG"), size]
    track.append(element("23e383", MILLISECONDS * 10**6))
    parts = [element("1549a966", element("2ad7b1", 10**6))]
    parts.append(element("1654ae6b", element("ae", *track)))
    for start, some in batches(frames, 12):
        blocks = [element("e7", start * MILLISECONDS), stray]
        for time, laces in batches(some, 4 if lacing else 1):
            data = block(laces, time, lacing, last_track if start + time == FRAMES - 1 else 1)
            duration = element("9b", len(laces) * MILLISECONDS)
            group = element("a0", element("a1", data), duration)
            blocks.append(group if groups else element("a3", data))
        parts.append(element("1f43b675", *blocks, has_size=has_sizes))
    head = element("1a45dfa3", element("4282", b"matroska"))
    return head + element("18538067", *parts, has_size=has_sizes)


def chunk(name, *parts):
    body = b"".join(parts)
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def avi_header(count, *more):
    main = struct.pack("<10I16x", MILLISECONDS * 1000, 0, 0, 0, count, 0, 1, 0, WIDTH, HEIGHT)
    stream = struct.pack("<4s4s12x4I20x", b"vids", b"MJPG", MILLISECONDS, 1000, 0, count)
    picture = struct.pack("<3I2H4s20x", 40, WIDTH, HEIGHT, 1, 24, b"MJPG")
    streams = chunk(b"LIST", b"strl", chunk(b"strh", stream), chunk(b"strf", picture), *more)
    return chunk(b"LIST", b"hdrl", chunk(b"avih", main), streams)


def avi(frames, listed=FRAMES, in_records=False):
    media, index = b"movi", []
    for frame in frames:
        offset = len(media) + 12 * in_records
        index.append(struct.pack("<4s3I", b"00dc", 0x10, offset, len(frame)))
        data = chunk(b"00dc", frame)
        media += chunk(b"LIST", b"rec ", data) if in_records else data
    idx1 = chunk(b"idx1", *index[:listed]) if listed else b""
    return chunk(b"RIFF", b"AVI ", avi_header(len(frames)), chunk(b"LIST", media), idx1)


def open_dml(frames, listed=FRAMES // 2):
    """Two RIFF chunks, each with an index of its first `listed` frames."""

    def header(entries):
        table = struct.pack("<HBBI4s12x", 4, 0, 0, 2, b"00dc") + b"".join(entries)
        return avi_header(len(frames), chunk(b"indx", table.ljust(56, b"\0")))

    position, entries, lists = 12 + len(header([])), [], []
    for _, some in batches(frames, FRAMES // 2):
        media, index = b"movi", []
        for frame in some:
            index.append(struct.pack("<2I", len(media) + 16, len(frame)))
            media += chunk(b"00dc", frame)
        table = struct.pack("<HBBI4sQ4x", 2, 0, 1, listed, b"00dc", position)
        table = chunk(b"ix00", table, *index[:listed])
        entries.append(struct.pack("<Q2I", position + 8 + len(media), len(table), listed))
        lists.append(chunk(b"LIST", media, table))
        position += len(lists[-1]) + 12
    return chunk(b"RIFF", b"AVI ", header(entries), lists[0]) + chunk(b"RIFF", b"AVIX", lists[1])


def layouts():
    """Each file's name, its bytes, and why our reader declines it."""
    frames = pictures()
    disagrees = "an index that disagrees with the chunks"
    return {
        "plain.mkv": (matroska(frames), ""),
        "groups.mkv": (matroska(frames, groups=True), ""),
        "unknown-sizes.mkv": (matroska(frames, has_sizes=False), ""),
        "xiph-laces.mkv": (matroska(frames, "xiph"), ""),
        "fixed-laces.mkv": (matroska(frames, "fixed"), ""),
        "ebml-laces-in-groups.mkv": (matroska(frames, "ebml", groups=True), ""),
        "void.mkv": (matroska(frames, stray=element("ec", bytes(9))), ""),
        "stray.mkv": (matroska(frames, stray=element("c9", 7)), "an unknown element in a cluster"),
        "other-track.mkv": (matroska(frames, last_track=2), "a block of no track"),
        "twice.mkv": (matroska(frames) * 2, "bytes behind the segment"),
        "cut.mkv": (matroska(frames)[:-99], "the file is truncated"),
        "plain.avi": (avi(frames), ""),
        "no-index.avi": (avi(frames, listed=0), ""),
        "records.avi": (avi(frames, in_records=True), ""),
        "dropped.avi": (avi([*frames[:9], b"", *frames[10:]]), ""),
        "padded.avi": (avi(frames) + bytes(300) + b"LIST", ""),
        "open-dml.avi": (open_dml(frames), ""),
        "short-index.avi": (avi(frames, listed=20), disagrees),
        "short-open-dml.avi": (open_dml(frames, listed=9), disagrees),
        "chunk-behind.avi": (
            avi(frames, listed=0) + chunk(b"00dc", frames[0]),
            "bytes behind the last RIFF chunk",
        ),
        "cut.avi": (avi(frames)[:-999], "the file is truncated"),
    }


if __name__ == "__main__":
    for name, (data, _) in layouts().items():
        pathlib.Path(sys.argv[1], f"layout-{name}").write_bytes(data)
