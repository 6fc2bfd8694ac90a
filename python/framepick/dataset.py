"""A map-style dataset of records with their pictures."""

import ctypes
import multiprocessing
import multiprocessing.context
import operator
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ._library import Failure, Path, Range, lib
from ._pictures import Box, Size, read_pictures, shape_of
from ._table import Record, Table, settings_of
from .errors import Error, error, error_of, to_c_int, to_c_string
from .sampler import Sampler, parse_record

# Rows are counted in calls of this size, since Python cannot see a Ctrl-C during a call to C.
_ROWS_A_CALL = 1024


class _Numbering:
    """The epoch, and the number of each row's first record.

    They are in shared memory, so that a loader's workers see what `set_epoch` does.
    """

    def __init__(self, rows: int) -> None:
        self._memory = multiprocessing.RawArray(ctypes.c_int64, rows + 2)

    @property
    def _numbers(self) -> NDArray[np.int64]:
        return np.frombuffer(memoryview(self._memory), np.int64)

    @property
    def epoch(self) -> int:
        return int(self._numbers[0])

    @property
    def starts(self) -> NDArray[np.int64]:
        """The number of each row's first record, and then the number of all records."""
        return self._numbers[1:]

    def set(self, epoch: int, counts: NDArray[np.int64]) -> None:
        self._numbers[0] = epoch
        self.starts[1:] = np.cumsum(counts)

    def __getstate__(self) -> tuple[Any]:
        """Pickle can share memory only with a process that is starting. Otherwise it copies."""
        is_for_child = multiprocessing.context.get_spawning_popen() is not None
        return (self._memory if is_for_child else self._numbers,)

    def __setstate__(self, state: tuple[Any]) -> None:
        (self._memory,) = state
        if isinstance(state[0], np.ndarray):
            self._memory = multiprocessing.RawArray(ctypes.c_int64, len(state[0]))
            self._numbers[:] = state[0]


class Dataset:
    """Records with their pictures, for a PyTorch DataLoader or any other training loop.

    Item i is record i, as a dict, with its pictures in "video": a uint8 array, as
    `Video.read` gives it. A row that the sampler rejects gives no item: see `rejects`.

    Args:
        source: Without a sampler, a manifest. With one, a catalog or any other input of
            `framepick sample`: a list, a table, a folder, an archive or a video.
        sampler: Picks the frames anew in each epoch, as `framepick sample --epoch` would.
        size, crop, box, cover, flip, interpolation, layout, max_pixels, min_pixels, size_multiple:
            What is made of the pictures, as for `Video.read`.
        open_videos: How many videos each process or thread keeps open for later items.
        epoch: The epoch to start at, from 0 to 2**32 - 1.
        **options: The command's options for inputs, with _ for -, such as `root` or `where`.

    Example:
        >>> dataset = Dataset("count.mp4", Sampler(num_frames=8), cover=224)
        >>> len(dataset), dataset[0]["video"].shape
        (1, (8, 224, 224, 3))
    """

    def __init__(
        self,
        source: Path,
        sampler: Sampler | None = None,
        *,
        size: Size = None,
        crop: Size = None,
        box: Box = None,
        cover: Size = None,
        flip: bool = False,
        interpolation: str | None = None,
        layout: str = "THWC",
        max_pixels: int | None = None,
        min_pixels: int | None = None,
        size_multiple: int | None = None,
        open_videos: int = 4,
        epoch: int = 0,
        **options: Any,
    ) -> None:
        self._shape = shape_of(
            size=size,
            crop=crop,
            box=box,
            cover=cover,
            flip=flip,
            interpolation=interpolation,
            layout=layout,
            max_pixels=max_pixels,
            min_pixels=min_pixels,
            size_multiple=size_multiple,
        )
        self._samples = sampler is not None
        settings = (sampler._settings if sampler else ()) + settings_of(options)
        open_videos = to_c_int("open_videos", open_videos, 0, 12)
        self._table = Table(to_c_string(source), self._samples, settings, open_videos)
        self._numbering = _Numbering(self._table.row_count)
        self._number_records(to_c_int("epoch", epoch, 0, 32))
        for first in self.rejects():
            count = np.count_nonzero(self._failures)
            warnings.warn(f"rejected rows: {count}. The first: {first}", stacklevel=2)
            break

    def _number_records(self, epoch: int) -> None:
        """Samples every row to count its records. A manifest's row is always one record."""
        rows = self._table.row_count
        counts = np.ones(rows, np.int64)
        failures = np.zeros(rows, np.bool_)
        outputs = (counts.ctypes.data, failures.ctypes.data)
        failure = Failure()
        for start in range(0, rows if self._samples else 0, _ROWS_A_CALL):
            part = Range(start, min(start + _ROWS_A_CALL, rows))
            if not lib.fp_cursor_count(self._table.cursor, part, epoch, *outputs, failure):
                raise error_of(failure)
        self._numbering.set(epoch, counts)
        self._failures = failures

    @property
    def epoch(self) -> int:
        """The epoch whose draws the items have."""
        return self._numbering.epoch

    def set_epoch(self, epoch: int) -> None:
        """Draws other frames for the items. Their number may change too.

        Call it between two passes over a loader. The loader's workers see the new epoch, also
        persistent ones. It opens every video, unless the source is a catalog or a manifest.

        Args:
            epoch: From 0 to 2**32 - 1.

        Example:
            >>> dataset = Dataset("count.mp4", Sampler("segments", pick="random"))
            >>> before = dataset.record(0)["indices"]
            >>> dataset.set_epoch(1)
            >>> dataset.record(0)["indices"] == before
            False
        """
        epoch = to_c_int("epoch", epoch, 0, 32)
        if epoch != self.epoch:
            self._number_records(epoch)

    def rejects(self) -> Iterator[Error]:
        """Yields an `Error` for each row that the sampler rejects at this epoch.

        Example:
            >>> list(Dataset("count.mp4", Sampler()).rejects())
            []
        """
        for row in np.flatnonzero(self._failures):
            failure = Failure()
            if not lib.fp_cursor_check(self._table.cursor, int(row), self.epoch, failure):
                yield error_of(failure)

    def __len__(self) -> int:
        return int(self._numbering.starts[-1])

    def record(self, item: SupportsIndex) -> Record:
        """Returns an item without its pictures.

        Args:
            item: The item's number, from 0. A negative one counts from the end.

        Example:
            >>> Dataset("count.mp4", Sampler(num_frames=4)).record(0)["indices"]
            [0, 33, 66, 99]
        """
        number = operator.index(item)
        if not -len(self) <= number < len(self):
            raise error("bad_index", f"there is no item {number} among {len(self)}")
        number %= len(self)
        starts = self._numbering.starts
        row = int(np.searchsorted(starts, number, side="right")) - 1
        first, end = map(int, starts[row : row + 2])
        failure = Failure()
        cursor = self._table.cursor
        line = lib.fp_cursor_record(cursor, row, self.epoch, number - first, end - first, failure)
        if not line:
            raise error_of(failure)
        return parse_record(line)

    def __getitem__(self, item: SupportsIndex) -> Record:
        record = self.record(item)
        self._add_pictures([(lib.fp_cursor_row(self._table.cursor), record)])
        return record

    def __getitems__(self, items: Iterable[SupportsIndex]) -> list[Record]:
        """The items of a batch, for a DataLoader. Those of one video share one decode."""
        if type(self).__getitem__ is not Dataset.__getitem__:
            return [self[item] for item in items]  # a subclass's own must not be passed over
        batch = []
        by_path: dict[str | None, list[tuple[int, Record]]] = {}
        for item in items:
            record = self.record(item)
            row = lib.fp_cursor_row(self._table.cursor)
            by_path.setdefault(record.get("path"), []).append((row, record))
            batch.append(record)
        for of_video in by_path.values():
            if len(of_video) == 1 or not self._try_to_add_pictures(of_video):
                for one in of_video:
                    self._add_pictures([one])
        return batch

    def _try_to_add_pictures(self, records: list[tuple[int, Record]]) -> bool:
        """After a failure each record is read alone, so that the error is its own."""
        try:
            self._add_pictures(records)
        except Error:
            return False
        return True

    def _add_pictures(self, records: list[tuple[int, Record]]) -> None:
        """Each record comes with its row's number, and all are of one video."""
        cursor = self._table.cursor
        rows = {row for row, _ in records}
        failure = Failure()
        video = lib.fp_cursor_open(cursor, (ctypes.c_size_t * len(rows))(*rows), len(rows), failure)
        if not video:
            raise error_of(failure)
        clips = [(record["indices"], self._shape) for _, record in records]
        arrays = read_pictures(video, clips, failure)
        lib.fp_cursor_close(cursor)
        if arrays is None:
            raise error_of(failure, records[0][1]["path"])
        for (_, record), pictures in zip(records, arrays, strict=True):
            if "video" in record:
                record["input_video"] = record["video"]
            record["video"] = pictures

    def __iter__(self) -> Iterator[Record]:
        """Without this, a record's bad_index, an IndexError, would silently end a loop."""
        return map(self.__getitem__, range(len(self)))
