"""decord's levels for FFmpeg's log."""

QUIET, PANIC, FATAL, ERROR, WARNING, INFO, VERBOSE, DEBUG, TRACE = range(-8, 64, 8)
CRITICAL = FATAL


def set_level(lvl: int = ERROR) -> None:
    """It has no effect: framepick reads FFmpeg's log, and never prints it."""
