"""decord's arrays and devices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray as Array


def cpu(dev_id: int = 0) -> str:
    """A `ctx` for `VideoReader`. The device's number has no effect."""
    return f"cpu({dev_id})"


def gpu(dev_id: int = 0) -> str:
    """A `ctx` for `VideoReader`. It is accepted, but decoding stays on the CPU."""
    return f"gpu({dev_id})"


class NDArray:
    """Pictures, as decord wraps them."""

    def __init__(self, array: Array[Any]) -> None:
        self._array = array
        self.shape = array.shape
        self.dtype = str(array.dtype)

    def asnumpy(self) -> Array[Any]:
        """The pictures as a uint8 array. It is not a copy."""
        return self._array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array[Any]:
        return np.array(self._array, dtype) if copy else np.asarray(self._array, dtype)

    def to_dlpack(self) -> Any:
        """For `torch.utils.dlpack.from_dlpack`."""
        return self._array.__dlpack__()
