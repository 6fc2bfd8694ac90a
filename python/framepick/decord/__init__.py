"""A stand-in for decord's video readers, with exact frames: `from framepick import decord`."""

from . import bridge, logging, ndarray, video_loader, video_reader
from . import ndarray as nd
from ._ffi.base import DECORDError, DECORDLimitReachedError
from .ndarray import NDArray, cpu, gpu
from .video_loader import VideoLoader
from .video_reader import VideoReader

__version__ = "0.6.0"  # the release of decord whose calls these are
__all__ = [
    "DECORDError",
    "DECORDLimitReachedError",
    "NDArray",
    "VideoLoader",
    "VideoReader",
    "bridge",
    "cpu",
    "gpu",
    "logging",
    "nd",
    "ndarray",
    "video_loader",
    "video_reader",
]
