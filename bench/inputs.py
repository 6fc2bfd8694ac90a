"""What the benchmark generates to work on."""

import csv
import io
import json
import os
import random
import shutil
import subprocess
import tarfile
from collections.abc import Sequence
from pathlib import Path

Row = dict[str, str | int | float]


def ffmpeg(*args: str | Path) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *args], check=True)


def encode(path: Path, seconds: int, size: str, options: str) -> Path:
    picture = f"testsrc2=s={size}:d={seconds}:r=30"
    sound = f"sine=d={seconds}"
    ffmpeg("-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", sound, *options.split(), path)
    return path


def clips(folder: Path) -> list[Path]:
    shapes = [(10, "340x256", ""), (4, "1280x720", "-movflags +faststart"), (6, "640x360", "")]
    return [
        encode(folder / f"clip-{number}.mp4", seconds, size, f"-preset veryfast {options}")
        for number, (seconds, size, options) in enumerate(shapes)
    ]


def with_twin(video: Path, folder: Path) -> list[str]:
    """The video and a copy, to take in turns: neighbouring rows of one file are counted once."""
    return [str(video), str(shutil.copyfile(video, folder / f"twin{video.suffix}"))]


def loop(source: Path, times: int, path: Path, *options: str) -> Path:
    ffmpeg("-stream_loop", str(times - 1), "-i", source, "-c", "copy", *options, path)
    return path


def containers(folder: Path) -> list[Path]:
    """Short and long videos, shaped like those of well-known datasets."""
    vp9 = "-an -c:v libvpx-vp9 -deadline realtime -cpu-used 8"
    noisy = "-vf noise=alls=12:allf=t -preset veryfast -b:v 3M -g 120"
    h264 = encode(folder / "piece.mp4", 5, "1280x720", noisy)
    webm = encode(folder / "piece.webm", 4, "800x640", f"{vp9} -b:v 768k")
    truncated = loop(h264, 20, folder / "truncated.mp4", "-movflags", "faststart")
    os.truncate(truncated, truncated.stat().st_size * 4 // 5)
    return [
        encode(folder / "short-vp9.webm", 4, "320x240", f"{vp9} -r 12 -b:v 200k"),
        encode(folder / "short-h264.mkv", 10, "640x360", "-preset veryfast -c:a aac"),
        encode(folder / "short-h264.ts", 10, "640x360", "-preset veryfast -c:a aac"),
        encode(folder / "short-xvid.avi", 7, "320x240", "-an -c:v libxvid -bf 0 -b:v 500k"),
        encode(folder / "packed-b-frames.avi", 3, "560x240", "-an -c:v libxvid -bf 2 -b:v 700k"),
        encode(folder / "short-mpeg4.mp4", 10, "340x256", "-an -c:v mpeg4 -b:v 500k"),
        loop(h264, 100, folder / "long-h264.mkv", "-an"),
        loop(h264, 100, folder / "long-h264-aac.mkv"),
        loop(webm, 150, folder / "long-vp9.webm"),
        loop(webm, 150, folder / "long-vp9.mp4"),
        truncated,
    ]


def long_videos(folder: Path) -> list[Path]:
    """Twelve minutes, two hours, and two hours with far more media."""
    light = encode(folder / "light.mp4", 8, "64x48", "-an -preset veryfast")
    heavy = encode(folder / "heavy.mp4", 8, "320x240", "-an -preset veryfast -crf 20")
    made = []
    for source, minutes in [(light, 12), (light, 120), (heavy, 120)]:
        made.append(loop(source, minutes * 60 // 8, folder / f"{minutes}-minutes-{source.name}"))
    return made


def shard(path: Path, videos: Sequence[Path], samples: int) -> list[str]:
    """A WebDataset shard with a caption beside each video. Returns the videos' paths in it."""
    names = []
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT, dereference=True) as tar:
        for number in range(samples):
            video = videos[number % len(videos)]
            names.append(f"{number:09d}{video.suffix}")
            tar.add(video, names[-1])
            caption = tarfile.TarInfo(f"{number:09d}.txt")
            caption.size = 9
            tar.addfile(caption, io.BytesIO(b"a caption"))
    return [f"{path}/{name}" for name in names]


def tiny_shards(folder: Path, count: int, samples: int) -> list[list[str]]:
    """Shards of one frame a video. Returns the videos' paths, shard by shard."""
    video = encode(folder / "tiny.mp4", 1, "16x16", "-an -frames:v 1")
    members = shard(folder / "0.tar", [video], samples)
    for number in range(1, count):
        os.link(folder / "0.tar", folder / f"{number}.tar")
    names = [Path(member).name for member in members]
    return [[f"{folder}/{number}.tar/{name}" for name in names] for number in range(count)]


def catalog(count: int) -> list[Row]:
    """Rows as probe writes them."""
    draw = random.Random(0)
    rows: list[Row] = []
    for number in range(count):
        frames, fps = draw.randint(40, 900), draw.choice([25.0, 30.0, 30000 / 1001, 24000 / 1001])
        rows.append({
            "path": f"train/{number % 400:03d}/{draw.getrandbits(44):011x}_{number:06d}.mp4",
            "frames": frames, "fps": fps, "width": 1280, "height": 720, "rotation": 0,
            "duration": round(frames / fps, 6), "codec": "h264", "stream": 0,
            "counted_by": "index", "warnings": "",
        })  # fmt: skip
    return rows


def as_json(rows: Sequence[Row]) -> list[str]:
    return [json.dumps(row, separators=(",", ":")) for row in rows]


def as_csv(rows: Sequence[Row]) -> list[str]:
    """The header, then the rows."""
    text = io.StringIO()
    csv.writer(text).writerows([list(rows[0]), *(row.values() for row in rows)])
    return text.getvalue().splitlines()
