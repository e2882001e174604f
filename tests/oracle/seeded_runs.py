"""Runs perf stat and ctrstat on one made-up machine, where seeded.c gives both the same counts."""

import json
import os
import re
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from seeded_machines import Cpu, write_machine

HERE = Path(__file__).resolve().parent
COMPILERS = {
    "amd64": "x86_64-linux-gnu-gcc",
    "arm64": "aarch64-linux-gnu-gcc",
    "ppc64el": "powerpc64le-linux-gnu-gcc",
}
CYCLES = 2**31


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Value:
    number: float | None
    exceeds_threshold: bool | None = None
    reason: str = ""  # why there is no number


@dataclass(frozen=True)
class Setting:
    threads: int  # in each core
    is_system_wide: bool
    seed: int

    def __str__(self) -> str:
        scope = "all CPUs" if self.is_system_wide else "one task"
        return f"SMT {'on' if self.threads > 1 else 'off'}, {scope}, seed {self.seed}"


def output_of(
    command: list[str], environment: dict[str, str] | None = None, stdin: str = ""
) -> str:
    done = subprocess.run(
        command, env=os.environ | (environment or {}), input=stdin, capture_output=True, text=True
    )
    if done.returncode != 0:
        raise RunFailed(
            f"{Path(command[0]).name} exited {done.returncode}: {done.stderr.strip()[:600]}"
        )
    return done.stdout


@cache
def perf_for(architecture: str) -> str:
    return output_of([str(HERE / "fetch-perf"), architecture]).strip()


@cache
def preload_from(compiler: str, directory: Path) -> str:
    library = str(directory / f"seeded-{compiler}.so")
    output_of(
        [compiler, "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, str(HERE / "seeded.c")]
    )
    return library


def fixed_counts(cpu: Cpu, core_types: dict[str, int]) -> str:
    """Gives the events that formulas divide by a likely size, and each of their codes one count."""
    if cpu.is_intel:
        cycles, instructions = [0x3C, 0x200], [0xC0, 0x100]
    elif cpu.architecture == "ppc64el":
        cycles, instructions = [0x1E, 0x100F0, 0x200F4, 0x600F4], [0x2, 0x100FE, 0x400FA, 0x500FA]
    else:
        cycles, instructions = ([0x11], [0x8]) if cpu.architecture == "arm64" else ([0x76], [0xC0])
    counts = {(0, 0): CYCLES, (0, 1): 2 * CYCLES}
    for pmu_type in core_types.values():
        counts |= {(pmu_type, code): CYCLES for code in cycles} | {(0, pmu_type << 32): CYCLES}
        counts |= {(pmu_type, code): 2 * CYCLES for code in instructions} | {
            (0, pmu_type << 32 | 1): 2 * CYCLES
        }
        if cpu.is_intel:
            counts[pmu_type, 0x20003C] = CYCLES * 3 // 2  # the cycles of either thread
            counts[pmu_type, 0x400] = CYCLES * max(cpu.slots, 1)
    return "".join(
        f" {pmu_type:x}:{config:x}={count:x}" for (pmu_type, config), count in counts.items()
    )


def power_aliases(cpu: Cpu) -> dict[int, int]:
    """ctrstat moves an event to a free counter by another of its codes, libpfm4's NAME_ALT."""
    catalog = json.loads((HERE.parent.parent / f"data/catalogs/{cpu.name}.json").read_text())
    codes: dict[str, list[int]] = {}
    for event in catalog["tables"][0]["events"]:
        codes.setdefault(re.sub(r"_ALT\d?$", "", event["name"]), []).append(int(event["code"], 16))
    return {other: same[0] for same in codes.values() for other in same[1:]}


def aliases(cpu: Cpu) -> str:
    """Gives one count to our code and perf's where they differ on purpose (docs/catalogs.md)."""
    codes = power_aliases(cpu) if cpu.architecture == "ppc64el" else {}
    if cpu.name in ("skx", "clx"):
        codes[0x60C7] = 0x18C7  # fp_arith_inst_retired.8_flops
        codes |= {
            opcodes << 32: opcodes
            for opcodes in (0x40431, 0x40432, 0x40433, 0x12CC0233, 0x12D40433)
        }
    if cpu.name in ("spr", "emr"):
        # tma_false_sharing gives a named event another offcore_rsp, which perf ORs into its own.
        codes[0x103B800002] = 0x3F3FC00002
    return "".join(f" {code:x}={other:x}" for code, other in codes.items())


@dataclass
class Machine:
    cpu: Cpu
    setting: Setting
    build: Path
    scratch: Path
    hypervisor_events: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.root = self.scratch / f"{self.cpu.name}-{len(list(self.scratch.iterdir()))}"
        core_types = write_machine(
            self.root, self.cpu, self.setting.threads, self.hypervisor_events
        )
        self.seeds = {
            "SEEDED_SEED": f"{self.setting.seed:x}",
            "SEEDED_ALIASES": aliases(self.cpu),
            "SEEDED_COUNTS": fixed_counts(self.cpu, core_types),
            "SEEDED_SYSROOT": str(self.root),
        }
        self.scope = ["-a"] if self.setting.is_system_wide else []

    def perf_environment(self) -> dict[str, str]:
        return self.seeds | {
            "PERF_CONFIG": "/dev/null",
            "PERF_CPUID": self.cpu.cpuid,
            "PERF_PRELOAD": preload_from(COMPILERS[self.cpu.architecture], self.scratch),
            "PROCFS_PATH": str(self.root / "proc"),
            "SYSFS_PATH": str(self.root / "sys"),
        }

    def ctrstat_environment(self, catalogs: Path | None) -> dict[str, str]:
        """Without the directory of imported catalogs, ctrstat has only what it ships with."""
        return self.seeds | {
            "LD_PRELOAD": preload_from("cc", self.scratch),
            "XDG_DATA_HOME": str(catalogs or self.root),
        }

    def perf_list(self) -> str:
        """perf list mounts tracefs if it can, and so gets a mount namespace of its own."""
        command = [
            "unshare",
            "-rm",
            perf_for(self.cpu.architecture),
            "list",
            "--json",
            "--details",
            "--deprecated",
        ]
        return output_of(command, self.perf_environment())

    def perf_stat(
        self, metrics: list[str], core_pmu: str | None, needs_intel_host: bool = False
    ) -> dict[str, Value]:
        """Returns each metric's value, by its name in lower case."""
        report = self.root / "perf.json"
        core_type = (
            ["--cputype", core_pmu.removeprefix("cpu_")]
            if core_pmu and len(self.cpu.core_pmus) > 1
            else []
        )
        command = [
            perf_for(self.cpu.architecture),
            "stat",
            "-j",
            "-o",
            str(report),
            *self.scope,
            *core_type,
        ]
        emulator = {"PERF_EMULATOR": "qemu-x86_64 -cpu Nehalem"} if needs_intel_host else {}
        output_of([*command, "-M", ",".join(metrics), "true"], self.perf_environment() | emulator)

        values: dict[str, Value] = {}
        pattern = r'"metric-value" : "?([^",]+)"?, "metric-unit" : "(?:[^"]* )?([^" ]+)"'
        pattern += r'(?:, "metric-threshold" : "(.*?)")?'
        for number, name, verdict in re.findall(pattern, report.read_text()):
            exceeds = verdict in ("bad", "nearly bad") if verdict and verdict != "unknown" else None
            value = Value(None if number in ("none", "nan", "-nan") else float(number), exceeds)
            if name != "(null)":
                values[name.lower()] = value
        return values

    def tree_of_perf_counts(self, core_pmu: str) -> dict[str, float | None]:
        """Returns the tree that ctrreport works out from the file of the last perf_stat()."""
        command = [
            str(self.build / "ctrreport"),
            "show",
            "--json",
            "--topdown",
            "--pmu",
            self.cpu.cpuid,
        ]
        report = json.loads(
            output_of([*command, str(self.root / "perf.json")], {"XDG_DATA_HOME": str(self.root)})
        )
        return {
            row["name"]: row["value"]
            for row in report["metrics"]
            if row["scope"].get("box", core_pmu) == core_pmu
        }

    def ctrstat_rows(
        self, arguments: list[str], core_pmu: str, catalogs: Path | None = None
    ) -> list[dict[str, Any]]:
        command = [
            str(self.build / "seeded-ctrstat"),
            "--json",
            "-o",
            "-",
            *self.scope,
            *arguments,
            "true",
        ]
        report = json.loads(output_of(command, self.ctrstat_environment(catalogs)))
        rows = [row for row in report["metrics"] if "formula" in row]
        return [row for row in rows if row["scope"].get("box", core_pmu) == core_pmu]
