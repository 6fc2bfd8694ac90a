"""--scores gives the answers that clips are built to have, at any size, rate and depth."""

import subprocess

import numpy as np
import pytest
from footage import H264, HEIGHT, WIDTH, encode, landscape, plain, shot
from support import extracted, records

# Those of docs/scenes.md.
STILL, BLACK, BLURRED = 0.5, 10, 8
LOSSLESS = "-c:v ffv1 -pix_fmt yuv444p"
LUMA = [0.299, 0.587, 0.114]


def scores_of(path, *flags):
    (record,) = records("probe", "--scores", *flags, path)
    return {name.removeprefix("clip_"): value for name, value in record.items()}


def one(path):
    scores = scores_of(path)
    return {name: scores[name][0] for name in ("seconds", "motion", "brightness", "sharpness")}


def detailed(frames=26):
    """640x360, moving, with detail down to a few pixels."""
    grain = np.random.default_rng(0).normal(0, 12, (90, 200, 1)).repeat(4, 0).repeat(4, 1)
    picture = (landscape(1, 800, 360) + grain).clip(0, 255).astype(np.uint8)
    return np.stack([picture[:, 2 * frame : 2 * frame + 640] for frame in range(frames)])


def test_each_clip_has_its_own_scores():
    still = shot(2, 1).repeat(50, 0)
    video = encode("edit.mp4", shot(1, 50), still, plain(0, 50), plain(200, 25))
    scores = scores_of(video, "--detect-scenes")
    assert scores["seconds"] == [2, 2, 2, 1]
    assert [value > STILL for value in scores["motion"]] == [True, False, False, False]
    expected = [(shot(1, 50) @ LUMA).mean(), (still @ LUMA).mean(), 0, 200]
    assert scores["brightness"] == pytest.approx(expected, abs=2)
    assert scores["sharpness"][2:] == [0, 0]


def test_motion_is_the_change_in_half_a_second_beyond_noise():
    ramp = plain(np.linspace(20, 220, 51)[:, None, None, None], 51)
    assert one(encode("ramp.mkv", ramp, options=LOSSLESS))["motion"] == pytest.approx(48, abs=1)


def test_a_grainy_still_is_still():
    grain = np.random.default_rng(0).normal(0, 4, (50, 360, 640, 1))
    assert one(encode("grain.mp4", (detailed(1) + grain).clip(0, 255)))["motion"] < STILL


def test_sharpness_is_the_laplacian_at_180_lines():
    frames = detailed(1).repeat(200, 0)
    luma = (frames[0] @ LUMA).reshape(180, 2, 320, 2).mean((1, 3))
    around = luma[:-2, 1:-1] + luma[2:, 1:-1] + luma[1:-1, :-2] + luma[1:-1, 2:]
    expected = np.sqrt(((around - 4 * luma[1:-1, 1:-1]) ** 2).mean())
    video = encode("still.mp4", frames, options=f"{H264} -qp 0")
    assert one(video)["sharpness"] == pytest.approx(expected, rel=0.03)


def test_blur_lowers_only_sharpness():
    sharp = one(encode("sharp.mp4", detailed()))
    blurred = one(encode("blurred.mp4", detailed(), options=f"{H264} -vf gblur=sigma=5"))
    assert blurred["sharpness"] < BLURRED < sharp["sharpness"] / 2
    assert blurred["brightness"] == pytest.approx(sharp["brightness"], abs=1)


@pytest.mark.parametrize(
    "options",
    [
        f"{H264} -vf scale=1280:720",
        f"{H264} -vf scale=426:240",
        f"{H264} -vf fps=12",
        f"{H264} -vf fps=60",
        f"{H264} -vf pad=700:480:30:60",
        f"{H264} -vf transpose",
        f"{H264} -pix_fmt yuvj420p",
        "-c:v ffv1 -pix_fmt yuv422p12le",
        "-c:v ffv1 -pix_fmt bgr0",
    ],
)
def test_scores_mean_the_same_in_any_form(options):
    usual = one(encode("usual.mp4", detailed()))
    other = one(encode("other.mkv", detailed(), options=options))
    assert other["brightness"] == pytest.approx(usual["brightness"], rel=0.02)
    assert other == pytest.approx(usual, rel=0.2)


def test_seconds_are_real_ones_at_a_variable_rate():
    slowed = "-vf setpts=if(lt(N\\,25)\\,PTS\\,PTS*3-50) -fps_mode passthrough"
    video = encode("slowed.mp4", shot(1, 50), options=f"{H264} {slowed}")
    assert scores_of(video, "--clips", "0:25,25:45")["seconds"] == [1, 2.4]


@pytest.mark.parametrize(
    ("pad", "box"),
    [
        ("160:90", [0, 0]),
        ("160:128:0:18", [0, 18]),
        ("224:90:32:0", [32, 0]),
        ("200:120:6:20", [6, 20]),
    ],
)
def test_the_content_box_leaves_out_bars(pad, box):
    video = encode("bars.mp4", plain(0, 20), shot(1), options=f"{H264} -vf pad={pad}")
    assert scores_of(video)["content_box"] == [*box, WIDTH, HEIGHT]


def test_neither_black_nor_a_dark_sky_is_a_bar():
    night = plain(np.linspace(0, 60, HEIGHT)[:, None, None], 20)
    for frames in (plain(0, 20), night):
        assert scores_of(encode("dark.mp4", frames))["content_box"] == [0, 0, WIDTH, HEIGHT]
    assert one(encode("black.mp4", plain(3, 20)))["brightness"] < BLACK


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_the_content_box_is_of_the_upright_picture(rotation):
    encode("flat.mp4", plain(200, 5), options=f"{H264} -vf pad=200:120:6:20")
    turn = f"ffmpeg -v error -i flat.mp4 -c copy -metadata:s:v rotate={rotation} turned.mp4"
    subprocess.run(turn.split(), check=True)
    (picture,) = extracted([{"path": "turned.mp4", "indices": [0]}])
    rows, columns = np.nonzero(picture[..., 1] > 100)
    box = [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
    assert box != [6, 20, WIDTH, HEIGHT]
    assert scores_of("turned.mp4")["content_box"] == box
