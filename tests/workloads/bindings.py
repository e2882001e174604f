"""Usage: bindings.py regions|interleaved|set ADDRESS

Uses the Python module, with a known number of writes to the byte at ADDRESS.
"""

import asyncio
import ctypes
import errno
import inspect
import mmap
import pickle
import sys
import threading

import ctrstat

MAP_FIXED_NOREPLACE = 0x100000
address = int(sys.argv[2], 16)
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_FIXED_NOREPLACE
assert libc.mmap(ctypes.c_void_p(address), 4096, mmap.PROT_WRITE, flags, -1, 0) == address
watched = ctypes.c_char.from_address(address)


def update(times):
    for _ in range(times):
        watched.value = b"x"


def raised(kind, function, *arguments):
    try:
        function(*arguments)
    except kind as exception:
        return exception
    raise AssertionError(f"no {kind}")


@ctrstat.region
def recursive(depth):
    """Its documentation."""
    update(1)
    return depth and 1 + recursive(depth - 1)


@ctrstat.region("raises")
def raises():
    update(2)
    raise KeyError


@ctrstat.region("generator")
def generator():
    update(1)
    try:
        update((yield "first"))
        yield "second"
    except KeyError:
        update(4)
        yield "caught"
    finally:
        update(8)


@ctrstat.region("coroutine")
async def coroutine():
    update(1)
    await asyncio.sleep(0)
    update(2)
    return "done"


@ctrstat.region("stream")
async def stream():
    try:
        for item in range(5):
            await asyncio.sleep(0)
            update(1)
            yield item
    finally:
        update(10)


class Methods:
    @ctrstat.region
    @staticmethod
    def static(times):
        update(times)

    @ctrstat.region("class")
    @classmethod
    def of_class(cls, times):
        update(times)


async def bystander():
    for _ in range(10):
        update(100)
        await asyncio.sleep(0)


async def consume():
    items = stream()
    assert [await items.__anext__(), await items.__anext__()] == [0, 1]
    await items.aclose()
    return [item async for item in stream()]


async def tasks():
    return await asyncio.gather(coroutine(), coroutine(), bystander(), consume())


def regions():
    with ctrstat.region("größe 解"):
        update(50)
    ctrstat.region("größe 解").reset()
    with pickle.loads(pickle.dumps(ctrstat.region("größe 解"))):
        update(3)

    assert recursive(4) == 4
    assert (recursive.__name__, recursive.__doc__) == ("recursive", "Its documentation.")
    raised(KeyError, raises)
    Methods().static(6)
    Methods.of_class(7)
    raised(TypeError, ctrstat.region("class"), Methods)

    steps = generator()
    assert next(steps) == "first"
    update(100)
    assert [steps.send(2), steps.throw(KeyError())] == ["second", "caught"]
    steps.close()

    assert asyncio.run(tasks()) == ["done", "done", None, [0, 1, 2, 3, 4]]
    assert inspect.isgeneratorfunction(generator) and inspect.isasyncgenfunction(stream)
    assert inspect.iscoroutinefunction(coroutine)

    marked = ctrstat.region("threads")(update)
    threads = [threading.Thread(target=marked, args=(10,)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    raised(TypeError, ctrstat.region, b"bytes")
    raised(ValueError, ctrstat.region, "a\0b")


def interleaved():
    def suspended():
        with ctrstat.region("first"):
            update(1)
            yield

    steps = suspended()
    next(steps)
    with ctrstat.region("second"):
        update(2)
        steps.close()
        update(4)
    with ctrstat.region("x" * 128):
        update(8)


def event_set():
    name = f"mem:{address:#x}/1:w"
    with ctrstat.EventSet(name, "task-clock", domain=ctrstat.Domain.USER) as events:
        update(3)
        events.reset()
        update(10)
        assert events[name].count == 10
        update(20)
    update(100)
    writes, clock = events.read()
    counted, user = ctrstat.Status.COUNTED, ctrstat.Domain.USER
    assert writes == ctrstat.Value(name, 30, 30.0, "", counted, None, 1.0, user), writes
    assert clock.name == "task-clock" and clock.unit, clock

    error = raised(ctrstat.UnknownEventError, events.add, "page-fault")
    assert error.errno == errno.ENOENT and "did you mean 'page-faults'" in str(error), error
    raised(ctrstat.ConflictError, events.add, ",".join([name] * 20))
    raised(ctrstat.Error, events.stop)
    raised(KeyError, events.__getitem__, "cycles")
    events.close()
    raised(ValueError, events.read)

    with ctrstat.EventSet(name, domain=user, scope=ctrstat.Scope.PROCESS) as events:
        thread = threading.Thread(target=update, args=(7,))
        thread.start()
        thread.join()
        assert events.stop()[0].count == 7
    events.close()

    buffer = bytearray(1)
    events = ctrstat.EventSet()
    events.add_range(buffer)
    with events:
        buffer[0] = 1
        buffer[0] = 2
    assert events.read()[0].count == 2
    raised(BufferError, buffer.extend, bytes(1000))


{"regions": regions, "interleaved": interleaved, "set": event_set}[sys.argv[1]]()
