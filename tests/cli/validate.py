"""Usage: validate.py SCHEMA_FOLDER DOCUMENT...  Checks each against the schema for its format.

The schemas allow unknown keys, so that old readers accept new documents. Here they are refused, so
that no key is written without being described.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from jsonschema import Draft202012Validator


def load(path: Path) -> dict:
    return json.loads(path.read_bytes().decode("utf-8"))


def described(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from described(part)


def written(value: object) -> Iterator[str]:
    """The keys at any depth, but for those of labels, constants and the reports in a comparison."""
    if isinstance(value, dict):
        yield from value
        value = [
            part for key, part in value.items() if key not in ("labels", "constants", "reports")
        ]
    if isinstance(value, list):
        for part in value:
            yield from written(part)


def main(folder: str, *documents: str) -> int:
    schemas = [load(path) for path in Path(folder).glob("*.schema.json")]
    validators = {s["properties"]["format"]["const"]: Draft202012Validator(s) for s in schemas}
    failed = False
    for name in documents:
        whole = load(Path(name))
        compared = whole["reports"] if whole["format"] == "ctrstat-comparison" else []
        for document in [whole, *compared]:
            validator = validators[document["format"]]
            known = set(described(validator.schema))
            if "reports" in document:  # Its changes have the scopes of their rows.
                known.update(described(validators["ctrstat"].schema))
            for key in sorted(set(written(document)) - known):
                print(f"{Path(name).name}: the schema does not describe the key '{key}'")
                failed = True
            for error in validator.iter_errors(document):
                print(f"{Path(name).name}: {list(error.absolute_path)}: {error.message}")
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
