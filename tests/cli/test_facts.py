"""Sizes and rates that FFmpeg's own figures get wrong."""

import pathlib
import subprocess

import numpy as np
import pytest
from support import extracted, ffmpeg, jsonl, records, run

TIERS = ["auto", "scan", "decode"]


def make(line):
    """With the system's ffmpeg, which has the encoders."""
    subprocess.run(["ffmpeg", "-nostdin", "-v", "fatal", *line.split()], check=True)


def facts(name, field):
    return {records("probe", "--count", count, name)[0][field] for count in TIERS}


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_a_crop_on_the_left_is_exact(codec):
    encoder = {"h264": "libx264", "hevc": "libx265 -x265-params log-level=none"}[codec]
    make(f"-f lavfi -i testsrc2=s=176x144 -frames:v 1 -c:v {encoder} whole.{codec}")
    make(f"-i whole.{codec} -c copy -bsf:v {codec}_metadata=crop_left=8 cut.{codec}")
    make(f"-i cut.{codec} -c copy cut.mp4")
    assert facts("cut.mp4", "width") == {168}
    flags = ["-frames:v", "1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]
    whole = np.frombuffer(ffmpeg("ffmpeg", "-i", f"whole.{codec}", *flags), np.uint8)
    picture = extracted([{"path": "cut.mp4", "indices": [0]}])[0].astype(int)
    assert np.abs(picture - whole.reshape(144, 176, 3)[:, 8:]).mean() < 1


@pytest.mark.parametrize(
    ("name", "source", "frames", "fps"),
    [
        *((f"a.{kind}", "176x144:r=60", 30, 60) for kind in ("h264", "hevc", "m2v")),
        ("a.dv", "720x576:r=25", 1, 25),
    ],
)
def test_a_raw_stream_has_its_own_rate(name, source, frames, fps):
    make(f"-f lavfi -i testsrc2=s={source} -frames:v {frames} -pix_fmt yuv420p {name}")
    assert facts(name, "fps") == {fps}


def test_film_on_a_dvd_has_the_films_rate():
    """Its pictures repeat fields in a pattern of 3:2, and some of its packets have no time."""
    source = "-f lavfi -i testsrc2=s=320x240:r=30000/1001 -frames:v 144"
    make(f"{source} -c:v mpeg2video -q:v 31 -bf 0 -g 12 -flags +ilme+ildct video.m2v")
    pieces = pathlib.Path("video.m2v").read_bytes().split(b"\0\0\1\xb5")
    pieces = [bytearray(piece) for piece in pieces]
    of_pictures = [piece for piece in pieces[1:] if piece[0] >> 4 == 8]
    for number, piece in enumerate(of_pictures):
        piece[3] = piece[3] & 0x7D | [0x83, 0x01, 0x03, 0x81][number % 4]
        piece[4] |= 0x80
    pathlib.Path("film.m2v").write_bytes(b"\0\0\1\xb5".join(pieces))
    make("-fflags +genpts -i film.m2v -c copy film.vob")

    (fps,) = facts("film.vob", "fps")
    assert fps == pytest.approx(24000 / 1001, rel=0.005)
    (record,) = records("probe", "--scores", "film.vob")
    assert "unreliable_timestamps" in record["warnings"]
    assert record["clip_seconds"][0] == pytest.approx(6, abs=0.05)


def test_a_mismatch_names_ffmpegs_version_as_a_cause():
    rows = jsonl([{"path": "a.mp4", "frames": 99, "indices": [0]}])
    assert "another version of FFmpeg" in run("verify", "-", stdin=rows, status=1).err
