"""The installed wheel works in one process with other libraries that use FFmpeg.

FRAMEPICK_PEERS names those that this Python has, separated by spaces.
"""

import os
import pathlib
import subprocess
import sys

import pytest

VIDEO = pathlib.Path(__file__).resolve().parents[2] / "samples/count.mp4"
COMPLAINT = "moov atom not found"

# Each imports its library with FFmpeg's log on, and defines count(path), which decodes a video.
PEERS = {
    "av": """
import av
av.logging.set_libav_level(av.logging.ERROR)
av.logging.restore_default_callback()
def count(path):
    return sum(1 for _ in av.open(path).decode(video=0))
""",
    "torchcodec": """
os.environ["TORCHCODEC_FFMPEG_LOG_LEVEL"] = "ERROR"
from torchcodec.decoders import VideoDecoder
def count(path):
    return len(VideoDecoder(path)[:])
""",
    "cv2": """
import cv2
def count(path):
    video = cv2.VideoCapture(path, cv2.CAP_FFMPEG)
    return sum(1 for _ in iter(video.grab, False))
""",
}
ORDERS = {
    "before": "import framepick\n{peer}",
    "after": "{peer}\nimport framepick",
    # As decord loads its libraries: their symbols are offered to all that is loaded later.
    "global": "sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)\n{peer}\nimport framepick",
}
WORK = """
good, cut = sys.argv[1:]
assert len(framepick.Video(good).read(range(100))) == count(good) == 100
with contextlib.suppress(framepick.Error):
    framepick.Video(cut)
print("the peer's turn", file=sys.stderr, flush=True)
with contextlib.suppress(Exception):
    count(cut)
"""


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("peer", os.environ["FRAMEPICK_PEERS"].split())
def test_both_decode_and_only_the_peer_logs(peer, order, tmp_path):
    cut = tmp_path / "cut.mp4"
    cut.write_bytes(VIDEO.read_bytes().replace(b"moov", b"lost"))
    script = "import contextlib, os, sys\n" + ORDERS[order].format(peer=PEERS[peer]) + WORK
    done = subprocess.run(
        [sys.executable, "-c", script, VIDEO, cut], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    ours, theirs = done.stderr.split("the peer's turn")
    assert COMPLAINT not in ours
    assert COMPLAINT in theirs
