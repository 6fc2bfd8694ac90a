"""Clips whose headers change, or disagree with their container or times, against a decode."""

import functools
import pathlib
import sys

import numpy as np
import pytest
from support import (
    CHANGING,
    CLIPS,
    SOURCE,
    bytes_read,
    causes,
    decoded_frames,
    decoded_pictures,
    extracted,
    extracted_and_decoded,
    jsonl,
    records,
    with_rejects,
)

sys.path.insert(0, str(SOURCE / "tests/clips"))
import mp4

VIDEOS = sorted(path.name for path in CHANGING.iterdir())
TIERS = ["auto", "scan", "decode"]


@functools.cache
def everything(*flags):
    return {record["path"]: record for record in records("sample", "--root", CHANGING, *flags)}


def record_of(name, count="auto"):
    return everything("-s", "all", "--timestamps", "--count", count)[name]


def named(*starts):
    found = [name for name in VIDEOS if name.startswith(starts)]
    assert found
    return found


def choose_picks(record):
    last = record["frames"] - 1
    return [[last * fifth // 5] for fifth in range(6)] + [[0, last // 2, last * 7 // 8]]


@functools.cache
def pictures():
    return extracted_and_decoded([record_of(name) for name in VIDEOS], CHANGING, choose_picks)


@pytest.mark.parametrize("name", VIDEOS)
def test_agrees_with_a_decode(name):
    record = record_of(name)
    frames = decoded_frames(CHANGING / name, str(record["stream"]))
    assert record["frames"] == len(frames)
    sides = [frames[0]["width"], frames[0]["height"]]
    assert [record["width"], record["height"]] == sides[:: -1 if record["rotation"] % 180 else 1]
    if "unreliable_timestamps" not in record["warnings"]:
        assert record["timestamps"] == [float(f["best_effort_timestamp_time"]) for f in frames]
    for count in TIERS:
        keyframes = everything("-s", "keyframes", "--count", count)[name]["indices"]
        assert keyframes == [i for i, frame in enumerate(frames) if frame["key_frame"]]
    assert np.array_equal(*pictures()[name])


def test_a_file_has_one_answer():
    def facts(record):
        return [value for key, value in record.items() if key != "counted_by"][:10]

    for name in VIDEOS:
        for count in TIERS:
            assert {**record_of(name, count), "counted_by": 0} == {
                **record_of(name),
                "counted_by": 0,
            }
            assert facts(everything("-s", "first", "--count", count)[name]) == facts(
                record_of(name)
            )


@pytest.mark.parametrize(
    ("warning", "starts"),
    [
        ("size_changes", ["size-changes"]),
        ("mirrored", ["mirrored"]),
        ("hdr", ["hdr"]),
        ("truncated", []),
        ("decode_errors", ["damaged"]),
    ],
)
def test_a_warning_marks_exactly_its_clips(warning, starts):
    marked = [name for name in VIDEOS if warning in record_of(name)["warnings"].split(",")]
    # Some versions of the decoder call the first field of each pair an error.
    marked = [name for name in marked if not name.startswith("one-field")]
    assert marked == (named(*starts) if starts else [])


def test_strict_tells_damage_from_a_sample_without_a_picture():
    names = named("damaged", "no-picture")
    got, rejects = with_rejects("probe", "--strict", "--root", CHANGING, *names)
    assert [record["path"] for record in got] == named("no-picture")
    assert set(causes(rejects)) == {"corrupt"}


def test_what_loses_no_frame_is_not_decoded():
    tiers = {
        "index": named("mirrored", "hdr-hevc.mp4", "reordering-unstated.mp4"),
        "scan": named("no-picture-first", "size-changes-h264.ts", "size-changes-h263"),
    }
    for tier, names in tiers.items():
        assert {everything("-s", "first")[name]["counted_by"] for name in names} == {tier}
    for name in named("no-picture", "size-changes-h26", "size-changes-vp", "time-repeated"):
        assert everything("-s", "first")[name]["counted_by"] != "decode"


@pytest.mark.parametrize("name", named("time-"))
def test_only_the_bad_times_are_repaired(name):
    good = np.array([0.04 * i for i in range(30)] + [2.0 + i for i in range(10)])
    record = record_of(name)
    times = np.array(record["timestamps"])
    bad = [5, 6, 7] if "burst" in name else []
    assert np.allclose(np.delete(times, bad), np.delete(good, bad))
    assert (np.diff(times) > 0).all()
    assert record["fps"] == 39 / 11
    assert "unreliable_timestamps" in record["warnings"]


def test_extract_is_right_in_a_large_file_where_the_index_is_not():
    """A sample of filler in mid-file gives no frame, and nothing in the index marks it."""
    track = mp4.read(CHANGING / "sets-change-h264-unannounced.mp4")
    filler = mp4.Sample(mp4.with_lengths(b"\x0c" + b"\xff" * (65 << 20)), track.samples[0].shift)
    track.samples.insert(50, filler)
    mp4.write("large.mp4", track)
    (record,) = records("sample", "-n", "7", "large.mp4")
    assert (record["counted_by"], record["frames"]) == ("index", 201)
    assert records("probe", "--count", "scan", "large.mp4")[0]["frames"] == 200
    early, late = {**record, "indices": [0, 45]}, {**record, "indices": [49, 50, 175, 199]}
    assert np.array_equal(extracted([early]), decoded_pictures("large.mp4", early))
    _, (reject,) = with_rejects("extract", "-d", "out", "-", stdin=jsonl([late]))
    assert (reject["cause"], "--count scan" in reject["message"]) == ("corrupt", True)
    truth = decoded_pictures("large.mp4", late)
    assert np.array_equal(extracted([late], "--count", "scan"), truth)
    assert np.array_equal(extracted([{"path": "large.mp4", "indices": late["indices"]}]), truth)


def test_extract_takes_new_headers_along_without_starting_again():
    video = CHANGING / "sets-change-h264.mkv"
    rows = jsonl([{"path": str(video), "indices": [195]}])
    size = bytes_read("extract", "-d", "out", "-", stdin=rows)
    assert size < 2.5 * video.stat().st_size  # the scan, and one pass for the pictures


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_row_is_verified_alike_whatever_came_before_it(jobs):
    data = bytearray((CLIPS / "faststart.mp4").read_bytes())
    data[20000:24096] = bytes(4096)
    pathlib.Path("zeroed.mp4").write_bytes(data)
    rows = [records("probe", "--count", count, "zeroed.mp4")[0] for count in ("decode", "auto")]
    assert rows[0]["frames"] < rows[1]["frames"]
    assert records("verify", "-j", jobs, "-", stdin=jsonl(rows * 2)) == []
