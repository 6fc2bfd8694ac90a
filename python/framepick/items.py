"""From a dataset's items to what a model takes."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .errors import error


def collate(items: Sequence[Any]) -> Any:
    """Joins items into a batch, as a DataLoader's `collate_fn`.

    Each field becomes one entry. Numbers, and arrays of one shape, are stacked: into a tensor if
    PyTorch has been imported, and otherwise into a NumPy array. Anything else becomes a list, with
    None for an item that lacks the field.

    Args:
        items: Dicts, or whatever a `transform` made of them. Tuples give a tuple.

    Example:
        >>> batch = collate([{"label": 3, "path": "a.mp4"}, {"label": 5, "path": "b.mp4"}])
        >>> batch["label"].tolist(), batch["path"]
        ([3, 5], ['a.mp4', 'b.mp4'])
    """
    if all(isinstance(item, Mapping) for item in items):
        names = dict.fromkeys(name for item in items for name in item)
        return {name: _stack([item.get(name) for item in items]) for name in names}
    if all(isinstance(item, tuple) for item in items):
        return tuple(_stack(list(values)) for values in zip(*items, strict=True))
    return _stack(list(items))


def _stack(values: list[Any]) -> Any:
    torch = sys.modules.get("torch")
    if all(isinstance(value, int | float | np.number | np.bool_) for value in values):
        return _stack_numbers(values, torch)
    if not all(_is_array_of_numbers(value, torch) for value in values):
        return values
    if len({tuple(value.shape) for value in values}) > 1:
        return values
    # In a worker, PyTorch stacks straight into the memory that it shares with the main process.
    return torch.utils.data.default_collate(values) if torch else np.stack(values)


def _stack_numbers(values: list[Any], torch: Any) -> Any:
    """An id that 64 bits cannot hold stays in a list, where it keeps its digits."""
    if any(isinstance(value, int) and abs(value) >= 2**63 for value in values):
        return values
    array = np.array(values)
    return torch.from_numpy(array) if torch else array


def _is_array_of_numbers(value: Any, torch: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biuf"
    return bool(torch and torch.is_tensor(value))


def metadata(item: Mapping[str, Any]) -> dict[str, Any]:
    """What Hugging Face's video processors take as `video_metadata`, to know each frame's time.

    Also pass them `do_sample_frames=False`, since the frames are already picked. They take
    a frame's time to be its index over `fps`, which is not so where the frame rate varies.

    Args:
        item: An item of a `Dataset`, or a record of a `Sampler`.

    Example:
        >>> found = metadata(Sampler(num_frames=4).sample("count.mp4")[0])
        >>> found["total_num_frames"], found["fps"], found["frames_indices"]
        (100, 25.0, [0, 33, 66, 99])
    """
    lacking = [name for name in ("frames", "fps", "indices") if item.get(name) is None]
    if lacking:
        message = f"the item lacks {' and '.join(lacking)}: keep them in its row and in fields="
        raise error("bad_argument", message)
    return {
        "total_num_frames": item["frames"],
        "fps": item["fps"],
        "width": item.get("width"),
        "height": item.get("height"),
        "duration": item["frames"] / item["fps"],
        "video_backend": "framepick",
        "frames_indices": list(item["indices"]),
    }
