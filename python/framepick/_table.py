"""Python's side of the tables and cursors of src/python/binding.h."""

import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._library import Failure, Setting, lib
from ._remote import without_secrets
from .errors import error, error_of, to_c_string

Record = dict[str, Any]
Settings = tuple[tuple[bytes, bytes], ...]


def settings_of(options: Mapping[str, Any]) -> Settings:
    """Turns keyword arguments into names and values as they would be typed on the command line."""
    return tuple(
        (to_c_string(name), to_c_string(text))
        for name, value in options.items()
        for text in _texts(name, value)
    )


def _texts(name: str, value: Any) -> Iterator[str]:
    """One text for each time that the option would be given. None gives none."""
    if name in ("where", "strategy", "remote") and _is_list(value):
        yield from (_text(part, ":") for part in value)
    elif name == "shard" and _is_list(value):
        yield "/".join(map(_text, value))
    elif value is not None:
        yield _text(value)


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _text(value: Any, separator: str = ",") -> str:
    """Nested lists alternate their separators: [(0, 20), (25, 90)] becomes 0:20,25:90."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    if _is_list(value):
        inner = ":" if separator == "," else ","
        return separator.join(_text(part, inner) for part in value)
    return str(value)


class _Owned:
    """A C handle that is freed with this object. It keeps `parent` alive until then."""

    def __init__(self, handle: int, free: Any, parent: "_Owned | None" = None) -> None:
        self.handle = handle
        weakref.finalize(self, lambda _: free(handle), parent).atexit = False


class Table:
    """A dataset's options and rows, held in C, with a cursor for each thread.

    A pickled table holds no rows. It reads its source again when it is first used, and raises if
    the rows have changed.
    """

    def __init__(
        self, source: bytes | None, samples: bool, settings: Settings, open_videos: int = 0
    ) -> None:
        self._open_videos = open_videos
        self._request = (source, samples, settings)
        self._start()
        self._loaded: _Owned | None = self._load()
        self._hash = lib.fp_table_hash(self._loaded.handle)
        self.row_count: int = lib.fp_table_row_count(self._loaded.handle)

    def _start(self) -> None:
        self._loaded = None
        self._of_thread = threading.local()

    def _load(self) -> _Owned:
        source, samples, settings = self._request
        array = (Setting * len(settings))(*(Setting(*pair) for pair in settings))
        failure = Failure()
        handle = lib.fp_table_new(source, samples, array, len(array), failure)
        if not handle:
            raise error_of(failure)
        return _Owned(handle, lib.fp_table_free)

    def _load_again(self) -> _Owned:
        loaded = self._load()
        if lib.fp_table_hash(loaded.handle) != self._hash:
            name = without_secrets(os.fsdecode(self._request[0] or b""))
            raise error("mismatch", f"{name} has changed since the dataset was made")
        return loaded

    @property
    def cursor(self) -> int:
        """The calling thread's cursor."""
        if not hasattr(self._of_thread, "cursor"):
            table = self._loaded = self._loaded or self._load_again()
            failure = Failure()
            made = lib.fp_cursor_new(table.handle, self._open_videos, failure)
            if not made:
                raise error_of(failure)
            self._of_thread.cursor = _Owned(made, lib.fp_cursor_free, table)
        handle: int = self._of_thread.cursor.handle
        return handle

    def __getstate__(self) -> tuple[Any, ...]:
        return self._request, self._hash, self.row_count, self._open_videos

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._request, self._hash, self.row_count, self._open_videos = state
        self._start()
