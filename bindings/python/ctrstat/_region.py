"""Regions: marks for `ctrstat --regions` to count between."""

from __future__ import annotations

import ctypes
import functools
import inspect
from typing import Any, AsyncGenerator, Callable, Generator, Optional, TypeVar, cast, overload

from . import _library
from ._library import region_begin, region_end_unnested

Function = TypeVar("Function", bound=Callable[..., Any])


class Region:
    """A context manager and decorator that marks a region. Any threads may share one.

    A mark never raises, so that a program runs the same with and without ctrstat. If the library
    refuses one, ctrstat's report has a warning.
    """

    __slots__ = ("name", "_handle")

    def __init__(self, name: str) -> None:
        self.name = name
        encoded = _library.encode(name)
        handle = ctypes.c_void_p()
        is_refused = _library.region_handle(handle, encoded, len(encoded)) < 0
        self._handle: Optional[ctypes.c_void_p] = (
            None if is_refused or _library.regions_idle.value else handle
        )

    def __enter__(self) -> None:
        if self._handle is not None:
            region_begin(self._handle)

    def __exit__(self, kind: object, exception: object, traceback: object) -> None:
        # Blocks that contain a yield or an await can end in any order.
        if self._handle is not None:
            region_end_unnested(self._handle)

    def __call__(self, function: Function) -> Function:
        """Marks each call of a function, or each resumption of a generator or coroutine."""
        if isinstance(function, (staticmethod, classmethod)):
            return cast(Function, type(function)(self(function.__func__)))
        if inspect.isclass(function) or not callable(function):
            raise TypeError(f"a region can decorate a function or a method, not {function!r}")
        # Any other callable is wrapped even now, so that it behaves as it will under ctrstat.
        if self._handle is None and inspect.isfunction(function):
            return cast(Function, function)
        if inspect.isasyncgenfunction(function):
            wrapper = _mark_async_generator(self, function)
        elif inspect.iscoroutinefunction(function):
            wrapper = _mark_coroutine(self, function)
        elif inspect.isgeneratorfunction(function):
            wrapper = _mark_generator(self, function)
        else:
            wrapper = _mark_function(self, function)
        return cast(Function, functools.wraps(function)(wrapper))

    def reset(self) -> None:
        """Discards this thread's finished calls, as after a warm-up. The region must be closed."""
        if self._handle is not None:
            _library.region_reset(self._handle)

    def __reduce__(self) -> tuple[type[Region], tuple[str]]:
        # A handle is an address, which means nothing in another process.
        return Region, (self.name,)

    def __repr__(self) -> str:
        return f"ctrstat.region({self.name!r})"


_cached_region = functools.lru_cache(maxsize=4096)(Region)


@overload
def region(name: str, /) -> Region:
    ...


@overload
def region(function: Function, /) -> Function:
    ...


def region(subject: Any, /) -> Any:
    """Returns the Region with this name. As a bare decorator, it takes the function's name."""
    if isinstance(subject, str):
        return _cached_region(subject)
    name = getattr(getattr(subject, "__func__", subject), "__qualname__", None)
    if name is None:
        raise TypeError(f"a region needs a str or a named function, not {type(subject).__name__}")
    return Region(name)(subject)


class _Resumptions:
    """Stands for a generator or coroutine, and has the region open only while that runs.

    Left open across a suspension, the region would count the consumer's or other tasks' work.
    """

    def __init__(self, mark: Region, suspended: Any) -> None:
        self._mark = mark
        self._suspended = suspended

    def send(self, value: object = None) -> Any:
        with self._mark:
            return self._suspended.send(value)

    def throw(self, *exception: Any) -> Any:
        with self._mark:
            return self._suspended.throw(*exception)

    def close(self) -> None:
        with self._mark:
            self._suspended.close()

    def __iter__(self) -> Generator[Any, Any, Any]:
        return cast(Generator[Any, Any, Any], self)

    __await__ = __iter__
    __next__ = send


def _mark_function(mark: Region, function: Callable[..., Any]) -> Callable[..., Any]:
    def marked(*args: Any, **kwargs: Any) -> Any:
        with mark:
            return function(*args, **kwargs)

    return marked


def _mark_generator(mark: Region, function: Callable[..., Any]) -> Callable[..., Any]:
    def marked(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        return (yield from _Resumptions(mark, function(*args, **kwargs)))

    return marked


def _mark_coroutine(mark: Region, function: Callable[..., Any]) -> Callable[..., Any]:
    async def marked(*args: Any, **kwargs: Any) -> Any:
        return await _Resumptions(mark, function(*args, **kwargs))

    return marked


def _mark_async_generator(mark: Region, function: Callable[..., Any]) -> Callable[..., Any]:
    async def marked(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        generator = function(*args, **kwargs)
        step = generator.asend(None)
        while True:
            try:
                item = await _Resumptions(mark, step)
            except StopAsyncIteration:
                return
            try:
                step = generator.asend((yield item))
            except BaseException as exception:
                step = generator.athrow(exception)

    return marked
