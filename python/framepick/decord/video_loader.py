"""decord's loader of short runs of frames from many videos."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import error
from ..video import Source
from .bridge import bridge_out
from .video_reader import VideoReader

_IN_ORDER, _FILES_AT_RANDOM, _AT_RANDOM = range(3)


class VideoLoader:
    """Yields (pictures, indices), where each row of `indices` is (video, frame).

    Args:
        uris: The videos.
        shape: (frames, height, width, 3) of each batch.
        interval, skip: How many frames lie between two of a batch, and between two batches.
        shuffle: 0 keeps the order. 1 mixes the videos, and goes forward in each. 2 mixes all
            batches. The order comes from Python's `random`.
        ctx, prefetch: These are accepted, and have no effect.

    Example:
        >>> loader = VideoLoader(["count.mp4"], cpu(0), (2, 9, 9, 3), interval=1, skip=5, shuffle=0)
        >>> [indices.asnumpy().tolist() for _, indices in loader][:2]
        [[[0, 0], [0, 2]], [[0, 8], [0, 10]]]
    """

    def __init__(
        self,
        uris: Sequence[Source],
        ctx: Any,
        shape: Sequence[int],
        interval: int,
        skip: int,
        shuffle: int,
        prefetch: int = 0,
    ) -> None:
        if len(shape) != 4 or shuffle > _AT_RANDOM:
            raise error("bad_argument", "shape must have four numbers, and shuffle be 0, 1 or 2")
        frames, height, width, _ = shape
        self._readers = [VideoReader(uri, width=width, height=height) for uri in uris]
        self._offsets = np.arange(frames) * (max(interval, 0) + 1)
        span = int(self._offsets[-1]) + 1
        # decord never reaches a video's last frame, and in modes 0 and 2 not the one before either.
        unused = 1 if shuffle == _FILES_AT_RANDOM else 2
        hop = span + max(skip, 0)
        self._starts = [range(0, len(r) - unused - span + 1, hop) for r in self._readers]
        self._shuffle = shuffle
        self.reset()

    def reset(self) -> None:
        """Starts the next pass."""
        order = [(video, start) for video, starts in enumerate(self._starts) for start in starts]
        if self._shuffle > _IN_ORDER:
            random.shuffle(order)
        if self._shuffle == _FILES_AT_RANDOM:
            forward = [iter(starts) for starts in self._starts]
            order = [(video, next(forward[video])) for video, _ in order]
        self._order = iter(order)

    def __len__(self) -> int:
        return sum(map(len, self._starts))

    def __iter__(self) -> "VideoLoader":
        return self

    def __next__(self) -> tuple[Any, Any]:
        video, start = next(self._order)
        frames = start + self._offsets
        indices = np.stack([np.full_like(frames, video), frames], axis=1)
        return self._readers[video].get_batch(frames), bridge_out(indices)

    next = __next__
