"""The structs and functions of framepick.h and binding.h. ctypes releases the GIL for each call."""

import ctypes
import os
import pathlib
from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

import numpy as np

Path = str | os.PathLike[str] | os.PathLike[bytes]
ReadAt = ctypes.CFUNCTYPE(c_int64, c_void_p, c_int64, c_void_p, c_size_t)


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
        ("read_at", ReadAt),
        ("context", c_void_p),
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
    )


lib = ctypes.CDLL(str(pathlib.Path(__file__).with_name("libframepick-python.so")))


def declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(lib, name)
    function.restype = result
    function.argtypes = arguments


handle = memory = c_void_p
failure, options, shape = POINTER(Failure), POINTER(OpenOptions), POINTER(Shape)
list_out = (POINTER(c_void_p), POINTER(c_size_t))
size_out = (POINTER(c_int), POINTER(c_int))

declare("fp_version", c_char_p)
declare("fp_capture_ffmpeg_log", None)
declare("fp_cause_name", c_char_p, c_int)
declare("fp_warning_name", c_char_p, c_uint)
declare("fp_remote_new", handle, POINTER(RemoteOptions), failure)
declare("fp_hide_secrets", None, c_char_p)
declare("fp_video_open", handle, c_char_p, options, failure)
declare("fp_video_open_memory", handle, memory, c_size_t, options, failure)
declare("fp_video_open_source", handle, POINTER(ReadCallbacks), options, failure)
declare("fp_video_close", None, handle)
declare("fp_video_get_info", POINTER(VideoInfo), handle)
declare("fp_video_get_times", c_bool, handle, *list_out, failure)
declare("fp_video_get_keyframes", c_bool, handle, *list_out, failure)
declare("fp_video_get_picture_size", c_bool, handle, shape, *size_out, failure)
declare("fp_video_read_views", c_bool, handle, POINTER(View), c_size_t, failure)
declare("fp_video_analyse", POINTER(AnalysisInfo), handle, POINTER(AnalysisOptions), failure)
declare("fp_table_new", handle, c_char_p, c_bool, POINTER(Setting), c_size_t, failure)
declare("fp_table_row_count", c_size_t, handle)
declare("fp_table_hash", c_uint64, handle)
declare("fp_table_free", None, handle)
declare("fp_cursor_new", handle, handle, c_size_t, failure)
declare("fp_cursor_check", c_bool, handle, c_size_t, c_uint32, failure)
declare("fp_cursor_record", c_char_p, handle, c_size_t, c_uint32, c_int64, c_int64, failure)
declare("fp_cursor_count", c_bool, handle, POINTER(Range), c_uint32, memory, memory, failure)
declare("fp_cursor_row", c_size_t, handle)
declare("fp_cursor_open", handle, handle, POINTER(c_size_t), c_int64, failure)
declare("fp_cursor_close", None, handle)
declare("fp_cursor_sample", c_char_p, handle, handle, c_char_p, c_uint32, failure)
declare("fp_cursor_free", None, handle)

lib.fp_capture_ffmpeg_log()

# Allocating and freeing a large block makes glibc keep up to twice that much freed memory from then
# on. Each video's decoder can then reuse the last one's frames, instead of faulting in fresh pages.
# No page of this block is touched.
np.empty(16 << 20, np.uint8)
