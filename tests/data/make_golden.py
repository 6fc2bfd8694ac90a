#!/usr/bin/python3
"""Prints golden.jsonl: random sampler settings and catalog rows, with the records that Lance's own
samplers give for them. docs/samplers.md lists the cases where framepick departs from those.

usage: make_golden.py FRAME_SAMPLERS_PY > golden.jsonl

FRAME_SAMPLERS_PY is Lance's sampler module, which is not part of this project. It needs NumPy.
"""

import copy
import functools
import importlib.util
import json
import operator
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

Json = dict[str, Any]
Clips = list[tuple[int, int]]
SIMPLE = ["all", "first"]
VARIED = ["fixed", "consecutive", "adaptive", "advanced-adaptive", "multi-clip"]
RATES = [24.0, 25.0, 30.0, 60.0, 12.5, 15.0, 8.0, 30000 / 1001, 24000 / 1001, 60000 / 1001, 17.3]
SAMPLED_ROWS, TOO_SHORT_ROWS = 5, 2  # for each setting
LONGEST_CASE = 900  # bytes, to keep the file small


def fold_infeasible(items: Any, probs: Any, masks: Any) -> Any:
    """Lance's rule, without its demand that the items that fit come first."""
    kept = probs[masks]
    kept[-1] += probs[~masks].sum()
    return items[masks], kept


def load_reference(path: str) -> Any:
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("frame_samplers", path)
    module = sys.modules["frame_samplers"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.normalize_probabilities = fold_infeasible
    module.sum = lambda values: functools.reduce(operator.add, values, 0)  # as Python 3.11 adds
    return module


if len(sys.argv) != 2:
    sys.exit(__doc__)
ref = load_reference(sys.argv[1])


@dataclass
class Setting:
    name: str
    flags: list[str]
    sampler: Any
    seed: int
    epoch: int
    draws: int
    exact_fps: bool


def commas(values: list[Any]) -> str:
    return ",".join(map(str, values))


def random_strategy(r: random.Random, stride: int) -> tuple[Any, str]:
    lengths = r.sample([1, 4, 5, 9, 16, 17, 33, 49, 65, 121], r.randint(1, 5))
    weight = r.choice([1.0, 0.5, 0.25, 3.0, 0.1])
    probs = r.choice(["uniform", "harmonic", [r.choice([0.1, 0.5, 1.0, 2.0]) for _ in lengths]])
    text = (
        f"{stride}:{weight}:{commas(lengths)}:{probs if isinstance(probs, str) else commas(probs)}"
    )
    return ref.AdaptiveAdvancedFrameSamplerStrategy(stride, weight, lengths, probs), text


def random_setting(r: random.Random, name: str) -> Setting:
    strides = [r.randint(1, 6) for _ in range(r.randint(1, 4))]
    temporal = r.choice([1, 2, 4, 4, 8])
    jitter = r.choice([0.0, 0.0, 1.5, 20.0])
    clip = r.choice(["center", "uniform"] + (["head", "tail"] if name == "consecutive" else []))
    placement = ["--clip", clip, "--jitter", str(jitter)]
    exact_fps = False
    sampler: Any
    if name == "all":
        sampler, flags = ref.AllFrameSampler(), []
    elif name == "first":
        sampler, flags = ref.OnlyFirstFrameSampler(), []
    elif name == "fixed":
        count = r.choice([1, 2, 3, 8, 16, 17, 64])
        sampler, flags = ref.FixedFrameSampler(count), ["--num-frames", str(count)]
    elif name == "consecutive":
        sampler = ref.ConsecutiveFrameSampler(strides, temporal, clip, jitter)
        flags = ["--strides", commas(strides), "--temporal", str(temporal), *placement]
    elif name == "adaptive":
        lengths = r.sample([1, 5, 9, 16, 17, 33, 65, 121], r.randint(1, 4))
        sampler = ref.AdaptiveFrameSampler(lengths, strides, clip, jitter)
        flags = ["--lengths", commas(lengths), "--strides", commas(strides), *placement]
    elif name == "advanced-adaptive":
        pairs = [random_strategy(r, stride) for stride in r.sample(range(1, 9), r.randint(1, 4))]
        sampler = ref.AdaptiveAdvancedFrameSampler([s for s, _ in pairs], clip, jitter)
        flags = [word for _, text in pairs for word in ("--strategy", text)] + placement
    else:
        rate, longest = r.choice([2, 8, 12, 16, 24]), r.choice([2, 6, 12, 30])
        kind = r.choice(["kn", "kn+1"])
        truncate, whole_seconds, exact_fps = (r.random() < p for p in (0.4, 0.5, 0.3))
        sampler = ref.MultiClipsFrameSampler(temporal, rate, truncate, longest, kind, whole_seconds)
        flags = ["--temporal", str(temporal), "--sample-fps", str(rate)]
        flags += ["--max-duration", str(longest), "--length-type", kind]
        flags += ["--truncate"] * truncate + ["--exact-fps"] * exact_fps
        flags += ["--no-assert-seconds"] * (not whole_seconds)
    seed, epoch = r.choice([0, 1, 42, r.getrandbits(32)]), r.choice([0, 0, 1, 17])
    draws = r.choice([1, 1, 2, 3])
    flags = [
        "--sampler",
        name,
        *flags,
        "--seed",
        str(seed),
        "--epoch",
        str(epoch),
        "--draws",
        str(draws),
    ]
    return Setting(name, flags, sampler, seed, epoch, draws, exact_fps)


def random_row(r: random.Random, number: int) -> Json:
    frames = r.randint(1, r.choice([12, 100, 400, 2000]))
    stem = r.choice(
        ["a", "./b", "train/clip", "видео/кадр", "视频 (1)", 'say "hi"', "x" * r.randint(1, 90)]
    )
    row: Json = {"path": f"{stem}{number}.mp4", "frames": frames, "fps": r.choice(RATES)}
    if frames >= 8 and r.random() < 0.5:
        cuts = sorted(r.sample(range(frames + 1), 2 * r.randint(1, 4)))
        cuts[-1] += r.choice([0, 0, 0, frames])  # sometimes past the video's end
        row["clips"] = [list(pair) for pair in zip(cuts[::2], cuts[1::2], strict=True)]
    return row


def start_stream(s: Setting, path: str, clips: Clips) -> None:
    key = path.removeprefix("./") + "".join(f"#{start}:{end}" for start, end in clips)
    np.random.set_bit_generator(
        np.random.PCG64([s.seed, s.epoch, int.from_bytes(key.encode(), "little")])
    )


def draw_range(s: Setting, start: int, end: int) -> Json:
    """One draw from [start, end); raises where the range is too short."""
    if s.name in ("fixed", "consecutive"):
        indices, info = s.sampler(
            {"start_frame": start, "end_frame": end, "total_frames": end - start}
        )
        return {**info, "indices": indices}
    indices, info = s.sampler(end - start)
    moved = {k: v + start for k, v in info.items() if k in ("start_frame", "end_frame")}
    return {**info, **moved, "indices": [i + start for i in indices]}


def keep_frames(clips: Clips, count: int, from_start: bool) -> Clips:
    """The first or last `count` frames of the clips laid end to end; a clip may come out empty."""
    kept = []
    for start, end in clips if from_start else clips[::-1]:
        take = min(count, end - start)
        kept.append((start, start + take) if from_start else (end - take, end))
        count -= take
    return kept if from_start else kept[::-1]


def draw_clips(s: Setting, clips: Clips, rate: float) -> Json:
    """One multi-clip draw; raises where the clips are too short."""
    fps = rate if s.exact_fps else round(rate)
    sampler, kept = s.sampler, clips
    cut = sampler.truncate_to_bucket(clips, fps) if sampler.truncate else clips
    if any(end <= start for start, end in cut):
        seconds = min(
            int(ref.sum((end - start) / fps for start, end in clips)), sampler.max_duration
        )
        kept = keep_frames(clips, round(seconds * fps), from_start=cut[0] == clips[0])
        sampler = copy.copy(sampler)
        sampler.truncate_to_bucket = lambda clips, fps: clips
    indices, info = sampler({"clip_indices": [c for c in kept if c[0] < c[1]], "fps": fps})
    if not indices:
        raise ValueError("no frames")
    for name, values in info.items():
        left = iter(values)
        info[name] = [next(left) if start < end else 0 for start, end in kept]
    return {**info, "indices": indices}


def expected(s: Setting, row: Json) -> Iterator[Json]:
    named = [(start, min(end, row["frames"])) for start, end in row.get("clips", [])]
    groups = [named] if s.name == "multi-clip" or not named else [[clip] for clip in named]
    for number, group in enumerate(groups):
        start_stream(s, row["path"], group)
        clips = group or [(0, row["frames"])]
        for draw in range(s.draws):
            try:
                got = (
                    draw_clips(s, clips, row["fps"])
                    if s.name == "multi-clip"
                    else draw_range(s, *clips[0])
                )
            except (ValueError, AssertionError, IndexError):
                continue
            got.update(path=row["path"], sampler=s.name)
            got.update({"clips": group} if group else {})
            got.update({"clip_number": number} if group and s.name != "multi-clip" else {})
            got.update({"draw": draw} if s.draws > 1 else {})
            yield json.loads(json.dumps(got, default=int))


def compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"))


def main() -> None:
    r = random.Random(1)
    for name in SIMPLE * 2 + VARIED * 10:
        setting = random_setting(r, name)
        rows = [random_row(r, number) for number in range(60)]
        cases = [{"row": row, "records": list(expected(setting, row))} for row in rows]
        short = [case for case in cases if len(compact(case)) <= LONGEST_CASE]
        sampled = [case for case in short if case["records"]][:SAMPLED_ROWS]
        too_short = [case for case in short if not case["records"]][:TOO_SHORT_ROWS]
        print(compact({"flags": setting.flags, "cases": sampled + too_short}))


main()
