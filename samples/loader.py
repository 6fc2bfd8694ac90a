"""A dataset over a framepick manifest, for torch.utils.data.DataLoader. Needs PyAV and NumPy."""

import contextlib
import io
import json
import os
import re
import tarfile
from collections.abc import Callable, Iterator
from typing import IO, Any

import av
import numpy as np
from numpy.typing import NDArray

Record = dict[str, Any]
Picture = NDArray[np.uint8]
Frames = Iterator[tuple[int, Any]]  # each with its number

# With any of these, a frame's number cannot be told from its timestamp.
DO_NOT_SEEK = {
    "decode_errors",
    "hidden_frames",
    "size_changes",
    "truncated",
    "unreliable_timestamps",
    "variable_rate",
}
# Nearer than this, decoding on costs less than looking for a keyframe.
FRAMES_WORTH_A_SEEK = 32
# A start code or a short length, and the first bytes of a sequence parameter set.
SEQUENCE_SETS = {
    "h264": rb"\x00\x00(\x01|[\x00\x01].)[\x27\x47\x67]",
    "hevc": rb"\x00\x00(\x01|[\x00\x01].)\x42\x01",
}


class ManifestDataset:
    """Item i is record i, with its pictures in "video": uint8, (T, H, W, 3)."""

    def __init__(self, manifest: str, root: str = "") -> None:
        self.root = root
        with open(manifest, encoding="utf-8") as lines:
            self.records: list[Record] = [json.loads(line) for line in lines]

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, item: int) -> Record:
        record = self.records[item]
        path = os.path.join(self.root, record["path"])
        seekable = not DO_NOT_SEEK.intersection(record["warnings"].split(","))
        pictures = read(path, record, frames_by_seeking) if seekable else {}
        if pictures.keys() != set(record["indices"]):
            pictures = read(path, record, frames_by_counting)
        return {**record, "video": np.stack([pictures[index] for index in record["indices"]])}


def open_video(path: str) -> IO[bytes]:
    """A file object, since FFmpeg would take some names for URLs."""
    shard, found, member = path.partition(".tar/")
    if not found or not os.path.isfile(shard + ".tar"):
        return open(path, "rb")
    with tarfile.open(shard + ".tar") as tar:
        names = {name.removeprefix("./"): name for name in tar.getnames()}
        file = tar.extractfile(names[member])
        return io.BytesIO(file.read() if file else b"")


@contextlib.contextmanager
def open_stream(path: str, record: Record) -> Iterator[Any]:
    with open_video(path) as file, av.open(file, "r", metadata_errors="ignore") as container:
        yield container.streams[record["stream"]]


def decode(stream: Any) -> Iterator[Any]:
    """Carries on past damaged packets, as the count in the manifest does."""
    for packet in stream.container.demux(stream):
        if packet.size or packet.dts is None:
            try:
                yield from packet.decode()
            except av.error.FFmpegError:
                continue


def read(path: str, record: Record, method: Callable[[str, Record], Frames]) -> dict[int, Picture]:
    wanted = set(record["indices"])
    return {
        index: upright(frame, record) for index, frame in method(path, record) if index in wanted
    }


def upright(frame: Any, record: Record) -> Picture:
    """At the record's size, which is the first frame's."""
    width, height = record.get("width"), record.get("height")
    if record["rotation"] % 180:
        width, height = height, width
    picture = frame.to_ndarray(format="rgb24", width=width, height=height, interpolation="BICUBIC")
    if "mirrored" in record["warnings"].split(","):
        picture = picture[::-1]
    return np.rot90(picture, -record["rotation"] // 90)


def frames_by_counting(path: str, record: Record) -> Frames:
    with open_stream(path, record) as stream:
        yield from zip(range(max(record["indices"]) + 1), decode(stream), strict=False)


def frames_by_seeking(path: str, record: Record) -> Frames:
    """Numbers frames by their distance in time from the first one."""
    with open_stream(path, record) as stream, contextlib.closing(Scout(path, record)) as scout:
        frames = decode(stream)
        frame = next(frames, None)
        if frame is None or frame.pts is None:
            return
        start, period = frame.pts, 1 / (record["fps"] * float(stream.time_base))
        for index in sorted(set(record["indices"])):
            time = start + int(index * period)
            place = scout.find_place(frame.pts, time, period)
            if place is not None:
                stream.container.seek(place, stream=stream)
                frames = decode(stream)
            while round((frame.pts - start) / period) < index:
                frame = next(frames, None)
                if frame is None or frame.pts is None:
                    return
            yield round((frame.pts - start) / period), frame


class Scout:
    """Tries a seek on a second demuxer, which leaves the decoder where it is."""

    def __init__(self, path: str, record: Record) -> None:
        self.path, self.record = path, record
        self.opened = contextlib.ExitStack()
        self.stream: Any = None

    def find_place(self, now: int, time: int, period: float) -> int | None:
        """Where to seek for a keyframe after `now`, up to `time`, that can be decoded alone."""
        if time - now <= FRAMES_WORTH_A_SEEK * period:
            return None
        if self.stream is None:
            self.stream = self.opened.enter_context(open_stream(self.path, self.record))
            # Where the first packet brings parameter sets, a seek may jump over later ones.
            self.needs_sets = self.holds_sets(next(self.stream.container.demux(self.stream)))
        # Without an index, as in MPEG-TS, a seek lands between keyframes.
        place, step = time, FRAMES_WORTH_A_SEEK * period
        while (keyframe := self.find_keyframe(place, time)) is None:
            place, step = place - int(step), step * 2
            if place <= now:
                return None
        stands_alone = not self.needs_sets or self.holds_sets(keyframe)
        return place if keyframe.pts > now and stands_alone else None

    def find_keyframe(self, place: int, time: int) -> Any:
        self.stream.container.seek(place, stream=self.stream)
        for packet in self.stream.container.demux(self.stream):
            if packet.pts is None or packet.pts > time:
                return None
            if packet.is_keyframe:
                return packet
        return None

    def holds_sets(self, packet: Any) -> bool:
        pattern = SEQUENCE_SETS.get(self.record.get("codec", ""))
        return pattern is not None and re.search(pattern, bytes(packet), re.S) is not None

    def close(self) -> None:
        self.opened.close()
