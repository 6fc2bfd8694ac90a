"""A map-style dataset of records with their pictures."""

import contextlib
import operator
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ._library import Failure, Framing, Path, Replacement, lib
from ._numbering import Key, Place, SharedNumbers, place_of
from ._pictures import Box, Size, shape_of
from ._reading import Reading, add_pictures, set_field
from ._sources import source_of
from ._table import Record, Request, Table, settings_of
from .errors import CAUSES, Error, call, error, error_of, to_c_choice, to_c_int, to_c_string
from .framing import RandomCrop, framing_of
from .sampler import Sampler, parse_record

# The fields that an item may have beside those of its record.
_OWN_FIELDS = ("video", "box", "flipped", "repeated", "replaced", "replaced_cause")
# The topics of the warnings that are given once for all workers.
_WARNINGS = (*CAUSES, "pixel_aspect")


class Dataset:
    """Records with their pictures, for a PyTorch DataLoader or any other training loop.

    Item i is record i, as a dict, with its pictures in "video": a uint8 array, as
    `Video.read` gives it. A row that the sampler rejects gives no item: see `rejects`.

    Args:
        source: Without a sampler, a manifest. With one, a catalog or any other input of
            `framepick sample`: a list, a table, a folder, an archive or a video. Instead of a
            file, it may be a list of paths or of dicts, or a DataFrame.
        sampler: Picks the frames anew in each epoch, as `framepick sample --epoch` would.
        size, crop, box, cover, flip, interpolation, layout, max_pixels, min_pixels, size_multiple:
            What is made of the pictures, as for `Video.read`.
        crop_bars: Read only each record's "clip_box", or else its "content_box".
        random_crop: Draws each item's box and flip, which it names in "box" and "flipped".
        buckets: Instead of a size: each item covers the (width, height) nearest to its aspect.
        on_error: "raise", or "replace": an item that fails gives another of the same shape. Every
            item then has "replaced", the failed one's path or "", and "replaced_cause".
        fields: The names of the fields to keep. "video" and "repeated" always stay.
        transform: Gets each item last, and returns what the dataset gives instead.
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
        source: Path | Iterable[Any],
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
        crop_bars: bool = False,
        random_crop: RandomCrop | None = None,
        buckets: Iterable[Size] | None = None,
        on_error: str = "raise",
        fields: str | Iterable[str] | None = None,
        transform: Callable[[Record], Any] | None = None,
        open_videos: int = 4,
        epoch: int = 0,
        **options: Any,
    ) -> None:
        shape = shape_of(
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
        self._framing = framing_of(shape, crop_bars, random_crop, buckets)
        self._replaces = bool(to_c_choice("on_error", on_error, ("raise", "replace")))
        self._fields = None if fields is None else _names_of(fields)
        if transform is not None and not callable(transform):
            raise error("bad_argument", f"transform is {transform!r}, which cannot be called")
        self._transform = transform
        epoch = to_c_int("epoch", epoch, 0, 32)

        settings = (sampler._settings if sampler else ()) + settings_of(options)
        self._is_shard = b"shard" in dict(settings)
        of_records = [f for f in self._fields or () if f.removeprefix("input_") not in _OWN_FIELDS]
        checked = tuple(map(to_c_string, of_records))
        request = Request(source_of(source), sampler is not None, settings, checked)
        self._table = Table(request, to_c_int("open_videos", open_videos, 0, 12))
        self._warned = SharedNumbers(len(_WARNINGS))
        self._epoch = SharedNumbers(1)
        self._starts = SharedNumbers(self._table.row_count + 1)
        self._number_items(epoch)
        if self._table.note:
            warnings.warn(self._table.note, stacklevel=2)
        is_empty = not self._starts.array[-1]
        self._report_rejects(epoch, np.flatnonzero(self._rejected), self._replaces and is_empty)

    def _errors_of(self, epoch: int, rows: NDArray[np.int64]) -> Iterator[Error]:
        for row in rows:
            failure = Failure()
            with self._table.cursor() as cursor:
                is_sound = lib.fp_py_check_row(cursor, epoch, int(row), failure)
            if not is_sound:
                yield error_of(failure)

    def _report_rejects(self, epoch: int, rows: NDArray[np.int64], raises: bool) -> None:
        first = next(self._errors_of(epoch, rows), None)
        if first and raises:
            raise error(first.cause, f"every row is rejected. The first: {first}")
        if first:
            warnings.warn(f"rejected rows: {len(rows)}. The first: {first}", stacklevel=3)

    def _survey(
        self, cursor: int, epoch: int, framing: Framing | None
    ) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """Samples every row. Returns where the rows' items start, and which rows are rejected."""
        starts = np.zeros(self._table.row_count + 1, np.int64)
        rejected = np.empty(self._table.row_count, np.bool_)
        call(lib.fp_py_survey, cursor, epoch, framing, starts[1:].ctypes, rejected.ctypes)
        return starts.cumsum(out=starts), rejected

    def _number_items(self, epoch: int) -> None:
        with self._table.cursor() as cursor:
            self._starts.array[:], self._rejected = self._survey(cursor, epoch, None)
        self._epoch.array[0] = epoch

    def _find_shapes(self, epoch: int) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """For `Batches`: where the rows' items start, and each item's frames, width and height."""
        with self._table.cursor() as cursor:
            starts, rejected = self._survey(cursor, epoch, self._framing)
            shapes = np.empty((starts[-1], 3), np.int32)
            lib.fp_py_take_shapes(cursor, shapes.ctypes)
        is_empty = not len(shapes)
        unreported = np.flatnonzero(rejected if is_empty else rejected & ~self._rejected)
        self._report_rejects(epoch, unreported, raises=is_empty)
        return starts, shapes

    @property
    def epoch(self) -> int:
        """The epoch whose draws the items have, unless they come from `Batches`."""
        return int(self._epoch.array[0])

    def set_epoch(self, epoch: int) -> None:
        """Draws other frames for the items. Their number may change too. `Batches` needs no call.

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
            self._number_items(epoch)

    def rejects(self) -> Iterator[Error]:
        """Yields an `Error` for each row that the sampler rejects at this epoch.

        Example:
            >>> list(Dataset("count.mp4", Sampler()).rejects())
            []
        """
        return self._errors_of(self.epoch, np.flatnonzero(self._rejected))

    def __len__(self) -> int:
        return int(self._starts.array[-1])

    def _place_of(self, item: SupportsIndex) -> Place:
        if isinstance(item, Key):
            return item.place
        number, starts = operator.index(item), self._starts.array
        count = int(starts[-1])
        if not -count <= number < count:
            raise error("bad_index", f"there is no item {number} among {count}")
        return place_of(number % count, starts, self.epoch)

    def record(self, item: SupportsIndex) -> Record:
        """Returns an item's record: all of its row's fields, and no pictures.

        Args:
            item: The item's number, from 0. A negative one counts from the end. Or an element of
                a batch of `Batches`.

        Example:
            >>> Dataset("count.mp4", Sampler(num_frames=4)).record(0)["indices"]
            [0, 33, 66, 99]
        """
        place = self._place_of(item)
        with self._table.cursor() as cursor:
            return parse_record(call(lib.fp_py_record, cursor, *place))

    def _start_reading(self, item: SupportsIndex) -> Reading:
        """The row is asked of the cursor, since a subclass's `record` may give another item's."""
        record = self.record(item)
        with self._table.cursor() as cursor:
            row = lib.fp_py_latest_row(cursor)
        if isinstance(item, Key):
            return Reading(record, row, item.place.epoch, item.array_shape[1:])
        return Reading(record, row, self.epoch)

    def _add_pictures(self, readings: list[Reading]) -> None:
        with self._table.cursor() as cursor:
            add_pictures(cursor, self._framing, readings)

    def _warn_once(self, topic: str, message: str) -> None:
        warned, place = self._warned.array, _WARNINGS.index(topic)
        if not warned[place]:
            warned[place] = True
            warnings.warn(message, stacklevel=4)

    def _read(self, item: SupportsIndex, reading: Reading | None) -> Record:
        """`reading` is the item's, if it has been started."""
        reading = reading or self._start_reading(item)
        if not reading.has_pictures:
            self._add_pictures([reading])
        if reading.has_other_size:
            self._warn_once(
                "pixel_aspect",
                f"{reading.record['path']} is cropped to its batch's size, since its row does not "
                "say that its pixels are not square: probe with --add pixel_aspect",
            )
        return reading.record

    def _replace(self, item: SupportsIndex, failure: Error) -> tuple[Record, str]:
        """Returns another item of the same shape, and the failed one's path."""
        epoch, row, number, _ = self._place_of(item)
        search = Replacement(row, number, item.array_shape if isinstance(item, Key) else (0, 0, 0))
        while True:
            with self._table.cursor() as cursor:
                path = call(lib.fp_py_find_replacement, cursor, epoch, self._framing, search)
            if not search.count:
                tried = f"failures in a row: {search.failures}"
                message = f"{failure}. No item of its shape could replace it ({tried})."
                raise error(failure.cause, message) from None
            other = Key(self._starts.array[search.row] + search.number)
            other.place = Place(epoch, search.row, search.number, search.count)
            other.array_shape = tuple(search.shape)
            try:
                reading = self._start_reading(other)
                self._add_pictures([reading])
            except Error:
                continue
            return reading.record, os.fsdecode(path) or f"row {row + 1}"

    def _item(self, item: SupportsIndex, reading: Reading | None = None) -> Any:
        replaced = cause = ""
        try:
            record = self._read(item, reading)
        except Error as failure:
            if not self._replaces:
                raise
            record, replaced = self._replace(item, failure)
            cause = failure.cause
            self._warn_once(cause, f"{failure}. Items that fail like this are replaced.")
        if self._replaces:
            set_field(record, "replaced", replaced)
            set_field(record, "replaced_cause", cause)
        kept = ["video"]
        if isinstance(item, Key) and item.is_repeat is not None:
            set_field(record, "repeated", item.is_repeat)
            kept.append("repeated")
        if self._fields is not None:
            record = {name: record.get(name) for name in (*self._fields, *kept)}
        return self._transform(record) if self._transform else record

    def __getitem__(self, item: SupportsIndex) -> Any:
        return self._item(item)

    def __getitems__(self, items: Iterable[SupportsIndex]) -> list[Any]:
        """The items of a batch, for a DataLoader. Those of one video share one decode.

        What fails here is done again for each item alone, so that the error is its own.
        """
        items = list(items)
        if type(self).__getitem__ is not Dataset.__getitem__:
            return [self[item] for item in items]  # a subclass's own must not be passed over
        readings: dict[int, Reading] = {}
        by_path: dict[str | None, list[Reading]] = {}
        for place, item in enumerate(items):
            with contextlib.suppress(Error):
                reading = readings[place] = self._start_reading(item)
                by_path.setdefault(reading.record.get("path"), []).append(reading)
        for of_video in by_path.values():
            if len(of_video) > 1:
                with contextlib.suppress(Error):
                    self._add_pictures(of_video)
        return [self._item(item, readings.pop(place, None)) for place, item in enumerate(items)]

    def __iter__(self) -> Iterator[Any]:
        """Without this, a record's bad_index, an IndexError, would silently end a loop."""
        return map(self.__getitem__, range(len(self)))


def _names_of(fields: str | Iterable[str]) -> tuple[str, ...]:
    """One text is a list with commas, as --fields takes."""
    return tuple(map(str.strip, fields.split(",")) if isinstance(fields, str) else map(str, fields))
