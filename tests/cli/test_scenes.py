"""--detect-scenes finds the cuts of edits that are built here, and only those."""

import functools
import itertools
import pathlib
import random
import subprocess

import numpy as np
import pytest
from footage import H264, dissolve, encode, fade, flash, pan, plain, shot
from PIL import Image, ImageDraw
from support import CHANGING, CLIPS, SAMPLES, bytes_read, jsonl, records


def clips_of(path, *flags):
    (record,) = records("probe", "--detect-scenes", *flags, path)
    return record["clips"]


def cuts_of(path, *flags):
    return [start for start, _ in clips_of(path, *flags)[1:]]


# Of the edit: the least and the last frame at which each new shot may be said to start.
SPANS = [(41, 41), (79, 79), (107, 119), (139, 157)]


@functools.cache
def edit():
    """A hard cut, a jump cut, a dissolve and a fade, and then a flash that is no cut."""
    ending = fade(dissolve(shot(2, start=500), shot(3), 12), flash(shot(4, 60), 35, [0.8, 0.4]), 8)
    return np.concatenate([shot(1, 41), shot(2, 38), ending])


WAYS = {
    "h264.mp4": H264,
    "many-b-frames.mp4": f"{H264} -bf 16 -b_strategy 0 -sc_threshold 0",
    "open-gop.mkv": f"{H264} -g 20 -sc_threshold 0 -x264-params open-gop=1",
    "broadcast.ts": H264,
    "without-times.h264": H264,
    "pillarboxed.mp4": f"{H264} -vf scale=52:90,pad=160:90:54:0",
    "letterboxed.mp4": f"{H264} -vf pad=160:160:0:34",
    "hevc-10-bit.mp4": "-c:v libx265 -preset ultrafast -pix_fmt yuv420p10le"
    " -x265-params log-level=none",
    "av1.mkv": "-c:v libaom-av1 -usage realtime -cpu-used 8 -pix_fmt yuv420p",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -pix_fmt yuv420p",
    "mpeg4.avi": "-c:v mpeg4 -q:v 4 -bf 2",
    "counted-by-decode.wmv": "-c:v wmv2 -q:v 4",
    "rgb.nut": "-c:v rawvideo",
    "grey-16-bit.mkv": "-c:v ffv1 -pix_fmt gray16le",
}


def assert_within(cuts, spans, slack=0):
    assert len(cuts) == len(spans), cuts
    for cut, (least, last) in zip(cuts, spans, strict=True):
        assert least - slack <= cut <= last + slack, cuts


@pytest.mark.parametrize("name", WAYS)
def test_each_kind_of_cut_is_found(name):
    clips = clips_of(encode(name, edit(), options=WAYS[name]))
    assert_within([start for start, _ in clips[1:]], SPANS)
    assert [0, *(end for _, end in clips)] == [*(start for start, _ in clips), len(edit())]


@pytest.mark.parametrize("rate", [12, 60, 120])
def test_at_other_rates(rate):
    cuts = cuts_of(encode("edit.mp4", edit(), options=f"{H264} -vf fps={rate}"))
    assert_within(cuts, [(a * rate / 25, b * rate / 25) for a, b in SPANS], slack=1)


def test_in_a_folder_of_frames():
    pathlib.Path("frames").mkdir()
    encode("frames/%d.png", edit(), options="")
    assert_within(cuts_of("frames", "--frame-folders", "25"), SPANS)


def test_frames_that_an_edit_list_hides_are_not_numbered():
    encode("whole.mp4", edit(), options=f"{H264} -sc_threshold 0")
    subprocess.run("ffmpeg -v error -ss 0.4 -i whole.mp4 -c copy cut.mp4".split(), check=True)
    assert_within(cuts_of("cut.mp4"), [(a - 10, b - 10) for a, b in SPANS])


@pytest.mark.parametrize("seed", range(3))
def test_a_hard_cut_is_exact_wherever_it_lies_among_b_frames(seed):
    lengths = random.Random(seed).choices(range(9, 30), k=30)
    shots = [shot(100 * seed + number, length) for number, length in enumerate(lengths)]
    video = encode("cuts.mp4", *shots, options=f"{H264} -b_strategy 0 -sc_threshold 0")
    assert cuts_of(video) == list(itertools.accumulate(lengths))[:-1]


SINGLE_SHOTS = {
    "fast pan": lambda: pan(1, [0.5] * 20 + list(22 * np.sin(np.arange(12) / 3.8)) + [0.5] * 20),
    "steady pan": lambda: pan(1, [4] * 100),
    "flashes": lambda: flash(flash(shot(1, 80), 20, [0.9]), 50, [1, 1, 0.6, 0.3]),
    "one black frame": lambda: shot(1) * (np.arange(40) != 20)[:, None, None, None],
    "dimming": lambda: shot(1, 60) * np.linspace(1.4, 0.3, 60).clip(0.5, 1)[:, None, None, None],
    "fade in and out": lambda: fade(fade(shot(1, 8), shot(1, 60), 8), shot(1, 8), 8)[8:-8],
    "black": lambda: plain(0, 60),
    "one frame": lambda: shot(1, 1),
}


@pytest.mark.parametrize("name", SINGLE_SHOTS)
def test_a_single_shot_is_one_clip(name):
    frames = SINGLE_SHOTS[name]()
    assert clips_of(encode("one.mp4", frames)) == [[0, len(frames)]]


def test_sliding_bars_are_no_dissolve():
    source = "testsrc=size=96x54:duration=4,negate,scroll=horizontal=0.005"
    subprocess.run(f"ffmpeg -v error -f lavfi -i {source} -q:v 2 bars.avi".split(), check=True)
    assert cuts_of("bars.avi") == []


def test_plain_colours_are_shots():
    colours = [(200, 0, 0), (0, 0, 200), 0, 255, 128]
    video = encode("colours.mp4", *(plain(colour, 30) for colour in colours))
    assert cuts_of(video) == [30, 60, 90, 120]


def test_a_fade_through_white_is_a_cut():
    assert_within(cuts_of(encode("white.mp4", fade(shot(1), shot(2), 10, 255))), [(30, 52)])


def test_a_long_pause_in_a_fade_is_a_shot():
    video = encode("pause.mp4", fade(shot(1), shot(2), 10, pause=50))
    assert_within(cuts_of(video), [(40, 40), (90, 90)], slack=1)


@pytest.mark.parametrize("frames", [4, 12, 50])
def test_trimming_leaves_out_a_dissolve_and_little_more(frames):
    slow = [0.15] * (30 + frames)
    video = encode("mixed.mp4", dissolve(pan(1, slow), pan(2, slow), frames))
    (start, mix_start), (mix_end, end) = clips_of(video, "--trim-transitions")
    assert (start, end) == (0, 60 + frames)
    slack = 3 + frames // 8
    assert 30 - slack <= mix_start <= 30
    assert 30 + frames <= mix_end <= 30 + frames + slack


def test_trimming_leaves_out_fades_at_the_ends_too_and_nothing_at_hard_cuts():
    middle = np.concatenate([shot(1), shot(2)])
    frames = dissolve(dissolve(plain(0, 12), middle, 10), plain(0, 12), 10)
    (start, cut), (same_cut, end) = clips_of(encode("ends.mp4", frames), "--trim-transitions")
    assert cut == same_cut == 42
    assert 12 <= start <= 14
    assert 70 <= end <= 72


def test_short_shots_join_a_neighbour():
    video = encode("short.mp4", shot(1, 50), shot(2, 10), shot(3, 50), shot(4, 5))
    assert cuts_of(video, "--min-scene", "0") == [50, 60, 110]
    assert cuts_of(video) == cuts_of(video, "--min-scene", "0.4") == [50, 60]
    assert cuts_of(video, "--min-scene", "0.41") in ([50], [60])
    assert cuts_of(video, "--min-scene", "3") == []


def test_given_clips_are_split():
    video = encode("edit.mp4", edit())
    assert clips_of(video, "--clips", "60:100,10:50,39:60") == [
        *([60, 79], [79, 100]),
        *([10, 41], [41, 50]),
        [39, 60],
    ]


def test_sensitivity_decides_a_faint_cut():
    first, other = pan(1, [0] * 40), pan(2, [0] * 40)
    video = encode("faint.mp4", first, 0.92 * first + 0.08 * other, shot(3))
    assert cuts_of(video, "--scene-sensitivity", "4") == [40, 80]
    assert cuts_of(video) == [80]
    assert cuts_of(video, "--scene-sensitivity", "0.1") == []


@pytest.mark.parametrize("name", ["h264.mp4", "mpeg4.avi"])
def test_neither_scores_nor_the_count_change_the_findings(name):
    flags = ("probe", encode(name, edit(), options=WAYS[name]), "--detect-scenes")
    scored = [
        {**records(*flags, "--scores", "--count", tier)[0], "counted_by": ""}
        for tier in ("auto", "scan", "decode")
    ]
    assert scored[0] == scored[1] == scored[2]
    assert records(*flags)[0]["clips"] == scored[0]["clips"]


def test_neighbouring_rows_share_one_pass():
    video = encode("edit.nut", edit()[:100], options=WAYS["rgb.nut"])
    rows = [{"path": video, "clips": [[start, start + 20]]} for start in range(0, 80, 10)]
    one, many = (
        bytes_read("probe", "--detect-scenes", "-", stdin=jsonl(some)) for some in (rows[:1], rows)
    )
    assert many < 1.1 * one


@pytest.mark.parametrize("folder", [CLIPS, CHANGING])
def test_every_hard_clip_keeps_its_facts_and_is_covered(folder):
    plain_run = records("probe", folder, status=None)
    analysed = records("probe", folder, "--detect-scenes", "--scores", status=None)
    assert len(analysed) == len(plain_run) > 30
    for facts, record in zip(plain_run, analysed, strict=True):
        assert {name: record[name] for name in facts} == facts
        bounds = [0, *(end for _, end in record["clips"])]
        assert bounds == [*(start for start, _ in record["clips"]), record["frames"]]
        left, top, width, height = record["content_box"]
        assert 0 <= left < left + width <= record["width"], record
        assert 0 <= top < top + height <= record["height"], record


def swinging_discs(seed):
    draw, (y, x) = np.random.default_rng(seed), np.mgrid[:90, :160]
    discs, frames = draw.random((14, 8)), plain(90, 48)
    for number, frame in enumerate(frames):
        for *colour, size, speed_x, start_x, speed_y, start_y in discs:
            across = 80 + 110 * np.sin(number * (0.3 + speed_x / 2) + 7 * start_x)
            down = 45 + 55 * np.sin(number * (0.3 + speed_y / 2) + 7 * start_y)
            frame[np.hypot(x - across, y - down) < 12 + 30 * size] = np.multiply(colour, 255)
    return frames


@pytest.mark.parametrize(("own_rate", "rate"), [(8, 24), (8, 25), (12, 24), (10, 30), (8, 60)])
def test_held_pictures_get_no_more_cuts_than_at_their_own_rate(own_rate, rate):
    frames = np.concatenate([swinging_discs(1), shot(2, 16), shot(3, 16)])
    slowed = f"{H264} -vf setpts=N/{own_rate}/TB,fps={own_rate}"
    own = cuts_of(encode("own.mp4", frames, options=slowed))
    held = cuts_of(encode("held.mp4", frames, options=f"{slowed},fps={rate}"))
    assert 64 in own and set(own) <= {48, 64}
    assert held == pytest.approx([cut * rate / own_rate for cut in own], abs=1)


def slide(seed, lines=5, paper="white", ink="black", frames=15):
    draw = random.Random(seed)
    picture = Image.new("RGB", (320, 180), paper)
    for line in range(lines):
        words = ("".join(draw.choices("etaoinshrdlu", k=draw.randint(2, 8))) for _ in range(6))
        ImageDraw.Draw(picture).text((20, 15 + 22 * line), " ".join(words), fill=ink)
    return np.array([np.asarray(picture)] * frames, float)


@pytest.mark.parametrize("way", ["h264.mp4", "many-b-frames.mp4", "vp9.webm"])
@pytest.mark.parametrize(("paper", "ink"), [("white", "black"), ("#102030", "#d0d0d0")])
def test_changes_of_slides_are_cuts_despite_a_speaker_in_the_corner(way, paper, ink):
    frames = np.concatenate([slide(seed, 6, paper, ink, 14 + seed) for seed in range(4)])
    frames[:, -36:, -48:] = shot(1, len(frames))[:, :36, :48]
    assert cuts_of(encode(way, frames, options=WAYS[way])) == [14, 29, 45]


def test_small_changes_of_a_still_picture_are_no_cuts():
    new_lines = [slide(1, lines) for lines in range(1, 7)]
    dimmed = [slide(1, 6, "black", ink) for ink in ("#ffffff", "#c0c0c0", "#ffffff")]
    nudged = [shot(1, 1, start).repeat(15, 0) for start in (0, 2, 1, 4)]
    for parts in (new_lines, dimmed, nudged):
        assert cuts_of(encode("still.mp4", *parts)) == []


def test_a_running_counter_is_no_slide():
    found = records("probe", "--detect-scenes", SAMPLES / "ntsc.mov", SAMPLES / "web.webm")
    assert [record["clips"] for record in found] == [[[0, 120]], [[0, 90]]]


@pytest.mark.parametrize("step", [1, 2, 4])
def test_a_shape_that_glides_over_a_plain_background_is_no_slide(step):
    frames = plain(40, 30)
    for number, frame in enumerate(frames):
        frame[20:60, step * number : step * number + 40] = 220
    slowed = f"{H264} -vf setpts=N/8/TB,fps=8"
    assert cuts_of(encode("glide.mp4", frames, options=slowed)) == []


def parts_of(seconds, *flags):
    return records("probe", "--max-scene", seconds, *flags)[0]["clips"]


def test_a_long_shot_is_split_into_the_fewest_equal_parts():
    assert parts_of(4, "a.mp4") == [[0, 100]]
    assert parts_of(3.99, "a.mp4") == parts_of(2, "a.mp4") == [[0, 50], [50, 100]]
    assert parts_of(1.99, "a.mp4") == [[0, 33], [33, 66], [66, 100]]
    assert parts_of(1, "--clips", "90:99,10:61", "a.mp4") == [
        [90, 99],
        [10, 27],
        [27, 44],
        [44, 61],
    ]
    assert parts_of(0.001, "a.mp4") == [[frame, frame + 1] for frame in range(100)]


@pytest.mark.parametrize("most", [0.1, 0.5, 1, 1.7])
def test_no_part_is_too_long_at_a_variable_rate(most):
    slowed = "-vf setpts=if(lt(N\\,25)\\,PTS\\,PTS*3-50) -fps_mode passthrough"
    video = encode("slowed.mp4", shot(1, 50), options=f"{H264} {slowed}")
    (record,) = records("probe", "--max-scene", most, "--scores", "--clips", "0:49", video)
    starts, ends = zip(*record["clips"], strict=True)
    assert (0, *ends) == (*starts, 49)
    for (start, end), seconds in zip(record["clips"], record["clip_seconds"], strict=True):
        assert end > start and (seconds <= most or end == start + 1)
    assert most < 0.5 or np.ptp(record["clip_seconds"]) <= 0.24


def test_each_part_has_its_own_scores():
    video = encode("stops.mp4", pan(1, [1] * 50 + [0] * 50), shot(2, 30))
    (record,) = records("probe", "--detect-scenes", "--max-scene", 2, "--scores", video)
    assert record["clips"] == [[0, 50], [50, 100], [100, 130]]
    assert [motion > 0.5 for motion in record["clip_motion"]] == [True, False, True]
