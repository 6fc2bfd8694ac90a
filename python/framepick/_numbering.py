"""How an item's number leads to a record of a row, at some epoch and in any process."""

import ctypes
import multiprocessing
import multiprocessing.context
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Place(NamedTuple):
    """Record `number` of the `of_row` records that a row has at an epoch."""

    epoch: int
    row: int
    number: int
    of_row: int


def place_of(item: int, starts: NDArray[np.int64], epoch: int) -> Place:
    """`starts` has the number of each row's first item, and then the number of all items."""
    row = int(starts.searchsorted(item, side="right")) - 1
    first, end = starts[row : row + 2].tolist()
    return Place(epoch, row, item - first, end - first)


class Key(int):
    """An item's number, from `Batches`. It takes along to a worker all that its epoch decides."""

    place: Place
    array_shape: tuple[int, ...]  # the frames, width and height of its batch's items
    is_repeat: bool | None = None  # None where batches are never padded


class SharedNumbers:
    """An array in shared memory, so that a loader's workers see each change."""

    def __init__(self, count: int) -> None:
        self._memory = multiprocessing.RawArray(ctypes.c_int64, count)

    @property
    def array(self) -> NDArray[np.int64]:
        return np.frombuffer(memoryview(self._memory), np.int64)

    def __getstate__(self) -> tuple[Any]:
        """Pickle can share memory only with a process that is starting. Otherwise it copies."""
        is_for_child = multiprocessing.context.get_spawning_popen() is not None
        return (self._memory if is_for_child else self.array,)

    def __setstate__(self, state: tuple[Any]) -> None:
        (self._memory,) = state
        if isinstance(state[0], np.ndarray):
            self._memory = multiprocessing.RawArray(ctypes.c_int64, len(state[0]))
            self.array[:] = state[0]
