"""The arguments that shape pictures, and the call that decodes them into arrays."""

import ctypes
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Failure, Shape, View, lib
from .errors import error, to_c_choice, to_c_int

Indices = Sequence[int] | NDArray[Any]
Size = int | Sequence[int] | NDArray[Any] | None
Box = Sequence[int] | NDArray[Any] | None
Pictures = NDArray[np.uint8]

# In the order of C's enums.
_INTERPOLATIONS = (None, "bilinear", "bicubic")
_LAYOUTS = ("THWC", "TCHW", "CTHW")


def shape_of(
    *,
    size: Size,
    crop: Size,
    box: Box,
    cover: Size,
    flip: bool,
    interpolation: str | None,
    layout: str,
    max_pixels: int | None,
    min_pixels: int | None,
    size_multiple: int | None,
) -> Shape:
    """The arguments of `Video.read` as C's fp_shape."""
    shape = Shape(ctypes.sizeof(Shape))
    if _is_list(size):
        shape.width, shape.height = sides_of("size", size)
    elif size is not None:
        (shape.short_side, _) = sides_of("size", size)
    if crop is not None:
        shape.crop_width, shape.crop_height = sides_of("crop", crop)
    if cover is not None:
        shape.cover_width, shape.cover_height = sides_of("cover", cover)
    if box is not None:
        shape.box_left, shape.box_top, shape.box_width, shape.box_height = _box(box)
    if max_pixels is not None:
        shape.max_pixels = to_c_int("max_pixels", max_pixels, 1, 63)
    if min_pixels is not None:
        shape.min_pixels = to_c_int("min_pixels", min_pixels, 1, 63)
    if size_multiple is not None:
        shape.size_multiple = to_c_int("size_multiple", size_multiple, 1, 31)
    shape.flip = bool(flip)
    shape.interpolation = to_c_choice("interpolation", interpolation, _INTERPOLATIONS)
    shape.layout = to_c_choice("layout", layout, _LAYOUTS)
    return shape


def _is_list(value: Any) -> bool:
    """Also true for an array or a tensor that is not a single number."""
    return isinstance(value, Sequence) or getattr(value, "ndim", 0) > 0


def _whole_numbers(name: str, values: Any, count: int, expected: str) -> list[int]:
    try:
        numbers = [operator.index(value) for value in values]
    except TypeError:
        numbers = []
    if len(numbers) != count:
        raise error("bad_argument", f"{name} is {values!r}, not {expected}")
    return numbers


def sides_of(name: str, size: Any) -> list[int]:
    """A single number stands for a square."""
    if not _is_list(size):
        return [to_c_int(name, size, 1, 31)] * 2
    sides = _whole_numbers(name, size, 2, "a number or (width, height)")
    return [to_c_int(name, side, 1, 31) for side in sides]


def _box(box: Any) -> list[int]:
    left, top, width, height = _whole_numbers("box", box, 4, "(left, top, width, height) in pixels")
    return [
        to_c_int("the box's left", left, 0, 31),
        to_c_int("the box's top", top, 0, 31),
        to_c_int("the box's width", width, 1, 31),
        to_c_int("the box's height", height, 1, 31),
    ]


def index_array(indices: Indices) -> NDArray[np.int64]:
    array = np.asarray(indices)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise error("bad_argument", "the indices are not a list of whole numbers")
    return np.ascontiguousarray(array, np.int64)


def read_pictures(
    video: int, clips: Sequence[tuple[Indices, Shape]], failure: Failure
) -> list[Pictures] | None:
    """Returns an array for each clip, from one decode. None if it fills `failure`."""
    indices = [index_array(of_clip) for of_clip, _ in clips]
    arrays = []
    views = (View * len(clips))()
    width, height = ctypes.c_int(), ctypes.c_int()
    for view, frames, (_, shape) in zip(views, indices, clips, strict=True):
        if not lib.fp_video_get_picture_size(video, shape, width, height, failure):
            return None
        lengths = {"T": len(frames), "H": height.value, "W": width.value, "C": 3}
        array = np.empty([lengths[axis] for axis in _LAYOUTS[shape.layout]], np.uint8)
        arrays.append(array)
        view.indices, view.count = frames.ctypes.data, len(frames)
        view.rgb, view.size = array.ctypes.data, array.size
        view.shape = ctypes.addressof(shape)
    return arrays if lib.fp_py_read_views(video, views, len(views), failure) else None
