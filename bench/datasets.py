"""Parquet and ZIP beside plain files, with the cases measured in turns; and large catalogs."""

import json
import os
import statistics
import struct
import subprocess
import sys
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import inputs
from measure import Command, Cost, Meter, median, micros, output, run

Job = tuple[Command, int]  # and how many inputs it does

WRITER = Path(__file__).with_name("write_parquet.py")
FIRST_BATCH = Path(__file__).with_name("first_batch.py")
NOTHING = Path(os.devnull)
GROUP_BYTES = 100_000_000
CATALOG_ROWS = 1_000_000
OLD_ROWS = 10_000_000


def write_parquet(python: str, path: Path, lines: Sequence[str], codec: str, group: int) -> Path:
    text = "".join(f"{line}\n" for line in lines)
    subprocess.run([python, WRITER, path, codec, str(group)], input=text, text=True, check=True)
    return path


def has_pyarrow(python: str) -> bool:
    trial = subprocess.run([python, "-c", "import pyarrow"], capture_output=True, check=False)
    if trial.returncode:
        print("pyarrow is not installed: left out")
    return not trial.returncode


def compare(meter: Meter, start_up: Command, commands: Mapping[str, Job]) -> None:
    """The first is the base of the ratios."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(3 * meter.rounds):
        idle = run(start_up, NOTHING).cpu
        for name, (command, count) in commands.items():
            cost = run(command, NOTHING)
            cost.cpu = (cost.cpu - idle) / count
            costs[name].append(cost)
    base = next(iter(costs.values()))
    for name, turns in costs.items():
        ratio = statistics.median(a.cpu / b.cpu for a, b in zip(turns, base, strict=True))
        cost = median(turns)
        print(f"{name:24}{micros(cost.cpu):>10}{ratio:7.2f} times", end="")
        print(f"{cost.peak_bytes / 2**20:7.0f} MiB")


def catalogs(meter: Meter, sample: Command, python: str) -> None:
    if not has_pyarrow(python):
        return
    lines = inputs.as_json(inputs.catalog(CATALOG_ROWS))
    snappy, zstd = (
        write_parquet(python, meter.scratch / f"{codec}.parquet", lines, codec, CATALOG_ROWS)
        for codec in ("snappy", "zstd")
    )
    from_lines: Command = [*sample, "--catalog", meter.write(lines, 1)]
    commands: dict[str, Command] = {
        "JSON Lines": from_lines,
        "Parquet, snappy": [*sample, "--catalog", snappy],
        "Parquet, zstd": [*sample, "--catalog", zstd],
        "JSON Lines to Parquet": [*from_lines, "--format", "parquet"],
    }
    jobs = {name: (command, CATALOG_ROWS) for name, command in commands.items()}
    compare(meter, [*sample, os.devnull], jobs)


def first_batch(meter: Meter, build: Path, sample: Command) -> None:
    catalog = meter.write(inputs.as_json(inputs.catalog(CATALOG_ROWS)), 1)
    command: Command = [
        "env",
        f"PYTHONPATH={build / 'python'}",
        sys.executable,
        FIRST_BATCH,
        catalog,
    ]
    wait = statistics.median(map(float, output([*command, str(meter.rounds)])))
    peak = run([*command, "2"], NOTHING).peak_bytes
    sampling = median([run([*sample, "--catalog", catalog], NOTHING) for _ in range(meter.rounds)])
    print(
        f"{wait:.2f} s, which is {wait / sampling.wall:.2f} times the command's run on the catalog"
    )
    print(f"a peak of {peak / 2**20:.0f} MiB, for {catalog.stat().st_size / 2**20:.0f} MiB of text")


def old_catalog(meter: Meter, program: Path, video: str) -> None:
    """Each row is that of one video with five scored clips, under a path of its own."""
    clips = ",".join(f"{start}:{start + 10}" for start in range(0, 50, 10))
    probe: Command = [program, "probe", video, "--detect-scenes", "--scores", "--clips", clips]
    (line,) = output([*probe, "--add", "version"])
    before, after = line.split(json.dumps(video, ensure_ascii=False), 1)
    path = meter.scratch / "input"
    with path.open("w") as file:
        file.writelines(
            f'{before}"videos/part-{row // 1000:05}/{row:011}.mp4"{after}\n'
            for row in range(OLD_ROWS)
        )
    cost = median([run([*probe, "--reuse", "-"], path) for _ in range(meter.rounds)])
    size = path.stat().st_size / 1e9
    print(f"{'10 million old rows':22}{size:5.2f} GB{cost.wall:7.2f} s", end="")
    print(f"{cost.peak_bytes / 2**20:6.1f} MiB")


def distinct_copies(folder: Path, videos: Sequence[str], size: int) -> list[Path]:
    """Each ends in a box with its number, so that no dictionary holds two as one."""
    copies: list[Path] = []
    while size > 0:
        number = len(copies)
        video = Path(videos[number % len(videos)])
        copies.append(folder / f"{number}{video.suffix}")
        box = struct.pack(">I4sQ", 16, b"free", number)
        size -= copies[-1].write_bytes(video.read_bytes() + box)
    return copies


def holders(meter: Meter, sample: Command, videos: Sequence[str], python: str) -> None:
    groups = 3
    folder = meter.scratch / "held"
    folder.mkdir()
    copies = distinct_copies(folder, videos, groups * GROUP_BYTES)
    held = {"plain files": folder}
    for name, method in (("stored", zipfile.ZIP_STORED), ("deflated", zipfile.ZIP_DEFLATED)):
        held[f"ZIP, {name}"] = meter.scratch / f"{name}.zip"
        with zipfile.ZipFile(held[f"ZIP, {name}"], "w", method, compresslevel=1) as archive:
            for copy in copies:
                archive.write(copy, copy.name)
    lines = [json.dumps({"caption": "a caption", "video": str(copy)}) for copy in copies]
    for codec in ("none", "snappy", "zstd") if has_pyarrow(python) else ():
        path = meter.scratch / f"{codec}.parquet"
        held[f"Parquet, {codec}"] = write_parquet(
            python, path, lines, codec, -(-len(lines) // groups)
        )

    # Under two names in turn, so that nothing is kept from one pass for the next.
    jobs: dict[str, Job] = {}
    for name, path in held.items():
        twin = path.with_name(f"twin-{path.name}")
        twin.symlink_to(path)
        pairs = 2 if name.endswith(("deflated", "zstd")) else 40
        jobs[name] = ([*sample, *[path, twin] * pairs], 2 * pairs * len(copies))
    print(f"{len(copies)} videos, in {groups} row groups of {GROUP_BYTES / 1e6:.0f} MB")
    compare(meter, [*sample, os.devnull], jobs)
