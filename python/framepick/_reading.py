"""Adds the pictures to a dataset's records."""

import ctypes
import dataclasses
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Clip, Failure, Framing, Sides, lib
from ._pictures import index_array, read_pictures
from ._table import Record
from .errors import call, error_of


@dataclasses.dataclass
class Reading:
    """An item on its way from a record to one with pictures."""

    record: Record
    row: int
    epoch: int
    size: tuple[int, ...] = ()  # the width and height of its batch, if it has one
    has_pictures: bool = False
    has_other_size: bool = False  # it would have had another size than its batch


def set_field(record: Record, name: str, value: Any) -> None:
    """A column of the user's that has the name becomes input_NAME."""
    if name in record:
        set_field(record, f"input_{name}", record[name])
    record[name] = value


def add_pictures(cursor: int, framing: Framing, readings: list[Reading]) -> None:
    """Reads items of one video with one decode. If it raises, they are unchanged."""
    rows = {reading.row for reading in readings}
    video = call(lib.fp_py_open_video, cursor, (ctypes.c_size_t * len(rows))(*rows), len(rows))
    path = readings[0].record.get("path")
    try:
        clips, views = [], []
        for reading in readings:
            indices = index_array(reading.record["indices"])
            clip = _clip_of(reading, indices)
            if framing.crops_bars:
                _add_boxes(clip, reading.record)
            call(lib.fp_py_frame_clip, cursor, framing, clip, subject=path)
            clips.append(clip)
            views.append((indices, clip.shape))
        failure = Failure()
        arrays = read_pictures(video, views, failure)
    finally:
        lib.fp_py_close_video(cursor)
    if arrays is None:
        raise error_of(failure, path)

    for reading, clip, pictures in zip(readings, clips, arrays, strict=True):
        reading.has_pictures, reading.has_other_size = True, clip.has_other_size
        set_field(reading.record, "video", pictures)
        if framing.crops_at_random:
            shape = clip.shape
            box = [shape.box_left, shape.box_top, shape.box_width, shape.box_height]
            set_field(reading.record, "box", box)
            set_field(reading.record, "flipped", shape.flip)


def _text_of(field: Any) -> bytes:
    """A list that has passed through a CSV is text already."""
    return (field if isinstance(field, str) else json.dumps(field)).encode(errors="replace")


def _add_boxes(clip: Clip, record: Record) -> None:
    clip.clip_box = _text_of(record.get("clip_box"))
    clip.content_box = _text_of(record.get("content_box"))
    clips = record.get("clips")
    clip.clip_count = len(clips) if isinstance(clips, list) else 0


def _clip_of(reading: Reading, indices: NDArray[np.int64]) -> Clip:
    draw = reading.record.get("draw")
    clip = Clip(reading.epoch, indices.ctypes.data, len(indices), size=Sides(*reading.size))
    clip.draw = draw if isinstance(draw, int) else 0
    return clip
