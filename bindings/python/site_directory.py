"""Prints the directory for a pure module under the prefix given, relative to that prefix.

Exits 0 if this Python searches that directory, and 1 if it will need PYTHONPATH.
"""

import os
import site
import sys


def main(prefix: str) -> int:
    for directory in [*site.getsitepackages(), site.getusersitepackages()]:
        relative = os.path.relpath(directory, prefix or "/")
        if relative.startswith("lib/python3"):
            print(relative)
            return 0
    print(f"lib/python3.{sys.version_info.minor}/site-packages")
    return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
