"""An open video: its frame count and other facts, its pictures and its scenes."""

import ctypes
import errno
import functools
import io
import mmap
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._analysis import Clips, Fields, analyse, for_scenes, for_scores
from ._library import AnalysisOptions, Failure, OpenOptions, Path, ReadAt, ReadCallbacks, lib
from ._pictures import Box, Indices, Pictures, Size, read_pictures, shape_of
from ._remote import Prefixes, remote_of, without_secrets
from .errors import error, error_of, to_c_choice, to_c_int, to_c_string

Source = Path | bytes | bytearray | memoryview | BinaryIO
Self = TypeVar("Self", bound="Video")

_TIERS = ("auto", "scan", "decode")


def _reader_of(file: BinaryIO) -> Callable[[int, int], bytes]:
    """Returns a function that reads `size` bytes at a position of the file.

    Forked processes share a descriptor's position, so a seek in one would move a read in another.
    A plain file is therefore read with pread, and a file in memory is safe anyway. Any other file
    object is refused in a forked process.
    """
    is_buffered = type(file) in (io.BufferedReader, io.BufferedRandom)
    if type(getattr(file, "raw", None) if is_buffered else file) is io.FileIO:
        return lambda position, size: os.pread(file.fileno(), size, position)

    owner = os.getpid()

    def seek_and_read(position: int, size: int) -> bytes:
        if os.getpid() != owner and not isinstance(file, io.BytesIO | mmap.mmap):
            raise OSError("a forked process cannot share this file object: open it again there")
        file.seek(position)
        return file.read(size)[:size]

    return seek_and_read


def _read_at(read: Callable[[int, int], bytes], raised: list[BaseException], *call: int) -> int:
    """C's read_at callback. It keeps an exception in `raised`, and gives C an error number."""
    _, position, address, size = call
    try:
        data = read(position, size)
        ctypes.memmove(address, data, len(data))
    except BaseException as exception:  # noqa: BLE001 - nothing can be raised through C
        raised.append(exception)
        return -errno.EIO
    return len(data)


class Video:
    """An open video. `len(video)` is its exact number of frames.

    Threads may share one, and their calls then run one at a time.

    Args:
        source: A path, which may name an archive's member, as in "shard.tar/a.mp4". Or the
            video's bytes, or a seekable binary file.
        count: How to count the frames. "auto" takes the cheapest way that is sure, "scan" reads
            every packet, and "decode" decodes every frame.
        strict: Raise for a damaged video, instead of keeping the frames that decode.
        remote: A prefix such as "s3://lab/videos/", or a list of them. A URL is opened only if it
            lies under one.
        threads: How many threads may decode in one `read`. It changes no pixel and no error.

    Attributes:
        path: The path, without any secrets of a URL. None for bytes or a file.
        fps: Frames a second.
        duration: The length in seconds: the frames divided by `fps`.
        width, height: The size of the upright picture, in pixels.
        rotation: How far a player turns the stored picture clockwise: 0, 90, 180 or 270 degrees.
        codec: FFmpeg's name of the codec, such as "h264".
        warnings: Names of what is wrong with the video, such as "truncated".

    Example:
        >>> with Video("count.mp4") as video:
        ...     len(video), video.fps, video.width, video.height
        (100, 25.0, 192, 108)
    """

    def __init__(
        self,
        source: Source,
        *,
        count: str = "auto",
        strict: bool = False,
        remote: Prefixes = None,
        threads: int = 1,
    ) -> None:
        tier = to_c_choice("count", count, _TIERS)
        self.path: str | None = None
        if isinstance(source, str | os.PathLike):
            self.path = without_secrets(os.fsdecode(source))
        self._lock = threading.Lock()
        self._raised: list[BaseException] = []
        options = OpenOptions(ctypes.sizeof(OpenOptions), tier, strict)
        options.threads = to_c_int("threads", threads, 1, 31)
        options.remote = remote_of(remote)
        failure = Failure()
        self._handle = self._open(source, options, failure)
        if not self._handle:
            raise self._exception_of(failure)
        self._close = weakref.finalize(self, lib.fp_video_close, self._handle)
        self._close.atexit = False  # a daemon thread may still be reading

        info = lib.fp_video_get_info(self._handle).contents
        self._frames: int = info.frames
        self.fps: float = info.fps
        self.duration: float = info.duration
        self.width: int = info.width
        self.height: int = info.height
        self.rotation: int = info.rotation
        self.codec: str = info.codec.decode()
        bits = (1 << bit for bit in range(info.warnings.bit_length()))
        self.warnings: list[str] = [
            lib.fp_warning_name(bit).decode() for bit in bits if bit & info.warnings
        ]

    def _open(self, source: Source, options: OpenOptions, failure: Failure) -> Any:
        if isinstance(source, str | os.PathLike):
            return lib.fp_video_open(to_c_string(source), options, failure)
        if isinstance(source, bytes | bytearray | memoryview):
            self._data = np.frombuffer(source, np.uint8)
            address = self._data.ctypes.data
            return lib.fp_video_open_memory(address, self._data.size, options, failure)
        try:
            source.seek(0, os.SEEK_END)
            size = source.tell()
        except (AttributeError, OSError) as exception:
            message = f"a {type(source).__name__} is not a path, bytes or a seekable file"
            raise error("bad_argument", message) from exception
        read_at = ReadAt(functools.partial(_read_at, _reader_of(source), self._raised))
        self._callbacks = ReadCallbacks(ctypes.sizeof(ReadCallbacks), size, read_at)
        return lib.fp_video_open_source(self._callbacks, options, failure)

    def _exception_of(self, failure: Failure) -> BaseException:
        """If the file object raised, that is the cause. A KeyboardInterrupt is passed on itself."""
        exception = error_of(failure, self.path)
        if not self._raised:
            return exception
        of_file = self._raised[0]
        self._raised.clear()
        exception.args = (f"{exception}: {of_file}",)
        exception.__cause__ = of_file
        return exception if isinstance(of_file, Exception) else of_file

    def _call(self, function: Callable[[int, Failure], Any]) -> Any:
        """Calls `function` under the lock, and raises if it returns None or False."""
        failure = Failure()
        with self._lock:
            if not self._close.alive:
                raise error("bad_argument", "the video is closed")
            result = function(self._handle, failure)
            if result is None or result is False:
                raise self._exception_of(failure)
        return result

    def _get_list(self, getter: Any, element: Any) -> NDArray[Any]:
        def copy(handle: int, failure: Failure) -> bytes | None:
            address, count = ctypes.c_void_p(), ctypes.c_size_t()
            if not getter(handle, address, count, failure):
                return None
            return ctypes.string_at(address, count.value * np.dtype(element).itemsize)

        return np.frombuffer(self._call(copy), element)

    def __len__(self) -> int:
        return self._frames

    @functools.cached_property
    def times(self) -> NDArray[np.float64]:
        """Each frame's presentation time in seconds, as --timestamps gives it. Read-only."""
        return self._get_list(lib.fp_video_get_times, np.float64)

    @functools.cached_property
    def keyframes(self) -> NDArray[np.int64]:
        """The indices of the keyframes, in rising order. Read-only."""
        return self._get_list(lib.fp_video_get_keyframes, np.int64)

    def read(
        self,
        indices: Indices,
        size: Size = None,
        crop: Size = None,
        *,
        box: Box = None,
        cover: Size = None,
        flip: bool = False,
        interpolation: str | None = None,
        layout: str = "THWC",
        max_pixels: int | None = None,
        min_pixels: int | None = None,
        size_multiple: int | None = None,
    ) -> Pictures:
        """Decodes frames into upright RGB pictures, as one contiguous uint8 array.

        Each picture is cut to `box`, scaled, cropped and flipped, in that order.

        Args:
            indices: The frames, counted from 0. They may come in any order, and repeat.
            size: Scale the short side to this many pixels, or the picture to (width, height).
            crop: After scaling, keep the centre: a square of this side, or (width, height), in
                pixels.
            box: Read only (left, top, width, height), in pixels of the upright picture.
            cover: Instead of `size` and `crop`: scale until the picture covers (width, height), or
                a square of this side, and keep the centre.
            flip: Swap left and right.
            interpolation: "bilinear" or "bicubic". The default is "bilinear" with `box` or `cover`,
                and otherwise "bicubic", which is much slower.
            layout: The order of the array's axes: "THWC", "TCHW" or "CTHW".
            max_pixels, min_pixels: Instead of `size`: scale until width times height is at most,
                and at least, this. Rounding to a multiple can go past one to reach the other.
            size_multiple: Scale so that each side is a multiple of this many pixels.

        Example:
            >>> video = Video("count.mp4")
            >>> video.read([0, 9, 9, 4], cover=224).shape
            (4, 224, 224, 3)
            >>> video.read([0, 9], box=(41, 7, 90, 90), size=(224, 224), layout="TCHW").shape
            (2, 3, 224, 224)
        """
        shape = shape_of(
            size=size,
            crop=crop,
            box=box,
            cover=cover,
            flip=flip,
            interpolation=interpolation,
            layout=layout,
            max_pixels=max_pixels,
            min_pixels=min_pixels,
            size_multiple=size_multiple,
        )
        arrays: list[Pictures] = self._call(
            lambda handle, failure: read_pictures(handle, [(indices, shape)], failure)
        )
        return arrays[0]

    def analyse(
        self,
        clips: Clips = None,
        *,
        sensitivity: float | None = None,
        min_scene: float | None = None,
        trim_transitions: bool = False,
    ) -> Fields:
        """Finds the shots and scores each, as `probe --detect-scenes --scores` does.

        It decodes the whole video. A later call decodes it again only for another sensitivity.

        Args:
            clips, sensitivity, min_scene, trim_transitions: As for `scenes`.

        Returns:
            A dict with the shots in "clips", and the keys of `scores`.

        Example:
            >>> found = Video("count.mp4").analyse()
            >>> found["clips"], found["clip_seconds"]
            ([[0, 100]], [4.0])
        """
        return self._analyse(for_scenes(sensitivity, min_scene, trim_transitions), clips)

    def scenes(
        self,
        clips: Clips = None,
        *,
        sensitivity: float | None = None,
        min_scene: float | None = None,
        trim_transitions: bool = False,
    ) -> list[list[int]]:
        """Finds the shots. Each is [start, end] in frames, and does not include its end.

        Args:
            clips: Split only these (start, end) ranges of frames. By default, the whole video.
            sensitivity: From 0.1 to 10, and 1 by default. Higher finds more cuts.
            min_scene: A shot of fewer seconds than this joins a neighbour. 0.3 by default.
            trim_transitions: Leave the frames of fades and dissolves out of the shots.

        Example:
            >>> Video("count.mp4").scenes(min_scene=0.5)
            [[0, 100]]
        """
        return self._analyse(for_scenes(sensitivity, min_scene, trim_transitions), clips)["clips"]

    def scores(self, clips: Clips = None) -> Fields:
        """Scores clips, as `probe --scores` does.

        It shares one decode with `scenes`, unless that call had a sensitivity above 1.

        Args:
            clips: The (start, end) ranges of frames to score. By default the whole video is one.

        Returns:
            A dict. "clip_seconds", "clip_motion", "clip_brightness" (0 to 255) and
            "clip_sharpness" each have a value for each clip. "content_box" is the picture without
            its black bars: [left, top, width, height] in pixels. framepick-manifest(5) defines
            them.

        Example:
            >>> Video("count.mp4").scores([(0, 25), (25, 100)])["clip_seconds"]
            [1.0, 3.0]
        """
        fields = self._analyse(for_scores(), clips)
        del fields["clips"]
        return fields

    def _analyse(self, options: AnalysisOptions, clips: Clips) -> Fields:
        fields: Fields = self._call(
            lambda handle, failure: analyse(handle, options, clips, failure)
        )
        return fields

    def close(self) -> None:
        """Frees the video. If its source is a file object, that stays open."""
        with self._lock:
            self._close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
