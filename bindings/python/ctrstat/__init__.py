"""Performance counters inside a Python program. See ctrstat-python(3).

Mark regions, for `ctrstat --regions` to count:

    with ctrstat.region("solve"):
        solve()

Or read the counters in the program itself:

    with ctrstat.EventSet("instructions,page-faults") as events:
        solve()
    print(events["page-faults"].count)
"""

from ._errors import AccessError, ConflictError, Error, UnknownEventError, UnsupportedEventError
from ._event_set import Domain, EventSet, Multiplex, Scope, Status, Value
from ._region import Region, region

__all__ = [
    "AccessError",
    "ConflictError",
    "Domain",
    "Error",
    "EventSet",
    "Multiplex",
    "Region",
    "Scope",
    "Status",
    "UnknownEventError",
    "UnsupportedEventError",
    "Value",
    "region",
]
