"""decord's reader of one video."""

import contextlib
from collections.abc import Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray as Array

from .._pictures import Indices
from ..errors import error
from ..video import Source, Video
from .bridge import bridge_out


def _source_of(uri: Any) -> Any:
    """decord reads a file object whole. So callers may close it, or pass one that cannot seek."""
    if isinstance(uri, str):
        return uri.removeprefix("file://")
    if not hasattr(uri, "read"):
        return uri
    with contextlib.suppress(AttributeError, OSError):
        uri.seek(0)
    return uri.read()


class VideoReader:
    """Reads a video's frames by index. Negative indices count from the end.

    Args:
        uri: A path, perhaps after file://, or the video's bytes, or a binary file.
        width, height: The pictures' size in pixels. -1 keeps the video's own.
        num_threads: How many threads may decode a batch. 0 means 1.
        ctx, fault_tol: These are accepted, and have no effect.

    Example:
        >>> reader = VideoReader("count.mp4", width=160, height=120)
        >>> reader.get_batch([0, 50, -1]).asnumpy().shape
        (3, 120, 160, 3)
    """

    def __init__(
        self,
        uri: Source,
        ctx: Any = None,
        width: int = -1,
        height: int = -1,
        num_threads: int = 0,
        fault_tol: float = -1,
    ) -> None:
        self._video = Video(_source_of(uri), threads=max(num_threads or 1, 1))
        self._num_frame = len(self._video)
        self.width = width if width > 0 else self._video.width
        self.height = height if height > 0 else self._video.height
        self._size = (self.width, self.height) if max(width, height) > 0 else None
        self._position = 0

    def __len__(self) -> int:
        return len(self._video)

    def _from_start(self, indices: Indices | SupportsIndex | slice) -> Array[np.int64]:
        """Checks the indices, and makes the negative ones count from the start."""
        if isinstance(indices, slice):
            return np.arange(*indices.indices(len(self)))
        given = np.asarray(indices).astype(np.int64)
        outside = given[(given < -len(self)) | (given >= len(self))]
        if outside.size:
            raise error("bad_index", f"there is no frame {outside[0]} among {len(self)}")
        return np.asarray(given % len(self))

    def get_batch(self, indices: Indices | slice) -> Any:
        """The RGB pictures of a list or a slice of frames, with the shape (T, H, W, 3)."""
        return bridge_out(self._video.read(self._from_start(indices), self._size))

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        if isinstance(index, slice):
            return self.get_batch(index)
        self.seek(index)
        return self.next()

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def seek(self, position: SupportsIndex) -> None:
        """Makes the frame with this index the next one. Every seek is exact."""
        self._position = int(self._from_start(position))

    seek_accurate = seek

    def skip_frames(self, num: int = 1) -> None:
        """Moves `num` frames forward."""
        self._position += num

    def next(self) -> Any:
        """The next frame's picture, with the shape (H, W, 3). Raises StopIteration at the end."""
        if self._position >= len(self):
            raise StopIteration
        (picture,) = self._video.read([self._position], self._size)
        self._position += 1
        return bridge_out(picture)

    def get_avg_fps(self) -> float:
        """The video's rate, in frames a second."""
        return self._video.fps

    def get_key_indices(self) -> list[int]:
        """The indices of the keyframes."""
        return [int(index) for index in self._video.keyframes]

    def get_frame_timestamp(self, idx: Indices | SupportsIndex | slice) -> Array[np.float32]:
        """(start, end) of each frame in `idx`, in seconds from the start of the first frame."""
        times = self._video.times
        frames = self._from_start(idx)
        last_end = times[-1] + 1 / self._video.fps
        ends = np.where(frames + 1 < len(times), times.take(frames + 1, mode="clip"), last_end)
        spans: Array[np.float64] = np.stack([times[frames], ends], axis=-1) - times[0]
        return spans.astype(np.float32)
