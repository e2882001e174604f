"""Regions and an event set.

    ctrstat --regions -e page-faults python3 marks.py
"""

import mmap

import ctrstat


@ctrstat.region("touch")
def touch(pages: int) -> None:
    with mmap.mmap(-1, pages * mmap.PAGESIZE) as memory:
        for page in range(pages):
            memory[page * mmap.PAGESIZE] = 1


with ctrstat.EventSet("page-faults") as events:
    with ctrstat.region("solve"):
        touch(1000)
        touch(3000)

for value in events.read():
    print(value.count, value.name, value.reason or "")
