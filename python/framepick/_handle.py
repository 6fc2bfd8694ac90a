"""A video's handle in C: opening it, and keeping it safe from other threads and from a fork."""

import ctypes
import errno
import functools
import io
import mmap
import os
import threading
from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np

from ._library import (
    HEARTBEAT,
    READ_AT,
    Failure,
    OpenOptions,
    Owned,
    Path,
    ReadCallbacks,
    lib,
    owning,
)
from ._remote import remote_of, without_secrets
from .errors import Error, error, error_of, to_c_string

Source = Path | bytes | bytearray | memoryview | BinaryIO


def _reader_of(file: BinaryIO) -> Callable[[int, int], bytes]:
    """Returns a function that reads `size` bytes at a position of the file.

    Forked processes share a descriptor's position, so a seek in one would move a read in another.
    A plain file is therefore read with pread, and a file in memory is safe anyway. Any other file
    object is refused in a forked process.
    """
    is_buffered = type(file) in (io.BufferedReader, io.BufferedRandom)
    if type(getattr(file, "raw", None) if is_buffered else file) is io.FileIO:
        return lambda position, size: os.pread(file.fileno(), size, position)

    owner = os.getpid()

    def seek_and_read(position: int, size: int) -> bytes:
        if os.getpid() != owner and not isinstance(file, io.BytesIO | mmap.mmap):
            raise OSError("a forked process cannot share this file object: open it again there")
        file.seek(position)
        return file.read(size)[:size]

    return seek_and_read


def _callbacks_of(file: BinaryIO, raised: list[Exception]) -> ReadCallbacks:
    """They keep the file's own exceptions in `raised`, and give C an error number."""
    try:
        file.seek(0, os.SEEK_END)
        file_size = file.tell()
    except (AttributeError, OSError) as exception:
        message = f"a {type(file).__name__} is not a path, bytes or a seekable file"
        raise error("bad_argument", message) from exception
    read = _reader_of(file)

    def read_at(position: int, address: int, size: int) -> int:
        try:
            data = read(position, size)
            ctypes.memmove(address, data, len(data))
        except Exception as exception:  # noqa: BLE001 - it becomes the cause of the call's error
            raised.append(exception)
            return -errno.EIO
        return len(data)

    return ReadCallbacks(ctypes.sizeof(ReadCallbacks), file_size, READ_AT, read_at)


class Handle:
    """An fp_video. A copy in another process opens the source again when it is first used."""

    def __init__(
        self, source: Source, tier: int, strict: bool, prefixes: tuple[str, ...], threads: int
    ) -> None:
        self._source = source
        self._settings = (tier, strict, prefixes, threads)
        self._frames = 0  # unknown until it is opened
        self._prepare()

    def _prepare(self) -> None:
        self._is_closed = False
        self._raised: list[Exception] = []
        self._start_unopened()
        self.path: str | None = None
        source = self._source
        if isinstance(source, str | os.PathLike):
            self.path = without_secrets(os.fsdecode(source))
            self._open_source = functools.partial(lib.fp_video_open, to_c_string(source))
        elif isinstance(source, bytes | bytearray | memoryview):
            data = np.frombuffer(source, np.uint8)
            self._open_source = functools.partial(lib.fp_video_open_memory, data.ctypes, data.size)
        else:
            callbacks = _callbacks_of(source, self._raised)
            self._open_source = functools.partial(lib.fp_video_open_source, callbacks)

    def _start_unopened(self) -> None:
        self._video: Owned | None = None
        self._lock = threading.RLock()
        self._is_busy = False

    def _open(self) -> Owned:
        tier, strict, prefixes, threads = self._settings
        remote = remote_of(prefixes) if prefixes else None
        options = OpenOptions(ctypes.sizeof(OpenOptions), tier, strict, HEARTBEAT)
        options.remote = remote.handle if remote else None
        options.threads = threads
        failure = Failure()
        make = owning(self._open_source, lib.fp_video_close, (remote, self._open_source))
        video = make(options, failure)
        if not video:
            raise self._exception_of(failure)
        frames = lib.fp_video_get_info(video.handle).contents.frames
        if self._frames not in (0, frames):
            raise error("mismatch", f"{self.path} has changed since it was first opened")
        self._frames = frames
        return video

    def _exception_of(self, failure: Failure) -> Error:
        """If the file object raised, that is the cause."""
        exception = error_of(failure, self.path)
        if self._raised:
            exception.args = (f"{exception}: {self._raised[0]}",)
            exception.__cause__ = self._raised[0]
        return exception

    def _alone(self, work: Callable[[], Any]) -> Any:
        """Does the work while no other call uses the video."""
        token = object()
        try:
            _in_calls[token] = self
            with self._lock:
                if self._is_busy:
                    raise error("bad_argument", "the video is used from inside one of its calls")
                try:
                    self._is_busy = True
                    return work()
                finally:
                    self._is_busy = False
                    self._raised.clear()
        finally:
            _in_calls.pop(token, None)

    def call(self, function: Callable[[int, Failure], Any]) -> Any:
        """Calls `function` with the fp_video, and raises if it returns None or False."""

        def work() -> Any:
            if self._is_closed:
                raise error("bad_argument", "the video is closed")
            video = self._video = self._video or self._open()
            failure = Failure()
            result = function(video.handle, failure)
            if result is None or result is False:
                raise self._exception_of(failure)
            return result

        return self._alone(work)

    def close(self) -> None:
        def work() -> None:
            self._is_closed = True
            if self._video:
                self._video.free()

        self._alone(work)

    def abandon(self) -> None:
        """For a forked process, whose copy of the video may be in the middle of a change."""
        if self._video:
            self._video.never_free()
        self._start_unopened()

    def __getstate__(self) -> tuple[Any, ...]:
        source = self._source
        if isinstance(source, bytearray | memoryview):
            source = bytes(source)
        if not isinstance(source, str | os.PathLike | bytes):
            raise error("bad_argument", "a video from a file object cannot be pickled")
        return source, self._settings, self._frames

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._source, self._settings, self._frames = state
        self._prepare()


# The videos that some thread is using or waiting for. A fork takes none of those threads along.
_in_calls: dict[object, Handle] = {}


def _abandon_videos_in_calls() -> None:
    while _in_calls:
        _in_calls.popitem()[1].abandon()


os.register_at_fork(after_in_child=_abandon_videos_in_calls)
