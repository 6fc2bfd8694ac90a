"""Exact frame counts, frame samplers and the pictures at their indices, as NumPy arrays.

`Video` reads one video, `Sampler` picks its frames, and `Dataset` does both for a training loop,
which `Batches` and `collate` feed to a DataLoader. Their failures raise `Error`. The examples in
this package run in a checkout's samples/ folder.
"""

from . import _library
from .batches import Batches
from .dataset import Dataset
from .errors import Error
from .framing import RandomCrop, buckets
from .items import collate, metadata
from .sampler import Sampler
from .video import Video

__version__: str = _library.lib.fp_version().decode()
__all__ = [
    "Batches",
    "Dataset",
    "Error",
    "RandomCrop",
    "Sampler",
    "Video",
    "buckets",
    "collate",
    "metadata",
]
