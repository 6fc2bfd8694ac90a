"""--detect-scenes finds the cuts of edits that are built here, and only those."""

import functools
import itertools
import pathlib
import random
import subprocess

import numpy as np
import pytest
from footage import H264, dissolve, encode, fade, flash, pan, plain, shot
from support import CHANGING, CLIPS, bytes_read, jsonl, records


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
