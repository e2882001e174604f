"""Usage: each.py STEP COMMAND...

Runs a faulty program with every STEPth of its allocations and system calls failing in turn, and
prints how many that was. A run may fail, with a message that names a lack of memory if that was the
cause. It may not crash, hang, leak, leave a process or a file behind, leave half of out.json, or
call a wrong number counted: each watchpoint must count $WRITES in every run.
A program that writes no JSON must print what it does without faults.
"""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
ERROR_STATUSES = {"ctrstat": {125}, "ctrlist": {1, 2}, "ctrreport": {2}, "watch": {1}}
REPORT, LOG = Path("out.json"), Path("fault.log")
PARTIAL = Path("out.json.partial")


def rows_of(document):
    if "reports" in document:
        return [row for report in document["reports"] for row in rows_of(report)]
    whole = document.get("total", document)["counts"]
    return [row for row in whole if row["event"].startswith("mem:")]


def check_report():
    for row in rows_of(json.loads(REPORT.read_text())):
        wanted = int(os.environ["WRITES"])
        assert row["status"] != "counted" or row["value"] == wanted, f"wrong count: {row}"
        assert row["status"] != "partial" or row["value"] <= wanted, f"no lower bound: {row}"


def has_orphan():
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def run(command, fault):
    for path in REPORT, PARTIAL, LOG:
        path.unlink(missing_ok=True)
    environment = {**os.environ, "FAULT": str(fault), "FAULT_LOG": str(LOG)}
    return subprocess.run(command, env=environment, input=b"", capture_output=True, timeout=60)


def check(command, result, clean, files):
    if result.returncode == 0 and "out.json" in command:
        check_report()
    elif result.returncode == 0:
        assert result.stdout == clean.stdout or result.stderr, "other output, and no word of it"
    else:
        assert result.returncode in ERROR_STATUSES[Path(command[0]).name], "wrong status"
        assert result.stderr.strip(), "no message"
        assert "alloc" not in LOG.read_text() or b"memory" in result.stderr, "blames something else"
        if REPORT.exists():
            check_report()
    assert not has_orphan(), "an orphan"
    kept = {PARTIAL.name} if result.returncode and "-I" in command else set()
    assert set(os.listdir()) - {REPORT.name, LOG.name} - kept == files, "a file left behind"


def main(step, *command):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    clean = run(command, 0)
    assert clean.returncode == 0, clean.stderr
    if "out.json" in command:
        rows = rows_of(json.loads(REPORT.read_text()))
        assert rows and all(row["status"] == "counted" for row in rows), rows
    files = set(os.listdir()) - {REPORT.name}
    faults = failures = 0
    for call in range(1, sys.maxsize, int(step)):
        for fault in call, -call:
            result = run(command, fault)
            if not LOG.exists():
                print(faults)
                return int(failures > 0 or faults == 0)
            faults += 1
            try:
                check(command, result, clean, files)
            except (AssertionError, OSError, ValueError) as problem:
                failures += 1
                print(f"FAULT={fault} ({LOG.read_text()}), status {result.returncode}: {problem}",
                      result.stderr.decode(errors="replace")[:1500], file=sys.stderr)
                if failures == 5:
                    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
