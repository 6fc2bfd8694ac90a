"""What the benchmark generates to work on."""

import csv
import io
import json
import random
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


def containers(folder: Path) -> list[Path]:
    """Ten seconds of 640x360 with sound, in each container that has no frame index."""
    kinds = {
        "webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 700k",
        "mkv": "-c:v libx264 -preset veryfast -c:a aac",
        "avi": "-c:v mpeg4 -b:v 800k -c:a libmp3lame",
        "ts": "-c:v libx264 -preset veryfast -c:a aac",
    }
    return [encode(folder / f"clip.{name}", 10, "640x360", how) for name, how in kinds.items()]


def long_videos(folder: Path) -> list[Path]:
    """Twelve minutes, two hours, and two hours with far more media."""
    light = encode(folder / "light.mp4", 8, "64x48", "-an -preset veryfast")
    heavy = encode(folder / "heavy.mp4", 8, "320x240", "-an -preset veryfast -crf 20")
    made = []
    for source, minutes in [(light, 12), (light, 120), (heavy, 120)]:
        made.append(folder / f"{minutes}-minutes-{source.name}")
        ffmpeg("-stream_loop", str(minutes * 60 // 8 - 1), "-i", source, "-c", "copy", made[-1])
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
