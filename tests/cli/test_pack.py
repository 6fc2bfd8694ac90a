"""What a copy holds: the right frames at the right times, upright and in the source's colours."""

import json
import os
import pathlib
import random
import subprocess

import numpy as np
import pytest
from support import (
    CHANGING,
    CLIPS,
    SHOTS,
    causes,
    command,
    decoded_frames,
    decoded_pictures,
    decoded_pictures_of_each,
    extracted,
    faults,
    ffmpeg,
    jsonl,
    logged_reads,
    needs_plain_malloc,
    records,
    refusal,
    run,
    with_rejects,
)

PACK = ["pack", "-d", "packed"]
FINE = ["--quality", "4"]


def packed(rows, *flags, **options):
    return records(*PACK, *flags, "-", stdin=jsonl(rows), **options)


def whole(record):
    return {**record, "indices": [*range(record["frames"])]}


def pictures_of(copy):
    return decoded_pictures(copy["path"], whole(copy))


def times_of(path):
    return np.array([float(frame["best_effort_timestamp_time"]) for frame in decoded_frames(path)])


def stream_of(path):
    (stream,) = json.loads(ffmpeg("ffprobe", "-show_streams", "-of", "json", path))["streams"]
    return stream


def decibels(a, b):
    return 10 * np.log10(255**2 / np.mean((a.astype(float) - b) ** 2))


def brightness(pictures):
    """A copy has less detail in its colours than a picture that was scaled to RGB."""
    return pictures @ [0.299, 0.587, 0.114]


def shows(pictures, source, frames):
    """Whether each picture is as near to its frame of the source as to any other."""
    a, b = (brightness(each).reshape(len(each), -1) for each in (pictures, source))
    distances = (a**2).sum(1)[:, None] - 2 * a @ b.T + (b**2).sum(1)
    own = distances[range(len(pictures)), frames]
    rounding = a.shape[1] / 2  # of the conversions, which alone tells equal frames apart
    return len(pictures) == len(frames) and bool((own <= distances.min(1) + rounding).all())


def make(name, source, *flags):
    ffmpeg("ffmpeg", "-f", "lavfi", "-i", source, *flags, name)
    return name


@pytest.mark.parametrize("folder", [CLIPS, CHANGING], ids=["hard", "changing"])
def test_every_frame_of_a_copy_is_the_right_one(folder):
    """Of each video, two clips that overlap. One starts and ends anywhere."""
    draw, videos = random.Random(1), records("probe", "--count", "scan", folder, status=None)
    videos = [video for video in videos if "damaged" not in video["warnings"]]
    for video in videos:
        length = min(video["frames"], 120)
        start = draw.randrange(length)
        video["clips"] = [[0, length], [start, draw.randint(start + 1, length)]]
    copies = packed(videos, *FINE, "--size", "64x48")
    assert [[copy["source_start"], copy["source_end"]] for copy in copies] == [
        clip for video in videos for clip in video["clips"]
    ]
    assert {(copy["counted_by"], copy["codec"]) for copy in copies} == {("index", "h264")}

    got = decoded_pictures_of_each([whole(copy) for copy in copies])
    rows = [{**video, "indices": [*range(*video.pop("clips")[0])]} for video in videos]
    shape = ["--size", "64x48", "--interpolation", "bilinear"]
    written = records("extract", "-d", "out", "--as", "npy", *shape, "-", stdin=jsonl(rows))
    sources = {record["path"]: np.load(record["files"][0]) for record in written}
    wrong = [
        copy["path"]
        for copy, pictures in zip(copies, got, strict=True)
        if not shows(
            pictures, sources[copy["source_path"]], range(copy["source_start"], copy["source_end"])
        )
    ]
    assert wrong == []
    assert len(videos) > 10


def test_the_check_of_frames_notices_a_shift():
    source = pictures_of(records("probe", "a.mp4")[0])
    assert shows(source[10:20], source, range(10, 20))
    assert not shows(source[10:20], source, range(11, 21))


@pytest.mark.parametrize(
    "name", ["variable-rate.mp4", "variable-rate.mkv", "rate-29.97.mp4", "editlist-cut.mp4"]
)
def test_a_frame_keeps_its_time_from_the_clips_start(name):
    (copy,) = packed([{"path": str(CLIPS / name), "clips": [[17, 45]]}])
    wanted = times_of(CLIPS / name)[17:45]
    assert times_of(pathlib.Path(copy["path"]).resolve()) == pytest.approx(
        wanted - wanted[0], abs=2e-6
    )
    assert ("variable_rate" in copy["warnings"]) == name.startswith("variable")


@pytest.mark.parametrize(
    ("indices", "times"),
    [
        ([3, 10, 50, 99], [0, 0.28, 1.88, 3.84]),
        ([5, 6, 6, 6], [0, 0.04, 0.08, 0.12]),
        ([90, 2, 40, 2], [0, 0.04, 0.08, 0.12]),
        ([77], [0]),
    ],
)
def test_a_record_gives_just_its_frames(indices, times):
    (video,) = records("probe", "a.mp4")
    (copy,) = packed([{**video, "indices": indices}], *FINE)
    assert copy["source_indices"] == indices
    assert (copy["source_start"], copy["source_end"]) == (min(indices), max(indices) + 1)
    assert "indices" not in copy
    assert shows(pictures_of(copy), pictures_of(video), indices)
    assert times_of(pathlib.Path(copy["path"]).resolve()) == pytest.approx(times)


def test_more_overlapping_clips_than_encoders():
    clips = [[start, start + 45] for start in range(40)]
    copies = packed([{"path": "a.mp4", "clips": clips}], *FINE)
    source = pictures_of(records("probe", "a.mp4")[0])
    got = decoded_pictures_of_each([whole(copy) for copy in copies])
    assert all(shows(each, source, range(*clip)) for each, clip in zip(got, clips, strict=True))


def test_a_source_is_read_once_for_all_of_its_clips(large):
    pathlib.Path("large.mp4").write_bytes(large)

    def bytes_for(clips):
        row = jsonl([{"path": "large.mp4", "clips": clips}])
        reads = logged_reads(*PACK, "--size", 32, "-", stdin=row)
        return sum(size for size, name in reads if name == "large.mp4")

    assert bytes_for([[start, start + 400] for start in range(0, 601, 100)]) <= bytes_for(
        [[0, 1000]]
    )


@pytest.mark.parametrize(
    ("source", "flags", "size"),
    [
        ("320x240", "", (320, 240)),
        ("321x241", "", (320, 240)),
        ("320x240", "--size 120", (160, 120)),
        ("320x180", "--size 64", (114, 64)),
        ("320x240", "--size 256", (320, 240)),
        ("320x240", "--size 400x100", (400, 100)),
        ("320x240", "--cover 96x32", (96, 32)),
        ("320x240", "--size 120 --crop 64", (64, 64)),
        ("320x240", "--max-pixels 10000 --size-multiple 16", (112, 80)),
        ("160x240,setsar=2", "", (320, 240)),
    ],
)
def test_sizes(source, flags, size):
    make("v.mkv", f"testsrc=d=0.1:s={source}", "-c:v", "ffv1")
    (copy,) = packed([{"path": "v.mkv"}], *flags.split())
    stream = stream_of(copy["path"])
    assert (copy["width"], copy["height"]) == (stream["width"], stream["height"]) == size
    assert (stream["sample_aspect_ratio"], stream["pix_fmt"]) == ("1:1", "yuv420p")


@pytest.mark.parametrize("name", ["rotated-90.mp4", "rotated-180.mov", "anamorphic.mp4"])
def test_a_copy_is_upright_and_has_the_shape_of_extract(name):
    (video,) = records("probe", CLIPS / name)
    (copy,) = packed([video], *FINE, "--cover", "48x40")
    assert copy["rotation"] == 0
    wanted = extracted([whole(video)], "--cover", "48x40")
    assert decibels(brightness(pictures_of(copy)), brightness(wanted)) > 33


SMOOTH = "gradients=s=128x96:d=0.2:c0=0xd03020:c1=0x20a0e0:x0=0:y0=0:x1=127:y1=95:seed=1"


@pytest.mark.parametrize(
    ("pixels", "tags", "matrix"),
    [
        ("yuv420p", "", "smpte170m"),
        ("yuv420p", "-colorspace bt709", "bt709"),
        ("yuv420p", "-colorspace bt709 -color_range pc", "bt709"),
        ("yuv422p10le", "-colorspace bt2020nc", "bt2020nc"),
        ("yuv444p", "-color_range pc", "smpte170m"),
        ("bgr0", "", "smpte170m"),
        ("gray", "", "smpte170m"),
    ],
)
def test_a_copy_shows_the_sources_colours(pixels, tags, matrix):
    make("v.mkv", SMOOTH, "-c:v", "ffv1", "-pix_fmt", pixels, *tags.split())
    (video,) = records("probe", "v.mkv")
    (copy,) = packed([video], *FINE)
    stream = stream_of(copy["path"])
    assert (stream["color_space"], stream["color_range"]) == (matrix, "tv")
    got, wanted = (
        extracted([whole(each)], "--interpolation", "bilinear") for each in (copy, video)
    )
    assert decibels(got, wanted) > 42


def test_hdr_keeps_its_warning():
    videos = [v for v in records("probe", CHANGING) if "hdr" in v["warnings"].split(",")]
    assert {copy["warnings"] for copy in packed(videos)} == {"hdr"}


@pytest.mark.parametrize("gop", [None, 1, 7])
def test_keyframes_and_no_sound(gop):
    flags = ["--gop", gop] if gop else []
    (copy,) = packed([{"path": str(CLIPS / "moov-at-end.mp4")}], *flags)
    frames = decoded_frames(pathlib.Path(copy["path"]).resolve())
    assert [i for i, frame in enumerate(frames) if frame["key_frame"]] == [
        *range(0, 100, gop or 25)
    ]
    assert stream_of(copy["path"])["codec_type"] == "video"


def test_a_lower_quality_is_smaller():
    copies = [packed([{"path": "a.mp4"}], "--quality", quality)[0] for quality in (10, 23, 40)]
    sizes = [os.path.getsize(copy["path"]) for copy in copies]
    assert sizes[0] > sizes[1] > sizes[2]


def test_each_copy_has_its_clips_caption_and_scores(shots):
    (video,) = records("probe", shots, "--detect-scenes", "--scores", "--add", "bytes")
    row = {**video, "caption": ["a", "b", "c", "d"], "label": 7}
    copies = packed([row], "--per-clip", "caption", "--where", "caption!=b")
    kept = [0, 2, 3]
    assert [[copy["source_start"], copy["source_end"]] for copy in copies] == [
        SHOTS[i] for i in kept
    ]
    assert [copy["caption"] for copy in copies] == ["a", "c", "d"]
    assert [copy["clip_motion"] for copy in copies] == [[video["clip_motion"][i]] for i in kept]
    for copy in copies:
        assert (copy["source_path"], copy["label"]) == (str(shots), 7)
        assert copy["source_bytes"] == video["bytes"]
        assert not {"clips", "bytes"} & set(copy)

    catalog = jsonl(copies)
    moving = records("sample", "--catalog", "-", "--where", "clip_motion>0.1", stdin=catalog)
    assert [record["caption"] for record in moving] == ["a", "c", "d"]
    run("verify", "-", stdin=jsonl(moving))


def test_the_catalog_has_the_facts_that_probe_finds():
    copies = packed(records("probe", "a.mp4", "b.webm"), "--size", 32)
    for copy, probed in zip(copies, records("probe", "packed"), strict=True):
        assert copy.items() >= probed.items()


def test_bars_are_cropped():
    make("v.mp4", "testsrc2=s=128x64:d=1,pad=128:96:0:16", "-c:v", "mpeg4", "-q:v", 2)
    (video,) = records("probe", "v.mp4", "--add", "clip_box")
    (cropped,), (halved,) = packed([video], "--crop-bars"), packed([video], "--size", 48)
    assert (cropped["width"], cropped["height"]) == (128, 64)
    assert cropped["content_box"] == cropped["clip_box"][0] == [0, 0, 128, 64]
    assert halved["content_box"] == halved["clip_box"][0] == [0, 8, 64, 32]


def test_a_bad_video_costs_one_line_and_leaves_no_file():
    pathlib.Path("text.mp4").write_text("not a video")
    rows = [{"path": name} for name in ("gone.mp4", "text.mp4", "a.mp4")]
    rows += [{"path": "b.webm", "indices": [10**6]}]
    copies, rejects = with_rejects(*PACK, "-", stdin=jsonl(rows))
    assert causes(rejects) == ["not_found", "not_video", "bad_index"]
    assert [str(path) for path in pathlib.Path("packed").iterdir()] == [copies[0]["path"]]


def test_a_copy_is_kept_unless_it_is_damaged_or_its_source_has_changed():
    def is_kept():
        os.link(path, "held")  # so that its inode is not used again
        assert packed(rows) == [copy]
        same = os.path.samefile(path, "held")
        os.remove("held")
        return same

    rows = [{"path": "a.mp4", "clips": [[0, 20]]}]
    (copy,) = packed(rows)
    path = copy["path"]
    assert is_kept()
    os.truncate(path, 1000)
    assert not is_kept()
    os.utime("a.mp4", (0, 0))
    assert not is_kept()


def test_videos_with_one_path_under_two_roots_share_no_copy():
    for root, source in ("train", "testsrc2"), ("test", "smptebars"):
        os.mkdir(root)
        make(f"{root}/0.mp4", f"{source}=s=32x32:d=1", "-c:v", "mpeg4")
    train, test = (packed([{"path": "0.mp4"}], "--root", root)[0] for root in ("train", "test"))
    assert train["path"] != test["path"]


def test_indices_are_not_cut_into_clips():
    row = jsonl([{"path": "a.mp4", "indices": [50, 60]}])
    assert causes(with_rejects(*PACK, "--clips", "0:10", "-", stdin=row)[1]) == ["bad_row"]


def test_packing_beside_the_sources_changes_none():
    before = pathlib.Path("a.mp4").read_bytes()
    (copy,) = records("pack", "-d", ".", "-", stdin=jsonl([{"path": "a.mp4"}]))
    (again,) = records("pack", "-d", ".", "-", stdin=jsonl([copy]))
    assert pathlib.Path("a.mp4").read_bytes() == before
    assert len({os.path.realpath(row["path"]) for row in (copy, again, {"path": "a.mp4"})}) == 3
    assert (again["source_path"], again["input_source_path"]) == (copy["path"], "a.mp4")


def test_openh264_stands_in_for_x264():
    if b"libopenh264" not in ffmpeg("ffmpeg", "-encoders"):
        pytest.skip("this FFmpeg lacks libopenh264")
    (video,) = records("probe", "a.mp4")
    row, env = {**video, "clips": [[13, 71]]}, faults(encoders="libx264")
    (copy,) = packed([row], "--quality", 12, "--gop", 10, env=env)
    assert b"x264" not in pathlib.Path(copy["path"]).read_bytes()
    assert copy["counted_by"] == "index"
    assert shows(pictures_of(copy), pictures_of(video), range(13, 71))
    frames = decoded_frames(pathlib.Path(copy["path"]).resolve())
    assert [i for i, frame in enumerate(frames) if frame["key_frame"]] == [*range(0, 58, 10)]
    (coarse,) = packed([row], "--quality", 40, "--gop", 10, env=env)
    assert os.path.getsize(coarse["path"]) < os.path.getsize(copy["path"])


@pytest.mark.parametrize("size", ["16x16", "4096x2304", "2304x4096", "14x16", "4096x2306"])
def test_the_sizes_that_openh264_takes(size):
    if b"libopenh264" not in ffmpeg("ffmpeg", "-encoders"):
        pytest.skip("this FFmpeg lacks libopenh264")
    row, env = jsonl([{"path": "a.mp4", "clips": [[0, 1]]}]), faults(encoders="libx264")
    done = run(*PACK, "--size", size, "-", stdin=row, env=env, status=None)
    is_refused = size in ("14x16", "4096x2306")
    assert done.returncode == is_refused
    assert (f"at {size}: give --size a size from 16x16" in done.err) == is_refused


def test_without_an_encoder_nothing_is_done():
    env = faults(encoders="libx264,libopenh264")
    assert "has neither" in refusal(*PACK, "-", stdin=jsonl([{"path": "a.mp4"}]), env=env)
    assert not os.path.exists("packed")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("pack -d packed --size 33 -", "must be even"),
        ("pack -d packed --shard-size 1MB -", "needs --as tar"),
        ("pack -d packed --as tar --shard-size 1x -", "not a number of bytes"),
        ("pack -d packed -o packed.csv -", "JSON Lines or Parquet"),
        ("pack -d packed .", "run 'framepick probe'"),
        ("extract -d packed --as mp4 -", "framepick pack"),
    ],
)
def test_mistakes(words, message):
    assert message in refusal(*words.split(), stdin=jsonl([{"path": "a.mp4"}]))
    assert not os.path.exists("packed")


@needs_plain_malloc
def test_memory_does_not_grow_with_the_videos_length():
    def peak_bytes(seconds):
        name = make(f"{seconds}.mp4", f"color=s=320x240:d={seconds}", "-c:v", "mpeg4")
        pathlib.Path("catalog").write_text(jsonl([{"path": name}]))
        with subprocess.Popen(command(*PACK, "-q", "catalog", "-o", f"{name}.jsonl")) as process:
            return os.wait4(process.pid, 0)[2].ru_maxrss * 1024

    picture_bytes = 320 * 240 * 3 // 2
    assert peak_bytes(84) - peak_bytes(4) < 2000 * picture_bytes / 20
