"""Scenes and scores, beside a bare decode and PySceneDetect's adaptive detector."""

import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

import inputs
from measure import Command, Meter, run

CODECS = {
    "H.264": "-c:v libx264 -preset veryfast",
    "H.264, no B": "-c:v libx264 -preset veryfast -bf 0",
    "HEVC, 10 bits": "-c:v libx265 -preset ultrafast -pix_fmt yuv420p10le"
    " -x265-params log-level=none",
    "VP9": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 600k",
    "AV1": "-c:v libaom-av1 -usage realtime -cpu-used 8 -b:v 600k",
    "MPEG-4": "-c:v mpeg4 -q:v 4",
}
PEER = """
import sys, cv2, scenedetect
cv2.setNumThreads(1)
for path in sys.stdin.read().splitlines():
    scenedetect.detect(path, scenedetect.AdaptiveDetector())
"""


def make_edit(videos: Sequence[str], path: Path) -> Path:
    """Up to four seconds of each video, one after another, at 640x360."""
    sources = [word for video in videos for word in ("-t", "4", "-i", video)]
    labels = [f"[s{number}]" for number in range(len(videos))]
    fit = "scale=640:360,setsar=1,fps=25,format=yuv420p"
    graph = "".join(f"[{number}:v]{fit}{label};" for number, label in enumerate(labels))
    graph += f"{''.join(labels)}concat=n={len(videos)}"
    inputs.ffmpeg(*sources, "-filter_complex", graph, "-c:v", "ffvhuff", path)
    return path


def ratios(meter: Meter, commands: Sequence[Command], lines: Sequence[str]) -> list[float]:
    """The CPU of the first command, and then of each as a ratio to it, less their start-ups."""
    nothing, listed = meter.scratch / "nothing", meter.write(lines, 1)
    nothing.write_text("")
    start_ups = [min(start_up(command, nothing) for _ in range(3)) for command in commands]
    turns = []
    for _ in range(3 * meter.rounds):
        costs = [run(command, listed).cpu for command in commands]
        first, *others = (cost - start for cost, start in zip(costs, start_ups, strict=True))
        turns.append([first, *(other / first for other in others)])
    return [statistics.median(column) for column in zip(*turns, strict=True)]


def start_up(command: Command, nothing: Path) -> float:
    """framepick refuses an empty list, so it gets one file that is no video."""
    is_ours = Path(command[0]).name == "framepick"
    return run([*command, "/dev/null"] if is_ours else command, nothing).cpu


def speed(meter: Meter, build: Path, videos: Sequence[str], python: str) -> None:
    ours: Command = [build / "framepick", "probe", "-q", "-j", "1", "--detect-scenes"]
    commands: list[Command] = [[build / "bench/decode"], ours, [*ours, "--scores"]]
    found = subprocess.run([python, "-c", "import scenedetect"], capture_output=True, check=False)
    peer: list[Command] = [] if found.returncode else [[python, "-c", PEER]]
    edit = make_edit(videos, meter.scratch / "edit.mkv")
    print(f"{'':16}{'decode':>8}{'scenes':>8}{'scores':>8}  times as fast as PySceneDetect")
    for name, options in {"the videos": "", **CODECS}.items():
        encoded = meter.scratch / "edit.mp4"
        if options:
            inputs.ffmpeg("-i", edit, *options.split(), encoded)
        has_peer = name in ("the videos", "H.264")
        lines = [str(encoded)] if options else videos
        decode, cuts, scores, *theirs = ratios(meter, commands + peer * has_peer, lines)
        gain = f"{theirs[0] / cuts:6.1f}" if theirs else ""
        print(f"{name:16}{decode:6.2f} s{cuts:8.2f}{scores:8.2f}{gain}", flush=True)
    edit.unlink()


def memory(meter: Meter, program: Path) -> None:
    piece = inputs.encode(meter.scratch / "piece.mp4", 10, "64x48", "-an -preset veryfast")
    for hours in (1, 10):
        video = inputs.loop(piece, 360 * hours, meter.scratch / "hours.mp4")
        listed = meter.write([str(video)], 1)
        counted = run([program, "probe"], listed).peak_bytes / 2**20
        scored = run([program, "probe", "--detect-scenes", "--scores"], listed).peak_bytes / 2**20
        print(f"{hours:2} h: {scored:.0f} MiB, of which counting takes {counted:.0f}")
        video.unlink()
