"""Rows that share a video or a tar, and frames from long videos. Each part compares two runs."""

import json
import random
import shutil
from collections.abc import Sequence
from pathlib import Path

import inputs
from measure import Command, Cost, Meter, median, output, run


def net_cost(meter: Meter, command: Command, lines: Sequence[str]) -> Cost:
    """Of a whole run, less the CPU of one that has no video to open."""
    costs = []
    for _ in range(meter.rounds):
        shutil.rmtree(meter.scratch / "out", ignore_errors=True)
        start_up = run(command, meter.write(['{"path":"/dev/null","indices":[0]}'], 1))
        costs.append(run(command, meter.write(lines, 1)))
        costs[-1].cpu -= start_up.cpu
    return median(costs)


def extract(meter: Meter, program: Path, records: Sequence[str]) -> float:
    flags: Command = ["-j", "4", "--as", "npy", "--size", "64", "-d", meter.scratch / "out"]
    return net_cost(meter, [program, "extract", *flags, "-"], records).cpu


def windows_of(video: Path, starts: Sequence[int], length: int = 16) -> list[str]:
    rows = [{"path": str(video), "indices": [*range(start, start + length)]} for start in starts]
    return list(map(json.dumps, rows))


def compare(name: str, seconds: float, base_name: str, base: float) -> None:
    costs = f"{name} {seconds * 1e3:,.0f} ms, {base_name} {base * 1e3:,.0f} ms"
    print(f"{costs}: {seconds / base:.2f} times")


def piece(meter: Meter) -> Path:
    """Ten seconds, with a keyframe every two."""
    options = "-an -preset veryfast -g 60 -b:v 300k"
    return inputs.encode(meter.scratch / "piece.mp4", 10, "640x360", options)


def rows(meter: Meter, program: Path) -> None:
    """Neighbouring rows that name one hour-long MKV, four workers: CPU beside one row"""
    video = inputs.loop(piece(meter), 360, meter.scratch / "hour.mkv")
    command: Command = [program, "sample", "-q", "-j", "4", "-n", "8"]
    many, one = (net_cost(meter, command, [str(video)] * count).cpu for count in (50, 1))
    compare("50 rows", many, "one", one)
    video.unlink()


def windows(meter: Meter, program: Path) -> None:
    """Extracting 50 windows of 16 frames from an MP4, four workers: CPU by the video's length"""
    source, costs = piece(meter), []
    for hours in (10, 1):
        video = inputs.loop(source, 360 * hours, meter.scratch / "hours.mp4")
        starts = [hours * 2100 * number + 7 * number for number in range(50)]
        costs.append(extract(meter, program, windows_of(video, starts)))
        video.unlink()
    compare("10 hours", costs[0], "one", costs[1])


def overlaps(meter: Meter, program: Path) -> None:
    """Extracting overlapping records, four workers: CPU beside one record of all their frames"""
    video = piece(meter)
    whole = extract(meter, program, windows_of(video, [0], 300))
    sliding = windows_of(video, range(0, 285, 4))
    compare("72 sliding windows", extract(meter, program, sliding), "one record", whole)
    repeated = windows_of(video, [0] * 20, 300)
    compare("20 equal records", extract(meter, program, repeated), "one record", whole)


def keyframes(meter: Meter, program: Path) -> None:
    """Extracting 6 to 11 segments of a minute: CPU of --pick center beside --pick keyframe"""
    video = inputs.loop(piece(meter), 6, meter.scratch / "minute.mp4")
    paths = inputs.with_twin(video, meter.scratch)
    costs = []
    for pick in ("center", "keyframe"):
        command: Command = [program, "sample", "-s", "segments", "--pick", pick, "-n"]
        records = [line for count in range(6, 12) for line in output([*command, str(count)], paths)]
        costs.append(extract(meter, program, records))
    compare("center", costs[0], "keyframe", costs[1])


def members(meter: Meter, program: Path) -> None:
    """10,000 shuffled members of tars with 500 videos, four workers: CPU beside the headers'"""
    command: Command = [program, "probe", "-q", "-j", "4"]
    for count in (400, 2000):
        folder = meter.scratch / "tars"
        folder.mkdir()
        shards = inputs.tiny_shards(folder, count, 500)
        draw = random.Random(0)
        shuffled = net_cost(
            meter, command, [draw.choice(draw.choice(shards)) for _ in range(10**4)]
        )
        headers = net_cost(meter, command, [shard[0] for shard in shards])
        compare(f"{count} tars", shuffled.cpu, "one member of each", headers.cpu)
        print(f"{'':10}{shuffled.peak_bytes / 2**20:.0f} MiB")
        shutil.rmtree(folder)


def shards(meter: Meter, program: Path) -> None:
    """One of 20 shards over 20 tars: CPU by container beside the default"""
    folder = meter.scratch / "tars"
    folder.mkdir()
    tars = [str(Path(shard[0]).parent) for shard in inputs.tiny_shards(folder, 20, 5000)]
    command: Command = [program, "probe", "-q", "-j", "1", "--shard", "3/20", "--shard-by"]
    dealt, hashed = (net_cost(meter, [*command, rule], tars).cpu for rule in ("container", "path"))
    compare("container", dealt, "path", hashed)
    shutil.rmtree(folder)
