"""Writes made-up reports with known figures to the working folder, for html.bats."""

import json
from pathlib import Path

MS = 1_000_000
MARKUP = "</title><script>document.title='ran'</script><img src=x>\"'&amp;"


def row(event: str, value: float | None, status: str = "counted", unit: str = "", **scope) -> dict:
    status = "not-counted" if value is None and status == "counted" else status
    reason = {} if status == "counted" else {"reason": f"the cause of {status}"}
    return {"event": event, "scope": scope, "domain": ["user", "kernel"], "status": status,
            "value": value, "raw": value, "unit": unit, "enabled_ns": 4, "running_ns": 2, **reason}


def run(counts: list[dict], elapsed_ns: int = 1000 * MS, **more) -> dict:
    return {"elapsed_ns": elapsed_ns, "user_ns": 0, "system_ns": 0, "exit": {"code": 0},
            "counts": counts, **more}


def save(name: str, counts: list[dict], **more) -> None:
    document = {"format": "ctrstat", "version": 1, "command": ["./app"], "labels": {},
                "started": "2026-01-31T12:00:00Z", "counts": counts, "metrics": [], "warnings": [],
                "machine": {"host": "node", "kernel": "6.1.0", "cpu": "Example CPU"},
                "runs": [run(counts)], **more}
    Path(f"{name}.json").write_text(json.dumps(document))


def save_intervals(name: str, ticks: list[list[dict]]) -> None:
    totals = [{**first, "value": sum(tick[i]["value"] or 0 for tick in ticks)}
              if first["value"] is not None else first for i, first in enumerate(ticks[0])]
    save(name, totals, interval_ns=MS, runs=[run(totals, len(ticks) * MS)],
         intervals=[{"time_ns": (i + 1) * MS, "elapsed_ns": MS, "counts": counts, "metrics": []}
                    for i, counts in enumerate(ticks)])


def save_repeats(name: str, base: int) -> None:
    """Five runs with a mean of base."""
    stats = {"n": 5, "min": base - 2, "max": base + 2, "median": base, "stddev": 2.5 ** 0.5,
             "ci95": [base - 1.963, base + 1.963]}
    runs = [run([row("faults", base + step), row("cycles", None, "denied")], repeat=i)
            for i, step in enumerate([0, -2, 1, 2, -1])]
    save(name, [{**row("faults", base), "stats": stats}, row("cycles", None, "denied")],
         repeats=5, runs=runs)


def main() -> None:
    # One spike and one dip in a level count, and no value for the third tenth.
    save_intervals("long", [
        [row("faults", None if 1000 <= i < 1500 else {3333: 400, 4444: 0}.get(i, 100)),
         row("cycles", None, "unsupported")] for i in range(5000)])
    save_intervals("cpus", [
        [row("cs", None if cpu == 95 else 900 if (cpu, i) == (40, 7) else 100 + cpu, cpu=cpu)
         for cpu in range(96)] for i in range(20)])
    save_repeats("base", 1000)
    save_repeats("new", 1020)
    save("boxes", [row("reads", None if (socket, box) == (1, 2) else 1000 * box + 4000 * socket,
                       "scaled" if (socket, box) == (0, 1) else "counted",
                       socket=socket, box=f"uncore_cbox_{box}")
                   for socket in range(2) for box in range(4)], sweep="cbox")
    save("tasks", [{**row("faults", value, comm=comm, pid=pid),
                    "serial": pid - 10, "parent": parent}
                   for value, comm, pid, parent in [(100, "make", 11, 0), (600, MARKUP, 12, 1),
                                                    (300, "ld", 13, 1)]],
         total={"counts": [row("faults", 1000)], "metrics": []})
    save("regions", [row("faults", 1000)] + [
        {**row("faults", 4 * mean, region=name), "calls": 4,
         "per_call": {"n": 4, "min": mean / 2, "mean": mean, "max": mean * 1.5, "stddev": mean / 4}}
        for name, mean in [("load", 50), ("solve", 200)]])
    nested = [{**row("faults", total, region=name), "calls": 1, "threads": 1, "elapsed_ns": time,
               "paths": [{"inside": inside, "order": order, "calls": 1, "elapsed_ns": time,
                          "total": total, "self": own}]}
              for name, inside, order, time, total, own in [
                  (MARKUP, ["main"], 2, 250 * MS, 300, 300), ("main", [], 1, 800 * MS, 900, 600)]]
    save("region-tree", [row("faults", 1000)] + nested, runs=[run([], 1000 * MS)])
    save("markup", [row(MARKUP, 5, unit=MARKUP, cgroup=MARKUP + suffix) for suffix in "ab"],
         command=[MARKUP], labels={MARKUP: MARKUP}, warnings=[MARKUP],
         machine={"host": MARKUP, "kernel": MARKUP, "cpu": MARKUP})
    for rank in range(300):
        counts = [row("faults", 3990 if rank == 123 else 990)]
        save(f"rank.{rank}", counts, launch={"rank": rank, "size": 300},
             runs=[run(counts, (1500 if rank == 123 else 1000) * MS)])


if __name__ == "__main__":
    main()
