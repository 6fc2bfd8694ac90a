"""Counting, file by file, in containers and codecs other than those of an ordinary MP4."""

import operator
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

import inputs
from measure import Command, Meter, micros, run


def peer_seconds(peer: Command, lines: Sequence[str]) -> float:
    """For each line, without the peer's start-up."""
    done = subprocess.run(peer, input="\n".join(lines), capture_output=True, text=True, check=True)
    return float(done.stderr.split()[-1]) / len(lines)


def slow_seconds(meter: Meter, build: Path, program: Path, lines: Sequence[str]) -> float:
    """Wall time for each line, where a read takes 5 ms."""
    env = {"LD_PRELOAD": str(build / "tests/faults.so"), "FAULT_DELAY_US": "5000"}
    command: Command = [program, "probe", "-q", "-j", "1"]
    start_up = run(command, meter.write(["/dev/null"], 1), env).wall
    return (run(command, meter.write(lines, 1), env).wall - start_up) / len(lines)


def measure(
    meter: Meter, build: Path, peer: Command | None, videos: Sequence[Path], before: Path | None
) -> None:
    program = build / "framepick"
    command: Command = [program, "sample", "-q", "-j", "1", "-n", "8"]
    print(
        f"{'':22}{'MB':>7}{'CPU':>12}{'read':>8}{'torchcodec':>13}{'ratio':>8}{'5 ms a read':>14}"
    )
    for video in videos:
        lines, size = inputs.with_twin(video, meter.scratch), video.stat().st_size
        once = Meter(meter.scratch, meter.seconds / 2, rounds=1)
        repeats = max(1, min(100, 20_000_000 // size))
        costs, theirs = [], []
        for _ in range(meter.rounds):  # in turns, since the machine drifts
            costs.append(once.each(command, lines))
            theirs.append(peer_seconds(peer, lines * repeats) if peer else 0)
        ours = [cost.cpu for cost in costs]
        ratio = statistics.median(map(operator.truediv, theirs, ours))
        slow = slow_seconds(meter, build, program, lines * min(repeats, 10))
        line = f"{video.name:22}{size / 1e6:7.2f}{micros(statistics.median(ours)):>12}"
        line += f"{costs[0].read_bytes / size:8.1%}{micros(statistics.median(theirs)):>13}"
        line += f"{ratio:8.1f}{slow * 1e3:11,.0f} ms"
        if before:
            slow = slow_seconds(meter, build, before, lines * min(repeats, 10))
            line += f", and {slow * 1e3:,.0f} ms before"
        print(line, flush=True)
