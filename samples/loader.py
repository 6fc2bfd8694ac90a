"""A dataset over a framepick manifest, for torch.utils.data.DataLoader. Needs PyAV and NumPy."""

import io
import json
import os
import tarfile
from collections.abc import Iterator
from typing import IO, Any

import av
import numpy as np
from numpy.typing import NDArray

Record = dict[str, Any]

# With any of these, a frame's number cannot be told from its timestamp.
DO_NOT_SEEK = {
    "decode_errors",
    "hidden_frames",
    "truncated",
    "unreliable_timestamps",
    "variable_rate",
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
        wanted = set(record["indices"])
        seekable = not DO_NOT_SEEK.intersection(record["warnings"].split(","))
        pictures = read(path, record, seek=True) if seekable else {}
        if pictures.keys() != wanted:
            pictures = read(path, record, seek=False)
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


def decode(container: Any, stream: Any) -> Iterator[Any]:
    """Carries on past damaged packets, as the count in the manifest does."""
    for packet in container.demux(stream):
        if packet.size or packet.dts is None:
            try:
                yield from packet.decode()
            except av.error.FFmpegError:
                continue


def read(path: str, record: Record, seek: bool) -> dict[int, NDArray[np.uint8]]:
    wanted, pictures = set(record["indices"]), {}
    with open_video(path) as file, av.open(file, "r", metadata_errors="ignore") as container:
        stream: Any = container.streams[record["stream"]]
        frames = enumerate(decode(container, stream))
        if seek:
            frames = seek_to(container, stream, min(wanted), record["fps"])
        for index, frame in frames:
            if index in wanted:
                picture = frame.to_ndarray(format="rgb24")
                pictures[index] = np.rot90(picture, -record["rotation"] // 90)
            if index >= max(wanted):
                break
    return pictures


def seek_to(container: Any, stream: Any, index: int, fps: float) -> Any:
    """Numbers frames by their distance in time from the first one."""
    start = next(decode(container, stream)).pts
    period = 1 / (fps * float(stream.time_base))
    container.seek(start + int(index * period), stream=stream)
    return ((round((frame.pts - start) / period), frame) for frame in decode(container, stream))
