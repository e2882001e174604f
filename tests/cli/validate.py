"""Usage: validate.py SCHEMA_FOLDER DOCUMENT...  Checks each against the schema for its format."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator


def load(path: Path) -> dict:
    return json.loads(path.read_bytes().decode("utf-8"))


def main(folder: str, *documents: str) -> int:
    schemas = [load(path) for path in Path(folder).glob("*.schema.json")]
    validators = {s["properties"]["format"]["const"]: Draft202012Validator(s) for s in schemas}
    failed = False
    for name in documents:
        whole = load(Path(name))
        for document in [whole, *whole.get("reports", [])]:
            for error in validators[document["format"]].iter_errors(document):
                print(f"{Path(name).name}: {list(error.absolute_path)}: {error.message}")
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
