"""framepick.Video against the command, and against a decode from start to end."""

import concurrent.futures
import gc
import io
import os
import pathlib
import random
import sys
import threading

import framepick
import numpy as np
import pytest
from support import (
    CHANGING,
    CLIPS,
    FFMPEG_BIN,
    decoded_pictures,
    decoded_pictures_of_each,
    extracted,
    ffmpeg,
    needs_plain_malloc,
    records,
    with_rejects,
)

HARD = [*sorted(CLIPS.iterdir()), *sorted(CHANGING.iterdir())]
FACTS = ("fps", "width", "height", "rotation", "codec")


def failure_of(call, *args, **options):
    with pytest.raises(framepick.Error) as raised:
        call(*args, **options)
    return raised.value


def test_video_facts():
    (record,) = records("sample", "-s", "all", "--timestamps", "portrait.mkv")
    (keyframes,) = records("sample", "-s", "keyframes", "portrait.mkv")
    with framepick.Video("portrait.mkv") as video:
        assert len(video) == record["frames"]
        assert [getattr(video, name) for name in FACTS] == [record[name] for name in FACTS]
        assert video.times.round(6).tolist() == record["timestamps"]
        assert video.keyframes.tolist() == keyframes["indices"]


def test_hard_clips_give_the_commands_counts_warnings_and_causes():
    found, rejects = with_rejects("probe", *HARD)
    for record in found:
        with framepick.Video(record["path"]) as video:
            assert (len(video), ",".join(video.warnings)) == (record["frames"], record["warnings"])
    assert rejects
    for reject in rejects:
        assert failure_of(framepick.Video, reject["path"]).cause == reject["cause"]


@pytest.mark.parametrize("part", range(3))
def test_hard_clips_read_in_any_order_as_they_decode_from_start_to_end(part):
    found = records("probe", *HARD[part::3], status=None)
    if FFMPEG_BIN:  # ffmpeg 9 gives later colour tags to earlier frames: see docs/pictures.md
        retagged = ("carried-matrix-h264", "carried-range-h264")
        found = [row for row in found if not os.path.basename(row["path"]).startswith(retagged)]
    assert len(found) > 20
    for record in found:
        draws, last = random.Random(record["frames"]), record["frames"] - 1
        record["calls"] = [[*draws.choices(range(last + 1), k=4), last] for _ in range(3)]
        record["indices"] = sum(record["calls"], [])
    for record, truth in zip(found, decoded_pictures_of_each(found), strict=True):
        with framepick.Video(record["path"]) as video:
            pictures = np.concatenate([video.read(indices) for indices in record["calls"]])
        assert np.array_equal(pictures, truth), record["path"]


@pytest.mark.parametrize("shares", [True, False])
def test_four_threads_read_the_right_pictures(shares):
    path = CLIPS / "open-gop-cut-hevc.ts"
    truth = decoded_pictures(path, *records("sample", "-s", "all", path))
    shared = framepick.Video(path)

    def read(seed):
        indices = random.Random(seed).choices(range(len(truth)), k=5)
        video = shared if shares else framepick.Video(path)
        return np.array_equal(video.read(indices), truth[indices])

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert all(pool.map(read, range(24)))


def test_a_call_releases_the_gil():
    """With so long a turn, this thread gets the GIL back only where the other one gives it up."""
    video = framepick.Video("count.mp4")
    done = []

    def read():
        for _ in range(50):
            video.read([99])
        done.append(True)

    reader = threading.Thread(target=read)
    before = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        reader.start()
        assert not done
    finally:
        sys.setswitchinterval(before)
        reader.join()


class Trickle(io.BytesIO):
    def read(self, size):
        return super().read(min(size, 1000))


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, io.BytesIO, Trickle])
def test_bytes_and_files_read_as_the_path_does(wrap):
    expected = framepick.Video(pathlib.Path("web.webm")).read([0, 9, 9, 4])
    video = framepick.Video(wrap(pathlib.Path("web.webm").read_bytes()))
    gc.collect()
    assert np.array_equal(video.read([0, 9, 9, 4]), expected)


def test_a_member_reads_as_the_file_does():
    member = framepick.Video("inputs/videos.zip/clips/web.webm")
    assert np.array_equal(member.read([7]), framepick.Video("web.webm").read([7]))


@pytest.mark.parametrize("raised", [OSError("gone"), KeyboardInterrupt()])
def test_a_files_exception_comes_out(raised):
    class Failing(io.BytesIO):
        def read(self, size):
            raise raised

    with pytest.raises((framepick.Error, KeyboardInterrupt)) as caught:
        framepick.Video(Failing(b"0" * 99))
    if isinstance(raised, OSError):
        assert (caught.value.cause, caught.value.__cause__) == ("unreadable", raised)
        assert "gone" in str(caught.value)
    else:
        assert caught.value is raised


@pytest.mark.parametrize(
    ("shape", "flags"),
    [
        ({}, ""),
        ({"size": 64, "crop": 48}, "--size 64 --crop 48"),
        ({"size": (50, 30), "crop": [20, 10]}, "--size 50x30 --crop 20x10"),
        ({"max_pixels": 5000, "size_multiple": 28}, "--max-pixels 5000 --size-multiple 28"),
        ({"min_pixels": 50000, "size_multiple": 28}, "--min-pixels 50000 --size-multiple 28"),
        ({"cover": (50, 30)}, "--cover 50x30"),
        ({"cover": 40, "interpolation": "bicubic"}, "--cover 40 --interpolation bicubic"),
        ({"size": 64, "interpolation": "bilinear"}, "--size 64 --interpolation bilinear"),
    ],
)
def test_shapes_equal_those_of_extract(shape, flags):
    for path in ("portrait.mkv", str(CLIPS / "rotated-90.mp4")):
        expected = extracted([{"path": path, "indices": [0, 9, 9, 4]}], *flags.split())
        pictures = framepick.Video(path).read(np.array([0, 9, 9, 4], np.uint8), **shape)
        assert pictures.dtype == np.uint8
        assert np.array_equal(pictures, expected)


def test_mistakes_are_named_and_leave_the_video_usable():
    assert str(failure_of(framepick.Video, "no.mp4")).startswith("no.mp4: not_found: ")
    assert failure_of(framepick.Video, b"").cause == "not_video"
    for source in ("count.mp4\0x", 7):
        assert failure_of(framepick.Video, source).cause == "bad_argument"
    video = framepick.Video("count.mp4")
    for indices in ([100], [-1]):
        assert isinstance(failure_of(video.read, indices), IndexError)
    for call in [(3,), ([1.5],), ([[1]],), ([1], 0), ([1], 2**32 + 8), ([1], (8, 8, 8))]:
        assert failure_of(video.read, *call).cause == "bad_argument"
    assert video.read([], (8, 6)).shape == (0, 6, 8, 3)
    video.close()
    video.close()
    assert "closed" in str(failure_of(video.read, [0]))


@needs_plain_malloc
def test_ten_thousand_opens_leave_memory_and_descriptors_flat():
    sampler = framepick.Sampler("first")
    path = CLIPS / "one-frame.mp4"
    dataset = framepick.Dataset(path, sampler, size=(8, 8))

    def use(times):
        for turn in range(times):
            video = framepick.Video(path)
            video.read([0], (8, 8))
            sampler.sample(video)
            if turn % 10 == 0:
                dataset[0]
                video.close()
        pages = int(pathlib.Path("/proc/self/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE"), len(os.listdir("/proc/self/fd"))

    gc.collect()
    memory, descriptors = use(500)
    memory_after, descriptors_after = use(10_000)
    assert descriptors_after == descriptors
    assert memory_after - memory < 2 << 20


@pytest.mark.parametrize(
    "path", ["ntsc.mov", CLIPS / "open-gop-cut-hevc.ts", CLIPS / "variable-rate.mp4"]
)
def test_the_frames_at_times_are_the_nearest(path):
    video = framepick.Video(path)
    wanted = np.random.default_rng(0).uniform(-1, video.times[-1] + 1, (50, 4))
    nearest = np.abs(wanted[..., None] - video.times).argmin(-1)
    assert np.array_equal(video.indices_at(wanted), nearest)
    assert video.indices_at(video.times, tolerance=0).tolist() == list(range(len(video)))
    assert video.indices_at(video.times[5]) == 5
    assert video.indices_at([]).tolist() == []


def test_a_tolerance_allows_for_float32_and_no_more():
    source = "color=size=16x16:rate=30:duration=1,setpts=N*300.1/TB"
    ffmpeg("ffmpeg", "-f", "lavfi", "-i", source, "-fps_mode", "passthrough", "hours.mp4")
    video = framepick.Video("hours.mp4")
    rounded = video.times.astype(np.float32)
    assert np.abs(rounded - video.times).max() > 1e-4
    for times in (rounded, rounded.tolist()):
        assert video.indices_at(times, tolerance=1e-4).tolist() == list(range(30))
    with pytest.raises(IndexError, match=r"within 0\.0001 s of 300\.101.* frame 1, at 300\.1"):
        video.indices_at([0, 300.101], tolerance=1e-4)
    for times, tolerance in ((np.nan, None), ("1", None), (1, -1)):
        with pytest.raises(ValueError, match=r"time|tolerance"):
            video.indices_at(times, tolerance)
