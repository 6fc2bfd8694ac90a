"""The structs and functions of framepick.h and binding.h. ctypes releases the GIL for each call."""

import ctypes
import os
import pathlib
from collections.abc import Callable
from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint,
    c_uint32,
    c_uint64,
    c_void_p,
    py_object,
)
from typing import Any

import numpy as np

Path = str | os.PathLike[str] | os.PathLike[bytes]
MAX_BUCKETS = 1024


class Failure(Structure):
    _fields_ = (("cause", c_int), ("message", c_char * 1024))


class OpenOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("least_tier", c_int),
        ("strict", c_bool),
        ("heartbeat", c_void_p),
        ("context", c_void_p),
        ("remote", c_void_p),
        ("threads", c_int),
    )


class RemoteOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("prefixes", POINTER(c_char_p)),
        ("prefix_count", c_size_t),
        ("timeout_seconds", c_double),
    )


class ReadCallbacks(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("size", c_int64),
        ("read_at", c_void_p),
        ("context", py_object),
    )


class VideoInfo(Structure):
    _fields_ = (
        ("frames", c_int64),
        ("fps", c_double),
        ("duration", c_double),
        ("width", c_int),
        ("height", c_int),
        ("rotation", c_int),
        ("stream", c_int),
        ("codec", c_char_p),
        ("counted_by", c_int),
        ("warnings", c_uint),
    )


class Shape(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("width", c_int),
        ("height", c_int),
        ("short_side", c_int),
        ("crop_width", c_int),
        ("crop_height", c_int),
        ("max_pixels", c_int64),
        ("size_multiple", c_int),
        ("min_pixels", c_int64),
        ("cover_width", c_int),
        ("cover_height", c_int),
        ("box_left", c_int),
        ("box_top", c_int),
        ("box_width", c_int),
        ("box_height", c_int),
        ("flip", c_bool),
        ("interpolation", c_int),
        ("layout", c_int),
    )


class View(Structure):
    _fields_ = (
        ("indices", c_void_p),
        ("count", c_size_t),
        ("shape", c_void_p),
        ("rgb", c_void_p),
        ("size", c_size_t),
    )


class Setting(Structure):
    _fields_ = (("name", c_char_p), ("value", c_char_p))


class DatasetRequest(Structure):
    _fields_ = (
        ("source", c_char_p),
        ("rows", c_char_p),
        ("rows_size", c_size_t),
        ("samples", c_bool),
        ("settings", POINTER(Setting)),
        ("setting_count", c_size_t),
        ("fields", POINTER(c_char_p)),
        ("field_count", c_size_t),
    )


class Sides(Structure):
    _fields_ = (("width", c_int), ("height", c_int))


class Crop(Structure):
    _fields_ = (
        ("least_scale", c_double),
        ("most_scale", c_double),
        ("least_ratio", c_double),
        ("most_ratio", c_double),
        ("flip_chance", c_double),
    )


class Framing(Structure):
    _fields_ = (
        ("shape", Shape),
        ("crops_bars", c_bool),
        ("crops_at_random", c_bool),
        ("crop", Crop),
        ("bucket_count", c_int),
        ("buckets", Sides * MAX_BUCKETS),
    )


class Clip(Structure):
    _fields_ = (
        ("epoch", c_uint32),
        ("indices", c_void_p),
        ("count", c_size_t),
        ("draw", c_int64),
        ("size", Sides),
        ("clip_box", c_char_p),
        ("content_box", c_char_p),
        ("clip_count", c_size_t),
        ("shape", Shape),
        ("has_other_size", c_bool),
    )


class Batching(Structure):
    _fields_ = (
        ("batch_size", c_int64),
        ("rank", c_int64),
        ("world_size", c_int64),
        ("seed", c_uint32),
        ("epoch", c_uint32),
        ("shuffles", c_bool),
        ("drops_last", c_bool),
    )


class Replacement(Structure):
    _fields_ = (
        ("failed_row", c_int64),
        ("failed_number", c_int64),
        ("shape", c_int32 * 3),
        ("steps", c_int64),
        ("failures", c_int64),
        ("row", c_int64),
        ("number", c_int64),
        ("count", c_int64),
    )


class Range(Structure):
    _fields_ = (("start", c_int64), ("end", c_int64))


class AnalysisOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("detect_scenes", c_bool),
        ("scores", c_bool),
        ("trim_transitions", c_bool),
        ("has_min_scene", c_bool),
        ("min_scene_seconds", c_double),
        ("sensitivity", c_double),
        ("clips", c_void_p),
        ("clip_count", c_size_t),
        ("max_scene_seconds", c_double),
    )


class AnalysisInfo(Structure):
    _fields_ = (
        ("clips", POINTER(Range)),
        ("clip_count", c_size_t),
        ("seconds", POINTER(c_double)),
        ("motion", POINTER(c_double)),
        ("brightness", POINTER(c_double)),
        ("sharpness", POINTER(c_double)),
        ("score_count", c_size_t),
        ("content_box", c_int * 4),
        ("boxes", POINTER(c_int * 4)),
    )


_path = str(pathlib.Path(__file__).with_name("libframepick-python.so"))
lib = ctypes.CDLL(_path)
HEARTBEAT = ctypes.cast(lib.fp_python_heartbeat, c_void_p)
READ_AT = ctypes.cast(lib.fp_python_read_at, c_void_p)

_with_gil = ctypes.PyDLL(_path)
_with_gil.fp_python_raise.restype = None
_with_gil.fp_python_own.restype = py_object
_with_gil.fp_python_own.argtypes = (py_object, py_object, c_void_p, py_object)
_with_gil.fp_python_disown.restype = None
_with_gil.fp_python_disown.argtypes = (py_object,)


class Owned:
    """A C object that is freed with this one."""

    def __init__(self, handle: int, capsule: object) -> None:
        self.handle = handle
        self._capsule = capsule

    def free(self) -> None:
        self._capsule = None

    def never_free(self) -> None:
        if self._capsule:
            _with_gil.fp_python_disown(self._capsule)


def owning(make: Any, free: Any, parent: object = None) -> Callable[..., Owned | None]:
    """Wraps a C function that makes an object, which keeps `parent` alive until it is freed."""

    def make_owned(*arguments: Any) -> Owned | None:
        address, capsule = _with_gil.fp_python_own(make, arguments, free, parent)
        _with_gil.fp_python_raise()
        return Owned(address, capsule) if address else None

    return make_owned


def _after_call(result: Any, *_: Any) -> Any:
    """Raises what a callback has caught, such as the KeyboardInterrupt of a Ctrl-C."""
    _with_gil.fp_python_raise()
    return result


def declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(lib, name)
    function.restype = result
    function.argtypes = arguments
    if failure in arguments:
        function.errcheck = _after_call


def declare_maker(name: str, *arguments: Any) -> None:
    """A function for `owning`. It has no errcheck, in which a signal could lose its result."""
    function = getattr(lib, name)
    function.restype = c_void_p
    function.argtypes = arguments


handle = memory = c_void_p
failure, options, shape = POINTER(Failure), POINTER(OpenOptions), POINTER(Shape)
list_out = (POINTER(c_void_p), POINTER(c_size_t))
size_out = (POINTER(c_int), POINTER(c_int))
framing, at_epoch = POINTER(Framing), (handle, c_uint32)

declare("fp_version", c_char_p)
declare("fp_capture_ffmpeg_log", None)
declare("fp_cause_name", c_char_p, c_int)
declare("fp_warning_name", c_char_p, c_uint)
declare_maker("fp_remote_new", POINTER(RemoteOptions), failure)
declare("fp_remote_free", None, handle)
declare_maker("fp_video_open", c_char_p, options, failure)
declare_maker("fp_video_open_memory", memory, c_size_t, options, failure)
declare_maker("fp_video_open_source", POINTER(ReadCallbacks), options, failure)
declare("fp_video_close", None, handle)
declare("fp_video_get_info", POINTER(VideoInfo), handle)
declare("fp_video_get_times", c_bool, handle, *list_out, failure)
declare("fp_video_get_keyframes", c_bool, handle, *list_out, failure)
declare("fp_video_get_picture_size", c_bool, handle, shape, *size_out, failure)
declare("fp_video_analyse", POINTER(AnalysisInfo), handle, POINTER(AnalysisOptions), failure)

declare("fp_py_hide_secrets", None, c_char_p)
declare("fp_py_read_views", c_bool, handle, POINTER(View), c_size_t, failure)
declare("fp_py_find_frames", c_bool, handle, memory, c_size_t, c_double, memory, failure)
declare("fp_py_find_aspects", c_bool, handle, POINTER(c_double), POINTER(c_double), failure)
declare("fp_py_find_audio", c_bool, handle, POINTER(c_bool), failure)
declare("fp_py_check_random_crop", c_bool, POINTER(Crop), failure)
declare("fp_py_check_framing", c_bool, framing, failure)
declare("fp_py_size_of_bucket", c_bool, c_double, c_double, POINTER(Sides), POINTER(Sides), failure)
declare("fp_py_deal_batches", c_int64, POINTER(Batching), memory, c_size_t, memory, memory)
declare_maker("fp_py_table_new", POINTER(DatasetRequest), failure)
declare("fp_py_table_row_count", c_size_t, handle)
declare("fp_py_table_hash", c_uint64, handle)
declare("fp_py_table_note", c_char_p, handle)
declare("fp_py_table_free", None, handle)
declare_maker("fp_py_cursor_new", handle, c_size_t, failure)
declare("fp_py_survey", c_bool, *at_epoch, framing, memory, memory, failure)
declare("fp_py_take_shapes", None, handle, memory)
declare("fp_py_check_row", c_bool, *at_epoch, c_size_t, failure)
declare("fp_py_record", c_char_p, *at_epoch, c_size_t, c_int64, c_int64, failure)
declare("fp_py_latest_row", c_size_t, handle)
declare("fp_py_find_replacement", c_char_p, *at_epoch, framing, POINTER(Replacement), failure)
declare("fp_py_open_video", handle, handle, POINTER(c_size_t), c_size_t, failure)
declare("fp_py_frame_clip", c_bool, handle, framing, POINTER(Clip), failure)
declare("fp_py_close_video", None, handle)
declare("fp_py_sample", c_char_p, *at_epoch, handle, c_char_p, failure)
declare("fp_py_cursor_free", None, handle)

lib.fp_capture_ffmpeg_log()

# Allocating and freeing a large block makes glibc keep up to twice that much freed memory from then
# on. Each video's decoder can then reuse the last one's frames, instead of faulting in fresh pages.
# No page of this block is touched.
np.empty(16 << 20, np.uint8)
