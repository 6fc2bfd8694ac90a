"""The clients for remote videos. Each allows only the URLs under its prefixes."""

import ctypes
import functools
import os
import re
from collections.abc import Iterable

from ._library import Owned, RemoteOptions, lib, owning
from .errors import call, to_c_string

Prefixes = str | Iterable[str] | None


def listed(prefixes: Prefixes) -> tuple[str, ...]:
    return (prefixes,) if isinstance(prefixes, str) else tuple(prefixes or ())


@functools.lru_cache(maxsize=8)
def remote_of(prefixes: tuple[str, ...]) -> Owned:
    """The latest clients are kept, so that later videos reuse their connections and credentials."""
    array = (ctypes.c_char_p * len(prefixes))(*map(to_c_string, prefixes))
    options = RemoteOptions(ctypes.sizeof(RemoteOptions), array, len(array))
    remote: Owned = call(owning(lib.fp_remote_new, lib.fp_remote_free), options)
    return remote


def without_secrets(path: str) -> str:
    """Removes any password, token or signature from a URL. Other paths stay as they are."""
    if not re.match(r"[A-Za-z0-9]+://", path):
        return path
    memory = ctypes.create_string_buffer(to_c_string(path))
    lib.fp_py_hide_secrets(memory)
    return os.fsdecode(memory.value)
