"""Event sets: counters that the program reads itself."""

from __future__ import annotations

import ctypes
import enum
import errno
import threading
import weakref
from dataclasses import dataclass
from typing import Any, Literal, Optional

from . import _library
from ._errors import check


class Scope(enum.Enum):
    """What a set follows."""

    THREAD = 0
    PROCESS = 1
    TASK = 2
    CPU = 3
    ALL_CPUS = 4
    BOX = 5


class Domain(enum.Flag):
    """Privilege levels."""

    USER = 1
    KERNEL = 2
    HYPERVISOR = 4


class Multiplex(enum.Enum):
    """What to do with more events than there are counters."""

    NONE = 0
    KERNEL = 1
    USER = 2


class Status(enum.Enum):
    """How a value was obtained."""

    COUNTED = 0
    SCALED = 1
    PARTIAL = 2
    NOT_COUNTED = 3


@dataclass(frozen=True)
class Value:
    """One event's result, as in ctr_read(3). count and value are None if it was not counted."""

    name: str
    count: Optional[int]
    value: Optional[float]
    unit: str
    status: Status
    reason: Optional[str]
    share: float
    domain: Domain


def _copy_value(raw: _library.Value) -> Value:
    status = Status(min(raw.status, Status.NOT_COUNTED.value))
    has_result = status is not Status.NOT_COUNTED
    return Value(
        name=_library.decode(raw.name),
        count=raw.count if has_result else None,
        value=raw.value if has_result else None,
        unit=_library.decode(raw.unit),
        status=status,
        reason=None if raw.reason is None else _library.decode(raw.reason),
        share=raw.share,
        domain=Domain(raw.domain),
    )


class EventSet:
    """A set of events, each argument a list as for `ctrstat -e`. ctr_create(3) has the options.

    A `with` statement starts and stops the set, whose counts add up until reset(). Its counters are
    freed by close(), or when it is garbage.
    """

    def __init__(
        self,
        *events: str,
        scope: Scope = Scope.THREAD,
        id: int = 0,
        box: Optional[str] = None,
        domain: Optional[Domain] = None,
        inherit: bool = False,
        multiplex: Multiplex = Multiplex.NONE,
        slice_ms: int = 0,
    ) -> None:
        options = _library.Options(
            size=ctypes.sizeof(_library.Options),
            scope=Scope(scope).value,
            id=id,
            box=None if box is None else _library.encode(box),
            domain=0 if domain is None else Domain(domain).value,
            flags=_library.INHERIT if inherit else 0,
            multiplex=Multiplex(multiplex).value,
            slice_ms=slice_ms,
        )
        self._set = ctypes.c_void_p()
        check(_library.create(self._set, options))
        self._destroy = weakref.finalize(self, _library.destroy, self._set)
        # The program's own exit handlers may still read the set.
        self._destroy.atexit = False
        # The library lets only one thread at a time use a set, or the strings of its values.
        self._lock = threading.RLock()
        self._values = (_library.Value * 0)()
        self._watched: list[object] = []
        for names in events:
            self.add(names)

    def _open_set(self) -> ctypes.c_void_p:
        if not self._destroy.alive:
            raise ValueError("the event set is closed")
        return self._set

    def _make_room(self, count: int) -> None:
        self._values = (_library.Value * count)()

    def add(self, events: str) -> None:
        """Adds events to a stopped set, and sets all its counts to zero."""
        with self._lock:
            self._make_room(check(_library.add(self._open_set(), _library.encode(events))))

    def add_range(self, buffer: Any, access: Literal["w", "rw"] = "w") -> None:
        """Adds one value, for the accesses to a small writable buffer, such as a bytearray."""
        memory = (ctypes.c_char * memoryview(buffer).nbytes).from_buffer(buffer)
        with self._lock:
            count = _library.add_range(
                self._open_set(), memory, len(memory), _library.encode(access)
            )
            self._make_room(check(count))
            # While this view exists, the buffer cannot be moved or freed.
            self._watched.append(memory)

    def start(self) -> None:
        """Starts counting, or goes on from where the set was stopped."""
        with self._lock:
            check(_library.start(self._open_set()))

    def read(self) -> list[Value]:
        """Returns the values in the order that they were added, whether the set runs or not."""
        with self._lock:
            check(_library.read(self._open_set(), self._values, len(self._values)))
            return [_copy_value(raw) for raw in self._values]

    def stop(self) -> list[Value]:
        """Stops counting, and returns the values."""
        with self._lock:
            check(_library.stop(self._open_set(), None, 0))
            return self.read()

    def reset(self) -> None:
        """Sets the counts to zero. A running set runs on."""
        with self._lock:
            check(_library.reset(self._open_set()))

    def close(self) -> None:
        """Frees the counters. Values that were read stay valid."""
        with self._lock:
            self._destroy()
            self._watched.clear()

    def __getitem__(self, name: str) -> Value:
        """Reads the set, and returns the value with this name."""
        for value in self.read():
            if value.name == name:
                return value
        raise KeyError(name)

    def __reduce__(self) -> str:
        raise TypeError("an event set cannot be copied or pickled, but its values can")

    def __enter__(self) -> EventSet:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            result = _library.stop(self._set, None, 0) if self._destroy.alive else 0
            # The block may have stopped the set itself, and a fork stops it in the child.
            if result != -errno.EINVAL:
                check(result)
