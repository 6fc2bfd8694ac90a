"""The clients for remote videos. Each allows only the URLs under its prefixes."""

import ctypes
import functools
import os
import re
from collections.abc import Iterable

from ._library import Failure, RemoteOptions, lib
from .errors import error_of, to_c_string

Prefixes = str | Iterable[str] | None


def remote_of(prefixes: Prefixes) -> int | None:
    listed = [prefixes] if isinstance(prefixes, str) else prefixes or ()
    encoded = tuple(map(to_c_string, listed))
    return _kept_remote(encoded) if encoded else None


@functools.cache
def _kept_remote(prefixes: tuple[bytes, ...]) -> int:
    """A client is never freed, so that later videos reuse its connections and credentials."""
    array = (ctypes.c_char_p * len(prefixes))(*prefixes)
    options = RemoteOptions(ctypes.sizeof(RemoteOptions), array, len(array))
    failure = Failure()
    handle: int = lib.fp_remote_new(options, failure)
    if not handle:
        raise error_of(failure)
    return handle


def without_secrets(path: str) -> str:
    """Removes any password, token or signature from a URL. Other paths stay as they are."""
    if not re.match(r"[A-Za-z0-9]+://", path):
        return path
    memory = ctypes.create_string_buffer(to_c_string(path))
    lib.fp_hide_secrets(memory)
    return os.fsdecode(memory.value)
