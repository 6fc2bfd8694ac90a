"""What a contact sheet says, read back from its pixels."""

import itertools
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from support import CLIPS, decoded_frames, jsonl, records, run, with_rejects

PRINTABLE = "".join(map(chr, range(ord(" "), ord("~") + 1)))
OTHER = "\N{REPLACEMENT CHARACTER}"
INKS = [(0xF2, 0xF2, 0xF2), (0x9A, 0x9A, 0xA0)]
# In dots, which are two pixels a side on a sheet of small pictures.
GAP, ADVANCE, HEIGHT, PATH_TOP = 4, 6, 9, -38


def dots_of(record):
    pixels = np.array(Image.open(record["files"][0]))[::2, ::2]
    return np.any([(pixels == ink).all(axis=2) for ink in INKS], axis=0)


def sheets(rows, size):
    flags = ["-d", "out", "--as", "sheet", "--size", size]
    return [dots_of(record) for record in records("extract", *flags, "-", stdin=jsonl(rows))]


def sheet_of(path, size, indices=(0,)):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    shutil.copyfile("a.mp4", path)
    return sheets([{"path": path, "indices": indices}], size)[0]


def glyphs(dots, top, left):
    line = dots[top : top + HEIGHT]
    return [line[:, x : x + ADVANCE].tobytes() for x in range(left, line.shape[1] - 5, ADVANCE)]


@pytest.fixture(name="font")
def _font():
    """The character of each glyph, from a sheet whose path has them all."""
    drawn = glyphs(sheet_of(PRINTABLE + "\x7f", "1200x20"), PATH_TOP, GAP)
    return dict(zip(drawn, PRINTABLE + OTHER, strict=False))


def path_on(dots, font):
    return "".join(font[glyph] for glyph in glyphs(dots, PATH_TOP, GAP)).rstrip()


def caption_on(dots, font, picture_height):
    """Of a sheet with one picture."""
    top = GAP + picture_height // 2 + 2
    first_dot = np.flatnonzero(dots[top : top + HEIGHT].any(axis=0))[0]
    for left in (first_dot, first_dot - 1):  # a 1 leaves its first column empty
        drawn = glyphs(dots, top, left)
        if set(drawn) <= set(font):
            return "".join(font[glyph] for glyph in drawn).rstrip()
    return None


def test_every_printable_character_has_a_glyph_of_its_own(font):
    assert "".join(font.values()) == PRINTABLE + OTHER
    glyph = next(glyph for glyph, character in font.items() if character == "p")
    rows = ["".join(".#"[dot] for dot in glyph[y * ADVANCE :][:5]) for y in range(HEIGHT)]
    assert rows == [".....", ".....", "####.", "#...#", "#...#", "#...#", "####.", "#....", "#...."]


@pytest.mark.parametrize(
    ("path", "size", "shown"),
    [
        ("videos/Cat_01.mp4", "108", "videos/Cat_01.mp4"),
        ("é猫🎬\t\n%s.mp4", "108", f"{OTHER * 5}%s.mp4"),
        ("x" * 28 + ".mp4", "1x1", "x" * 28 + ".mp4"),
        ("x" * 29 + ".mp4", "1x1", "..." + "x" * 25 + ".mp4"),
        ("猫" * 60 + ".mp4", "1x1", "..." + OTHER * 25 + ".mp4"),
        ("folder/" * 300 + "end.mp4", "480x20", "...r/" + "folder/" * 4 + "end.mp4"),
    ],
    ids=["plain", "other characters", "just fits", "one too long", "wide characters", "deep"],
)
def test_a_sheet_shows_its_path(font, path, size, shown):
    assert path_on(sheet_of(path, size), font) == shown


def test_each_byte_that_is_not_utf8_is_one_replacement(font):
    path = b"a\xff\xe7\x8c.mp4"
    shutil.copyfile("a.mp4", path)
    run("sample", "-n", "1", "--raw-names", path, "-o", "m.jsonl")
    (record,) = records("extract", "--raw-names", "-d", "out", "--as", "sheet", "m.jsonl")
    assert path_on(dots_of(record), font) == f"a{OTHER * 3}.mp4"


def test_records_that_share_a_decode_have_their_own_captions(font):
    rows = [{"path": "a.mp4", "indices": [index]} for index in (0, 1, 14, 99)]
    drawn = sheets(rows, "2x2")
    captions = ["0 0.000s", "1 0.040s", "14 0.560s", "99 3.960s"]
    assert [caption_on(dots, font, 2) for dots in drawn] == captions
    assert {path_on(dots, font) for dots in drawn} == {"a.mp4"}


def test_each_caption_is_below_its_own_picture(font):
    dots = sheet_of("c.mp4", "200x200", [50, 7])
    cells = [dots[:, left : left + 104] for left in (0, 104)]
    assert [caption_on(cell, font, 200) for cell in cells] == ["50 2.000s", "7 0.280s"]


def test_times_are_the_frames_own(font):
    video = CLIPS / "variable-rate.mp4"
    times = [float(frame["best_effort_timestamp_time"]) for frame in decoded_frames(video)]
    indices = range(0, len(times), 7)
    drawn = sheets([{"path": str(video), "indices": [index]} for index in indices], "2x2")
    want = [f"{index} {times[index]:.3f}s" for index in indices]
    assert [caption_on(dots, font, 2) for dots in drawn] == want


def test_times_are_those_of_timestamps_on_every_clip(font):
    flags = ["-s", "windows", "-n", "1", "--windows", "3", "--timestamps"]
    rows, _ = with_rejects("sample", *flags, CLIPS, status=None)
    assert any("unreliable_timestamps" in row["warnings"] for row in rows)
    for row, dots in zip(rows, sheets(rows, "2x2"), strict=True):
        index, time = caption_on(dots, font, 2).split()
        want = (row["indices"][0], pytest.approx(row["timestamps"][0], abs=0.00051))
        assert (int(index), float(time.removesuffix("s"))) == want, row["path"]


def test_the_timeline_shows_the_clips_and_the_gaps_between_them():
    even, odd, gap, line = (0x3D, 0x7F, 0xD0), (0x9C, 0xCB, 0xF5), (0x30, 0x30, 0x34), (28, 28, 30)
    row = {"path": "a.mp4", "indices": [0]}
    rows = [row, {**row, "clips": [[0, 20], [20, 50], [70, 999]]}, {**row, "clips": "unclear"}]
    flags = ["-d", "out", "--as", "sheet", "--size", "400x20"]
    plain, marked, unclear = (
        np.array(Image.open(record["files"][0]))
        for record in records("extract", *flags, "-", stdin=jsonl(rows))
    )
    band = map(tuple, marked[-2 * 17, 2 * GAP : -2 * GAP])
    runs = [(colour, len(list(pixels))) for colour, pixels in itertools.groupby(band)]
    assert runs == [(even, 80), (line, 2), (odd, 118), (gap, 80), (line, 2), (even, 118)]
    assert not (plain == even).all(axis=2).any()
    assert (plain == unclear).all()
