"""An open video: its frame count and other facts, its pictures and its scenes."""

import ctypes
import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._analysis import Clips, Fields, analyse, for_scenes, for_scores
from ._handle import Handle
from ._handle import Source as Source
from ._library import AnalysisOptions, Failure, lib
from ._pictures import Box, Indices, Pictures, Size, read_pictures, shape_of
from ._remote import Prefixes, listed
from .errors import error, to_c_choice, to_c_double, to_c_int

Self = TypeVar("Self", bound="Video")

_TIERS = ("auto", "scan", "decode")


class Video:
    """An open video. `len(video)` is its exact number of frames.

    Threads may share one, and their calls then run one at a time. One that reads a path or
    bytes can be pickled.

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
        threads = to_c_int("threads", threads, 1, 31)
        self._handle = Handle(source, tier, bool(strict), listed(remote), threads)
        self.path: str | None = self._handle.path

        info = self._call(lambda handle, _: lib.fp_video_get_info(handle)).contents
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

    def _call(self, function: Callable[[int, Failure], Any]) -> Any:
        return self._handle.call(function)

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

    @functools.cached_property
    def _aspects(self) -> tuple[float, float]:
        pixel, shown = ctypes.c_double(), ctypes.c_double()
        self._call(lambda handle, failure: lib.fp_py_find_aspects(handle, pixel, shown, failure))
        return pixel.value, shown.value

    @property
    def pixel_aspect(self) -> float:
        """The width of a pixel of the upright picture, over its height. 1.0 if it is square."""
        return self._aspects[0]

    @property
    def aspect(self) -> float:
        """The picture's width over its height, as a player shows it: 1.777778 for 16:9."""
        return self._aspects[1]

    @functools.cached_property
    def has_audio(self) -> bool:
        """Whether the file has an audio stream. It may be a silent one."""
        found = ctypes.c_bool()
        self._call(lambda handle, failure: lib.fp_py_find_audio(handle, found, failure))
        return found.value

    def indices_at(self, seconds: ArrayLike, tolerance: float | None = None) -> NDArray[np.int64]:
        """Finds the frames whose `times` are nearest, as an array of the same shape as `seconds`.

        Args:
            seconds: A time, or a list or array of them.
            tolerance: Raise "bad_index" if a frame is more seconds away than this. The rounding of
                a time to float32 is allowed for.

        Example:
            >>> Video("count.mp4").indices_at([0, 0.5, 2.01], tolerance=0.021).tolist()
            [0, 12, 50]
        """
        most = math.inf if tolerance is None else to_c_double("tolerance", tolerance)
        if not most >= 0:
            raise error("bad_argument", f"tolerance is {tolerance}, not 0 or more")
        times = np.asarray(seconds)
        if times.dtype.kind not in "fiu":
            raise error("bad_argument", "the times are not numbers of seconds")
        times = times.astype(np.float64, order="C")
        indices = np.empty(times.shape, np.int64)
        arguments = (times.ctypes.data, times.size, most, indices.ctypes.data)
        self._call(lambda handle, failure: lib.fp_py_find_frames(handle, *arguments, failure))
        return indices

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
        max_scene: float | None = None,
        trim_transitions: bool = False,
        clip_box: bool = False,
    ) -> Fields:
        """Finds the shots and scores each, as `probe --detect-scenes --scores` does.

        It decodes the whole video. A later call decodes it again only for another sensitivity.

        Args:
            clips, sensitivity, min_scene, max_scene, trim_transitions: As for `scenes`.
            clip_box: As for `scores`.

        Returns:
            A dict with the shots in "clips", and the keys of `scores`.

        Example:
            >>> found = Video("count.mp4").analyse()
            >>> found["clips"], found["clip_seconds"]
            ([[0, 100]], [4.0])
        """
        options = for_scenes(sensitivity, min_scene, max_scene, trim_transitions)
        return self._analyse(options, clips, clip_box)

    def scenes(
        self,
        clips: Clips = None,
        *,
        sensitivity: float | None = None,
        min_scene: float | None = None,
        max_scene: float | None = None,
        trim_transitions: bool = False,
    ) -> list[list[int]]:
        """Finds the shots. Each is [start, end] in frames, and does not include its end.

        Args:
            clips: Split only these (start, end) ranges of frames. By default, the whole video.
            sensitivity: From 0.1 to 10, and 1 by default. Higher finds more cuts.
            min_scene: A shot of fewer seconds than this joins a neighbour. 0.3 by default.
            max_scene: A shot of more seconds than this is split into equal parts.
            trim_transitions: Leave the frames of fades and dissolves out of the shots.

        Example:
            >>> Video("count.mp4").scenes(min_scene=0.5)
            [[0, 100]]
        """
        options = for_scenes(sensitivity, min_scene, max_scene, trim_transitions)
        return self._analyse(options, clips, clip_box=False)["clips"]

    def scores(self, clips: Clips = None, *, clip_box: bool = False) -> Fields:
        """Scores clips, as `probe --scores` does.

        It shares one decode with `scenes`, unless that call had a sensitivity above 1.

        Args:
            clips: The (start, end) ranges of frames to score. By default the whole video is one.
            clip_box: Add "clip_box": for each clip, the picture without its own bars.

        Returns:
            A dict. "clip_seconds", "clip_motion", "clip_brightness" (0 to 255) and
            "clip_sharpness" each have a value for each clip. "content_box" is the picture without
            its black bars: [left, top, width, height] in pixels. framepick-manifest(5) defines
            them.

        Example:
            >>> Video("count.mp4").scores([(0, 25), (25, 100)])["clip_seconds"]
            [1.0, 3.0]
        """
        fields = self._analyse(for_scores(), clips, clip_box)
        del fields["clips"]
        return fields

    def _analyse(self, options: AnalysisOptions, clips: Clips, clip_box: bool) -> Fields:
        fields: Fields = self._call(
            lambda handle, failure: analyse(handle, options, clips, failure)
        )
        if not clip_box:
            del fields["clip_box"]
        return fields

    def close(self) -> None:
        """Frees the video. If its source is a file object, that stays open."""
        self._handle.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
