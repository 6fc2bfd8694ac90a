"""Python's side of the tables and cursors of src/python/binding.h."""

import contextlib
import ctypes
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ._library import DatasetRequest, Owned, Setting, lib, owning
from ._remote import without_secrets
from ._sources import Source
from .errors import Error, call, error, to_c_string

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


class Request(NamedTuple):
    """What a table is loaded from: see fp_dataset_request."""

    source: Source | None
    samples: bool
    settings: Settings
    fields: tuple[bytes, ...] = ()

    def load(self) -> Owned:
        request = DatasetRequest(samples=self.samples)
        if self.source:
            request.source, request.rows = self.source
            request.rows_size = len(self.source.rows or b"")
        request.settings = (Setting * len(self.settings))(*(Setting(*s) for s in self.settings))
        request.setting_count = len(self.settings)
        request.fields = (ctypes.c_char_p * len(self.fields))(*self.fields)
        request.field_count = len(self.fields)
        table: Owned = call(owning(lib.fp_py_table_new, lib.fp_py_table_free), request)
        return table


class Table:
    """A dataset's options and rows, held in C, with cursors for each thread.

    A pickled table holds no rows of a file. It reads its source and any config again when it is
    first used, and raises if they have changed.
    """

    def __init__(self, request: Request, open_videos: int = 0) -> None:
        self._request = request
        self._open_videos = open_videos
        self._of_thread = threading.local()
        loaded = request.load()
        self._loaded: Owned | None = loaded
        self.hash: int = lib.fp_py_table_hash(loaded.handle)
        self.row_count: int = lib.fp_py_table_row_count(loaded.handle)
        self.note: str = lib.fp_py_table_note(loaded.handle).decode(errors="backslashreplace")

    def _load_again(self) -> Owned:
        loaded = self._request.load()
        if lib.fp_py_table_hash(loaded.handle) == self.hash:
            return loaded
        source, config = self._request.source, dict(self._request.settings).get(b"config")
        names = (without_secrets(os.fsdecode(n)) for n in (source and source.name, config) if n)
        raise error("mismatch", f"{' or '.join(names)} has changed since it was first read")

    def _new_cursor(self) -> Owned:
        table = self._loaded = self._loaded or self._load_again()
        make = owning(lib.fp_py_cursor_new, lib.fp_py_cursor_free, table)
        cursor: Owned = call(make, table.handle, self._open_videos)
        return cursor

    @contextlib.contextmanager
    def cursor(self) -> Iterator[int]:
        """Lends the calling thread's cursor. A signal's handler that runs meanwhile gets another.

        A cursor that was interrupted is not used again.
        """
        idle: list[Owned] = vars(self._of_thread).setdefault("cursors", [])
        cursor = idle.pop() if idle else self._new_cursor()
        try:
            yield cursor.handle
        except Error:
            idle.append(cursor)
            raise
        idle.append(cursor)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_loaded": None, "_of_thread": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _of_thread=threading.local())
