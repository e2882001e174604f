"""Usage: validate.py SCHEMA_FOLDER DOCUMENT...  Checks each against the schema for its format."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

KINDS = {"ctrstat-plan": "plan", "ctrlist": "list", "ctrstat-catalog": "catalog"}


def load(path: Path) -> dict:
    return json.loads(path.read_bytes().decode("utf-8"))


def main(folder: str, *documents: str) -> int:
    failed = False
    for name in documents:
        document = load(Path(name))
        kind = KINDS.get(document.get("format"), "report")
        validator = Draft202012Validator(load(Path(folder, f"{kind}.schema.json")))
        for error in validator.iter_errors(document):
            print(f"{Path(name).name}: {list(error.absolute_path)}: {error.message}")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
