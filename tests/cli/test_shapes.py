"""The options of extract that give pictures the shape that a model takes."""

import numpy as np
import pytest
from support import (
    CLIPS,
    SAMPLES,
    decoded_pictures,
    extracted,
    ffmpeg,
    jsonl,
    records,
    refusal,
    run,
    with_rejects,
)

COUNT = SAMPLES / "count.mp4"


def centre(pictures, width, height):
    top, left = (pictures.shape[1] - height) // 2, (pictures.shape[2] - width) // 2
    return pictures[:, top : top + height, left : left + width]


def rgb_of(*inputs):
    raw = ffmpeg("ffmpeg", *inputs, "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return np.frombuffer(raw, np.uint8)


def file_of(rows, *flags):
    return records("extract", "-d", "out", *flags, "-", stdin=jsonl(rows))[0]["files"][0]


@pytest.mark.parametrize("name", ["baseline.mp4", "rotated-90.mp4", "rotated-180.mov"])
@pytest.mark.parametrize(("crop", "width", "height"), [("20", 20, 20), ("31x17", 31, 17)])
def test_a_crop_is_the_centre_of_a_decode(name, crop, width, height):
    rows = records("sample", "-n", 3, CLIPS / name)
    wanted = centre(decoded_pictures(CLIPS / name, rows[0]), width, height)
    assert np.array_equal(extracted(rows, "--crop", crop), wanted)


@pytest.mark.parametrize("name", ["anamorphic.mp4", "rotated-90.mp4"])
@pytest.mark.parametrize(
    "flags", ["--size 40", "--size 33x50", "--size 30 --size-multiple 16", "--max-pixels 2500"]
)
def test_a_crop_comes_after_scaling(name, flags):
    rows = records("sample", "-n", 3, CLIPS / name)
    wanted = centre(extracted(rows, *flags.split()), 32, 25)
    assert np.array_equal(extracted(rows, "--crop", "32x25", *flags.split()), wanted)


# The sizes are those that smart_resize in qwen-vl-utils comes to.
@pytest.mark.parametrize(
    ("source", "flags", "size"),
    [
        ("1280x720", "--max-pixels 200704 --size-multiple 28", (588, 336)),
        ("720x1280", "--max-pixels 200704 --size-multiple 28", (336, 588)),
        ("1280x720", "--size-multiple 28", (1288, 728)),
        ("70x42", "--size-multiple 28", (56, 56)),
        ("70x42", "--max-pixels 3136 --size-multiple 28", (56, 56)),
        ("70x42", "--max-pixels 3135 --size-multiple 28", (56, 28)),
        ("400x10", "--max-pixels 2000 --size-multiple 28", (280, 28)),
        ("320x240", "--max-pixels 10000", (115, 86)),
        ("320x240", "--max-pixels 76800", (320, 240)),
        ("320x240", "--size 100 --size-multiple 32", (128, 96)),
        ("70x42", "--min-pixels 12544 --size-multiple 28", (168, 112)),
    ],
)
def test_a_budget_and_a_multiple_choose_the_size(source, flags, size):
    ffmpeg("ffmpeg", "-f", "lavfi", "-i", f"testsrc=s={source}", "-frames", 1, "-c", "png", "a.mov")
    pictures = extracted([{"path": "a.mov", "indices": [0]}], *flags.split())
    assert pictures.shape == (1, size[1], size[0], 3)
    assert np.array_equal(pictures.ravel(), rgb_of("-i", "a.mov", "-s", f"{size[0]}x{size[1]}"))


@pytest.mark.parametrize("flags", [["--size", 200, "--crop", "181x161"], ["--cover", "181x161"]])
def test_every_kind_of_file_takes_the_shape(flags):
    rows = records("sample", "-n", 1, COUNT)
    wanted = extracted(rows, *flags).ravel()
    assert np.array_equal(rgb_of("-i", file_of(rows, "--as", "png", *flags)), wanted)
    lossy = rgb_of("-i", file_of(rows, "--as", "jpg", *flags))
    assert np.abs(lossy.astype(int) - wanted).mean() < 8
    cropped = file_of(rows, "--as", "sheet", flags[-2], "161x91")
    scaled = file_of(rows, "--as", "sheet", "--size", "161x91")
    assert rgb_of("-i", cropped).size == rgb_of("-i", scaled).size > 0


def test_a_video_smaller_than_the_crop_costs_only_its_own_record():
    wide, tall = records("sample", "-n", 2, COUNT, SAMPLES / "portrait.mkv")
    flags = ["-d", "out", "--size", 40, "--crop", "50x40", "-"]
    written, rejects = with_rejects("extract", *flags, stdin=jsonl([tall, wide]))
    assert [record["path"] for record in written] == [wide["path"]]
    assert [reject["cause"] for reject in rejects] == ["unsupported"]
    assert "a crop of 50x40 does not fit pictures of 40x" in str(rejects[0])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--size 64x48 --crop 49", "does not fit pictures of 64x48"),
        ("--size 64 --crop 65x70", "does not fit a short side of 64"),
        ("--size 70 --size-multiple 32 --crop 70", "does not fit a short side of 64"),
        ("--max-pixels 99 --crop 10", "does not fit 99 pixels"),
        ("--max-pixels 99 --size 10", "--max-pixels"),
        ("--min-pixels 99 --size 10", "--min-pixels"),
        ("--min-pixels 99 --max-pixels 98", "above the most"),
        ("--cover 10 --crop 10", "cover"),
        ("--interpolation nearest", "bilinear"),
        ("--crop 0", "is not WxH or N"),
        ("--max-pixels 0", "from 1"),
        ("--size-multiple 0", "from 1"),
    ],
)
def test_a_shape_that_no_video_could_take_is_refused(flags, words):
    assert words in refusal("extract", "-d", "out", *flags.split(), "-")


def test_each_shape_has_its_own_name_and_a_plain_size_keeps_the_released_one():
    rows = [{"path": "count.mp4", "indices": [1, 2]}]
    shapes = ["--size 64", "", "--crop 8", "--crop 8x9", "--max-pixels 8", "--size-multiple 8"]
    shapes += ["--cover 8", "--cover 8 --interpolation bicubic", "--min-pixels 8"]
    shapes += ["--size 64 --interpolation bilinear"]
    names = [file_of(rows, "--root", SAMPLES, "--as", "npy", *shape.split()) for shape in shapes]
    assert len(set(names)) == len(shapes)
    assert names[0] == "out/count.mp4.02f7404752af.npy"


@pytest.mark.parametrize(
    "option", ["--crop", "--cover", "--max-pixels", "--min-pixels", "--size-multiple"]
)
def test_a_job_does_not_resume_with_another_shape(option):
    with open("in.jsonl", "w") as manifest:
        manifest.write(jsonl(records("sample", "-n", 1, COUNT)))
    job = ["extract", "-d", "out", "-o", "done.jsonl", "--resume", "in.jsonl"]
    run(*job)
    assert option in refusal(*job, option, 16)
