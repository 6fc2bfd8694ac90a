"""A dataset's source, as C takes it: the name of a file, or rows in memory."""

import datetime
import decimal
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .errors import error, to_c_string


class Source(NamedTuple):
    name: bytes
    rows: bytes | None = None  # JSON Lines, or paths that each end with a NUL


def source_of(given: Any) -> Source:
    if _is_path(given):
        return Source(to_c_string(given))
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        kind = type(given).__name__
        raise error("bad_argument", f"a {kind} is not a path, a list or a DataFrame")
    if hasattr(given, "itertuples"):  # pandas
        names = list(map(str, given.columns))  # type: ignore[attr-defined]
        values = given.itertuples(index=False, name=None)
        return _table(b"the DataFrame", (dict(zip(names, row, strict=True)) for row in values))
    if hasattr(given, "iter_rows"):  # Polars
        return _table(b"the DataFrame", given.iter_rows(named=True))
    rows = list(given)
    if all(map(_is_path, rows)):
        return Source(b"the list", b"".join(to_c_string(path) + b"\0" for path in rows))
    return _table(b"the list", ({"path": row} if _is_path(row) else row for row in rows))


def _is_path(value: Any) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _table(name: bytes, rows: Iterable[Any]) -> Source:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain).encode
    text = bytearray()
    for line, row in enumerate(rows, 1):
        try:
            if not isinstance(row, Mapping):
                raise TypeError(f"a {type(row).__name__} is not a path or a dict")
            text += encode(row).encode(errors="surrogateescape") + b"\n"
        except (TypeError, ValueError) as fault:
            raise error("bad_argument", f"{name.decode()}: line {line}: {fault}") from None
    return Source(name, bytes(text))


def _plain(value: Any) -> Any:
    """Turns the values that tables hold into those that JSON has."""
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas's missing values
        return None
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, bytes):
        raise TypeError("bytes cannot be a field: for videos in Parquet, give that file's path")
    raise TypeError(f"a value of the type {type(value).__name__} cannot be a field: leave it out")
