"""A stand-in for decord's video readers, with exact frames: `from framepick import decord`."""

from ..errors import Error
from . import bridge, logging, ndarray, video_loader, video_reader
from . import ndarray as nd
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

DECORDError = Error


class DECORDLimitReachedError(Error):
    """For `except` clauses. It is never raised, since no frame ever stands in for a lost one."""
