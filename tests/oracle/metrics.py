"""Compares ctrstat's metrics with perf's, given the same counts. `metrics --help` has the usage."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seeded_machines import CPU_LIST, CPU_NAMED, SOCKETS, Cpu
from seeded_runs import Machine, RunFailed, Setting, Value, output_of

IMPORTED_BY_DEFAULT = ["skx", "spr", "zen4", "arm_n2", "power10"]
BATCH = 128  # metrics in one command

# perf has no top-down metrics for these, so their nodes are only checked for a value.
WITHOUT_TWINS = ("cwf", "ptl", "nvl")

# perf gives POWER's stalls in cycles per instruction. A node's twin is one of those over run_cpi.
POWER_TWINS = {
    "power9": {
        "completing": "completion_cpi",
        "dispatch_stall": "nothing_dispatched_cpi",
        "execution_stall": "stall_cpi",
        "thread_blocked": "thread_block_stall_cpi",
        "other_stall": "other_cpi",
    },
    "power10": {
        "dispatch_stall": "dispatch_stall_cpi",
        "issue_stall": "issue_stall_cpi",
        "execution_stall": "execution_stall_cpi",
        "completion_stall": "completion_stall_cpi",
    },
}


@dataclass
class Tally:
    cpu: Cpu
    names: set[str] = field(default_factory=set)
    values: int = 0
    differences: dict[str, str] = field(default_factory=dict)  # the first for each name
    refused_by_perf: set[str] = field(default_factory=set)

    def differ(self, machine: Machine, name: str, text: str) -> None:
        self.differences.setdefault(name, f"{self.cpu.name} ({machine.setting}): {name}: {text}")

    def compare(
        self, machine: Machine, name: str, ours: Value, theirs: Value, margin: float = 1e-6
    ) -> None:
        """perf prints six decimals."""
        self.names.add(name)
        self.values += 1
        if ours.number is None or theirs.number is None:
            is_equal = ours.number is theirs.number
        else:
            is_equal = math.isclose(ours.number, theirs.number, rel_tol=1e-9, abs_tol=margin)
        if not is_equal:
            self.differ(
                machine, name, f"ctrstat has {ours.number}, perf {theirs.number} {ours.reason}"
            )
        elif theirs.exceeds_threshold not in (None, ours.exceeds_threshold):
            verdicts = f"ctrstat {ours.exceeds_threshold}, perf {theirs.exceeds_threshold}"
            self.differ(machine, name, f"over its threshold: {verdicts}")

    def __str__(self) -> str:
        summary = f"{self.cpu.name}: {len(self.names)} metrics, {self.values} values compared"
        summary += f", {len(self.differences)} differ"
        if refused := self.refused_by_perf - self.names:
            summary += f"; perf gives no value for {', '.join(sorted(refused))}"
        return "\n".join([*self.differences.values(), summary])


def value_of(row: dict[str, Any]) -> Value:
    return Value(row["value"], row.get("exceeds_threshold"), row.get("reason", ""))


def settings(seeds: int) -> Iterator[Setting]:
    """Every setting has a seed of its own."""
    kinds = [(threads, is_system_wide) for threads in (2, 1) for is_system_wide in (False, True)]
    for seed, (threads, is_system_wide) in enumerate(kinds * seeds):
        yield Setting(threads, is_system_wide, seed)


def compare_power_tree(machine: Machine, nodes: dict[str, Value], tally: Tally) -> None:
    twins = POWER_TWINS[machine.cpu.name]
    theirs = machine.perf_stat([*twins.values(), "run_cpi"], "cpu")
    for name, twin in twins.items():
        share = 100 * theirs[twin].number / theirs["run_cpi"].number
        tally.compare(machine, name, nodes[name], Value(share), margin=5e-4)
    tally.compare(
        machine, "the sum", Value(sum(node.number for node in nodes.values())), Value(100)
    )


def groups_of_levels(cpu: Cpu) -> list[str]:
    if cpu.is_intel:
        return ["TopdownL1", "TopdownL2"]
    return ["TopdownL1"] if cpu.architecture == "arm64" else ["PipelineL1", "PipelineL2"]


def compare_tree(machine: Machine, core_pmu: str, tally: Tally) -> None:
    cpu = machine.cpu
    depth = len(groups_of_levels(cpu)) if cpu.architecture != "ppc64el" else 1
    rows = machine.ctrstat_rows(["--topdown", "--td-level", str(depth)], core_pmu)
    nodes = {row["name"]: value_of(row) for row in rows if row.get("topdown")}
    if cpu.architecture == "ppc64el":
        compare_power_tree(machine, nodes, tally)
        return

    if cpu.name in WITHOUT_TWINS:
        for name in (name for name, node in nodes.items() if node.number is None):
            tally.differ(machine, name, f"it has no value: {nodes[name].reason}")
        tally.names |= {f"{name} on {core_pmu}" for name in nodes}
        return

    prefix = "tma_" if cpu.is_intel else ""
    suffix = f" on {core_pmu}" if len(cpu.core_pmus) > 1 else ""
    theirs = machine.perf_stat([prefix + name for name in nodes], core_pmu)
    if (
        cpu.is_intel
        and cpu.slots < 6
        and "heavy_operations" in nodes
        and nodes["retiring"].number <= 70
    ):
        # perf also marks retiring for its heavy operations. Before Golden Cove they would cost
        # level 1 more counters than there are, so the built-in threshold leaves them out.
        theirs["tma_retiring"] = Value(theirs["tma_retiring"].number, False)
    for name, ours in nodes.items():
        tally.compare(machine, name + suffix, ours, theirs[prefix + name])
    recorded = machine.tree_of_perf_counts(core_pmu)
    for name in nodes:
        ours, expected = recorded.get(name), theirs[prefix + name].number
        if ours != expected and (
            None in (ours, expected) or not math.isclose(ours, expected, abs_tol=1e-6)
        ):
            tally.differ(
                machine, name + suffix, f"from perf's counts ctrreport has {ours}, perf {expected}"
            )


def compare_groups(machine: Machine, core_pmu: str, tally: Tally) -> None:
    """With nothing imported, perf's names for the levels stand for the same metrics as in perf."""
    for group in groups_of_levels(machine.cpu):
        rows = machine.ctrstat_rows(["-M", group], core_pmu)
        ours = {row["name"] for row in rows}
        theirs = {
            name for name in machine.perf_stat([group], core_pmu) if not name.startswith("tma_info")
        }
        if ours != theirs:
            members = ", ".join(sorted(ours ^ theirs))
            tally.differ(machine, f"{group} on {core_pmu}", f"only one of the two has {members}")


def compare_trees(
    cpu: Cpu, new_machine: Callable[..., Machine], options: argparse.Namespace
) -> Tally:
    tally = Tally(cpu)
    for setting in settings(options.seeds):
        machine = new_machine(cpu, setting)
        for core_pmu in cpu.core_pmus:
            compare_tree(machine, core_pmu, tally)
            if (
                setting.seed == 0
                and cpu.architecture != "ppc64el"
                and cpu.name not in ("arm_n1", *WITHOUT_TWINS)
            ):
                compare_groups(machine, core_pmu, tally)
    return tally


def listed_metrics(listing: str, core_pmu: str) -> list[dict[str, str]]:
    """perf lists a metric once for each of its groups."""
    entries = json.loads(listing)
    return [
        e
        for e in entries
        if "MetricName" in e and e.get("Unit", core_pmu) in (core_pmu, "default_core", "cpu")
    ]


def in_batches(names: list[str], run: Callable[[list[str]], dict[str, Value]]) -> dict[str, Value]:
    """One metric that is refused fails its whole command, so a command that fails is halved."""
    try:
        if len(names) <= BATCH:
            return run(names) if names else {}
    except RunFailed as failure:
        if len(names) == 1:
            return {names[0].lower(): Value(None, reason=str(failure))}
    return in_batches(names[: len(names) // 2], run) | in_batches(names[len(names) // 2 :], run)


def names_that_use(pattern: str, formulas: dict[str, str]) -> set[str]:
    """Finds the metrics with the pattern in their formula, or in that of one that they name."""
    found = {
        name for name, formula in formulas.items() if re.search(pattern, formula, re.IGNORECASE)
    }
    rest = {name: formula for name, formula in formulas.items() if name not in found}
    return found | names_that_use(rf"\b({'|'.join(found)})\b", rest) if found else found


def import_catalog(machine: Machine, source: str | None) -> Path:
    command = [str(machine.build / "ctrlist"), "--import", source or "-", "--pmu", machine.cpu.name]
    output_of(
        command,
        {"XDG_DATA_HOME": str(machine.root / "imported")},
        "" if source else machine.perf_list(),
    )
    return machine.root / "imported"


def names_in_catalog(catalogs: Path) -> set[str]:
    (path,) = catalogs.rglob("*.json")
    return {metric["name"] for metric in json.loads(path.read_text())["metrics"]}


def compare_imported_on(
    machine: Machine,
    core_pmu: str,
    wanted: set[str],
    formulas: dict[str, str],
    catalogs: Path,
    tally: Tally,
) -> None:
    def run_ctrstat(names: list[str]) -> dict[str, Value]:
        rows = machine.ctrstat_rows(
            ["-M", ",".join(f"imported::{name}" for name in names)], core_pmu, catalogs
        )
        return {row["name"].lower().removeprefix("imported::"): value_of(row) for row in rows}

    # perf knows the frequency of the time stamp counter only if its host is Intel's.
    on_intel = (
        wanted & names_that_use("#system_tsc_freq", formulas) if machine.cpu.is_intel else set()
    )
    theirs = in_batches(sorted(wanted - on_intel), lambda names: machine.perf_stat(names, core_pmu))
    theirs |= in_batches(
        sorted(on_intel), lambda names: machine.perf_stat(names, core_pmu, needs_intel_host=True)
    )
    if "tma_info_system_power" in wanted:
        # perf's formula has the wrong unit of energy, and an import corrects it.
        # Its other metrics are right.
        parts = [
            f"lpm_cpu_power_{part}"
            for part in ("pkg", "ram")
            if part in formulas["tma_info_system_power"]
        ]
        watts = machine.perf_stat(parts, None)
        theirs["tma_info_system_power"] = Value(sum(watts[part].number for part in parts))
    ours = in_batches(sorted(wanted), run_ctrstat)
    for name in sorted(wanted):
        # A metric with a "?" has a numbered copy for each chip.
        copies = [f"{name}_{chip}" for chip in range(SOCKETS)] if "?" in formulas[name] else [name]
        for copy in map(str.lower, copies):
            if copy not in theirs or theirs[copy].reason:
                tally.refused_by_perf.add(copy)
            else:
                tally.compare(
                    machine, copy, ours.get(copy, Value(None, reason="it has no row")), theirs[copy]
                )


def compare_imported(
    cpu: Cpu, new_machine: Callable[..., Machine], options: argparse.Namespace
) -> Tally:
    tally = Tally(cpu)
    first = new_machine(cpu, Setting(2, True, 0))
    listing = first.perf_list()
    hypervisor_events = sorted(set(re.findall(r"hv_24x7@(\w+)", listing)))
    catalogs = import_catalog(first, options.source)
    for setting in settings(options.seeds):
        machine = new_machine(cpu, setting, hypervisor_events)
        for core_pmu in cpu.core_pmus:
            formulas = {
                entry["MetricName"]: entry["MetricExpr"]
                for entry in listed_metrics(listing, core_pmu)
            }
            names = set(sorted(formulas)[setting.seed % options.every :: options.every])
            if options.source:
                # perf's build generates some metrics that are in none of Linux's files.
                names &= names_in_catalog(catalogs)
            if not setting.is_system_wide:
                # perf 7.3 never starts duration_time for a command, and so reads 0 unless given -a.
                # The hypervisor's events need -a too.
                names -= names_that_use("duration_time|hv_24x7", formulas)
            compare_imported_on(machine, core_pmu, names, formulas, catalogs, tally)
    return tally


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/oracle/metrics", usage="see tests/oracle/metrics --help"
    )
    parser.add_argument("build", type=Path)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, default in (
        ("trees", [cpu.name for cpu in CPU_LIST]),
        ("imported", IMPORTED_BY_DEFAULT),
    ):
        command = commands.add_parser(name)
        command.add_argument("--seeds", type=int, default=2)
        command.add_argument("--every", type=int, default=1)
        command.add_argument("--source")
        command.add_argument("cpus", nargs="*", default=default)
    run = commands.add_parser("run")
    run.add_argument("--no-smt", action="store_true")
    run.add_argument("--seed", type=int, default=0)
    run.add_argument("--source")
    run.add_argument("cpus", nargs=1)
    run.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if unknown := [name for name in options.cpus if name not in CPU_NAMED]:
        parser.error(f"there is no CPU called {unknown[0]}; choose from {', '.join(CPU_NAMED)}")
    return options


def run_once(machine: Machine, options: argparse.Namespace) -> int:
    catalogs = import_catalog(machine, options.source) if options.source else None
    command = [str(machine.build / "seeded-ctrstat"), *options.arguments]
    return subprocess.run(
        command, env=os.environ | machine.ctrstat_environment(catalogs)
    ).returncode


def main(scratch: Path) -> int:
    options = parse_arguments()

    def new_machine(
        cpu: Cpu, setting: Setting, hypervisor_events: list[str] | None = None
    ) -> Machine:
        return Machine(cpu, setting, options.build.resolve(), scratch, hypervisor_events or [])

    cpus = [CPU_NAMED[name] for name in options.cpus]
    if options.command == "run":
        return run_once(
            new_machine(cpus[0], Setting(1 if options.no_smt else 2, False, options.seed)), options
        )

    compare = compare_trees if options.command == "trees" else compare_imported
    has_failed = False
    for cpu in cpus:
        try:
            tally = compare(cpu, new_machine, options)
            print(tally, flush=True)
            has_failed |= bool(tally.differences) or not tally.names
        except RunFailed as failure:
            print(f"{cpu.name}: {failure}", flush=True)
            has_failed = True
    return int(has_failed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
