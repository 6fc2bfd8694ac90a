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
    """Half of the picture brightens by 50 in that time, and the other half darkens as much."""
    ramp = plain(np.linspace(20, 220, 51)[:, None, None, None], 51)
    ramp[:, : HEIGHT // 2] = 240 - ramp[:, : HEIGHT // 2]
    assert one(encode("ramp.mkv", ramp, options=LOSSLESS))["motion"] == pytest.approx(48, abs=1)


@pytest.mark.parametrize("bars", ["null", "pad=160:128:0:18"])
@pytest.mark.parametrize(("gain", "offset"), [(0, 15), (0.15, 0), (0.1, 8)])
def test_a_still_whose_light_drifts_is_still(gain, offset, bars):
    drift = np.sin(np.arange(75) / 8)[:, None, None, None]
    frames = (shot(1, 1) * (1 + gain * drift) + offset * drift).clip(0, 255)
    assert one(encode("drift.mp4", frames, options=f"{H264} -vf {bars}"))["motion"] < STILL


@pytest.mark.parametrize("direction", [1, -1])
def test_a_bright_thing_that_comes_or_goes_is_no_change_of_light(direction):
    frames = plain(30, 50)
    for number, frame in enumerate(frames):
        frame[20:70, : 3 * number] = 230
    assert one(encode("wipe.mp4", frames[::direction]))["motion"] > 20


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


def with_bars(frames, left, top):
    barred = np.zeros_like(frames)
    inside = np.s_[:, top : HEIGHT - top, left : WIDTH - left]
    barred[inside] = frames[inside]
    return barred


def test_each_shot_is_scored_inside_its_own_bars():
    parts = [shot(1), with_bars(shot(2), 0, 16), with_bars(shot(3), 54, 0)]
    parts.append(with_bars(shot(4), 20, 10))
    mixed = scores_of(encode("mixed.mp4", *parts), "--detect-scenes", "--add", "clip_box")
    assert mixed["content_box"] == [0, 0, WIDTH, HEIGHT]
    assert mixed["box"] == [[0, 0, 160, 90], [0, 16, 160, 58], [54, 0, 52, 90], [20, 10, 120, 70]]
    for number, part in enumerate(parts):
        alone = one(encode("alone.mp4", part))
        assert {name: mixed[name][number] for name in alone} == pytest.approx(alone, rel=0.1)
    whole = scores_of("mixed.mp4", "--add", "clip_box", "--clips", "30:70")
    assert whole["box"] == [[0, 0, WIDTH, HEIGHT]]


def test_a_dark_floor_takes_the_bar_of_the_opposite_side():
    fading = np.linspace(0.4, -0.15, HEIGHT).clip(0, 1)[:, None, None]
    video = encode("floor.mp4", shot(1), with_bars(shot(2) * fading, 0, 16))
    assert scores_of(video, "--detect-scenes", "--add", "clip_box")["box"][1] == [0, 16, 160, 58]


def test_neither_a_title_nor_a_thing_on_black_has_bars():
    title, thing = plain(0, 40), plain(0, 60)
    title[:, 40:48, 40:120] = 255
    for number, frame in enumerate(thing):
        frame[number // 2 : number // 2 + 30, number : number + 50] = 200
    video = encode("black.mp4", shot(1), title, thing)
    scores = scores_of(video, "--add", "clip_box", "--clips", "40:80,80:140")
    assert [box[1::2] for box in scores["box"]] == [[0, HEIGHT]] * 2


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_the_content_box_is_of_the_upright_picture(rotation):
    encode("flat.mp4", plain(200, 5), options=f"{H264} -vf pad=200:120:6:20")
    turn = f"ffmpeg -v error -i flat.mp4 -c copy -metadata:s:v rotate={rotation} turned.mp4"
    subprocess.run(turn.split(), check=True)
    (picture,) = extracted([{"path": "turned.mp4", "indices": [0]}])
    rows, columns = np.nonzero(picture[..., 1] > 100)
    box = [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
    assert box != [6, 20, WIDTH, HEIGHT]
    scores = scores_of("turned.mp4", "--add", "clip_box")
    assert (scores["content_box"], scores["box"]) == (box, [box])
