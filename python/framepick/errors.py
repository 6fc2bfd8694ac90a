"""The library's failures, as exceptions."""

import itertools
import numbers
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

from ._library import Failure, Path, lib


class Error(RuntimeError):
    """Any failure of framepick.

    Attributes:
        cause: A name for the failure. It is the cause that the command gives a reject, such as
            "not_found" or "corrupt", or "bad_argument" for a wrong call. An error with
            "bad_argument" is also a ValueError and a TypeError, and one with "bad_index" an
            IndexError.

    Example:
        >>> try:
        ...     Video("missing.mp4")
        ... except Error as error:
        ...     error.cause
        'not_found'
    """

    cause = "ok"


def _class_of(cause: str) -> type[Error]:
    """Makes a subclass for a cause, such as NotFound for "not_found".

    A DataLoader passes on only the class and the text of a worker's exception. An attribute would
    be lost on the way, so the class must tell the cause.
    """
    also = {"bad_argument": (ValueError, TypeError), "bad_index": (IndexError,)}.get(cause, ())
    name = cause.title().replace("_", "")
    made = type(name, (Error, *also), {"cause": cause, "__module__": __name__})
    globals()[name] = made
    return made


_names = itertools.takewhile(bool, map(lib.fp_cause_name, itertools.count(1)))
_CLASSES = {name.decode(): _class_of(name.decode()) for name in _names}
CAUSES = tuple(_CLASSES)


def error(cause: str, message: str) -> Error:
    return _CLASSES[cause](message)


def error_of(failure: Failure, subject: str | None = None) -> Error:
    """The exception for a failure in C. With a subject, it reads SUBJECT: CAUSE: MESSAGE."""
    cause = lib.fp_cause_name(failure.cause).decode()
    message = failure.message.decode(errors="backslashreplace")
    return error(cause, f"{subject}: {cause}: {message}" if subject else message)


def call(function: Callable[..., Any], *arguments: Any, subject: str | None = None) -> Any:
    """Calls a C function whose last argument is its error. Raises if it returns NULL or false."""
    failure = Failure()
    result = function(*arguments, failure)
    if result is None or result is False:
        raise error_of(failure, subject)
    return result


def to_c_string(text: Path | bytes) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise error("bad_argument", f"{text!r} holds a NUL")
    return encoded


def to_c_int(name: str, value: SupportsIndex, least: int, bits: int) -> int:
    """Checks the range first, since ctypes would silently drop the bits that do not fit."""
    try:
        number = operator.index(value)
    except TypeError:
        raise error("bad_argument", f"{name} is {value!r}, not a whole number") from None
    if not least <= number < 1 << bits:
        raise error("bad_argument", f"{name} is {number}, not from {least} to {(1 << bits) - 1}")
    return number


def to_c_double(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise error("bad_argument", f"{name} is {value!r}, not a number")
    return float(value)


def to_c_choice(name: str, value: str | None, choices: Sequence[str | None]) -> int:
    """The value's place among the choices, which are in the order of a C enum."""
    if value not in choices:
        listed = ", ".join(filter(None, choices))
        raise error("bad_argument", f"{name} is {value!r}, not one of {listed}")
    return choices.index(value)
