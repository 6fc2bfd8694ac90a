"""Counts, times and pictures of the hard clips, against a decode from start to end."""

import functools
import pathlib
import random

import numpy as np
import pytest
from support import (
    CLIPS,
    causes,
    decoded_frames,
    extracted_and_decoded,
    logged_reads,
    records,
    with_rejects,
)

NO_FRAMES = {
    "audio-only.mp4": "not_video",
    "cover-art-audio-only.m4a": "not_video",
    "encrypted.mp4": "unsupported",
    "html-page.mp4": "not_video",
    "no-parameter-sets-h264.ts": "corrupt",
    "truncated-no-moov.mp4": "corrupt",
    "zero-bytes.mp4": "not_video",
}
VIDEOS = sorted(path.name for path in CLIPS.iterdir() if path.name not in NO_FRAMES)


@functools.cache
def everything(*flags):
    found = records("sample", "--root", CLIPS, *flags, *VIDEOS, status=0)
    return {record["path"]: record for record in found}


def record_of(name, count="auto"):
    return everything("-s", "all", "--timestamps", "--count", count)[name]


def choose_picks(record):
    draw, last = random.Random(record["path"]), record["frames"] - 1
    return [[last, 0, *draw.choices(range(last + 1), k=5)], [draw.randint(0, last)], [last, last]]


@functools.cache
def pictures():
    return extracted_and_decoded([record_of(name) for name in VIDEOS], CLIPS, choose_picks)


@pytest.mark.parametrize("name", VIDEOS)
def test_agrees_with_a_decode(name):
    record = record_of(name)
    frames = decoded_frames(CLIPS / name, str(record["stream"]))
    assert record["frames"] == everything("-s", "first")[name]["frames"] == len(frames)
    assert {record["width"], record["height"]} == {frames[0]["width"], frames[0]["height"]}
    if "unreliable_timestamps" not in record["warnings"]:
        assert record["timestamps"] == [float(f["best_effort_timestamp_time"]) for f in frames]
    keyframes = everything("-s", "keyframes").get(name, {}).get("indices", [])
    if "intra-refresh" not in name:  # FFmpeg's versions differ on what a keyframe is there
        assert keyframes == [i for i, frame in enumerate(frames) if frame["key_frame"]]
    assert np.array_equal(*pictures()[name])


@pytest.mark.parametrize("count", ["scan", "decode"])
def test_every_tier_gives_the_same_record(count):
    for name in VIDEOS:
        assert {**record_of(name, count), "counted_by": ""} == {**record_of(name), "counted_by": ""}


def test_each_file_is_counted_by_the_cheapest_tier():
    tiers = {
        "index": """faststart.mp4 moov-at-end.mp4 editlist-cut.mov editlist-late-cut.mp4
            baseline.mp4
            fragmented.mp4 fragmented-editlist.mp4 fragmented-global-sidx.mp4 negative-offsets.mp4
            fragmented-negative-offsets.mp4 open-gop-hevc.mp4 av1-hidden-frames.mp4 rotated-90.mp4
            cover-art-and-video.mp4 delayed-start.mp4 variable-rate.mp4 prores.mov h263.3gp
            plain.avi long.mkv vp8-invisible-altref.webm vp9-superframes.webm live-no-duration.webm
            mpeg4.mp4 mpeg4-b-frames.avi mpeg4-packed-b-frames.avi dropped-frames.avi""",
        "scan": """plain.ts open-gop-cut-hevc.mkv starts-mid-gop.ts truncated.mkv
            truncated-faststart.mp4""",
        "decode": "field-pictures-h264.mp4 joined-open-gop-hevc.mp4",
    }
    for tier, names in tiers.items():
        got = {name: everything("-s", "first")[name]["counted_by"] for name in names.split()}
        assert got == dict.fromkeys(got, tier)


def test_warnings_mark_the_files_that_need_care():
    marked = {
        "": "faststart.mp4 fragmented.mp4 plain.ts plain.avi long.mkv vp9-superframes.webm",
        "truncated": " ".join(name for name in VIDEOS if name.startswith("truncated")),
        "decode_errors": "zero-tail.mp4",
        "hidden_frames": "editlist-cut.mp4 open-gop-cut-hevc.ts vp8-invisible-altref.webm",
        "variable_rate": "variable-rate.mp4 variable-rate.mkv",
        "unreliable_timestamps": "mpeg4-b-frames.avi raw-stream.h264 b-frames-without-offsets.mp4",
        "several_streams": "two-video-streams.mp4",
    }
    for warning, names in marked.items():
        for name in names.split():
            assert warning in record_of(name)["warnings"].split(","), name


def test_rates_and_rotations():
    assert record_of("rate-29.97.mp4")["fps"] == 30000 / 1001
    assert (
        record_of("field-pictures-h264.mp4")["fps"] == record_of("h264-b-frames.avi")["fps"] == 25
    )
    turned = record_of("rotated-90.mp4")
    assert (turned["width"], turned["height"], turned["rotation"]) == (64, 96, 270)
    assert record_of("audio-first.mp4")["stream"] == 1


def test_a_file_without_frames_gets_its_cause():
    got, rejects = with_rejects("probe", "--root", CLIPS, *NO_FRAMES)
    assert (got, causes(rejects)) == ([], list(NO_FRAMES.values()))


def test_strict_rejects_damage_that_the_index_cannot_show():
    data = bytearray((CLIPS / "faststart.mp4").read_bytes())
    data[20000:24096] = bytes(4096)
    pathlib.Path("zeroed.mp4").write_bytes(data)
    assert records("probe", "--count", "scan", "zeroed.mp4")[0]["frames"] == len(
        decoded_frames(pathlib.Path("zeroed.mp4").resolve())
    )
    got, rejects = with_rejects("probe", "--strict", "zeroed.mp4", CLIPS / "truncated.mkv", "a.mp4")
    assert ([r["counted_by"] for r in got], causes(rejects)) == (["scan"], ["corrupt"] * 2)


@pytest.mark.parametrize("name", ["faststart.mp4", "moov-at-end.mp4", "long.mp4"])
def test_an_mp4_takes_a_few_small_reads(name):
    sizes = [size for size, _ in logged_reads("probe", CLIPS / name)]
    assert 1 <= len(sizes) <= 6
    assert sum(sizes) <= 65536


def test_a_playlist_opens_no_other_file():
    pathlib.Path("concat.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    pathlib.Path("hls.mp4").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\na.mp4\n")
    assert causes(with_rejects("probe", "concat.mp4", "hls.mp4")[1]) == ["not_video"] * 2
