"""A sampler with its settings."""

import json
from typing import Any

from ._library import Failure, Path, lib
from ._table import Record, Table, settings_of
from .errors import error, error_of, to_c_int, to_c_string
from .video import Source, Video


class Sampler:
    """The options are those of `framepick sample`, with _ for -: `seed`, `draws`, `preset`,
    `config` and the sampler's own. Threads may share one, and it can be pickled."""

    def __init__(self, name: str | None = None, **options: Any) -> None:
        self._settings = settings_of({"sampler": name, **options})
        self._table = Table(None, True, self._settings)

    def sample(
        self, video: Video | Source, key: Path | None = None, epoch: int = 0, **options: Any
    ) -> list[Record]:
        """The records that the command writes for the video, where its path is `key`.

        The key seeds the draws, and is by default the video's path. `options`, such as `clips`,
        hold for this call. Where only some clips are too short, it returns the others' records.
        """
        if not isinstance(video, Video):
            with Video(video, remote=options.pop("remote", None)) as opened:
                return self.sample(opened, key, epoch, **options)
        key = video.path if key is None else key
        if key is None:
            raise error("bad_argument", "a video without a path needs a key, to seed its draws")
        path = to_c_string(key)
        epoch = to_c_int("epoch", epoch, 0, 32)
        table = Table(None, True, self._settings + settings_of(options)) if options else self._table

        def draw(handle: int, failure: Failure) -> bytes:
            lines: bytes = lib.fp_cursor_sample(table.cursor, handle, path, epoch, failure)
            if not lines and lib.fp_cause_name(failure.cause) != b"filtered":
                raise error_of(failure)
            return lines

        return [parse_record(line) for line in video._call(draw).splitlines()]


def parse_record(line: bytes) -> Record:
    record: Record = json.loads(line.decode(errors="surrogateescape"))
    return record
