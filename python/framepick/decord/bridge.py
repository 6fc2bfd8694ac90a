"""The type in which all readers return their pictures."""

import contextlib
import contextvars
import importlib
from collections.abc import Callable, Iterator
from typing import Any

from numpy.typing import NDArray as Array

from ..errors import error
from .ndarray import NDArray

Wrapper = Callable[[Array[Any]], Any]

_everywhere: Wrapper = NDArray
_in_block: contextvars.ContextVar[Wrapper] = contextvars.ContextVar("bridge")


def _wrapper_of(name: str) -> Wrapper:
    if name not in ("native", "torch"):
        raise error("bad_argument", f"the bridge {name!r} is not 'native' or 'torch'")
    wrapper: Wrapper = importlib.import_module("torch").from_numpy if name == "torch" else NDArray
    return wrapper


def set_bridge(name: str) -> None:
    """With "native", pictures come as an `NDArray`, and with "torch" as a tensor."""
    global _everywhere
    _everywhere = _wrapper_of(name)


def reset_bridge() -> None:
    set_bridge("native")


@contextlib.contextmanager
def use_torch() -> Iterator[None]:
    """Pictures come as tensors within a `with` block, on this thread."""
    token = _in_block.set(_wrapper_of("torch"))
    try:
        yield
    finally:
        _in_block.reset(token)


def bridge_out(array: Array[Any]) -> Any:
    return _in_block.get(_everywhere)(array)
