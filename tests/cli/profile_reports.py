"""Writes made-up reports by function to the working directory, for profile.bats and html.bats."""

from typing import Any

from html_reports import MARKUP, MS, row, run, save

Row = dict[str, Any]
# A function's name, its object, and its value for each event; None leaves that row out.
Function = tuple[str, str | None, list[int | None]]

STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
ITERATOR = "__gnu_cxx::__normal_iterator<int*, std::vector<int, std::allocator<int> > >"
SORT = (f"void std::__introsort_loop<{ITERATOR}, long, __gnu_cxx::__ops::_Iter_less_iter>"
        f"({ITERATOR}, {ITERATOR}, long, __gnu_cxx::__ops::_Iter_less_iter)")
PERIODS = {"cycles": 100_000, "instructions": 100_000, "branches": 10_000, "branch-misses": 100}
# An event's ratio: its name, unit, factor and the event that it is divided by.
RATIOS = {"instructions": ("ipc", "insn/cycle", 1, "cycles"),
          "branch-misses": ("branch_miss_rate", "% of branches", 100, "branches")}


def function_row(event: str, value: int, status: str, serial: int, name: str,
                 place: str | None) -> Row:
    """The interval of a sampled row is two standard deviations of its samples each way."""
    scope = {"function": name, **({"object": place} if place else {})}
    made = {**row(event, value, status, **scope), "serial": serial}
    if status == "scaled":
        margin = round(2 * (value * PERIODS[event]) ** 0.5)
        made["ci95"] = [max(value - margin, 0), value + margin]
    if name == "(no symbol)":
        made["note"] = f"{place} is stripped"
    return made


def ratios_of(counts: list[Row]) -> list[Row]:
    values = {(each["event"], str(each["scope"])): each["value"] for each in counts}
    ratios = []
    for index, each in enumerate(counts):
        name, unit, factor, divisor = RATIOS.get(each["event"], ("", "", 0, ""))
        if below := values.get((divisor, str(each["scope"]))):
            status = {key: each[key] for key in ("status", "reason") if key in each}
            ratios.append({"name": name, "scope": each["scope"], "unit": unit, "row": index,
                           "value": factor * each["value"] / below, **status})
    return ratios


def save_profile(name: str, events: list[str], functions: list[Function], **more: Any) -> None:
    counts, totals = [], []
    for index, event in enumerate(events):
        status = "scaled" if event in PERIODS else "counted"
        rows = [function_row(event, value, status, serial, function, place)
                for serial, (function, place, values) in enumerate(functions, 1)
                if (value := values[index]) is not None]
        counts += rows
        totals.append(row(event, sum(each["value"] for each in rows)))
    save(name, counts, metrics=ratios_of(counts), runs=[run([])],
         total={"counts": totals, "metrics": ratios_of(totals)}, **more)


def save_hardware() -> None:
    """A billion cycles. The function that takes nearly all page faults is among the smallest."""
    def function(name: str, place: str | None, millions: float, ipc: float = 1,
                 faults: int = 0) -> Function:
        cycles = round(millions * 1_000_000)
        return name, place, [cycles, round(cycles * ipc), cycles // 5, cycles // 250, faults]

    save_profile("hardware", [*PERIODS, "page-faults"], [
        function(SORT, "app", 400, 2.5),
        function(f"solver::Grid<double, 3ul>::relax({STRING} const&, int) const", "app", 200, 0.5),
        function("(no symbol)", "libz.so.1", 100),
        function("init", "app", 50, faults=100),
        function("init", "libc.so.6", 40),
        function(f"codec::Parser::parse({STRING} const&)", "app", 30),
        function(f"codec::Parser::parse({ITERATOR})", "app", 20),
        function(MARKUP, "app", 10),
        *[function(f"small_{number}", "libc.so.6", 1) for number in range(99)],
        function("touch_pages", "app", 0.9, faults=900),
        function("rare", "app", 0.1),
        function("(not attributed)", None, 50)])


def save_rank(rank: int, functions: list[Function]) -> None:
    save_profile(f"job.{rank}", ["cycles", "page-faults"], functions,
                 launch={"rank": rank, "size": 2})


def main() -> None:
    save_hardware()
    save_rank(0, [("pack", "app", [90 * MS, 10]), ("solve", "app", [40 * MS, 20]),
                  ("(not attributed)", None, [10 * MS, 0])])
    save_rank(1, [("solve", "app", [90 * MS, 30]), ("wait", "libmpi.so", [10 * MS, None])])
    save("plain.1", [row("cycles", 100), row("page-faults", 5)], launch={"rank": 1, "size": 2})


if __name__ == "__main__":
    main()
