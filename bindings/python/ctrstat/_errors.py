"""The library's failures, as exceptions."""

import errno

from . import _library


class Error(OSError):
    """A failure of libctrstat. errno is as in ctr_create(3), and the message names the cause."""

    def __str__(self) -> str:
        return self.strerror or super().__str__()


class UnknownEventError(Error):
    """No event has this name."""


class UnsupportedEventError(Error):
    """This machine has no such event."""


class AccessError(Error, PermissionError):
    """This user may not count the event."""


class ConflictError(Error):
    """The event does not fit on the counters with the rest of the set."""


_CLASSES = {
    errno.ENOENT: UnknownEventError,
    errno.EOPNOTSUPP: UnsupportedEventError,
    errno.EACCES: AccessError,
    errno.ENOSPC: ConflictError,
}


def check(result: int) -> int:
    """Returns the result of an event set's function, or raises its failure."""
    if result < 0:
        raise _CLASSES.get(-result, Error)(-result, _library.decode(_library.error()))
    return result
