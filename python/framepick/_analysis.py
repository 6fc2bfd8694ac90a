"""The arguments and the result of fp_video_analyse."""

import ctypes
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import AnalysisOptions, Failure, lib
from .errors import error, to_c_double

Clips = Sequence[Sequence[int]] | NDArray[Any] | None
Fields = dict[str, list[Any]]

# The members of fp_analysis_info that hold a score. Each becomes the field clip_NAME.
_SCORES = ("seconds", "motion", "brightness", "sharpness")


def for_scores() -> AnalysisOptions:
    return AnalysisOptions(ctypes.sizeof(AnalysisOptions), scores=True)


def for_scenes(
    sensitivity: float | None,
    min_scene: float | None,
    max_scene: float | None,
    trim_transitions: bool,
) -> AnalysisOptions:
    """Options for finding scenes. They include scores, which then need no second decode."""
    options = for_scores()
    options.detect_scenes = True
    options.trim_transitions = bool(trim_transitions)
    if sensitivity is not None:
        # To the C library, 0 means the default. Pass NaN instead, which it refuses as out of range.
        options.sensitivity = to_c_double("sensitivity", sensitivity) or np.nan
    if min_scene is not None:
        options.has_min_scene = True
        options.min_scene_seconds = to_c_double("min_scene", min_scene)
    if max_scene is not None:
        options.max_scene_seconds = to_c_double("max_scene", max_scene) or np.nan
    return options


def _to_ranges(clips: Clips) -> NDArray[np.int64]:
    ranges = np.array([] if clips is None else clips, object)
    are_pairs = ranges.ndim == 2 and ranges.shape[1] == 2
    are_frames = all(isinstance(end, numbers.Integral) and abs(end) < 2**63 for end in ranges.flat)
    if ranges.size and not (are_pairs and are_frames):
        raise error("bad_argument", "the clips are not a list of (start, end) in whole frames")
    return np.ascontiguousarray(ranges, np.int64).reshape(-1, 2)


def analyse(handle: int, options: AnalysisOptions, clips: Clips, failure: Failure) -> Fields | None:
    """The clips and scores, under their names in a catalog. None if it fills `failure`."""
    ranges = _to_ranges(clips)
    options.clips, options.clip_count = ranges.ctypes.data, len(ranges)
    result = lib.fp_video_analyse(handle, options, failure)
    if not result:
        return None
    info = result.contents
    fields: Fields = {
        "clips": [[info.clips[i].start, info.clips[i].end] for i in range(info.clip_count)]
    }
    for name in _SCORES:
        fields[f"clip_{name}"] = getattr(info, name)[: info.score_count]
    fields["content_box"] = list(info.content_box)
    fields["clip_box"] = [list(info.boxes[i]) for i in range(info.score_count)]
    return fields
