"""Compares the code that ctrstat plans for each core event name with perf's; see ./event-codes."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from seeded_machines import CPU_LIST, Cpu, intel
from seeded_runs import Machine, RunFailed, Setting, perf_for

Encoding = tuple[int, int]  # config and config1

CPUS = [
    *(cpu for cpu in CPU_LIST if cpu.name != "arm_n2_r0p3"),
    intel("snr", "6-86-7"),
    intel("ehl", "6-96-1"),
    Cpu("zen1", "amd64", "AuthenticAMD-23-1-2"),
    Cpu("zen2", "amd64", "AuthenticAMD-23-31-0"),
    Cpu("zen3", "amd64", "AuthenticAMD-25-1-1"),
]

# For each CPU, globs for the names that differ on purpose. docs/catalogs.md gives the reasons.
DIFFERENCES = {
    "skx": ["fp_arith_inst_retired.8_flops"],
    "clx": ["fp_arith_inst_retired.8_flops"],
    "arl": ["br_*_retired.cond_taken_fwd", "mem_load_retired.l1_hit_l1"],
    "ptl": [
        "br_inst_retired.far_branch",
        "br_misp_retired.all_branches_*",
        "mem_*_retired.memside_cache",
        "mem_load_retired.l1_hit_l1",
        "uops_retired.x87",
    ],
    "power9": ["pm_l3_p[01]_co_rty", "pm_l3_p[01]_pf_rty"],
    "nvl": [
        "br_inst_retired.far_branch",
        "br_misp_retired.all_branches_tpebs",
        "mem_load_retired.l2_miss",
        "uops_retired.x87",
    ],
}
NAMES_IN_RUN = 200


def batches(names: list[str]) -> Iterator[list[str]]:
    return (names[start : start + NAMES_IN_RUN] for start in range(0, len(names), NAMES_IN_RUN))


def deprecated_events(machine: Machine) -> Iterator[tuple[str, str]]:
    """perf list --json leaves out Intel's deprecated events, so our catalog gives their names."""
    ids = (machine.cpu.cpuid, machine.cpu.cpuid.rpartition("-")[0])
    for path in (machine.build / "catalogs/cpus").iterdir():
        catalog = json.loads(path.read_text())
        if any(
            re.fullmatch(pattern, each)
            for pattern in catalog["ids"]
            if "Intel" in pattern
            for each in ids
        ):
            yield from (
                (pmu, name)
                for name, pmu, *rest in catalog["events"]
                if rest[2:] and "deprecated" in rest[2]
            )


def core_names(machine: Machine) -> list[str]:
    """A name of a hybrid CPU is given as PMU/NAME/, once for each kind of core that has it."""
    core_pmus = machine.cpu.core_pmus
    events = {
        (entry.get("Unit", ""), entry["EventName"])
        for entry in json.loads(machine.perf_list())
        if "Encoding" in entry and not entry.get("Topic", "legacy").startswith("legacy")
    }
    events.update(deprecated_events(machine))
    return sorted(
        f"{pmu}/{name}/" if len(core_pmus) > 1 else name
        for pmu, name in events
        if pmu in (*core_pmus, "default_core")
    )


def perf_encodings(machine: Machine, names: list[str]) -> dict[str, Encoding]:
    """perf reorders what it opens, so each name is matched with its open by the seeded count."""
    events = [word for name in names for word in ("-e", name)]
    command = [perf_for(machine.cpu.architecture), "stat", "-x", ";", *events, "true"]
    environment = os.environ | machine.perf_environment() | {"SEEDED_LOG": "1", "SEEDED_COUNTS": ""}
    output = subprocess.run(command, env=environment, capture_output=True, text=True).stderr
    opens = re.findall(r"^open \w+:(\w+):(\w+) .* counts (\d+)$", output, re.MULTILINE)
    by_count = {count: (int(config, 16), int(config1, 16)) for config, config1, count in opens}
    counts = {
        name.lower(): count
        for count, name in re.findall(r"^(\d+);[^;]*;([^; ]+)", output, re.MULTILINE)
    }
    missing = [name for name in names if counts.get(name.lower()) not in by_count]
    if missing:
        raise RunFailed(f"perf did not count {missing[0]}: {output[-600:]}")
    return {name: by_count[counts[name.lower()]] for name in names}


def our_encodings(machine: Machine, choice: list[str], names: list[str]) -> dict[str, Encoding]:
    """Leaves out the names that ctrstat refuses, which it finds by halving the list."""
    events = [word for name in names for word in ("-e", name)]
    command = [str(machine.build / "ctrstat"), "--dry-run", "--json", "-o", "-", *choice, *events]
    done = subprocess.run(
        command, env=os.environ | {"XDG_DATA_HOME": str(machine.root)}, capture_output=True
    )
    if done.returncode == 0:
        opens = json.loads(done.stdout)["opens"]
        return {
            each["event"]: (int(each["config"], 16), int(each["config1"], 16)) for each in opens
        }
    if len(names) == 1:
        return {}
    half = len(names) // 2
    return our_encodings(machine, choice, names[:half]) | our_encodings(
        machine, choice, names[half:]
    )


def describe(encoding: Encoding | None) -> str:
    return f"{encoding[0]:#x},{encoding[1]:#x}" if encoding else "nothing"


def is_deliberate(cpu: Cpu, name: str) -> bool:
    bare_name = name.strip("/").split("/")[-1]
    return any(fnmatch(bare_name, glob) for glob in DIFFERENCES.get(cpu.name, []))


def compare(machine: Machine) -> bool:
    cpu = machine.cpu
    names = core_names(machine)
    deliberate: set[str] = set()
    unexplained: set[str] = set()
    has_wrong_code = False
    for batch in batches(names):
        expected = perf_encodings(machine, batch)
        for choice in (["--sysroot", str(machine.root)], ["--pmu", cpu.name]):
            ours = our_encodings(machine, choice, batch)
            for name in batch:
                if ours.get(name) == expected[name]:
                    continue
                # Among other events, a POWER event may be planned under an alternate code.
                alone = our_encodings(machine, choice, [name]).get(name)
                if alone == expected[name]:
                    continue
                if alone and is_deliberate(cpu, name):
                    deliberate.add(name)
                    continue
                print(
                    f"  {name} ({choice[0]}): {describe(alone)}, "
                    f"and {describe(expected[name])} in perf"
                )
                unexplained.add(name)
                has_wrong_code |= alone is not None
    agreeing = len(names) - len(deliberate | unexplained)
    print(
        f"{cpu.name}: {agreeing} of {len(names)} names agree, "
        f"and {len(deliberate)} differ on purpose",
        flush=True,
    )
    # A perf that is newer than the catalogs has a few more names.
    return not has_wrong_code and len(unexplained) < 0.01 * len(names)


def main(build: str, *names: str) -> int:
    unknown = set(names) - {cpu.name for cpu in CPUS}
    if unknown:
        sys.exit(f"no CPU '{unknown.pop()}'; choose from: {' '.join(cpu.name for cpu in CPUS)}")
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(threads=2, is_system_wide=False, seed=1)
        chosen = [cpu for cpu in CPUS if not names or cpu.name in names]
        results = [compare(Machine(cpu, setting, Path(build), Path(scratch))) for cpu in chosen]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
