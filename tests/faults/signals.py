"""Usage: signals.py RUNS

Sends ctrstat a signal at a seeded random moment of each run, from before it has started to after
its command has ended, and prints how often each outcome came. The status must be the one that the
report gives, the saved report whole or absent, and nothing may outlive it.
"""

import collections
import ctypes
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from each import PR_SET_CHILD_SUBREAPER, has_orphan

REPORT = Path("out.json")
MODES = [[], ["-I", "1"], ["--per-command"], ["-i"], ["-r", "3"]]
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1]


def start(mode):
    REPORT.unlink(missing_ok=True)
    code = 0 if "-r" in mode else 7
    command = [
        "ctrstat",
        "--quiet",
        "--save",
        REPORT,
        "-e",
        "faults",
        *mode,
        "sh",
        "-c",
        f"exit {code}",
    ]
    return code, subprocess.Popen(["env", "--default-signal", *command], stdin=subprocess.DEVNULL)


def outcome(mode, code, number, status):
    assert not has_orphan(), "an orphan"
    assert set(os.listdir()) <= {REPORT.name}, f"files left: {os.listdir()}"
    if not REPORT.exists():
        assert status == -number, "no report, though it did not die before the launch"
        return "before the launch"
    report = json.loads(REPORT.read_text())
    ending = report["runs"][-1]["exit"]
    # ctrstat ends by SIGINT itself, so that a shell's loop stops.
    interrupted = -number if number == signal.SIGINT else 128 + number
    if "signal" in ending:
        assert ending["signal"] == number and status == interrupted
        return "ended the command"
    if status == code:
        assert ending["code"] == code and len(report["runs"]) == (3 if "-r" in mode else 1)
        return "too late"
    assert "-r" in mode and status == interrupted
    return "between runs"


def main(runs):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    dice = random.Random(1)
    lengths = []
    for mode in MODES:
        start(mode)[1].wait()
        began = time.monotonic()
        start(mode)[1].wait()
        lengths.append(time.monotonic() - began)
    outcomes = collections.Counter()
    for run in range(int(runs)):
        mode, number = MODES[run % len(MODES)], dice.choice(SIGNALS)
        code, process = start(mode)
        time.sleep(dice.uniform(0, lengths[run % len(MODES)]))
        os.kill(process.pid, number)
        status = process.wait(timeout=60)
        try:
            outcomes[outcome(mode, code, number, status)] += 1
        except (AssertionError, ValueError) as problem:
            sys.exit(f"{mode} with {number.name}, status {status}: {problem!r}")
    print(dict(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
