"""decord's exceptions."""

from ...errors import Error

DECORDError = Error


class DECORDLimitReachedError(Error):
    """For `except` clauses. It is never raised, since no frame ever stands in for a lost one."""
