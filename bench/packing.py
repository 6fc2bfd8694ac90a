"""What `pack` costs, and what a data loader gains from its copies."""

import contextlib
import json
import random
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

import training
from measure import Command, Meter, output, run
from training import Fields, Reader

SIDE = 256
# The settings of src/cli/copies/encoder.c, as the ffmpeg command takes them.
X264 = """-an -c:v libx264 -threads 1 -preset veryfast -tune fastdecode -crf 23 -bf 11 -x264-params
    b-adapt=0:b-pyramid=none:scenecut=0:partitions=i8x8,i4x4:aq-mode=0:psy=0:cpu-independent=1"""
CASES = [("hd", SIDE, 25), ("hd", SIDE, 1), ("small", SIDE, 25), ("hd", None, 25)]


def pack(program: Path, folder: Path, side: int | None, gop: int) -> Command:
    shape = ["--size", str(side)] if side else []
    return [program, "pack", "-q", "-j", "1", "-d", folder, *shape, "--gop", str(gop), "-"]


def with_ffmpeg(copy: Fields, gop: int, target: Path) -> Command:
    read = [*"ffmpeg -nostdin -v error -y -threads 1 -i".split(), copy["source_path"]]
    scale = [
        "-filter_threads",
        "1",
        "-vf",
        f"scale={copy['width']}:{copy['height']}:flags=bilinear",
    ]
    return [*read, *scale, *X264.split(), "-g", str(gop), target]


def compare_cost(
    meter: Meter, program: Path, copies: Sequence[Fields], side: int | None, gop: int
) -> float:
    """Prints pack's CPU beside ffmpeg's, and returns that for one video."""
    sources = meter.write([json.dumps({"path": copy["source_path"]}) for copy in copies], 1)
    pairs = []
    for _ in range(2 * meter.rounds - 1):
        folder = Path(tempfile.mkdtemp(dir=meter.scratch))  # pack keeps the copies that it finds
        ours = run(pack(program, folder, side, gop), sources).cpu
        peer = sum(run(with_ffmpeg(copy, gop, folder / "peer.mp4"), sources).cpu for copy in copies)
        pairs.append((ours, ours / peer))
    seconds, ratio = (statistics.median(column) for column in zip(*pairs, strict=True))
    print(f"  packing: {seconds / len(copies):.2f} s a video, {ratio:.2f} times the CPU of ffmpeg")
    return float(seconds / len(copies))


def one_round(readers: Sequence[Reader], works: Sequence[tuple[Fields, Fields]]) -> list[float]:
    """The mean CPU of a read: of a copy and then of its original, by each reader in turn."""
    costs = [
        [training.ask(reader, work).cpu_seconds for reader in readers for work in pair]
        for pair in works
    ]
    return [statistics.mean(column) for column in zip(*costs, strict=True)]


def compare_reads(
    meter: Meter, readers: Sequence[Reader], pairs: Sequence[tuple[Fields, Fields]], packing: float
) -> None:
    """Each pair is the records of a copy and of its original."""
    draw = random.Random(0)
    works = []
    for copy, original in [*pairs] * 6:
        clip = training.clip_of(copy, draw, 4)
        from_original = clip | {"path": original["path"]} | training.boxed(original)
        works.append((clip | training.boxed(copy), from_original))
    one_round(readers, works)  # warms the caches
    rounds = [one_round(readers, works) for _ in range(meter.rounds)]
    ours = statistics.median(costs[0] for costs in rounds)
    ratios = [[cost / costs[0] for cost in costs[1:]] for costs in rounds]
    unpacked, *peers = (statistics.median(column) for column in zip(*ratios, strict=True))
    print(f"  a clip: {ours * 1e3:.1f} ms, {unpacked:.1f} times as fast as from the originals")
    print(f"  packing is repaid after {packing / (ours * (unpacked - 1)):.1f} clips of each video")
    for mode, on_copies, on_originals in zip(training.MODES, peers[::2], peers[1::2], strict=False):
        print(
            f"  times as fast as torchcodec, {mode}: {on_originals:.1f} on the originals,"
            f" {on_copies:.2f} on the copies"
        )


def bytes_of(records: Sequence[Fields]) -> int:
    return sum(Path(record["path"]).stat().st_size for record in records)


def measure(meter: Meter, build: Path, clips: Path, peer_python: str | None) -> None:
    program = build / "framepick"
    with contextlib.ExitStack() as stack:
        tools = training.tools(peer_python)
        readers = [stack.enter_context(training.start(*tool, build)) for tool in tools]
        for kind, side, gop in CASES:
            catalog = output([program, "probe", clips / kind])
            originals = list(map(json.loads, catalog))
            command = pack(program, meter.scratch / "packed", side, gop)
            copies = list(map(json.loads, output(command, catalog)))
            share = bytes_of(copies) / bytes_of(originals)
            print(f"{kind} videos, --size {side}, --gop {gop}: {share:.2f} times their bytes")
            packing = compare_cost(meter, program, copies, side, gop)
            if side:
                compare_reads(meter, readers, [*zip(copies, originals, strict=True)], packing)
