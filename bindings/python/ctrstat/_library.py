"""The declarations of ctrstat.h, for ctypes."""

from __future__ import annotations

import ctypes
import os
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import Any, Callable


class Options(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("scope", c_int),
        ("id", c_int),
        ("box", c_char_p),
        ("domain", c_uint),
        ("flags", c_uint),
        ("multiplex", c_int),
        ("slice_ms", c_uint),
    ]


class Value(ctypes.Structure):
    _fields_ = [
        ("count", ctypes.c_int64),
        ("value", ctypes.c_double),
        ("name", c_char_p),
        ("unit", c_char_p),
        ("reason", c_char_p),
        ("share", ctypes.c_float),
        ("status", ctypes.c_uint16),
        ("domain", ctypes.c_uint16),
    ]


INHERIT = 1

# The install puts a relative link to its own library here, so the whole prefix can be moved.
# PyDLL keeps the GIL during a call: a mark that gave it up would count the wait to get it back.
try:
    _library = ctypes.PyDLL(os.path.join(os.path.dirname(__file__), "libctrstat.so.0"))
except OSError as failure:
    raise ImportError(f"libctrstat cannot be loaded: {failure}", name="ctrstat") from None


def _declare(name: str, result: Any, *parameters: Any) -> Any:
    function = _library[name]
    function.restype = result
    function.argtypes = parameters
    return function


def _returning_int(name: str, *parameters: Any) -> Callable[..., int]:
    function: Callable[..., int] = _declare(name, c_int, *parameters)
    return function


regions_idle = c_int.in_dll(_library, "ctr_regions_idle")
region_handle = _returning_int("ctr_region_handle", POINTER(c_void_p), c_char_p, c_size_t)
region_begin = _returning_int("ctr_region_begin", c_void_p)
region_end_unnested = _returning_int("ctr_region_end_unnested", c_void_p)
region_reset = _returning_int("ctr_region_reset", c_void_p)

create = _returning_int("ctr_create", POINTER(c_void_p), POINTER(Options))
add = _returning_int("ctr_add", c_void_p, c_char_p)
add_range = _returning_int("ctr_add_range", c_void_p, c_void_p, c_size_t, c_char_p)
start = _returning_int("ctr_start", c_void_p)
read = _returning_int("ctr_read", c_void_p, POINTER(Value), c_size_t)
stop = _returning_int("ctr_stop", c_void_p, POINTER(Value), c_size_t)
reset = _returning_int("ctr_reset", c_void_p)
destroy: Callable[[c_void_p], None] = _declare("ctr_destroy", None, c_void_p)
error: Callable[[], bytes] = _declare("ctr_error", c_char_p)


def encode(text: str) -> bytes:
    """Returns text as UTF-8 in any locale, with a file name's undecodable bytes restored."""
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{text!r} has a null character")
    return text.encode("utf-8", "surrogateescape")


def decode(text: bytes) -> str:
    return text.decode("utf-8", "surrogateescape")
