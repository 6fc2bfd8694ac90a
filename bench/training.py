"""What a data loader asks of the Python package, beside torchcodec."""

import argparse
import contextlib
import json
import os
import random
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import inputs
from measure import Meter, output

READ_FRAMES = Path(__file__).with_name("read_frames.py")
SIDE, CLIP_FRAMES, SINGLE_FRAMES = 224, 16, 20
MODES = ("exact", "approximate")  # of torchcodec

Fields = dict[str, Any]
Reader = subprocess.Popen[str]


class Answer(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    shape: list[int]


def episodes(folder: Path) -> Path:
    """Twenty minutes with a keyframe every second frame, as robotics datasets are stored."""
    options = "-an -preset veryfast -g 2 -crf 30"
    piece = inputs.encode(folder / "episode.mp4", 10, "640x480", options)
    return inputs.loop(piece, 120, folder / "episodes.mp4")


def tools(peer_python: str | None) -> list[tuple[str, str]]:
    """The interpreter and the name of each reader."""
    peers = [(peer_python, mode) for mode in MODES] if peer_python else []
    return [(sys.executable, "framepick"), *peers]


def start(python: str, name: str, build: Path) -> Reader:
    env = {**os.environ, "PYTHONPATH": str(build / "python"), "OMP_NUM_THREADS": "1"}
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [python, READ_FRAMES, name], stdin=pipe, stdout=pipe, text=True, env=env
    )


def ask(reader: Reader, work: Fields) -> Answer:
    assert reader.stdin and reader.stdout
    print(json.dumps(work), file=reader.stdin, flush=True)
    answer = reader.stdout.readline()
    if not answer:
        raise SystemExit(f"{reader.args!r} could not read {work['path']}")
    return Answer(*json.loads(answer))


def one_round(readers: Sequence[Reader], works: Sequence[Fields]) -> list[float]:
    """Each reader's mean CPU for a read. They take turns at every one, so that drift cancels."""
    costs = []
    for work in works:
        seconds, _, shapes = zip(*(ask(reader, work) for reader in readers), strict=True)
        if any(shape != shapes[0] for shape in shapes):
            raise SystemExit(f"the pictures of {work['path']} differ in shape: {shapes}")
        costs.append(seconds)
    return [statistics.mean(column) for column in zip(*costs, strict=True)]


def compare(name: str, readers: Sequence[Reader], works: Sequence[Fields], rounds: int) -> None:
    one_round(readers, works)  # warms the caches
    costs = [one_round(readers, works) for _ in range(rounds)]
    ours, *peers = zip(*costs, strict=True)
    line = f"{name:44}{statistics.median(ours) * 1e3:8.1f} ms"
    for peer in peers:
        ratio = statistics.median(b / a for a, b in zip(ours, peer, strict=True))
        line += f"{statistics.median(peer) * 1e3:8.1f} ms{ratio:7.2f} times"
    print(line, flush=True)


def write_manifest(path: Path, video: str, picks: Sequence[Sequence[int]]) -> str:
    path.write_text("".join(json.dumps({"path": video, "indices": each}) + "\n" for each in picks))
    return str(path)


def clip_of(record: Fields, draw: random.Random, stride: int = 1) -> Fields:
    span = min((CLIP_FRAMES - 1) * stride + 1, record["frames"])
    first = draw.randint(0, record["frames"] - span)
    return {"path": record["path"], "indices": [*range(first, first + span, stride)]}


def boxed(record: Fields) -> Fields:
    """A square of 80% of the short side, at odd coordinates."""
    width, height = record["width"], record["height"]
    side = min(width, height) * 4 // 5
    box = [(width - side) // 3 | 1, (height - side) // 3 | 1, side, side]
    return {"box": box, "size": [SIDE, SIDE]}


def records_of(build: Path, videos: Sequence[str | Path]) -> list[Fields]:
    lines = output([build / "framepick", "sample", "-q", "-n", "8"], list(map(str, videos)))
    return list(map(json.loads, lines))


def training_clips(folder: Path) -> Path:
    """Stand-ins for real footage, in the layout that --training-clips takes."""
    for kind, size in ("small", "340x256"), ("hd", "1280x720"):
        if (folder / kind).exists():
            continue
        (folder / kind).mkdir()
        inputs.encode(folder / kind / "clip.mp4", 10, size, "-an -preset fast -g 150")
    return folder


def box_workloads(build: Path, clips: Path, scratch: Path) -> dict[str, list[Fields]]:
    kinds = {kind: sorted((clips / kind).iterdir()) for kind in ("small", "hd")}
    kinds["all-keyframe"] = [scratch / f"keyframes-{video.name}" for video in kinds["small"]]
    for video, copy in zip(kinds["small"], kinds["all-keyframe"], strict=True):
        inputs.ffmpeg(
            "-i", video, *"-an -preset veryfast -tune fastdecode -crf 21 -g 1".split(), copy
        )
    draw = random.Random(0)
    return {
        f"16 frames from a box, {kind} videos": [
            clip_of(record, draw, 4) | boxed(record) for record in records_of(build, videos) * 6
        ]
        for kind, videos in kinds.items()
    }


def workloads(
    build: Path, videos: Sequence[str], long: Fields, scratch: Path
) -> dict[str, list[Fields]]:
    records = records_of(build, videos)
    draw = random.Random(0)
    picks = [[index] for index in draw.choices(range(long["frames"]), k=SINGLE_FRAMES)]
    singles = [{"path": long["path"], "indices": pick} for pick in picks]
    manifest = write_manifest(scratch / "singles.jsonl", long["path"], picks)
    return {
        "one frame of a long video": singles,
        "the same, with the video kept open": [
            {**single, "manifest": manifest, "items": [item]} for item, single in enumerate(singles)
        ],
        "8 frames over a video": [{"path": r["path"], "indices": r["indices"]} for r in records],
        "16 frames, scaled bicubically and cropped": [
            {**clip_of(record, draw), "crop": SIDE} for record in records
        ],
    }


def compare_with_itself(reader: Reader, record: Fields, scratch: Path, rounds: int) -> None:
    """What a batch's items share, and what a second thread gains, on one 720p video."""

    def ratio(work: Fields, baseline: Fields, clock: str) -> float:
        pairs = [(ask(reader, work), ask(reader, baseline)) for _ in range(3 * rounds)]
        return float(statistics.median(getattr(a, clock) / getattr(b, clock) for a, b in pairs))

    path = record["path"]
    views = [[*range(first, first + 4 * CLIP_FRAMES, 4)] for first in range(0, 160, 16)]
    all_frames = sorted({index for view in views for index in view})
    manifest = write_manifest(scratch / "views.jsonl", path, [*views, all_frames])
    batch = {"path": path, "manifest": manifest, "cover": SIDE, "items": [*range(len(views))]}
    cost = ratio(batch, {**batch, "items": [len(views)]}, "cpu_seconds")
    print(f"ten overlapping views in a batch: {cost:.2f} times the CPU of one read of their frames")

    spread = [number * (record["frames"] - 1) // 31 for number in range(32)]
    alone = {"path": path, "indices": spread} | boxed(record)
    gain = ratio(alone, {**alone, "threads": 2}, "wall_seconds")
    print(f"32 frames over a video, on two threads: {gain:.2f} times as fast as on one")


def measure(
    meter: Meter,
    args: argparse.Namespace,
    peer_python: str | None,
    videos: Sequence[str],
    scratch: Path,
) -> None:
    build = args.build
    clips = args.training_clips or training_clips(scratch)
    long, hd = records_of(
        build, [args.episodes or episodes(scratch), min((clips / "hd").iterdir())]
    )
    all_works = box_workloads(build, clips, scratch) | workloads(build, videos, long, scratch)
    print(f"{'':33}" + "".join(f"{name:>22}" for _, name in tools(peer_python)))
    with contextlib.ExitStack() as stack:
        readers = [stack.enter_context(start(*tool, build)) for tool in tools(peer_python)]
        for name, works in all_works.items():
            compare(name, readers, works, meter.rounds)
        compare_with_itself(readers[0], hd, scratch, meter.rounds)
