"""A sampler with its settings."""

import json
from typing import Any

from ._library import Failure, Path, lib
from ._table import Record, Request, Table, settings_of
from .errors import error, error_of, to_c_int, to_c_string
from .video import Source, Video


class Sampler:
    """A rule that picks frames. Threads may share one, and it can be pickled.

    Args:
        name: A sampler of `framepick sample`, such as "segments". By default it is the one that
            `preset` or `config` names, or else "fixed".
        **options: The command's options, with _ for -: `seed`, `draws`, `preset`, `config`, and
            the sampler's own, such as `num_frames`. Give a list for a list, and True for a flag.

    Example:
        >>> sampler = Sampler("fixed", num_frames=4)
        >>> sampler.sample("count.mp4")[0]["indices"]
        [0, 33, 66, 99]
    """

    def __init__(self, name: str | None = None, **options: Any) -> None:
        self._settings = settings_of({"sampler": name, **options})
        self._table = Table(Request(None, True, self._settings))

    def sample(
        self, video: Video | Source, key: Path | None = None, epoch: int = 0, **options: Any
    ) -> list[Record]:
        """Picks frames of one video, and returns the records that the command would write.

        If only some clips are too short, it returns the records of the others.

        Args:
            video: An open `Video`, or a source from which to open one.
            key: The records' path, which also seeds the random draws. By default it is the
                video's path. A video from bytes or a file needs one.
            epoch: From 0 to 2**32 - 1. Each epoch has other random draws.
            **options: More of the command's options, such as `clips`, for this call only.

        Example:
            >>> records = Sampler(num_frames=2).sample("count.mp4", clips=[(0, 40), (40, 100)])
            >>> [record["indices"] for record in records]
            [[0, 39], [40, 99]]
        """
        if not isinstance(video, Video):
            with Video(video, remote=options.pop("remote", None)) as opened:
                return self.sample(opened, key, epoch, **options)
        key = video.path if key is None else key
        if key is None:
            raise error("bad_argument", "a video without a path needs a key, to seed its draws")
        path = to_c_string(key)
        epoch = to_c_int("epoch", epoch, 0, 32)
        table = self._table
        if options:
            table = Table(Request(None, True, self._settings + settings_of(options)))

        def draw(handle: int, failure: Failure) -> bytes:
            with table.cursor() as cursor:
                lines: bytes = lib.fp_py_sample(cursor, epoch, handle, path, failure)
            if not lines and lib.fp_cause_name(failure.cause) != b"filtered":
                raise error_of(failure)
            return lines

        return [parse_record(line) for line in video._call(draw).splitlines()]


def parse_record(line: bytes) -> Record:
    record: Record = json.loads(line.decode(errors="surrogateescape"))
    return record
