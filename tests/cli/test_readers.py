"""Our own readers of Matroska, AVI and MP4, against libav's demuxers and a decode.

FRAMEPICK_EDITS=FIRST:END gives the random edits other seeds.
"""

import collections
import os
import pathlib
import random
import sys

import numpy as np
import pytest
from support import (
    CLIPS,
    SOURCE,
    bytes_read,
    decoded_frames,
    decoded_pictures,
    extracted,
    faults,
    ffmpeg,
    logged_reads,
    records,
    run,
)

sys.path.insert(0, str(SOURCE / "tests/clips"))
import edits
import layouts

LAYOUTS = layouts.layouts()
SEEDS = range(*map(int, os.environ.get("FRAMEPICK_EDITS", "0:36").split(":")))
# A joint behind an open first GOP of four pictures, and one that repeats HEVC's order counts.
RARE_SEEDS = [2150, 2291]


def without_tier(found):
    return [{**record, "counted_by": ""} for record in found]


def check_against_decode(path, tier="auto", is_damaged=False):
    """FFmpeg's tools may fail on a damaged file: it has no frame, or too many bad packets."""
    frames = decoded_frames(path, may_fail=is_damaged)
    counted = records("probe", "--count", tier, path, status=0 if frames else 1)
    assert [record["frames"] for record in counted] == [len(frames)][: len(frames)]
    if not frames:
        return
    if tier != "scan":
        assert without_tier(counted) == without_tier(records("probe", "--count", "scan", path))
        for flags in (["sample", "-s", "all", "--timestamps"], ["sample", "-s", "keyframes"]):
            ours, libavs = (records(*flags, "--count", each, path) for each in (tier, "scan"))
            assert without_tier(ours) == without_tier(libavs)

    record, draw, last = counted[0], random.Random(path.name), len(frames) - 1
    raw_frames = ["-i", path, "-an", "-f", "rawvideo", "-"]
    if record["codec"] == "vp9" and not ffmpeg("ffmpeg", *raw_frames, may_fail=is_damaged):
        pytest.skip("the ffmpeg command gives up on many undecodable packets, and ffprobe does not")
    if "truncated" in record["warnings"]:
        last = max(last - 5, 0)  # a decoder guesses what is missing of the picture that is cut
    picks = [[last], draw.choices(range(last + 1), k=4), [draw.randint(0, last)]]
    got = extracted({**record, "indices": indices} for indices in picks)
    want = decoded_pictures(path, {**record, "indices": sum(picks, [])}, may_fail=is_damaged)
    assert np.array_equal(got, want)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_or_declined_for_its_reason(name):
    data, reason = LAYOUTS[name]
    path = pathlib.Path(name).resolve()
    path.write_bytes(data)
    (record,) = records("probe", "--add", "slow_reason", path)
    assert record["slow_reason"].split(";")[0] == reason
    check_against_decode(path)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return tmp_path_factory.mktemp("sources")


@pytest.mark.parametrize("seed", sorted({*SEEDS, *RARE_SEEDS}))
def test_a_random_edit_agrees_with_a_decode(seed, sources):
    try:
        path = edits.make(seed, sources, pathlib.Path.cwd())
    except edits.Refused as refusal:
        if "FRAMEPICK_EDITS" not in os.environ:
            raise
        pytest.skip(str(refusal))
    # An MP4's tables cannot show that a joint lacks its keyframe: see docs/counting.md.
    is_blind = "join" in path.name and path.suffix == ".mp4" and edits.is_h264(path)
    check_against_decode(path, "scan" if is_blind else "auto", is_damaged=True)


@pytest.mark.parametrize("extension", ["mkv", "mp4"])
def test_a_joint_without_its_keyframe_loses_frames(extension):
    flags = ["-f", "lavfi", "-i", "testsrc2=s=64x48:r=25:d=1", "-bf", "0", "-g", "12"]
    edits.ffmpeg(*flags, f"whole.{extension}")
    edits.ffmpeg("-i", f"whole.{extension}", "-frames:v", 11, "-c", "copy", f"a.{extension}")
    edits.ffmpeg(
        "-i", f"whole.{extension}", "-ss", 0.1, "-copyinkf", "-c", "copy", f"b.{extension}"
    )
    pathlib.Path("pieces").write_text(f"file a.{extension}\nfile b.{extension}\n")
    path = pathlib.Path(f"joined.{extension}").resolve()
    edits.ffmpeg("-f", "concat", "-i", "pieces", "-c", "copy", path)
    packets = ffmpeg("ffprobe", "-show_entries", "packet=size", "-of", "csv", path).count(b"packet")
    assert len(decoded_frames(path)) < packets
    check_against_decode(path, "auto" if extension == "mkv" else "scan")


def test_large_blocks_are_skipped_unless_reads_are_slow():
    frames = [frame.ljust(100_000, b"\0") for frame in layouts.pictures()]
    pathlib.Path("large.mkv").write_bytes(layouts.matroska(frames * 4))
    size = os.path.getsize("large.mkv")
    assert bytes_read("probe", "large.mkv") < size / 20
    assert len(logged_reads("probe", "large.mkv", settings={"delay_us": 5000})) <= 5


def test_superframes_at_the_end_of_a_read_cost_no_second_read_ahead():
    path = pathlib.Path("looped.webm").resolve()
    edits.ffmpeg("-stream_loop", 199, "-i", CLIPS / "vp9-superframes.webm", "-c", "copy", path)
    reads = [size for size, _ in logged_reads("probe", path)]
    assert any(size <= 16 for size in reads)
    assert sum(reads) < 1.01 * path.stat().st_size
    (once,), (looped,) = records("probe", CLIPS / "vp9-superframes.webm"), records("probe", path)
    assert (looped["frames"], looped["counted_by"]) == (200 * once["frames"], "index")


def test_slow_storage_gives_a_small_file_in_two_reads_and_the_same_record():
    small = [path for path in sorted(CLIPS.iterdir()) if 16 << 10 < path.stat().st_size < 128 << 10]
    flags = ["probe", "-q", "--add", "slow_reason", *small]
    quick = run(*flags, status=None)
    reads = logged_reads(*flags, settings={"delay_us": 1000}, status=quick.returncode)
    assert len(small) > 10
    assert max(collections.Counter(name for _, name in reads).values()) == 2
    assert run(*flags, env=faults(delay_us=1000), status=None).stdout == quick.stdout


def test_a_truncated_file_has_only_its_last_gop_decoded():
    data = (CLIPS / "faststart.mp4").read_bytes()
    for size in range(len(data) // 2, len(data) - 999, len(data) // 17):
        path = pathlib.Path(f"{size}.mp4").resolve()
        path.write_bytes(data[:size])
        (record,) = records("probe", path)
        assert (record["counted_by"], record["frames"]) == ("scan", len(decoded_frames(path)))
        assert without_tier([record]) == without_tier(records("probe", "--count", "decode", path))
