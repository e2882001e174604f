"""Writes made-up reports of top-down trees in this directory, for tree.bats and html.bats."""

from typing import Any

from html_reports import MARKUP, MS, row, run, save

Row = dict[str, Any]

# Each node's name, parent and threshold. Level 2 comes first, as a tree may not rely on the order.
NODES = [("light_operations", "retiring", 60), ("heavy_operations", "retiring", 10),
         ("memory_bound", "backend_bound", 20), ("core_bound", "backend_bound", 10),
         ("retiring", None, 70), ("frontend_bound", None, 15), ("backend_bound", None, 20),
         ("bad_speculation", None, 15)]
MEMORY = [20, 4, 44, 12, 24, 16, 56, 4]
FETCH = [36, 4, 8, 4, 40, 44, 12, 4]
EVEN = [55, 5, 10, 8, 60, 12, 18, 10]


def node(name: str, parent: str | None, limit: int, value: float | None, status: str,
         **scope: Any) -> Row:
    metric = {**row(name, value, status, "% of slots", **scope), "name": name, "formula": "a / b",
              "level": 2 if parent else 1, "topdown": True, "threshold": limit}
    del metric["event"]
    if value is not None:
        metric["exceeds_threshold"] = value > limit
    if parent:
        return {**metric, "parent": parent, "has_importable_children": True}
    return {**metric, "has_children": True}


def tree(values: list[Any], level: int = 1, cycles: int | None = 2_000_000, status: str = "counted",
         more: Row | None = None, **scope: Any) -> dict[str, list[Row]]:
    """The counts and the metrics of one scope. Each row also gets the keys of more."""
    counts = [{**row(name, cycles, status, **scope), "operand": True, **(more or {})}
              for name in ("td_cycles", "slots")]
    metrics = [{**node(*place, value, status, **scope), **(more or {})}
               for place, value in zip(NODES, values) if level > 1 or not place[1]]
    return {"counts": counts, "metrics": metrics}


def join(trees: list[dict[str, list[Row]]]) -> dict[str, list[Row]]:
    """Puts the rows of one event in all scopes together, as a report has them."""
    return {key: [each for rows in zip(*(one[key] for one in trees)) for each in rows]
            for key in ("counts", "metrics")}


def save_repeats(name: str, values: list[int], cycles: int) -> None:
    """Five runs, in which every share has a confidence interval of 0.5 points each way."""
    rows = tree(values, 2, cycles)
    for each in rows["counts"] + rows["metrics"]:
        mean = each["value"]
        each["stats"] = {"n": 5, "min": mean - 0.5, "max": mean + 0.5, "median": mean,
                         "stddev": 0.4, "ci95": [mean - 0.5, mean + 0.5]}
    save(name, **rows, repeats=5, command=[f"./{name}", "a b"],
         runs=[run(**tree(values, 2, cycles), repeat=i) for i in range(5)])


def save_intervals(name: str, level: int) -> None:
    save(name, **tree(MEMORY, level), interval_ns=100 * MS,
         intervals=[{"time_ns": (i + 1) * 100 * MS, "elapsed_ns": 100 * MS, **tree(values, level)}
                    for i, values in enumerate([FETCH, MEMORY, EVEN])])


def main() -> None:
    save("one", **tree(MEMORY), topdown_options=["-e", "a b"])
    save("two", **tree(MEMORY, 2))
    save("even", **tree(EVEN))
    heavy = tree([30, 12, 20, 10, 42, 14, 30, 14])
    heavy["metrics"][0]["exceeds_threshold"] = True
    save("heavy", **heavy)
    save("scaled", **tree(MEMORY, 2, status="scaled"))
    save("none", **tree([None] * 8, cycles=None, status="unsupported"))
    save("gap", **tree(MEMORY[:5] + [None] + MEMORY[6:]))
    save("wild", **tree(MEMORY[:6] + [-40, 100], status="scaled"))
    save("hybrid", **join([tree(MEMORY, cycles=1000, box="cpu_atom"),
                           tree(FETCH, cycles=9000, box="cpu_core")]))
    save("by-cpu", **join([tree(MEMORY if cpu == 4 else FETCH, 2, (cpu % 5 + 1) * 1000, cpu=cpu)
                           for cpu in range(6)]),
         command=[], cpus="0-5", topdown_options=["-a", "-A"])
    save("by-task", total=tree(MEMORY, cycles=465_000), **join([
        tree(MEMORY, cycles=1000 * serial, more={"serial": serial}, comm="cc1", pid=100 + serial)
        for serial in range(1, 31)]))
    save("by-function", total=tree(MEMORY, cycles=465_000), **join([
        tree(MEMORY if serial > 1 else FETCH, cycles=1000 * (31 - serial), more={"serial": serial},
             object="app",
             function=f"mesh::Grid<std::vector<double>, {serial}>::step{serial}(long, long)")
        for serial in range(1, 31)]))
    save("by-region", topdown_options=["--regions"], **join(
        [tree(MEMORY)] + [tree(values, cycles=500_000, more={"calls": 3}, region=name)
                          for name, values in [(MARKUP, FETCH), ("solve", MEMORY)]]))
    busy = join([tree(MEMORY, cycles=9000, cpu=0), tree(FETCH, cycles=1000, cpu=1),
                 tree([None] * 8, cycles=0, cpu=2)])
    save("cpu-ticks", **busy, interval_ns=MS,
         intervals=[{"time_ns": (i + 1) * MS, "elapsed_ns": MS, **busy} for i in range(2)])
    save_repeats("old", MEMORY, 2_000_000)
    save_repeats("tuned", FETCH, 1_200_000)
    save_intervals("ticks", 1)
    save_intervals("deep-ticks", 2)


if __name__ == "__main__":
    main()
