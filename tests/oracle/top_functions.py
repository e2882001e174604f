"""Usage: top_functions.py REPORT.json PERF_REPORT.txt. See top-functions."""

import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

TOP = 5
NAMELESS = "(no symbol)"
CLONE = re.compile(r" \[clone [^]]*\]|\.(constprop|isra|part|cold|lto_priv)(\.\d+)?|@.*")


def read_ours(path: Path) -> Counter[str]:
    """Gives each function's nanoseconds in user mode."""
    counts: Counter[str] = Counter()
    for row in json.loads(path.read_text())["counts"]:
        if row["scope"].get("object") not in (None, "[kernel]"):
            counts[row["scope"]["function"]] += row["value"]
    return counts


def read_perf(path: Path) -> Counter[str]:
    """Gives each function's samples, under the name that ctrstat gives a clone or a stub."""
    counts: Counter[str] = Counter()
    for line in path.read_text().splitlines():
        if line.startswith("#") or "[.] " not in line:
            continue
        samples, command, symbol = (field.strip() for field in line.split("\t")[:3])
        name = symbol.partition("[.] ")[2]
        if name.startswith("0x"):
            name = NAMELESS
        elif name.endswith("@plt"):
            name = "(PLT stubs)"
        if command != "ctrstat":
            counts[CLONE.sub("", name)] += int(samples)
    return counts


def first(counts: Counter[str]) -> list[str]:
    return [name for name, _ in counts.most_common() if not name.startswith("(")][:TOP]


def main() -> int:
    ours, theirs = read_ours(Path(sys.argv[1])), read_perf(Path(sys.argv[2]))
    if len(first(ours)) < TOP or len(first(theirs)) < TOP:
        print(f"  fewer than {TOP} functions have names")
        return 1
    differs = False
    print("  ctrstat     perf")
    for name in dict.fromkeys(first(ours) + first(theirs) + [NAMELESS]):
        our_share, their_share = ours[name] / ours.total(), theirs[name] / theirs.total()
        mean = (our_share + their_share) / 2
        # These are four standard errors of the difference between two samples of perf's size.
        is_far = abs(our_share - their_share) > 4 * math.sqrt(
            2 * mean * (1 - mean) / theirs.total()
        )
        differs |= is_far
        print(f"  {our_share:7.1%}  {their_share:7.1%}  {name[:90]}{'  DIFFERS' if is_far else ''}")
    common = len(set(first(ours)) & set(first(theirs)))
    print(f"  {common} of the first {TOP} are the same, in {theirs.total()} samples\n")
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
