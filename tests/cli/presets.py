"""Checks the presets and metrics that ctrlist shows. Prints each fault, and then exits 1.

  complete CPU...           each CPU gets the definitions that are written for it
  encode CPU...             ctrstat plans every available preset, and opens exactly its terms
  weights CPU NAME...       prints each preset or volume as WEIGHT*CONFIG terms
  oracle PAPI_CSV CPU...    the presets equal PAPI's, but for those in presets-differences.txt
"""

import csv
import json
import os
import re
import subprocess
import sys
from collections import Counter
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
TABLES = HERE.parent.parent / "src/metric/tables"
NAME = re.compile(r"\[([^]]*)\]|\b[A-Za-z](?:[\w:=.]|-(?=\w))*")

# The machines of --pmu have none of the memory PMUs that these need.
MAY_LACK = {
    (cpu, f"memory_{way}_volume") for cpu in ("power9", "power10") for way in ("read", "write")
}
VENDORS = {"amd": "amd64_*", "power": "power*", "arm": "arm_*"}

# libpfm4 offers these only on a real Intel PMU, so papi_decode leaves out their presets.
ARCHITECTURAL = {"LLC_REFERENCES": "r4f2e", "LLC_MISSES": "r412e"}


def output(*command, **environment):
    done = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode()


class Sum(dict):
    """A weight for each event."""

    def __add__(self, other):
        weights = {key: self.get(key, 0) + other.get(key, 0) for key in self | other}
        return Sum({key: weight for key, weight in weights.items() if weight})

    def __mul__(self, factor):
        return Sum({key: weight * factor for key, weight in self.items()})

    __rmul__ = __mul__

    def __sub__(self, other):
        return self + other * -1

    def __str__(self):
        return " ".join(f"{weight}*{key}" for key, weight in sorted(self.items())) or "nothing"


def evaluate(formula, value_of):
    return eval(
        NAME.sub(lambda name: f"value({name[1] or name[0]!r})", formula), {"value": value_of}
    )


def plan(cpu, events):
    command = ["ctrstat", "--dry-run", "--pmu", cpu, "--json", "-o", "-", "-e", ",".join(events)]
    document = json.loads(output(*command))
    # POWER9's L2 events are led by an extra one, which selects their block and is in no result.
    selectors = re.findall(r"so (r[0-9a-f]+) leads it", "\n".join(document["decisions"]))
    return [entry for entry in document["opens"] if entry.get("term") not in selectors]


def encoding(entry):
    kind = "" if entry["type"] == 4 else f"type{entry['type']}:"
    return (
        kind
        + entry.get("alternative_to", entry["config"])
        + ("" if entry["config1"] == "0x0" else f",{entry['config1']}")
    )


def encoded(cpu, sums):
    """The same sums, over encodings instead of names."""
    names = sorted({name for one in sums.values() for name in one})
    codes = {entry["event"]: encoding(entry) for entry in plan(cpu, names)}
    return {
        preset: sum((Sum({codes[name]: weight}) for name, weight in one.items()), Sum())
        for preset, one in sums.items()
    }


@cache
def listed(cpu, option):
    return {
        entry["name"]: entry
        for entry in json.loads(output("ctrlist", "--pmu", cpu, option, "--json"))["events"]
    }


def available(cpu):
    return {name: entry for name, entry in listed(cpu, "--presets").items() if entry["available"]}


def expanded(cpu, name):
    entry = listed(cpu, "--presets").get(name)
    if name.endswith("_volume"):
        entry = listed(cpu, "--metrics")[name]
    if entry and entry["terms"] not in ([], [name]):
        return evaluate(entry["formula"], lambda term: expanded(cpu, term))
    return Sum({name: 1})


def ours(cpu):
    return {name: expanded(cpu, name) for name in available(cpu)}


# --- PAPI's side


def papi_sum(kind, postfix, events):
    terms = [Sum({ARCHITECTURAL.get(event, event): 1}) for event in events]
    if kind == "DERIVED_SUB":
        return terms[0] - sum(terms[1:], Sum())
    if kind != "DERIVED_POSTFIX":
        return sum(terms, Sum())
    stack = []
    for token in filter(None, postfix.split("|")):
        if token in "+-*":
            right, left = stack.pop(), stack.pop()
            stack.append(
                left + right if token == "+" else left - right if token == "-" else left * right
            )
        else:
            stack.append(terms[int(token[1:])] if token[0] == "N" else int(token))
    (result,) = stack
    return result


def papi_table(path, cpu):
    sums, cpus, in_header = {}, [], False
    for row in csv.reader(line for line in Path(path).read_text().splitlines() if line[:1] != "#"):
        row = [field.strip() for field in row if field.strip()]
        if row[:1] == ["CPU"]:
            cpus, in_header = (cpus if in_header else []) + row[1:], True
        elif row[:1] == ["PRESET"]:
            in_header = False
            if cpu in cpus:
                name, kind, *events = row[1 : row.index("NOTE") if "NOTE" in row else None]
                postfix = events.pop(0) if kind == "DERIVED_POSTFIX" else ""
                sums[name] = papi_sum(kind, postfix, events)
    return sums


def papi_decode(cpu):
    rows = csv.reader(output("papi_decode", "-a", LIBPFM_FORCE_PMU=cpu).splitlines())
    # It also prints a preset with no events at all: Zen 2's PAPI_L1_DCM.
    defined = [row for row in rows if row[6:] and row[0].startswith("PAPI_")]
    return {row[0]: papi_sum(row[1], row[2], row[6:]) for row in defined}


def papi(path, cpu):
    sums = papi_table(path, cpu)
    if not cpu.startswith("power"):
        decoded = papi_decode(cpu)
        assert (
            len(decoded) > len(sums) / 2
        ), f"papi_decode gave only {len(decoded)} presets for {cpu}"
        sums |= decoded
    assert sums, f"PAPI has no presets for {cpu}"
    # ctrstat's own name for the kernel's generic event.
    generic = {"perf::PERF_COUNT_HW_CACHE_L1D:ACCESS": "L1-dcache-loads"}
    return {name: Sum({generic.get(e, e): w for e, w in one.items()}) for name, one in sums.items()}


def entries(path):
    text = re.sub(r"\n +", " ", path.read_text())
    return [line for line in text.splitlines() if line and line[0] != "#"]


def deliberate(cpu):
    names = set()
    for line in entries(HERE / "presets-differences.txt"):
        cpus, presets, reason = line.split("|")
        assert reason.strip(), line
        if any(fnmatchcase(cpu, pattern) for pattern in cpus.split()):
            names |= {f"PAPI_{name}" for name in presets.split()}
    return names


# --- The checks


def oracle(path, *cpus):
    for cpu in cpus:
        theirs, mine, excused = (
            encoded(cpu, papi(path, cpu)),
            encoded(cpu, ours(cpu)),
            deliberate(cpu),
        )
        differing = {name for name in theirs if theirs[name] != mine.get(name)}
        for name in sorted(differing - excused):
            yield f"{cpu} {name}: PAPI has {theirs[name]}, we have {mine.get(name)}"
        for name in sorted(excused - differing):
            yield f"{cpu} {name}: listed as a difference, but is none"


def written_for(cpu):
    """Each name's formulas for each kind of core, from the sections of this CPU or its vendor."""
    formulas = {}
    for table in TABLES.glob("*.txt"):
        kinds = []
        for line in entries(table) if table.name != "groups.txt" else []:
            if line[0] == "[":
                words = [word.partition("/") for word in line.strip("[]").split() if word != "*"]
                kinds = [
                    kind for name, _, kind in words if fnmatchcase(cpu, VENDORS.get(name, name))
                ]
            elif match := re.match(r"(\w+)(?: \(.*?\))? = ([^!]*)", line):
                for kind in set(kinds):
                    formulas.setdefault(match[1], {}).setdefault(kind, []).append(match[2].strip())
    return formulas


def complete(*cpus):
    """A misspelt event would silently give way to a fallback, one kind of core, or nothing."""
    for cpu in cpus:
        shown = listed(cpu, "--presets") | listed(cpu, "--metrics")
        written = written_for(cpu)
        assert len(written) > 30, f"only {len(written)} definitions for {cpu}"
        all_kinds = {kind for kinds in written.values() for kind in kinds if kind}
        for name, kinds in written.items():
            entry = shown[name]
            firsts = {
                kind: formulas[0] for kind, formulas in kinds.items() if formulas[0] != "none"
            }
            # The energy's "none" follows the definition for all CPUs, for machines without RAPL.
            if not firsts and entry["available"] and name != "package_energy":
                yield f"{cpu} {name}: available, though defined as none"
            if (
                not firsts
                or (cpu, name) in MAY_LACK
                or (cpu.startswith("arm") and name.startswith("memory_"))
            ):
                continue
            found = [formula in entry.get("formula", "") for formula in firsts.values()]
            if not entry["available"] or not (all if set(firsts) == all_kinds else any)(found):
                yield f"{cpu} {name}: {entry.get('reason') or 'falls back on ' + entry['formula']}"


def encode(*cpus):
    for cpu in cpus:
        terms = {
            term for name, entry in available(cpu).items() for term in entry["terms"] or [name]
        }
        expected = Counter(map(encoding, plan(cpu, sorted(terms))))
        opened = Counter(map(encoding, plan(cpu, available(cpu))))
        if expected.total() != len(terms):
            yield f"{cpu}: {len(terms)} terms, but {expected.total()} encodings"
        if set(expected) != set(opened):
            yield f"{cpu}: the terms and the plan differ in {sorted(set(expected) ^ set(opened))}"


def weights(cpu, *names):
    for one in encoded(cpu, {name: expanded(cpu, name) for name in names}).values():
        print(one)
    return []


if __name__ == "__main__":
    check = {"complete": complete, "encode": encode, "oracle": oracle, "weights": weights}[
        sys.argv[1]
    ]
    sys.exit("\n".join(check(*sys.argv[2:])) or 0)
